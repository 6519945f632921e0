/* Sampling a database, pictures, height maps, and the commands of dtdb that read and write. */
#include "support/grids.h"

#include "util/compress.h"
#include "util/file.h"

#include <stdlib.h>

static double plane(double x, double y)
{
    return 100 + x / 4 - y / 8;
}

static double dome(double x, double y)
{
    return -(x * x + y * y) / 100;
}

static dtdb_raster sampled(const dtdb *db, dtdb_sampling sampling)
{
    dtdb_raster raster;
    CHECK_OK(dtdb_raster_sample(db, &sampling, NULL, &raster, &test_error));
    return raster;
}

TEST(sample_gives_the_bases_posts_or_a_spacing_and_the_value_or_the_change)
{
    dtdb *db;
    CHECK_OK(dtdb_raster_database(grid_of(plane, 0.1, 0.7, 4000 / 30.0, 31, 31), DTDB_BILINEAR, &db,
                                  &test_error));
    dtdb_raster raster = sampled(db, (dtdb_sampling){0});
    CHECK(raster.columns == 31 && raster.rows == 31 && grid_error(&raster, plane) < 2e-4);
    dtdb_raster_free(&raster);
    raster = sampled(db, (dtdb_sampling){.rect = {3990, -50, 5000, 3}, .spacing_m = 0.1});
    CHECK(raster.columns == 102 && raster.rows == 24 && grid_error(&raster, plane) < 2e-4);
    dtdb_raster_free(&raster);

    dtdb_patch patch = {.operation = DTDB_ADD, .window = {1, 1, 1, 1}, .constant = -2};
    CHECK_OK(dtdb_apply(db, &(dtdb_update){.patches = &patch, .patch_count = 1}, &test_error));
    raster = sampled(db, (dtdb_sampling){.part = DTDB_CHANGE, .rect = {0, 0, 300, 200}});
    CHECK_TEXT(grid_text(&raster), "0 -2 0 / 0 0 0");
    dtdb_raster_free(&raster);
    CHECK_REFUSED(dtdb_raster_sample(db, &(dtdb_sampling){.rect = {-9, -9, -1, -1}}, NULL, &raster,
                                     &test_error),
                  DT_INVALID, "outside the terrain");
    CHECK_REFUSED(dtdb_raster_sample(db, &(dtdb_sampling){.layer = 1}, NULL, &raster, &test_error),
                  DT_NOT_FOUND, "no layer 1");
    dtdb_close(db);
}

TEST(sample_of_a_bitmap_takes_each_post_and_never_its_neighbour)
{
    const dtdb_raster *made = grid_of(plane, 564000.3, 146000.7, 0.7, 333, 77);
    dtdb *db;
    CHECK_OK(dtdb_raster_database(made, DTDB_BITMAP, &db, &test_error));
    dtdb_raster raster = sampled(db, (dtdb_sampling){0});
    for (size_t i = 0; i < (size_t)333 * 77; i++)
        CHECK_NEAR(raster.posts[i], made->posts[i], 0);
    dtdb_raster_free(&raster);
    dtdb_close(db);
}

TEST(rounded_sample_follows_a_curve_between_posts_and_keeps_a_plane_to_its_edges)
{
    for (int curved = 0; curved < 2; curved++) {
        dtdb *db;
        CHECK_OK(dtdb_raster_database(grid_of(curved ? dome : plane, 0, 0, 10, 6, 6), DTDB_BILINEAR,
                                      &db, &test_error));
        dtdb_raster raster =
            sampled(db, (dtdb_sampling){.rect = curved ? (dt_rect){10, 10, 40, 40} : (dt_rect){0},
                                        .spacing_m = 1,
                                        .rounded = true});
        CHECK_NEAR(grid_error(&raster, curved ? dome : plane), 0, 1e-4);
        dtdb_raster_free(&raster);
        dtdb_close(db);
    }
}

TEST(height_map_reads_back_within_half_a_step_with_its_voids)
{
    dtdb_raster *made = grid_of(plane, 100, 200, 2, 50, 40);
    static const char *const paths[] = {"a.png", "a.r16"};
    for (size_t i = 0; i < DT_COUNT(paths); i++) {
        *grid_post(made, 3, 3) = NAN;
        CHECK_OK(dtdb_raster_write(made, paths[i], &(dtdb_export){.height_map = true}, NULL,
                                   &test_error));
        dtdb_raster *read = grid_read(paths[i]);
        CHECK(isnan(*grid_post(read, 3, 3)));
        *grid_post(read, 3, 3) = (float)plane(106, 206);
        CHECK_NEAR(grid_error(read, plane), 0, (24.5 + 9.75) / 65534 / 2 + 1e-5);
    }
    *grid_post(made, 3, 3) = 100;
    CHECK_OK(dtdb_raster_write(made, "b.raw", &(dtdb_export){.low = 0, .high = 110}, listener(),
                               &test_error));
    CHECK_CONTAINS(heard(), "clipped");
    CHECK_CONTAINS(read_text("b.raw.json"), "\"max\":110");
    CHECK_CONTAINS(RUN("od -An -tu1 -N2 b.raw"), " 8 210"); /* 90.25 m in the north-west: 53,768 */
}

/* ---- Pictures ---- */

typedef struct image {
    uint32_t width, height;
    size_t file_bytes;
    uint8_t bytes[1 << 22]; /* each row has a byte before it */
} image;

static uint8_t *pixel(image *of, size_t x, size_t y)
{
    return of->bytes + y * (3 * of->width + 1) + 1 + 3 * x;
}

static image *drawn(const dtdb_raster *raster, dtdb_export options)
{
    static image made;
    CHECK_OK(dtdb_raster_write(raster, "a.png", &options, NULL, &test_error));
    dt_buffer file = {0}, packed = {0}, out = dt_buffer_over(made.bytes, sizeof made.bytes);
    CHECK_OK(dt_file_read("a.png", 1 << 24, &file, &test_error));
    for (size_t at = 8; at < file.size; at += 12 + dt_load_be32(file.data + at))
        if (memcmp(file.data + at + 4, "IDAT", 4) == 0)
            dt_put(&packed, file.data + at + 8, dt_load_be32(file.data + at));
    CHECK_OK(dt_inflate(packed.data, packed.size, &out, &test_error));
    made.width = dt_load_be32(file.data + 16);
    made.height = dt_load_be32(file.data + 20);
    made.file_bytes = file.size;
    dt_buffer_free(&file);
    dt_buffer_free(&packed);

    for (size_t y = 0; y < made.height; y++) {
        uint8_t *row = pixel(&made, 0, y), *above = pixel(&made, 0, y - (y > 0));
        CHECK_EQ(row[-1], 4);
        for (size_t i = 0; i < (size_t)3 * made.width; i++) {
            int a = i >= 3 ? row[i - 3] : 0, b = y ? above[i] : 0,
                c = y && i >= 3 ? above[i - 3] : 0;
            int to_a = abs(b - c), to_b = abs(a - c), to_c = abs(a + b - 2 * c);
            row[i] += to_a <= to_b && to_a <= to_c ? a : to_b <= to_c ? b : c;
        }
    }
    return &made;
}

static int grey(image *of, size_t x, size_t y)
{
    const uint8_t *rgb = pixel(of, x, y);
    return (rgb[0] + rgb[1] + rgb[2]) / 3;
}

static double tilt;

static double cratered(double x, double y)
{
    return tilt * (x - y) + 0.3 * fmin(x * x + y * y - 1, 0);
}

TEST(relief_shows_a_small_crater_on_a_plain_and_on_steep_slopes_either_way)
{
    for (int slope = -1; slope <= 1; slope++) {
        test_context("slope %d", slope);
        tilt = 0.5 * slope;
        image *relief =
            drawn(grid_of(cratered, -20, -20, 0.1, 401, 401), (dtdb_export){.bare = true});
        CHECK(relief->width == 401 && relief->height == 401);
        CHECK(grey(relief, 194, 194) < grey(relief, 180, 180) - 45); /* its shaded wall */
        CHECK(grey(relief, 206, 206) > grey(relief, 220, 220) + 15);
        CHECK(relief->file_bytes < 401 * 401 * 3 / 10);
    }
}

TEST(picture_has_a_scale_bar_of_true_length_under_an_enlarged_map)
{
    image *picture = drawn(grid_of(plane, 0, 0, 2, 81, 41), (dtdb_export){0});
    CHECK(picture->width == 641 && picture->height > 321 + 40); /* 0.25 m a pixel */
    size_t first = 0, last = 0;
    for (size_t x = 1; x < 280; x++) {
        last = grey(picture, x, 321 + 30) < 100 ? x : last;
        first = first ? first : last;
    }
    CHECK_NEAR((double)(last + 1 - first) * 0.25, 50, 0.25);
}

TEST(change_is_drawn_blue_below_zero_red_above_and_pale_at_it)
{
    dtdb_raster *made = grid_of(plane, 0, 0, 1, 3, 2);
    memcpy(made->posts, (float[]){0, 0, 0, -1, 0, 0.6F}, 6 * sizeof(float));
    image *picture = drawn(made, (dtdb_export){.content = DTDB_DIFFERENCES, .bare = true});
    CHECK(pixel(picture, 0, 0)[2] > pixel(picture, 0, 0)[0] + 50);
    CHECK(pixel(picture, 2, 0)[0] > pixel(picture, 2, 0)[2] + 50);
    CHECK(grey(picture, 1, 0) > 235);
}

/* ---- The commands ---- */

TEST(dtdb_info_prints_the_fields_that_scripts_rely_on)
{
    write_text(
        "a.asc",
        "ncols 2\nnrows 2\nxllcorner 10\nyllcorner 20\ndx 2\ndy 4\nnodata_value 0\n1 0 2 6\n");
    const char *json = RUN("dtdb info a.asc --json");
    CHECK_CONTAINS(json,
                   "\"columns\":2,\"rows\":2,\"spacing_x\":2,\"spacing_y\":4,\"x0\":11,\"y0\":22");
    CHECK_CONTAINS(json, "\"epsg\":null");
    CHECK_CONTAINS(json, "\"voids\":1,\"min\":1,\"max\":6,\"mean\":3");
    CHECK_CONTAINS(RUN("dtdb info a.asc"), "1 to 6 m, mean 3");
}

TEST(dtdb_convert_writes_nothing_on_failure_and_never_overwrites_its_input)
{
    grid_write(grid_of(plane, -8, -8, 1, 17, 17), "a.tif");
    RUN("dtdb convert a.tif b.asc --rect -4,0,0,8 --spacing 4 --origin -33,-70");
    CHECK_TEXT(grid_text(grid_read("b.asc")), "98 99 / 98.5 99.5 / 99 100");
    RUN("head -c 600 a.tif >cut.tif");
    RUN_FAILS(1, "cut.tif: cut short", "dtdb convert cut.tif c.asc");
    RUN_FAILS(2, "its ending names no format", "dtdb convert a.tif c.jpg");
    RUN_FAILS(2, "both IN and OUT", "dtdb convert a.tif ./a.tif");
    CHECK_TEXT(RUN("ls"), "a.tif\nb.asc\nb.prj\ncut.tif\n");
}
