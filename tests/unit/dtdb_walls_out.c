/* Walls in the water's bed, in meshes and in viewsheds. */
#include "support/shell.h"
#include "support/walls.h"

#include "util/hash.h"
#include "util/placement.h"

#include <dt/analysis.h>
#include <dt/fluid.h>
#include <dt/water.h>

#include <stdlib.h>

#define SIDE 32

typedef struct yard {
    dtdb *ground, *grid;
} yard;

static void read_bed(void *context, dtdb_window window, float *bed_m, float *manning_n,
                     float *infiltration_m_s)
{
    const yard *y = context;
    CHECK_OK(dt_fluid_bed(y->grid, y->ground, DTDB_ELEVATION, window, bed_m, &test_error));
    for (uint32_t i = 0; i < window.columns * window.rows; i++) {
        manning_n[i] = 0.03F;
        infiltration_m_s[i] = 0;
    }
}

static float depth_at(const dt_water *water, int column, int row)
{
    float depth_m;
    dt_water_read(water, (dtdb_window){column, row, 1, 1}, &depth_m, NULL, NULL);
    return depth_m;
}

/* Its walls are 0.2 m thick, the cells are 1 m wide, and it is turned any way. */
static void flood_a_square_building(dt_water_model model, uint64_t *random)
{
    double angle = dt_random_between(random, 0, DT_PI), centre = dt_random_between(random, 15, 16);
    dt_solid walls[4];
    for (int i = 0; i < 4; i++) {
        dt_turn a = dt_turn_of(angle + i * DT_PI / 2), b = dt_turn_of(angle + (i + 1) * DT_PI / 2);
        walls[i] =
            wall_between(centre + 7 * a.cos, 16 + 7 * a.sin, centre + 7 * b.cos, 16 + 7 * b.sin);
    }
    const dtdb_layer cells = {"depth", .detail_spacing_m = 1};
    yard y = {ground_walled(SIDE, walls, 4),
              ground_create(ground_spec((dt_rect){0, 0, SIDE, SIDE}, &cells, 1))};
    dt_water_options options = {model, {0, 0}, 1, 1, SIDE, SIDE, read_bed, &y};
    for (int side = 0; side < DT_WATER_SIDES; side++)
        options.edges[side].kind = DT_WATER_OPEN;
    dt_water *water;
    CHECK_OK(dt_water_create(&options, &water, &test_error));
    CHECK_OK(dt_water_fill(water, (dt_point){16, 16}, 2, &test_error));
    dt_water_advance(water, 2, 0);
    CHECK_NEAR(depth_at(water, 16, 16), 2, 1e-4);
    CHECK(dt_water_measure(water).stored_m3 < 2 * 98);

    wall_hole(y.ground, 1, (dt_hole){dt_random_between(random, 3, 7), 2, 2, 2, true});
    dt_water_ground_changed(water, (dt_rect){0, 0, SIDE, SIDE});
    dt_water_advance(water, 90, 0);
    CHECK(depth_at(water, 16, 16) > 0.99 && depth_at(water, 16, 16) < 1.5); /* towards the sill */
    dt_water_free(water);
    dtdb_close(y.ground);
    dtdb_close(y.grid);
}

TEST(a_building_holds_water_in_both_models_until_it_is_holed)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 8; round++) {
        test_context("round %d", round);
        flood_a_square_building(round % 2 ? DT_WATER_FLAT : DT_WATER_SHALLOW, &random);
    }
}

static dtdb_raster posts_of(const dtdb *db)
{
    dtdb_raster raster;
    CHECK_OK(dtdb_raster_sample(db, &(dtdb_sampling){.spacing_m = 1}, NULL, &raster, &test_error));
    return raster;
}

TEST(a_mesh_has_the_wall_as_it_now_stands)
{
    dt_solid wall = wall_between(20, 10, 20, 30);
    dtdb *db = ground_walled(SIDE, &wall, 1);
    wall_hole(db, 1, (dt_hole){5, 3, 3, 4});
    dtdb_raster raster = posts_of(db);
    for (int i = 0; i < 2; i++) { /* reading it back drops a post onto the highest triangle */
        const char *path = i ? "m.glb" : "m.obj";
        CHECK_OK(dtdb_raster_write(&raster, path, &(dtdb_export){.solids = db}, NULL, &test_error));
        dtdb_raster back;
        CHECK_OK(dtdb_raster_read(path, NULL, &back, &test_error));
        CHECK_NEAR(back.posts[25 * back.columns + 20], 3, 1e-5);
        CHECK_NEAR(back.posts[15 * back.columns + 20], 1, 1e-5);
        CHECK_NEAR(back.posts[25 * back.columns + 21], 0, 1e-5);
        dtdb_raster_free(&back);
    }
    dtdb_raster_free(&raster);
    dtdb_close(db);
}

TEST(a_viewshed_is_hidden_behind_a_wall_but_for_what_shows_through_its_hole)
{
    dt_solid wall = wall_between(20, 10, 20, 22);
    dtdb *db = ground_walled(SIDE, &wall, 1);
    wall_hole(db, 1, (dt_hole){6, 1.5, 1.5, 1.5, true});
    dtdb_raster seen = posts_of(db);
    CHECK_OK(dtdb_viewshed(&seen, &(dtdb_viewpoint){{10, 16}, 1.5, 1.5, .solids = db}, NULL,
                           &test_error));
    for (int row = 0; row <= SIDE; row++) { /* at x = 30, everything looks twice as large */
        test_context("row %d", row);
        CHECK_EQ(seen.posts[row * seen.columns + 30], abs(row - 16) <= 1 || abs(row - 16) > 12);
        CHECK_EQ(seen.posts[row * seen.columns + 19], 1);
    }
    dtdb_raster_free(&seen);
    dtdb_close(db);
}
