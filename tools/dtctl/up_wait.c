/* dtctl up: waiting until the programs are ready, and learning from the logs why one is not. */
#include "programs.h"
#include "supervisor.h"
#include "up.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/wake.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DTR_START_NS (30 * DT_SECOND) /* once the services are ready; they take what they need */
#define SLOW_START_NS (5 * DT_SECOND)
#define MAX_LOG_SHOWN 4000
#define MAX_LOG_SEARCHED (MAX_PROGRAMS * 1024) /* room for two starts and two ends of each */

/* ---- The logs ---- */

off_t launch_log_size(const char *site, const char *name, char path[DT_PATH_BYTES])
{
    struct stat found;
    snprintf(path, DT_PATH_BYTES, "%s/log/%.*s.log", site, PROGRAM_NAME_BYTES, name);
    return stat(path, &found) == 0 ? found.st_size : 0;
}

/* What a log has gained since it had `size` bytes. */
static void read_log(const char *site, const char *name, off_t size, char *text, size_t room)
{
    char path[DT_PATH_BYTES];
    bool begun_anew = launch_log_size(site, name, path) < size;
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
    if (!l->fluid && launch_is_chosen(l, "fluidServ"))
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
bool launch_is_ready(const launch *l, const char *name)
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
        if (!launch_is_ready(l, l->chosen[i].name))
            return l->chosen[i].name;
    return NULL;
}

dt_status launch_wait_until_ready(launch *l, dt_error *error)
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
