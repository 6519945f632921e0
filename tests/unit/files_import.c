/* From files to ready terrain: voids, placing, joining, cropping and resampling. */
#include "support/specimens.h"

#include "util/hash.h"

static double plane(double x, double y)
{
    return 100 + x / 4 - y / 8;
}

/* It satisfies Laplace's equation, so a smooth fill should find it again. */
static double saddle(double x, double y)
{
    return ((x - 90) * (x - 90) - (y - 70) * (y - 70)) / 200 + x / 10;
}

static dtdb_raster *punched(dtdb_raster *raster, double x, double y, double radius)
{
    for (uint32_t row = 0; row < raster->rows; row++)
        for (uint32_t column = 0; column < raster->columns; column++)
            if (hypot(column - x, row - y) <= radius)
                *grid_post(raster, column, row) = NAN;
    return raster;
}

static const dtdb_raster *imported(const dtdb_raster *raster, dtdb_import import)
{
    grid_write(raster, "in.tif");
    return grid_import("in.tif", import);
}

TEST(void_is_filled_to_continue_the_ground_and_is_counted)
{
    const dtdb_raster *holed =
        punched(punched(grid_of(plane, 0, 0, 1, 200, 150), 81, 70, 55), 170, 21, 1);
    CHECK_NEAR(grid_error(imported(holed, (dtdb_import){0}), plane), 0, 1e-3);
    CHECK_NEAR(grid_error(imported(punched(grid_of(saddle, 0, 0, 1, 200, 150), 81, 70, 55),
                                   (dtdb_import){0}),
                          saddle),
               0, 0.02);
    heard();
    imported(punched(grid_of(plane, 0, 0, 1, 10, 10), 4, 4, 1), (dtdb_import){0});
    CHECK_CONTAINS(heard(), "in.tif: filled 5 voids (5% of the posts)");
}

TEST(filling_keeps_known_posts_and_stays_within_their_range_for_any_pattern)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 100; round++) {
        test_context("round %d", round);
        dtdb_raster *made = grid_of(saddle, 0, 0, 1, 2 + dt_random_below(&random, 70),
                                    2 + dt_random_below(&random, 70));
        uint32_t count = made->columns * made->rows, kept = dt_random_below(&random, count);
        for (uint32_t i = 0; i < count; i++)
            if (i != kept && dt_random_below(&random, 2U << round % 14) != 0)
                made->posts[i] = NAN;
        dtdb_statistics known = dtdb_raster_statistics(made);
        const dtdb_raster *filled =
            imported(made, (dtdb_import){.content = round % 3 ? DTDB_HEIGHTS : DTDB_CLASSES});
        for (uint32_t i = 0; i < count; i++)
            CHECK(isnan(made->posts[i])
                      ? filled->posts[i] >= known.min && filled->posts[i] <= known.max
                      : filled->posts[i] == made->posts[i]);
    }
}

TEST(file_of_nothing_but_voids_is_refused)
{
    grid_write(punched(grid_of(plane, 0, 0, 1, 3, 3), 1, 1, 9), "a.asc");
    CHECK_REFUSED(grid_try_import("a.asc", (dtdb_import){0}), DT_INVALID,
                  "a.asc: all 9 posts are voids");
}

TEST(marker_that_the_file_does_not_declare_is_no_height)
{
    write_text("a.xyz", "0 0 5\n1 0 -32768\n2 0 5\n0 1 5\n1 1 5\n2 1 77\n");
    CHECK_TEXT(grid_text(grid_import("a.xyz", (dtdb_import){.has_nodata = true, .nodata = 77})),
               "5 5 5 / 5 5 5");
    CHECK_CONTAINS(heard(), "-32768 is taken to mark a void");
}

TEST(classes_are_never_blended_by_filling_or_resampling)
{
    write_text("a.asc", "ncols 6\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 3\nnodata_value 0\n"
                        "2 0 0 0 0 9\n2 0 0 0 0 9\n");
    CHECK_TEXT(grid_text(grid_import("a.asc", (dtdb_import){.content = DTDB_CLASSES})),
               "2 2 2 9 9 9 / 2 2 2 9 9 9");
    write_text("b.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 3\n2 9\n4 9\n");
    CHECK_TEXT(
        grid_text(grid_import("b.asc", (dtdb_import){.content = DTDB_CLASSES, .spacing_m = 1})),
        "2 2 9 9 / 2 2 9 9 / 4 4 9 9 / 4 4 9 9");
}

TEST(crop_keeps_the_files_own_posts_and_a_spacing_starts_at_its_corner)
{
    const dtdb_raster *made = grid_of(plane, 100, 200, 2, 300, 300);
    const dtdb_raster *part = imported(made, (dtdb_import){.crop = {111, 210, 120, 9999}});
    CHECK(part->south_west.x == 112 && part->south_west.y == 210 && part->columns == 5 &&
          part->rows == 295);
    CHECK_NEAR(grid_error(part, plane), 0, 0);
    part = imported(made, (dtdb_import){.crop = {111, 210, 120, 213}, .spacing_m = 0.3});
    CHECK(part->south_west.x == 111 && part->columns == 31 && part->rows == 11);
    CHECK_NEAR(grid_error(part, plane), 0, 1e-5);
    CHECK_REFUSED(grid_try_import("in.tif", (dtdb_import){.crop = {0, 0, 9, 9}}), DT_INVALID,
                  "which covers 100,200,698,798");
    CHECK_REFUSED(grid_try_import("in.tif", (dtdb_import){.spacing_m = 1e-3}), DT_FULL,
                  "past the limit");
    CHECK_REFUSED(grid_try_import("in.tif", (dtdb_import){.spacing_m = NAN}), DT_INVALID,
                  "spacing");
}

static double raised(double x, double y)
{
    return plane(x, y) + 50;
}

TEST(mosaic_fills_gaps_takes_the_finest_spacing_and_lets_the_later_file_count)
{
    grid_write(grid_of(plane, 0, 0, 2, 11, 11), "west.tif");
    grid_write(grid_of(plane, 22, 0, 2, 10, 11), "east.asc");
    grid_write(grid_of(raised, 5, 5, 1, 3, 3), "fine.xyz");
    grid_write(grid_of(plane, 46, 0, 2, 3, 11), "far.dtg");
    const dtdb_raster *joined = grid_import_all((const char *[]){"east.asc", "west.tif"}, 2,
                                                (dtdb_import){.spacing_m = 0.5});
    CHECK(joined->columns == 81 && joined->south_west.x == 0);
    CHECK_NEAR(grid_error(joined, plane), 0, 1e-5);
    joined = grid_import_all((const char *[]){"west.tif", "fine.xyz"}, 2, (dtdb_import){0});
    CHECK(joined->columns == 21 && *grid_post(joined, 7, 7) == raised(7, 7) &&
          *grid_post(joined, 8, 7) == plane(8, 7));
    heard();
    grid_import_all((const char *[]){"east.asc", "far.dtg"}, 2, (dtdb_import){0});
    CHECK_CONTAINS(heard(), "filled 22 posts");
}

/* Heights that tell where they are: 1,000 m a degree of longitude, and 2,000 of latitude. */
static double globe(double lon, double lat)
{
    return 1000 * remainder(lon - 180, 360) + 2000 * (lat + 17);
}

static dt_placement placed;

static double globe_on_grid(double x, double y)
{
    dt_lat_lon place = dt_placement_unproject(&placed, (dt_point){x, y});
    return globe(place.lon, place.lat);
}

static double globe_on_mercator(double x, double y)
{
    double degree = atan(1) / 45;
    return globe(x / 6378137 / degree, (2 * atan(exp(y / 6378137)) / degree) - 90);
}

static void write_as(dtdb_axes axes, dtdb_raster *raster, const char *path)
{
    raster->axes = axes;
    grid_write(raster, path);
}

static void check_on_globe(const dtdb_raster *ready, int32_t epsg)
{
    CHECK_EQ(ready->epsg, epsg);
    placed = ready->placement;
    CHECK_NEAR(grid_error(ready, globe_on_grid), 0, 2e-3);
}

TEST(degrees_and_web_mercator_are_resampled_into_their_utm_zone)
{
    dtdb_import inner = {.crop_south_west = {-16.95, 179.55}, .crop_north_east = {-16.6, 179.9}};
    write_as(DTDB_DEGREES, grid_of(globe, 179.5, -17, 1 / 600.0, 301, 301), "a.tif");
    const dtdb_raster *ready = grid_import("a.tif", inner);
    check_on_globe(ready, 32760);
    CHECK_NEAR(ready->spacing_x, 180, 0); /* 178 m by 184 m on the ground */
    CHECK_NEAR(ready->rows * 180.0, 0.35 * 110700, 800);

    write_as(DTDB_WEB_MERCATOR, grid_of(globe_on_mercator, 19980000, -1922000, 200, 280, 300),
             "b.tif");
    check_on_globe(grid_import("b.tif", inner), 32760);
    heard();
    grid_import("a.tif", (dtdb_import){0});
    CHECK_CONTAINS(heard(), "beyond the data's edges");
}

TEST(tiles_join_across_the_antimeridian_and_across_utm_zones)
{
    dtdb_import across = {.crop_south_west = {-16.9, 179.8}, .crop_north_east = {-16.6, -179.7}};
    write_as(DTDB_DEGREES, grid_of(globe, 179.5, -17, 0.01, 51, 51), "west.tif");
    write_as(DTDB_DEGREES, grid_of(globe, -180, -17, 0.01, 51, 51), "east.tif");
    check_on_globe(grid_import_all((const char *[]){"west.tif", "east.tif"}, 2, across), 32701);

    for (int zone = 1; zone <= 60; zone += 59) {
        placed = dt_placement_utm(zone, true);
        dtdb_raster *tile =
            grid_of(globe_on_grid, zone == 1 ? 175000 : 780000, 8110000, 500, 90, 120);
        tile->placement = placed;
        grid_write(tile, zone == 1 ? "east.tif" : "west.tif");
    }
    const dtdb_raster *joined =
        grid_import_all((const char *[]){"west.tif", "east.tif"}, 2, across);
    placed = joined->placement;
    CHECK_EQ(joined->epsg, 32760);
    CHECK_NEAR(grid_error(joined, globe_on_grid), 0, 8); /* at a tile's edge, half a cell's rise */
    CHECK_NEAR(*grid_post(joined, joined->columns - 1, 0),
               globe_on_grid(dtdb_raster_extent(joined).x1, joined->south_west.y), 2e-3);
}

TEST(map_of_the_world_must_be_cropped_and_then_serves)
{
    write_as(DTDB_DEGREES, grid_of(globe, -179.5, -89.5, 1, 360, 180), "a.tif");
    CHECK_REFUSED(grid_try_import("a.tif", (dtdb_import){0}), DT_FULL, "--bounds");
    check_on_globe(grid_import("a.tif", (dtdb_import){.crop_south_west = {-20, 170},
                                                      .crop_north_east = {-15, 176},
                                                      .spacing_m = 5000}),
                   32759);
}

TEST(origin_moves_the_terrain_and_its_layers_keep_their_coordinates)
{
    dtdb_raster *made = grid_of(plane, 500000, 4000000, 10, 11, 11);
    made->placement = dt_placement_utm(33, false);
    const dtdb_raster *moved =
        imported(made, (dtdb_import){.has_origin = true, .origin = {36, -123}});
    dt_lat_lon place;
    CHECK(dtdb_raster_locate(moved, (dt_point){500000, 4000000}, &place) && moved->epsg == 0);
    CHECK_NEAR(place.lat, 36, 1e-9);
    CHECK_NEAR(place.lon, -123, 1e-9);

    dtdb_raster *wider = grid_of(plane, 499983, 3999990, 25, 8, 8);
    wider->placement = made->placement;
    const dtdb_raster *layer =
        imported(wider, (dtdb_import){.content = DTDB_QUANTITIES, .onto = moved});
    CHECK(layer->columns == 5 && dtdb_raster_extent(layer).x1 == 500100);
    CHECK_NEAR(grid_error(layer, plane), 0, 0.04);
    grid_write(grid_of(plane, 0, 0, 1, 2, 2), "far.tif");
    CHECK_REFUSED(grid_try_import("far.tif", (dtdb_import){.onto = moved}), DT_INVALID,
                  "outside the terrain's extent");
}

TEST(small_grid_in_metres_is_not_mistaken_for_degrees)
{
    grid_write(grid_of(plane, 0, 0, 0.01, 20, 20), "flume.asc");
    CHECK_EQ(grid_read("flume.asc")->axes, DTDB_MAP);
    grid_write(grid_of(plane, 10, 50, 1 / 1200.0, 20, 20), "srtm.asc");
    CHECK_EQ(grid_read("srtm.asc")->axes, DTDB_DEGREES);
    CHECK_EQ(grid_import("srtm.asc", (dtdb_import){.epsg = DTDB_EPSG_LOCAL})->columns, 20);
}
