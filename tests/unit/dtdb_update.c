/* The forms of update, their limits, and records. */
#include "support/ground.h"
#include "util/hash.h"

#include <stdlib.h>

static uint64_t digest_of(const dtdb *db, dtdb_layer_id layer)
{
    uint64_t digest;
    CHECK_OK(dtdb_digest(db, layer, &digest, &test_error));
    return digest;
}

static double sum_of_changes(const dtdb *db)
{
    dtdb_window all = dtdb_window_within(db, 0, dtdb_describe(db)->extent);
    size_t count = (size_t)all.columns * all.rows;
    float *posts = calloc(count, sizeof *posts);
    CHECK(posts);
    CHECK_OK(dtdb_window_read(db, &(dtdb_window_output){0, DTDB_CHANGE, all, posts}, 1, NULL,
                              &test_error));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += posts[i];
    free(posts);
    return sum;
}

TEST(a_rectangle_includes_the_posts_on_its_edges_in_projected_coordinates)
{
    dtdb_layer layer = {"elevation", .detail_spacing_m = 0.05};
    dtdb *db =
        ground_create(ground_spec((dt_rect){564000.5, 5146000.5, 564999.5, 5146999.5}, &layer, 1));
    for (int i = 0; i < 2000; i++) {
        double x = (56442525 + 5 * i) / 100.0, y = (514642510 + 5 * i) / 100.0;
        dtdb_window w = dtdb_window_within(db, 0, (dt_rect){x, y, x + 0.3, y + 0.1});
        CHECK(w.column == 8495 + i && w.row == 8492 + i && w.columns == 7 && w.rows == 3);
        CHECK_NEAR(dtdb_window_rect(db, 0, w).x1, x + 0.3, 1e-8);
    }
    CHECK_EQ(dtdb_window_within(db, 0, (dt_rect){564425.26, 5146400, 564425.29, 5146401}).columns,
             0);
    dtdb_close(db);
}

TEST(an_edit_reaches_the_edge_of_an_extent_that_is_no_multiple_of_the_spacing)
{
    dtdb_layer layer = {"elevation", .detail_spacing_m = 0.25, .constant = 3};
    dt_rect extent = {0, 0, 3.9, 7.8};
    dtdb *db = ground_create(ground_spec(extent, &layer, 1));
    ground_edit(db, extent, DTDB_SET, 5);
    CHECK(ground_at(db, 0, 3.9, 7.8) == 5);
    CHECK_OK(ground_patch(
        db, (dtdb_patch){0, DTDB_ADD, .area = dtdb_area_upright(extent, 1, 1), .constant = 1}));
    CHECK(ground_at(db, 0, 3.9, 7.8) == 6 && ground_at(db, 0, 0, 0) == 6);
    dtdb_close(db);
}

TEST(additions_in_any_order_give_the_same_digest_and_undo_exactly)
{
    dtdb *forward = ground_flat(32), *backward = ground_flat(32);
    uint64_t untouched = digest_of(forward, DTDB_WHOLE_GROUND), random = test_seed();
    dt_rect rects[40];
    float amounts[40];
    for (int i = 0; i < 40; i++) {
        double x = dt_random_between(&random, 0, 28), y = dt_random_between(&random, 0, 28);
        rects[i] = (dt_rect){x, y, x + 7, y + 5};
        amounts[i] = (float)dt_random_between(&random, -3, 3);
    }
    for (int i = 0; i < 40; i++) {
        ground_edit(forward, rects[i], DTDB_ADD, amounts[i]);
        ground_edit(backward, rects[39 - i], DTDB_ADD, amounts[39 - i]);
    }
    CHECK(digest_of(forward, DTDB_WHOLE_GROUND) == digest_of(backward, DTDB_WHOLE_GROUND));
    ground_edit(backward, (dt_rect){1, 1, 1, 1}, DTDB_ADD, DTDB_UNIT);
    CHECK(digest_of(forward, 0) != digest_of(backward, 0));
    for (int i = 0; i < 40; i++)
        ground_edit(forward, rects[i], DTDB_ADD, -amounts[i]);
    CHECK(digest_of(forward, DTDB_WHOLE_GROUND) == untouched);
    CHECK_EQ(dtdb_usage_now(forward).tiles, 0);
    dtdb_close(forward);
    dtdb_close(backward);
}

TEST(writing_back_a_window_that_was_read_on_a_mountain_moves_no_soil)
{
    dtdb_layer layer = {"elevation",
                        DTDB_BICUBIC,
                        .detail_spacing_m = 0.25,
                        2,
                        2,
                        (float[]){4000.1f, 4003.7f, 4001.9f, 4009.3f}};
    dtdb *db = ground_create(ground_spec((dt_rect){0, 0, 8, 8}, &layer, 1));
    ground_edit(db, (dt_rect){1, 1, 7, 7}, DTDB_ADD, 0.1234f);
    uint64_t before = digest_of(db, 0);
    float posts[33 * 33];
    dtdb_window all = {0, 0, 33, 33};
    CHECK_OK(dtdb_window_read(db, &(dtdb_window_output){0, DTDB_VALUE, all, posts}, 1, NULL,
                              &test_error));
    CHECK_OK(ground_patch(db, (dtdb_patch){0, DTDB_SET, all, .values = posts}));
    CHECK(digest_of(db, 0) == before);
    dtdb_close(db);
}

TEST(a_layer_that_fades_counts_in_the_digest_only_when_named)
{
    dtdb_layer layers[] = {{.name = "elevation"}, {"heat", .merge = DTDB_LATEST, .fades = true}};
    dtdb *db = ground_create(ground_spec((dt_rect){0, 0, 8, 8}, layers, 2));
    uint64_t whole = digest_of(db, DTDB_WHOLE_GROUND), heat = digest_of(db, 1);
    CHECK_OK(ground_patch(db, (dtdb_patch){1, DTDB_SET, {1, 1, 1, 1}, .constant = 30}));
    CHECK(digest_of(db, DTDB_WHOLE_GROUND) == whole && digest_of(db, 1) != heat);
    dtdb_close(db);
}

/* ---- Areas ---- */

static double plane_at(dt_point at)
{
    return 1 + 0.25 * at.x - 0.125 * at.y;
}

/* How far inside a convex, anticlockwise quadrilateral a point is, by some measure. */
static double depth_inside(const dt_point c[4], dt_point at)
{
    double least = INFINITY;
    for (int i = 0; i < 4; i++) {
        dt_point a = c[i], b = c[(i + 1) % 4];
        if (a.x != b.x || a.y != b.y)
            least = fmin(least, (b.x - a.x) * (at.y - a.y) - (b.y - a.y) * (at.x - a.x));
    }
    return least;
}

TEST(an_area_update_lays_its_surface_once_on_each_post_of_any_quadrilateral)
{
    static const dt_point shapes[][4] = {{{2, 2}, {14, 2}, {14, 10}, {2, 10}},
                                         {{8, 1}, {15, 8}, {8, 15}, {1, 8}},
                                         {{1.1, 2.3}, {14.2, 0.4}, {10.7, 15.2}, {3.3, 9.1}},
                                         {{1, 1}, {15, 3}, {6, 14}, {6, 14}},
                                         {{-5, -5}, {20, -3}, {12, 12}, {-4, 22}}};
    for (size_t form = 0; form < 2 * DT_COUNT(shapes); form++) {
        dtdb *db = ground_flat(16);
        dtdb_area area = {.rows = 5, .columns = 9};
        memcpy(area.corners, shapes[form / 2], sizeof area.corners);
        float vertices[5 * 9][3];
        dtdb_output output = dtdb_output_interlaced(0, vertices, NULL, NULL);
        dtdb_query(db, &area, &output, 1, NULL);
        for (int i = 0; i < 5 * 9; i++)
            vertices[i][2] = (float)plane_at((dt_point){vertices[i][0], vertices[i][1]});
        CHECK_OK(ground_patch(db, (dtdb_patch){0, DTDB_ADD, .area = area, .values = output.z,
                                               .stride = 3, .x = form % 2 ? output.x : NULL,
                                               .y = form % 2 ? output.y : NULL}));
        for (int j = 0; j <= 64; j++)
            for (int i = 0; i <= 64; i++) {
                dt_point at = {i / 4.0, j / 4.0};
                double depth = depth_inside(area.corners, at);
                test_context("form %zu at (%g, %g)", form, at.x, at.y);
                if (depth >= 0 || depth < -0.01)
                    CHECK_NEAR(ground_at(db, 0, at.x, at.y), depth >= 0 ? plane_at(at) : 0, 1e-4);
            }
        dtdb_close(db);
    }
}

TEST(the_temporary_surface_decides_what_lies_between_an_updates_samples)
{
    static const float expected[] = {
        [DTDB_BILINEAR] = 8, [DTDB_BICUBIC] = 8, [DTDB_TRIANGLES] = 10, [DTDB_BITMAP] = 0};
    for (dtdb_surface surface = DTDB_BILINEAR; surface <= DTDB_BITMAP; surface++) {
        dtdb_layer layer = {"elevation", .constant = 100};
        dtdb_spec spec = ground_spec((dt_rect){0, 0, 16, 16}, &layer, 1);
        spec.temporary_surface = surface;
        dtdb *db = ground_create(spec);
        CHECK_OK(ground_patch(
            db, (dtdb_patch){0, DTDB_SET, .area = dtdb_area_upright((dt_rect){2, 2, 12, 12}, 2, 2),
                             .values = (float[]){0, 8, 4, 20}}));
        CHECK_NEAR(ground_at(db, 0, 7, 7), expected[surface], 1e-4);
        CHECK(ground_at(db, 0, 12, 12) == 20 && ground_at(db, 0, 13, 12) == 100);
        dtdb_close(db);
    }
}

TEST(an_update_of_a_point_or_a_line_changes_the_nearest_posts)
{
    dtdb *db = ground_flat(16);
    dtdb_patch patch = {0, DTDB_ADD,
                        .area = dtdb_area_upright((dt_rect){3.14, 5.11, 3.14, 5.11}, 1, 1),
                        .constant = 2};
    CHECK_OK(ground_patch(db, patch));
    CHECK(ground_at(db, 0, 3.25, 5) == 2 && sum_of_changes(db) == 2);
    patch.area = dtdb_area_upright((dt_rect){1, 9.05, 5, 9.05}, 2, 1);
    patch.values = (float[]){0, 4};
    CHECK_OK(ground_patch(db, patch));
    CHECK(ground_at(db, 0, 4, 9) == 3 && sum_of_changes(db) == 2 + 17 * 2);
    dtdb_close(db);
}

/* ---- Refusals ---- */

TEST(a_bad_patch_refuses_the_whole_update)
{
    dtdb *db = ground_flat(100000);
    dtdb_window one = {1, 1, 1, 1};
    dtdb_area vast = dtdb_area_upright((dt_rect){-1e20, -1e20, 1e20, 1e20}, 1, 1);
    const struct {
        dtdb_patch patch;
        dt_status status;
        const char *words;
    } cases[] = {
        {{0, DTDB_ADD, one, .constant = NAN}, DT_INVALID, "not finite"},
        {{0, DTDB_SET, one, .values = (float[]){INFINITY}}, DT_INVALID, "not finite"},
        {{0, DTDB_ADD, one, .constant = 32767.5f}, DT_INVALID, "within 32768"},
        {{0, DTDB_SET, one, .constant = -1e29f}, DT_INVALID, "within 32768"},
        {{0, (dtdb_operation)7, one, .constant = 1}, DT_INVALID, "sets, adds or reverts"},
        {{9, DTDB_ADD, one, .constant = 1}, DT_NOT_FOUND, "no layer 9"},
        {{0, DTDB_ADD, {0, 0, UINT32_MAX, UINT32_MAX}, .constant = 1}, DT_FULL, "max_tiles"},
        {{0, DTDB_ADD, {0, 0, UINT32_MAX, 9}, .values = (float[]){1}}, DT_INVALID, "2^30"},
        {{0, DTDB_ADD, .area = vast, .constant = 1}, DT_FULL, "max_tiles"},
        {{0, DTDB_ADD, .area = vast, .values = (float[]){NAN}}, DT_INVALID, "not finite"},
        {{0, DTDB_ADD, .area = vast, .x = (float[]){1}, .y = (float[]){NAN}},
         DT_INVALID,
         "sample 0"},
        {{0, DTDB_ADD, .area = {{{INFINITY, 0}}, 1, 1}}, DT_INVALID, "not finite"}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        dtdb_patch patches[] = {{0, DTDB_ADD, one, .constant = 1}, cases[i].patch};
        CHECK_REFUSED(dtdb_apply(db, &(dtdb_update){patches, .patch_count = 2}, &test_error),
                      cases[i].status, cases[i].words);
        CHECK_EQ(dtdb_usage_now(db).tiles, 0);
    }
    CHECK_REFUSED(ground_patch(db, (dtdb_patch){0, DTDB_ADD, {-9, 0, 9, 9}, .constant = 1}),
                  DT_OUTSIDE, "outside the terrain");
    dtdb_close(db);
}

TEST(a_full_store_refuses_new_tiles_and_takes_them_once_others_are_freed)
{
    dtdb_layer layer = {"elevation", .detail_spacing_m = 0.25};
    dtdb_spec spec = ground_spec((dt_rect){0, 0, 100000, 100000}, &layer, 1);
    spec.max_tiles = 4;
    dtdb *db = ground_create(spec);
    ground_edit(db, (dt_rect){8, 8, 8, 8}, DTDB_ADD, 1); /* three neighbours repeat this post */
    CHECK_EQ(dtdb_usage_now(db).tiles, 4);
    dtdb_patch elsewhere = {0, DTDB_ADD, {200, 200, 1, 1}, .constant = 1};
    CHECK_REFUSED(ground_patch(db, elsewhere), DT_FULL, "raise max_tiles");
    ground_edit(db, (dt_rect){5, 5, 9, 9}, DTDB_ADD, 1);
    ground_edit(db, spec.extent, DTDB_REVERT, 0);
    CHECK_OK(ground_patch(db, elsewhere));
    CHECK(ground_at(db, 0, 8, 8) == 0 && ground_at(db, 0, 50, 50) == 1);
    dtdb_close(db);
}

static uint64_t version_now(const dtdb *db)
{
    uint64_t version;
    CHECK_OK(dtdb_window_read(db, NULL, 0, &version, &test_error));
    return version;
}

static dt_status write_first_tile_if(dtdb *db, uint64_t version)
{
    dtdb_patch patch = {0, DTDB_ADD, {0, 0, 16, 16}, .constant = 1};
    return dtdb_apply(db, &(dtdb_update){&patch, 1, .unchanged_since = version}, &test_error);
}

TEST(a_conditional_write_is_refused_only_if_its_own_tiles_changed)
{
    dtdb *db = ground_flat(64);
    uint64_t version = version_now(db);
    ground_edit(db, (dt_rect){4, 0, 6, 6}, DTDB_ADD, 1); /* the tile next door, and so its border */
    ground_edit(db, (dt_rect){30, 30, 40, 40}, DTDB_ADD, 1);
    ground_edit(db, (dt_rect){30, 30, 40, 40}, DTDB_REVERT, 0);
    CHECK_OK(write_first_tile_if(db, version));
    CHECK_REFUSED(write_first_tile_if(db, version), DT_CONFLICT, "read it again");

    version = version_now(db);
    ground_edit(db, (dt_rect){0, 0, 8, 8}, DTDB_REVERT, 0);
    CHECK_EQ(dtdb_usage_now(db).tiles, 0);
    CHECK_STATUS(write_first_tile_if(db, version), DT_CONFLICT);
    ground_edit(db, (dt_rect){4, 0, 6, 6}, DTDB_ADD, 1);
    CHECK_STATUS(write_first_tile_if(db, version), DT_CONFLICT);
    CHECK_STATUS(write_first_tile_if(db, version + 99), DT_CONFLICT);
    dtdb_close(db);
}

/* ---- Records ---- */

static dt_status put_records(dtdb *db, const dtdb_record *records, size_t count)
{
    return dtdb_apply(db, &(dtdb_update){.records = records, .record_count = count}, &test_error);
}

enum {
    NAMES = 1000
};

static bool count_visit(void *visits, const dtdb_record *record)
{
    ((int *)visits)[record->key]++;
    return true;
}

static dt_rect random_box(uint64_t *random)
{
    double x = dt_random_between(random, -50, 250), y = dt_random_between(random, -50, 250);
    double size = dt_random_below(random, 40) ? pow(10, dt_random_between(random, -1, 1.5))
                                              : pow(10, dt_random_between(random, 2, 14));
    return (dt_rect){x - size, y - size / 3, x + size, y};
}

TEST(records_are_found_by_name_and_by_area_as_a_plain_list_finds_them)
{
    static dtdb_record list[NAMES];
    dtdb *db = ground_flat(200);
    uint64_t random = test_seed();
    for (int round = 0; round < 6000; round++) {
        uint32_t key = dt_random_below(&random, NAMES);
        dtdb_record *record = &list[key], found;
        *record =
            (dtdb_record){1 + key % 2, key, dt_random_below(&random, 4) == 0, random_box(&random),
                          .size = dt_random_below(&random, DTDB_RECORD_BYTES + 1)};
        for (uint32_t i = 0; i < record->size; i++)
            record->data[i] = (unsigned char)dt_random(&random);
        CHECK_OK(put_records(db, record, 1));
        CHECK_STATUS(dtdb_record_get(db, record->kind, key, &found),
                     record->deleted ? DT_NOT_FOUND : DT_OK);
        CHECK(record->deleted || (found.size == record->size && found.box.x1 == record->box.x1 &&
                                  memcmp(found.data, record->data, DTDB_RECORD_BYTES) == 0));

        int visits[NAMES] = {0};
        uint32_t kind = dt_random_below(&random, 3);
        dt_rect rect = random_box(&random);
        CHECK_OK(dtdb_records(db, kind, rect, count_visit, visits));
        for (size_t i = 0; i < NAMES; i++) {
            dt_rect box = list[i].box;
            CHECK_EQ(visits[i], list[i].kind && !list[i].deleted &&
                                    (!kind || kind == list[i].kind) && box.x0 <= rect.x1 &&
                                    rect.x0 <= box.x1 && box.y0 <= rect.y1 && rect.y0 <= box.y1);
        }
    }
    dtdb_close(db);
}

TEST(a_full_record_store_still_takes_a_rewrite_or_an_exchange)
{
    dtdb_layer layer = {.name = "elevation"};
    dtdb_spec spec = ground_spec((dt_rect){0, 0, 8, 8}, &layer, 1);
    spec.max_records = 2;
    dtdb *db = ground_create(spec);
    uint64_t empty = digest_of(db, DTDB_WHOLE_GROUND);
    dtdb_record a = {1, .key = 1}, b = {1, .key = 2}, c = {2, .key = 1};
    dtdb_record no_a = {1, 1, .deleted = true};
    CHECK_OK(put_records(db, (dtdb_record[]){a, b, a, b}, 4));
    CHECK(digest_of(db, DTDB_WHOLE_GROUND) != empty);
    CHECK_REFUSED(put_records(db, (dtdb_record[]){a, c}, 2), DT_FULL, "raise max_records");
    CHECK_OK(put_records(db, (dtdb_record[]){no_a, c}, 2));
    CHECK_EQ(dtdb_usage_now(db).records, 2);

    CHECK_REFUSED(put_records(db, &(dtdb_record){.key = 1}, 1), DT_INVALID, "kind");
    CHECK_REFUSED(put_records(db, &(dtdb_record){1, .size = 257}, 1), DT_INVALID, "256 bytes");
    CHECK_REFUSED(put_records(db, &(dtdb_record){1, .box.x1 = NAN}, 1), DT_INVALID, "finite");
    dtdb_close(db);
}
