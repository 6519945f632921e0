/* arrivalDTR: starts other DTRs when the kinds of entity that they serve first appear.
 * A packet only picks a line of the site's own arrival.cfg. Nothing in it names a program. */
#include "dtr/common/types.h"
#include "util/config.h"
#include "util/log.h"
#include "util/text.h"

#include <dt/dtr.h>

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_RULES 256
#define SOON_S 0.01

extern char **environ;

typedef struct rule {
    dt_type_pattern types;
    char program[DT_PATH_BYTES];
    bool met, tried;
} rule;

typedef struct usher {
    const char *path;
    char site[DT_PATH_BYTES];
    rule rules[MAX_RULES];
    size_t count;
} usher;

static dt_status add_rule(void *context, char *value, dt_error *error)
{
    usher *self = context;
    if (self->count == MAX_RULES)
        return dt_fail(error, DT_FULL, "there may be at most %d", MAX_RULES);
    rule *added = &self->rules[self->count];
    char *end = value + strcspn(value, " \t");
    const char *program = end + strspn(end, " \t");
    if (!*program)
        return dt_fail(error, DT_INVALID, "write a DIS type and a DTR, as in: 1.1.*.3 ./repairDTR");
    *end = '\0';
    DT_TRY(dt_type_pattern_parse(&added->types, value, error));
    dt_text_copy(added->program, sizeof added->program, program);
    if (strchr(program, '/')) {
        DT_TRY(dt_path_beside(added->program, self->path, program, error));
        DT_TRY(dt_path_absolute(added->program, added->program, error));
        if (access(added->program, X_OK) != 0)
            return dt_fail_errno(error, "cannot run %s", added->program);
    }
    self->count++;
    return DT_OK;
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    usher *self = dtr->state;
    self->path = path;
    if (!path)
        return DT_OK;
    DT_TRY(dt_path_beside(self->site, path, ".", error));
    const dt_field fields[] = {{"start", .parse = add_rule, .context = self, .repeats = true}, {0}};
    return dt_config_read(
        &(dt_config){path, "ARRIVAL_CONFIG_FILE", fields, .observer = dtr->observer}, error);
}

/* The work waits for a tick: `dtctl up` keeps other dtctls out until this DTR has started. */
static void meet(dt_dtr *dtr, dt_dis_type type)
{
    usher *self = dtr->state;
    for (rule *each = self->rules; each < self->rules + self->count; each++) {
        if (each->met || !dt_type_pattern_matches(each->types, type))
            continue;
        char text[DT_DIS_TEXT_BYTES];
        dt_log("a %s has appeared; starting %s", dt_dis_type_format(text, type), each->program);
        each->met = true;
        dtr->tick_s = SOON_S;
    }
}

static dt_status look_around(dt_dtr *dtr, dt_error *error)
{
    const usher *self = dtr->state;
    if (self->count == 0)
        return DT_OK;
    DT_TRY(dt_entities_query(dtr->entities, NULL, error));
    for (dt_entity entity; dt_entities_query_read(dtr->entities, &entity, error) == DT_OK;)
        meet(dtr, entity.type);
    return DT_OK;
}

static dt_status hear(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    if (event->kind == DT_EVENT_DROPPED)
        return look_around(dtr, error);
    meet(dtr, event->presence.type);
    return DT_OK;
}

static dt_status run_dtctl(char *site, char *program, dt_error *error)
{
    char *arguments[] = {"dtctl", "dtr", "--", site, "start", program, NULL};
    pid_t pid;
    errno = posix_spawnp(&pid, arguments[0], NULL, NULL, arguments, environ);
    if (errno != 0)
        return dt_fail_errno(error, "cannot run dtctl");
    int ended = 0;
    while (waitpid(pid, &ended, 0) < 0 && errno == EINTR)
        continue;
    return ended == 0
               ? DT_OK
               : dt_fail(error, DT_INVALID,
                         "%s did not start; mend it, and use `dtctl dtr DIR start`", program);
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    usher *self = dtr->state;
    for (rule *each = self->rules; each < self->rules + self->count; each++) {
        if (each->met && !each->tried) {
            each->tried = true;
            DT_TRY(run_dtctl(self->site, each->program, error));
            dt_dtr_count(dtr, "DTRs started", 1);
        }
    }
    dtr->tick_s = 0;
    return DT_OK;
}

int main(int argc, char **argv)
{
    static usher self;
    const dt_dtr_spec spec = {
        .name = "arrivalDTR",
        .summary = "Starts a site's DTRs when the kinds of entity in its arrival.cfg first appear.",
        .config_name = "arrival.cfg",
        .events = DT_EVENT_CAME | DT_EVENT_DROPPED,
        .state = &self,
        .configure = configure,
        .start = look_around,
        .event = hear,
        .tick = tick,
    };
    return dt_dtr_main(&spec, argc, argv);
}
