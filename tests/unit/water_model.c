/* The shallow-water model as a live site uses it. */
#include "support/basin.h"

#include <stdlib.h>

#define G 9.81
#define EVERYWHERE ((dt_rect){-1e6, -1e6, 1e6, 1e6})

static double surge(double x, double y)
{
    return x < 20 ? 3.5 - rough_hills(x, y) : 0;
}

static double two_metres(double x, double y)
{
    (void)x, (void)y;
    return 2;
}

/* A flood with a little of everything. The grid ends one cell into a tile. */
static void run_busy_flood(basin *b, dt_water_options options)
{
    *b = (basin){97,
                 81,
                 1,
                 rough_hills,
                 surge,
                 .manning_n = 0.03,
                 .infiltration_m_s = 1e-5,
                 .options = options};
    b->options.viscosity_m2_s = 0.01;
    b->options.edges[DT_WATER_NORTH].kind = DT_WATER_OPEN;
    b->options.edges[DT_WATER_EAST] = (dt_water_edge){DT_WATER_LEVEL, .level_m = 0.5};
    basin_open(b);
    const dt_water_source sources[] = {{{40, 10, 70, 30}, .rain_m_s = 1e-3},
                                       {{22, 40, 26, 44}, .rate_m3_s = -3}};
    CHECK_OK(dt_water_set_sources(b->water, sources, DT_COUNT(sources), &test_error));
    basin_run(b, 8);
}

static void check_same_bits(const basin *a, const basin *b)
{
    for (size_t i = 0; i < 3 * basin_cells(a); i++)
        CHECK_NEAR(a->depths[i], b->depths[i], 0);
    CHECK_NEAR(dt_water_measure(a->water).outflow_m3, dt_water_measure(b->water).outflow_m3, 0);
}

TEST(a_flood_is_the_same_to_the_bit_on_any_number_of_threads)
{
    basin one, many;
    run_busy_flood(&one, (dt_water_options){0});
    for (uint32_t threads = 2; threads <= 8; threads += 3) {
        run_busy_flood(&many, (dt_water_options){.threads = threads});
        check_same_bits(&one, &many);
        basin_close(&many);
    }
    basin_close(&one);
}

/* What this processor offers, of no more than `most` lanes. */
static uint32_t lanes_offered(uint32_t most)
{
    uint32_t offered = 1;
#if defined(__AARCH64EL__) && !defined(DT_PORTABLE)
    offered = 4; /* NEON */
#elif defined(__x86_64__) && !defined(DT_PORTABLE)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        offered = __builtin_cpu_supports("avx512f") ? 16 : 8;
#endif
    return offered < most ? offered : most;
}

TEST(vector_kernels_agree_to_the_bit_and_plain_c_within_rounding)
{
    basin widest, other;
    run_busy_flood(&widest, (dt_water_options){0});
    run_busy_flood(&other, (dt_water_options){.max_lanes = 8});
    CHECK_EQ(dt_water_measure(widest.water).lanes, lanes_offered(16));
    CHECK_EQ(dt_water_measure(other.water).lanes, lanes_offered(8));
    check_same_bits(&widest, &other);
    basin_close(&other);
    run_busy_flood(&other, (dt_water_options){.max_lanes = 1});
    CHECK_EQ(dt_water_measure(other.water).lanes, 1);
    double apart_m = 0;
    for (size_t i = 0; i < basin_cells(&other); i++)
        apart_m += fabsf(widest.depths[i] - other.depths[i]) / (double)basin_cells(&other);
    CHECK_NEAR(apart_m, 0, 1e-4);
    basin_close(&other);
    basin_close(&widest);
}

/* ---- Skipping ---- */

static double column_of_water(double x, double y)
{
    return hypot(x - 100, y - 100) < 10 ? 2 : 0.5;
}

TEST(skipping_still_tiles_saves_work_and_changes_no_wave)
{
    basin skipping = {200, 200, .depth = column_of_water}, thorough = skipping;
    thorough.options.never_skip = true;
    basin_open(&skipping);
    basin_open(&thorough);
    basin_run(&skipping, 8);
    basin_run(&thorough, 8);
    CHECK_NEAR(basin_difference(&skipping, &thorough), 0, 1e-5);
    CHECK(dt_water_measure(skipping.water).cell_updates <
          dt_water_measure(thorough.water).cell_updates / 2);
    basin_close(&skipping);
    basin_close(&thorough);
}

static void count_tile(void *count, dtdb_window tile)
{
    CHECK(tile.column % DT_WATER_TILE == 0 && tile.row % DT_WATER_TILE == 0);
    ++*(int *)count;
}

static int tiles_listed(basin *b, dt_water_listing listing)
{
    int count = 0;
    dt_water_list(b->water, listing, count_tile, &count);
    return count;
}

TEST(a_flood_comes_to_rest_and_then_costs_nothing)
{
    basin b = {48, 32, 1, rough_hills, surge, .manning_n = 0.04};
    basin_open(&b);
    basin_run(&b, 4 * 3600);
    CHECK_EQ(dt_water_measure(b.water).moving_cells, 0);
    CHECK(tiles_listed(&b, DT_WATER_CHANGED) > 0);
    uint64_t steps = dt_water_measure(b.water).steps;
    dt_water_ground_changed(b.water, EVERYWHERE);
    basin_run(&b, 1e6);
    CHECK_EQ(dt_water_measure(b.water).steps, steps);
    CHECK_EQ(tiles_listed(&b, DT_WATER_CHANGED), 0);
    basin_close(&b);
}

/* ---- Lakes ---- */

static bool breached;

/* Two ponds 2 m deep, and a ditch to the east that a breach joins to the southern one. */
static double ponds(double x, double y)
{
    if (x >= 40 || (breached && x > 20 && fabs(y - 14) < 3))
        return -3;
    return x > 4 && x < 32 && (fabs(y - 14) < 10 || fabs(y - 46) < 10) ? -2 : 0.5;
}

TEST(a_fill_reaches_only_what_is_joined_and_a_breach_drains_only_that_pond)
{
    basin b = {64, 64, 1, ponds, .manning_n = 0.03};
    b.options.edges[DT_WATER_EAST].kind = DT_WATER_OPEN;
    basin_open(&b);
    CHECK_OK(dt_water_fill(b.water, (dt_point){10, 14}, 0, &test_error));
    basin_run(&b, 60);
    CHECK_NEAR(basin_volume(&b), 28 * 20 * 2, 0);
    CHECK_OK(dt_water_fill(b.water, (dt_point){10, 46}, 0, &test_error));
    basin_run(&b, 60);
    CHECK_EQ(dt_water_measure(b.water).moving_cells, 0);

    breached = true;
    dt_water_ground_changed(b.water, (dt_rect){20, 11, 40, 17});
    basin_run(&b, 400);
    CHECK(basin_depth_at(&b, 10, 14) < 0.05);
    CHECK_NEAR(basin_depth_at(&b, 10, 46), 2, 0);
    CHECK(dt_water_measure(b.water).outflow_m3 > 1000);
    basin_close(&b);
}

static double weir(double x, double y)
{
    (void)y;
    return x > 30 && x < 36 ? 1 : 0;
}

TEST(a_berm_ponds_a_stream_to_the_head_of_a_broad_crested_weir)
{
    basin b = {60, 2, 1, weir, .manning_n = 0};
    b.options.edges[DT_WATER_WEST] = (dt_water_edge){DT_WATER_INFLOW, .inflow_m2_s = 0.2};
    b.options.edges[DT_WATER_EAST].kind = DT_WATER_OPEN;
    basin_open(&b);
    basin_run(&b, 1500);
    double head_m = 1.5 * cbrt(0.2 * 0.2 / G);
    CHECK_NEAR(basin_depth_at(&b, 15, 0) - 1, head_m, 0.15 * head_m);
    CHECK_NEAR(b.depths[15] * b.easts[15], 0.2, 0.002);
    basin_close(&b);
}

TEST(a_sea_beyond_the_edge_fills_the_land_to_its_level)
{
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        basin b = {17, 18, .altitude_m = 100, .manning_n = 0.1};
        b.options.edges[side] = (dt_water_edge){DT_WATER_LEVEL, .level_m = 100.25};
        basin_open(&b);
        basin_run(&b, 1200);
        CHECK_NEAR(basin_volume(&b), 17 * 18 * 0.25, 0.5);
        basin_close(&b);
    }
}

TEST(soil_soaks_up_water_at_its_rate_and_dry_tiles_are_listed_and_given_back)
{
    basin b = {32, 20, .depth = two_metres, .infiltration_m_s = 0.01};
    basin_open(&b);
    basin_run(&b, 50);
    CHECK_NEAR(b.depths[77], 1.5, 1e-5);
    CHECK_EQ(tiles_listed(&b, DT_WATER_CHANGED), 4);
    CHECK_EQ(tiles_listed(&b, DT_WATER_WET), 4);
    basin_run(&b, 200);
    basin_run(&b, 1);
    CHECK_NEAR(dt_water_measure(b.water).infiltrated_m3, 32 * 20 * 2, 1e-3);
    CHECK_EQ(dt_water_measure(b.water).cells, 0);
    CHECK_EQ(tiles_listed(&b, DT_WATER_WET), 0);
    CHECK_EQ(tiles_listed(&b, DT_WATER_CHANGED), 4);
    CHECK_EQ(tiles_listed(&b, DT_WATER_CHANGED), 0);
    basin_close(&b);
}

/* ---- Budgets ---- */

TEST(past_its_budget_of_cells_water_is_held_back_and_none_is_lost)
{
    basin b = {100000, 100000, .manning_n = 0.03, .options.max_cells = 3000};
    basin_open_sparse(&b);
    dt_water_source spring = {{70000, 70000, 70004, 70004}, .rate_m3_s = 20};
    CHECK_OK(dt_water_set_sources(b.water, &spring, 1, &test_error));
    dt_water_advance(b.water, 100, 0);
    dt_water_balance balance = dt_water_measure(b.water);
    CHECK(balance.held_back);
    CHECK_EQ(balance.cells, 12 * 256);
    CHECK_NEAR(balance.stored_m3, 2000, 2e-3);

    CHECK_REFUSED(dt_water_fill(b.water, (dt_point){70000, 70000}, 5, &test_error), DT_FULL,
                  "budget of 3000 cells");
    CHECK_STATUS(dt_water_pour(b.water, (dt_rect){5, 5, 6, 6}, 7, &test_error), DT_FULL);
    dt_water_source rain = {EVERYWHERE, .rain_m_s = 1e-6};
    CHECK_OK(dt_water_set_sources(b.water, &rain, 1, &test_error));
    dt_water_advance(b.water, 1, 0);
    balance = dt_water_measure(b.water);
    CHECK_NEAR(balance.stored_m3, 2000 + 12 * 256e-6, 2e-3);
    CHECK_NEAR(balance.added_m3 + balance.refused_m3, 2000 + 7 + 1e4, 1e-3);
    basin_close(&b);
}

static double gutter(double x, double y)
{
    return -0.05 * x + 0.2 * fabs(y - 8);
}

TEST(water_that_was_held_back_goes_on_as_the_ground_behind_it_dries)
{
    basin b = {160, 16, 1, gutter, .manning_n = 0.02, .options.max_cells = 1024};
    b.options.edges[DT_WATER_EAST].kind = DT_WATER_OPEN;
    basin_open(&b);
    CHECK_OK(dt_water_pour(b.water, (dt_rect){2, 6, 6, 10}, 20, &test_error));
    basin_run(&b, 40);
    CHECK(dt_water_measure(b.water).held_back);
    for (int i = 0; i < 100; i++)
        basin_run(&b, 60);
    CHECK(dt_water_measure(b.water).outflow_m3 > 19.8);
    CHECK(!dt_water_measure(b.water).held_back);
    basin_close(&b);
}

TEST(past_its_budget_of_steps_it_says_how_far_it_got)
{
    basin b = {40, 40, 1, rough_hills, surge, .manning_n = 0.03};
    basin_open(&b);
    double seconds = dt_water_advance(b.water, 60, 10);
    CHECK(seconds > 0.1 && seconds < 10 / sqrt(G * 5));
    CHECK_EQ(dt_water_measure(b.water).steps, 10);
    CHECK_NEAR(dt_water_measure(b.water).seconds, seconds, 1e-12);
    CHECK(dt_water_advance(b.water, 1e300, 10) > 0.1);
    basin_close(&b);
}

/* ---- Pushing ---- */

TEST(a_hull_at_rest_displaces_its_own_volume)
{
    basin b = {48, 48, .depth = two_metres, .manning_n = 0.1, .options.viscosity_m2_s = 1};
    basin_open(&b);
    dt_water_hull hull = {{24.5, 24.5}, 0, 20, 8, 0.5};
    CHECK_OK(dt_water_set_hulls(b.water, &hull, 1, &test_error));
    basin_run(&b, 600);
    double rise_m = M_PI * 10 * 4 * 0.5 / 2 / (48 * 48);
    CHECK_NEAR(basin_depth_at(&b, 32, 24), 2 + rise_m, 1e-3);
    CHECK_NEAR(basin_depth_at(&b, 24, 24), 1.5 + rise_m, 1e-3);
    CHECK_NEAR(basin_depth_at(&b, 24, 29), 2 - 0.375 + rise_m, 1e-3);
    CHECK_OK(dt_water_set_hulls(b.water, NULL, 0, &test_error));
    basin_run(&b, 600);
    CHECK_NEAR(basin_depth_at(&b, 24, 24), 2, 1e-3);
    basin_close(&b);
}

TEST(a_fast_boat_trails_a_wake_at_the_mach_angle)
{
    basin b = {160, 120, .depth = two_metres};
    basin_open(&b);
    double speed = 2 * sqrt(G * 2);
    dt_water_hull hull = {{10, 60}, 90, 8, 4, 0.2};
    while (hull.centre.x < 140) {
        hull.centre.x += speed * 0.1;
        CHECK_OK(dt_water_set_hulls(b.water, &hull, 1, &test_error));
        dt_water_advance(b.water, 0.1, 0);
    }
    basin_read(&b);
    int crest = 60;
    for (int y = 60; y < 120; y++)
        if (basin_depth_at(&b, 80, y) > basin_depth_at(&b, 80, crest))
            crest = y;
    CHECK_NEAR(crest - 60, (144 - 80) * tan(M_PI / 6), 3);
    CHECK_NEAR(basin_depth_at(&b, 155, 90), 2, 1e-5);
    basin_close(&b);
}

TEST(a_blast_sends_out_a_ring_at_the_speed_of_long_waves)
{
    basin b = {128, 128, .depth = two_metres};
    basin_open(&b);
    basin_run(&b, 10);
    CHECK_OK(dt_water_blast(b.water, (dt_point){64, 64}, 6, 1, &test_error));
    basin_run(&b, 10);
    int crest = 64;
    for (int x = 64; x < 128; x++)
        if (basin_depth_at(&b, x, 64) > basin_depth_at(&b, crest, 64))
            crest = x;
    CHECK_NEAR(crest - 64, 3 + 10 * sqrt(G * 2), 3);
    CHECK(basin_depth_at(&b, crest, 64) > 2.01);
    CHECK_NEAR(basin_depth_at(&b, 64, 127 - crest), basin_depth_at(&b, crest, 64), 1e-4);
    basin_close(&b);
}

/* ---- Bad input ---- */

static double holed(double x, double y)
{
    return x > 8 && x < 9 ? NAN : y > 12 ? -INFINITY : 0;
}

TEST(ground_that_is_not_a_number_is_a_wall)
{
    basin b = {16, 16, 1, holed, .manning_n = NAN};
    basin_open(&b);
    CHECK_OK(dt_water_pour(b.water, (dt_rect){0, 0, 4, 4}, 96, &test_error));
    basin_run(&b, 600);
    CHECK_NEAR(basin_depth_at(&b, 4, 10), 1, 0.02);
    CHECK_NEAR(basin_depth_at(&b, 12, 4), 0, 0);
    basin_close(&b);
}

TEST(wrong_numbers_are_refused_and_change_nothing)
{
    basin b = {20, 20, .depth = two_metres};
    basin_open(&b);
    const float depths[] = {1, 1, 1, -1};
    CHECK_REFUSED(
        dt_water_write(b.water, (dtdb_window){3, 4, 2, 2}, depths, NULL, NULL, &test_error),
        DT_INVALID, "-1 at column 4, row 5");
    CHECK_STATUS(dt_water_pour(b.water, EVERYWHERE, NAN, NULL), DT_INVALID);
    CHECK_STATUS(dt_water_pour(b.water, EVERYWHERE, 1e30, NULL), DT_INVALID);
    CHECK_STATUS(dt_water_pour(b.water, (dt_rect){50, 50, 60, 60}, 1, NULL), DT_OUTSIDE);
    CHECK_STATUS(dt_water_fill(b.water, (dt_point){-5, 5}, 9, NULL), DT_OUTSIDE);
    CHECK_STATUS(dt_water_fill(b.water, (dt_point){5, 5}, INFINITY, NULL), DT_INVALID);
    CHECK_STATUS(dt_water_blast(b.water, (dt_point){5, NAN}, 1, 1, NULL), DT_INVALID);
    CHECK_STATUS(dt_water_set_hulls(b.water, &(dt_water_hull){.beam_m = -1}, 1, NULL), DT_INVALID);
    CHECK_STATUS(dt_water_set_sources(b.water, &(dt_water_source){.rain_m_s = NAN}, 1, NULL),
                 DT_INVALID);
    CHECK_NEAR(dt_water_advance(b.water, NAN, 0), 0, 0);
    basin_run(&b, 5);
    CHECK_NEAR(basin_error(&b, two_metres), 0, 0);

    dt_water *other;
    b.options.spacing_y_m = 0;
    CHECK_REFUSED(dt_water_create(&b.options, &other, &test_error), DT_INVALID, "1 by 0 m");
    basin_close(&b);
}

TEST(the_wildest_input_that_is_allowed_stays_finite)
{
    basin b = {33, 33, 1, rough_hills, surge, .manning_n = 0};
    basin_open(&b);
    CHECK_OK(dt_water_pour(b.water, (dt_rect){25, 25, 25, 25}, 20000, &test_error));
    CHECK_OK(dt_water_blast(b.water, (dt_point){10, 10}, 20, 1000, &test_error));
    CHECK_OK(dt_water_set_hulls(b.water, &(dt_water_hull){{9, 20}, 33, 9, 5, 2e4}, 1, &test_error));
    for (int i = 0; i < 50; i++) {
        CHECK(dt_water_advance(b.water, 1000, 10) > 1e-3);
        basin_read(&b);
    }
    basin_close(&b);
}

TEST(a_window_may_reach_outside_the_grid)
{
    basin b = {.columns = 2, .rows = 2};
    basin_open(&b);
    const float given[] = {1, 2, 3, 4, 5, 6};
    CHECK_OK(dt_water_write(b.water, (dtdb_window){-1, 1, 3, 2}, given, NULL, NULL, &test_error));
    float got[4];
    dt_water_read(b.water, (dtdb_window){1, 0, 2, 2}, got, NULL, NULL);
    CHECK(got[0] == 0 && got[1] == 0 && got[2] == 3 && got[3] == 0);
    CHECK_NEAR(dt_water_measure(b.water).stored_m3, 2 + 3, 0);
    basin_close(&b);
}
