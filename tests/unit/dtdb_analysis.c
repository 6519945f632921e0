/* Fractals, comparison, viewsheds and burning. */
#include "support/grids.h"
#include "support/ground.h"
#include "util/hash.h"

#include <dt/analysis.h>

static double level(double x, double y)
{
    (void)x, (void)y;
    return 0;
}

static double ramp(double x, double y)
{
    return x / 2 + y / 4;
}

static double hills(double x, double y)
{
    return 8 * sin(x / 23) * cos(y / 31) + 3 * sin(x / 9 + y / 13);
}

/* ---- Fractals ---- */

TEST(a_fractal_keeps_the_old_posts_and_displaces_the_new_by_sigma)
{
    dtdb_raster fine, *coarse = grid_of(ramp, 100, 200, 8, 81, 61);
    dtdb_fractal fractal = {.levels = 3, .sigma_m = 0, .hurst = 0.5, .seed = test_seed()};
    CHECK_OK(dtdb_fractal_refine(coarse, &fractal, NULL, &fine, &test_error));
    CHECK(fine.columns == 641 && fine.rows == 481 && grid_error(&fine, ramp) < 1e-4);
    dtdb_raster_free(&fine);

    fractal.sigma_m = 2;
    CHECK_OK(dtdb_fractal_refine(coarse, &fractal, NULL, &fine, &test_error));
    double squares = 0;
    for (uint32_t row = 0; row < 60; row++)
        for (uint32_t column = 0; column < 80; column++) {
            CHECK(*grid_post(&fine, 8 * column, 8 * row) == *grid_post(coarse, column, row));
            squares += pow(*grid_post(&fine, 8 * column + 4, 8 * row + 4) -
                               *grid_post(coarse, column, row) - 3,
                           2);
        }
    CHECK_NEAR(sqrt(squares / (60 * 80)), 2, 0.1);
    dtdb_raster_free(&fine);
    fractal.levels = 20;
    CHECK_REFUSED(dtdb_fractal_refine(coarse, &fractal, NULL, &fine, &test_error), DT_FULL,
                  "limit");
}

/* The size of second differences at a lag, which for Brownian ground grows as the lag to the H. */
static double roughness(const dtdb_raster *raster, size_t lag)
{
    double squares = 0;
    for (uint32_t row = 0; row < raster->rows; row++)
        for (uint32_t column = 0; column + 64 < raster->columns; column++) {
            const float *at = grid_post(raster, column, row);
            squares += pow(at[0] - 2 * at[lag] + at[2 * lag], 2);
        }
    return sqrt(squares);
}

TEST(terrain_from_nothing_has_the_roughness_of_its_h_and_follows_its_seed)
{
    for (int tenths = 5; tenths <= 9; tenths += 4) {
        dtdb_raster made[3];
        for (uint64_t i = 0; i < 3; i++) {
            dtdb_fractal fractal = {8, 10, tenths / 10.0, test_seed() + i / 2};
            CHECK_OK(dtdb_fractal_create((dt_rect){0, 0, 699, 499}, 700, 500, &fractal, NULL,
                                         &made[i], &test_error));
        }
        CHECK_NEAR(log2(roughness(made, 32) / roughness(made, 8)) / 2, tenths / 10.0, 0.1);
        CHECK(roughness(&made[0], 1) == roughness(&made[1], 1) &&
              made[0].posts[0] != made[2].posts[0]);
        for (int i = 0; i < 3; i++)
            dtdb_raster_free(&made[i]);
    }
}

/* ---- Comparison ---- */

static dtdb *database_of(const dtdb_raster *raster)
{
    dtdb *db;
    CHECK_OK(dtdb_raster_database(raster, DTDB_BILINEAR, &db, &test_error));
    return db;
}

static dtdb_comparison compare(dtdb *a, dtdb *b, dtdb_compare_options options)
{
    dtdb_comparison c;
    CHECK_OK(dtdb_compare(a, b, &options, NULL, &c, &test_error));
    dtdb_raster_free(&c.differences);
    dtdb_close(a);
    dtdb_close(b);
    return c;
}

TEST(a_comparison_gives_the_statistics_of_b_less_a_at_the_finer_posts_of_the_overlap)
{
    /* The differences are -10, -9, ... 89, once each. */
    dtdb_raster *fine = grid_of(ramp, 30, 40, 1, 10, 10);
    for (int i = 0; i < 100; i++)
        fine->posts[i] += (float)(i - 10);
    dtdb_comparison c = compare(database_of(grid_of(ramp, 0, 0, 16, 9, 9)), database_of(fine),
                                dtdb_compare_options_default());
    CHECK(c.min == -10 && c.max == 89 && c.mean == 39.5);
    CHECK_NEAR(c.deviation, sqrt((100 * 100 - 1) / 12.0), 1e-9);
    CHECK_NEAR(c.rms, sqrt(2393.5), 1e-9);
    CHECK(c.size_50 == 39 && c.size_95 == 84 && c.size_99 == 88);
    CHECK(c.largest == 89 && c.largest_at.x == 39 && c.largest_at.y == 49);
    CHECK(c.bin_m == 10 && c.bins[9] == 5 && c.bins[10] == 10 && c.bins[19] == 5 &&
          c.bins[20] == 0);
}

TEST(a_wall_between_the_posts_shows_in_the_changed_tiles_and_in_half_of_the_sight_lines)
{
    dtdb *walled = ground_flat(100);
    ground_edit(walled, (dt_rect){50.25, 0, 50.25, 100}, DTDB_ADD, 3);
    dtdb_compare_options options = dtdb_compare_options_default();
    options.spacing_m = 10;
    dtdb_comparison c = compare(ground_flat(100), walled, options);
    CHECK(c.largest == 0 && c.bins[10] == 121);
    CHECK(c.detail_largest == 3 && c.detail_largest_at.x == 50.25 && c.changed_tiles == 26);
    CHECK_NEAR(c.clear_in_a_only, 5000, 200);
    CHECK(c.clear_in_b_only == 0 && c.clear_in_both + c.clear_in_a_only == 10000);
}

/* ---- Viewsheds ---- */

static dtdb_raster *viewshed(dtdb_raster *raster, dtdb_viewpoint viewpoint)
{
    CHECK_OK(dtdb_viewshed(raster, &viewpoint, NULL, &test_error));
    return raster;
}

TEST(a_wall_casts_the_shadow_of_similar_triangles_in_each_direction)
{
    /* From 10 m up, a wall 4 m high and 30 m away hides the ground to 50 m, and a man to 40 m. */
    for (int target_m = 0; target_m <= 2; target_m += 2) {
        dtdb_raster *ground = grid_of(level, -70, -60, 1, 141, 121);
        for (int y = -60; y <= 60; y++)
            for (int x = -70; x <= 70; x++)
                *grid_post(ground, x + 70, y + 60) =
                    fmax(fabs(x + 0.0), fabs(y + 0.0)) == 30 ? 4.01f : 0;
        viewshed(ground, (dtdb_viewpoint){{0.2, -0.3}, 10, .target_height_m = target_m});
        for (int y = -60; y <= 60; y++)
            for (int x = -70; x <= 70; x++) {
                double ring = fmax(fabs(x + 0.0), fabs(y + 0.0));
                test_context("at %d, %d", x, y);
                CHECK_EQ(*grid_post(ground, x + 70, y + 60),
                         ring <= 30 || ring > (target_m ? 40 : 50));
            }
    }
}

TEST(the_earths_curve_puts_the_horizon_at_the_root_of_twice_the_height_by_the_radius)
{
    dtdb_raster *sea = grid_of(level, -20000, -20000, 100, 401, 401);
    viewshed(sea, (dtdb_viewpoint){{0, 0}, 10, .range_m = 15000, .curvature = 1});
    for (int row = 0; row < 401; row++)
        for (int column = 0; column < 401; column++) {
            double distance = 100 * hypot(row - 200, column - 200),
                   seen = *grid_post(sea, column, row);
            test_context("%g m away", distance);
            if (fabs(distance - 11294) > 200 && fabs(distance - 15000) > 1)
                CHECK(distance > 15000 ? isnan(seen) : seen == (distance < 11294));
        }
    CHECK_REFUSED(dtdb_viewshed(sea, &(dtdb_viewpoint){.at = {3e4, 0}}, NULL, &test_error),
                  DT_INVALID, "outside");
}

TEST(a_viewshed_agrees_with_sight_lines_from_the_middle_an_edge_and_a_corner)
{
    static const dt_point eyes[] = {{90, 70}, {0, 40}, {199, 149}};
    for (size_t i = 0; i < DT_COUNT(eyes); i++) {
        dtdb_raster *ground = grid_of(hills, 0, 0, 1, 200, 150);
        dtdb *db = database_of(ground);
        viewshed(ground, (dtdb_viewpoint){eyes[i], 12, .target_height_m = 1});
        int differing = 0, seen = 0;
        for (uint32_t y = 0; y < 150; y++)
            for (uint32_t x = 0; x < 200; x++) {
                dtdb_sight_result line;
                CHECK_OK(
                    dtdb_sight(db, &(dtdb_sight_line){eyes[i], {x, y}, 12, 1}, &line, &test_error));
                differing += line.blocked == (*grid_post(ground, x, y) == 1);
                seen += !line.blocked;
            }
        CHECK(differing < 300 && seen > 3000 && seen < 27000);
        dtdb_close(db);
    }
}

/* ---- Burning ---- */

TEST(an_area_is_burned_without_its_hole_and_shares_no_post_with_its_neighbour)
{
    dtdb_raster *layer = grid_of(level, 0, 0, 1, 7, 5);
    static const dt_point holed[] = {{-9, 0},    {4, 0},     {4, 4},    {-9, 4},
                                     {0.5, 0.5}, {2.5, 0.5}, {2.5, 2.6}};
    static const dt_point next_door[] = {{4, 0}, {4, 4}, {6, 4}, {6, 0}};
    uint64_t posts;
    CHECK_OK(dtdb_burn_area(layer, next_door, (size_t[]){4}, 1, 2, &posts, &test_error));
    CHECK_OK(dtdb_burn_area(layer, holed, (size_t[]){4, 3}, 2, 1, &posts, &test_error));
    CHECK_EQ(posts, 13);
    CHECK_TEXT(grid_text(layer),
               "0 0 0 0 0 0 0 / 1 1 1 1 2 2 0 / 1 1 0 1 2 2 0 / 1 0 0 1 2 2 0 / 1 1 1 1 2 2 0");
}

TEST(a_road_takes_the_posts_within_half_its_width)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 100; round++) {
        dtdb_raster *layer = grid_of(level, 0, 0, 1, 30, 30);
        dt_point a = {dt_random_between(&random, -5, 35), dt_random_below(&random, 8) * 4.0};
        dt_point b = {dt_random_between(&random, -5, 35), dt_random_below(&random, 8) * 4.0};
        double width = dt_random_between(&random, 0, 9), dx = b.x - a.x, dy = b.y - a.y;
        dtdb_burn_line(layer, (dt_point[]){a, b}, 2, width, 1);
        for (uint32_t y = 0; y < 30; y++)
            for (uint32_t x = 0; x < 30; x++) {
                double t =
                    fmin(fmax(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy), 0), 1);
                double outside = hypot(a.x + t * dx - x, a.y + t * dy - y) - fmax(width, 1) / 2;
                CHECK(fabs(outside) < 1e-4 || *grid_post(layer, x, y) == (outside < 0));
            }
        dtdb_raster_free(layer);
    }
}
