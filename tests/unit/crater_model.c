#include "support/shell.h"

#include "dtr/crater/patches.h"
#include "dtr/crater/settings.h"
#include "util/hash.h"
#include "util/placement.h"

#include <stdlib.h>

typedef struct dug {
    dt_grid grid;
    float *elevation, *loose;
    size_t posts;
    double volume_m3;
} dug;

/* On the posts within reach of a terrain that runs from (0, 0) to (size, size). */
static dug dig(const dt_crater *crater, double spacing_m, double size_m)
{
    dt_rect reach = dt_crater_reach(crater, spacing_m);
    double column = ceil(fmax(0, reach.x0) / spacing_m), row = ceil(fmax(0, reach.y0) / spacing_m);
    dug d = {.grid = {{column * spacing_m, row * spacing_m},
                      spacing_m,
                      (uint32_t)(floor(fmin(size_m, reach.x1) / spacing_m) - column + 1),
                      (uint32_t)(floor(fmin(size_m, reach.y1) / spacing_m) - row + 1)}};
    d.posts = (size_t)d.grid.columns * d.grid.rows;
    d.elevation = calloc(2 * d.posts + 1, sizeof(float));
    CHECK(d.elevation);
    d.loose = d.elevation + d.posts;
    d.volume_m3 = dt_crater_dig(crater, &d.grid, d.elevation, d.loose);
    return d;
}

static size_t post_at(const dug *d, double x, double y)
{
    return (size_t)lround((y - d->grid.south_west.y) / d->grid.spacing_m) * d->grid.columns +
           (size_t)lround((x - d->grid.south_west.x) / d->grid.spacing_m);
}

TEST(a_crater_has_kinney_and_grahams_size_and_eight_times_the_charge_doubles_it)
{
    for (int doublings = 0; doublings < 3; doublings++) {
        double scale = 1 << doublings;
        dt_crater crater = dt_crater_from_charge((dt_point){50, 50}, 125 * pow(8, doublings), 0.8);
        dug d = dig(&crater, 0.1, 100);
        CHECK_NEAR(d.elevation[post_at(&d, 50, 50)], -1 * scale, 0.002);
        CHECK_NEAR(d.elevation[post_at(&d, 50 + scale, 50)], -0.75 * scale, 0.002);
        CHECK(d.elevation[post_at(&d, 50, 50 + 2 * scale - 0.1)] < 0);
        CHECK(d.elevation[post_at(&d, 50, 50 + 2 * scale + 0.1)] > 0);
        CHECK_NEAR(d.volume_m3, 2 * DT_PI * pow(scale, 3), 1e-6);
        free(d.elevation);
    }
}

TEST(a_craters_rim_holds_exactly_what_left_its_bowl_on_any_grid)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 3000; round++) {
        double spacing_m = exp(dt_random_between(&random, log(0.05), log(30)));
        double size_m = spacing_m * (1 + dt_random_below(&random, 60));
        dt_point centre = {dt_random_between(&random, 0, size_m),
                           dt_random_between(&random, 0, size_m)};
        double tnt_kg = exp(dt_random_between(&random, log(0.01), log(500)));
        test_context("%g kg at %g, %g on %g m of %g", tnt_kg, centre.x, centre.y, size_m,
                     spacing_m);
        dt_crater crater = dt_crater_from_charge(centre, tnt_kg, 0.8);
        dug d = dig(&crater, spacing_m, size_m);

        double net = 0, bowl = 0;
        for (size_t i = 0; i < d.posts; i++) {
            double units = d.elevation[i] / DTDB_UNIT;
            CHECK(units == floor(units) && d.loose[i] >= fmaxf(0, d.elevation[i]));
            net += units;
            bowl += fmax(0, -units);
        }
        double unit_m3 = DTDB_UNIT * spacing_m * spacing_m;
        double paraboloid_m3 = DT_PI * 0.512 * tnt_kg / 32;
        CHECK_NEAR(net, 0, 0);
        CHECK_NEAR(bowl * unit_m3, d.volume_m3, 1e-9);
        CHECK(d.volume_m3 <= paraboloid_m3 + unit_m3);
        dt_rect reach = dt_crater_reach(&crater, spacing_m);
        if (reach.x0 >= 0 && reach.y0 >= 0 && reach.x1 <= size_m && reach.y1 <= size_m)
            CHECK_NEAR(d.volume_m3, paraboloid_m3, unit_m3);
        free(d.elevation);
    }
}

TEST(a_crater_on_the_edge_keeps_the_half_that_is_on_the_terrain)
{
    dt_crater crater = dt_crater_from_charge((dt_point){0, 50}, 125, 0.8);
    dug d = dig(&crater, 0.02, 100);
    CHECK_NEAR(d.volume_m3, DT_PI, 0.03);
    CHECK_NEAR(d.elevation[post_at(&d, 0, 50)], -1, 0.002);
    free(d.elevation);
}

TEST(the_reports_crater_follows_its_equations)
{
    dt_crater crater = dt_crater_from_report((dt_point){50, 50});
    dug d = dig(&crater, 0.25, 100);
    static const double offsets[][2] = {{0, -0.5}, {1.75, -0.5}, {2, 1},
                                        {3, 0.5},  {3.5, 0.25},  {4, 0}};
    for (size_t i = 0; i < DT_COUNT(offsets); i++)
        CHECK_NEAR(d.elevation[post_at(&d, 50 - offsets[i][0], 50)], offsets[i][1], 0);
    free(d.elevation);

    crater.rim_width_m = 1;
    crater.rim_slope = 2;
    d = dig(&crater, 0.25, 100);
    CHECK_NEAR(d.elevation[post_at(&d, 50, 53)], 1, 0);
    CHECK_NEAR(d.elevation[post_at(&d, 50, 53.5)], 0.5, 0);
    free(d.elevation);
}

static dtdb *make_ground(const dtdb_layer *layers, uint32_t count)
{
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, 2000, 2000};
    spec.layers = layers;
    spec.layer_count = count;
    dtdb *ground;
    CHECK_OK(dtdb_create(&spec, NULL, 0, &ground, &test_error));
    return ground;
}

static void blast(dtdb *ground, double x, double y, double tnt_kg)
{
    dt_crater crater = dt_crater_from_charge((dt_point){x, y}, tnt_kg, 0.8);
    dt_crater_layers layers = dt_crater_layers_of(ground);
    dt_crater_patches made = {0};
    dt_crater_fit(&crater, ground, layers);
    CHECK_OK(dt_crater_patches_make(&made, &crater, ground, layers, &test_error));
    const dtdb_update update = {.patches = made.patches, .patch_count = made.count};
    CHECK_OK(dtdb_apply(ground, &update, &test_error));
    dt_buffer_free(&made.memory);
}

static float value_at(const dtdb *ground, dtdb_layer_id layer, double x, double y)
{
    float value;
    CHECK_OK(dtdb_point(ground, layer, x, y, &value));
    return value;
}

static const dtdb_layer report_layers[] = {
    {"elevation", .detail_spacing_m = 0.25, .constant = 10},
    {"Thermal", .detail_spacing_m = 0.5, .constant = 15},
    {"loose", .detail_spacing_m = 0.125},
};

TEST(a_crater_uses_the_layers_that_a_database_has_each_at_its_own_spacing)
{
    for (uint32_t count = 1; count <= 3; count++) {
        dtdb *ground = make_ground(report_layers, count);
        blast(ground, 50, 50, 125);
        CHECK_NEAR(value_at(ground, 0, 50, 50), 9, 0.01);
        if (count > 1)
            CHECK_NEAR(value_at(ground, 1, 50, 50), 15 + 80, 0);
        if (count > 2)
            CHECK_NEAR(value_at(ground, 2, 52.75, 50), value_at(ground, 0, 52.75, 50) - 10, 0.005);
        dtdb_close(ground);
    }
}

TEST(overlapping_craters_give_the_same_ground_in_either_order)
{
    uint64_t digests[2];
    for (int order = 0; order < 2; order++) {
        dtdb *ground = make_ground(report_layers, 3);
        blast(ground, order ? 50 : 52.1, 50, 125);
        blast(ground, order ? 52.1 : 50, 50, 125);
        CHECK_NEAR(value_at(ground, 1, 50, 50), 95, 0);
        CHECK_OK(dtdb_digest(ground, DTDB_WHOLE_GROUND, &digests[order], &test_error));
        dtdb_close(ground);
    }
    CHECK(digests[0] == digests[1]);
}

TEST(a_crater_too_large_for_one_update_is_cut_down)
{
    dtdb *ground = make_ground(report_layers, 1);
    blast(ground, 1000, 1000, 1e30);
    CHECK_NEAR(value_at(ground, 0, 1000, 1000), 10 - 32, 0.01);
    CHECK_NEAR(value_at(ground, 0, 1128, 1000), 10, 0);
    dtdb_close(ground);
}

static double charge_of(const dt_crater_settings *settings, const char *type, uint16_t warhead)
{
    dt_descriptor descriptor = {.warhead = warhead};
    CHECK_OK(dt_dis_type_parse(type, &descriptor.type, &test_error));
    double tnt_kg;
    return dt_munitions_charge(settings->munitions, &descriptor, &tnt_kg) ? tnt_kg : -1;
}

TEST(a_munitions_charge_comes_from_its_longest_prefix)
{
    write_text("crater.cfg", "CRATER_CONFIG_FILE\nmunitions m.txt\n");
    write_text("m.txt", "TNT_kg type\r\n3 2.9.225.2.14.2\r\n1 2.9  # any\r\n2 2.9.225.2.14\r\n");
    dt_crater_settings settings;
    CHECK_OK(dt_crater_settings_load("crater.cfg", NULL, &settings, &test_error));
    CHECK_NEAR(charge_of(&settings, "2.9.225.2.14.2.5", 0), 3, 0);
    CHECK_NEAR(charge_of(&settings, "2.9.225.2.14.20", 1000), 2, 0);
    CHECK_NEAR(charge_of(&settings, "2.9.222.2.14.2", 0), 1, 0);
    CHECK_NEAR(charge_of(&settings, "2.2.225.1.1", 0), -1, 0);
    CHECK_NEAR(charge_of(&settings, "2.9.225.2.14.2", 2000), 0, 0); /* smoke */
    CHECK_NEAR(charge_of(&settings, "2.8.78.2.1", 0), 0, 0);        /* a German rifle */
    dt_crater_settings_free(&settings);
}

TEST(a_crater_table_of_soils_changes_only_what_it_names)
{
    write_text("soils.txt", "class number\nloess 100\nCL 6\n");
    dt_soils *soils;
    const dt_soil *soil;
    CHECK_OK(dt_soils_load("soils.txt", NULL, &soils, &test_error));
    CHECK_OK(dt_soils_find(soils, "Loess", &soil, &test_error));
    CHECK_EQ(soil->number, 100);
    CHECK_NEAR(soil->crater_k, 0.8, 0);
    CHECK_NEAR(dt_soils_get(soils, 6)->crater_k, 0.9, 0);
    const float strays[] = {0, 5, -3, 1e9F, NAN};
    for (size_t i = 0; i < DT_COUNT(strays); i++)
        CHECK_TEXT(dt_soils_get(soils, strays[i])->name, "SM");
    CHECK_REFUSED(dt_soils_find(soils, "mud", &soil, &test_error), DT_NOT_FOUND, "SW, SP, SM");
    dt_soils_free(soils);
}

TEST(each_fault_in_the_crater_tables_is_reported_by_file_and_line)
{
    write_text("crater.cfg",
               "CRATER_CONFIG_FILE\ndo_haet 1\nmunitions m\ndetonations d\nsoils s\n");
    write_text("m", "type tnt_kg name\n2.9 1\n2.9 2\n2.300 1\n2.1 1,5 x\n2.2\n");
    write_text("d", "# no heading\n3 1 any\n");
    write_text("s", "number class\n7 CL\n");
    const shell_result *result = shell("craterDTR --check crater.cfg");
    CHECK_EQ(result->status, 1);
    const char *const faults[] = {"crater.cfg:2: unknown setting",
                                  "m:3: this type has a row",
                                  "m:4: type: ",
                                  "m:5: tnt_kg: \"1,5\"",
                                  "m:6: tnt_kg has no value",
                                  "d:2: \"3\" is not a column",
                                  "s:2: CL is number 6"};
    for (size_t i = 0; i < DT_COUNT(faults); i++)
        CHECK_CONTAINS(result->err, faults[i]);
}
