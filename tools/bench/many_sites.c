/* Traffic and time to agree by arrangement and size, on the simulation's clock and network.
 * 100 craters fall in 5 s at sites chosen at random. The network takes 0.5 to 1.5 ms and loses 5%.
 */
#include "support/bench.h"
#include "support/craters.h"

#include "sim/world.h"
#include "util/hash.h"

#define IP_AND_UDP_BYTES 28
#define CRATERS 100

typedef struct traffic {
    double total, busiest;
} traffic;

/* Since the last call. */
static traffic take_traffic(sim_world *world)
{
    traffic sent = {0};
    for (sim_site *site = world->sites; site < world->sites + world->site_count; site++) {
        double bytes = (double)(site->bytes_sent + IP_AND_UDP_BYTES * site->datagrams_sent);
        sent.total += bytes;
        sent.busiest = bytes > sent.busiest ? bytes : sent.busiest;
        site->bytes_sent = site->datagrams_sent = 0;
    }
    return sent;
}

static void shell_the_ground(sim_world *world)
{
    for (uint64_t key = 1; key <= CRATERS; key++) {
        sim_run(world, 5 * DT_SECOND / CRATERS);
        sim_site *site = &world->sites[dt_random_below(&world->random, world->site_count)];
        double x = dt_random_between(&world->random, 10, 490);
        dt_point at = {x, dt_random_between(&world->random, 10, 490)};
        dt_outcome outcome;
        bench_must(dt_replica_write(site->replica, sim_moment(site), bench_crater(site->db, at),
                                    &(dt_author){key, key, "craterDTR", "", NULL}, &outcome,
                                    &bench_error));
    }
}

static void measure(const dtdb_spec *spec, size_t site_count, sim_arrangement arrangement)
{
    sim_world *world = sim_create(1, site_count, arrangement, spec);
    world->least_delay_ns = 500 * DT_US;
    world->most_delay_ns = 1500 * DT_US;
    world->loss = 0.05;
    sim_start_all(world);
    sim_run(world, 2 * DT_SECOND);
    take_traffic(world);
    sim_run(world, DT_SECOND);
    traffic idle = take_traffic(world);

    shell_the_ground(world);
    int64_t agreed_ns = sim_settle(world, 60 * DT_SECOND);
    if (agreed_ns < 0)
        bench_must(dt_fail(&bench_error, DT_TIMEOUT, "the sites did not agree"));
    traffic busy = take_traffic(world);
    printf("  %5zu  %-14s  %9.0f  %13.1f  %13.1f  %10.1f\n", site_count,
           sim_arrangement_names[arrangement], (double)agreed_ns / DT_MS,
           busy.total / CRATERS / 1000, busy.busiest / CRATERS / 1000, idle.total / 1000);
    sim_free(world);
}

int main(void)
{
    bench_begin("Many simulated sites");
    const dtdb_layer layers[] = {
        {"elevation", .detail_spacing_m = 0.25},
        {"loose", .detail_spacing_m = 0.25},
        {"temperature", .merge = DTDB_LATEST, .fades = true, .detail_spacing_m = 0.25},
    };
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, 500, 500};
    spec.layers = layers;
    spec.layer_count = DT_COUNT(layers);
    spec.max_tiles = 8192;
    spec.max_records = 1;

    printf("  sites  arrangement     agree, ms  kB/crater all  busiest site's   idle kB/s\n");
    static const size_t counts[] = {2, 16, 200};
    for (size_t i = 0; i < DT_COUNT(counts); i++)
        for (sim_arrangement arrangement = 0; arrangement < SIM_ARRANGEMENTS; arrangement++)
            if (arrangement != SIM_CHAIN && (counts[i] > 2 || arrangement <= SIM_STAR))
                measure(&spec, counts[i], arrangement);
    return 0;
}
