/* Digging: the models alone, one dozer through the services, and twenty at once. */
#include "support/bench.h"
#include "support/sites.h"

#include "util/file.h"
#include "util/placement.h"

#include <dt/blade.h>
#include <dt/slump.h>

#include <math.h>
#include <stdlib.h>

#define SPACING_M 0.1
#define SIDE 512
#define PUSH_M 30
#define HEADING_DEG 30

/* ---- The models alone ---- */

static dt_blade_pose pose_after(double metres)
{
    double heading_rad = HEADING_DEG * DT_DEGREE;
    return (dt_blade_pose){{10 + metres * sin(heading_rad), 10 + metres * cos(heading_rad), -0.2},
                           {HEADING_DEG}};
}

/* A cell at a time, and the soil comes to rest after each. */
static double seconds_a_metre(const dt_blade *blade, const dt_soil *soil)
{
    int32_t *heights = calloc((size_t)2 * SIDE * SIDE, sizeof *heights);
    if (!heights)
        abort();
    int32_t *loose = heights + (size_t)SIDE * SIDE;
    const dt_strength strength = dt_strength_from_soil(soil);
    const dt_blade_grid grid = {{0}, SPACING_M, SIDE, SIDE, heights, loose, .soil = soil};
    const dt_slump_grid same = {SIDE,    SIDE,  SPACING_M,         SPACING_M,
                                heights, loose, .soils = &strength};
    double start_s = bench_cpu_seconds(0);
    for (int step = 0; step < PUSH_M / SPACING_M; step++) {
        dt_blade_work work;
        dtdb_window changed;
        bench_must(dt_blade_push(blade, &grid, pose_after(step * SPACING_M),
                                 pose_after((step + 1) * SPACING_M), &work, &changed,
                                 &bench_error));
        bench_must(dt_slump_step(&same, INFINITY, &changed, &bench_error));
    }
    free(heights);
    return (bench_cpu_seconds(0) - start_s) / PUSH_M;
}

static void time_the_models(const char *class_name, const char *what)
{
    dt_blade *blade;
    dt_soils *soils;
    const dt_soil *soil;
    bench_run("printf 'DIG_TOOL_CONFIG\\nstretch_count 2\\n0 0\\n3 0\\n' >blade.cfg");
    bench_must(dt_blade_load("blade.cfg", NULL, &blade, &bench_error));
    bench_must(dt_soils_load(NULL, NULL, &soils, &bench_error));
    bench_must(dt_soils_find(soils, class_name, &soil, &bench_error));
    double samples[5];
    for (size_t i = 0; i < DT_COUNT(samples); i++)
        samples[i] = 1000 * seconds_a_metre(blade, soil);
    bench_figure(what, bench_median(samples, DT_COUNT(samples)), "CPU ms a metre", 20);
    dt_soils_free(soils);
    dt_blade_free(blade);
}

/* ---- Through the services, with every DTR running ---- */

typedef struct cost {
    double wall_s, cpu_s, simulated_s;
} cost;

/* The time of the last to arrive. Each dozer must have. */
static double simulated_seconds(int dozers)
{
    dt_buffer text = {0};
    bench_must(dt_file_read("arrivals", SIZE_MAX, &text, &bench_error));
    double seconds = 0;
    for (char *at = (char *)text.data; (at = strstr(at, " after ")); dozers--)
        seconds = fmax(seconds, strtod(at + strlen(" after "), &at));
    dt_buffer_free(&text);
    if (dozers != 0)
        bench_must(dt_fail(&bench_error, DT_INVALID, "%d dozers did not arrive", dozers));
    return seconds;
}

/* Side by side, each in a simHost of its own, 0.2 m deep in dry sand, whose cuts slump. */
static cost dig(const char *folder, int dozers, int length_m, int time_scale)
{
    bench_site_init(folder, "--flat 500x250 --soil SP");
    bench_site site = bench_site_up(folder, NULL);
    double before_s = bench_site_cpu_seconds(&site);
    int64_t start_ns = dt_clock_ns();
    bench_cost hosts = bench_weigh(
        "for y in $(seq 10 10 %d); do simHost --site %s --vehicle dozer --blade-depth 0.2 "
        "--route \"10,$y %d,$((y + 3))\" --time-scale %d & done >arrivals; wait",
        10 * dozers, folder, 10 + length_m, time_scale);
    return (cost){bench_seconds_since(start_ns),
                  hosts.cpu_s + bench_site_cpu_seconds(&site) - before_s,
                  simulated_seconds(dozers)};
}

static void time_the_services(void)
{
    cost one = dig("one", 1, 450, 1000);
    bench_at_least("one dozer in sand, against real time", one.simulated_s / one.wall_s, "times",
                   20);
    bench_figure("  a simulated second, in all processes", 1000 * one.cpu_s / one.simulated_s,
                 "CPU ms", 0);

    cost many = dig("many", 20, 12, 1);
    bench_figure("20 dozers in real time, with the whole site", 100 * many.cpu_s / many.simulated_s,
                 "% of a core", 100);
    bench_figure("  which ended late by", many.wall_s - many.simulated_s, "s", 0);
}

int main(void)
{
    bench_begin("Digging");
    time_the_models("SM", "a 3 m blade on 0.1 m cells, with slumping");
    time_the_models("SP", "the same in dry sand");
    time_the_services();
    return 0;
}
