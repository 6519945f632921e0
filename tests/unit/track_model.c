/* Sinkage, the shape of ruts, the table of vehicles, and track.cfg. */
#include "support/ground.h"
#include "support/shell.h"

#include "dtr/track/canvas.h"
#include "dtr/track/settings.h"
#include "util/hash.h"
#include "util/pose.h"

#define SIDE 161 /* posts, over 40 m */

static const dt_soil *soil_named(const char *name)
{
    static dt_soils *soils;
    const dt_soil *soil;
    if (!soils)
        CHECK_OK(dt_soils_load(NULL, NULL, &soils, &test_error));
    CHECK_OK(dt_soils_find(soils, name, &soil, &test_error));
    return soil;
}

/* Worked out apart from this code, from Wong's dry sand, sandy loam, clayey soil and snow. */
TEST(a_plate_and_a_wheel_sink_as_bekker_and_wong_say)
{
    const struct {
        const char *soil;
        double plate_mm, wheel_mm;
    } cases[] = {{"SP", 44.56, 89.0}, {"SM", 7.52, 33.9}, {"SC", 4.61, 33.0}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        const dt_soil *soil = soil_named(cases[i].soil);
        CHECK_NEAR(1000 * dt_plate_sinkage_m(soil, 0.3, 50), cases[i].plate_mm, 0.01);
        CHECK_NEAR(1000 * dt_wheel_sinkage_m(soil, 0.3, 0.94, 5.886), cases[i].wheel_mm, 0.1);
    }
    const dt_soil snow = {.bekker_n = 1.6, .bekker_kc = 4.37, .bekker_kphi = 196.72};
    CHECK_NEAR(1000 * dt_plate_sinkage_m(&snow, 0.3, 50), 406.3, 0.1);
    CHECK_NEAR(dt_plate_sinkage_m(soil_named("ROCK"), 0.3, 5000), 0, 0);
    CHECK_NEAR(dt_wheel_sinkage_m(soil_named("ROCK"), 0.3, 1, 500), 0, 0);
}

/* ---- Ruts on a database ---- */

enum {
    COMPACTION = 1,
    TEMPERATURE = 2
};

static const dt_rut clay_rut = {.width_m = 0.75,
                                .berm_width_m = 0.4,
                                .depth_m = 0.1,
                                .deepest_m = 0.45,
                                .packs = 0.4,
                                .passes = 3};

static dtdb *field(uint32_t layer_count, double spacing_m)
{
    const dtdb_layer layers[] = {
        {"elevation", .detail_spacing_m = spacing_m},
        {"compaction", .merge = DTDB_LATEST},
        {"temperature", .merge = DTDB_LATEST, .fades = true},
    };
    return ground_create(ground_spec((dt_rect){0, 0, 40, 40}, layers, layer_count));
}

/* The passes go in one update. */
static void drive(dtdb *db, const dt_rut *rut, const dt_point *path, size_t count, int passes)
{
    dt_canvas canvas = {0};
    dt_canvas_bind(&canvas, db, NULL);
    bool marked = false;
    for (int pass = 0; pass < passes; pass++) {
        for (size_t i = 1; i < count; i++) {
            const dt_rut_stroke stroke = {path[i - 1], path[i], path[i > 1 ? i - 2 : 0]};
            CHECK_OK(dt_canvas_stroke(&canvas, rut, 12, &stroke, &marked, &test_error));
        }
    }
    dtdb_update update;
    CHECK_OK(dt_canvas_take(&canvas, &update, &test_error));
    CHECK_EQ(update.patch_count > 0, marked);
    if (marked)
        CHECK_OK(dtdb_apply(db, &update, &test_error));
    dt_canvas_free(&canvas);
}

static double sum_of(const dtdb *db, dtdb_layer_id layer, double *lowest)
{
    static float values[SIDE * SIDE];
    const dtdb_window_output read = {layer, DTDB_VALUE, {0, 0, SIDE, SIDE}, values};
    CHECK_OK(dtdb_window_read(db, &read, 1, NULL, &test_error));
    double sum = 0;
    for (size_t i = 0; i < DT_COUNT(values); i++) {
        sum += values[i];
        if (lowest)
            *lowest = fmin(*lowest, values[i]);
    }
    return sum;
}

static const dt_point eastward[] = {{5, 20}, {7.1, 20}, {9, 20}, {12.3, 20}};

TEST(a_rut_is_as_deep_as_the_sinkage_and_has_berms_compaction_and_heat)
{
    dtdb *db = field(3, 0.25);
    drive(db, &clay_rut, eastward, 4, 1);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20), -0.1, 0.0002);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20.25), -0.1, 0.0002);
    CHECK(ground_at(db, DTDB_ELEVATION, 9, 20.75) > 0.02);
    CHECK(ground_at(db, DTDB_ELEVATION, 9, 19.25) > 0.02);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 21.25), 0, 0);
    CHECK_NEAR(ground_at(db, COMPACTION, 9, 20), 0.04, 0.0001);
    CHECK_NEAR(ground_at(db, TEMPERATURE, 9, 20), 12, 0);
    CHECK_NEAR(ground_at(db, TEMPERATURE, 9, 20.75), 0, 0);
    dtdb_close(db);
}

TEST(eight_passes_double_a_rut_and_no_number_takes_it_past_the_hull)
{
    for (uint32_t layers = 1; layers <= 3; layers += 2) {
        test_context("with %u layers", layers);
        dtdb *db = field(layers, 0.25);
        drive(db, &clay_rut, eastward, 4, 5);
        for (int pass = 5; pass < 8; pass++)
            drive(db, &clay_rut, eastward, 4, 1);
        CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20), -0.2, 0.001);
        drive(db, &clay_rut, eastward, 4, 200);
        CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20), -0.45, 0.01);
        dtdb_close(db);
    }
}

TEST(a_rut_is_pressed_once_all_along_any_path_however_it_is_cut)
{
    uint64_t random = test_seed();
    for (int trial = 0; trial < 60; trial++) {
        test_context("trial %d", trial);
        dt_point path[16] = {{20, 20}};
        double heading = dt_random_between(&random, 0, 2 * DT_PI), length_m = 0;
        double bend = dt_random_between(&random, -0.15, 0.15);
        for (size_t i = 1; i < DT_COUNT(path); i++) {
            double step_m = dt_random_between(&random, 0.4, 1.2);
            path[i] = dt_point_plus(path[i - 1], step_m, (dt_point){sin(heading), cos(heading)});
            heading += bend;
            length_m += step_m;
        }
        dtdb *db = field(3, 0.25);
        drive(db, &clay_rut, path, DT_COUNT(path), 1);
        for (size_t i = 1; i + 1 < DT_COUNT(path); i++)
            CHECK(ground_at(db, DTDB_ELEVATION, path[i].x, path[i].y) < -0.085);
        double lowest = 0;
        sum_of(db, DTDB_ELEVATION, &lowest);
        CHECK_NEAR(lowest, -0.1, 0.0002);
        CHECK_NEAR(sum_of(db, COMPACTION, NULL) / 16 / (0.04 * 0.75 * length_m), 1, 0.03);
        dtdb_close(db);
    }
}

TEST(ruts_keep_volume_less_compaction_to_the_unit_on_any_grid_and_over_the_edge)
{
    uint64_t random = test_seed();
    for (int trial = 0; trial < 60; trial++) {
        test_context("trial %d", trial);
        dtdb *db = field(3, (double[]){0.25, 0.4, 1, 4}[trial % 4]);
        for (int vehicle = 0; vehicle < 4; vehicle++) {
            dt_rut rut = clay_rut;
            rut.width_m = dt_random_between(&random, 0.1, 1);
            rut.packs = dt_random_between(&random, 0.05, 1);
            dt_point path[6];
            for (size_t i = 0; i < DT_COUNT(path); i++)
                path[i] = (dt_point){dt_random_between(&random, -4, 12),
                                     dt_random_between(&random, 30, 44)};
            drive(db, &rut, path, DT_COUNT(path), 2);
        }
        CHECK(sum_of(db, COMPACTION, NULL) > 0);
        CHECK_NEAR(sum_of(db, DTDB_ELEVATION, NULL) + sum_of(db, COMPACTION, NULL), 0, 0);
        dtdb_close(db);
    }
}

TEST(a_ruts_heat_cools_nothing_that_is_hotter)
{
    dtdb *db = field(3, 0.25);
    CHECK_OK(ground_patch(db, (dtdb_patch){TEMPERATURE, DTDB_SET, {36, 80, 1, 1}, .constant = 80}));
    drive(db, &clay_rut, eastward, 4, 1);
    CHECK_NEAR(ground_at(db, TEMPERATURE, 9, 20), 80, 0);
    dtdb_close(db);
}

/* ---- Files ---- */

static double mass_of(const dt_chassis_table *table, const char *name)
{
    dt_dis_type type;
    CHECK_OK(dt_dis_type_parse(name, &type, &test_error));
    const dt_chassis *chassis = dt_chassis_of(table, type);
    return chassis ? chassis->mass_kg : 0;
}

#define COLUMNS "type gear mass_kg length_m width_m gauge_m tread_m contact_m axles clear_m\n"

TEST(a_vehicle_is_found_by_its_type_and_then_by_its_category)
{
    write_text("v.txt", COLUMNS "1.1.*.1 tracks 2 7 3 2 1 4 0 1\n1.1 wheels 1 7 3 2 1 1 2 1\n"
                                "m1 tracks 4 7 3 2 1 4 0 1\n1.1.78.1 tracks 3 7 3 2 1 4 0 1\n");
    dt_chassis_table *table;
    CHECK_OK(dt_chassis_table_load("v.txt", NULL, &table, &test_error));
    CHECK_EQ(mass_of(table, "m1a2"), 4);
    CHECK_EQ(mass_of(table, "1.1.78.1.3"), 3);
    CHECK_EQ(mass_of(table, "t72"), 2);
    CHECK_EQ(mass_of(table, "hmmwv"), 1);
    CHECK_EQ(mass_of(table, "f16"), 0);
    dt_chassis_table_free(table);
}

TEST(a_fault_in_the_table_of_vehicles_is_named_by_line)
{
    const char *const cases[][2] = {
        {"1.*.225 tracks 2 7 3 2 1 4 0 1", "v.txt:2: type: * stands only for the country"},
        {"1.1.2* tracks 2 7 3 2 1 4 0 1", "* stands only for the country"},
        {"1.1 skids 2 7 3 2 1 4 0 1", "is not one of tracks, wheels, feet"},
        {"1.1 wheels 2 7 3 2 1 4 0 1", "needs at least 1"},
        {"1.1 tracks 2 7 3 2 0 4 0 1", "tread_m: 0 is out of range"},
        {"1.1 feet 2 7 3 2 1 4 0 1\n1.1 feet 2 7 3 2 1 4 0 1", "v.txt:3: this type has a row"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dt_chassis_table *table;
        write_text("v.txt", COLUMNS "%s\n", cases[i][0]);
        CHECK_REFUSED(dt_chassis_table_load("v.txt", NULL, &table, &test_error), DT_INVALID,
                      cases[i][1]);
    }
}

#define SET_OF(name) "totalVehicles 1\nvehicleID " name "\ntrackPoints 2\n"
#define TWO_POINTS "sideOffset 2.2\nforwardOffset 0.0\nsideOffset -2.2\nforwardOffset 0.5\n"

TEST(the_reports_track_cfg_gives_its_fixed_profiles)
{
    write_text(
        "track.cfg",
        "TRACK_CONFIG_FILE\nxResolution 1.0\nyResolution 1.0\ndatasetTotal 2\nattribute 0\n" SET_OF(
            "TANK") TWO_POINTS
        "depressionWidth 1.2\nbermWidth 1.0\nidealDepth 1.0\n" SET_OF("BREACHER") TWO_POINTS
        "depressionWidth 1.0\nbermWidth 0.0\nidealDepth 1.0\n");
    dt_rut_settings settings;
    CHECK_OK(dt_rut_settings_load("track.cfg", NULL, &settings, &test_error));
    const dt_data_set *tank = dt_data_set_of(&settings, (dt_dis_type){1, 1, 225, 1, 1, 2, 0});
    const dt_data_set *breacher = dt_data_set_of(&settings, (dt_dis_type){1, 1, 225, 3, 9, 0, 0});
    CHECK(tank && breacher && !settings.use_table);
    CHECK(!dt_data_set_of(&settings, (dt_dis_type){1, 1, 222, 1, 1, 0, 0}));
    CHECK(tank->point_count == 2 && tank->points[1].x == -2.2 && tank->points[1].y == 0.5);

    /* Equations 67 and 69. */
    dtdb *db = field(3, 0.25);
    drive(db, &tank->rut, eastward, 4, 1);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20.5), -1, 0);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 21), 0.6, 0.0001);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 21.75), 0, 0);
    drive(db, &breacher->rut, eastward, 4, 1);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20), -2, 0);
    CHECK_NEAR(ground_at(db, DTDB_ELEVATION, 9, 20.5), -1, 0);
    dtdb_close(db);
    dt_rut_settings_free(&settings);
}

TEST(a_fault_in_track_cfg_is_named_by_line)
{
    const char *const cases[][2] = {
        {"vehicleID TANK", "track.cfg:2: vehicleID: begin its data set"},
        {SET_OF("TANKS"), "track.cfg:3: vehicleID"},
        {SET_OF("TANK") "sideOffset 1", "track.cfg:2: this data set needs trackPoints"},
        {SET_OF("TANK") TWO_POINTS, "needs depressionWidth and idealDepth"},
        {"idealDepth 1", "needs totalVehicles"},
        {"datasetTotal 2", "begins 0 data sets"},
        {"store_share 80", "out of range"},
        {"vehicles nowhere.txt", "nowhere.txt"},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dt_rut_settings settings;
        write_text("track.cfg", "TRACK_CONFIG_FILE\n%s\n", cases[i][0]);
        CHECK(dt_rut_settings_load("track.cfg", NULL, &settings, &test_error) != DT_OK);
        CHECK_CONTAINS(test_error.message, cases[i][1]);
        dt_rut_settings_free(&settings);
    }
}
