/* Walls and decks in a database. */
#include "support/shell.h"
#include "support/walls.h"

#include "util/hash.h"
#include "util/rect.h"
#include "util/rotation.h"

#include <stdlib.h>

static dt_solid_hit cast(const dtdb *db, dt_vector from, dt_vector to)
{
    dt_solid_hit hit;
    CHECK_OK(dt_solids_ray(db, from, to, &hit));
    return hit;
}

static dtdb_sight_result look(const dtdb *db, dt_point from, dt_point to, double height_m)
{
    dtdb_sight_result result;
    CHECK_OK(
        dtdb_sight(db, &(dtdb_sight_line){from, to, height_m, height_m}, &result, &test_error));
    return result;
}

TEST(a_sight_line_meets_whichever_comes_first_of_a_wall_and_a_hill)
{
    dt_solid wall = wall_between(20, 10, 20, 30);
    dtdb *db = ground_walled(64, &wall, 1);
    ground_edit(db, (dt_rect){30, 0, 32, 64}, DTDB_ADD, 2);
    dtdb_sight_result east = look(db, (dt_point){10, 20}, (dt_point){50, 20}, 1.5);
    CHECK(east.blocked && east.solid == 1);
    CHECK_NEAR(east.distance_m, 9.9, 1e-9);
    dtdb_sight_result west = look(db, (dt_point){50, 20}, (dt_point){10, 20}, 1.5);
    CHECK(west.blocked && west.solid == 0 && west.at.x > 32);
    CHECK(!look(db, (dt_point){10, 20}, (dt_point){50, 20}, 3.01).blocked);
    CHECK(!look(db, (dt_point){10, 20}, (dt_point){19.89, 20}, 1.5).blocked);

    wall_hole(db, 1, (dt_hole){10, 1.5, 1, 1, true});
    CHECK(!look(db, (dt_point){10, 20.49}, (dt_point){25, 20.49}, 1.5).blocked);
    CHECK(look(db, (dt_point){10, 20.51}, (dt_point){25, 20.51}, 1.5).blocked);
    CHECK_NEAR(look(db, (dt_point){10, 20}, (dt_point){50, 20}, 1.5).at.x, 29.9375, 1e-3);
    dt_solid_hit sill = cast(db, (dt_vector){20, 20, 1.5}, (dt_vector){20, 20, 0});
    CHECK_NEAR(sill.at.z, 1, 1e-9);
    CHECK_NEAR(sill.normal.z, 1, 1e-9);
    dtdb_close(db);
}

/* What the triangles say, by the divergence theorem and by Moller and Trumbore's test. */
typedef struct skin {
    dt_vector from, way;
    double nearest, volume_m3;
    dt_vector normal, area;
    size_t count;
} skin;

static bool add_to_skin(void *context, const dt_solid_triangle *triangle)
{
    skin *s = context;
    const dt_vector *c = triangle->corners;
    dt_vector a = dt_difference(c[1], c[0]), b = dt_difference(c[2], c[0]), n = dt_cross(a, b);
    s->count++;
    s->volume_m3 += dt_dot(c[0], n) / 6;
    s->area = dt_sum(s->area, n);
    dt_vector off = dt_difference(s->from, c[0]), turn = dt_cross(off, s->way);
    double facing = -dt_dot(s->way, n), t = dt_dot(off, n) / facing;
    double u = dt_dot(b, turn) / facing, v = -dt_dot(a, turn) / facing;
    if (facing > 0 && u >= 0 && v >= 0 && u + v <= 1 && t >= 0 && t < s->nearest) {
        s->nearest = t;
        s->normal = triangle->normal;
    }
    return true;
}

static skin skin_of(const dt_holed_solid *holed, dt_vector from, dt_vector to)
{
    skin s = {from, dt_difference(to, from), .nearest = 1};
    CHECK(dt_solid_triangles(holed, add_to_skin, &s));
    return s;
}

TEST(holes_that_overlap_remove_their_union)
{
    dt_holed_solid holed = {wall_between(0, 0, 6, 8)};
    CHECK_EQ(skin_of(&holed, (dt_vector){0}, (dt_vector){0}).count, 12);
    CHECK_NEAR(dt_solid_volume_m3(&holed), 6, 1e-9);
    holed.holes[holed.hole_count++] = (dt_hole){4, 1.5, 2, 2, true};
    holed.holes[holed.hole_count++] = (dt_hole){5, 1.5, 2, 2, true};
    holed.holes[holed.hole_count++] = (dt_hole){10, 0, 2, 2, true};
    double lens_m2 = 2 * DT_PI / 3 - sqrt(3) / 2;
    CHECK_NEAR(dt_solid_volume_m3(&holed), 6 - 0.2 * (2 * DT_PI - lens_m2 + DT_PI / 4), 1e-6);
}

static dt_vector anywhere(uint64_t *random, double low_y, double high_y)
{
    double x = dt_random_between(random, 8, 22), y = dt_random_between(random, low_y, high_y);
    return (dt_vector){x, y, dt_random_between(random, -1, 5)};
}

TEST(a_walls_triangles_close_round_its_volume_and_meet_rays_where_it_does)
{
    uint64_t random = test_seed();
    int rays = 0, hits = 0, differences = 0;
    for (int round = 0; round < 30; round++) {
        test_context("round %d", round);
        dt_solid wall = {.ends = {{{10, 10}, 0, 3}, {{20, 13}, 0.7, 4.5}}, .width_m = 0.6};
        dtdb *db = ground_walled(64, &wall, 1);
        for (int i = 0; i < round % 10; i++) {
            dt_vector at = anywhere(&random, 0.3, 3);
            wall_hole(db, 1, (dt_hole){at.x - 10, at.z, at.y, i % 3 ? at.y : 1, i % 3 != 0});
        }
        dt_holed_solid holed = wall_now(db, 1);
        for (int i = 0; i < 20; i++, rays++) {
            dt_vector from = anywhere(&random, 6, 9), to = anywhere(&random, 14, 17);
            skin s = skin_of(&holed, from, to);
            CHECK_NEAR(dt_length(s.area), 0, 1e-3);
            CHECK_NEAR(s.volume_m3, dt_solid_volume_m3(&holed), 0.015 * 21.3);
            dt_solid_hit hit = cast(db, from, to);
            double t = hit.key ? hit.distance_m / dt_length(s.way) : 1;
            hits += hit.key != 0;
            differences +=
                fabs(t - s.nearest) > 0.01 || (hit.key && dt_dot(hit.normal, s.normal) < 0.95);
        }
        dtdb_close(db);
    }
    CHECK(hits > rays / 4 && hits < rays * 3 / 4);
    CHECK(differences <= rays / 100); /* the triangles' circles have 24 sides */
}

static bool add_key(void *sum, const dt_holed_solid *holed)
{
    *(uint64_t *)sum += dt_hash_mix(holed->solid.key);
    return true;
}

TEST(the_grid_finds_the_walls_that_trying_each_finds)
{
    enum {
        COUNT = 200
    };
    uint64_t random = test_seed();
    dt_solid walls[COUNT];
    for (int i = 0; i < COUNT; i++) { /* two towns so far apart that their cells share buckets */
        double x = dt_random_between(&random, 0, 200) + i % 2 * 65536;
        double y = dt_random_between(&random, 0, 200) + i % 2 * 4096;
        double east = i % 5 ? dt_random_between(&random, -20, 20) : 0;
        walls[i] = wall_between(x, y, x + east, y + dt_random_between(&random, 1, 20));
    }
    dtdb *db = ground_walled(70000, walls, COUNT);
    int hits = 0;
    for (int i = 0; i < 400; i++) {
        test_context("line %d", i);
        dt_vector ends[2];
        for (int end = 0; end < 2; end++) {
            int town = (i + end * (i % 7 == 0)) % 2;
            ends[end].x = dt_random_between(&random, -30, 230) + town * 65536;
            ends[end].y = dt_random_between(&random, -30, 230) + town * 4096;
            ends[end].z = dt_random_between(&random, 0, 5);
        }
        ends[1].x = i % 11 ? ends[1].x : ends[0].x;
        dt_rect rect = dt_rect_around((dt_point){ends[0].x, ends[0].y}, i);
        double nearest = 1;
        bool starts_inside = false;
        uint64_t wanted = 0, found = 0;
        for (int k = 0; k < COUNT; k++) {
            nearest = fmin(nearest, skin_of(&(dt_holed_solid){walls[k]}, ends[0], ends[1]).nearest);
            wanted += dt_rects_meet(dt_solid_box(&walls[k]), rect) ? dt_hash_mix(k + 1) : 0;
            dt_point local = dt_solid_to_local(&walls[k], (dt_point){ends[0].x, ends[0].y});
            starts_inside |= ends[0].z < 3 && fabs(local.y) < 0.1 && local.x > 0 &&
                             local.x < dt_solid_length_m(&walls[k]);
        }
        CHECK_OK(dt_solids_near(db, rect, add_key, &found));
        CHECK(found == wanted);
        dt_solid_hit hit = cast(db, ends[0], ends[1]);
        double length_m = dt_length(dt_difference(ends[1], ends[0]));
        CHECK_NEAR(hit.key ? hit.distance_m : length_m, starts_inside ? 0 : nearest * length_m,
                   1e-4);
        hits += hit.key != 0;
    }
    CHECK(hits > 100 && hits < 380);
    dtdb_close(db);
}

static double drive(const dtdb *db, dt_solid_body body, dt_point from, dt_point to)
{
    dt_solid_hit hit;
    CHECK_OK(dt_solids_sweep(db, &body, from, to, &hit));
    return hit.key ? hit.distance_m : -1;
}

TEST(a_body_is_stopped_by_a_wall_and_passes_an_opening_that_clears_it)
{
    const dt_solid_body tank = {3.6, 2.4, 1}, soldier = {0.6, 1.8, 0.5};
    dt_solid wall = wall_between(20, 10, 20, 30);
    dtdb *db = ground_walled(64, &wall, 1);
    CHECK_NEAR(drive(db, tank, (dt_point){10, 20}, (dt_point){30, 20}), 9.9, 1e-9);
    CHECK_NEAR(drive(db, tank, (dt_point){10, 31.7}, (dt_point){30, 31.7}), 9.9, 1e-9);
    CHECK(drive(db, tank, (dt_point){10, 31.9}, (dt_point){30, 31.9}) < 0);
    CHECK(drive(db, tank, (dt_point){18, 0}, (dt_point){18, 40}) < 0);
    CHECK_NEAR(drive(db, tank, (dt_point){20, 0}, (dt_point){20, 40}), 10, 1e-9);
    CHECK_NEAR(drive(db, tank, (dt_point){10, 10}, (dt_point){30, 30}), 9.9 * sqrt(2) - 1.8, 1e-9);

    wall_hole(db, 1, (dt_hole){10, 1.2, 2, 2, true});
    CHECK(drive(db, soldier, (dt_point){10, 20}, (dt_point){30, 20}) < 0);
    CHECK(drive(db, tank, (dt_point){10, 20}, (dt_point){30, 20}) > 0);
    wall_hole(db, 1, (dt_hole){8.5, 1.5, 2, 2});
    wall_hole(db, 1, (dt_hole){10.75, 1.5, 2.5, 2});
    CHECK(drive(db, tank, (dt_point){10, 20}, (dt_point){30, 20}) < 0);
    CHECK(drive(db, (dt_solid_body){3.6, 2.6, 1}, (dt_point){10, 20}, (dt_point){30, 20}) > 0);
    CHECK(drive(db, (dt_solid_body){3.6, 2.4, 0.4}, (dt_point){10, 20}, (dt_point){30, 20}) > 0);
    dtdb_close(db);
}

TEST(a_deck_is_stood_on_from_above_and_hides_what_is_under_it)
{
    dtdb *db = ground_flat(64);
    const dt_solid deck = {UINT64_C(7) << 32,
                           {{{10, 20}, 1, 2}, {{30, 20}, 3, 4}},
                           4,
                           DT_SOLID_DECK,
                           DT_MATERIAL_METAL};
    dtdb_record record;
    CHECK_REFUSED(dt_solid_to_record(&(dt_solid){7}, &record, &test_error), DT_INVALID, "2^32");
    CHECK_OK(dt_solid_to_record(&deck, &record, &test_error));
    record.data[record.size++] = 99;
    dt_solid back;
    CHECK_EQ(record.data[dt_solid_from_record(&record, &back)], 99);
    CHECK_OK(dtdb_apply(db, &(dtdb_update){.records = &record, .record_count = 1}, &test_error));

    double z;
    uint64_t key;
    CHECK_OK(dt_standing_surface(db, (dt_point){15, 21.9}, INFINITY, &z, &key));
    CHECK(z == 2.5 && key == deck.key);
    CHECK_OK(dt_standing_surface(db, (dt_point){15, 21.9}, 1, &z, &key));
    CHECK(z == 0 && key == 0);
    CHECK_OK(dt_standing_surface(db, (dt_point){15, 22.1}, INFINITY, &z, NULL));
    CHECK(z == 0);
    dt_solid_hit hit = cast(db, (dt_vector){20, 20, 9}, (dt_vector){20, 20, 0});
    CHECK(hit.key == deck.key && hit.material == DT_MATERIAL_METAL);
    CHECK_NEAR(hit.normal.x / hit.normal.z, -0.1, 1e-9);
    CHECK(look(db, (dt_point){20, 10}, (dt_point){20, 30}, 2.5).blocked);
    CHECK(!look(db, (dt_point){20, 10}, (dt_point){20, 30}, 1.5).blocked);
    CHECK(drive(db, (dt_solid_body){3, 3, 0}, (dt_point){20, 10}, (dt_point){20, 30}) < 0);
    dtdb_close(db);
}

TEST(walls_go_with_a_databases_description_and_count_in_its_digest)
{
    dt_solid wall = wall_between(20, 10, 20, 30);
    dtdb *each[] = {ground_walled(64, &wall, 1), NULL, NULL};
    each[1] = ground_create(*dtdb_describe(each[0]));
    wall.material = DT_MATERIAL_BRICK;
    each[2] = ground_walled(64, &wall, 1);
    CHECK(look(each[1], (dt_point){10, 20}, (dt_point){30, 20}, 1).blocked);
    uint64_t digests[3];
    for (int i = 0; i < 3; i++) {
        CHECK_OK(dtdb_digest(each[i], DTDB_WHOLE_GROUND, &digests[i], &test_error));
        dtdb_close(each[i]);
    }
    CHECK(digests[0] == digests[1] && digests[0] != digests[2]);
}

/* ---- From GeoJSON ---- */

static const char *const box = "[[10,10],[20,10],[20,20],[10,20],[10,10]]";

/* On ground that rises 10 m from the west edge to a ridge at x = 50, and falls again. */
static dt_status read_walls(const char *features, dt_solid **walls, uint32_t *count)
{
    const dtdb_layer ridge = {"elevation", .columns = 3, .rows = 2,
                              .posts = (float[]){0, 10, 0, 0, 10, 0}};
    const dtdb_spec spec = ground_spec((dt_rect){0, 0, 100, 100}, &ridge, 1);
    write_text("w.json", "{\"type\":\"FeatureCollection\",\"features\":[%s]}", features);
    return dt_walls_read("w.json", &spec, NULL, walls, count, &test_error);
}

static const char *feature(const char *properties, const char *type, const char *coordinates)
{
    static char text[512];
    snprintf(text, sizeof text,
             "{\"type\":\"Feature\",\"geometry\":null},\n{\"type\":\"Feature\",\"properties\":%s,"
             "\"geometry\":{\"type\":\"%s\",\"coordinates\":[%s]}}",
             properties, type, coordinates);
    return text;
}

TEST(a_line_follows_the_ground_and_a_building_has_a_level_top)
{
    dt_solid *walls;
    uint32_t count;
    CHECK_OK(read_walls(
        feature("{\"HEIGHT\":\"6\",\"thickness\":null,\"material\":\"Brick\"}", "Polygon", box),
        &walls, &count));
    CHECK_EQ(count, 4);
    for (dt_solid *wall = walls; wall < walls + count; wall++) {
        CHECK(wall->material == DT_MATERIAL_BRICK && wall->width_m == 0.2);
        CHECK_NEAR(wall->ends[0].bottom_z, wall->ends[0].at.x / 5, 1e-3);
        CHECK_NEAR(wall->ends[0].top_z, 4 + 6, 1e-3);
    }
    free(walls);

    CHECK_OK(
        read_walls(feature("null", "LineString", "[7,5,99],[7,5,99],[150,5,99]"), &walls, &count));
    double length_m = 0;
    for (dt_solid *wall = walls; wall < walls + count; wall++) {
        length_m += dt_solid_length_m(wall);
        for (int i = 0; i <= 10; i++) {
            dt_solid_end slice = dt_solid_slice(wall, dt_solid_length_m(wall) * i / 10);
            double ground_z = 10 - fabs(slice.at.x - 50) / 5;
            CHECK(slice.bottom_z <= ground_z + 0.002);
            CHECK_NEAR(slice.top_z, ground_z + 3, 0.3);
        }
    }
    CHECK_NEAR(length_m, 93, 1e-6);
    free(walls);
}

TEST(a_structure_that_cannot_stand_is_named_by_its_number)
{
    static const char *const cases[][2] = {
        {"{\"height\":-1}", "w.json:2: feature 2: its height is -1"},
        {"{\"thickness\":\"thick\"}", "feature 2"},
        {"{\"material\":\"cheese\"}", "feature 2: material: "},
        {"{\"material\":3}", "feature 2: its material must be text"}};
    dt_solid *walls;
    uint32_t count;
    for (size_t i = 0; i < DT_COUNT(cases); i++)
        CHECK_REFUSED(read_walls(feature(cases[i][0], "Polygon", box), &walls, &count), DT_INVALID,
                      cases[i][1]);
    CHECK_REFUSED(read_walls(feature("{}", "LineString", "[500,5],[600,5]"), &walls, &count),
                  DT_INVALID, "no line or polygon on the terrain");
}
