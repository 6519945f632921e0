/* dtctl demo --stay: the viewer, and an exercise that goes on after any scenario. */
#include "demo.h"

#include "programs.h"

#include "util/clock.h"
#include "util/wake.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static dt_status start(demo *d, const char *const *words, int output, dt_error *error)
{
    if (d->staying_count == DT_COUNT(d->staying))
        return dt_fail(error, DT_FULL, "the demo cannot keep more programs running");
    DT_TRY(demo_show(d, words, error));
    DT_TRY(program_start(words, STDOUT_FILENO, output, &d->staying[d->staying_count], error));
    d->staying_count++;
    return DT_OK;
}

static void print_address(const demo *d, const char *more)
{
    printf("\nWatch it in a browser%s:\n\n    %s\n", more, d->address);
    fflush(stdout);
}

dt_status demo_open_viewer(demo *d, dt_error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return dt_fail_errno(error, "cannot run dtvis");
    dt_status status = start(d, (const char *[]){"dtvis", "--site", d->site, NULL}, ends[1], error);
    close(ends[1]);
    ssize_t got = status == DT_OK ? read(ends[0], d->address, sizeof d->address - 1) : 0;
    close(ends[0]);
    DT_TRY(status);
    if (got <= 0)
        return dt_fail(error, DT_INVALID, "stopped at `dtvis`, which gave no address");
    print_address(d, "");
    return DT_OK;
}

/* The place that is those shares of the way across the view. Returns `text`. */
static char *place_at(const demo *d, double east, double north, char text[RECT_TEXT_BYTES])
{
    snprintf(text, RECT_TEXT_BYTES, "%.1f,%.1f", d->view.x0 + east * (d->view.x1 - d->view.x0),
             d->view.y0 + north * (d->view.y1 - d->view.y0));
    return text;
}

#define START(d, output, error, ...)                                                               \
    start((d), (const char *[]){__VA_ARGS__, "--site", (d)->site, NULL}, (output), (error))

static dt_status start_players(demo *d, int output, dt_error *error)
{
    char at[RECT_TEXT_BYTES];
    DT_TRY(START(d, output, error, "dtsources", "circle", "--at", place_at(d, 0.17, 0.36, at),
                 "--radius", "13", "--speed", "4", "--type", "t72", "--force", "opposing",
                 "--marking", "PATROL"));
    DT_TRY(START(d, output, error, "dtsources", "circle", "--at", place_at(d, 0.5, 0.5, at),
                 "--radius", "45", "--height", "25", "--type", "ah64", "--marking", "SCOUT"));
    DT_TRY(START(d, output, error, "simHost", "--vehicle", "dozer", "--remote", "--at",
                 place_at(d, 0.85, 0.12, at), "--heading", "270", "--marking", "DRIVE ME"));
    return START(d, output, error, "dtsources", "detonate", "--at", place_at(d, 0.82, 0.72, at),
                 "--radius", "15", "--rate", "0.2");
}

dt_status demo_stay(demo *d, dt_error *error)
{
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere < 0)
        return dt_fail_errno(error, "cannot open /dev/null");
    puts("The exercise goes on:");
    dt_status status = start_players(d, nowhere, error);
    close(nowhere);
    DT_TRY(status);
    print_address(d, ", until Ctrl-C");
    while (!dt_stop_requested())
        dt_clock_sleep(200 * DT_MS);
    return DT_OK;
}

void demo_leave(demo *d)
{
    for (size_t i = 0; i < d->staying_count; i++)
        kill(d->staying[i], SIGTERM);
    for (; d->staying_count > 0; d->staying_count--)
        program_await("", d->staying[d->staying_count - 1], NULL);
}
