/* The shallow-water kernel: a circular dam break beside ANUGA, and a sea with every cell moving.
 * DT_ANUGA_PYTHON names a Python that has ANUGA, if the one on the PATH does not. */
#include "support/bench.h"
#include "support/peak.h"

#include <dt/water.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIDE = 512,
    CELLS = SIDE * SIDE,
    ROUNDS = 9,
    MOST_SAMPLES = CELLS
};

/* Vector arithmetic for each cell with friction, counted in the compiled loops of the kernel. Work
 * that is repeated on the halos of tiles is left out. */
#define OPERATIONS_A_CELL 426

static float depths[CELLS];

/* ---- Scenes ---- */

typedef struct scene {
    bool sea; /* else the dam break */
    float manning_n;
    dt_water_options options;
} scene;

typedef struct timing {
    double cpu_s, wall_s;
    dt_water_balance balance;
} timing;

static double radius_of(int cell)
{
    int column = cell % SIDE, row = cell / SIDE;
    return hypot(column + 0.5 - SIDE / 2.0, row + 0.5 - SIDE / 2.0);
}

static void give_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    const scene *self = context;
    (void)infiltration_m_s;
    for (uint32_t y = 0, i = 0; y < window.rows; y++)
        for (uint32_t x = 0; x < window.columns; x++, i++) {
            if (self->sea)
                bed_m[i] = 0.5F * sinf((window.column + x) / 7.0F) * sinf((window.row + y) / 11.0F);
            manning_n[i] = self->manning_n;
        }
}

/* Times ten seconds of it, and leaves its depths in `depths`. */
static timing run(scene *self)
{
    const dtdb_window all = {0, 0, SIDE, SIDE};
    dt_water_options options = self->options;
    options.spacing_x_m = options.spacing_y_m = 1;
    options.columns = options.rows = SIDE;
    options.ground = give_ground;
    options.context = self;
    dt_water *water;
    bench_must(dt_water_create(&options, &water, &bench_error));
    for (int cell = 0; cell < CELLS; cell++)
        depths[cell] = self->sea || radius_of(cell) <= 64 ? 2 : 0.5F;
    bench_must(dt_water_write(water, all, depths, NULL, NULL, &bench_error));

    double cpu_s = bench_cpu_seconds(0);
    int64_t began_ns = dt_clock_ns();
    dt_water_advance(water, 10, 0);
    timing took = {.cpu_s = bench_cpu_seconds(0) - cpu_s, .wall_s = bench_seconds_since(began_ns)};
    took.balance = dt_water_measure(water);
    dt_water_read(water, all, depths, NULL, NULL);
    dt_water_free(water);
    return took;
}

static timing run_often(scene *self, size_t rounds)
{
    double samples[ROUNDS];
    timing took = {0};
    for (size_t i = 0; i < rounds; i++) {
        took = run(self);
        samples[i] = took.cpu_s;
    }
    took.cpu_s = bench_median(samples, rounds);
    return took;
}

/* ---- The dam break ---- */

/* Depth against radius. */
typedef struct profile {
    double heading; /* the number on the file's first line, if it has one */
    size_t count;
    double radius_m[MOST_SAMPLES], depth_m[MOST_SAMPLES];
} profile;

static profile reference, anuga;

static bool read_profile(const char *path, profile *into)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[128], *comma;
    into->heading = fgets(line, sizeof line, file) ? strtod(line, NULL) : 0;
    for (; into->count < MOST_SAMPLES && fgets(line, sizeof line, file); into->count++) {
        into->radius_m[into->count] = strtod(line, &comma);
        into->depth_m[into->count] = *comma == ',' ? strtod(comma + 1, NULL) : NAN;
    }
    fclose(file);
    return into->count > 1;
}

/* The reference is evenly spaced, and ends in undisturbed water. */
static double error_mm(double radius_m, double depth_m)
{
    const double *radii = reference.radius_m, *exact = reference.depth_m;
    double place = fmax(0, (radius_m - radii[0]) / (radii[1] - radii[0]));
    size_t i = (size_t)place;
    if (i + 1 >= reference.count)
        return 1000 * fabs(depth_m - exact[reference.count - 1]);
    return 1000 * fabs(depth_m - exact[i] - (exact[i + 1] - exact[i]) * (place - (double)i));
}

static void run_anuga(void)
{
    if (!bench_succeeds("\"${DT_ANUGA_PYTHON:-python3}\" -c 'import anuga'")) {
        puts("  ANUGA is absent: install conda-forge's anuga, and set DT_ANUGA_PYTHON");
        return;
    }
    bench_run("\"${DT_ANUGA_PYTHON:-python3}\" \"$DT_SOURCE/tools/bench/support/"
              "anuga_dam_break.py\" anuga.csv >/dev/null");
    bench_require(read_profile("anuga.csv", &anuga), "ANUGA gave no result");
    bench_figure("ANUGA DE0, 262,144 triangles", 1000 * anuga.heading, "ms", 0);
    double mean_mm = 0;
    for (size_t i = 0; i < anuga.count && reference.count > 0; i++)
        mean_mm += error_mm(anuga.radius_m[i], anuga.depth_m[i]) / (double)anuga.count;
    if (reference.count > 0)
        bench_figure("  mean error", mean_mm, "mm", 0);
}

static void break_dam(const char *what, dt_water_options options, double target)
{
    timing took = run_often(&(scene){.options = options}, ROUNDS);
    bench_figure(what, 1000 * took.cpu_s, "ms", 0);
    double mean_mm = 0;
    for (int cell = 0; cell < CELLS && reference.count > 0; cell++)
        mean_mm += error_mm(radius_of(cell), depths[cell]) / CELLS;
    if (reference.count > 0)
        bench_figure("  mean error", mean_mm, "mm", 1.3);
    if (anuga.count > 0)
        bench_at_least("  as fast as ANUGA", anuga.heading / took.cpu_s, "times", target);
}

static void compare_with_anuga(void)
{
    char path[4096];
    const char *corpus = getenv("DT_CORPUS");
    snprintf(path, sizeof path, "%s/water/circular-dam-break-10s.csv", corpus ? corpus : ".");
    if (!read_profile(path, &reference))
        printf("  %s is absent, so errors are not given; set DT_CORPUS\n", path);
    puts("  A circular dam break, 512 by 512 cells for 10 s, in processor time on one thread:");
    run_anuga();
    break_dam("every cell computed", (dt_water_options){.never_skip = true}, 40);
    break_dam("every cell computed, at most 8 lanes",
              (dt_water_options){.never_skip = true, .max_lanes = 8}, 40);
    break_dam("still tiles skipped", (dt_water_options){0}, 150);
}

/* ---- The sea ---- */

static void measure_kernels(void)
{
    puts("  A sea of 512 by 512 cells over a wavy bed, all of them moving:");
    for (uint32_t lanes = 16; lanes > 0; lanes /= 2) {
        for (int rough = 0; rough <= 1; rough++) {
            scene sea = {true, rough ? 0.03F : 0, {.max_lanes = lanes}};
            timing took = run_often(&sea, lanes > 1 ? ROUNDS : 1);
            double rate = (double)took.balance.cell_updates / took.cpu_s;
            char what[64];
            lanes = took.balance.lanes;
            snprintf(what, sizeof what, "%u lane%s, %s friction", lanes, lanes > 1 ? "s" : "",
                     rough ? "with" : "no");
            bench_figure(what, rate / 1e6, "million cell updates a second", 0);
            double peak = rough ? bench_peak_operations(lanes) : 0;
            if (peak > 0)
                bench_figure("  of the core's peak rate of vector arithmetic",
                             100 * rate * OPERATIONS_A_CELL / peak, "%", 0);
        }
    }
}

static double time_sea(uint32_t threads)
{
    return run(&(scene){true, 0.03F, {.threads = threads}}).wall_s;
}

/* While another process does the same. Two cores that share a host give less than twice one. */
static double time_sea_beside_another(void)
{
    pid_t other = fork();
    if (other == 0) {
        time_sea(1);
        _exit(0);
    }
    double wall_s = time_sea(1);
    waitpid(other, NULL, 0);
    return wall_s;
}

static void measure_threads(void)
{
    enum {
        TURNS = 31
    };
    double threaded[TURNS], apart[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        double one_s = time_sea(1);
        threaded[turn] = one_s / time_sea(2);
        apart[turn] = 2 * one_s / time_sea_beside_another();
    }
    bench_at_least("two threads against one, by the clock", bench_median(threaded, TURNS), "times",
                   1.7);
    bench_figure("  two separate processes against one", bench_median(apart, TURNS), "times", 0);
}

int main(void)
{
    bench_begin("Shallow water");
    compare_with_anuga();
    measure_kernels();
    measure_threads();
    return 0;
}
