/* dtsources and dtsinks. */
#include "support/exercise.h"
#include "util/file.h"
#include "util/json_reader.h"
#include "util/pcap.h"
#include "util/words.h"

#include <dt/terrain.h>

#include <signal.h>

/* The entity service is told of no terrain, as in the report's configuration. */
static exercise *start_with_terrain(void)
{
    exercise *e = exercise_start("");
    exercise_add_terrain(e);
    spawn("terrainServ tserv.cfg 2>tserv.log");
    EVENTUALLY(10, shell("grep -q ready tserv.log")->status == 0);
    return e;
}

static pid_t start_sinks(const char *options)
{
    pid_t pid = spawn("dtsinks --site . %s >out 2>err", options);
    EVENTUALLY(10, shell("grep -q listening err")->status == 0);
    return pid;
}

/* A number on the first line of some JSON. */
static double number_in(const char *lines, const char *name)
{
    dt_json_document line;
    CHECK_OK(dt_json_parse(&line, lines, strcspn(lines, "\n"), "dtsinks", &test_error));
    double number = dt_json_number(dt_json_member(line.root, name), NAN);
    dt_json_free(&line);
    return number;
}

TEST(dtsources_detonates_a_155_mm_shell_on_the_ground_by_default)
{
    exercise *e = start_with_terrain();
    pid_t sinks = start_sinks("--json --show detonation");
    CHECK_TEXT(
        RUN("dtsources detonate --entity-key %d --terrain-key %d --at 100,0", e->key, e->key + 512),
        "detonation 1:1995:1 at 100.00,0.00,110.00\n");
    CHECK_EQ(stop(sinks, SIGINT), 0);
    const char *out = read_text("out");
    CHECK_CONTAINS(out, "\"type\":\"2.9.225.2.14.2.0\"");
    CHECK_EQ(number_in(out, "result"), 3);
    CHECK_NEAR(number_in(out, "z"), 110, 1e-6);
    CHECK_NEAR(number_in(out, "lat"), 36, 1e-7);
    CHECK_NEAR(number_in(out, "lon"), -123 + 100 / 90163.7,
               1e-7); /* the metres in a degree there */
}

TEST(dtsources_scatters_random_detonations_and_repeats_continuous_ones)
{
    exercise *e = exercise_start("");
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_DETONATION | DT_EVENT_FIRE, &test_error));
    RUN("dtsources --site . detonate --at -100,5 --radius 10 --count 200 --rate 1e5 --seed 1");
    int outer = 0;
    for (int i = 0; i < 200; i++) {
        dt_vector p = next_event(e->entities).detonation.position;
        CHECK(hypot(p.x + 100, p.y - 5) <= 10);
        outer += hypot(p.x + 100, p.y - 5) > 10 / sqrt(2);
    }
    CHECK(outer > 75 && outer < 125);

    RUN("dtsources --site . detonate --at 1,2,3 --mode continuous --rate 100 --seconds 0.05 "
        "--munition mk82 --result air && dtsources --site . fire --munition tow --range 900");
    for (int i = 0; i < 5; i++) {
        dt_detonation d = next_event(e->entities).detonation;
        CHECK(d.descriptor.type.subcategory == 73 && d.result == 25);
        CHECK_VECTOR(d.position, 1, 2, 3, 1e-6);
    }
    dt_event last = next_event(e->entities);
    CHECK(last.kind == DT_EVENT_FIRE && last.fire.range_m == 900);
    RUN_FAILS(2, "did you mean \"hellfire\"", "dtsources --site . detonate --munition helfire");
}

TEST(dtsources_circles_land_entities_on_the_ground_and_aircraft_above_it)
{
    exercise *e = start_with_terrain();
    spawn("dtsources --site . circle --speed 0 --count 4 --marking T");
    spawn("dtsources --site . circle --type f16 --force opposing --id 9:9:9 --speed -80 "
          "--algorithm 8");
    EVENTUALLY(10, count_entities(e->entities, NULL, NULL) == 5);

    const char *east = RUN("dtsinks --site . --once --json | grep '\"T1\"'");
    CHECK_NEAR(number_in(east, "x"), 250, 1e-4);
    CHECK_NEAR(number_in(east, "z"), 125, 1e-4);
    CHECK_NEAR(number_in(east, "roll"), -5.7106,
               1e-3); /* heading north, its right side is uphill */
    const char *north = RUN("dtsinks --site . --once --json --rect 190,240,210,260 --domain land");
    CHECK_NEAR(number_in(north, "heading"), 270, 0.01);
    CHECK_NEAR(number_in(north, "pitch"), -5.7106, 1e-3);

    const char *jet = RUN("dtsinks --site . --once --json --force opposing");
    CHECK_NEAR(hypot(number_in(jet, "x") - 200, number_in(jet, "y") - 200), 50, 0.01);
    CHECK_NEAR(number_in(jet, "z"), 220, 0.01);
    CHECK_CONTAINS(RUN("dtsinks --site . --once --type 1.2"), "id=9:9:9 marking=CIRCLE");
}

TEST(dtsinks_shows_any_frame_and_keeps_a_marking_as_text)
{
    exercise *e = exercise_start("");
    exercise_send(
        e, state_pdu((test_state){1, .position = {3529294.875798, 555520.439216, 5265906.383888},
                                  .euler = {-1.41481042, 0.00020149, 2.54764843},
                                  .marking = "\"\n\033[2J\xff"}));
    EVENTUALLY(5, count_entities(e->entities, NULL, NULL) == 1);
    for (size_t i = 0; dt_frame_names[i]; i++) {
        const char *line = RUN("dtsinks --site . --once --json --frame %s", dt_frame_names[i]);
        CHECK_NEAR(number_in(line, "lat"), 56.02295155, 1e-8);
        CHECK_NEAR(number_in(line, "heading"), 270, 1e-3);
    }
    CHECK_NEAR(number_in(RUN("dtsinks --site . --once --json --frame utm --zone 32N"), "x"),
               496579.10, 0.01);
    CHECK_CONTAINS(RUN("dtsinks --site . --once"), "marking=\"\\x0a\\x1b[2J\\xff ");
}

TEST(dtsinks_shows_where_the_ground_changed)
{
    start_with_terrain();
    pid_t sinks = start_sinks("--show terrain");
    dt_logon logon = dt_logon_default("test");
    logon.site = ".";
    dt_terrain *terrain;
    dtdb_patch patch = {.operation = DTDB_ADD, .window = {10, 10, 2, 2}, .constant = 1};
    CHECK_OK(dt_terrain_log_on(&logon, &terrain, &test_error));
    CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){.patches = &patch, .patch_count = 1}, NULL,
                              &test_error));
    dt_terrain_log_off(terrain);
    EVENTUALLY(5, strstr(read_text("out"), "terrain    layer=elevation x0="));
    CHECK_EQ(stop(sinks, SIGTERM), 0);
}

TEST(what_dtsinks_records_dtsources_replays)
{
    exercise *e = exercise_start("");
    pid_t sinks = start_sinks("--record heard.pcap --show none");
    test_pdu sent[] = {state_pdu((test_state){1, .position = {EQUATOR_M, 0, 0}}),
                       blank_pdu(7, 22, 32)};
    for (size_t i = 0; i < DT_COUNT(sent); i++)
        exercise_send(e, sent[i]);
    EVENTUALLY(5, exercise_status(e, "heard.pdus") == 2);
    CHECK_EQ(stop(sinks, SIGINT), 0);

    CHECK_EQ(stop(e->service, SIGTERM), 0); /* a site that is down is still sent to */
    exercise_listen(e);
    CHECK_CONTAINS(RUN("dtsources --site . replay heard.pcap --speed 1000"), "sent 2 datagrams");
    for (size_t i = 0; i < DT_COUNT(sent); i++) {
        test_pdu heard = exercise_hear(e, sent[i].bytes[2]);
        CHECK(memcmp(&heard, &sent[i], sizeof heard) == 0);
    }
}

TEST(dtsources_replays_only_dis_in_time_and_nothing_of_a_cut_file)
{
    exercise *e = exercise_start("exercise 4");
    test_pdu pdu = detonation_pdu(1, (dt_vector){EQUATOR_M, 0, 0});
    dt_buffer file = {0};
    dt_pcap_put_header(&file);
    for (int i = 0; i < 3; i++) {
        dt_packet packet = {i * DT_SECOND, {0x7F000009, 1}, {0x7F000009, 9}, pdu.bytes, pdu.size};
        if (i == 1)
            packet = (dt_packet){
                .to = {0x7F000009, 53}, .bytes = (const uint8_t *)"some other traffic", 18};
        dt_pcap_put_packet(&file, &packet);
    }
    CHECK_OK(dt_file_write("whole.pcap", file.data, file.size, &test_error));
    CHECK_OK(dt_file_write("cut.pcap", file.data, file.size - 1, &test_error));
    dt_buffer_free(&file);

    RUN_FAILS(1, "cut.pcap is cut short after packet 2", "dtsources --site . replay cut.pcap");
    RUN_FAILS(1, "not a pcap", "dtsources --site . replay eserv.cfg");
    RUN_FAILS(0, "add --exercise 4", "dtsources --site . replay whole.pcap --speed 1e6");
    int64_t start_ns = dt_clock_ns();
    RUN("dtsources --site . replay whole.pcap --speed 10 --exercise 4");
    CHECK(dt_clock_ns() - start_ns >= 200 * DT_MS);
    EVENTUALLY(5, exercise_status(e, "heard.detonations") == 2);
    CHECK_EQ(exercise_status(e, "heard.datagrams"), 4);
}
