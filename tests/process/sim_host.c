/* simHost on whole sites: routes, scripts, the keyboard, remote controls and damage. */
#include "support/site.h"
#include "support/terminal.h"

#include "util/bytes.h"

#include <dt/remote.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static double number_after(const char *text, const char *words)
{
    CHECK_CONTAINS(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}

/* Its parts are not kept. */
static bool find(dt_entities *entities, const char *marking, dt_entity *found)
{
    bool any = false;
    CHECK_OK(dt_entities_query(entities, &(dt_entity_filter){.unsmoothed = true}, &test_error));
    for (dt_entity each; dt_entities_query_read(entities, &each, NULL) == DT_OK;) {
        if (strcmp(each.marking, marking) == 0) {
            *found = each;
            any = true;
        }
    }
    return any;
}

static double speed_of(const dt_entity *entity)
{
    return hypot(entity->motion.velocity.x, entity->motion.velocity.y);
}

TEST(simhost_refuses_a_wrong_vehicle_route_or_script_and_says_why)
{
    RUN_FAILS(2, "unknown vehicle \"t99\"; choose from avlb, breacher, dozer, m1a1",
              "simHost --vehicle t99");
    RUN_FAILS(2, "give one of --vehicle", "simHost");
    RUN_FAILS(2, "--route: \"5\" is not a place; write X,Y",
              "simHost --vehicle m1a1 --route '1,1 5'");
    RUN_FAILS(2, "needs a start and a goal", "simHost --vehicle m1a1 --route 1,1");
    RUN_FAILS(2, "--blade-depth: the m1a1 has no blade",
              "simHost --vehicle m1a1 --route '1,1 5,5' --blade-depth 0.2");
    RUN_FAILS(2, "launch: the m1a1 carries no bridge",
              "simHost --vehicle m1a1 --route '1,1 launch'");
    RUN_FAILS(2, "--marking: DIS allows", "simHost --vehicle m1a1 --marking twelve_bytes");
    write_text("a.vehicle", "VEHICLE_FILE\nlike m1a1\nmodel hover\n");
    RUN_FAILS(1, "a.vehicle: there is no model \"hover\"; choose from tracked, simple",
              "simHost --vehicle a.vehicle");

    static const char *const faults[][2] = {
        {"to 1,1", "s.txt:2: name a vehicle first"},
        {"vehicle m1a1\nto 1,1", "s.txt:2: this vehicle has no start"},
        {"vehicle m1a1\nat 1,1\nbak 2,2",
         "s.txt:4: unknown command \"bak\"; did you mean \"back\"?"},
        {"vehicle m1a1\nid 1:2:3\nvehicle dozer\nid 1:2:3",
         "s.txt:5: id: the vehicle of line 2 has it"},
        {"vehicle m1a1\nid 1:2:65535", "s.txt:3: id: DIS reserves that id"},
        {"vehicle m1a1\nat 1,1\nwait", "s.txt:4: wait: it needs a value"},
        {"vehicle m1a1\nat 1,1\nawait go", "s.txt:4: await: no vehicle has the line \"signal go\""},
    };
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("s.txt", "SIMHOST_SCRIPT\n%s\n", faults[i][0]);
        RUN_FAILS(1, faults[i][1], "simHost --script s.txt");
    }

    site_init("s", "--flat 100x50");
    RUN_FAILS(1, "is not running", "simHost --site s --vehicle m1a1 --route '1,1 5,5'");
    RUN("dtctl up s --dtr none");
    RUN_FAILS(1, "point 20,51 is outside the terrain, which runs from 0,0 to 100,50",
              "simHost --site s --vehicle m1a1 --route '10,10 20, 20; 20,51'");
    RUN_FAILS(1, "the start -1,10 is outside the terrain",
              "simHost --site s --vehicle m1a1 --route '-1,10 20,20'");
}

TEST(simhost_arrives_at_the_same_time_at_scales_1_and_20)
{
    site_init("s", "--flat 100x100 --soil CL");
    RUN("dtctl up s --dtr track");
    double slow_s = number_after(RUN("simHost --site s --vehicle m1a1 --route '20,20 30,20'"),
                                 "m1a1 arrived at 30.0,20.0 after ");
    double fast_s = number_after(
        RUN("simHost --site s --vehicle m1a1 --route '20,60 30,60' --time-scale 20"), "after ");
    CHECK(slow_s > sqrt(2 * 10 / (0.65 * 9.81))); /* at its greatest pull, with no braking */
    CHECK_NEAR(fast_s, slow_s, 0.05 * slow_s);
}

TEST(a_hurried_simhost_ruts_its_true_path_and_strikes_only_the_mines_on_it)
{
    site_init("s", "--flat 200x200");
    RUN("dtctl up s --dtr track,minefield");
    RUN("dtctl mines s lay --at 93,27 && dtctl mines s lay --at 108,20 && "
        "dtctl mines s lay --at 100,100");
    const shell_result *run =
        shell("simHost --site s --vehicle m1a1 --route '20,20 100,20 100,180' --time-scale 20");
    CHECK_EQ(run->status, 1);
    CHECK_CONTAINS(run->err, "m1a1 is immobilised by the detonation of m21 at 100.0,100.0");
    CHECK_CONTAINS(run->err, "disabled by a detonation");
    CHECK(number_after(run->err, "m1a1 is stuck at 100.0,") < 130);
    CHECK_TEXT(RUN("dtctl mines s list | cut -d' ' -f1 | sort -n | tr '\\n' ' '"), "93.00 108.00 ");

    EVENTUALLY(10, site_query("s", "elevation", 101.425, 95) < -0.015);
    for (int along = 26; along < 100; along += 8) {
        test_context("at %d m", along);
        CHECK(site_query("s", "elevation", along, 20 - 1.425) < -0.015);
        CHECK(site_query("s", "elevation", 100 + 1.425, along - 4) < -0.015);
    }
}

TEST(a_simhost_script_runs_vehicles_that_wait_for_each_other_and_says_what_stopped_them)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr none && dtctl edit s --rect 50,0,54,100 --add -1.5 && mkdir my");
    write_text("my/ghost.vehicle", "VEHICLE_FILE\nlike m1a1\nname ghost\nmodel simple\n");
    write_text("my/script", "SIMHOST_SCRIPT\n"
                            "vehicle m1a1\nmarking TANK 1\nat 40,20\nspeed 3\n"
                            "try 70,20\nsignal stopped\nback 40,20\n"
                            "vehicle ghost.vehicle\nat 40,40\nawait stopped\nto 70,40\n");
    const char *out = RUN("simHost --site s --script my/script --time-scale 100");
    CHECK_CONTAINS(out, "nose down in a trench too wide to cross (it spans 2.7 m)");
    CHECK_NEAR(number_after(out, "TANK 1 was stopped at "), 50, 1);
    CHECK_NEAR(number_after(out, "TANK 1 arrived at "), 40, 0.2);
    CHECK_NEAR(number_after(out, "ghost arrived at "), 70, 0.2);
    CHECK(number_after(strstr(out, "ghost"), "after ") > number_after(out, "after ") + 5);

    out = RUN("simHost --site s --vehicle m1a1 --route '45,80 try=70,80 wait=1' --time-scale 100");
    CHECK_NEAR(number_after(out, "m1a1 ended at "), 50, 1);
    CHECK(!strstr(out, "arrived"));

    write_text("my/script", "SIMHOST_SCRIPT\nvehicle m1a1\nat 45,60\nto 70,60\nsignal over\n"
                            "vehicle m1a1\nmarking next\nat 30,60\nawait over\n");
    const shell_result *run = shell("simHost --site s --script my/script --time-scale 100");
    CHECK_EQ(run->status, 1);
    CHECK_CONTAINS(run->err, "m1a1 is stuck at 5");
    CHECK_CONTAINS(run->err, "the signal \"over\" can no longer come");
}

TEST(simhost_drowns_a_tank_in_the_fluid_services_lake)
{
    site_init("s", "--flat 100x60");
    RUN("dtctl up s --dtr fluid && dtctl edit s --rect 30,20,70,40 --add -0.8 && "
        "dtctl edit s --rect 45,22,68,38 --add -0.8");
    dt_terrain *fluid = site_fluid("s");
    CHECK_OK(dt_fluid_source_put(
        fluid, &(dt_fluid_source){0, DT_FLUID_LAKE, {60, 30, 60, 30}, .amount = -0.1},
        &test_error));
    dt_terrain_log_off(fluid);
    EVENTUALLY(20, site_query("s", "water_depth", 60, 30) > 1.4);
    const shell_result *run =
        shell("simHost --site s --vehicle m1a1 --route '24,30 90,30' --speed 3 --time-scale 100");
    CHECK_EQ(run->status, 1);
    CHECK_CONTAINS(run->err, "drowned in deep water");
    /* Its middle sinks once it is past the edge of the deep part, and then it needs 1 m to stop. */
    CHECK_NEAR(number_after(run->err, "stuck at "), 45 + 4.57 / 2 + 1, 1.5);
}

/* As docs/formats/pdus.md lays it out: in drive, for entity 1:2:3. */
static bool reads_controls(dt_entities *entities, uint16_t site, uint8_t format, float throttle)
{
    uint8_t pdu[72] = {[2] = 19, [19] = 1, [21] = 2, [23] = 3,   [39] = 1, 'D',
                       'T',      'R',      'C',      [47] = 192, format,   1};
    dt_store_be16(pdu + 12, site);
    dt_store_be16(pdu + 14, dt_entities_exercise(entities)->application);
    dt_store_be32(pdu + 52, dt_float_bits(throttle));
    dt_remote remote;
    if (!dt_remote_read(entities, &(dt_event){DT_EVENT_OTHER_PDU, .pdu = {pdu, sizeof pdu}},
                        &remote))
        return false;
    CHECK(remote.vehicle.number == 3 && remote.controls.throttle == 1 &&
          remote.controls.range == DT_RANGE_DRIVE);
    return true;
}

static bool drives_off(dt_entities *entities, const char *marking, dt_entity *entity)
{
    CHECK(find(entities, marking, entity));
    dt_remote remote = {entity->id, .controls = {.throttle = 1, .range = DT_RANGE_DRIVE}};
    CHECK_OK(dt_remote_send(entities, &remote, &test_error));
    return speed_of(entity) > 0.5;
}

TEST(simhost_obeys_remote_controls_only_if_allowed_and_stops_when_they_do)
{
    int port = site_init("s", "--flat 200x200");
    RUN("dtctl up s --dtr none");
    dt_entities *entities = site_entities("s");
    uint16_t site = dt_entities_exercise(entities)->site;
    CHECK(reads_controls(entities, site, 1, 1) && !reads_controls(entities, site ^ 1, 1, 1));
    CHECK(!reads_controls(entities, site, 2, 1) && !reads_controls(entities, site, 1, NAN));

    pid_t willing = spawn("simHost --site s --vehicle m1a1 --marking yes --force opposing "
                          "--at 50,50 --heading 90 --remote </dev/null 2>yes.log");
    spawn("simHost --site s --vehicle m1a1 --marking no --at 50,150 </dev/null 2>no.log");
    dt_entity yes, no;
    EVENTUALLY(20, find(entities, "yes", &yes) && find(entities, "no", &no));
    CHECK(dt_remote_can_drive(&yes) && !dt_remote_can_drive(&no));
    CHECK(yes.force == DT_FORCE_OPPOSING && yes.type.specific == 2 && yes.part_count == 2);
    CHECK_REFUSED(
        dt_remote_send(entities, &(dt_remote){yes.id, .controls = {.throttle = NAN}}, &test_error),
        DT_INVALID, "out of range");

    EVENTUALLY(20, (drives_off(entities, "no", &no), drives_off(entities, "yes", &yes)));
    EVENTUALLY(20, find(entities, "yes", &yes) && speed_of(&yes) == 0);
    CHECK(yes.motion.position.x > 50.5 && yes.motion.position.x < 100);
    CHECK(find(entities, "no", &no));
    CHECK_NEAR(no.motion.position.y, 150, 0.001);

    /* Another simulator's shell, at another simulator's idea of the ground's height. */
    site_shoot(port, (shot){52.5, 150, 30, .explosion_kg = 400});
    EVENTUALLY(20, find(entities, "no", &no) &&
                       (no.appearance & DT_APPEARANCE_DAMAGE) == DT_APPEARANCE_DAMAGE);
    CHECK(!(no.appearance & DT_APPEARANCE_ENGINE_ON));
    CHECK(find(entities, "yes", &yes) && yes.appearance == DT_APPEARANCE_ENGINE_ON);

    /* It outlives its services. */
    dt_entities_log_off(entities);
    RUN("dtctl down s && dtctl up s --dtr none");
    entities = site_entities("s");
    EVENTUALLY(20, find(entities, "yes", &yes));
    EVENTUALLY(20, drives_off(entities, "yes", &yes));
    CHECK_EQ(stop(willing, SIGTERM), 0);
    EVENTUALLY(20, !find(entities, "yes", &yes));
    dt_entities_log_off(entities);
}

TEST(simhost_takes_the_reports_files_and_is_driven_from_a_terminal)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr none");
    test_terminal terminal = terminal_make();

    RUN("cp -r \"$DT_SOURCE/config/simHost\" c && for s in entity:eserv terrain:tserv; do "
        "{ echo coordinate_frame PERFORMER; "
        "sed -n 's/^controlShmkey/control_shared_memory_key/p' s/${s#*:}.cfg; } "
        ">c/${s%%:*}_portal.cfg; done");
    RUN("echo fluid_portal_file fluid.cfg >>c/environment_portal.cfg && "
        "sed -n 's/^controlShmkey/control_shared_memory_key/p' s/fserv.cfg >c/fluid.cfg");
    pid_t host = spawn("simHost c/m1a1.cfg <>%s >&0", ptsname(terminal.outside));
    EVENTUALLY(20, terminal_shows(&terminal, ":777"));
    dt_entities *entities = site_entities("s");
    dt_entity tank;
    CHECK(find(entities, "m1a1", &tank) && tank.id.number == 777 && (tank.appearance & 1));

    terminal_type(&terminal, "wwww\033[A\033[A\033OAW");
    EVENTUALLY(20, terminal_shows(&terminal, "Throttle [################]"));
    EVENTUALLY(20, terminal_shows(&terminal, "drive, gear 1"));
    EVENTUALLY(20, terminal_shows(&terminal, "") && find(entities, "m1a1", &tank) &&
                       tank.motion.velocity.y > 0.5);
    terminal_type(&terminal, " 5aaaaaaaa");
    EVENTUALLY(20, terminal_shows(&terminal, "") && find(entities, "m1a1", &tank) &&
                       tank.motion.angles.heading < -10);
    terminal_type(&terminal, "pl");
    EVENTUALLY(20, terminal_shows(&terminal, "it carries no bridge"));

    terminal_type(&terminal, "q");
    EVENTUALLY(20, terminal_shows(&terminal, "\033[?1049l"));
    CHECK_EQ(stop(host, 0), 0);
    struct termios mode;
    CHECK(tcgetattr(terminal.inside, &mode) == 0 && (mode.c_lflag & ICANON) &&
          (mode.c_lflag & ECHO));
    dt_entities_log_off(entities);
}
