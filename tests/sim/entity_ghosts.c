/* The ghosts and the owned entities, on a clock of the test's own. */
#include "services/dis/frame.h"
#include "services/entity/owners.h"
#include "support/pdus.h"
#include "util/hash.h"

#include <stdlib.h>

#define STAMP(seconds) ((uint32_t)((seconds) / 3600.0 * 0x1p31) << 1)
#define AZIMUTH (DT_CLASS_TURRET + DT_METRIC_AZIMUTH)

static dt_ghosts ghosts;
static dt_buffer story, answer;

static void tell(void *context, dt_event_kind kind, const dt_presence *entity)
{
    (void)context;
    const char *what = kind == DT_EVENT_CAME ? "came" : entity->timed_out ? "timed out" : "went";
    dt_put_format(&story, "%u %s;", entity->id.number, what);
}

static void begin(dt_smoothing smoothing, int max_entities)
{
    dt_ghosts_free(&ghosts);
    ghosts = (dt_ghosts){{smoothing, max_entities, 12, 144}, tell, .seed = test_seed()};
    dt_buffer_clear(&story);
}

static dt_hearing hear_pdu(double now_s, test_pdu pdu)
{
    return dt_ghosts_hear(&ghosts, (dt_pdu){pdu.bytes, pdu.size}, (dt_exercise_time){now_s, false});
}

static dt_hearing hear(double now_s, test_state state)
{
    return hear_pdu(now_s, state_pdu(state));
}

static const dt_sighting *ask(double now_s, dt_entity_question question)
{
    dt_buffer_clear(&answer);
    dt_ghosts_answer(&ghosts, &question, now_s, &answer);
    return answer.size ? (const void *)answer.data : NULL;
}

static const dt_sighting *look(double now_s)
{
    const dt_sighting *seen = ask(now_s, (dt_entity_question){0});
    CHECK(seen);
    return seen;
}

static const dt_part *parts_of(const dt_sighting *seen)
{
    return (const dt_part *)(seen + 1);
}

static double heading_of(const dt_sighting *seen)
{
    return dt_body_motion(&seen->body).angles.heading * DT_DEGREE;
}

TEST(each_smoothing_takes_a_ghost_to_its_new_track_by_its_own_curve)
{
    /* PDUs a second apart give half a second. This is what is left after each quarter of it. */
    const double left[][5] = {[DT_SNAPPING] = {0, 0, 0, 0, 0},
                              [DT_LINEAR] = {1, 0.75, 0.5, 0.25, 0},
                              [DT_HERMITE] = {1, 0.84375, 0.5, 0.15625, 0}};
    for (int smoothing = DT_SNAPPING; smoothing <= DT_HERMITE; smoothing++) {
        begin(smoothing, 10);
        test_pdu first = state_pdu(
            (test_state){1, .algorithm = 2, .velocity = {10, 0, 0}, .euler = {0.2, 0, 0}});
        test_pdu second =
            state_pdu((test_state){1, .algorithm = 2, .position = {10, 8, 0}, {10, 0, 0}});
        add_part(&first, AZIMUTH, 3);
        add_part(&second, AZIMUTH, -3); /* the short way is through pi */
        hear_pdu(0, first);
        look(0.5);
        hear_pdu(1, second);
        for (int quarter = 0; quarter <= 4; quarter++) {
            double t = quarter / 8.0, k = left[smoothing][quarter];
            const dt_sighting *seen = look(1 + t);
            test_context("smoothing %d, quarter %d", smoothing, quarter);
            CHECK_VECTOR(seen->body.position, 10 + 10 * t, 8 - 8 * k, 0, 1e-6);
            CHECK_NEAR(heading_of(seen), 0.2 * k, 1e-6);
            CHECK_NEAR(parts_of(seen)->value, -3 - (2 * DT_PI - 6) * k, 1e-6);
        }
    }
}

TEST(hermite_smoothing_keeps_a_ghosts_velocity_through_each_new_pdu)
{
    begin(DT_HERMITE, 10);
    hear(0, (test_state){1, .algorithm = 2, .velocity = {10, 0, 0}});
    for (int i = 1; i <= 5; i++) { /* each comes before the last blend has ended */
        double t = 0.2 * i, h = 1e-4;
        dt_vector before = look(t - h)->body.position, at = look(t)->body.position;
        hear(t,
             (test_state){1, .algorithm = 2, .position = {i, -i, 0}, .velocity = {-3, 2.0 * i, 0}});
        dt_vector after = look(t + h)->body.position;
        CHECK_NEAR((after.x - at.x) / h, (at.x - before.x) / h, 0.05);
        CHECK_NEAR((after.y - at.y) / h, (at.y - before.y) / h, 0.05);
    }
}

TEST(a_ghost_is_not_smoothed_across_a_long_jump_or_when_asked_not_to_be)
{
    begin(DT_HERMITE, 10);
    hear(0, (test_state){.number = 1});
    look(0);
    hear(1, (test_state){1, .position = {600, 0, 0}});
    CHECK_NEAR(look(1)->body.position.x, 600, 0);
    hear(2, (test_state){1, .position = {610, 0, 0}});
    CHECK_NEAR(ask(2, (dt_entity_question){.unsmoothed = true})->body.position.x, 610, 0);
    CHECK_NEAR(look(2)->body.position.x, 600, 0);
}

TEST(a_ghost_that_is_heard_during_a_freeze_is_shown_where_it_is)
{
    begin(DT_HERMITE, 10);
    hear(0, (test_state){.number = 1});
    look(0);
    test_pdu moved = state_pdu((test_state){1, .position = {5, 0, 0}});
    dt_ghosts_hear(&ghosts, (dt_pdu){moved.bytes, moved.size}, (dt_exercise_time){1, true});
    CHECK_NEAR(look(1)->body.position.x, 5, 0);
}

TEST(a_ghost_that_says_it_is_frozen_stays_put)
{
    begin(DT_SNAPPING, 10);
    hear(0, (test_state){1, .algorithm = 2, .appearance = 1 << 21, .velocity = {10, 0, 0}});
    CHECK_NEAR(look(3)->body.position.x, 0, 0);
}

TEST(a_ghosts_turret_turns_at_its_rate)
{
    begin(DT_SNAPPING, 10);
    test_pdu pdu = state_pdu((test_state){.number = 1});
    add_part(&pdu, AZIMUTH + 1, 0.25F);
    add_part(&pdu, AZIMUTH, 1);
    hear_pdu(0, pdu);
    CHECK_NEAR(parts_of(look(2))[0].value, 0.25, 0);
    CHECK_NEAR(parts_of(look(2))[1].value, 1.5, 1e-6);
}

TEST(an_update_moves_a_ghost_and_keeps_what_it_does_not_carry)
{
    begin(DT_SNAPPING, 10);
    test_pdu whole =
        state_pdu((test_state){1, .algorithm = 5, .acceleration = {2, 0, 0}, .marking = "A"});
    test_pdu update = update_pdu(
        (test_state){1, .appearance = 24, .position = {100, 0, 0}, {10, 0, 0}, .euler = {1, 0, 0}});
    add_part(&whole, 4429, 0.5F);
    add_part(&whole, AZIMUTH, 1);
    add_part(&update, AZIMUTH, 2);
    CHECK_EQ(hear_pdu(0, update), DT_HEARD_UNKNOWN);
    hear_pdu(0, whole);
    CHECK_EQ(hear_pdu(1, update), DT_HEARD);

    const dt_sighting *seen = look(3);
    CHECK_NEAR(seen->body.position.x, 100 + 10 * 2 + 4, 1e-9);
    CHECK_NEAR(heading_of(seen), 1, 1e-9);
    CHECK(seen->appearance == 24 && seen->type.country == 225 && seen->marking[0] == 'A');
    CHECK(seen->part_count == 2 && parts_of(seen)[0].value == 0.5F && parts_of(seen)[1].value == 2);
}

TEST(a_ghost_ignores_a_late_pdu_but_follows_stamps_that_wrap_or_stay_zero)
{
    const struct {
        uint32_t first, second;
        dt_hearing expected;
    } cases[] = {{STAMP(10), STAMP(9.9), DT_HEARD_LATE},
                 {STAMP(100), STAMP(10), DT_HEARD_LATE},
                 {0x00000002, 0xFFFFFFFE, DT_HEARD_LATE},
                 {0xFFFFFFFE, 0x00000002, DT_HEARD},
                 {STAMP(10), STAMP(10), DT_HEARD},
                 {0, 0, DT_HEARD},
                 {STAMP(10), 0, DT_HEARD},
                 {STAMP(10), STAMP(9) | 1, DT_HEARD}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        begin(DT_SNAPPING, 10);
        test_context("case %zu", i);
        hear(0, (test_state){1, .stamp = cases[i].first});
        CHECK_EQ(hear(0.1, (test_state){1, .stamp = cases[i].second, .position = {1, 0, 0}}),
                 cases[i].expected);
        CHECK_NEAR(look(0.1)->body.position.x, cases[i].expected == DT_HEARD, 0);
    }
}

TEST(a_ghost_follows_a_sender_whose_clock_starts_again)
{
    begin(DT_SNAPPING, 10);
    hear(0, (test_state){1, .stamp = STAMP(900)});
    CHECK_EQ(hear(0.1, (test_state){1, .stamp = STAMP(1)}), DT_HEARD_LATE);
    CHECK_EQ(hear(0.2, (test_state){1, .stamp = STAMP(2)}), DT_HEARD_LATE);
    CHECK_EQ(hear(0.3, (test_state){1, .stamp = STAMP(3)}), DT_HEARD);
    CHECK_EQ(hear(6, (test_state){1, .stamp = STAMP(1)}), DT_HEARD);
}

TEST(a_silent_ghost_times_out_and_one_that_stands_still_under_dis_seven_does_so_later)
{
    begin(DT_SNAPPING, 10);
    hear(0, (test_state){1, .version = 6});
    hear(0.5, (test_state){2, .version = 7, .velocity = {0, 0, 1}});
    hear(0, (test_state){3, .version = 7, .velocity = {-0.0, 0, 0}});
    const double times[] = {11.9, 12.1, 12.6, 143.9, 144.1};
    for (size_t i = 0; i < DT_COUNT(times); i++) {
        dt_ghosts_expire(&ghosts, times[i]);
        dt_put_format(&story, "|");
    }
    CHECK_TEXT((char *)story.data,
               "1 came;2 came;3 came;|1 timed out;|2 timed out;||3 timed out;|");
    CHECK_EQ(ghosts.count, 0);
}

TEST(a_deactivated_ghost_goes_at_once_and_a_late_pdu_does_not_bring_it_back)
{
    begin(DT_SNAPPING, 10);
    hear(0, (test_state){1, .stamp = STAMP(1)});
    hear(1, (test_state){1, .stamp = STAMP(3), .appearance = 1 << 23});
    hear(1, (test_state){2, .appearance = 1 << 23});
    CHECK_EQ(hear(1.1, (test_state){1, .stamp = STAMP(2)}), DT_HEARD_LATE);
    CHECK(!ask(1.1, (dt_entity_question){0}));
    hear(2, (test_state){1, .stamp = STAMP(4)});
    CHECK_TEXT((char *)story.data, "1 came;1 went;1 came;");
}

TEST(a_flood_of_new_ids_meets_the_limit_and_known_ghosts_keep_moving)
{
    begin(DT_SNAPPING, 100);
    for (uint16_t number = 1; number <= 1000; number++)
        CHECK_EQ(hear(0, (test_state){.number = number}),
                 number <= 100 ? DT_HEARD : DT_HEARD_NO_ROOM);
    CHECK_EQ(hear(10, (test_state){50, .position = {7, 0, 0}}), DT_HEARD);
    CHECK_NEAR(ask(10, (dt_entity_question){.id = {7, 8, 50}})->body.position.x, 7, 0);
    dt_ghosts_expire(&ghosts, 13);
    CHECK_EQ(hear(13, (test_state){.number = 1000}), DT_HEARD);
}

TEST(the_ghost_table_agrees_with_a_plain_array_as_entities_come_and_go)
{
    enum {
        IDS = 600
    };
    double heard_s[IDS + 1] = {0};
    uint64_t random = test_seed();
    begin(DT_SNAPPING, IDS);
    for (int second = 100; second < 300; second++) {
        for (uint32_t i = dt_random_below(&random, 80); i > 0; i--) {
            uint16_t number = (uint16_t)(1 + dt_random_below(&random, IDS));
            hear(second, (test_state){number, .position = {second, 0, 0}});
            heard_s[number] = second;
        }
        dt_ghosts_expire(&ghosts, second);
        for (int number = 1; number <= IDS; number++) {
            const dt_sighting *seen = ask(second, (dt_entity_question){.id = {7, 8, number}});
            CHECK_EQ(seen != NULL, second - heard_s[number] <= 12);
            CHECK(!seen || seen->body.position.x == heard_s[number]);
        }
    }
}

/* ---- Owned entities ---- */

static dt_owners owners;
static test_pdu last_sent;
static int sent_count;
static bool network_works = true;

static bool keep_sent(void *context, uint8_t *pdu, size_t size)
{
    (void)context;
    memcpy(last_sent.bytes, pdu, size);
    last_sent.size = size;
    sent_count += network_works;
    return network_works;
}

static dt_entity_moment at_time(double seconds)
{
    return (dt_entity_moment){{seconds, false}, (int64_t)(seconds * 1e9) + 1};
}

static void begin_owning(void)
{
    begin(DT_HERMITE, 1000);
    owners = (dt_owners){&ghosts, {1, 3, 5}, {7, 8, 0}, .send = keep_sent};
}

static dt_status write_as(const void *owner, double now_s, test_pdu pdu)
{
    return dt_owners_write(&owners, owner, pdu.bytes, pdu.size, at_time(now_s), &test_error);
}

/* Returns whether it caused a PDU. */
static bool write_sends(double now_s, test_pdu pdu)
{
    int before = sent_count;
    CHECK_OK(write_as("me", now_s, pdu));
    return sent_count > before;
}

TEST(an_owned_entity_that_keeps_to_its_course_sends_only_heartbeats)
{
    begin_owning();
    for (int step = 0; step <= 1100; step++) {
        double t = step / 100.0;
        write_sends(
            t, state_pdu((test_state){1, .algorithm = 2, .position = {10 * t, 0, 0}, {10, 0, 0}}));
        dt_owners_sweep(&owners, at_time(t));
    }
    CHECK_EQ(sent_count, 3);

    dt_owners_sweep(&owners, at_time(16)); /* its owner is silent, and it is carried on */
    CHECK_EQ(sent_count, 4);
    CHECK_NEAR(dt_load_position(last_sent.bytes + 48).x, 160, 1e-9);
}

TEST(an_owned_entity_is_sent_when_it_passes_a_threshold_or_changes)
{
    begin_owning();
    CHECK(write_sends(0, state_pdu((test_state){.number = 1})));
    CHECK(!write_sends(0.1, state_pdu((test_state){1, .position = {0.99, 0, 0}})));
    CHECK_NEAR(look(0.1)->body.position.x, 0.99, 0);
    CHECK(write_sends(0.2, state_pdu((test_state){1, .position = {1.01, 0, 0}})));
    CHECK(!write_sends(
        0.3, state_pdu((test_state){1, .position = {1, 0, 0}, .euler = {2.9 * DT_DEGREE, 0, 0}})));
    CHECK(write_sends(
        0.4, state_pdu((test_state){1, .position = {1, 0, 0}, .euler = {3.1 * DT_DEGREE, 0, 0}})));
    CHECK(write_sends(0.5, state_pdu((test_state){.number = 1})));
    CHECK(write_sends(0.6, state_pdu((test_state){1, .appearance = 8})));
    CHECK(write_sends(0.7, state_pdu((test_state){1, .appearance = 8, .marking = "B"})));

    const double degrees[] = {0, 2.9, 3.1};
    for (size_t i = 0; i < DT_COUNT(degrees); i++) {
        test_pdu pdu = state_pdu((test_state){.number = 1});
        add_part(&pdu, AZIMUTH, (float)(degrees[i] * DT_DEGREE));
        CHECK_EQ(write_sends(1, pdu), i != 1);
    }
}

TEST(an_owned_entity_that_stops_without_another_word_is_sent_before_the_heartbeat)
{
    begin_owning();
    write_sends(0, state_pdu((test_state){1, .algorithm = 2, .velocity = {2, 0, 0}}));
    CHECK(!write_sends(1, state_pdu((test_state){1, .algorithm = 2, .position = {2, 0, 0}})));
    double t = 1;
    for (int sweeps = 0; sent_count == 1; sweeps++) {
        CHECK(sweeps < 100);
        t = (double)dt_owners_sweep(&owners, at_time(t)) / 1e9;
    }
    CHECK(dt_owners_sweep(&owners, at_time(2)) < 6700 * DT_MS);
    CHECK_NEAR(dt_load_position(last_sent.bytes + 48).x, 2, 0);
}

TEST(an_owned_entity_is_sent_again_soon_when_the_network_refused_it)
{
    begin_owning();
    network_works = false;
    write_sends(0, state_pdu((test_state){.number = 1}));
    network_works = true;
    dt_owners_sweep(&owners, at_time(0.2));
    CHECK_EQ(sent_count, 1);
}

TEST(an_entity_has_one_owner_until_it_is_released)
{
    static const char first = 0, second = 0;
    begin_owning();
    hear(0, (test_state){.number = 2});
    CHECK_OK(write_as(&first, 0, state_pdu((test_state){.number = 1})));
    CHECK_REFUSED(write_as(&second, 0, state_pdu((test_state){.number = 1})), DT_CONFLICT,
                  "client");
    CHECK_REFUSED(write_as(&first, 0, state_pdu((test_state){.number = 2})), DT_CONFLICT,
                  "simulator");
    CHECK_EQ(hear(0, (test_state){.number = 1}), DT_HEARD_OURS);

    dt_owners_release(&owners, &first);
    dt_owners_sweep(&owners, at_time(1));
    CHECK(sent_count == 2 && dt_load_be32(last_sent.bytes + 84) == 1 << 23);
    CHECK_OK(write_as(&second, 1, state_pdu((test_state){.number = 1})));
    CHECK_TEXT((char *)story.data, "2 came;1 came;1 went;1 came;");
}

TEST(many_owned_entities_are_deactivated_a_few_hundred_at_a_time)
{
    begin_owning();
    for (uint16_t number = 1; number <= 1000; number++)
        CHECK_OK(write_as(&owners, 0, state_pdu((test_state){.number = number})));
    dt_owners_release(&owners, &owners);
    CHECK_EQ(dt_owners_sweep(&owners, at_time(1)), at_time(1).real_ns);
    CHECK(sent_count > 1000 && sent_count < 1500);
    dt_owners_finish(&owners, at_time(1));
    CHECK_EQ(sent_count, 2000);
}
