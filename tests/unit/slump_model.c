/* The slumping model on arrays, against the cone's geometry and Culmann's formula. */
#include "support/check.h"

#include "dtr/soil/field.h"
#include "util/hash.h"

#include <stdlib.h>

#define SIDE 128
#define POSTS ((size_t)SIDE * SIDE)
#define MIDDLE 64
#define DEGREE (M_PI / 180)

static const dt_soil sand = {.weight_kn_m3 = 14.7, .friction_deg = 34, .repose_deg = 34};
static const dt_soil clay = {
    .cohesion_kpa = 4.14, .weight_kn_m3 = 18, .friction_deg = 13, .repose_deg = 30};

/* Culmann's heights for that clay, from the textbook formula. */
#define CLAY_AT_90_M 1.157
#define CLAY_AT_60_M 2.441

static int32_t heights[POSTS], loose[POSTS], base[POSTS], before[POSTS];
static dt_strength soils[POSTS];

#define EACH_POST(x, y, i)                                                                         \
    for (int(i) = 0, (x) = 0, (y) = 0; (i) < SIDE * SIDE;                                          \
         (i)++, (x) = ((x) + 1) % SIDE, (y) = (y) + ((x) == 0))

static int32_t units(double metres)
{
    return (int32_t)lround(metres / DTDB_UNIT);
}

static dt_slump_grid level_ground(const dt_soil *soil, double spacing_m)
{
    for (size_t i = 0; i < POSTS; i++) {
        heights[i] = loose[i] = base[i] = 0;
        soils[i] = dt_strength_from_soil(soil);
    }
    return (dt_slump_grid){SIDE, SIDE, spacing_m, spacing_m, heights, loose, base, .soils = soils};
}

static int64_t volume(const int32_t *posts)
{
    int64_t sum = 0;
    for (size_t i = 0; i < POSTS; i++)
        sum += posts[i];
    return sum;
}

/* Leaves the heights that it began with in `before`, and returns whether anything changed. */
static bool settle(const dt_slump_grid *grid)
{
    memcpy(before, heights, sizeof before);
    dtdb_window stirring = {0, 0, SIDE, SIDE}, again = stirring;
    CHECK_OK(dt_slump_step(grid, INFINITY, &stirring, &test_error));
    CHECK_EQ(volume(heights), volume(before));
    CHECK_OK(dt_slump_step(grid, INFINITY, &again, &test_error));
    CHECK_EQ(again.columns, 0);
    return stirring.columns > 0;
}

static double height_at(const dt_slump_grid *grid, double distance_m, double bearing)
{
    double x = MIDDLE + distance_m * cos(bearing) / grid->spacing_x_m;
    double y = MIDDLE + distance_m * sin(bearing) / grid->spacing_y_m;
    const int32_t *post = &heights[(int)y * SIDE + (int)x];
    double u = x - floor(x), v = y - floor(y);
    return DTDB_UNIT * ((1 - v) * ((1 - u) * post[0] + u * post[1]) +
                        v * ((1 - u) * post[SIDE] + u * post[SIDE + 1]));
}

/* Each side's slope is taken between a quarter and four fifths of the ideal cone's radius, and its
 * toe where that slope meets the ground. */
static void check_cone(const dt_slump_grid *grid, double repose_deg, double unevenness)
{
    double cubic_m = (double)volume(heights) * DTDB_UNIT * grid->spacing_x_m * grid->spacing_y_m;
    double radius_m = cbrt(3 * cubic_m / (M_PI * tan(repose_deg * DEGREE)));
    double least_m = INFINITY, most_m = 0;
    for (int i = 0; i < 16; i++) {
        double upper_m = height_at(grid, 0.25 * radius_m, i * M_PI / 8);
        double lower_m = height_at(grid, 0.8 * radius_m, i * M_PI / 8);
        double slope = (upper_m - lower_m) / (0.55 * radius_m);
        CHECK_NEAR(atan(slope) / DEGREE, repose_deg, 1.5);
        double toe_m = 0.8 * radius_m + lower_m / slope;
        CHECK_NEAR(toe_m / radius_m, 1, 0.04);
        least_m = fmin(least_m, toe_m);
        most_m = fmax(most_m, toe_m);
    }
    CHECK_NEAR(most_m / least_m, 1, unevenness);
}

static void raise_column(const dt_slump_grid *grid, double radius_m, double height_m, bool square)
{
    EACH_POST (x, y, i) {
        double east_m = (x - MIDDLE) * grid->spacing_x_m,
               north_m = (y - MIDDLE) * grid->spacing_y_m;
        double out_m = square ? fmax(fabs(east_m), fabs(north_m)) : hypot(east_m, north_m);
        heights[i] += out_m <= radius_m + 1e-9 ? units(height_m) : 0;
    }
}

TEST(a_column_of_dry_sand_slumps_to_a_round_cone_at_any_spacing)
{
    static const struct {
        double spacing_m, radius_m, height_m;
    } columns[] = {{0.1, 1, 3}, {0.25, 1, 3}, {0.25, 2, 8}, {1, 2, 12},
                   {1, 3, 12},  {1, 10, 30},  {1, 0, 2000}};
    for (size_t i = 0; i < 2 * DT_COUNT(columns); i++) {
        test_context("column %zu, %s", i / 2, i % 2 ? "square" : "round");
        dt_slump_grid grid = level_ground(&sand, columns[i / 2].spacing_m);
        raise_column(&grid, columns[i / 2].radius_m, columns[i / 2].height_m, i % 2);
        settle(&grid);
        check_cone(&grid, 34, 0.04);
    }
}

TEST(loose_clay_slumps_to_its_own_repose_on_posts_that_are_not_square)
{
    dt_slump_grid grid = level_ground(&clay, 0.2);
    grid.spacing_y_m = 0.25;
    grid.loose = NULL;
    raise_column(&grid, 1.5, 6, false);
    settle(&grid);
    check_cone(&grid, 30, 0.06); /* oblong cells widen the gaps between the sixteen directions */
}

TEST(a_slump_takes_about_as_long_on_any_grid)
{
    const double spacings_m[] = {0.1, 0.25};
    for (size_t i = 0; i < DT_COUNT(spacings_m); i++) {
        dt_slump_grid grid = level_ground(&sand, spacings_m[i]);
        raise_column(&grid, 1, 3, false);
        int steps = 0;
        for (dtdb_window stirring = {0, 0, SIDE, SIDE}; stirring.columns > 0; steps++)
            CHECK_OK(dt_slump_step(&grid, 0.1, &stirring, &test_error));
        CHECK_NEAR(0.1 * steps, 1.25, 0.75);
    }
}

/* Blocks and pits of patchy soil, on a base with cliffs. */
static dt_slump_grid rough_ground(uint64_t *seed)
{
    dt_slump_grid grid = level_ground(&sand, dt_random_between(seed, 0.2, 1));
    grid.soil_varies = true;
    for (int block = 0; block < 24; block++) {
        dt_box box = dt_box_grown(
            dt_box_with(DT_NO_BOX, dt_random_below(seed, SIDE), dt_random_below(seed, SIDE)),
            dt_random_below(seed, 12));
        int32_t lift = units(dt_random_between(seed, -3, 3));
        EACH_POST (x, y, i) {
            if (!dt_box_holds(box, x, y))
                continue;
            heights[i] += lift;
            base[i] += block % 4 == 0 ? lift : 0;
            loose[i] += block % 4 == 1 ? abs(lift) : 0;
            soils[i] = dt_strength_from_soil(block % 3 ? &clay : &sand);
        }
    }
    return grid;
}

static int64_t rise_in_energy(void)
{
    int64_t sum = 0;
    for (size_t i = 0; i < POSTS; i++)
        sum += (int64_t)heights[i] * heights[i] - (int64_t)before[i] * before[i];
    return sum;
}

TEST(any_slump_keeps_its_volume_to_the_unit_and_only_ever_loses_energy)
{
    uint64_t seed = test_seed();
    for (int round = 0; round < 8; round++) {
        test_context("round %d", round);
        dt_slump_grid grid = rough_ground(&seed);
        int64_t at_first = volume(heights);
        int steps = 0;
        for (dtdb_window stirring = {0, 0, SIDE, SIDE}; stirring.columns > 0; steps++) {
            memcpy(before, heights, sizeof before);
            CHECK_OK(dt_slump_step(&grid, 0.1, &stirring, &test_error));
            CHECK_EQ(volume(heights), at_first);
            CHECK(rise_in_energy() < 0 || memcmp(before, heights, sizeof before) == 0);
            CHECK(steps < 5000);
        }
        CHECK(steps > 1);
        for (size_t i = 0; i < POSTS; i++)
            CHECK(loose[i] >= 0);
    }
}

TEST(a_slump_that_skips_sleeping_posts_ends_on_the_same_bits_as_a_plain_sweep)
{
    static int32_t skipping[POSTS];
    uint64_t seed = test_seed(), same_seed = seed;
    dt_slump_grid grid = rough_ground(&seed);
    grid.loose = NULL;
    CHECK(settle(&grid));
    memcpy(skipping, heights, sizeof skipping);

    rough_ground(&same_seed);
    dt_slump_field field;
    CHECK_OK(dt_slump_field_open(&field, &grid, &test_error));
    do {
        field.stirred = DT_NO_BOX;
        dt_slump_sweep_plainly(&field);
    } while (!dt_box_is_empty(field.stirred));
    dt_slump_field_close(&field);
    CHECK(memcmp(skipping, heights, sizeof skipping) == 0);
}

/* A face through the middle that looks towards `bearing`, with the cut on that side. */
static void cut_bank(const dt_slump_grid *grid, double height_m, double face_deg, double bearing)
{
    EACH_POST (x, y, i) {
        double out_m =
            grid->spacing_x_m * ((x - MIDDLE) * cos(bearing) + (y - MIDDLE) * sin(bearing));
        heights[i] -= units(fmin(height_m, fmax(0, (out_m - 1e-6) * tan(face_deg * DEGREE))));
    }
}

TEST(a_vertical_cut_in_clay_stands_at_four_fifths_of_culmanns_height_and_slumps_at_five_fourths)
{
    const double posts_per_height[] = {10, 17}, bearings_deg[] = {0, 45, 110, 180};
    for (size_t i = 0; i < DT_COUNT(posts_per_height); i++) {
        for (size_t j = 0; j < DT_COUNT(bearings_deg); j++) {
            test_context("%g posts to the height, facing %g", posts_per_height[i], bearings_deg[j]);
            dt_slump_grid grid = level_ground(&clay, CLAY_AT_90_M / posts_per_height[i]);
            cut_bank(&grid, 0.8 * CLAY_AT_90_M, 90, bearings_deg[j] * DEGREE);
            CHECK(!settle(&grid));

            grid = level_ground(&clay, grid.spacing_x_m);
            cut_bank(&grid, 1.25 * CLAY_AT_90_M, 90, bearings_deg[j] * DEGREE);
            CHECK(settle(&grid));
            CHECK(height_at(&grid, -grid.spacing_x_m, bearings_deg[j] * DEGREE) <
                  -0.2 * CLAY_AT_90_M);
        }
    }
}

TEST(each_cohesive_class_slumps_about_its_own_culmann_height)
{
    dt_soils *table;
    CHECK_OK(dt_soils_load(NULL, NULL, &table, &test_error));
    for (int number = 1; number <= 20; number++) {
        const dt_soil *soil = dt_soils_get(table, (float)number);
        if (soil->number != number || soil->cohesion_kpa == 0)
            continue;
        test_context("%s", soil->name);
        double critical_m = 4 * soil->cohesion_kpa / soil->weight_kn_m3 *
                            tan((45 + soil->friction_deg / 2) * DEGREE);
        dt_slump_grid grid = level_ground(soil, critical_m / 10);
        cut_bank(&grid, 0.8 * critical_m, 90, 0);
        CHECK(!settle(&grid));
        cut_bank(&grid, 0.45 * critical_m, 90, 0);
        CHECK(settle(&grid));
    }
    dt_soils_free(table);
}

TEST(a_sloping_face_of_many_small_steps_slumps_at_culmanns_height_too)
{
    dt_slump_grid grid = level_ground(&clay, 0.1);
    cut_bank(&grid, 0.9 * CLAY_AT_60_M, 60, 0);
    CHECK(!settle(&grid));
    grid = level_ground(&clay, 0.1);
    cut_bank(&grid, 1.1 * CLAY_AT_60_M, 60, 0);
    CHECK(settle(&grid));
}

TEST(a_slump_stops_at_stronger_soil)
{
    static const dt_soil rock = {
        .cohesion_kpa = 5000, .weight_kn_m3 = 25, .friction_deg = 45, .repose_deg = 38};
    dt_slump_grid grid = level_ground(&clay, 0.1);
    grid.soil_varies = true;
    EACH_POST (x, y, i)
        soils[i] = dt_strength_from_soil(y < MIDDLE ? &rock : &clay);
    cut_bank(&grid, 2, 90, 0);
    settle(&grid);
    EACH_POST (x, y, i)
        CHECK(y >= MIDDLE || heights[i] >= before[i]);
    CHECK(heights[100 * SIDE + MIDDLE] < units(-0.5));
}

TEST(a_pit_beside_a_natural_cliff_slumps_and_the_cliff_does_not)
{
    const dt_soil *const kinds[] = {&sand, &clay};
    const double faces_deg[] = {50, 70, 90};
    for (size_t i = 0; i < 2 * DT_COUNT(faces_deg); i++) {
        test_context("soil %zu, a cliff of %g degrees", i % 2, faces_deg[i / 2]);
        dt_slump_grid grid = level_ground(kinds[i % 2], 0.25);
        cut_bank(&grid, 10, faces_deg[i / 2], 0);
        memcpy(base, heights, sizeof base);
        CHECK(!settle(&grid));

        int foot = MIDDLE;
        while (base[foot] > units(-10))
            foot++;
        EACH_POST (x, y, at)
            heights[at] -= x >= foot && x < foot + 10 && abs(y - MIDDLE) < 6 ? units(2.5) : 0;
        CHECK(settle(&grid));
        EACH_POST (x, y, at)
            CHECK(x >= foot || heights[at] == base[at]);
    }
}

TEST(a_spadeful_on_the_wall_of_a_settled_pit_slumps_and_takes_nothing_with_it)
{
    static int32_t settled[POSTS];
    uint64_t seed = test_seed();
    for (int kind = 0; kind < 2; kind++) {
        dt_slump_grid grid = level_ground(kind ? &clay : &sand, 0.25);
        raise_column(&grid, 4, -3, true);
        CHECK(settle(&grid));
        for (int spadeful = 0; spadeful < 24; spadeful++) {
            test_context("soil %d, spadeful %d", kind, spadeful);
            memcpy(settled, heights, sizeof settled);
            int at = (MIDDLE - 10 + dt_random_below(&seed, 20)) * SIDE + MIDDLE + 8 + spadeful;
            heights[at] += units(0.15);
            loose[at] += spadeful % 2 ? units(0.15) : 0;
            settle(&grid);
            for (size_t i = 0; i < POSTS; i++)
                CHECK(heights[i] >= settled[i]);
        }
    }
}

TEST(slumping_soil_does_not_leap_a_thin_wall)
{
    dt_slump_grid grid = level_ground(&sand, 0.25);
    EACH_POST (x, y, i)
        heights[i] = base[i] = x == MIDDLE + 8 || x + y == 2 * MIDDLE - 14 ? units(5) : 0;
    raise_column(&grid, 1, 4, false);
    CHECK(settle(&grid));
    CHECK(heights[MIDDLE * SIDE + MIDDLE + 7] > 0);
    EACH_POST (x, y, i)
        CHECK((x < MIDDLE + 8 && x + y > 2 * MIDDLE - 14) || heights[i] == base[i]);
}

TEST(a_grid_that_cannot_slump_is_refused_and_a_tiny_one_is_not)
{
    dt_slump_grid grid = level_ground(&sand, 0);
    dtdb_window stirring = {-5, -5, UINT32_MAX, UINT32_MAX};
    CHECK_REFUSED(dt_slump_step(&grid, 1, &stirring, &test_error), DT_INVALID, "m apart");
    grid = level_ground(&sand, 1);
    CHECK_REFUSED(dt_slump_step(&grid, NAN, &stirring, &test_error), DT_INVALID, "no time");
    grid.columns = 2;
    grid.rows = 1;
    heights[0] = DT_SLUMP_MAX_UNITS;
    heights[1] = -DT_SLUMP_MAX_UNITS;
    CHECK_OK(dt_slump_step(&grid, INFINITY, &stirring, &test_error));
    CHECK_NEAR((heights[0] - heights[1]) * DTDB_UNIT, tan(34 * DEGREE), 0.01);
}
