#include "support/fuzz.h"
#include "support/grids.h"
#include "support/mutation.h"
#include "util/geojson.h"

/* Zone 33 at 45 degrees north on its meridian, which PROJ puts at 500000, 4982950.400. */
static const dt_rect extent = {499000, 4982000, 501000, 4984000};

static dt_status load(dt_geojson *file, const char *path, dt_rect terrain, dt_placement placement)
{
    return dt_geojson_read(file, path, terrain, &placement, listener(), &test_error);
}

static const char assorted[] =
    "{\"type\": \"FeatureCollection\", \"name\": \"roads\", \"features\": [\n"
    "{\"type\": \"Feature\", \"properties\": {\"WIDTH\": \"7.5\", \"kind\": null}, \"geometry\":"
    " {\"type\": \"MultiLineString\", \"coordinates\": [[[1, 2, 300], [3, 4, 301]], [], [[5, 6], "
    "[7, 8], [9, 9]]]}},\n"
    "{\"type\": \"Feature\", \"properties\": null, \"geometry\": null},\n"
    "{\"type\": \"Feature\", \"geometry\": {\"type\": \"GeometryCollection\", \"geometries\": ["
    "{\"type\": \"MultiPolygon\", \"coordinates\": [[[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]], "
    "[[1, 1], [2, 1], [2, 2]]]]},"
    "{\"type\": \"Point\", \"coordinates\": [4, 5]}]}}]}\n";

TEST(geojson_gives_a_shape_for_each_part_with_its_holes_and_properties)
{
    write_text("a.json", "%s", assorted);
    dt_geojson file;
    CHECK_OK(load(&file, "a.json", (dt_rect){0, 0, 10, 10}, dt_placement_utm(33, false)));
    CHECK_CONTAINS(heard(), "no geometry, passed over: 1");
    CHECK_EQ(file.shape_count, 4);
    const dt_shape *s = file.shapes;
    CHECK(s[0].kind == DT_SHAPE_LINE && s[0].ring_sizes[0] == 2 && s[0].points[1].y == 4);
    CHECK(s[1].feature == 1 && s[1].ring_sizes[0] == 3 && s[1].points[0].x == 5);
    CHECK(s[2].kind == DT_SHAPE_AREA && s[2].feature == 3 && s[2].line == 4 &&
          s[2].ring_count == 2);
    CHECK(s[2].ring_sizes[0] == 4 && s[2].ring_sizes[1] == 3 && s[2].points[5].x == 2);
    CHECK(s[3].kind == DT_SHAPE_POINT && s[3].points[0].y == 5);

    double number = 1;
    CHECK_OK(dt_shape_number(&s[0], "kind", &number, &test_error));
    CHECK_OK(dt_shape_number(&s[2], "width", &number, &test_error));
    CHECK(number == 1);
    CHECK_OK(dt_shape_number(&s[1], "width", &number, &test_error));
    CHECK(number == 7.5);
    dt_geojson_free(&file);
}

TEST(geojson_may_hold_a_feature_to_a_line_but_not_two_collections)
{
    static const char point[] =
        "{\"type\": \"Feature\", \"geometry\": {\"type\": \"Point\", \"coordinates\": [4, 5]}}";
    dt_geojson file;
    for (int marked = 0; marked < 2; marked++) {
        const char *separator = marked ? "\x1E" : "";
        write_text("a.json", "%s%s\r\n%s%s\r\n", separator, point, separator, point);
        CHECK_OK(load(&file, "a.json", (dt_rect){0, 0, 10, 10}, (dt_placement){0}));
        CHECK(file.shape_count == 2 && file.shapes[1].feature == 2 && file.shapes[1].line == 2);
        dt_geojson_free(&file);
    }
    write_text("a.json", "%s%s", assorted, assorted);
    CHECK_REFUSED(load(&file, "a.json", extent, (dt_placement){0}), DT_DAMAGED,
                  "a.json:5: more follows");
}

static void write_point(const char *system, const char *position)
{
    write_text("a.json",
               "{\"type\": \"Point\", \"coordinates\": [%s], \"%s\": {\"type\": \"name\", "
               "\"properties\": {\"name\": \"%s\"}}}",
               position, *system ? "crs" : "other", system);
}

TEST(degrees_feet_other_grids_and_the_terrains_own_coordinates_all_find_the_same_place)
{
    static const char *const cases[][2] = {
        {"", "15, 45"},
        {"urn:ogc:def:crs:OGC:1.3:CRS84", "15, 45"},
        {"urn:ogc:def:crs:EPSG::6318", "15, 45"},
        {"urn:ogc:def:crs,crs:EPSG::4326,crs:EPSG::3855", "15, 45, 300"},
        {"urn:ogc:def:crs:EPSG::3794", "500000, -15554.1166"},
        {"http://www.opengis.net/def/crs/EPSG/0/2222", "1640419.9475, 16348262.4672"},
        {"EPSG:3857", "1669792.3619, 5621521.4862"},
        {"urn:ogc:def:crs:EPSG::32733", "500000, 14982950.4"},
        {"urn:ogc:def:crs:EPSG::25833", "500000, 4982950.4"},
        {"urn:ogc:def:crs:OGC:1.3:CRS84", "500000, 4982950.4"},
        {"", "500000, 4982950.4"}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        write_point(cases[i][0], cases[i][1]);
        dt_geojson file;
        CHECK_OK(load(&file, "a.json", extent, dt_placement_utm(33, false)));
        CHECK_NEAR(file.shapes[0].points[0].x, 500000, 0.002);
        CHECK_NEAR(file.shapes[0].points[0].y, 4982950.4, 0.002);
        CHECK_TEXT(heard(), "");
        dt_geojson_free(&file);
    }
}

TEST(degrees_that_could_be_metres_are_told_apart_and_need_a_terrain_on_the_globe)
{
    dt_geojson file;
    dt_placement placement = dt_placement_origin((dt_lat_lon){45, 15}, (dt_point){0, 0});
    write_point("", "15, 45");
    CHECK_OK(load(&file, "a.json", (dt_rect){0, 0, 100, 100}, placement));
    CHECK_NEAR(file.shapes[0].points[0].y, 0, 1e-6);
    CHECK_CONTAINS(heard(), "taken as longitude and latitude");
    dt_geojson_free(&file);
    CHECK_REFUSED(load(&file, "a.json", extent, (dt_placement){0}), DT_INVALID, "--origin");

    write_point("", "45, 15");
    CHECK_OK(load(&file, "a.json", (dt_rect){0, 0, 100, 100}, placement));
    CHECK(file.shapes[0].points[0].x == 45);
    dt_geojson_free(&file);
    CHECK_OK(load(&file, "a.json", extent, dt_placement_utm(33, false)));
    CHECK_CONTAINS(heard(), "off the terrain");
    dt_geojson_free(&file);
}

TEST(a_broken_feature_is_named_by_its_number_and_line)
{
    static const char *const cases[][2] = {
        {"{\"type\": \"LineString\", \"coordinates\": [[1, 2]]}", "a line needs at least 2"},
        {"{\"type\": \"Polygon\", \"coordinates\": [[1, 2], [3, 4], [5, 0]]}",
         "a position must be"},
        {"{\"type\": \"Polygon\", \"coordinates\": [[[1, 2], [3, 4], [1, 2]]]}",
         "a polygon's ring"},
        {"{\"type\": \"Point\", \"coordinates\": [\"1\", 2]}", "a position must be"},
        {"{\"type\": \"Point\", \"coordinates\": [1e99, 2]}", "the position 1e+99"},
        {"{\"type\": \"MultiPoint\"}", "its coordinates are missing"},
        {"{\"type\": \"Circle\"}", "\"Circle\" is no type"}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        write_text("a.json", "{\"features\": [{\"geometry\": null},\n{\"geometry\": %s}]}",
                   cases[i][0]);
        dt_geojson file;
        CHECK_REFUSED(load(&file, "a.json", extent, (dt_placement){0}), DT_DAMAGED,
                      "a.json:2: feature 2: ");
        CHECK_CONTAINS(test_error.message, cases[i][1]);
    }
}

static dt_status read_every_point(const char *path)
{
    dt_geojson file;
    dt_placement placement = dt_placement_utm(33, false);
    DT_TRY(dt_geojson_read(&file, path, (dt_rect){0, 0, 10, 10}, &placement, NULL, &test_error));
    for (const dt_shape *shape = file.shapes; shape && shape < file.shapes + file.shape_count;
         shape++) {
        const dt_point *point = shape->points;
        for (size_t ring = 0; ring < shape->ring_count; ring++)
            for (size_t i = 0; i < shape->ring_sizes[ring]; i++, point++)
                CHECK(isfinite(point->x + point->y));
    }
    dt_geojson_free(&file);
    return DT_OK;
}

TEST(cut_or_mutated_geojson_is_read_or_refused_with_its_name)
{
    write_text("a.json", "%s", assorted);
    mutate_and_read("a.json", 5000, read_every_point);
}

static void seed_geojson(void)
{
    fuzz_seed(assorted, strlen(assorted));
}

static bool try_geojson(const uint8_t *bytes, size_t size)
{
    return read_every_point(fuzz_file("input", bytes, size)) == DT_OK;
}

FUZZ(geojson, seed_geojson, try_geojson)
