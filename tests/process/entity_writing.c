/* What entityServ sends for its clients. */
#include "services/dis/pdu.h"
#include "support/exercise.h"

#include <signal.h>
#include <stdlib.h>

static uint32_t appearance_of(test_pdu state)
{
    return dt_load_be32(state.bytes + 84);
}

TEST(a_written_entity_goes_out_in_the_configured_version_and_local_clients_see_it)
{
    exercise *e =
        exercise_start("disVersion 7\nexercise 9\nsiteId 5\napplicationId 6\nheartbeat 0.1");
    exercise_listen(e);
    dt_part turret = {.parameter = 4107, .value = 0.5F};
    dt_entity tank = {
        .algorithm = DT_RECKON_FPB,
        .marking = "OURS",
        .motion = {.position = {10, 20, 30}, .velocity = {3, 0, 0}, .angles = {90, 0, 0}},
        .parts = &turret,
        .part_count = 1};
    CHECK_OK(dt_entities_write_states(e->entities, &tank, 1, &test_error));
    CHECK(tank.id.site == 5 && tank.id.application == 6 && tank.id.number == 1);

    test_pdu first = exercise_hear(e, 1), heartbeat = exercise_hear(e, 1);
    CHECK(first.size == 160 && first.bytes[0] == 7 && first.bytes[1] == 9);
    CHECK_VECTOR(dt_load_position(first.bytes + 48), EQUATOR_M + 30, 10, 20, 1e-3);
    CHECK_NEAR(dt_bits_float(dt_load_be32(first.bytes + 36)), 3, 1e-5); /* forward, in body axes */
    double step_s =
        dt_timestamp_seconds(dt_load_be32(first.bytes + 4), dt_load_be32(heartbeat.bytes + 4));
    CHECK(step_s >= 0.099);
    CHECK_NEAR(dt_load_position(heartbeat.bytes + 48).y, 10 + 3 * step_s, 1e-3);

    dt_entity seen;
    CHECK_EQ(count_entities(exercise_log_on(), NULL, &seen), 1);
    CHECK(seen.local && seen.part_count == 1 && strcmp(seen.marking, "OURS") == 0);
    CHECK_VECTOR(seen.motion.velocity, 3, 0, 0, 1e-4);
    CHECK_EQ(exercise_status(e, "heard.datagrams"), 0);
}

TEST(an_entity_is_deactivated_when_its_owner_logs_off_or_dies_or_the_service_stops)
{
    exercise *e = exercise_start("");
    exercise_listen(e);
    dt_entities *owner = exercise_log_on();
    CHECK_OK(dt_entities_write_states(owner, &(dt_entity){0}, 1, &test_error));
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 0);
    dt_entities_log_off(owner);
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 1 << 23);

    pid_t circle = spawn("dtsources --site . circle --at 0,0,0 --speed 0");
    CHECK_EQ(appearance_of(exercise_hear(e, 1)) >> 23, 0);
    stop(circle, SIGKILL);
    CHECK_EQ(appearance_of(exercise_hear(e, 1)) >> 23, 1);
    CHECK_EQ(count_entities(e->entities, NULL, NULL), 0);

    CHECK_OK(dt_entities_write_states(e->entities, &(dt_entity){0}, 1, &test_error));
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 0);
    CHECK_EQ(stop(e->service, SIGTERM), 0);
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 1 << 23);
}

TEST(a_local_entity_is_sent_as_frozen_while_the_exercise_is)
{
    exercise *e = exercise_start("");
    exercise_listen(e);
    CHECK_OK(dt_entities_write_states(e->entities, &(dt_entity){0}, 1, &test_error));
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 0);
    RUN("dtsources --site . freeze");
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 1 << 21);
    RUN("dtsources --site . resume");
    CHECK_EQ(appearance_of(exercise_hear(e, 1)), 0);
}

TEST(a_large_batch_of_entities_gets_an_id_each)
{
    enum {
        COUNT = 3000
    };
    static dt_entity batch[COUNT];
    exercise *e = exercise_start("maxEntities 2900");
    CHECK_REFUSED(dt_entities_write_states(e->entities, batch, COUNT, &test_error), DT_FULL,
                  "maxEntities");
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(batch[i].id.number, i < 2900 ? i + 1 : 0);
    CHECK_EQ(count_entities(e->entities, NULL, NULL), 2900);
}

TEST(the_entity_service_refuses_numbers_that_are_not_finite_or_are_absurd)
{
    exercise *e = exercise_start("");
    const dt_part bent = {.value = NAN};
    const dt_entity wrong[] = {{.motion.position.x = NAN},
                               {.motion.position.y = 1e8},
                               {.motion.velocity.z = INFINITY},
                               {.motion.acceleration.x = 1e300},
                               {.motion.angles.roll = NAN},
                               {.motion.angular_velocity.y = 1e20},
                               {.parts = &bent, .part_count = 1},
                               {.parts = &bent, .part_count = 256},
                               {.part_count = 1}};
    for (size_t i = 0; i < DT_COUNT(wrong); i++) {
        dt_entity pair[] = {{.id = {1, 2, 3}}, wrong[i]};
        test_context("case %zu", i);
        CHECK_REFUSED(dt_entities_write_states(e->entities, pair, 2, &test_error), DT_INVALID,
                      "state 2 of 2");
    }
    CHECK_STATUS(
        dt_entities_write_detonation(e->entities, &(dt_detonation){.velocity.x = NAN}, &test_error),
        DT_INVALID);
    CHECK_STATUS(dt_entities_write_fire(e->entities, &(dt_fire){.range_m = INFINITY}, &test_error),
                 DT_INVALID);
    static const uint8_t too_long[8193], too_short[20] = {6, 1, 3};
    CHECK_STATUS(dt_entities_write_pdu(e->entities, too_long, sizeof too_long, &test_error),
                 DT_INVALID);
    CHECK_STATUS(dt_entities_write_pdu(e->entities, too_short, sizeof too_short, &test_error),
                 DT_INVALID);
    CHECK_EQ(exercise_status(e, "sent.pdus"), 1);
}

TEST(a_detonation_has_one_event_key_for_its_writer_and_every_entity_service)
{
    exercise *e = exercise_start("");
    RUN("mkdir other");
    write_text(
        "other/eserv.cfg",
        "ESERV_CONFIG_FILE\nport %u\ncontrolShmkey %d\nnextShmkey %d\ndeltaShmkey 1\nsiteId 2\n",
        e->address.port, e->key + 512, e->key + 513);
    clean_afterwards("entityServ", "other/eserv.cfg");
    spawn("entityServ other/eserv.cfg 2>other/log");
    dt_logon logon = dt_logon_default("test");
    logon.site = "other";
    logon.start_wait_ms = 10000;
    dt_entities *far;
    CHECK_OK(dt_entities_log_on(&logon, &far, &test_error));
    CHECK_OK(dt_entities_subscribe(far, DT_EVENT_DETONATION, &test_error));
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_DETONATION, &test_error));

    uint64_t last_key = 0;
    for (int i = 1; i <= 2; i++) {
        dt_detonation written = {.position = {1, 2, 3}};
        CHECK_OK(dt_entities_write_detonation(e->entities, &written, &test_error));
        dt_event here = next_event(e->entities), there = next_event(far);
        CHECK(here.own && !there.own && written.event.number == i);
        CHECK(written.event_key != 0 && written.event_key != last_key);
        CHECK(here.detonation.event_key == written.event_key);
        CHECK(there.detonation.event_key == written.event_key);
        CHECK_VECTOR(there.detonation.position, 1, 2, 3, 1e-6);
        last_key = written.event_key;
    }
    dt_entities_log_off(far);
}
