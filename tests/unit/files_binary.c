/* The binary formats. */
#include "support/specimens.h"

#include "util/file.h"

/* Whole, from 0 to 119, and different when turned or mirrored. */
static double steps(double x, double y)
{
    return fmod(3 * x + 7 * y + x * y, 120);
}

static double signed_steps(double x, double y)
{
    return steps(x, y) * 100 - 6000;
}

static const dtdb_raster *tiff_with(tiff_recipe recipe)
{
    write_tiff("a.tif", grid_of(steps, 0, 0, 1, 3, 2), &recipe);
    return grid_read("a.tif");
}

static dt_status try_tiff(tiff_recipe recipe)
{
    write_tiff("a.tif", grid_of(steps, 0, 0, 1, 3, 2), &recipe);
    return grid_try_read("a.tif");
}

TEST(tiff_reads_in_every_layout_type_and_compression)
{
    static const unsigned types[][2] = {{8, 1},  {16, 1}, {16, 2}, {32, 2},
                                        {64, 2}, {32, 3}, {64, 3}};
    static const unsigned packings[][2] = {{1, 0}, {32773, 0}, {5, 1}, {5, 2},
                                           {8, 2}, {8, 3},     {5, 3}};
    for (unsigned i = 0; i < 7 * 7 * 4; i++) {
        const unsigned *type = types[i % 7], *packing = packings[i / 7 % 7];
        if (packing[1] == 3 && type[1] != 3)
            continue;
        test_context("case %u", i);
        double (*height)(double, double) = type[1] == 1 ? steps : signed_steps;
        write_tiff("no ending", grid_of(height, 100, 200, 2, 37, 21),
                   &(tiff_recipe){.big_endian = i / 49 % 2,
                                  .big_tiff = i % 3 == 0,
                                  .bits = type[0],
                                  .format = type[1],
                                  .compression = packing[0],
                                  .predictor = packing[1],
                                  .tile = i / 98 * 16,
                                  .strip_rows = 8,
                                  .placed = true});
        CHECK_NEAR(grid_error(grid_read("no ending"), height), 0, 0);
    }
}

TEST(tiff_that_is_large_enough_for_threads_reads_whole_and_names_a_damaged_block)
{
    const dtdb_raster *made = grid_of(signed_steps, 0, 0, 1, 1100, 1000);
    write_tiff("strip.tif", made, &(tiff_recipe){.compression = 8, .placed = true});
    write_tiff("plain.tif", made, &(tiff_recipe){.placed = true});
    write_tiff("a.tif", made, &(tiff_recipe){.compression = 8, .tile = 256, .placed = true});
    CHECK_NEAR(grid_error(grid_read("strip.tif"), signed_steps), 0, 0);
    CHECK_NEAR(grid_error(grid_read("plain.tif"), signed_steps), 0, 0);
    CHECK_NEAR(grid_error(grid_read("a.tif"), signed_steps), 0, 0);
    RUN("printf damage | dd of=a.tif bs=1 seek=300 conv=notrunc");
    CHECK_REFUSED(grid_try_read("a.tif"), DT_DAMAGED, "a.tif: block 0: its Deflate data");
}

TEST(tiff_posts_are_cell_centres_unless_its_pixels_are_points)
{
    tiff_recipe recipe = {.more = {TAG(33550, 10, 20, 0), TAG(33922, 1, 0, 0, 1010, 2000, 0),
                                   TAG(34735, 1, 1, 0, 2, 1025, 0, 1, 1, 3072, 0, 1, 32733)}};
    const dtdb_raster *read = tiff_with(recipe);
    CHECK(read->south_west.x == 1005 && read->south_west.y == 1970 && read->spacing_y == 20);
    CHECK(read->epsg == 32733 && read->placement.origin.lon == 15 && read->placement.at.y == 1e7);
    recipe.more[2].numbers[7] = 2;
    read = tiff_with(recipe);
    CHECK(read->south_west.x == 1000 && read->south_west.y == 1980);
}

TEST(tiff_that_is_south_up_or_mirrored_is_turned_right)
{
    CHECK_TEXT(grid_text(tiff_with((tiff_recipe){0})), "7 11 15 / 0 3 6");
    const dtdb_raster *read = tiff_with(
        (tiff_recipe){.more = {TAG(34264, -2, 0, 0, 106, 0, 2, 0, 200, 0, 0, 0, 0, 0, 0, 0, 1)}});
    CHECK_TEXT(grid_text(read), "6 3 0 / 15 11 7");
    CHECK(read->south_west.x == 101 && read->south_west.y == 201);
}

TEST(tiff_in_feet_by_code_alone_with_a_scale_and_a_marker_becomes_metres)
{
    tiff_with((tiff_recipe){
        .bits = 16,
        .format = 2,
        .placed = true,
        .more = {TAG(34735, 1, 1, 1, 3, 1024, 0, 1, 1, 3072, 0, 1, 2260, 4096, 0, 1, 8228),
                 {42113, .text = "11"},
                 {42112, .text = "<Item name=\"SCALE\" sample=\"0\" role=\"scale\">10</Item>"}}});
    const dtdb_raster *ready = grid_import("a.tif", (dtdb_import){.keep_voids = true});
    CHECK_TEXT(grid_text(ready), "21.336 nan 45.72 / 0 9.144 18.288");
    CHECK_NEAR(ready->spacing_x, 1200 / 3937.0, 1e-15);
    CHECK_CONTAINS(heard(), "--origin LAT,LON");
}

TEST(what_cannot_be_read_is_refused_by_name_with_its_command)
{
    CHECK_REFUSED(try_tiff((tiff_recipe){.compression = 34887}), DT_UNSUPPORTED,
                  "LERC compression; convert it with: gdal_translate");
    CHECK_REFUSED(try_tiff((tiff_recipe){.compression = 50000}), DT_UNSUPPORTED, "ZSTD");
    CHECK_REFUSED(try_tiff((tiff_recipe){.compression = 7}), DT_UNSUPPORTED, "JPEG");
    CHECK_REFUSED(try_tiff((tiff_recipe){.more = {TAG(262, 2)}}), DT_UNSUPPORTED, "colour picture");
    CHECK_REFUSED(try_tiff((tiff_recipe){.format = 6}), DT_UNSUPPORTED, "complex");
    CHECK_REFUSED(try_tiff((tiff_recipe){
                      .more = {TAG(34264, 1, 0.2, 0, 0, 0.2, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)}}),
                  DT_UNSUPPORTED, "rotated grid; convert it with: gdalwarp");
    write_text("-it's $(x).zip", "PK\3\4");
    CHECK_REFUSED(grid_try_read("-it's $(x).zip"), DT_UNSUPPORTED, "unzip './-it'\\''s $(x).zip'");
    CHECK_REFUSED(grid_try_read("."), DT_INVALID, "a folder");
    CHECK_REFUSED(grid_try_read("absent"), DT_NOT_FOUND, "cannot open absent");
}

TEST(tiff_palette_is_read_as_classes_and_never_as_heights)
{
    CHECK_REFUSED(try_tiff((tiff_recipe){.bits = 8, .format = 1, .more = {TAG(262, 3)}}),
                  DT_UNSUPPORTED, "colour picture");
    CHECK_TEXT(grid_text(grid_import("a.tif", (dtdb_import){.content = DTDB_CLASSES})),
               "7 11 15 / 0 3 6");
}

TEST(header_that_claims_too_much_is_refused_in_little_memory)
{
    const dtdb_raster *tiny = grid_of(steps, 0, 0, 1, 3, 2);
    for (unsigned compression = 1; compression <= 8; compression += compression == 1 ? 4 : 3) {
        CHECK_REFUSED(
            try_tiff((tiff_recipe){.compression = compression,
                                   .more = {TAG(256, 30000), TAG(257, 30000), TAG(278, 30000)}}),
            DT_DAMAGED, "claims more");
    }
    CHECK_REFUSED(try_tiff((tiff_recipe){.more = {TAG(256, 30000), TAG(257, 30000)}}), DT_DAMAGED,
                  "claims 30000 by 30000");
    CHECK_REFUSED(try_tiff((tiff_recipe){.more = {TAG(256, 40000), TAG(257, 40000)}}), DT_FULL,
                  "past the limit");
    CHECK_REFUSED(try_tiff((tiff_recipe){.tile = 16, .more = {TAG(322, 1e9)}}), DT_DAMAGED,
                  "do not suit");
    CHECK_REFUSED(try_tiff((tiff_recipe){.more = {TAG(256, 30000), TAG(257, 30000), TAG(278, 30000),
                                                  TAG(273, 0), TAG(279, 0)}}),
                  DT_FULL, "leaves out");
    write_raw("a.pgm", "P5 30000 30000 255\n", tiny, 8, 1, true);
    CHECK_REFUSED(grid_try_read("a.pgm"), DT_DAMAGED, "claims 30000 by 30000");
    write_raw("a.flt", "", tiny, 32, 3, false);
    write_text("a.hdr", "ncols 30000\nnrows 30000\n");
    CHECK_REFUSED(grid_try_read("a.flt"), DT_DAMAGED, "claims 30000 by 30000");
}

TEST(png_reads_with_every_filter_plain_or_interlaced_while_it_is_grey)
{
    for (unsigned i = 0; i < 8; i++) {
        test_context("case %u", i);
        write_png("a.png", grid_of(steps, 0, 0, 1, i == 7 ? 3 : 19, 23),
                  (png_recipe){
                      .bits = i % 2 ? 16 : 8, .channels = i / 2 % 2 ? 3 : 1, .interlaced = i / 4});
        CHECK_NEAR(grid_error(grid_read("a.png"), steps), 0, 0);
    }
    write_png("a.png", grid_of(steps, 0, 0, 1, 3, 2), (png_recipe){.bits = 8, .channels = 2});
    CHECK_TEXT(grid_text(grid_read("a.png")), "7 11 15 / nan 3 6");
    write_png("a.png", grid_of(steps, 0, 0, 1, 3, 2),
              (png_recipe){.bits = 8, .channels = 3, .tint = 1});
    CHECK_REFUSED(grid_try_read("a.png"), DT_UNSUPPORTED, "colour picture");
}

TEST(picture_takes_its_scale_and_spacing_from_options_or_a_world_file)
{
    write_raw("a.pgm", "P5\n# made up\n3 2\n65535\n", grid_of(steps, 0, 0, 1, 3, 2), 16, 1, true);
    const dtdb_raster *ready =
        grid_import("a.pgm", (dtdb_import){.file_spacing_m = 4, .z_scale = 0.5, .z_offset = 100});
    CHECK_TEXT(grid_text(ready), "103.5 105.5 107.5 / 100 101.5 103");
    CHECK(ready->spacing_x == 4 && ready->south_west.x == 0);
    heard();
    grid_import("a.pgm", (dtdb_import){0});
    CHECK_CONTAINS(heard(), "--pixel-size");

    write_text("b.pgm", "P2 3 2 15\n7 11 15\n0 3 6\n");
    write_text("b.pmw", "2\r\n0\r\n0\r\n-3\r\n500\r\n900\r\n");
    ready = grid_read("b.pgm");
    CHECK_TEXT(grid_text(ready), "7 11 15 / 0 3 6");
    CHECK(ready->south_west.x == 500 && ready->south_west.y == 897 && ready->spacing_y == 3);
}

TEST(dted_has_signs_voids_and_checksums)
{
    dtdb_raster *made = grid_of(signed_steps, 0, 0, 1, 3, 2);
    *grid_post(made, 1, 0) = NAN;
    *grid_post(made, 2, 0) = 8848;
    write_dted("a", made);
    const dtdb_raster *read = grid_read("a");
    CHECK_TEXT(grid_text(read), "-5300 -4900 -4500 / -6000 nan 8848");
    CHECK(read->south_west.x == -34 && read->south_west.y == -12 && read->epsg == 4326);
    CHECK_NEAR(read->spacing_x, 30 / 3600.0, 1e-15);
    RUN("printf x | dd of=a bs=1 seek=3453 conv=notrunc");
    CHECK_REFUSED(grid_try_read("a"), DT_DAMAGED, "column 1 is damaged");
}

TEST(srtm_tile_is_placed_by_its_name)
{
    dtdb_raster *made = grid_of(signed_steps, 0, 0, 1, 1201, 1201);
    *grid_post(made, 5, 5) = -32768;
    write_raw("s09w078.SRTMGL3.hgt", "", made, 16, 2, true);
    const dtdb_raster *read = grid_read("s09w078.SRTMGL3.hgt");
    dt_rect extent = dtdb_raster_extent(read);
    CHECK(extent.x0 == -78 && extent.y0 == -9 && extent.x1 == -77 && extent.y1 == -8);
    CHECK(*grid_post(read, 1, 0) == -5700 && dtdb_raster_statistics(read).voids == 1);
    RUN("head -c 2000000 s09* >N00E000.hgt && mv s09* hill.hgt");
    CHECK_REFUSED(grid_try_read("hill.hgt"), DT_INVALID, "position is in its name");
    CHECK_REFUSED(grid_try_read("N00E000.hgt"), DT_DAMAGED, "cut short");
}

TEST(raw_grid_reads_by_an_esri_or_an_envi_header)
{
    const dtdb_raster *made = grid_of(signed_steps, 100, 200, 2, 30, 20);
    write_raw("a.flt", "", made, 32, 3, true);
    write_text("a.hdr",
               "ncols 30\nnrows 20\nxllcorner 99\nyllcorner 199\ncellsize 2\nbyteorder MSBFIRST\n");
    write_raw("B.BIL", "", made, 16, 2, false);
    write_text(
        "B.HDR",
        "BYTEORDER I\nNROWS 20\nNCOLS 30\nNBITS 16\nULXMAP 100\nULYMAP 238\nXDIM 2\nYDIM 2\n");
    write_raw("c.bil", "skip", made, 64, 3, true);
    write_text(
        "c.bil.hdr",
        "ENVI\ndescription = {\n 2 lines\n of it}\nsamples = 30\nlines   = 20\nheader offset = 4\n"
        "data type = 5\nbyte order = 1\nmap info = {UTM, 1.5, 1.5, 100, 238,\n 2, 2, 7, South, "
        "WGS-84}\n");
    CHECK_NEAR(grid_error(grid_read("a.flt"), signed_steps), 0, 0);
    CHECK_NEAR(grid_error(grid_read("B.BIL"), signed_steps), 0, 0);
    CHECK_NEAR(grid_error(grid_read("c.bil"), signed_steps), 0, 0);
    CHECK_EQ(grid_read("c.bil")->epsg, 32707);

    write_text("B.HDR", "NROWS 20\nNCOLS 30\nNBITS 8\n");
    CHECK_REFUSED(grid_try_read("B.BIL"), DT_DAMAGED, "in 600 bytes, and the grid has 1200");
    RUN("rm a.hdr");
    CHECK_REFUSED(grid_try_read("a.flt"), DT_NOT_FOUND, "needs its .hdr");
}

TEST(native_grid_notices_any_changed_byte_and_a_later_version)
{
    grid_write(grid_of(steps, 0, 0, 1, 3, 2), "a.dtg");
    dt_buffer file = {0};
    CHECK_OK(dt_file_read("a.dtg", 1000, &file, &test_error));
    CHECK_EQ(file.size, 128 + 6 * 4 + 4);
    for (size_t i = 0; i < file.size; i++) {
        test_context("byte %zu", i);
        file.data[i] ^= 2;
        CHECK_OK(dt_file_write("b.dtg", file.data, file.size, &test_error));
        file.data[i] ^= 2;
        CHECK_STATUS(grid_try_read("b.dtg"), i < 12 ? DT_UNSUPPORTED : DT_DAMAGED);
        if (i == 11)
            CHECK_CONTAINS(test_error.message, "it has format 3");
    }
    dt_buffer_free(&file);
}
