/* Repair while the changes keep coming, as those of a thousand vehicles do. */
#include "sim/flat.h"

#include "support/check.h"
#include "util/hash.h"

enum {
    TILES_A_SIDE = 128,
    TILES_AN_UPDATE = 100,
    UPDATES_A_SECOND = 20
};

static sim_world *far_world(void)
{
    dtdb_spec spec = *flat_spec();
    spec.extent.x1 = spec.extent.y1 = TILES_A_SIDE * DTDB_TILE_SIDE;
    spec.max_tiles = 2 * TILES_A_SIDE * TILES_A_SIDE;
    sim_world *world = sim_create(test_seed(), 3, SIM_MESH, &spec);
    for (size_t i = 0; i < world->site_count; i++)
        world->sites[i].options.disk = NULL;
    world->loss = 0.1;
    world->least_delay_ns = world->most_delay_ns = 50 * DT_MS;
    sim_start_all(world);
    return world;
}

static void rut_at_random(sim_site *site)
{
    dtdb_patch patches[TILES_AN_UPDATE];
    for (size_t i = 0; i < TILES_AN_UPDATE; i++) {
        int32_t x = (int32_t)dt_random_below(&site->world->random, TILES_A_SIDE);
        int32_t y = (int32_t)dt_random_below(&site->world->random, TILES_A_SIDE);
        dtdb_window post = {x * DTDB_TILE_SIDE + 1, y * DTDB_TILE_SIDE + 1, 1, 1};
        patches[i] = (dtdb_patch){ELEVATION, DTDB_ADD, post, .constant = -0.125F};
    }
    CHECK_OK(flat_write(site, &(dtdb_update){patches, TILES_AN_UPDATE}, 0));
}

static void rut_for(sim_world *world, int seconds)
{
    for (int i = 0; i < seconds * UPDATES_A_SECOND; i++) {
        rut_at_random(&world->sites[0]);
        sim_run(world, DT_SECOND / UPDATES_A_SECOND);
    }
}

/* With one burst of questions for each round trip it falls ever further behind, and takes 28 s. */
TEST(a_site_that_was_away_catches_up_over_a_far_and_lossy_link_while_ruts_go_on)
{
    sim_world *world = far_world();
    rut_for(world, 5);
    world->sites[2].side = 1;
    rut_for(world, 3);
    world->sites[2].side = 0;
    rut_for(world, 12);
    flat_agree(world, 5 * DT_SECOND);
    sim_free(world);
}

TEST(walks_that_are_always_cut_short_come_to_every_old_change_in_the_end)
{
    enum {
        RECORDS = 32
    };
    sim_world *world = far_world();
    sim_site *fitful = &world->sites[2];
    sim_kill(&world->sites[1]);
    fitful->side = 1;
    for (uint64_t key = 0; key < RECORDS; key++) {
        const dtdb_record record = {2000, key, .box = {3, 3, 3, 3}};
        CHECK_OK(flat_write(&world->sites[0], &(dtdb_update){NULL, 0, &record, 1}, 0));
    }
    for (int spell = 0; dtdb_usage_now(fitful->db).records < RECORDS; spell++) {
        CHECK(spell < 48);
        fitful->side = 1;
        rut_for(world, 3);
        fitful->side = 0;
        rut_for(world, 2);
    }
    sim_free(world);
}
