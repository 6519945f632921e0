/* A field, such as water: whole tiles from one writer, within a budget. */
#include "sim/flat.h"

#include "support/check.h"
#include "util/hash.h"

static sim_world *field_world(size_t site_count, sim_arrangement arrangement)
{
    static const dtdb_layer layers[] = {
        {"depth", DTDB_BILINEAR, DTDB_LATEST, .fades = true, .detail_spacing_m = 1},
        {"speed", DTDB_BILINEAR, DTDB_LATEST, .fades = true, .detail_spacing_m = 1},
    };
    dtdb_spec spec = *flat_spec();
    spec.layers = layers;
    spec.layer_count = DT_COUNT(layers);
    sim_world *world = sim_create(test_seed(), site_count, arrangement, &spec);
    for (size_t i = 0; i < site_count; i++) {
        world->sites[i].options.is_field = true;
        world->sites[i].options.repair_bytes_per_second = 40000;
    }
    sim_start_all(world);
    return world;
}

/* Both layers everywhere: `frame` and some noise that does not compress. */
static void paint(sim_site *site, int frame)
{
    static float values[FLAT_POSTS];
    for (size_t post = 0; post < FLAT_POSTS; post++)
        values[post] = (float)frame + (float)dt_random_below(&site->world->random, 128) / 256;
    dtdb_patch patches[] = {{0, DTDB_SET, {0, 0, FLAT_SIDE, FLAT_SIDE}, .values = values},
                            {1, DTDB_SET, {0, 0, FLAT_SIDE, FLAT_SIDE}, .values = values}};
    CHECK_OK(flat_write(site, &(dtdb_update){.patches = patches, .patch_count = 2}, 0));
}

TEST(a_field_that_outruns_its_budget_keeps_to_it_and_no_tile_is_starved_or_split)
{
    sim_world *world = field_world(2, SIM_MESH);
    sim_site *writer = &world->sites[0], *reader = &world->sites[1];
    world->loss = 0.1;
    for (int frame = 1; frame <= 500; frame++) { /* about 400 kB a second, if all were sent */
        paint(writer, frame);
        sim_run(world, 20 * DT_MS);
        for (int x = 8; x < FLAT_SIDE && frame > 100; x += 16) {
            for (int y = 8; y < FLAT_SIDE; y += 16) {
                CHECK(flat_at(reader, 0, x, y) > (float)frame - 100);
                CHECK(flat_at(reader, 0, x, y) == flat_at(reader, 1, x, y));
            }
        }
    }
    CHECK(writer->bytes_sent / 10 < 42000);
    /* Lists and questions alone: older tiles, if the writer fetched them, would fill the budget. */
    CHECK(reader->bytes_sent / 10 < 10000);
    CHECK(sim_settle(world, 2 * DT_SECOND) >= 0);
    CHECK(flat_digest(reader, 0) == flat_digest(writer, 0));
    sim_free(world);
}

TEST(a_field_is_written_where_its_writer_is_and_a_dry_tile_stays_dry)
{
    sim_world *world = field_world(3, SIM_STAR);
    sim_site *writer = &world->sites[1], *sleeper = &world->sites[2];
    sim_kill(&world->sites[0]);
    CHECK_OK(flat_edit(writer, 0, DTDB_SET, 5, 5, 2));
    CHECK_OK(flat_edit(writer, 1, DTDB_SET, 6, 6, 3));
    sim_start(&world->sites[0]);
    CHECK(sim_settle(world, 2 * DT_SECOND) >= 0);
    CHECK(flat_at(sleeper, 0, 6, 6) == 2 && flat_at(sleeper, 1, 6, 6) == 3);

    CHECK_OK(dt_replica_checkpoint(sleeper->replica, sim_moment(sleeper), &test_error));
    sim_kill(sleeper);
    CHECK_OK(flat_edit(writer, 0, DTDB_REVERT, 5, 5, 0));
    CHECK_OK(flat_edit(writer, 1, DTDB_REVERT, 6, 6, 0));
    sim_start(sleeper);
    CHECK(flat_at(sleeper, 0, 6, 6) == 2);
    CHECK(sim_settle(world, 2 * DT_SECOND) >= 0);
    CHECK_EQ(dtdb_usage_now(sleeper->db).tiles + dtdb_usage_now(writer->db).tiles, 0);
    sim_free(world);
}

TEST(tiles_of_several_datagrams_arrive_though_each_is_rewritten_within_a_round_trip)
{
    sim_world *world = field_world(2, SIM_MESH);
    world->least_delay_ns = world->most_delay_ns = 15 * DT_MS;
    static float noise[FLAT_POSTS];
    for (int frame = 1; frame <= 250; frame++) {
        for (size_t post = 0; post < FLAT_POSTS; post++)
            noise[post] = (float)dt_random_between(&world->random, 1, 1000);
        dtdb_patch patches[] = {{0, DTDB_SET, {0, 0, FLAT_SIDE, FLAT_SIDE}, .values = noise},
                                {1, DTDB_SET, {0, 0, FLAT_SIDE, FLAT_SIDE}, .values = noise}};
        CHECK_OK(
            flat_write(&world->sites[0], &(dtdb_update){.patches = patches, .patch_count = 2}, 0));
        sim_run(world, 20 * DT_MS);
    }
    for (int x = 8; x < FLAT_SIDE; x += 16)
        for (int y = 8; y < FLAT_SIDE; y += 16)
            CHECK(flat_at(&world->sites[1], 0, x, y) >= 1);
    sim_free(world);
}
