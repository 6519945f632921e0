/* Two real sites on loopback: how soon an edit crosses, what it costs, and how fast one catches up.
 */
#include "support/bench.h"
#include "support/craters.h"
#include "support/echo.h"
#include "support/sites.h"

#include "util/hash.h"

#define IP_AND_UDP_BYTES 28
#define SIDE_M 2000

static uint64_t random_state = 1;

static double wire_bytes(dt_terrain *site)
{
    return bench_status_number(site, "replication", "bytes_sent") +
           IP_AND_UDP_BYTES * bench_status_number(site, "replication", "pdus_sent");
}

static void await_news(dt_terrain *site)
{
    dt_client *client = dt_terrain_client(site);
    bench_must(dt_client_wait(&client, 1, 10000, &bench_error));
    for (dt_hey_you news; dt_terrain_hey_you(site, &news, NULL) == DT_OK;)
        continue;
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
        await_news(far);
        bench_must(dtdb_point(dt_terrain_ground(far), DTDB_ELEVATION, at.x1, at.y1, &height));
    }
    return (double)(dt_clock_ns() - start_ns) / DT_US;
}

static void measure_latency(dt_terrain *near, dt_terrain *far)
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
    bench_ratio("a 2 m square edit, read at the far site; UDP trip", bench_median(edits, SAMPLES),
                bench_median(trips, SAMPLES), "us", 10);
}

static void dig(dt_terrain *site)
{
    dt_point at = {dt_random_between(&random_state, 10, SIDE_M - 10),
                   dt_random_between(&random_state, 10, SIDE_M - 10)};
    dt_write write = {.event_key = dt_random(&random_state),
                      .cause = "2.9.225.2.73 from 1:3001:70"};
    bench_must(
        dt_terrain_write(site, bench_crater(dt_terrain_ground(site), at), &write, &bench_error));
}

static void measure_crater(dt_terrain *near, dt_terrain *far)
{
    enum {
        CRATERS = 200
    };
    double before = wire_bytes(near) + wire_bytes(far);
    for (int i = 0; i < CRATERS; i++) {
        dig(near);
        await_news(far);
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

static uint64_t digest_of(const dt_terrain *site)
{
    uint64_t digest;
    bench_must(dtdb_digest(dt_terrain_ground(site), DTDB_WHOLE_GROUND, &digest, &bench_error));
    return digest;
}

/* The time runs from before `dtctl up`. */
static dt_terrain *measure_joining(dt_terrain *near, int craters, const char *what, double target_s)
{
    for (int i = 0; i < craters; i++)
        dig(near);
    double before = wire_bytes(near), items = bench_status_number(near, "replication", "items");
    int64_t start_ns = dt_clock_ns();
    dt_terrain *far = bench_site_up("far");
    while (bench_status_number(far, "replication", "items") < items)
        dt_clock_sleep(5 * DT_MS);
    bench_figure(what, (double)(dt_clock_ns() - start_ns) / DT_SECOND, "s", target_s);
    bench_figure("  sent both ways", (wire_bytes(near) + wire_bytes(far) - before) / 1e6, "MB", 0);
    if (digest_of(near) != digest_of(far))
        bench_must(dt_fail(&bench_error, DT_DAMAGED, "the sites differ"));
    return far;
}

static void leave(dt_terrain *far)
{
    dt_terrain_log_off(far);
    bench_run("dtctl down far");
}

int main(void)
{
    bench_begin("Two linked sites");
    int near_port = bench_free_port(), far_port = bench_free_port(), dis_port = bench_free_port();
    const char *init = "dtctl init >/dev/null --dis 127.255.255.255";
    bench_run("%s:%d near --flat %dx%d --listen %d --link 127.0.0.1:%d", init, dis_port, SIDE_M,
              SIDE_M, near_port, far_port);
    bench_run("%s:%d far --like near --listen %d --link 127.0.0.1:%d", init, dis_port, far_port,
              near_port);
    dt_terrain *near = bench_site_up("near");
    dt_terrain *far =
        measure_joining(near, 10000, "a late joiner takes 10,000 craters 5 m across", 5);
    measure_idling(near, far);
    leave(far);
    far = measure_joining(near, 10, "it restarts, having missed 10 more", 0);

    bench_must(dt_terrain_reset(near, false, &bench_error));
    while (digest_of(near) != digest_of(far))
        dt_clock_sleep(50 * DT_MS);
    measure_latency(near, far);
    measure_crater(near, far);
    leave(far);
    dt_terrain_log_off(near);
    return 0;
}
