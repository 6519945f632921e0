/* dtctl up: choosing the programs, and having the supervisor start them. */
#include "up.h"
#include "commands.h"
#include "identity.h"
#include "programs.h"
#include "supervisor.h"

#include "util/text.h"
#include "util/wake.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- What to run ---- */

bool launch_is_chosen(const launch *l, const char *name)
{
    for (size_t i = 0; i < l->count; i++)
        if (strcmp(l->chosen[i].name, name) == 0)
            return true;
    return false;
}

static dt_status choose(launch *l, const char *program_path, dt_error *error)
{
    const char *slash = strrchr(program_path, '/'), *name = slash ? slash + 1 : program_path;
    if (launch_is_chosen(l, name))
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

/* ---- Starting them ---- */

static dt_status write_roster(launch *l, dt_error *error)
{
    roster before = roster_read(l->site);
    for (size_t i = 0; i < before.count; i++) {
        const char *name = before.entries[i].name;
        if (!launch_is_chosen(l, name))
            DT_TRY(roster_dismiss(l->site, name, error));
    }
    char log[DT_PATH_BYTES];
    l->supervisor_log_size = launch_log_size(l->site, SUPERVISOR, log);
    for (choice *each = l->chosen; each < l->chosen + l->count; each++) {
        each->log_size = launch_log_size(l->site, each->name, log);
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
    dt_status status = launch_wait_until_ready(l, error);
    if (status != DT_OK)
        l->overtaken =
            roster_take_turn(l->site, NULL) != DT_OK ||
            (roster_pid(l->site, SUPERVISOR) != supervisor && roster_pid(l->site, SUPERVISOR));
    return status;
}

static void drop_dtrs_that_did_not_start(const launch *l)
{
    for (const choice *each = l->chosen; each < l->chosen + l->count; each++) {
        if (each->is_new && !program_is_service(each->name) && !launch_is_ready(l, each->name))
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
        site_take_down(l.site, NULL);
    return exit_status(status, &error);
}
