/* dtctl down. */
#include "commands.h"
#include "identity.h"
#include "roster.h"
#include "site.h"

#include "util/clock.h"

#include <signal.h>

/* A process drops its lock a moment before it leaves the process table. Signal 0 only looks. */
static void let_vanish(pid_t pid, int64_t deadline_ns)
{
    while (pid && kill(pid, 0) == 0 && dt_clock_ns() < deadline_ns)
        dt_clock_sleep(DT_MS);
}

dt_status site_take_down(const char *site, dt_error *error)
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
    return identity_is_copy(site) ? 0 : exit_status(site_take_down(site, &error), &error);
}
