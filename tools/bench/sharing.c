/* Two real sites on loopback: how soon an edit crosses, what it costs, and how fast one catches up.
 */
#include "support/bench.h"
#include "support/craters.h"
#include "support/echo.h"
#include "support/sites.h"

#include <unistd.h>

#define IP_AND_UDP_BYTES 28

static uint64_t random_state = 1;

static double wire_bytes(dt_terrain *site)
{
    dt_client *client = dt_terrain_client(site);
    return bench_status(client, "replication/bytes_sent") +
           IP_AND_UDP_BYTES * bench_status(client, "replication/pdus_sent");
}

static double items_at(dt_terrain *site)
{
    return bench_status(dt_terrain_client(site), "replication/items");
}

/* From the call at one site until a client that sleeps on hey-yous at the other can read it. */
static double time_edit(dt_terrain *near, dt_terrain *far, int number)
{
    dtdb_patch patch = {
        0, DTDB_ADD, {40 * (number % 100), 40 * (number / 100), 9, 9}, .constant = 1};
    dt_rect at = dtdb_window_rect(dt_terrain_ground(far), DTDB_ELEVATION, patch.window);
    int64_t start_ns = dt_clock_ns();
    bench_must(dt_terrain_write(near, &(dtdb_update){.patches = &patch, .patch_count = 1}, NULL,
                                &bench_error));
    for (float height = 0; height == 0;) {
        bench_await_news(far);
        bench_must(dtdb_point(dt_terrain_ground(far), DTDB_ELEVATION, at.x1, at.y1, &height));
    }
    return 1e6 * bench_seconds_since(start_ns);
}

static void measure_latency(dt_terrain *near, dt_terrain *far, const char *what)
{
    enum {
        EACH = 100,
        SAMPLES = 20 * EACH
    };
    static double edits[SAMPLES], trips[SAMPLES];
    bench_must(dt_terrain_subscribe(far, true, &bench_error));
    bench_echo echo = bench_echo_start();
    for (int turn = 0; turn < SAMPLES; turn += EACH) {
        for (int i = turn; i < turn + EACH; i++)
            trips[i] = bench_echo_us(&echo);
        for (int i = turn; i < turn + EACH; i++)
            edits[i] = time_edit(near, far, i);
    }
    bench_echo_stop(&echo);
    bench_ratio(what, bench_median(edits, SAMPLES), bench_median(trips, SAMPLES), "us", 10);
}

static void dig(dt_terrain *site)
{
    bench_dig(site, (dt_rect){10, 10, 1990, 1990}, &random_state);
}

static void measure_crater(dt_terrain *near, dt_terrain *far)
{
    enum {
        CRATERS = 200
    };
    double before = wire_bytes(near) + wire_bytes(far);
    for (int i = 0; i < CRATERS; i++) {
        dig(near);
        bench_await_news(far);
    }
    bench_figure("a crater 5 m across, both ways, with IP and UDP",
                 (wire_bytes(near) + wire_bytes(far) - before) / CRATERS / 1000, "kB", 6);
}

static void measure_idling(dt_terrain *near, dt_terrain *far)
{
    dt_clock_sleep(1500 * DT_MS);
    double before = wire_bytes(near) + wire_bytes(far);
    dt_clock_sleep(4 * DT_SECOND);
    bench_figure("  then the idle link, both ways, with IP and UDP",
                 (wire_bytes(near) + wire_bytes(far) - before) / 4 / 1000, "kB/s", 1);
}

static bool agree(const dt_terrain *near, const dt_terrain *far)
{
    return bench_digest(dt_terrain_ground(near)) == bench_digest(dt_terrain_ground(far));
}

/* The time runs from before `dtctl up`. */
static dt_terrain *measure_joining(dt_terrain *near, int craters, const char *what, double target_s)
{
    for (int i = 0; i < craters; i++)
        dig(near);
    double before = wire_bytes(near), items = items_at(near);
    int64_t start_ns = dt_clock_ns();
    dt_terrain *far = bench_terrain_up("far");
    while (items_at(far) < items)
        dt_clock_sleep(5 * DT_MS);
    bench_figure(what, bench_seconds_since(start_ns), "s", target_s);
    bench_figure("  sent both ways", (wire_bytes(near) + wire_bytes(far) - before) / 1e6, "MB", 0);
    bench_require(agree(near, far), "the sites differ");
    return far;
}

static void reset(dt_terrain *near, dt_terrain *far)
{
    bench_must(dt_terrain_reset(near, false, &bench_error));
    while (!agree(near, far))
        dt_clock_sleep(50 * DT_MS);
}

static void leave(dt_terrain *far)
{
    dt_terrain_log_off(far);
    bench_run("dtctl down far");
}

int main(void)
{
    bench_begin("Two linked sites");
    bench_pair_init("near", "far", "--flat 2000x2000");
    dt_terrain *near = bench_terrain_up("near");
    dt_terrain *far =
        measure_joining(near, 10000, "a late joiner takes 10,000 craters 5 m across", 5);
    measure_idling(near, far);
    leave(far);
    far = measure_joining(near, 10, "it restarts, having missed 10 more", 0);

    reset(near, far);
    measure_latency(near, far, "a 2 m square edit, read at the far site; UDP trip");
    measure_crater(near, far);

    reset(near, far);
    bench_confine(bench_service_pid(near));
    bench_confine(bench_service_pid(far));
    bench_confine(getpid());
    measure_latency(near, far, "that edit and that trip, all on one core");
    leave(far);
    dt_terrain_log_off(near);
    return 0;
}
