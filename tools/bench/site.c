/* Whole sites: how soon a crater can be read, what idling costs, and what a large terrain takes. */
#include "support/bench.h"
#include "support/echo.h"
#include "support/sites.h"

#include "util/bytes.h"
#include "util/hash.h"
#include "util/os_udp.h"

#include <dt/frame.h>
#include <dt/raster.h>
#include <dt/terrain.h>

#include <math.h>
#include <unistd.h>

#define PDU_BYTES 104

typedef struct site {
    bench_site processes;
    dt_address dis;
    dt_udp sender;
    dt_terrain *terrain;
    dt_frame *frame;
} site;

static site open_site(const char *folder, const char *ground)
{
    int port = bench_site_init(folder, "%s --origin 36,-120", ground);
    site s = {bench_site_up(folder, NULL), {DT_HOST_LOOPBACK_BROADCAST, (uint16_t)port}};
    const dt_udp_options any_port = {.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true};
    bench_must(dt_udp_open(&s.sender, &any_port, &bench_error));
    s.terrain = bench_log_on(folder);
    bench_must(dt_terrain_subscribe(s.terrain, true, &bench_error));
    const dtdb_spec *spec = dtdb_describe(dt_terrain_ground(s.terrain));
    const dt_frame_spec frame = {.extent = spec->extent, .placement = spec->placement};
    bench_must(dt_frame_open(&frame, &s.frame, &bench_error));
    return s;
}

static void close_site(site *s)
{
    dt_frame_close(s->frame);
    dt_terrain_log_off(s->terrain);
    dt_udp_close(&s->sender);
    bench_site_down(&s->processes);
}

/* Sends a 155 mm round's ground impact, and sleeps on hey-yous until its crater can be read.
 * Returns the microseconds between. */
static double time_crater(const site *s, dt_point at)
{
    uint8_t pdu[PDU_BYTES] = {6,   1, 3,  2, [9] = PDU_BYTES, [72] = 2, 9, 0,
                              225, 2, 14, 2, [100] = 3};
    dt_vector place = dt_frame_position_to_dis(s->frame, (dt_vector){at.x, at.y, 0});
    dt_store_be64(pdu + 48, dt_double_bits(place.x));
    dt_store_be64(pdu + 56, dt_double_bits(place.y));
    dt_store_be64(pdu + 64, dt_double_bits(place.z));
    const dtdb *ground = dt_terrain_ground(s->terrain);
    float before_m, now_m;
    bench_must(dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &before_m));

    int64_t start_ns = dt_clock_ns();
    bench_must(dt_udp_send(&s->sender, s->dis, pdu, sizeof pdu, &bench_error));
    do {
        bench_await_news(s->terrain);
        bench_must(dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &now_m));
    } while (now_m > before_m - 0.2);
    return 1e6 * bench_seconds_since(start_ns);
}

static void measure_latency(const site *s, const char *what)
{
    enum {
        TURNS = 20,
        EACH = 100,
        SAMPLES = TURNS * EACH
    };
    static double craters[SAMPLES], trips[SAMPLES];
    bench_echo echo = bench_echo_start();
    uint64_t random = 1;
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < EACH; i++)
            trips[turn * EACH + i] = bench_echo_us(&echo);
        for (int i = 0; i < EACH; i++)
            craters[turn * EACH + i] =
                time_crater(s, (dt_point){10 * i + dt_random_between(&random, 3, 7),
                                          10 * turn + dt_random_between(&random, 3, 7)});
    }
    bench_echo_stop(&echo);
    bench_ratio(what, bench_median(craters, SAMPLES), bench_median(trips, SAMPLES), "us", 20);
}

static void measure_quiet_time(const site *s, const char *what, double target)
{
    double before_s = bench_site_cpu_seconds(&s->processes);
    int64_t start_ns = dt_clock_ns();
    dt_clock_sleep(5 * DT_SECOND);
    double elapsed_s = bench_seconds_since(start_ns);
    bench_figure(what, 100 * (bench_site_cpu_seconds(&s->processes) - before_s) / elapsed_s,
                 "% of a core", target);
}

static void measure_memory(void)
{
    enum {
        SIDE = 3335,
        CRATERS = 1000
    };
    dtdb_raster base;
    const double size_m = 30.0 * (SIDE - 1);
    bench_must(
        dtdb_raster_create((dt_rect){0, 0, size_m, size_m}, SIDE, SIDE, &base, &bench_error));
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        base.posts[i] = 500 + 100 * sinf((float)i / 5e5F) + (float)(i % 7);
    bench_must(dtdb_raster_write(&base, "base.dtg", NULL, NULL, &bench_error));
    dtdb_raster_free(&base);
    double base_mb = (double)SIDE * SIDE * sizeof(float) / 1e6;

    site s = open_site("large", "--terrain base.dtg");
    uint64_t random = 2;
    for (int i = 0; i < CRATERS; i++)
        time_crater(&s, (dt_point){dt_random_between(&random, 9, size_m - 9),
                                   dt_random_between(&random, 9, size_m - 9)});
    /* A shared page is divided among those that map it, so we must not be one. */
    dt_terrain_log_off(s.terrain);
    s.terrain = NULL;
    bench_figure("100 km of 30 m posts: the base", base_mb, "MB", 0);
    bench_figure("  with 1,000 craters, all processes take more by",
                 bench_site_megabytes(&s.processes, "smaps_rollup", "Pss") - base_mb, "MB", 64);
    bench_figure("  the sum of each one's peak is more by",
                 bench_site_megabytes(&s.processes, "status", "VmHWM") - base_mb, "MB", 0);
    close_site(&s);
}

int main(void)
{
    bench_begin("A whole site");
    site s = open_site("small", "--flat 1000x1000");
    measure_quiet_time(&s, "an idle site, all of its processes", 1);
    measure_latency(&s, "a detonation to a readable crater; a UDP round trip");
    measure_quiet_time(&s, "  the next 5 s, as 2,000 craters slump and cool", 0);
    close_site(&s);
    measure_memory();

    bench_confine(getpid());
    s = open_site("confined", "--flat 1000x1000");
    measure_latency(&s, "a detonation to a readable crater, all on one core");
    close_site(&s);
    return 0;
}
