/* The shapes that other simulators' objects dig, and the table that chooses them. */
#include "support/ground.h"
#include "support/mutation.h"
#include "support/objects.h"
#include "support/shell.h"

#include "dtr/object/earthwork.h"
#include "dtr/object/outline.h"
#include "util/hash.h"

#include <stdlib.h>

static dt_object_settings settings;
static dt_buffer planned;
static bool cut_down;

static size_t plan(test_pdu pdu)
{
    dt_object object;
    if (!settings.shapes.rows)
        CHECK_OK(dt_object_settings_load(NULL, NULL, &settings, &test_error));
    CHECK_OK(dt_object_read(pdu.bytes, pdu.size, flat_frame(), &object));
    cut_down =
        dt_earthworks_of(&object, dt_shape_row_of(&settings.shapes, &object), &settings, &planned);
    return planned.size / sizeof(dt_earthwork);
}

static const dt_earthwork *work_number(size_t i)
{
    return (const dt_earthwork *)(void *)planned.data + i;
}

/* By way of its record, as another site would. Returns the cubic metres that it digs. */
static double apply(dtdb *db, const dt_earthwork *given, bool undo)
{
    static dt_crater_patches made;
    dt_earthwork work;
    const dtdb_record record = dt_earthwork_record(given);
    CHECK(dt_earthwork_read(&record, &work));
    CHECK_OK(dt_earthwork_patches(undo ? &work : given, undo, db, &made, &test_error));
    double net = 0;
    for (size_t i = 0;
         made.dug_m3 > 0 && i < (size_t)made.patches->window.columns * made.patches->window.rows;
         i++)
        net += made.patches->values[i];
    CHECK_NEAR(net, 0, 0);
    if (made.dug_m3 > 0)
        CHECK_OK(
            dtdb_apply(db, &(dtdb_update){made.patches, .patch_count = made.count}, &test_error));
    return made.dug_m3;
}

static double dig(dtdb *db, test_pdu pdu)
{
    double dug_m3 = 0;
    for (size_t i = 0, count = plan(pdu); i < count; i++)
        dug_m3 += apply(db, work_number(i), false);
    return dug_m3;
}

TEST(a_ditch_has_its_stated_size_and_its_bend_is_neither_deeper_nor_blocked)
{
    dtdb *db = ground_flat(100);
    const test_segment bend[] = {{10, 20, 90, 40, 4, 1.5}, {50, 20, 0, 30, 4, 1.5}};
    CHECK_NEAR(dig(db, linear_pdu((test_object){1}, bend, 2)), (70 * 4 - 2 * 2) * 1.5, 1);
    for (int along = 11; along < 50; along++) {
        CHECK_NEAR(ground_at(db, 0, along, 21.5), -1.5, 0.01);
        CHECK_NEAR(ground_at(db, 0, 48.5, 20 + along * 0.6), -1.5, 0.01);
    }
    CHECK_NEAR(ground_at(db, 0, 20, 22.25), 0, 0.001);
    CHECK(ground_at(db, 0, 20, 25) > 1 && ground_at(db, 0, 20, 15) > 1);
    dtdb_close(db);
}

TEST(a_point_takes_its_size_from_its_appearance_or_else_from_the_table)
{
    dtdb *db = ground_flat(100);
    dig(db, point_pdu((test_object){1, .specific = 8 | 120 << 8}, 20, 20, 0));
    CHECK_NEAR(ground_at(db, 0, 20, 20), -1.2, 0.01);
    CHECK_NEAR(ground_at(db, 0, 24, 20), 0, 0.01);
    dig(db, point_pdu((test_object){2, .type = {1, 1, 3, 3}}, 60, 20, 0));
    CHECK_NEAR(ground_at(db, 0, 60, 20), -1.5, 0.01);
    dig(db, point_pdu((test_object){3, .type = {1, 1, 9}, .specific = 20 | 10 << 8}, 80, 20, 0));
    CHECK_NEAR(ground_at(db, 0, 80, 20), -0.1, 0.01);
    CHECK_NEAR(ground_at(db, 0, 81, 20), 0, 0.01);

    /* A tank's defilade is 10 m by 5 m, and this one is half dug. */
    const test_object defilade = {4, .type = {1, 2, 1, 4}, .general = 50};
    CHECK_NEAR(dig(db, point_pdu(defilade, 50, 70, 90)), 10 * 5 * 0.85, 0.1);
    CHECK_NEAR(ground_at(db, 0, 54.5, 72), -0.85, 0.01);
    CHECK_NEAR(ground_at(db, 0, 45.5, 68), -0.85, 0.01);
    dtdb_close(db);
}

TEST(a_ditch_that_grows_keeps_its_earlier_stretches)
{
    uint64_t keys[4];
    CHECK_EQ(plan(linear_pdu((test_object){1}, &(test_segment){10, 20, 70, 55, 4, 1}, 1)), 4);
    for (size_t i = 0; i < 4; i++)
        keys[i] = dt_earthwork_key(work_number(i));
    CHECK_EQ(plan(linear_pdu((test_object){1, 2}, &(test_segment){10, 20, 70, 70, 4, 1}, 1)), 5);
    for (size_t i = 0; i < 4; i++)
        CHECK_EQ(dt_earthwork_key(work_number(i)) == keys[i], i < 3);
}

TEST(any_earthwork_keeps_its_soil_and_is_taken_out_to_the_bit_on_any_grid)
{
    uint64_t random = test_seed(), before, after;
    for (int round = 0; round < 60; round++) {
        test_context("round %d", round);
        const dtdb_layer layer = {"elevation",
                                  .detail_spacing_m = dt_random_between(&random, 0.3, 6)};
        dtdb *db = ground_create(ground_spec((dt_rect){0, 0, 60, 60}, &layer, 1));
        CHECK_OK(dtdb_digest(db, DTDB_ELEVATION, &before, &test_error));
        test_segment s[3];
        for (size_t i = 0; i < DT_COUNT(s); i++) {
            double *numbers[] = {&s[i].x,      &s[i].y,     &s[i].heading,
                                 &s[i].length, &s[i].width, &s[i].depth};
            const double highest[] = {70, 70, 180, 40, 6, 3};
            for (size_t k = 0; k < DT_COUNT(highest); k++)
                *numbers[k] = dt_random_between(&random, -0.1 * highest[k], highest[k]);
        }
        dig(db, round % 3 ? linear_pdu((test_object){1}, s, 3)
                          : point_pdu((test_object){1, .specific = round}, s->x, s->y, 0));
        for (size_t i = 0; i < planned.size / sizeof(dt_earthwork); i++)
            apply(db, work_number(i), true);
        CHECK_OK(dtdb_digest(db, DTDB_ELEVATION, &after, &test_error));
        CHECK_EQ(after, before);
        dtdb_close(db);
    }
}

TEST(an_objects_sizes_are_cut_down_to_the_limits)
{
    test_segment huge[100];
    for (size_t i = 0; i < DT_COUNT(huge); i++)
        huge[i] = (test_segment){0, 0, 45, 1e9, 1e9, 1e9};
    CHECK_EQ(plan(linear_pdu((test_object){1}, huge, DT_COUNT(huge))), 2000 / 16);
    CHECK(cut_down && work_number(0)->strip.width_m == 30 && work_number(0)->strip.depth_m == 8);
    plan(point_pdu((test_object){1, .specific = 255}, 0, 0, 0));
    CHECK(cut_down && work_number(0)->strip.width_m == 30);
    plan(point_pdu((test_object){1, .specific = 30}, 0, 0, 0));
    CHECK(!cut_down);
}

static dt_status read_table(const char *path)
{
    dt_shape_table table;
    dt_status status = dt_shape_table_load(path, NULL, &table, &test_error);
    dt_shape_table_free(&table);
    return status;
}

TEST(the_table_of_objects_names_its_faults)
{
    const char *const faults[][2] = {
        {"point m107 crater 3", "t:2: type: \"m107\" is not an object's type"},
        {"point 1.1.300 crater 3", "up to 255"},
        {"areal 1.1 crater 3", "cannot be crater"},
        {"linear 1.1 trench 3", "needs a width_m and a depth_m"},
        {"point 1.1 crater 3\npoint 1.1 none 0", "t:3: this form and type have a row already"}};
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("t", "form type shape width_m\n%s\n", faults[i][0]);
        CHECK_REFUSED(read_table("t"), DT_INVALID, faults[i][1]);
    }
    RUN("grep -v '^#' \"$DT_SOURCE/data/objects.txt\" >objects.txt");
    mutate_and_read("objects.txt", 200, read_table);
}

TEST(an_outline_around_points_is_convex_and_holds_them_all)
{
    uint64_t random = test_seed();
    for (size_t count = 1; count < 200; count++) {
        dt_point points[200], hull[201];
        for (size_t i = 0; i < count; i++)
            points[i] = (dt_point){dt_random_below(&random, 9), dt_random_below(&random, 9)};
        size_t corners = dt_outline_around(points, count, hull);
        CHECK(corners >= 1 && corners <= count);
        for (size_t k = 0; k < corners; k++) {
            dt_point a = hull[k], b = hull[(k + 1) % corners];
            for (const dt_point *p = points; p < points + count; p++)
                CHECK((b.x - a.x) * (p->y - a.y) - (b.y - a.y) * (p->x - a.x) >= 0);
        }
    }
    const dt_point ell[] = {{0, 0}, {4, 0}, {4, 1}, {1, 1}, {1, 4}, {0, 4}};
    CHECK_NEAR(dt_outline_area_m2(ell, 6), 7, 0);
    CHECK(dt_outline_holds(ell, 6, (dt_point){0.5, 3}) &&
          !dt_outline_holds(ell, 6, (dt_point){2, 2}));
}
