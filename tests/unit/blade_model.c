/* The digging tool, on arrays. */
#include "support/shell.h"

#include "util/hash.h"
#include "util/placement.h"

#include <dt/blade.h>
#include <dt/slump.h>

#include <stdlib.h>

#define SIDE_M 40.0

static const dt_soil loam = {
    .cohesion_kpa = 5, .friction_deg = 30, .weight_kn_m3 = 18, .repose_deg = 34};
static const dt_soil sand = {.friction_deg = 34, .weight_kn_m3 = 14.7, .repose_deg = 34};

/* Flat ground at 0, with (0, 0) in its middle, and a blade. */
typedef struct field {
    dt_blade *blade;
    dt_blade_grid grid;
    dt_blade_work work;
} field;

static field open_field(const char *blade, const dt_soil *soil, double spacing_m)
{
    uint32_t side = (uint32_t)(SIDE_M / spacing_m) + 1;
    field f = {.grid = {{-SIDE_M / 2, -SIDE_M / 2}, spacing_m, side, side, .soil = soil}};
    f.grid.heights = calloc(2 * (size_t)side * side, sizeof *f.grid.heights);
    CHECK(f.grid.heights);
    f.grid.loose = f.grid.heights + (size_t)side * side;
    CHECK_OK(dt_blade_load(blade, NULL, &f.blade, &test_error));
    return f;
}

static void close_field(field *f)
{
    dt_blade_free(f->blade);
    free(f->grid.heights);
}

static size_t posts_of(const field *f)
{
    return (size_t)f->grid.columns * f->grid.rows;
}

static dt_vector place(double heading_deg, double right_m, double ahead_m, double z)
{
    double s = sin(heading_deg * DT_DEGREE), c = cos(heading_deg * DT_DEGREE);
    return (dt_vector){ahead_m * s + right_m * c, ahead_m * c - right_m * s, z};
}

static void push_slewed(field *f, double heading_deg, double from_m, double to_m, double z,
                        double slew_deg)
{
    const dt_blade_pose from = {place(heading_deg, 0, from_m, z), {heading_deg}, slew_deg};
    const dt_blade_pose to = {place(heading_deg, 0, to_m, z), {heading_deg}, slew_deg};
    CHECK_OK(dt_blade_push(f->blade, &f->grid, from, to, &f->work, NULL, &test_error));
}

static void push(field *f, double heading_deg, double from_m, double to_m, double z)
{
    push_slewed(f, heading_deg, from_m, to_m, z, 0);
}

static void settle(const field *f)
{
    const dt_blade_grid *g = &f->grid;
    const dt_strength strength = dt_strength_from_soil(g->soil);
    const dt_slump_grid grid = {g->columns, g->rows,  g->spacing_m,      g->spacing_m,
                                g->heights, g->loose, .soils = &strength};
    CHECK_OK(
        dt_slump_step(&grid, INFINITY, &(dtdb_window){0, 0, g->columns, g->rows}, &test_error));
}

static double height_at(const field *f, dt_vector at)
{
    const dt_blade_grid *g = &f->grid;
    double x = (at.x - g->origin.x) / g->spacing_m, y = (at.y - g->origin.y) / g->spacing_m;
    const int32_t *post = g->heights + (size_t)y * g->columns + (size_t)x;
    double u = x - floor(x), v = y - floor(y);
    return DTDB_UNIT * ((1 - v) * ((1 - u) * post[0] + u * post[1]) +
                        v * ((1 - u) * post[g->columns] + u * post[g->columns + 1]));
}

static int64_t sum_of(const field *f)
{
    int64_t sum = 0;
    for (size_t i = 0; i < posts_of(f); i++)
        sum += f->grid.heights[i];
    return sum;
}

/* Of what stands above the old ground, across a strip of a northward lane. */
static double spoil_m2(const field *f, double from_x, double to_x, double y)
{
    double sum_m = 0;
    for (int i = 0; i < 200; i++)
        sum_m += fmax(0, height_at(f, (dt_vector){from_x + (to_x - from_x) * (i + 0.5) / 200, y}));
    return sum_m * (to_x - from_x) / 200;
}

/* The first is Rankine's passive force, w (gamma d^2 Kp / 2 + 2 c d sqrt(Kp)) with Kp = 3. */
TEST(the_force_on_a_blade_is_reeces)
{
    dt_wedge_force wall = dt_wedge_resistance(&(dt_wedge){3, 0.2, .rake_deg = 90}, &loam);
    CHECK_NEAR(wall.total_kn, 13.632, 0.002);
    CHECK_NEAR(wall.slip_deg, 30, 0.1);
    CHECK_NEAR(wall.down_kn, 0, 1e-9);

    dt_wedge_force raked = dt_wedge_resistance(&(dt_wedge){3, 0.2, 60, .friction_deg = 20}, &loam);
    CHECK_NEAR(raked.total_kn, 11.306, 0.002);
    CHECK_NEAR(raked.draught_kn, 11.134, 0.002);
    CHECK_NEAR(raked.slip_deg, 33.8, 0.1);

    /* A surcharge adds w q d Kp. */
    const dt_wedge loaded = {3, 0.2, 90, .surcharge_kpa = 10};
    CHECK_NEAR(dt_wedge_resistance(&loaded, &loam).total_kn, 13.632 + 18, 0.005);
    CHECK_NEAR(dt_wedge_resistance(&(dt_wedge){3, -0.1, 60}, &loam).total_kn, 0, 0);
}

TEST(an_empty_blade_meets_that_force_and_a_full_one_its_loads_friction_too)
{
    write_text("b.cfg", "DIG_TOOL_CONFIG\nstretch_count 2\n0 0\n3 0\nrake_deg 60\n");
    for (int heading = 0; heading < 90; heading += 17) {
        field f = open_field("b.cfg", &loam, 0.25);
        push(&f, heading, -10, -10, -0.2);
        CHECK_NEAR(f.work.draught_kn, 11.134, 0.02 * 11.134);
        CHECK_NEAR(f.work.depth_m, 0.2, 0.001);
        push(&f, heading, -10, -8, -0.2);
        CHECK_NEAR(f.work.load_m3, 3 * 0.2 * 2, 0.25);
        CHECK(f.work.draught_kn > 11.134 + f.work.load_m3 * 18 * tan(34 * DT_DEGREE));
        push(&f, heading, -8, -8, 0.6);
        CHECK_NEAR(f.work.draught_kn, 0, 0);
        close_field(&f);
    }
}

static void check_cut(const char *blade, const dt_soil *soil, double spacing_m, double heading_deg)
{
    test_context("%s blade, cohesion %g, spacing %g, heading %g", blade, soil->cohesion_kpa,
                 spacing_m, heading_deg);
    field f = open_field(blade, soil, spacing_m);
    double width_m = dt_blade_size_m(f.blade).x;
    push(&f, heading_deg, -11, 9, -0.2);
    CHECK_NEAR(f.work.cut_m3, 20 * 0.2 * width_m, 0.05 * 20 * 0.2 * width_m);
    settle(&f);
    CHECK_EQ(sum_of(&f), 0);
    double flat_m = width_m / 2 - fmax(1.3 * spacing_m, 0.25), mean_width_m = 0;
    for (int along = -8; along < 8; along++) {
        for (int i = -4; i <= 4; i++)
            CHECK_NEAR(height_at(&f, place(heading_deg, flat_m * i / 4, along, 0)), -0.2, 0.02);
        for (int i = -400; i < 400; i++)
            mean_width_m +=
                (height_at(&f, place(heading_deg, i / 100.0, along, 0)) < -0.1) / 1600.0;
    }
    CHECK_NEAR(mean_width_m, width_m, fmax(0.1, spacing_m / 2));
    close_field(&f);
}

TEST(a_cut_is_as_deep_as_the_blade_and_as_wide_on_any_heading_and_spacing)
{
    for (int heading = 0; heading < 360; heading += 45 - 8 * (heading >= 45)) {
        check_cut("straight", &loam, 0.25, heading);
        check_cut("vee", &loam, 0.25, heading);
        check_cut("straight", &sand, 0.25, heading);
        check_cut("straight", &loam, 0.5, heading);
        check_cut("straight", &loam, 1, heading);
    }
    check_cut("straight", &loam, 0.1, 200);
}

/* soilDTR may run after every stroke, or after none. */
TEST(slumping_between_strokes_leaves_nothing_in_the_cut)
{
    for (int i = 0; i < 4; i++) {
        field f = open_field("straight", i % 2 ? &sand : &loam, i < 2 ? 0.1 : 0.25);
        for (int stroke = 0; stroke < 40; stroke++) {
            push(&f, 29, 0.24 * stroke, 0.24 * (stroke + 1), -0.2);
            settle(&f);
        }
        for (int k = 0; k < 600; k++) {
            test_context("case %d, %d cm along", i, 200 + k);
            CHECK_NEAR(height_at(&f, place(29, 0.4 * (k % 7 - 3), 2 + k / 100.0, 0)), -0.2, 0.02);
        }
        close_field(&f);
    }
}

TEST(posts_further_apart_than_the_blade_is_wide_still_lose_the_right_volume)
{
    field f = open_field("straight", &loam, 4);
    push(&f, 0, -15, 1, -0.2);
    CHECK_NEAR(f.work.cut_m3, 16 * 0.2 * 3.7, 0.01);
    CHECK_EQ(sum_of(&f), 0);
    close_field(&f);
}

TEST(a_straight_blade_fills_to_its_top_and_then_spills_evenly_and_all_of_it_lies_at_rest)
{
    field f = open_field("straight", &loam, 0.25);
    push(&f, 0, -15, 12, -0.2);
    CHECK(spoil_m2(&f, 0, 6, -14) < 3.7 * 0.2 / 10);
    CHECK_NEAR(spoil_m2(&f, 0, 6, 8), 3.7 * 0.2 / 2, 0.04);
    CHECK_NEAR(spoil_m2(&f, -6, 0, 8), 3.7 * 0.2 / 2, 0.04);
    double top_m = 0;
    for (int i = 0; i < 16; i++)
        top_m = fmax(top_m, height_at(&f, (dt_vector){0, 12 + i / 4.0}));
    CHECK_NEAR(top_m, 1.2 - 0.2, 0.1);

    int32_t *before = malloc(posts_of(&f) * sizeof *before);
    CHECK(before);
    memcpy(before, f.grid.heights, posts_of(&f) * sizeof *before);
    settle(&f);
    for (size_t i = 0; i < posts_of(&f); i++) {
        CHECK_NEAR(f.grid.heights[i] * DTDB_UNIT, before[i] * DTDB_UNIT, 0.1);
        CHECK(f.grid.loose[i] >= f.grid.heights[i]);
    }
    free(before);
    close_field(&f);
}

TEST(a_v_carries_little_and_a_slewed_blade_casts_to_its_trailing_side)
{
    field f = open_field("vee", &loam, 0.25);
    push(&f, 0, -15, 0, -0.2);
    CHECK(f.work.load_m3 < 1.5);
    CHECK_NEAR(spoil_m2(&f, 0, 6, -8), 4.5 * 0.2 / 2, 0.04);
    CHECK_NEAR(spoil_m2(&f, -6, 0, -8), 4.5 * 0.2 / 2, 0.04);
    close_field(&f);

    f = open_field("straight", &loam, 0.25);
    push_slewed(&f, 0, -15, 0, -0.2, 25);
    CHECK_NEAR(spoil_m2(&f, 0, 6, -6), 3.7 * cos(25 * DT_DEGREE) * 0.2, 0.08);
    CHECK(spoil_m2(&f, -6, 0, -6) < 0.06);
    close_field(&f);
}

TEST(a_level_blade_carries_a_pile_away_and_cuts_nothing)
{
    field f = open_field("straight", &loam, 0.25);
    push(&f, 0, -4, -1.5, -0.2);
    double pile_m3 = f.work.cut_m3;
    push(&f, 90, -6, 8, 0);
    CHECK_NEAR(f.work.cut_m3, 0, 0);
    CHECK(f.work.load_m3 > pile_m3 / 3);
    CHECK(height_at(&f, (dt_vector){0, 0}) < 0.001);
    CHECK_EQ(sum_of(&f), 0);
    close_field(&f);
}

TEST(a_blade_moves_nothing_backwards_in_the_air_or_in_rock)
{
    const dt_soil rock = {
        .cohesion_kpa = 5000, .friction_deg = 45, .weight_kn_m3 = 25, .repose_deg = 38};
    field f = open_field("straight", &loam, 0.25);
    push(&f, 30, 5, -5, -0.5);
    push(&f, 30, -5, 5, 0.01);
    f.grid.soil = &rock;
    push(&f, 30, -5, 5, -0.1);
    CHECK(f.work.draught_kn > 2000);
    for (size_t i = 0; i < posts_of(&f); i++)
        CHECK_EQ(f.grid.heights[i], 0);
    close_field(&f);
}

TEST(cut_soil_swells_once)
{
    write_text("b.cfg", "DIG_TOOL_CONFIG\nstretch_count 2\n0 0\n3 0\nswell 0.25\n");
    field f = open_field("b.cfg", &loam, 0.25);
    push(&f, 0, -5, 5, -0.2);
    CHECK_NEAR((double)sum_of(&f) * DTDB_UNIT * 0.25 * 0.25, 0.25 * 10 * 3 * 0.2, 0.01);
    close_field(&f);
}

/* Too deep, too steep, and over the grid's edge. */
TEST(no_push_makes_or_loses_a_unit_of_soil)
{
    static const double spacings_m[] = {0.25, 0.4, 1, 7};
    uint64_t random = test_seed();
    for (int round = 0; round < 8; round++) {
        field f = open_field(round % 2 ? "vee" : "straight", round % 3 ? &loam : &sand,
                             spacings_m[round / 2]);
        dt_blade_pose from = {0}, to;
        for (int i = 0; i < 12; i++, from = to) {
            double n[7];
            for (size_t k = 0; k < DT_COUNT(n); k++)
                n[k] = dt_random_between(&random, -1, 1);
            to = (dt_blade_pose){{25 * n[0], 25 * n[1], 2 * n[2] - 1},
                                 {180 * n[3], 20 * n[4], 20 * n[5]},
                                 40 * n[6]};
            CHECK_OK(dt_blade_push(f.blade, &f.grid, from, to, &f.work, NULL, &test_error));
            CHECK_EQ(sum_of(&f), 0);
            CHECK(f.work.draught_kn >= 0 && isfinite(f.work.draught_kn));
        }
        to.at.z = NAN;
        CHECK_REFUSED(dt_blade_push(f.blade, &f.grid, from, to, &f.work, NULL, &test_error),
                      DT_INVALID, "must be finite");
        close_field(&f);
    }
}

TEST(a_mesh_with_tines_cuts_furrows)
{
    write_text("b.cfg", "DIG_TOOL_CONFIG\ndata_file b.mesh\n");
    write_text("b.mesh", "4 12 3 0\n0 0 0.3\n3 0 0.3\n3 0 1\n0 0 1\n"
                         "0 0 0\n1 0 0\n1 0 0.3\n0 0 0.3\n2 0 0\n3 0 0\n3 0 0.3\n2 0 0.3\n");
    field f = open_field("b.cfg", &loam, 0.25);
    push(&f, 0, -5, 5, -0.4);
    CHECK_NEAR(height_at(&f, (dt_vector){-1, 0}), -0.4, 0.001);
    CHECK_NEAR(height_at(&f, (dt_vector){0, 0}), -0.1, 0.001);
    CHECK_NEAR(height_at(&f, (dt_vector){1, 0}), -0.4, 0.001);
    close_field(&f);
}
