/* Digging: the models alone, one dozer through the services, and twenty at once. */
#include "support/bench.h"
#include "support/sites.h"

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
    const dt_strength strength = dt_strength_of(soil);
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
    bench_must(dt_blade_load("blade.cfg", NULL, NULL, &blade, &bench_error));
    bench_must(dt_soils_load(NULL, NULL, &soils, &bench_error));
    bench_must(dt_soil_named(soils, class_name, &soil, &bench_error));
    double samples[5];
    for (size_t i = 0; i < DT_COUNT(samples); i++)
        samples[i] = 1000 * seconds_a_metre(blade, soil);
    bench_figure(what, bench_median(samples, DT_COUNT(samples)), "CPU ms a metre", 20);
    dt_soils_free(soils);
    dt_blade_free(blade);
}

int main(void)
{
    bench_begin("Digging");
    time_the_models("SM", "a 3 m blade on 0.1 m cells, with slumping");
    time_the_models("SP", "the same in dry sand");
    return 0;
}
