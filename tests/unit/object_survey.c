/* Finding ditches and lanes in the ground, and naming the things that are there. */
#include "support/ground.h"

#include "dtr/crater/note.h"
#include "dtr/crater/patches.h"
#include "dtr/object/roll.h"
#include "dtr/object/survey.h"

#include <dt/mine.h>

#include <stdlib.h>

static dtdb *db;
static dt_object_settings settings;
static dt_buffer records;
static dt_cut cuts[8];
static size_t cut_count;

static void begin(void)
{
    if (db)
        dtdb_close(db);
    else
        CHECK_OK(dt_object_settings_load(NULL, NULL, &settings, &test_error));
    db = ground_flat(120);
}

static size_t write_records(void)
{
    size_t count = records.size / sizeof(dtdb_record);
    if (count > 0)
        CHECK_OK(
            dtdb_apply(db, &(dtdb_update){.records = (void *)records.data, count}, &test_error));
    return count;
}

static bool note_cut(void *context, const dtdb_record *record)
{
    (void)context;
    CHECK(cut_count < DT_COUNT(cuts) && dt_cut_read(record, &cuts[cut_count++]));
    return true;
}

/* Leaves all the cuts in `cuts`, and returns how many records changed. */
static size_t survey(dt_rect changed)
{
    dt_survey s = dt_survey_of(db, &settings);
    CHECK_OK(dt_survey_wake(&s, changed));
    size_t written = 0;
    while (s.due.count > 0) {
        CHECK_OK(dt_survey_round(&s, &records, &test_error));
        written += write_records();
    }
    dt_survey_free(&s);
    cut_count = 0;
    CHECK_OK(dtdb_records(db, DT_CUT_KIND, DT_EVERYWHERE, note_cut, NULL));
    return written;
}

static size_t edit(dt_rect rect, float height_m)
{
    ground_edit(db, rect, DTDB_SET, height_m);
    return survey(rect);
}

/* Sets the posts at which `depth_at` is above 0. */
static void carve(double (*depth_at)(dt_point, double), double parameter)
{
    enum {
        SIDE = 481
    };
    static float values[SIDE * SIDE];
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            values[row * SIDE + column] =
                (float)-depth_at((dt_point){column / 4.0 - 60, row / 4.0 - 60}, parameter);
    CHECK_OK(ground_patch(db, (dtdb_patch){0, DTDB_ADD, {0, 0, SIDE, SIDE}, .values = values}));
    survey(DT_EVERYWHERE);
}

static double straight(dt_point p, double angle)
{
    double along = p.x * cos(angle) + p.y * sin(angle),
           across = p.y * cos(angle) - p.x * sin(angle);
    return fabs(along) < 30 && fabs(across) < 1.9 ? 1.2 : 0;
}

TEST(a_straight_ditch_is_found_at_its_size_on_any_bearing)
{
    for (int degrees = 0; degrees < 180; degrees += 25) {
        test_context("%d degrees", degrees);
        begin();
        carve(straight, degrees * DT_DEGREE);
        CHECK(cut_count == 1 && cuts->kind == DT_THING_DITCH && cuts->strip_count == 1);
        const dt_strip *strip = cuts->strips;
        CHECK_NEAR(fabs(strip->to.x - 60), 30 * fabs(cos(degrees * DT_DEGREE)), 0.5);
        CHECK_NEAR(fabs(strip->from.y - 60), 30 * sin(degrees * DT_DEGREE), 0.5);
        CHECK_NEAR(strip->width_m, 3.8, 0.5);
        CHECK_NEAR(strip->depth_m, 1.2, 0.05);
    }
}

static double arc(dt_point p, double radius_m)
{
    return fabs(hypot(p.x, p.y) - radius_m) < 2 && p.y > -20 ? 1 : 0;
}

TEST(a_curved_ditch_is_followed_by_several_strips)
{
    begin();
    carve(arc, 40);
    CHECK(cut_count == 1 && cuts->strip_count > 4);
    double volume_m3 = 0;
    for (const dt_strip *s = cuts->strips; s < cuts->strips + cuts->strip_count; s++) {
        CHECK_NEAR(hypot(s->from.x - 60, s->from.y - 60), 40, 1.5);
        CHECK_NEAR(hypot(s->to.x - 60, s->to.y - 60), 40, 1.5);
        volume_m3 += dt_strip_length_m(s) * s->width_m * s->depth_m;
    }
    CHECK_NEAR(volume_m3, 40 * (240 * DT_DEGREE) * 4, 20);
}

TEST(a_ditch_keeps_its_key_as_it_grows_joins_and_parts_and_goes_when_it_is_filled)
{
    begin();
    edit((dt_rect){10, 10, 30, 13}, -1);
    uint64_t key = cuts->key;
    CHECK_EQ(edit((dt_rect){30, 10, 50, 13}, -1), 1);
    CHECK(cut_count == 1 && cuts->key == key);
    CHECK_NEAR(dt_strip_length_m(cuts->strips), 40, 0.6);
    CHECK_EQ(survey(DT_EVERYWHERE), 0);

    edit((dt_rect){10, 10, 20, 13}, 0); /* where it was first found */
    CHECK(cut_count == 1 && cuts->key == key);
    edit((dt_rect){33, 10, 37, 13}, 0);
    CHECK(cut_count == 2 && (cuts[0].key == key) != (cuts[1].key == key));
    edit((dt_rect){33, 10, 37, 13}, -1);
    CHECK_EQ(cut_count, 1);
    edit((dt_rect){0, 0, 120, 120}, 0);
    CHECK_EQ(cut_count, 0);
}

static void shell_at(double x, double y, uint64_t key)
{
    static dt_crater_patches made;
    const dt_crater crater = {DT_CRATER_BOWL, {x, y}, 3, .depth_m = 1.5};
    const dtdb_record note = dt_crater_note(&crater, key);
    CHECK_OK(dt_crater_patches_make(&made, &crater, db, dt_crater_layers_of(db), &test_error));
    CHECK_OK(dtdb_apply(db, &(dtdb_update){made.patches, made.count, &note, 1}, &test_error));
}

static double round_pit(dt_point p, double radius_m)
{
    return hypot(p.x - 20, p.y - 20) < radius_m ? 2 : 0;
}

TEST(pits_ruts_and_a_line_of_craters_are_no_ditches)
{
    begin();
    ground_edit(db, (dt_rect){10, 10, 20, 18}, DTDB_ADD, -2);
    ground_edit(db, (dt_rect){10, 30, 100, 30.5}, DTDB_ADD, -0.3F);
    for (int i = 0; i < 20; i++)
        shell_at(10 + 1.5 * i, 50, (uint64_t)i + 1);
    carve(round_pit, 12);
    CHECK_EQ(cut_count, 0);
}

/* As docs/formats/records.md lays it out. */
static void lay_mine(double x, double y)
{
    dtdb_record mine = {DT_MINE_KIND, 1, .box = {x, y, x, y}, .size = 45, .data = {1}};
    dt_store_be64(mine.data + 13, dt_double_bits(x));
    dt_store_be64(mine.data + 21, dt_double_bits(y));
    CHECK_OK(dtdb_apply(db, &(dtdb_update){.records = &mine, 1}, &test_error));
}

TEST(a_shallow_scrape_is_a_lane_only_where_it_passes_mines)
{
    begin();
    lay_mine(50, 26);
    ground_edit(db, (dt_rect){0, 21, 120, 21.5}, DTDB_ADD, -0.15F);
    edit((dt_rect){30, 80, 70, 84}, -0.3F);
    CHECK_EQ(cut_count, 0);
    edit((dt_rect){30, 20, 70, 23.75}, -0.3F);
    CHECK(cut_count == 1 && cuts->kind == DT_THING_LANE && cuts->strip_count == 1);
    CHECK_NEAR(dt_strip_length_m(cuts->strips), 40, 1);
    CHECK_NEAR(cuts->strips->width_m, 4, 0.3);
    CHECK_NEAR(cuts->strips->depth_m, 0.3, 0.03);

    edit((dt_rect){30, 20, 70, 23.75}, -1);
    CHECK(cut_count == 1 && cuts->kind == DT_THING_DITCH);
}

/* ---- The roll ---- */

static void call(dt_roll *roll, uint16_t site, size_t max_things)
{
    dt_census census = {0};
    CHECK_OK(dt_census_take(&census, db, &settings, &test_error));
    CHECK_OK(dt_roll_call(roll, &census, db, (dt_dis_id){site, 1, 0}, max_things, &records,
                          &test_error));
    dt_census_free(&census);
}

static const dt_thing *crater_in(const dt_roll *roll, uint64_t key)
{
    for (size_t i = 0; i < roll->count; i++)
        if (roll->things[i].kind == DT_THING_CRATER && roll->things[i].source == key)
            return &roll->things[i];
    FAIL("no crater %d", (int)key);
}

TEST(another_speaker_keeps_the_ids_and_bids_farewell_to_what_went_meanwhile)
{
    begin();
    shell_at(20, 20, 1);
    shell_at(60, 20, 2);
    dt_roll first = {0}, second = {0};
    call(&first, 11, 100);
    CHECK_EQ(write_records(), 2);

    ground_edit(db, (dt_rect){10, 10, 30, 30}, DTDB_SET, 0);
    shell_at(90, 20, 3);
    call(&second, 22, 100);
    for (uint64_t key = 1; key <= 2; key++)
        CHECK_EQ(dt_dis_id_key(crater_in(&second, key)->id),
                 dt_dis_id_key(crater_in(&first, key)->id));
    CHECK(crater_in(&second, 1)->gone && crater_in(&second, 1)->update == 2);
    CHECK(!crater_in(&second, 2)->gone && crater_in(&second, 2)->update == 1);
    CHECK(crater_in(&second, 3)->id.site == 22 && crater_in(&second, 3)->id.number == 32770);
    dt_roll_free(&first);
    dt_roll_free(&second);
}

TEST(things_that_two_sides_of_a_partition_gave_one_id_are_told_apart)
{
    dt_roll west = {0}, east = {0};
    begin();
    shell_at(20, 20, 1);
    call(&west, 11, 100);
    const dtdb_record wests_name = *(dtdb_record *)(void *)records.data;
    begin();
    shell_at(60, 20, 2);
    call(&east, 11, 100);
    write_records();
    CHECK_EQ(dt_dis_id_key(west.things->id), dt_dis_id_key(east.things->id));

    shell_at(20, 20, 1);
    CHECK_OK(dtdb_apply(db, &(dtdb_update){.records = &wests_name, 1}, &test_error));
    call(&east, 11, 100);
    write_records();
    CHECK(east.count == 2 && !east.things[0].gone && !east.things[1].gone);
    CHECK(east.things[0].id.number != east.things[1].id.number);
    call(&west, 11, 100);
    CHECK_EQ(write_records(), 0);
    dt_roll_free(&west);
    dt_roll_free(&east);
}

TEST(craters_leave_some_ids_for_the_rarer_things)
{
    begin();
    for (int i = 0; i < 12; i++)
        shell_at(10 + 9 * i, 100, (uint64_t)i + 1);
    dt_roll roll = {0};
    call(&roll, 11, 10);
    write_records();
    CHECK(roll.count == 9 && roll.left_out == 3);
    lay_mine(5, 5);
    call(&roll, 11, 10);
    CHECK(roll.count == 10 && roll.things[9].kind == DT_THING_MINEFIELD);
    dt_roll_free(&roll);
}
