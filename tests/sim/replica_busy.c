/* Repair while the changes keep coming, as those of a thousand vehicles do. */
#include "sim/flat.h"

#include "support/check.h"
#include "util/hash.h"

enum {
    TILES_A_SIDE = 128,
    TILES = TILES_A_SIDE * TILES_A_SIDE,
    TILES_AN_UPDATE = 100,
    UPDATES_A_SECOND = 20
};

static sim_world *far_world(uint32_t max_tiles)
{
    dtdb_spec spec = *flat_spec();
    spec.extent.x1 = spec.extent.y1 = TILES_A_SIDE * DTDB_TILE_SIDE;
    spec.max_tiles = max_tiles;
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
    sim_world *world = far_world(TILES);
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
    sim_world *world = far_world(TILES);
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

static void heat_row(sim_site *site, int row, dtdb_operation operation)
{
    for (int x = 0; x < TILES_A_SIDE; x++)
        CHECK_OK(
            flat_edit(site, HEAT, operation, x * DTDB_TILE_SIDE + 1, row * DTDB_TILE_SIDE + 1, 9));
}

TEST(a_full_site_first_takes_the_changes_that_make_room_for_the_rest)
{
    sim_world *world = far_world(TILES_A_SIDE);
    heat_row(&world->sites[0], 0, DTDB_SET);
    flat_agree(world, 5 * DT_SECOND);
    world->sites[2].side = 1;
    heat_row(&world->sites[0], 0, DTDB_REVERT);
    sim_run(world, 5 * DT_SECOND);
    for (int x = 0; x < TILES_A_SIDE; x++)
        for (int again = 0; again < 8; again++) {
            const dtdb_patch pit = {
                ELEVATION, DTDB_ADD, {x * DTDB_TILE_SIDE + 1, 1, 1, 1}, .constant = -1};
            CHECK_OK(flat_write(&world->sites[0], &(dtdb_update){&pit, 1},
                                (uint64_t)(1 + 8 * x + again)));
        }
    sim_run(world, 5 * DT_SECOND);
    world->sites[2].side = 0;
    flat_agree(world, 30 * DT_SECOND);
    CHECK_NEAR(flat_at(&world->sites[2], ELEVATION, 1, 1), -8, 0);
    sim_free(world);
}

/* Claims are not kept on the disk, and a walk may be long in coming to one. */
TEST(a_site_that_restarts_far_behind_learns_who_holds_a_role_before_it_claims)
{
    sim_world *world = far_world(TILES);
    sim_site *holder = &world->sites[0], *late = &world->sites[2];
    sim_kill(late);
    char roles[8][8];
    for (size_t i = 0; i < DT_COUNT(roles); i++) {
        snprintf(roles[i], sizeof roles[i], "role %zu", i);
        CHECK_OK(dt_replica_want_role(holder->replica, sim_moment(holder), roles[i], true, NULL));
    }
    rut_for(world, 10);
    sim_start(late);
    for (size_t i = 0; i < DT_COUNT(roles); i++)
        CHECK_OK(dt_replica_want_role(late->replica, sim_moment(late), roles[i], true, NULL));
    for (int i = 0; i < 100; i++) {
        sim_run(world, 50 * DT_MS);
        CHECK(!strstr(sim_status(late), "\"held\":true"));
        CHECK(!strstr(sim_status(holder), "\"held\":false"));
    }
    sim_free(world);
}
