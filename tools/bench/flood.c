/* A flood through the services: a valley 250 m wide and 1 km long, all of it moving, on a terrain
 * 1 km square at 1 m, with a second site linked. */
#include "support/bench.h"
#include "support/sites.h"

#include <dt/fluid.h>
#include <dt/raster.h>

#include <math.h>
#include <stdlib.h>

#define SIDE 1000
#define WARM_UP_S 4
#define MEASURED_S 12
#define BUDGET_BYTES_S 2e6

static double bed_m(double x, double y)
{
    double bank_m = 0.2 * fmax(0, fabs(y - 500 - 60 * sin(x / 90)) - 120);
    return 100 - 0.004 * x + bank_m + 0.25 * sin(x / 9 + sin(y / 13)) * sin(y / 7);
}

static double depth_m(double x, double y)
{
    return fmax(0, 101.2 - 0.004 * x + 0.3 * sin(x / 25) - bed_m(x, y));
}

static void write_grid(const char *path, double (*value)(double x, double y))
{
    dtdb_raster raster;
    bench_must(
        dtdb_raster_create((dt_rect){0, 0, SIDE, SIDE}, SIDE + 1, SIDE + 1, &raster, &bench_error));
    float *post = raster.posts;
    for (int y = 0; y <= SIDE; y++)
        for (int x = 0; x <= SIDE; x++)
            *post++ = (float)value(x, y);
    bench_must(dtdb_raster_write(&raster, path, NULL, NULL, &bench_error));
    dtdb_raster_free(&raster);
}

typedef struct reading {
    double wall_s, water_s, model_cpu_s, service_cpu_s, bytes;
} reading;

static double cpu_of(const char *pid_path)
{
    return bench_cpu_seconds((pid_t)bench_site_status("a", pid_path));
}

/* A spring of 1 m3/s is the water's clock. It is read just as the balance is written. */
static reading take_reading(const dtdb *water)
{
    dt_fluid_balance before, now;
    dt_fluid_balance_get(water, &before);
    int64_t deadline_ns = dt_clock_ns() + 30 * DT_SECOND;
    do {
        dt_clock_sleep(2 * DT_MS);
        dt_fluid_balance_get(water, &now);
    } while (now.added_m3 == before.added_m3 && dt_clock_ns() < deadline_ns);
    reading r = {(double)dt_clock_ns() / 1e9, .water_s = now.added_m3};
    r.model_cpu_s = cpu_of("processes/fluidDTR/pid");
    r.service_cpu_s = cpu_of("processes/fluidServ/pid");
    r.bytes = bench_site_status("a", "fluid/replication/bytes_sent");
    return r;
}

static dt_terrain *log_on(const char *site)
{
    dt_logon logon = bench_logon(site);
    dt_terrain *fluid;
    bench_must(dt_fluid_log_on(&logon, &fluid, &bench_error));
    return fluid;
}

static void compare_sites(const dtdb *ours, const dtdb *theirs)
{
    static float here[SIDE * SIDE], there[SIDE * SIDE];
    dtdb_window_output all = {DT_WATER_DEPTH, DTDB_VALUE, {0, 0, SIDE, SIDE}, here};
    bench_must(dtdb_window_read(ours, &all, 1, NULL, &bench_error));
    all.values = there;
    bench_must(dtdb_window_read(theirs, &all, 1, NULL, &bench_error));
    double wet = 0, difference_m = 0;
    for (size_t i = 0; i < DT_COUNT(here); i++) {
        wet += here[i] > 0;
        difference_m += fabsf(here[i] - there[i]);
    }
    bench_figure("in flood", 100 * wet / SIDE / SIDE, "%", 0);
    bench_figure("the linked site's depths lag, on average, by", 1000 * difference_m / wet, "mm",
                 0);
}

int main(void)
{
    bench_begin("A flood through the services: 1 km square at 1 m");
    write_grid("valley.dtg", bed_m);
    write_grid("depth.dtg", depth_m);
    bench_pair_init("a", "b", "--terrain valley.dtg --origin 36,-120");
    bench_run(
        "printf 'depth_file ../depth.dtg\\nedge_east open\\nsource 10 500 1\\n' >>a/fluid.cfg");
    bench_site_up("b", "none");
    bench_site_up("a", "fluid");
    dt_terrain *ours = log_on("a"), *theirs = log_on("b");

    dt_clock_sleep(WARM_UP_S * DT_SECOND);
    reading first = take_reading(dt_terrain_ground(ours));
    dt_clock_sleep(MEASURED_S * DT_SECOND);
    reading last = take_reading(dt_terrain_ground(ours));
    double wall_s = last.wall_s - first.wall_s, water_s = last.water_s - first.water_s;
    double model = (last.model_cpu_s - first.model_cpu_s) / water_s;
    double service = (last.service_cpu_s - first.service_cpu_s) / water_s;
    compare_sites(dt_terrain_ground(ours), dt_terrain_ground(theirs));
    bench_figure("seconds of water in one of the clock", water_s / wall_s, "s", 0);
    bench_figure("fluidDTR, for a second of water", model, "CPU s", 0);
    bench_figure("fluidServ, for a second of water", service, "CPU s", 0);
    bench_figure("both", model + service, "CPU s", 1);
    bench_figure("sent to the linked site", (last.bytes - first.bytes) / wall_s / 1e6, "MB/s",
                 BUDGET_BYTES_S / 1e6);
    dt_terrain_log_off(ours);
    dt_terrain_log_off(theirs);
    return 0;
}
