/* Telling travel from jumps, easing corrections, and going on from another site's bookmark. */
#include "support/check.h"

#include "dtr/traffic/trail.h"

typedef struct follower {
    dt_chassis_table *table;
    dt_fleet fleet;
    dt_trail trail;
    dt_mover *mover;
    int jumps;
} follower;

typedef struct sighting {
    double at_s, age_s;
    dt_point at, velocity;
    uint8_t algorithm;
} sighting;

static void see(follower *f, sighting s)
{
    if (!f->table) {
        CHECK_OK(dt_chassis_table_load(NULL, NULL, &f->table, &test_error));
        f->fleet.table = f->table;
        f->jumps = -1;
    }
    const dt_entity entity = {
        .id = {1, 2, 3},
        .type = {1, 1, 225, 1, 1, 2, 0},
        .algorithm = s.algorithm ? s.algorithm : DT_RECKON_FPW,
        .motion = {{s.at.x, s.at.y, 0}, {s.velocity.x, s.velocity.y, 0}, .angles.heading = 90},
        .age_s = (float)s.age_s};
    f->mover = dt_fleet_see(&f->fleet, &entity, s.at_s);
    CHECK(f->mover && f->mover->chassis);
    f->jumps += f->mover->arrived;
    dt_trail_extend(&f->trail, f->mover, 0.4);
}

static void forget(follower *f)
{
    dt_fleet_free(&f->fleet);
    dt_chassis_table_free(f->table);
}

/* East at 10 m/s, from a PDU at the origin at time 0; a look every tenth of a second. */
static void cruise(follower *f, int first_look, int last_look)
{
    for (int look = first_look; look <= last_look; look++)
        see(f, (sighting){look / 10.0, look / 10.0, {look, 0}, .velocity = {10, 0}});
}

TEST(a_track_tells_a_correction_or_an_unreported_turn_from_a_jump)
{
    const struct {
        dt_point at, velocity;
        int jumps;
    } cases[] = {
        {{41, 1}, {10, 0}, 0},  /* the usual correction */
        {{31, 0}, {10, 0}, 0},  /* a PDU that is a second late */
        {{51, 0}, {10, 0}, 0},  /* or the one before was */
        {{26, 26}, {0, 10}, 0}, /* a quarter circle, whose PDUs were lost */
        {{20, 0}, {0, 0}, 0},   /* it braked */
        {{41, 12}, {10, 0}, 1}, {{70, 0}, {10, 0}, 1}, {{0, 0}, {10, 0}, 1},
        {{41, 40}, {0, 0}, 1},  {{90, 0}, {0, 0}, 1},  {{5000, 0}, {10, 0}, 1},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        follower f = {0};
        cruise(&f, 0, 40);
        see(&f, (sighting){4.1, 0, cases[i].at, .velocity = cases[i].velocity});
        CHECK_EQ(f.jumps, cases[i].jumps);
        forget(&f);
    }
}

TEST(a_track_follows_a_sender_that_gives_no_speed_and_a_replay_that_runs_fast)
{
    follower hopping = {0}, replayed = {0};
    for (int look = 0; look <= 40; look++) {
        int pdu = look / 10;
        see(&hopping,
            (sighting){
                look / 10.0, look % 10 / 10.0, {25 * pdu, 0}, .algorithm = DT_RECKON_STATIC});
        see(&replayed,
            (sighting){
                look / 10.0, look % 10 / 10.0, {50 * pdu + look % 10, 0}, .velocity = {10, 0}});
    }
    CHECK_EQ(hopping.jumps, 0);
    CHECK_NEAR(hopping.trail.head.at.x, 100, 0);
    see(&hopping, (sighting){4.1, 0, {150, 0}, .algorithm = DT_RECKON_STATIC});
    CHECK_EQ(hopping.jumps, 1);
    CHECK_EQ(replayed.jumps, 1); /* its first hop, which could have been one */
    CHECK_NEAR(replayed.trail.head.at.x, 200, 0.001);
    forget(&hopping);
    forget(&replayed);
}

TEST(a_track_never_doubles_back_or_steps_aside_for_a_correction)
{
    follower f = {0};
    cruise(&f, 0, 20);
    for (int look = 21; look <= 70; look++)
        see(&f, (sighting){look / 10.0, (look - 21) / 10.0, {look - 8, 1}, .velocity = {10, 0}});
    see(&f, (sighting){7.1, 0, .at = {60, 1}});
    see(&f, (sighting){7.2, 0.1, .at = {60, 1}});
    for (size_t i = 1; i < f.trail.count; i++) {
        dt_point way = dt_point_less(f.trail.stops[i].pose.at, f.trail.stops[i - 1].pose.at);
        CHECK(f.trail.stops[i].driven && way.x > 3 * fabs(way.y));
    }
    CHECK_NEAR(f.trail.head.at.y, 1, 0.01);
    forget(&f);
}

TEST(a_track_goes_on_from_the_bookmark_of_another_site_or_of_its_own_last_run)
{
    follower acting = {0}, standing_by = {0}, restarted = {.trail.inherited = true}, rerun = {0};
    for (int look = 0; look <= 200; look++)
        see(&acting, (sighting){look / 10.0, 0, {look + 0.3, 0}, .velocity = {10, 0}});
    acting.trail.laid = acting.trail.count - 1;
    dtdb_record bookmark = dt_trail_bookmark(&acting.trail, DT_RUT_END_KIND, acting.mover->id);

    cruise(&standing_by, 0, 240);
    dt_trail_resume(&standing_by.trail, standing_by.mover, &bookmark);
    const dt_trail_stop *laid = &standing_by.trail.stops[standing_by.trail.laid];
    CHECK_NEAR(laid[0].pose.at.x, 200.3, 1e-9);
    CHECK_NEAR(laid[1].pose.at.x, 203, 1e-9); /* the first that is 2 m on */

    cruise(&restarted, 230, 231);
    dt_trail_resume(&restarted.trail, restarted.mover, &bookmark);
    CHECK_NEAR(restarted.trail.stops[restarted.trail.laid].pose.at.x, 200.3, 1e-9);

    cruise(&rerun, 230, 231);
    dt_trail_resume(&rerun.trail, rerun.mover, &bookmark);
    CHECK_NEAR(rerun.trail.stops[rerun.trail.laid].pose.at.x, 220, 1e-6);
    forget(&acting);
    forget(&standing_by);
    forget(&restarted);
    forget(&rerun);
}

TEST(a_fleet_of_tracks_forgets_those_that_a_look_did_not_find)
{
    dt_chassis_table *table;
    CHECK_OK(dt_chassis_table_load(NULL, NULL, &table, &test_error));
    dt_fleet fleet = {.table = table};
    for (int every = 1; every <= 8; every *= 2) {
        for (int number = 0; number < 1000; number += every) {
            const dt_entity entity = {{1, 1, number}, .motion.position.x = 500.0 * number};
            CHECK_EQ(dt_fleet_see(&fleet, &entity, every / 10.0)->arrived, every == 1);
        }
        dt_fleet_thin(&fleet, NULL, NULL);
        CHECK_EQ(fleet.count, 1000 / every);
    }
    dt_fleet_free(&fleet);
    dt_chassis_table_free(table);
}
