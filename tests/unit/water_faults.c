/* What has broken other shallow-water solvers. basin_run checks each time that no depth is negative
 * and that the volume adds up. */
#include "support/basin.h"

#include "util/hash.h"

#define G 9.81
#define EVERYWHERE ((dt_rect){-1e6, -1e6, 1e6, 1e6})

static double plateau(double x, double y)
{
    (void)y;
    return fmin(10, fmax(0, 10 - (x - 16) / 2));
}

static double pool(double x, double y)
{
    return x < 12 && y > 8 && y < 24 ? 1.5 : 0;
}

TEST(a_pool_runs_down_a_dry_slope_and_no_depth_goes_negative)
{
    basin b = {80, 32, 1, plateau, pool, .manning_n = 0};
    basin_open(&b);
    double volume = basin_volume(&b);
    for (int i = 0; i < 400; i++) {
        dt_water_advance(b.water, 1, 1);
        basin_read(&b);
        /* A dam break's front, and then the fall. */
        CHECK(basin_top_speed(&b) < 1.1 * sqrt(4 * G * 1.5 + 2 * G * 10));
    }
    CHECK(basin_depth_at(&b, 75, 16) > 0.01);
    CHECK_NEAR(basin_volume(&b), volume, 1e-6 * volume);
    basin_close(&b);
}

static double surge(double x, double y)
{
    return x < 20 ? 3.5 - rough_hills(x, y) : 0;
}

TEST(a_flood_at_3000_m_has_the_depths_of_one_at_sea_level)
{
    basin low = {70, 50, 1, rough_hills, surge, .manning_n = 0.03}, high = low;
    high.altitude_m = 3000;
    basin_open(&low);
    basin_open(&high);
    basin_run(&low, 30);
    basin_run(&high, 30);
    CHECK(basin_error(&low, surge) > 0.5);
    CHECK_NEAR(basin_difference(&low, &high), 0, 0);
    basin_close(&low);
    basin_close(&high);
}

static double pit(double x, double y)
{
    return hypot(x - 24, y - 24) < 6 ? -10 : 0;
}

static double sheet(double x, double y)
{
    return pit(x, y) < 0 ? 0 : 0.01;
}

TEST(a_centimetre_of_water_pours_into_a_deep_pit_at_a_fair_step)
{
    basin b = {48, 48, 1, pit, sheet, .manning_n = 0};
    basin_open(&b);
    basin_run(&b, 60);
    CHECK(basin_depth_at(&b, 24, 24) > 0.01);
    /* No more steps than water that fell the whole way would need. */
    CHECK(dt_water_measure(b.water).steps < 60 * sqrt(2 * G * 10));
    basin_close(&b);
}

static struct {
    dt_point centre;
    double height_m;
} works;

static double worked_hills(double x, double y)
{
    return rough_hills(x, y) + (hypot(x - works.centre.x, y - works.centre.y) < 5) * works.height_m;
}

static double lake(double x, double y)
{
    return 1.5 - rough_hills(x, y);
}

TEST(a_closed_basin_keeps_its_volume_while_the_bed_is_dug_and_raised)
{
    basin b = {50, 45, 1, worked_hills, lake, .manning_n = 0.02};
    basin_open(&b);
    double volume = basin_volume(&b);
    uint64_t seed = test_seed();
    for (int i = 0; i < 60; i++) {
        works.centre = (dt_point){dt_random_between(&seed, 0, 50), dt_random_between(&seed, 0, 45)};
        works.height_m = dt_random_between(&seed, -8, 8);
        dt_water_ground_changed(b.water, EVERYWHERE);
        basin_run(&b, 3);
        CHECK_NEAR(basin_volume(&b), volume, 1e-6 * volume);
        CHECK(basin_top_speed(&b) > 0.1 && basin_top_speed(&b) < 30);
    }
    basin_close(&b);
}

TEST(a_drain_takes_only_what_is_there_and_speeds_stay_bounded)
{
    basin b = {70, 50, 1, rough_hills, surge, .manning_n = 0.02};
    basin_open(&b);
    double volume = basin_volume(&b);
    dt_water_source drain = {{22, 10, 30, 40}, .rate_m3_s = -1e6};
    CHECK_OK(dt_water_set_sources(b.water, &drain, 1, &test_error));
    for (int i = 0; i < 40; i++) {
        basin_run(&b, 1);
        CHECK(basin_top_speed(&b) < 2 * sqrt(G * 5.7));
        CHECK_NEAR(basin_depth_at(&b, 26, 25), 0, 0);
    }
    double drained = dt_water_measure(b.water).drained_m3;
    CHECK(drained > volume / 10);
    CHECK_NEAR(basin_volume(&b) + drained, volume, 1e-6 * volume);

    CHECK_OK(dt_water_pour(b.water, EVERYWHERE, -1e9, &test_error));
    basin_run(&b, 1);
    CHECK_NEAR(basin_volume(&b), 0, 0);
    CHECK_NEAR(dt_water_measure(b.water).drained_m3, volume, 1e-6 * volume);
    basin_close(&b);
}

static double ramp(double x, double y)
{
    (void)y;
    return -0.01 * x;
}

TEST(a_steady_inflow_settles_to_mannings_speed_and_stays_there)
{
    basin b = {160, 4, 1, ramp, .manning_n = 0.03};
    b.options.edges[DT_WATER_EAST].kind = DT_WATER_OPEN;
    basin_open(&b);
    dt_water_source spring = {{0, 0, 3, 4}, .rate_m3_s = 2};
    CHECK_OK(dt_water_set_sources(b.water, &spring, 1, &test_error));
    dt_water_advance(b.water, 1e9, 5000);
    basin_read(&b);
    double top = basin_top_speed(&b);
    dt_water_advance(b.water, 1e9, 5000);
    basin_read(&b);
    CHECK_EQ(dt_water_measure(b.water).steps, 10000);
    CHECK_NEAR(basin_top_speed(&b), top, 1e-3);
    double depth = pow(0.03 * 0.5 / sqrt(0.01), 0.6);
    CHECK_NEAR(b.depths[80], depth, 0.002 * depth);
    CHECK_NEAR(b.easts[80], 0.5 / depth, 0.002 * 0.5 / depth);
    basin_close(&b);
}

TEST(a_restart_in_mid_flood_carries_on_with_the_same_volume)
{
    basin first = {70, 50, 1, rough_hills, surge, .manning_n = 0.03}, second = first;
    second.depth = NULL;
    basin_open(&first);
    basin_open(&second);
    basin_run(&first, 4);
    CHECK_OK(dt_water_write(second.water, basin_window(&first), first.depths, first.easts,
                            first.norths, &test_error));
    basin_run(&first, 4);
    basin_run(&second, 4);
    CHECK_NEAR(basin_volume(&second), basin_volume(&first), 1e-6 * basin_volume(&first));
    double apart_m = 0;
    for (size_t i = 0; i < basin_cells(&first); i++)
        apart_m += fabsf(first.depths[i] - second.depths[i]) / (double)basin_cells(&first);
    CHECK_NEAR(apart_m, 0, 0.002);
    basin_close(&first);
    basin_close(&second);
}

static double deep(double x, double y)
{
    (void)x, (void)y;
    return 40;
}

TEST(drizzle_on_a_deep_lake_is_not_lost_to_rounding)
{
    basin b = {16, 16, .depth = deep};
    basin_open(&b);
    dt_water_source drizzle = {EVERYWHERE, .rain_m_s = 0.001 / 3600};
    CHECK_OK(dt_water_set_sources(b.water, &drizzle, 1, &test_error));
    basin_run(&b, 360);
    CHECK_NEAR(b.depths[100], 40.0001, 4e-6);
    basin_close(&b);
}

static double roughness_m;

static double rubble(double x, double y)
{
    uint64_t noise = dt_hash_add(dt_hash_add(test_seed(), (uint64_t)x), (uint64_t)y);
    return dt_random_between(&noise, 0, roughness_m);
}

static double splashes(double x, double y)
{
    uint64_t noise = dt_hash_add(dt_hash_add(~test_seed(), (uint64_t)x), (uint64_t)y);
    return dt_random_below(&noise, 2) ? pow(10, dt_random_between(&noise, -7, 0.5)) : 0;
}

static double energy(const basin *b)
{
    double sum = 0;
    for (size_t i = 0; i < basin_cells(b); i++) {
        dt_point at = basin_centre(b, i);
        double h = b->depths[i], speed = hypotf(b->easts[i], b->norths[i]);
        sum += h * (speed * speed / 2 + G * (h / 2 + rubble(at.x, at.y)));
    }
    return sum;
}

TEST(water_thrown_on_rubble_with_no_friction_gains_no_energy)
{
    for (int power = -2; power <= 2; power++) {
        roughness_m = pow(10, power);
        test_context("rubble %g m high", roughness_m);
        basin b = {37, 33, 1, rubble, splashes, .manning_n = 0};
        basin_open(&b);
        double before = energy(&b);
        for (int i = 0; i < 20; i++) {
            basin_run(&b, 3);
            CHECK(energy(&b) < before * 1.001);
            CHECK(basin_top_speed(&b) < 1.5 * sqrt(2 * G * (roughness_m + 6.4)));
            before = fmin(before, energy(&b));
        }
        basin_close(&b);
    }
}
