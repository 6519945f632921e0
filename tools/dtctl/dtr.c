/* dtctl dtr: changes some of a running site's DTRs, and leaves the others be. */
#include "commands.h"
#include "programs.h"
#include "roster.h"
#include "site.h"

typedef enum verb {
    START,
    STOP,
    RESTART
} verb;

typedef struct change {
    char name[PROGRAM_NAME_BYTES];
    char before[DT_PATH_BYTES], after[DT_PATH_BYTES]; /* its program, or "" for none */
} change;

static bool is_listed(const char *site, const char *name)
{
    char path[DT_PATH_BYTES];
    return roster_check_name(name, NULL) == DT_OK && roster_wanted(site, name, path);
}

/* A bare name means the program that the site runs under it, wherever that came from. */
static dt_status plan_change(const char *site, verb what, const char *word, change *c,
                             dt_error *error)
{
    char called[DT_PATH_BYTES];
    const char *slash = strrchr(word, '/');
    const char *name = slash                   ? slash + 1
                       : is_listed(site, word) ? word
                                               : program_of_dtr(word, called);
    DT_TRY(roster_check_name(name, error));
    if (program_is_service(name))
        return dt_fail(error, DT_INVALID, "%s is a service; `dtctl down` stops those", name);
    snprintf(c->name, sizeof c->name, "%.*s", PROGRAM_NAME_BYTES - 1, name);
    bool present = roster_wanted(site, name, c->before);
    if (!present && what != START)
        return dt_fail(error, DT_NOT_FOUND, "%s does not run %s; `dtctl status` lists what it does",
                       site, name);
    if (what == STOP)
        return DT_OK;
    return program_find(slash ? word : present ? c->before : name, c->after, error);
}

static dt_status put_in_place(const char *site, const char *name, const char *path, dt_error *error)
{
    DT_TRY(roster_dismiss(site, name, error));
    return *path ? roster_want(site, name, path, error) : DT_OK;
}

/* With no --dtr, `up` keeps a running site's DTRs, and waits until each is ready. */
static int wait_for_all(char *site)
{
    return command_up(3, (char *[]){"up", "--", site, NULL});
}

static int carry_out(char *site, verb what, const change *c)
{
    dt_error error;
    bool differs = strcmp(c->before, c->after) != 0;
    if ((differs || what == RESTART) && put_in_place(site, c->name, c->after, &error) != DT_OK)
        return dt_log_failure(&error);
    if (what == STOP || wait_for_all(site) == 0)
        return 0;
    if (differs && put_in_place(site, c->name, c->before, &error) != DT_OK)
        return dt_log_failure(&error);
    if (differs && *c->before && wait_for_all(site) == 0)
        dt_log("%s runs again in its place", c->before);
    return 1;
}

int command_dtr(int argc, char **argv)
{
    static const char *const verbs[] = {"start", "stop", "restart", NULL};
    const dt_usage usage = {
        "dtctl dtr",
        "DIR start|stop|restart NAME",
        "Starts, stops or restarts one DTR of a running site, and leaves the others be.",
        "NAME is one of ours, such as soil, or the path of your own. Starting a path replaces a "
        "DTR\n"
        "of the same name, which comes back if the new one fails to start.",
        .min_operands = 3,
        .max_operands = 3};
    dt_options_parse(&usage, argc, argv);
    char *site = argv[0];
    int what = START;
    dt_error error;
    if (dt_field_store(&(dt_field){.integer = &what, .choices = verbs}, argv[1], &error) != DT_OK)
        dt_options_refuse(&usage, "%s", error.message);
    if (site_check_own(site, &error) != DT_OK || roster_take_turn(site, &error) != DT_OK)
        return dt_log_failure(&error);
    if (!roster_pid(site, SUPERVISOR)) {
        dt_log("%s is not running; start it with `dtctl up %s`", site, site);
        return 1;
    }
    change c = {0};
    if (plan_change(site, (verb)what, argv[2], &c, &error) != DT_OK)
        return dt_log_failure(&error);
    return carry_out(site, (verb)what, &c);
}
