/* The client's reads of the water, over databases of the test's own. */
#include "support/check.h"

#include <dt/fluid.h>

#include <stdlib.h>

typedef struct world {
    dtdb *ground, *water;
} world;

/* The ground rises to the east by `slope`. The last cells overhang the extent. */
static world make_world(float slope)
{
    const float corners[] = {0, 40.5F * slope, 0, 40.5F * slope};
    const dtdb_layer elevation = {"elevation", .columns = 2, .rows = 2, .posts = corners};
    const dtdb_layer layers[] = {{"depth", .merge = DTDB_LATEST, .detail_spacing_m = 1},
                                 {"u", .merge = DTDB_LATEST, .detail_spacing_m = 1},
                                 {"v", .merge = DTDB_LATEST, .detail_spacing_m = 1}};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, 40.5, 40.5};
    spec.max_tiles = spec.max_records = 256;
    spec.layers = &elevation;
    spec.layer_count = 1;
    world w;
    CHECK_OK(dtdb_create(&spec, NULL, 0, &w.ground, &test_error));
    spec.layers = layers;
    spec.layer_count = 3;
    CHECK_OK(dtdb_create(&spec, NULL, 0, &w.water, &test_error));
    return w;
}

static void set_cells(world w, dtdb_layer_id layer, dtdb_window cells, float value)
{
    const dtdb_patch patch = {layer, DTDB_SET, cells, .constant = value};
    CHECK_OK(dtdb_apply(w.water, &(dtdb_update){.patches = &patch, .patch_count = 1}, &test_error));
}

static void close_world(world w)
{
    dtdb_close(w.water);
    dtdb_close(w.ground);
}

static world make_beach(void)
{
    world w = make_world(0.1F);
    for (int32_t x = 0; x <= 20; x++)
        set_cells(w, DT_WATER_DEPTH, (dtdb_window){x, 0, 1, 42}, 2.05F - 0.1F * (float)x);
    set_cells(w, DT_WATER_U, (dtdb_window){0, 0, 21, 42}, 0.5F);
    return w;
}

TEST(water_is_level_right_to_its_shore_and_dry_beyond)
{
    world w = make_beach();
    dt_fluid_sample s;
    for (int i = 0; i <= 204; i++) {
        CHECK_OK(dt_fluid_point(w.water, w.ground, i / 10.0, 40.3, &s));
        CHECK_NEAR(s.surface_m, 2.05, 1e-5);
        CHECK_NEAR(s.depth_m, 2.05 - i / 100.0, 1e-5);
        CHECK_NEAR(s.east_m_s, 0.5, 1e-6);
    }
    CHECK_OK(dt_fluid_point(w.water, w.ground, 20.7, 3, &s));
    CHECK_NEAR(s.surface_m, 2.07, 1e-5);
    CHECK(s.depth_m == 0 && s.east_m_s == 0);
    CHECK_STATUS(dt_fluid_point(w.water, w.ground, -1, 3, &s), DT_OUTSIDE);
    CHECK_STATUS(dt_fluid_point(w.water, w.ground, NAN, 3, &s), DT_OUTSIDE);

    float bed_m[6];
    CHECK_OK(dt_fluid_bed(w.water, w.ground, DTDB_ELEVATION, (dtdb_window){39, 40, 3, 2}, bed_m,
                          &test_error));
    CHECK_NEAR(bed_m[4], 4, 1e-5);
    CHECK_NEAR(bed_m[5], 4.05, 1e-5);
    close_world(w);
}

TEST(bodies_of_water_have_their_outlines_levels_and_volumes)
{
    world w = make_world(0);
    set_cells(w, DT_WATER_DEPTH, (dtdb_window){10, 10, 10, 5}, 2);
    set_cells(w, DT_WATER_DEPTH, (dtdb_window){10, 15, 4, 5}, 2);
    set_cells(w, DT_WATER_DEPTH, (dtdb_window){12, 12, 1, 1}, 0); /* an island */
    set_cells(w, DT_WATER_DEPTH, (dtdb_window){20, 15, 1, 1}, 1); /* it meets the L at a corner */
    set_cells(w, DT_WATER_DEPTH, (dtdb_window){0, 0, 3, 3}, 0.005F); /* too shallow */
    dt_fluid_body *bodies;
    size_t count;
    CHECK_OK(dt_fluid_bodies(w.water, w.ground, 0.01, &bodies, &count, &test_error));
    CHECK_EQ(count, 2);
    CHECK_NEAR(bodies[0].volume_m3, 138, 1e-9);
    CHECK_NEAR(bodies[0].area_m2, 69, 0);
    CHECK_NEAR(bodies[0].level_m, 2, 1e-9);
    const dt_point shore[] = {{9.5, 9.5},   {19.5, 9.5},  {19.5, 14.5},
                              {13.5, 14.5}, {13.5, 19.5}, {9.5, 19.5}};
    CHECK_EQ(bodies[0].outline_count, DT_COUNT(shore));
    for (size_t i = 0; i < DT_COUNT(shore); i++)
        CHECK(bodies[0].outline[i].x == shore[i].x && bodies[0].outline[i].y == shore[i].y);
    CHECK_EQ(bodies[1].outline_count, 4);
    CHECK(bodies[1].deepest.x == 20 && bodies[1].box.y1 == 15.5);
    dt_fluid_bodies_free(bodies, count);
    close_world(w);
}

TEST(a_floating_thing_rides_drifts_with_the_current_and_runs_aground)
{
    world w = make_beach();
    dt_fluid_float raft = {4, 2, 0.55, .motion.position = {2, 20, 0}};
    CHECK_OK(dt_fluid_drift(w.water, w.ground, &raft, 12));
    CHECK(!raft.aground);
    CHECK_NEAR(raft.motion.position.z, 1.5, 1e-5);
    CHECK_NEAR(raft.motion.velocity.x, 0.5, 0.001);
    CHECK_NEAR(raft.motion.position.x, 2 + 0.5 * (12 - 1.5), 0.05);
    CHECK_OK(dt_fluid_drift(w.water, w.ground, &raft, 60));
    CHECK(raft.aground);
    CHECK_NEAR(raft.motion.position.x, 15, 0.06);
    CHECK(raft.motion.angles.roll < -1); /* its right side rests on the beach */
    close_world(w);
}
