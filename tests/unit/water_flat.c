/* The flat-surface model. Expected levels are worked out from the volumes of boxes. */
#include "support/check.h"

#include "util/hash.h"

#include <dt/water.h>

#define SIDE 64

static float bed[SIDE][SIDE], soaking_m_s;

static void give_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    (void)context;
    for (uint32_t i = 0; i < window.columns * window.rows; i++) {
        bed_m[i] = bed[(uint32_t)window.row + i / window.columns]
                      [(uint32_t)window.column + i % window.columns];
        manning_n[i] = 0.03F;
        infiltration_m_s[i] = soaking_m_s;
    }
}

static dt_water *flat_water(dt_water_options options)
{
    options.model = DT_WATER_FLAT;
    options.spacing_x_m = options.spacing_y_m = 1;
    options.columns = options.rows = SIDE;
    options.ground = give_ground;
    dt_water *water;
    CHECK_OK(dt_water_create(&options, &water, &test_error));
    return water;
}

static void level_ground(dt_water *water, int x0, int y0, int x1, int y1, float height_m)
{
    for (int y = y0; y <= y1; y++)
        for (int x = x0; x <= x1; x++)
            bed[y][x] = height_m;
    if (water)
        dt_water_ground_changed(water, (dt_rect){x0, y0, x1, y1});
}

static double depth_at(const dt_water *water, int x, int y)
{
    float depth_m;
    dt_water_read(water, (dtdb_window){x, y, 1, 1}, &depth_m, NULL, NULL);
    return depth_m;
}

static void run_spring(dt_water *water, double x, double y, double rate_m3_s, double seconds)
{
    const dt_water_source spring = {{x, y, x, y}, rate_m3_s, 0};
    CHECK_OK(dt_water_set_sources(water, &spring, 1, &test_error));
    CHECK_NEAR(dt_water_advance(water, seconds, 0), seconds, 1e-9);
    CHECK_OK(dt_water_set_sources(water, NULL, 0, &test_error));
}

static void check_books(const dt_water *water)
{
    static float depths[SIDE * SIDE];
    dt_water_read(water, (dtdb_window){0, 0, SIDE, SIDE}, depths, NULL, NULL);
    double sum_m3 = 0;
    for (size_t i = 0; i < DT_COUNT(depths); i++) {
        CHECK(depths[i] >= 0);
        sum_m3 += depths[i];
    }
    dt_water_balance b = dt_water_measure(water);
    CHECK_NEAR(sum_m3, b.added_m3 - b.drained_m3 - b.infiltrated_m3 - b.outflow_m3,
               1e-6 * b.added_m3);
    CHECK_NEAR(b.stored_m3, sum_m3, 1e-6 * b.added_m3);
}

static void come_to_rest(dt_water *water)
{
    dt_water_advance(water, 20000, 0);
    CHECK_EQ(dt_water_measure(water).moving_cells, 0);
    check_books(water);
}

TEST(a_flat_pond_rises_spills_into_the_next_merges_with_it_and_parts_again)
{
    level_ground(NULL, 0, 0, SIDE - 1, SIDE - 1, 10);
    level_ground(NULL, 10, 10, 19, 19, 0);
    level_ground(NULL, 20, 15, 20, 15, 1);
    level_ground(NULL, 21, 10, 30, 19, 0);
    dt_water *water = flat_water((dt_water_options){0});
    run_spring(water, 12, 12, 1, 50);
    CHECK_NEAR(depth_at(water, 19, 19), 0.5, 1e-6);
    CHECK_EQ(depth_at(water, 25, 15) > 0, false);

    run_spring(water, 12, 12, 1, 80);
    come_to_rest(water);
    CHECK_NEAR(depth_at(water, 10, 10), 1.01, 0.001);
    CHECK_NEAR(depth_at(water, 30, 19), 0.29, 0.001);

    run_spring(water, 12, 12, 1, 271);
    come_to_rest(water);
    CHECK_NEAR(depth_at(water, 10, 10), 2, 1e-6);
    CHECK_NEAR(depth_at(water, 30, 19), 2, 1e-6);

    run_spring(water, 25, 15, -1, 1000);
    come_to_rest(water);
    CHECK_NEAR(depth_at(water, 10, 10), 1, 0.011);
    CHECK_NEAR(depth_at(water, 30, 19), 0, 1e-6);
    dt_water_free(water);
}

TEST(a_flat_pond_that_is_breached_drains_over_a_weir_and_its_neighbour_stays)
{
    for (int x = 0; x < SIDE; x++)
        level_ground(NULL, x, 0, x, SIDE - 1, x < 30 ? 5 : -0.1F * (float)x);
    level_ground(NULL, 9, 5, 28, 24, 0);
    level_ground(NULL, 9, 35, 28, 54, 0);
    dt_water *water = flat_water((dt_water_options){.edges[DT_WATER_EAST].kind = DT_WATER_OPEN});
    CHECK_OK(dt_water_fill(water, (dt_point){20, 10}, 2, &test_error));
    CHECK_OK(dt_water_fill(water, (dt_point){20, 40}, 2, &test_error));
    come_to_rest(water);

    /* A dH/dt = -1.705 w H^1.5, so H^-0.5 = H0^-0.5 + 1.705 w t / 2A. */
    level_ground(water, 29, 14, 29, 15, 1);
    dt_water_advance(water, 100, 0);
    CHECK_NEAR(depth_at(water, 20, 10), 1 + pow(1 + 1.705 * 2 * 100 / 800, -2), 0.005);
    CHECK(depth_at(water, 50, 14) > 0);
    come_to_rest(water);
    CHECK_NEAR(dt_water_measure(water).outflow_m3, 396, 0.1);
    CHECK_NEAR(depth_at(water, 20, 40), 2, 0);
    dt_water_free(water);
}

TEST(flat_water_on_a_plain_is_a_sheet_that_soaks_away_and_gives_its_cells_back)
{
    soaking_m_s = 1e-5F;
    dt_water *water = flat_water((dt_water_options){0});
    CHECK_OK(dt_water_pour(water, (dt_rect){30, 30, 30, 30}, 4, &test_error));
    dt_water_advance(water, 0.25, 0);
    CHECK_NEAR(depth_at(water, 30, 30), 0.01, 1e-4);
    dt_water_advance(water, 500, 0);
    CHECK_NEAR(depth_at(water, 30, 30), 0.005, 1e-4);
    come_to_rest(water);
    CHECK_NEAR(dt_water_measure(water).infiltrated_m3, 4, 1e-9);
    CHECK_EQ(dt_water_measure(water).cells, 0);
    dt_water_free(water);
}

TEST(flat_water_past_its_budget_is_held_back_and_kept)
{
    dt_water *water = flat_water((dt_water_options){.max_cells = 512});
    CHECK_REFUSED(dt_water_fill(water, (dt_point){8, 8}, 1, &test_error), DT_FULL, "max_cells");
    CHECK_NEAR(dt_water_measure(water).stored_m3, 0, 0);
    run_spring(water, 8, 8, 8, 64);
    CHECK(dt_water_measure(water).held_back);
    CHECK_NEAR(depth_at(water, 8, 8), 1, 1e-6);
    check_books(water);
    dt_water_free(water);
}

/* At rest, no water stands more than a sheet's depth above both its own bed and the surface beside
 * it. */
static void check_level(const dt_water *water)
{
    for (int y = 1; y < SIDE; y++) {
        for (int x = 1; x < SIDE; x++) {
            const int others[2][2] = {{x - 1, y}, {x, y - 1}};
            for (int i = 0; i < 2; i++) {
                double a_m = depth_at(water, x, y),
                       b_m = depth_at(water, others[i][0], others[i][1]);
                double fall_m = bed[y][x] + a_m - bed[others[i][1]][others[i][0]] - b_m;
                test_context("cell %d, %d", x, y);
                CHECK(fmin(fabs(fall_m), fall_m > 0 ? a_m : b_m) <= 0.0101);
            }
        }
    }
}

TEST(flat_water_keeps_its_volume_and_comes_level_whatever_is_done_to_rough_ground)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 6; round++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                bed[y][x] = (float)(600 * round + sin(x / 5.0) * cos(y / 7.0) + 0.02 * x +
                                    dt_random_between(&random, 0, 0.05 * round));
        dt_water *water = flat_water(
            (dt_water_options){.edges[DT_WATER_WEST].kind = round % 2 ? DT_WATER_OPEN : 0});
        for (int act = 0; act < 30; act++) {
            int x = (int)dt_random_below(&random, SIDE - 6), y = (int)dt_random_below(&random, 58);
            double amount = dt_random_between(&random, -1, 2);
            if (act % 3 == 0)
                level_ground(water, x, y, x + 5, y + 2, bed[y][x] + (float)amount - 0.5F);
            else if (act % 10 == 1)
                CHECK_OK(dt_water_pour(water, (dt_rect){0, 0, SIDE, SIDE}, 50 * amount, NULL));
            else
                run_spring(water, x, y, 10 * amount, 8);
            check_books(water);
        }
        come_to_rest(water);
        check_level(water);
        dt_water_free(water);
    }
}
