/* DTDB configuration and data files. */
#include "support/grids.h"

#include <stdio.h>
#include <stdlib.h>

#define CLOCKWISE "p1_x 0\np1_y 0\np2_x 0\np2_y 20\np3_x 10\np3_y 20\np4_x 10\np4_y 0\n"

static void write_data(const char *path, int s, int t, const char *corners, const char *numbers)
{
    write_text(path, "DTDB_DATA_FILE\nnum_points_s %d\nnum_points_t %d\n%s%%\n%s\n", s, t, corners,
               numbers);
}

static dtdb *open_config(const char *settings)
{
    write_text("a.cfg", "DTDB_CONFIG_FILE\n%s", settings);
    dtdb *db;
    CHECK_OK(dtdb_open("a.cfg", listener(), &db, &test_error));
    return db;
}

static const char *faults_of(const char *settings)
{
    write_text("a.cfg", "DTDB_CONFIG_FILE\n%s", settings);
    dtdb_spec *spec;
    CHECK_STATUS(dtdb_spec_load("a.cfg", listener(), &spec, &test_error), DT_INVALID);
    CHECK(spec == NULL);
    return heard();
}

static float value_at(const dtdb *db, dtdb_layer_id layer, double x, double y)
{
    float value;
    CHECK_OK(dtdb_point(db, layer, x, y, &value));
    return value;
}

TEST(data_file_runs_fastest_from_p1_to_p2_for_every_order_of_corners)
{
    static const dt_point around[4] = {{0, 0}, {0, 20}, {10, 20}, {10, 0}};
    for (int order = 0; order < 8; order++) {
        test_context("order %d", order);
        dt_point p[4];
        char corners[256] = "", numbers[256] = "";
        for (int i = 0; i < 4; i++) {
            p[i] = around[(order + (order < 4 ? i : 4 - i)) % 4];
            sprintf(corners + strlen(corners), "p%d_x %g\np%d_y %g\n", i + 1, p[i].x, i + 1,
                    p[i].y);
        }
        int s = p[0].x == p[1].x ? 2 : 3, t = 5 - s;
        for (int i = 0; i < s; i++) {
            for (int j = 0; j < t; j++) {
                double x =
                    p[0].x + (p[3].x - p[0].x) * i / (s - 1) + (p[1].x - p[0].x) * j / (t - 1);
                double y =
                    p[0].y + (p[3].y - p[0].y) * i / (s - 1) + (p[1].y - p[0].y) * j / (t - 1);
                sprintf(numbers + strlen(numbers), "%g ", x / 10 + y);
            }
        }
        write_data("a.data", s, t, corners, numbers);
        CHECK_TEXT(grid_text(grid_read("a.data")), "20 21 / 10 11 / 0 1");
    }
}

TEST(data_file_may_give_x_y_and_z_and_they_must_be_in_place)
{
    write_data("a.data", 2, 2, CLOCKWISE, "0 0 1\n0 20 2\n10 0 3\n10 20 4");
    CHECK_TEXT(grid_text(grid_read("a.data")), "2 4 / 1 3");
    write_data("a.data", 2, 2, CLOCKWISE, "0 0 1\n10 0 3\n0 20 2\n10 20 4");
    CHECK_REFUSED(grid_try_read("a.data"), DT_DAMAGED,
                  "a.data:14: the post at 10, 0 belongs at 0, 20");
}

TEST(data_file_with_the_wrong_count_or_a_skewed_extent_is_refused)
{
    write_data("a.data", 2, 2, CLOCKWISE, "1 2 3");
    CHECK_REFUSED(grid_try_read("a.data"), DT_DAMAGED, "cut short: it has 3 numbers");
    write_data("a.data", 2, 2, CLOCKWISE, "1 2 3 4 5");
    CHECK_REFUSED(grid_try_read("a.data"), DT_DAMAGED, "it has 5 numbers");
    write_data("a.data", 2, 2, "p1_x 0\np1_y 0\np2_x 1\np2_y 9\np3_x 9\np3_y 9\np4_x 9\np4_y 0\n",
               "1 2 3 4");
    CHECK_REFUSED(grid_try_read("a.data"), DT_UNSUPPORTED, "upright rectangle");
}

TEST(config_in_the_reports_form_loads_each_attribute_at_its_own_resolution)
{
    RUN("mkdir 'my data'");
    write_data("my data/z.data", 2, 3, CLOCKWISE, "0 10 20 1 11 21");
    write_data("soil.data", 3, 2, CLOCKWISE, "1 1 2 2 3 3");
    dtdb *db = open_config("temporary_surface_rep uniform_nonrational_bicubic_Bspline\n"
                           "texture_scale_s 25.0\n" CLOCKWISE "number_of_attributes 3\n"
                           "elevation_data_file my data/z.data\n"
                           "elevation_surface_rep uniform_nonrational_bilinear_Bspline\n"
                           "attribute_key\t2\nattribute_name\tcohesion\ndata_file\tsoil.data\n"
                           "surface_rep\tstandard_triangle_mesh\n"
                           "attribute_key 1\nattribute_name soil_type\ndata_file soil.data\n"
                           "surface_rep bitmap\n");
    CHECK_TEXT(heard(), "");
    const dtdb_spec *spec = dtdb_describe(db);
    CHECK_EQ(spec->temporary_surface, DTDB_BICUBIC);
    CHECK(spec->texture_scale_s == 25 && spec->texture_scale_t == 1);
    CHECK_TEXT(spec->layers[1].name, "soil_type");
    CHECK(spec->layers[1].merge == DTDB_LATEST && spec->layers[1].columns == 3);
    CHECK(spec->layers[2].merge == DTDB_ADDITIVE && spec->layers[2].surface == DTDB_TRIANGLES);
    CHECK_NEAR(value_at(db, 0, 5, 15), 15.5, 1e-5);
    CHECK_NEAR(value_at(db, 1, 7.5, 3), 2, 0);
    CHECK_NEAR(value_at(db, 2, 7.5, 3), 2.5, 1e-5);
    dtdb_close(db);
}

TEST(config_that_leaves_elevation_out_of_its_count_loads_with_a_warning)
{
    dtdb_close(open_config(CLOCKWISE "number_of_attributes 1\nelevation_constant 0\n"
                                     "attribute_key 1\nattribute_name Thermal\nconstant 0\n"));
    CHECK_CONTAINS(heard(), "a.cfg:10: number_of_attributes should count the elevation");
}

TEST(config_takes_constants_spacings_limits_and_a_zone)
{
    dtdb *db = open_config(CLOCKWISE "elevation_constant 12.5\ndetail_spacing 0.5\nmax_tiles 99\n"
                                     "max_records 7\nutm_zone 33S\ngeoid_offset -31\n"
                                     "attribute_key 1\nattribute_name heat\nconstant 3\n"
                                     "merge latest\nfades 1\nattribute_detail_spacing 2\n"
                                     "attribute_key 2\nattribute_name loose\nconstant 0\n");
    const dtdb_spec *spec = dtdb_describe(db);
    CHECK(spec->max_tiles == 99 && spec->max_records == 7);
    CHECK(spec->placement.origin.lon == 15 && spec->placement.at.y == 1e7);
    CHECK(spec->placement.geoid_offset_m == -31);
    CHECK(spec->layers[1].fades && spec->layers[1].detail_spacing_m == 2);
    CHECK(spec->layers[0].detail_spacing_m == 0.5 && spec->layers[2].detail_spacing_m == 0.5);
    CHECK(value_at(db, 0, 10, 20) == 12.5 && value_at(db, 1, 1, 1) == 3);
    dtdb_close(db);
}

static double tilted(double x, double y)
{
    return (x - 500000) / 4 + (y - 4000000) / 8;
}

TEST(config_takes_the_extent_and_place_of_its_elevation_file_unless_it_gives_its_own)
{
    dtdb_raster *base = grid_of(tilted, 500000, 4000000, 2, 11, 6);
    base->placement = dt_placement_utm(11, false);
    grid_write(base, "base.dtg");
    dtdb *db = open_config("elevation_data_file base.dtg\n");
    const dtdb_spec *spec = dtdb_describe(db);
    CHECK(spec->extent.x1 == 500020 && spec->extent.y1 == 4000010);
    CHECK(spec->placement.origin.lon == -117);
    dtdb_close(db);

    db = open_config("elevation_data_file base.dtg\norigin 36.5 -122.25\n"
                     "p1_x 500004\np1_y 4000002\np2_x 500004\np2_y 4000007\n"
                     "p3_x 500010\np3_y 4000007\np4_x 500010\np4_y 4000002\n");
    dt_lat_lon corner =
        dt_placement_unproject(&dtdb_describe(db)->placement, (dt_point){500004, 4000002});
    CHECK_NEAR(corner.lat, 36.5, 1e-9);
    CHECK_NEAR(corner.lon, -122.25, 1e-9);
    CHECK_NEAR(value_at(db, 0, 500009, 4000007), 9 / 4.0 + 7 / 8.0, 1e-5);
    dtdb_close(db);
}

TEST(export_is_labelled_with_the_elevation_files_own_system_until_it_is_moved)
{
    dtdb_raster *base = grid_of(tilted, 500000, 4000000, 2, 3, 3);
    base->epsg = 3035;
    grid_write(base, "base.tif");
    for (int moved = 0; moved < 2; moved++) {
        dtdb *db = open_config(moved ? "elevation_data_file base.tif\norigin 1 2"
                                     : "elevation_data_file base.tif");
        dtdb_raster sample;
        CHECK_OK(dtdb_raster_sample(db, &(dtdb_sampling){0}, NULL, &sample, &test_error));
        grid_write(&sample, "out.tif");
        CHECK_EQ(grid_read("out.tif")->epsg, moved ? 0 : 3035);
        dtdb_raster_free(&sample);
        dtdb_close(db);
    }
}

TEST(config_lays_a_class_map_of_another_extent_cell_for_cell)
{
    write_text("soil.asc",
               "ncols 3\nnrows 2\nxllcorner -5\nyllcorner 0\ncellsize 5\n1 2 9\n3 4 7\n");
    dtdb *db = open_config(CLOCKWISE "elevation_constant 0\nattribute_key 1\nattribute_name soil\n"
                                     "data_file soil.asc\nsurface_rep bitmap\nvoid_value 5\n");
    CHECK(value_at(db, 1, 0.1, 0.1) == 4 && value_at(db, 1, 4.9, 4.9) == 4);
    CHECK(value_at(db, 1, 5.1, 4.9) == 7 && value_at(db, 1, 4.9, 5.1) == 2);
    CHECK(value_at(db, 1, 10, 9.9) == 9 && value_at(db, 1, 5, 10.1) == 5);
    dtdb_close(db);
}

TEST(config_keeps_the_edges_of_a_class_map_that_is_out_of_step_with_the_extent)
{
    write_text("soil.asc",
               "ncols 2\nnrows 3\nxllcorner -4\nyllcorner -1\ncellsize 8\n1 2\n3 4\n5 6\n");
    dtdb *db = open_config(CLOCKWISE "elevation_constant 0\nattribute_key 1\nattribute_name soil\n"
                                     "data_file soil.asc\nsurface_rep bitmap\n");
    CHECK(value_at(db, 1, 3.75, 6.75) == 5 && value_at(db, 1, 4.25, 7.25) == 4);
    CHECK(value_at(db, 1, 3.75, 15.25) == 1 && value_at(db, 1, 10, 20) == 2);
    dtdb_close(db);
}

TEST(config_reports_every_fault_by_line)
{
    const char *faults = faults_of("elevation_data_file absent.tif\n" /* line 2 */
                                   "detail_spacng 1\nconstant 4\nutm_zone 33T\np1_x 0\n"
                                   "attribute_key 1\nattribute_name a\nconstant 0\n" /* 7 to 9 */
                                   "merge additive\nfades 1\nsurface_rep cubic\n"
                                   "attribute_key 1\nattribute_name A\n" /* 13, 14 */
                                   "attribute_key 9\nconstant 1\nconstant 2\n"
                                   "number_of_attributes 7\n");
    static const char *const expected[] = {":2: cannot open absent.tif",
                                           ":3: unknown setting \"detail_spacng\"; did you mean",
                                           ":4: constant: it must follow an attribute_key",
                                           ":5: utm_zone: \"33T\" is not a zone",
                                           ":6: the extent lacks p1_y",
                                           ":11: only a layer with \"merge latest\" may fade",
                                           ":12: surface_rep: \"cubic\" is not one of",
                                           ":13: attribute_key 1 was used on line 7",
                                           ":13: give either data_file or constant",
                                           ":14: the name \"A\" was used on line 8",
                                           ":15: this attribute has no attribute_name",
                                           ":15: attribute_key 9 leaves a gap",
                                           ":17: constant: this attribute has it on line 16",
                                           ":18: number_of_attributes is 7"};
    for (size_t i = 0; i < DT_COUNT(expected); i++)
        CHECK_CONTAINS(faults, expected[i]);
    CHECK_CONTAINS(faults_of("elevation_constant 1\n"), ":2: elevation_constant needs an extent");
    CHECK_CONTAINS(faults_of(""), "give either elevation_data_file or elevation_constant");
}

TEST(config_sample_loads_with_its_five_layers)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/config/dtdb.cfg", getenv("DT_SOURCE"));
    dtdb_spec *spec;
    CHECK_OK(dtdb_spec_load(path, listener(), &spec, &test_error));
    CHECK_TEXT(heard(), "");
    CHECK(spec->layer_count == 5 && spec->layers[4].fades && dt_placement_is_set(&spec->placement));
    dtdb_spec_free(spec);
}

TEST(written_layer_reads_back_with_its_change_under_every_surface)
{
    write_data("z.data", 2, 3, CLOCKWISE, "0 10 80 1 11 21.1");
    static const char *const surfaces[] = {"bilinear", "bicubic", "triangles", "bitmap"};
    for (size_t i = 0; i < 2 * DT_COUNT(surfaces); i++) {
        char settings[128];
        snprintf(settings, sizeof settings,
                 "elevation_data_file z.data\nelevation_surface_rep %s\n", surfaces[i / 2]);
        test_context("%s", settings);
        dtdb *db = open_config(settings);
        dtdb_patch patch = {.operation = DTDB_ADD, .window = {1, 0, 1, 1}, .constant = -0.5F};
        CHECK_OK(dtdb_apply(db, &(dtdb_update){.patches = &patch, .patch_count = 1}, &test_error));
        CHECK_OK(dtdb_write(db, DTDB_ELEVATION, "out.data", i % 2, &test_error));
        CHECK_CONTAINS(read_text("out.data"), i % 2 ? "%\n0 10 80\n" : "%\n0 0 0\n0 10 10\n");
        CHECK_TEXT(grid_text(grid_read("out.data")), "80 21.1 / 10 11 / 0 0.5");
        dtdb_close(db);
    }
}
