/* dtctl up and dtctl down. */
#include "commands.h"
#include "identity.h"
#include "programs.h"
#include "roster.h"
#include "site.h"
#include "supervisor.h"

#include "util/clock.h"
#include "util/text.h"
#include "util/wake.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DTR_START_NS (30 * DT_SECOND) /* once the services are ready; they take what they need */
#define SLOW_START_NS (5 * DT_SECOND)
#define MAX_LOG_SHOWN 4000
#define MAX_LOG_SEARCHED (MAX_PROGRAMS * 1024) /* room for two starts and two ends of each */

typedef struct choice {
    char name[PROGRAM_NAME_BYTES];
    char path[DT_PATH_BYTES];
    off_t log_size; /* before this start */
    bool is_new;    /* the site did not run it before */
} choice;

typedef struct launch {
    const char *site;
    choice chosen[MAX_PROGRAMS];
    size_t count;
    off_t supervisor_log_size;
    bool overtaken; /* the site that runs now is another `up`'s */
    dt_terrain *terrain, *fluid;
    dt_entities *entities;
    report terrain_report, fluid_report, entity_report;
} launch;

/* ---- What to run ---- */

static bool is_chosen(const launch *l, const char *name)
{
    for (size_t i = 0; i < l->count; i++)
        if (strcmp(l->chosen[i].name, name) == 0)
            return true;
    return false;
}

static dt_status choose(launch *l, const char *program_path, dt_error *error)
{
    const char *slash = strrchr(program_path, '/'), *name = slash ? slash + 1 : program_path;
    if (is_chosen(l, name))
        return DT_OK;
    if (l->count == MAX_PROGRAMS)
        return dt_fail(error, DT_FULL, "a site runs at most %d programs", MAX_PROGRAMS);
    choice *added = &l->chosen[l->count];
    DT_TRY(program_find(program_path, added->path, error));
    DT_TRY(roster_check_name(name, error));
    dt_text_copy(added->name, sizeof added->name, name);
    l->count++;
    return DT_OK;
}

static dt_status choose_dtr(launch *l, const char *word, dt_error *error)
{
    if (strcmp(word, "none") == 0)
        return DT_OK;
    if (strcmp(word, "all") == 0) {
        for (const program *each = known_programs; each->name; each++)
            if (program_suits(each, l->site))
                DT_TRY(choose(l, each->name, error));
        return DT_OK;
    }
    char name[DT_PATH_BYTES];
    return choose(l, program_of_dtr(word, name), error);
}

static void choose_programs(launch *l, const dt_usage *usage, const char *dtrs)
{
    dt_error error;
    for (const program *each = known_programs; each->name && each->is_service; each++)
        if (program_suits(each, l->site) && choose(l, each->name, &error) != DT_OK)
            exit(dt_log_failure(&error));
    do {
        char word[DT_PATH_BYTES - 8];
        size_t length = strcspn(dtrs, ",");
        snprintf(word, sizeof word, "%.*s", (int)length, dtrs);
        if (choose_dtr(l, word, &error) != DT_OK)
            dt_options_refuse(usage, "--dtr: %s", error.message);
        dtrs += length;
    } while (*dtrs++);
}

/* ---- The logs ---- */

static off_t log_size(const char *site, const char *name, char path[DT_PATH_BYTES])
{
    struct stat found;
    snprintf(path, DT_PATH_BYTES, "%s/log/%.*s.log", site, PROGRAM_NAME_BYTES, name);
    return stat(path, &found) == 0 ? found.st_size : 0;
}

/* What a log has gained since it had `size` bytes. */
static void read_log(const char *site, const char *name, off_t size, char *text, size_t room)
{
    char path[DT_PATH_BYTES];
    bool begun_anew = log_size(site, name, path) < size;
    FILE *log = fopen(path, "r");
    bool found = log && fseeko(log, begun_anew ? 0 : size, SEEK_SET) == 0;
    text[found ? fread(text, 1, room - 1, log) : 0] = '\0';
    if (log)
        fclose(log);
}

/* Shows its last words, without their stamps. By now it has said them twice. */
static dt_status explain_end(const launch *l, const choice *ended, dt_error *error)
{
    char said[MAX_LOG_SHOWN];
    read_log(l->site, ended->name, ended->log_size, said, sizeof said);
    const char *first = NULL;
    for (char *rest, *line = strtok_r(said, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *stamp_end = strstr(line, "Z ");
        const char *words =
            stamp_end == line + strlen("1995-01-01T00:00:00") ? stamp_end + 2 : line;
        if (first && strcmp(first, words) == 0)
            break;
        first = first ? first : words;
        dt_log("%s", words);
    }
    return dt_fail(error, DT_INVALID, "%s did not start; its log is %s/log/%s.log", ended->name,
                   l->site, ended->name);
}

/* One end may be a kill that came just now. Two are a failure to start. */
static dt_status check_for_ends(const launch *l, dt_error *error)
{
    char said[MAX_LOG_SEARCHED];
    int ends[MAX_PROGRAMS] = {0};
    read_log(l->site, SUPERVISOR, l->supervisor_log_size, said, sizeof said);
    for (char *rest, *line = strtok_r(said, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        for (size_t i = 0; i < l->count && strstr(line, SUPERVISOR_SAW_AN_END); i++) {
            char subject[PROGRAM_NAME_BYTES + 4];
            snprintf(subject, sizeof subject, ": %s ", l->chosen[i].name);
            if (strstr(line, subject) && ++ends[i] == 2)
                return explain_end(l, &l->chosen[i], error);
        }
    }
    if (!roster_pid(l->site, SUPERVISOR))
        return dt_fail(error, DT_GONE,
                       "the site was taken down, or its supervisor died; see %s/log", l->site);
    return DT_OK;
}

/* ---- Waiting until they are ready ---- */

static void ask_ground(dt_terrain **service, report *answer)
{
    if (*service && report_ask(dt_terrain_client(*service), answer, NULL) != DT_OK) {
        dt_terrain_log_off(*service);
        *service = NULL;
    }
}

static void ask_services(launch *l)
{
    dt_logon logon = dt_logon_default("dtctl");
    logon.site = l->site;
    logon.timeout_ms = 1000;
    if (!l->terrain)
        dt_terrain_log_on(&logon, &l->terrain, NULL);
    if (!l->entities)
        dt_entities_log_on(&logon, &l->entities, NULL);
    if (!l->fluid && is_chosen(l, "fluidServ"))
        dt_fluid_log_on(&logon, &l->fluid, NULL);
    ask_ground(&l->terrain, &l->terrain_report);
    ask_ground(&l->fluid, &l->fluid_report);
    if (l->entities &&
        report_ask(dt_entities_client(l->entities), &l->entity_report, NULL) != DT_OK) {
        dt_entities_log_off(l->entities);
        l->entities = NULL;
    }
}

static pid_t pid_in(const dt_json *object)
{
    return (pid_t)dt_json_number(dt_json_member(object, "pid"), -1);
}

/* A service is ready when it is this site's own process that answers; a DTR when the loop says so.
 */
static bool is_ready(const launch *l, const char *name)
{
    pid_t pid = roster_pid(l->site, name);
    const dt_json *terrain = l->terrain_report.json.root;
    if (program_is_service(name))
        return pid_in(terrain) == pid || pid_in(l->entity_report.json.root) == pid ||
               pid_in(l->fluid_report.json.root) == pid;
    DT_JSON_EACH (client, dt_json_member(terrain, "clients")) {
        const dt_json *counters = dt_json_member(client, "counters");
        if (pid && pid_in(client) > 0 && getpgid(pid_in(client)) == pid &&
            (dt_json_member(counters, "started") || dt_json_member(counters, "stood by")))
            return true;
    }
    return false;
}

static const char *first_not_ready(const launch *l)
{
    for (size_t i = 0; i < l->count; i++)
        if (!is_ready(l, l->chosen[i].name))
            return l->chosen[i].name;
    return NULL;
}

static dt_status wait_until_ready(launch *l, dt_error *error)
{
    int64_t deadline_ns = dt_clock_ns() + DTR_START_NS, slow_ns = dt_clock_ns() + SLOW_START_NS;
    for (;; dt_clock_sleep(4 * DT_MS)) {
        ask_services(l);
        const char *late = first_not_ready(l);
        if (!late)
            return DT_OK;
        DT_TRY(check_for_ends(l, error));
        int64_t now_ns = dt_clock_ns();
        if (program_is_service(late))
            deadline_ns = now_ns + DTR_START_NS;
        if (now_ns > deadline_ns || dt_stop_requested())
            return dt_fail(error, DT_TIMEOUT, "gave up waiting for %s; its log is %s/log/%s.log",
                           late, l->site, late);
        if (now_ns > slow_ns) {
            dt_log("waiting for %s", late);
            slow_ns = DT_NEVER;
        }
    }
}

/* ---- Up and down ---- */

/* A process drops its lock a moment before it leaves the process table. Signal 0 only looks. */
static void let_vanish(pid_t pid, int64_t deadline_ns)
{
    while (pid && kill(pid, 0) == 0 && dt_clock_ns() < deadline_ns)
        dt_clock_sleep(DT_MS);
}

static dt_status take_down(const char *site, dt_error *error)
{
    roster before = roster_read(site);
    pid_t supervisor = roster_pid(site, SUPERVISOR);
    DT_TRY(roster_stop(site, SUPERVISOR, error));
    dt_status status = roster_stop_all(site, error);
    int64_t deadline_ns = dt_clock_ns() + 100 * DT_MS;
    let_vanish(supervisor, deadline_ns);
    for (size_t i = 0; i < before.count; i++)
        let_vanish(before.entries[i].pid, deadline_ns);
    return status;
}

static dt_status write_roster(launch *l, dt_error *error)
{
    roster before = roster_read(l->site);
    for (size_t i = 0; i < before.count; i++) {
        const char *name = before.entries[i].name;
        if (!is_chosen(l, name))
            DT_TRY(roster_dismiss(l->site, name, error));
    }
    char log[DT_PATH_BYTES];
    l->supervisor_log_size = log_size(l->site, SUPERVISOR, log);
    for (choice *each = l->chosen; each < l->chosen + l->count; each++) {
        each->log_size = log_size(l->site, each->name, log);
        each->is_new = true;
        for (size_t i = 0; i < before.count; i++)
            each->is_new &= strcmp(before.entries[i].name, each->name) != 0;
        char present[DT_PATH_BYTES];
        if (!program_is_service(each->name) && roster_wanted(l->site, each->name, present) &&
            strcmp(present, each->path) != 0)
            DT_TRY(roster_dismiss(l->site, each->name, error));
        DT_TRY(roster_want(l->site, each->name, each->path, error));
    }
    return DT_OK;
}

static void keep_present_dtrs(launch *l)
{
    roster present = roster_read(l->site);
    for (size_t i = 0; i < present.count; i++) {
        char path[DT_PATH_BYTES];
        if (roster_wanted(l->site, present.entries[i].name, path))
            choose(l, path, NULL);
    }
}

static dt_status bring_up(launch *l, dt_error *error)
{
    if (identity_is_copy(l->site)) {
        DT_TRY(identity_renew(l->site, error));
        dt_log("%s is a copy, or has moved to another disk, so it now has keys of its own",
               l->site);
    }
    DT_TRY(write_roster(l, error));
    pid_t supervisor = roster_pid(l->site, SUPERVISOR);
    if (supervisor)
        kill(supervisor, SIGHUP);
    else
        DT_TRY(supervisor_start(l->site, error));
    DT_TRY(dt_stop_signals_catch(NULL, error));

    /* The wait may be long, and `down` must be able to end it. */
    supervisor = roster_pid(l->site, SUPERVISOR);
    roster_end_turn(l->site);
    dt_status status = wait_until_ready(l, error);
    if (status != DT_OK)
        l->overtaken =
            roster_take_turn(l->site, NULL) != DT_OK ||
            (roster_pid(l->site, SUPERVISOR) != supervisor && roster_pid(l->site, SUPERVISOR));
    return status;
}

static void drop_dtrs_that_did_not_start(const launch *l)
{
    for (const choice *each = l->chosen; each < l->chosen + l->count; each++) {
        if (each->is_new && !program_is_service(each->name) && !is_ready(l, each->name))
            roster_dismiss(l->site, each->name, NULL);
    }
}

static bool is_running(const char *site)
{
    return roster_pid(site, SUPERVISOR) || roster_pid(site, known_programs[0].name);
}

/* Each --dtr adds to the list. */
static dt_status parse_dtrs(void *list, char *names, dt_error *error)
{
    dt_buffer *dtrs = list;
    dt_put_format(dtrs, "%s%s", dtrs->size > 0 ? "," : "", names);
    return dtrs->failed ? dt_fail(error, DT_FULL, "the list is too long") : DT_OK;
}

int command_up(int argc, char **argv)
{
    char dtrs[4 * DT_PATH_BYTES];
    dt_buffer list = dt_buffer_over(dtrs, sizeof dtrs);
    bool has_dtrs = false;
    const dt_field options[] = {
        {"dtr", .argument = "NAME,...|none", .parse = parse_dtrs, .context = &list,
         .given = &has_dtrs,
         .help = "the DTRs to run, such as crater, or the path of your own (all)"},
        {0},
    };
    const dt_usage usage = {
        "dtctl up",
        "DIR",
        "Starts a site's services and DTRs, and returns when they are ready.",
        "A supervisor stays behind, and starts again any that dies. Each has a log in DIR/log.\n"
        "On a running site, --dtr starts and stops DTRs to match.",
        options,
        1,
        1};
    dt_options_parse(&usage, argc, argv);

    static launch l;
    memset(&l, 0, sizeof l);
    l.site = argv[0];
    dt_error error;
    if (site_check(l.site, &error) != DT_OK || roster_take_turn(l.site, &error) != DT_OK)
        return dt_log_failure(&error);
    bool was_running = is_running(l.site);
    choose_programs(&l, &usage, has_dtrs ? dtrs : was_running ? "none" : "all");
    if (was_running && !has_dtrs)
        keep_present_dtrs(&l);

    dt_status status = bring_up(&l, &error);
    if (status != DT_OK && was_running && !l.overtaken)
        drop_dtrs_that_did_not_start(&l);
    report_free(&l.terrain_report);
    report_free(&l.fluid_report);
    report_free(&l.entity_report);
    dt_terrain_log_off(l.fluid);
    dt_terrain_log_off(l.terrain);
    dt_entities_log_off(l.entities);
    if (status != DT_OK && !was_running && !l.overtaken && !identity_is_copy(l.site))
        take_down(l.site, NULL);
    return exit_status(status, &error);
}

int command_down(int argc, char **argv)
{
    const dt_usage usage = {
        "dtctl down", "DIR",
        "Stops a site, and leaves no process or IPC object. Its ground is kept.", .min_operands = 1,
        .max_operands = 1};
    dt_options_parse(&usage, argc, argv);
    const char *site = argv[0];
    dt_error error;
    if (site_check(site, &error) != DT_OK || roster_take_turn(site, &error) != DT_OK)
        return dt_log_failure(&error);
    /* What lies under a copy's keys is its original's. */
    return identity_is_copy(site) ? 0 : exit_status(take_down(site, &error), &error);
}
