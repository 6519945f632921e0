/* What dtvis costs, with browsers that only read. viewer_page.c times the real page. */
#include "support/bench.h"
#include "support/browser.h"
#include "support/sites.h"

#include "util/file.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#define VIEWERS 10
#define ENTITIES 5000
#define LEVELS 11 /* from cells of 0.25 m to a patch that covers the terrain */
#define SIDE_M 12000
#define MIDDLE_M 6144 /* where four patches meet, at most levels */
#define CHANGES 21

enum {
    ELEVATION = 0,
    TEMPERATURE = 4,
    CHANGE = 5,
    WATER = 6
};

static const char *first_line_of(const char *path)
{
    static dt_buffer text;
    for (int tries = 0; tries < 2000; tries++, dt_clock_sleep(5 * DT_MS)) {
        dt_buffer_clear(&text);
        if (dt_file_read(path, 4096, &text, NULL) == DT_OK && strchr((char *)text.data, '\n'))
            return (const char *)text.data;
    }
    bench_require(false, "a program did not start");
    return "";
}

/* It is stopped at the exit. */
static pid_t start(const char *name, const char *command)
{
    bench_run("%s >%s.out & echo $! >pid", command, name);
    pid_t pid = (pid_t)strtol(first_line_of("pid"), NULL, 10);
    bench_afterwards("kill %ld 2>/dev/null", (long)pid);
    return pid;
}

/* As a page that looks at the middle from nearby: 16 patches at each level, of the fields that it
 * always draws and of the heat. Returns the id of the finest height patch north-east of there. */
static size_t open_page(browser *b, const browser_address *address)
{
    bench_require(browser_open(b, address) && *browser_await(b, "'say':'ground'"),
                  "dtvis does not answer");
    const int fields[] = {ELEVATION, CHANGE, WATER, TEMPERATURE};
    size_t watched = 0;
    for (int level = 0; level < LEVELS; level++) {
        int middle = MIDDLE_M / (16 << level), last = (SIDE_M - 1) / (16 << level);
        for (int i = 0; i < 16 * (int)DT_COUNT(fields); i++) {
            int column = middle - 2 + i % 4, row = middle - 2 + i / 4 % 4;
            if (column < 0 || row < 0 || column > last || row > last)
                continue;
            size_t id = browser_want(b, fields[i / 16], level, column, row);
            watched = level == 0 && i == 10 ? id : watched;
        }
    }
    browser_say(b, "{'say':'look','x':%d,'y':%d}", MIDDLE_M, MIDDLE_M);
    while (b->ready_count < b->patch_count)
        bench_require(browser_listen(b, 10000), "the patches did not come");
    return watched;
}

/* Until the ground has slumped, and the page has heard nothing for a second. */
static void measure_crater(browser *b, const char *what, const char *munition, int aside_m)
{
    size_t before = b->bytes;
    bench_run("dtsources detonate --site s --at %d,%d --munition %s >/dev/null", MIDDLE_M + aside_m,
              MIDDLE_M, munition);
    for (int timeout_ms = 5000; browser_listen(b, timeout_ms);)
        timeout_ms = 1000;
    bench_figure(what, (double)(b->bytes - before) / 1000, "kB", 20);
}

/* With no pause between changes, each waits for the rest of the time in which dtvis gathers them.
 */
static void time_changes(const char *what, dt_terrain *terrain, browser *b, size_t watched,
                         int64_t pause_ns)
{
    double taken_ms[CHANGES];
    const int32_t *post = &b->patches[watched].steps[41][41];
    const dtdb_window window = {4 * MIDDLE_M + 30, 4 * MIDDLE_M + 30, 21, 21};
    const dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD, window, .constant = 0.0078125F};
    for (size_t i = 0; i < CHANGES; i++) {
        dt_clock_sleep(pause_ns);
        int32_t before = *post;
        int64_t start_ns = dt_clock_ns();
        bench_must(dt_terrain_write(terrain, &(dtdb_update){&patch, 1}, NULL, &bench_error));
        while (*post == before)
            bench_require(browser_listen(b, 10000), "a change did not come");
        taken_ms[i] = 1000 * bench_seconds_since(start_ns);
    }
    bench_figure(what, bench_median(taken_ms, CHANGES), "ms", 100);
    bench_figure("  the slowest", taken_ms[CHANGES - 1], "ms", 100);
}

/* Returns the share of a core that dtvis took meanwhile. */
static double watch(pid_t dtvis, browser *pages, size_t count, double seconds)
{
    struct pollfd ready[VIEWERS];
    for (size_t i = 0; i < count; i++) {
        ready[i] = (struct pollfd){pages[i].socket, POLLIN};
        pages[i].frames = pages[i].bytes = 0;
    }
    double before_s = bench_cpu_seconds(dtvis);
    for (int64_t end_ns = dt_clock_ns() + (int64_t)(seconds * 1e9); dt_clock_ns() < end_ns;) {
        poll(ready, count, dt_clock_ms_until(end_ns));
        for (size_t i = 0; i < count; i++)
            if (ready[i].revents)
                browser_listen(&pages[i], 0);
    }
    return (bench_cpu_seconds(dtvis) - before_s) / seconds;
}

static void measure_crowd(pid_t dtvis, const browser_address *address)
{
    static browser pages[VIEWERS];
    for (size_t i = 0; i < VIEWERS; i++)
        open_page(&pages[i], address);
    char command[256];
    snprintf(command, sizeof command,
             "dtsources circle --site s --at %d,%d --count %d --radius 5000 --speed 2 --rate 2",
             MIDDLE_M - 5000 + 200, MIDDLE_M, ENTITIES);
    start("entities", command);
    watch(dtvis, pages, VIEWERS, 2);
    bench_require(pages[0].roster.size > 4 && dt_load_be32(pages[0].roster.data) == ENTITIES,
                  "the entities did not come");
    bench_figure("ten viewers of 5,000 moving entities", watch(dtvis, pages, VIEWERS, 5), "cores",
                 0.5);
    bench_figure("  frames of them that each got in a second", (double)pages[0].frames / 5, "", 0);
    bench_figure("  bytes", (double)pages[0].bytes / 5e6, "MB/s", 0);
    bench_run("dtctl dtr s start track >/dev/null");
    watch(dtvis, pages, VIEWERS, 1);
    bench_figure("  the same while they rut the ground", watch(dtvis, pages, VIEWERS, 4), "cores",
                 0.5);
    for (size_t i = 0; i < VIEWERS; i++)
        browser_close(&pages[i]);
    watch(dtvis, NULL, 0, 1);
    bench_figure("dtvis with no viewer, on that site", 1e6 * watch(dtvis, NULL, 0, 2), "µs/s", 1);
}

int main(void)
{
    bench_begin("The viewer's server, on 12 km of rough ground with detail at 0.25 m");
    bench_run("dtdb fractal --size %dx%d --spacing 30 hills.dtg >/dev/null 2>&1", SIDE_M, SIDE_M);
    bench_site_init("s", "--terrain hills.dtg --origin 35,-117");
    dt_terrain *terrain = bench_terrain_up("s");
    bench_run("dtctl dtr s start crater >/dev/null && dtctl dtr s start soil >/dev/null");
    pid_t dtvis = start("dtvis", "dtvis --site s");
    browser_address address;
    bench_require(browser_address_parse(first_line_of("dtvis.out"), &address),
                  "dtvis gave no address");

    browser page;
    size_t watched = open_page(&page, &address);
    bench_figure("CPU for a patch that is new to a page",
                 1e6 * bench_cpu_seconds(dtvis) / (double)page.patch_count, "µs", 0);
    measure_crater(&page, "a 155 mm crater and its slump, 4 fields at 11 levels", "m107", 0);
    measure_crater(&page, "  a Mk 84's", "mk84", -16);
    time_changes("a write begins, to its posts read from the socket", terrain, &page, watched,
                 60 * DT_MS);
    time_changes("the same in a stream of writes", terrain, &page, watched, 0);
    browser_close(&page);
    measure_crowd(dtvis, &address);
    dt_terrain_log_off(terrain);
    return 0;
}
