/* Grids in text, as programs write them and people edit them. */
#include "support/grids.h"

#include "util/file.h"
#include "util/hash.h"

#include <stdlib.h>

#define HEAD "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n"

static const dtdb_raster *typed(const char *text)
{
    test_context("%.200s", text);
    write_text("grid", "%s", text);
    return grid_read("grid");
}

static dt_status try_typed(const char *text)
{
    write_text("grid", "%s", text);
    return grid_try_read("grid");
}

static void check_sample(const dtdb_raster *raster)
{
    CHECK_TEXT(grid_text(raster), "1 2 3.5 / 4 nan -6");
    CHECK(raster->south_west.x == 105 && raster->south_west.y == 205);
    CHECK(raster->spacing_x == 10 && raster->spacing_y == 10);
}

TEST(esri_ascii_reads_alike_however_it_was_saved)
{
    static const char *const forms[] = {
        HEAD "NODATA_value -9999\n1 2 3.5\n4 -9999 -6\n",
        HEAD "1 2 3.5 4 nan -6",
        HEAD "nodata_value null\n\n  +1\n2.\n35e-1\n4\nnull\n-0006\n\n\x1A",
        "\xEF\xBB\xBF# a survey\r\nNROWS\t2\r\nNCols = 3 # across\r\nXLLCENTER 105\r\nyllcenter: "
        "205\r\n"
        "dx 10\r\ndy 10\r\n1\t2\t3.5 # north\r\n4\t-1.#QNAN\t-6\r\n",
        "ncols 3\rnrows 2\rxllcorner 0,1E+03\ryllcorner 200\rcellsize ,1E+02\r1 2 3,5\r4 * -6\r",
    };
    for (size_t i = 0; i < DT_COUNT(forms); i++)
        check_sample(typed(forms[i]));

    dt_buffer wide = {0};
    dt_put_u16(&wide, 0xFFFE);
    for (const char *at = forms[0]; *at; at++)
        dt_put_u16(&wide, (uint16_t)(*at << 8));
    CHECK_OK(dt_file_write("wide", wide.data, wide.size, &test_error));
    dt_buffer_free(&wide);
    check_sample(grid_read("wide"));
}

TEST(nodata_marker_is_a_void_however_it_was_rounded)
{
    check_sample(typed(HEAD "nodata_value -9999.9\n1 2 3.5 4 -9999.900390625 -6"));
    check_sample(typed(HEAD "nodata_value -3.40282e+38\n1 2 3.5 4 -3.4028234663852886e+38 -6"));
    check_sample(typed(HEAD "nodata_value -1.7976931348623157e+308\n1 2 3.5 4 -1.797693e308 -6"));
    check_sample(typed(HEAD "nodata_value 2147483647\n1 2 3.5 4 2147483648 -6"));
}

TEST(esri_ascii_faults_name_their_line_and_cause)
{
    CHECK_REFUSED(try_typed(HEAD "1 2 3\n4 5x 6\n"), DT_DAMAGED, "grid:7: \"5x\" is not a number");
    CHECK_REFUSED(try_typed(HEAD "1 2 3\n4 5\n"), DT_DAMAGED, "cut short: it has 5 values");
    CHECK_REFUSED(try_typed(HEAD "1 2 3\n4 5 6\n7\n"), DT_DAMAGED, "grid:8: it has more values");
    CHECK_REFUSED(try_typed(HEAD "nodata_valeu 0\n1 2 3 4 5 6"), DT_DAMAGED,
                  "grid:6: unknown heading \"nodata_valeu\"; did you mean");
    CHECK_REFUSED(try_typed(HEAD "cellsize 5\n1 2 3 4 5 6"), DT_DAMAGED,
                  "grid:6: cellsize is given twice");
    CHECK_REFUSED(try_typed("ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\n5"), DT_DAMAGED,
                  "gives no cellsize");
    CHECK_REFUSED(try_typed("ncols 30000\nnrows 30000\nxllcorner 0\nyllcorner 0\ncellsize 1\n5"),
                  DT_DAMAGED, "claims 30000 by 30000 posts");
    CHECK_REFUSED(try_typed(""), DT_DAMAGED, "grid: the file is empty");
}

static double level(double x, double y)
{
    return 0 * (x + y);
}

TEST(text_numbers_of_any_length_round_as_the_c_library_rounds_them)
{
    enum {
        COUNT = 40000
    };
    static float expected[COUNT];
    uint64_t random = test_seed();
    FILE *file = fopen("a.asc", "w");
    CHECK(file);
    fprintf(file, "ncols %d\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n", COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        float near = (float)(dt_random_between(&random, -1, 1) *
                             pow(10, dt_random_between(&random, -6, 17)));
        double value = i % 2 ? near : ((double)near + nextafterf(near, INFINITY)) / 2;
        char word[80];
        snprintf(word, sizeof word, "%.*f", (int)dt_random_below(&random, 30), value);
        expected[i] = (float)strtod(word, NULL);
        fprintf(file, "%s\n", word);
    }
    fclose(file);
    const dtdb_raster *read = grid_read("a.asc");
    for (size_t i = 0; i < COUNT; i++)
        CHECK_NEAR(read->posts[i], expected[i], 0);
}

TEST(every_exact_format_gives_back_the_same_floats_in_the_same_place)
{
    uint64_t random = test_seed();
    dtdb_raster *made = grid_of(level, 564425.05, 146425.1, 0.05, 61, 47);
    made->placement = dt_placement_origin((dt_lat_lon){36.002, -122.9885}, made->south_west);
    for (size_t i = 0; i < (size_t)61 * 47; i++)
        made->posts[i] = (float)(dt_random_between(&random, -1, 1) *
                                 pow(10, dt_random_between(&random, -12, 12)));
    made->posts[100] = NAN;
    made->posts[101] = -9999;
    static const char *const paths[] = {"a.dtg", "b.tif", "c.asc", "d.xyz", "e.data", "f.TIFF"};
    for (size_t i = 0; i < DT_COUNT(paths); i++) {
        test_context("%s", paths[i]);
        grid_write(made, paths[i]);
        const dtdb_raster *read = grid_read(paths[i]);
        CHECK(read->columns == 61 && read->rows == 47);
        for (size_t j = 0; j < (size_t)61 * 47; j++)
            CHECK(j == 100 ? isnan(read->posts[j]) : read->posts[j] == made->posts[j]);
        CHECK_NEAR(dtdb_raster_extent(read).x1, 564428.05, 1e-8);
        CHECK_NEAR(read->south_west.y, 146425.1, 1e-8);
        dt_lat_lon place;
        CHECK(dtdb_raster_locate(read, read->south_west, &place));
        CHECK_NEAR(place.lat, 36.002, 1e-10);
        CHECK_NEAR(place.lon, -122.9885, 1e-10);
    }
}

TEST(xyz_reads_in_any_order_with_any_heading_and_separator)
{
    static const char *const forms[] = {
        "105 215 1\n115 215 2\n125 215 3.5\n105 205 4\n125 205 -6\n",
        "x,y,z\r\n125,205,-6\r\n105,215,1\r\n125,215,3.5\r\n115,205,\r\n105,205,4\r\n115,215,2\r\n,"
        ",\r\n",
        "Survey of 3 May\n\nId;Northing (m);Easting (m);Height "
        "(m)\n1;215;105;1\n2;215;115;2\n3;215;125;3,5\n4;205;105;4\n5;205;125;-6",
        "# Y X Z\n215\t105 1\n215 115\t2\n215 125 3,5 # a note\n\n205 105 4\n205 125 -6\n205 125 "
        "-6\n",
        "\"X\",\"Y\",\"Z\"\n\"105\",\"215\",\"1\"\n115, 215, 2\n125 ,215 "
        ",\"3,5\"\n105,205,4\n125,205,-6\n",
        "105\t215\t1\n115\t215\t2\n125\t215\t3.5\n105\t205\t4\n115\t205\t\n125\t205\t-6\n",
        "105, 215, 1\n115, 215, 2\n125, 215, 3.5\n105, 205, 4\n115, 205, NaN\n125, 205, -6\n",
    };
    for (size_t i = 0; i < DT_COUNT(forms); i++)
        check_sample(typed(forms[i]));
    CHECK_TEXT(heard(), "");
}

TEST(xyz_finds_its_grid_through_rounded_coordinates_and_missing_columns)
{
    FILE *file = fopen("a.xyz", "w");
    CHECK(file);
    fputs("lat lon elevation\n", file);
    for (int i = 0; i < 1200; i++)
        for (int j = 0; j < 3 && (i < 500 || i > 900); j++)
            fprintf(file, "%.6f %.6f %d\n", 45 + j / 3600.0, 7 + i / 3600.0, i);
    fclose(file);
    const dtdb_raster *read = grid_read("a.xyz");
    CHECK(read->columns == 1200 && read->rows == 3 && read->axes == DTDB_DEGREES);
    CHECK(*grid_post(read, 1100, 2) == 1100 && isnan(*grid_post(read, 700, 0)));
    CHECK_CONTAINS(heard(), "look like longitude and latitude");
}

TEST(xyz_that_is_no_grid_is_refused)
{
    CHECK_REFUSED(try_typed("0 0 1\n1.37 5.2 2\n9.11 2.05 3\n4.4 7.93 4\n"), DT_UNSUPPORTED,
                  "gdal_grid");
    CHECK_REFUSED(try_typed("0 0 1\n1 0 2\n0 1 3\n1 0 4\n"), DT_DAMAGED, "grid:4: the point 1, 0");
    CHECK_REFUSED(try_typed("0 0 1\n1 0 2\n0 1 3\n1 1"), DT_DAMAGED,
                  "grid:4: \"1 1\" is not x, y and z");
    CHECK_REFUSED(try_typed("0 0 1\n1 0 2\n"), DT_DAMAGED, "one line");
    CHECK_REFUSED(try_typed("x,y,z\nca. 0,0,1\n1,0,2\n0,1,3\n1,1,4\n"), DT_DAMAGED, "grid:2: ");
    CHECK_REFUSED(try_typed("x,y,z\n\"1,000.5\",0,1\n"), DT_UNSUPPORTED, "thousands marks");
}

TEST(prj_of_any_dialect_places_a_transverse_mercator_grid_in_feet)
{
    static const char *const dialects[] = {
        "PROJCS[\"a [b]\",GEOGCS[\"n\",DATUM[\"d\",SPHEROID[\"GRS_1980\",6378137.0,298.257222101]],"
        "UNIT[\"Degree\",0.0174532925199433]],PROJECTION[\"Transverse_Mercator\"],"
        "PARAMETER[\"False_Easting\",1000],PARAMETER[\"Central_Meridian\",-74.5],"
        "PARAMETER[\"Scale_Factor\",0.9999],PARAMETER[\"Latitude_Of_Origin\",38.5],UNIT[\"Foot\",0."
        "3048]]",
        "PROJCRS[\"a\",\n BASEGEOGCRS[\"n\",DATUM[\"d\",ELLIPSOID[\"GRS "
        "1980\",6378137,298.257222101,LENGTHUNIT[\"metre\",1]]]],\n"
        " CONVERSION[\"c\",METHOD[\"Transverse Mercator\",ID[\"EPSG\",9807]],\n"
        "  PARAMETER[\"Latitude of natural "
        "origin\",38.5,ANGLEUNIT[\"degree\",0.0174532925199433]],\n"
        "  PARAMETER[\"Longitude of natural origin\",-74.5],PARAMETER[\"Scale factor at natural "
        "origin\",0.9999],\n"
        "  PARAMETER[\"False easting\",304.8,LENGTHUNIT[\"metre\",1]]],\n"
        " CS[Cartesian,2],AXIS[\"easting (X)\",east,LENGTHUNIT[\"foot\",0.3048]]]"};
    write_text("a.asc",
               "ncols 2\nnrows 2\nxllcenter 1000\nyllcenter 0\ncellsize 10\n100 100 100 100");
    for (size_t i = 0; i < DT_COUNT(dialects); i++) {
        write_text("a.prj", "%s", dialects[i]);
        const dtdb_raster *ready = grid_import("a.asc", (dtdb_import){0});
        CHECK_CONTAINS(heard(), "its heights are taken as feet");
        CHECK_NEAR(ready->spacing_x, 3.048, 1e-12);
        CHECK_NEAR(ready->posts[0], 30.48, 1e-5);
        dt_lat_lon place = dt_placement_unproject(&ready->placement, ready->south_west);
        CHECK_NEAR(place.lat, 38.5, 1e-9);
        CHECK_NEAR(place.lon, -74.5, 1e-9);
    }
    write_text("a.prj", "Projection UTM\nZone 12\nDatum NAD83\nZunits FEET\nUnits METERS\n");
    CHECK(grid_read("a.asc")->placement.origin.lon == -111 &&
          grid_read("a.asc")->z_unit_m == 0.3048);
    write_text("a.prj", "%.200s", dialects[0]);
    CHECK_REFUSED(grid_try_read("a.asc"), DT_DAMAGED, "a.prj: it names no coordinate system");
}

TEST(writing_leaves_another_files_prj_alone_and_removes_its_own_old_one)
{
    dtdb_raster *made = grid_of(level, 500000, 0, 1, 2, 2);
    made->placement = dt_placement_utm(1, false);
    grid_write(made, "a.asc");
    made->placement = dt_placement_utm(2, false);
    grid_write(made, "a.xyz");
    CHECK_CONTAINS(heard(), "a.prj describes another file");
    CHECK(grid_read("a.asc")->epsg == 32601 && grid_read("a.xyz")->epsg == 32602);

    grid_write(made, "b.asc");
    made->placement = (dt_placement){0};
    grid_write(made, "b.asc");
    CHECK(!file_exists("b.prj"));
}
