/* trackDTR on whole sites, hearing real datagrams. */
#include "support/driving.h"

#include <signal.h>

/* The M1's 58 t on two tracks 0.635 by 4.57 m is 98.0 kPa. On dry sand that sinks
 * (98.0 / (0.99 / 0.635 + 1528.43))^(1 / 1.1) m. */
#define M1_ON_SAND_M 0.0822

/* A vehicle here has its right track on y = 20, where there are posts. */
#define LANE_Y (20 + 2.85 / 2)

/* Every post of the rut between the two is one pass deep. */
static bool is_one_rut(const char *site, double from_x, double to_x, double depth_m)
{
    dt_terrain *terrain = site_terrain(site);
    bool even = true;
    for (int post = (int)(4 * from_x); even && post <= (int)(4 * to_x); post++) {
        float z;
        CHECK_OK(dtdb_point(dt_terrain_ground(terrain), DTDB_ELEVATION, post / 4.0, 20, &z));
        even = fabs(z + depth_m) <= 0.02 * depth_m;
        test_context("site %s, where x = %g has a height of %g", site, post / 4.0, z);
    }
    dt_terrain_log_off(terrain);
    return even;
}

static int sandy_site(const char *options)
{
    int port = site_init("s", "--flat 200x60 --soil SP %s", options);
    RUN("dtctl up s --dtr crater,track");
    return port;
}

TEST(a_fast_tank_leaves_an_unbroken_rut_by_its_soil_and_an_aircraft_none)
{
    int port = sandy_site("");
    RUN("dtctl edit s --layer soil --rect 40,0,60,60 --set ROCK");
    drive_report(port, (driven){0, 50, 25, .number = 2, .type = {1, 2, 225, .category = 20}});
    drive_east(port, (driven){5, LANE_Y, .east_mps = 25}, 55, 1, NULL);
    EVENTUALLY(10, site_query("s", "temperature", 54, 20) == 12);
    CHECK(is_one_rut("s", 6, 38, M1_ON_SAND_M));
    CHECK(is_one_rut("s", 42, 55, 0));
    CHECK_NEAR(site_query("s", "elevation", 20, 22.75), -M1_ON_SAND_M, 0.002);
    CHECK(site_query("s", "elevation", 20, 19.5) > 0.01);
    CHECK_NEAR(site_query("s", "compaction", 20, 20), 0.3 * M1_ON_SAND_M, 0.001);
    CHECK_NEAR(site_query("s", "elevation", 20, 48.5), 0, 0);
    CHECK(dt_json_number(site_status("s", "terrain/replication/updates"), 99) <= 14);
}

TEST(a_tank_that_jumps_leaves_no_rut_between_and_one_that_stands_does_not_sink)
{
    int port = sandy_site("");
    drive_east(port, (driven){5, LANE_Y, .east_mps = 10}, 10, 0.1, NULL);
    drive_report(port, (driven){30, 45, .number = 2});
    drive_east(port, (driven){70, LANE_Y, .east_mps = 10}, 80, 0.1, NULL);
    EVENTUALLY(10, is_one_rut("s", 73, 79, M1_ON_SAND_M));
    CHECK(is_one_rut("s", 6, 8, M1_ON_SAND_M));
    CHECK(is_one_rut("s", 14, 66, 0));
    CHECK_NEAR(site_query("s", "elevation", 30, 43.5), 0, 0);
}

TEST(the_reports_track_cfg_ruts_the_vehicles_that_it_names_and_no_others)
{
    int port = site_init("s", "--flat 100x60");
    write_text("s/track.cfg", "TRACK_CONFIG_FILE\ndatasetTotal 1\ntotalVehicles 1\nvehicleID TANK\n"
                              "trackPoints 1\nsideOffset 2.2\nforwardOffset 0\ndepressionWidth "
                              "1.2\nbermWidth 1\nidealDepth 1\n");
    RUN("dtctl up s --dtr track");
    drive_report(port, (driven){5, 40 + 1.4, 20, .number = 2, .type = {1, 1, 222, .category = 1}});
    drive_east(port, (driven){5, 22.2, .east_mps = 20}, 20, 0.1, NULL);
    EVENTUALLY(10, is_one_rut("s", 6, 19, 1));
    CHECK_NEAR(site_query("s", "elevation", 10, 40), 0, 0);
}

TEST(ruts_stop_with_a_warning_while_the_store_has_room_for_craters_and_edits)
{
    int port = sandy_site("--max-tiles 120");
    drive_east(port, (driven){5, LANE_Y, .east_mps = 40}, 95, 0.1, NULL);
    EVENTUALLY(10, site_counter("s", "trackDTR", "metres without ruts, for want of tiles") > 10);
    CHECK_TEXT(RUN("grep -c 'ruts have stopped.*max_tiles' s/log/trackDTR.log"), "1\n");
    CHECK_CONTAINS(RUN("dtctl status s"), "left no ruts");
    CHECK(is_one_rut("s", 6, 30, M1_ON_SAND_M) && is_one_rut("s", 85, 95, 0));

    site_shoot(port, (shot){150, .y = 42});
    EVENTUALLY(10, site_counter("s", "craterDTR", "craters") == 1);
    RUN("dtctl edit s --rect 170,40,174,44 --add 1");

    RUN("dtctl reset s");
    drive_east(port, (driven){95, LANE_Y, .east_mps = 20}, 110, 0.1, NULL);
    EVENTUALLY(10, is_one_rut("s", 100, 109, M1_ON_SAND_M));
}

static pid_t victim;

static void kill_on_the_way(double x)
{
    if (x > 25 && victim > 0) {
        CHECK_EQ(kill(victim, SIGKILL), 0);
        victim = 0;
    }
}

TEST(a_rut_is_unbroken_and_single_when_its_dtr_or_the_terrain_service_is_killed)
{
    const char *const programs[] = {"trackDTR", "terrainServ"};
    int port = sandy_site("");
    for (size_t i = 0; i < DT_COUNT(programs); i++) {
        RUN("dtctl reset s");
        victim = site_pid("s", programs[i]);
        driven tank = {5, LANE_Y, 15, .number = 1 + i};
        drive_east(port, tank, 65, 0.1, kill_on_the_way);
        EVENTUALLY(10, is_one_rut("s", 6, 64, M1_ON_SAND_M));
    }
}

/* The sum of the heights round (100, 40), and the highest of them. */
static double volume_of_pile(const char *site, float *top_m)
{
    static float heights[81 * 81];
    dt_terrain *terrain = site_terrain(site);
    const dtdb_window_output read = {DTDB_ELEVATION, DTDB_CHANGE, {360, 120, 81, 81}, heights};
    CHECK_OK(dtdb_window_read(dt_terrain_ground(terrain), &read, 1, NULL, &test_error));
    dt_terrain_log_off(terrain);
    double volume_m3 = 0;
    *top_m = 0;
    for (size_t i = 0; i < DT_COUNT(heights); i++) {
        volume_m3 += heights[i] / 16;
        *top_m = fmaxf(*top_m, heights[i]);
    }
    return volume_m3;
}

static pid_t slumper;

static void pile_up_then_kill_both(double x)
{
    static bool piled;
    if (x > 20 && !piled) {
        RUN("dtctl edit a --rect 99.5,39.5,100.5,40.5 --add 6");
        piled = true;
    } else if (x > 25 && victim > 0) {
        CHECK_EQ(kill(slumper, SIGKILL), 0);
        kill_on_the_way(x);
    }
}

/* So that what is killed there stays dead. */
static void hold_supervisor(const char *site)
{
    pid_t supervisor = site_pid(site, "supervisor");
    CHECK(supervisor > 0);
    RUN("echo %d >>held && kill -STOP %d", (int)supervisor, (int)supervisor);
}

TEST(three_sites_with_every_dtr_leave_one_rut_and_one_slump_when_the_acting_ones_are_killed)
{
    afterwards("kill -CONT $(cat held)");
    int port = drive_three_sites("--flat 200x60 --soil SP", "");
    const char *ruts, *slumps;
    drive_report(port, (driven){5, .y = LANE_Y});
    EVENTUALLY(10, (ruts = drive_holder("track 7:8")) && (slumps = drive_holder("soil")));
    victim = site_pid(ruts, "trackDTR");
    slumper = site_pid(slumps, "soilDTR");
    CHECK(victim > 0 && slumper > 0);
    hold_supervisor(ruts);
    hold_supervisor(slumps);
    drive_east(port, (driven){5, LANE_Y, .east_mps = 15}, 65, 0.1, pile_up_then_kill_both);
    RUN("kill -CONT $(cat held) && : >held");

    /* 25 posts by 6 m is 9.375 cubic metres, which at 34 degrees is a cone 1.6 m high. */
    float top_m;
    EVENTUALLY(30, volume_of_pile(slumps, &top_m) == 9.375 && top_m < 1.7);
    EVENTUALLY(15, is_one_rut(ruts, 6, 64, M1_ON_SAND_M));
    EVENTUALLY(30, drive_sites_agree());
    CHECK(is_one_rut("a", 6, 64, M1_ON_SAND_M));
    CHECK_NEAR(volume_of_pile("a", &top_m), 9.375, 0);
    CHECK_NEAR(top_m, 1.6, 0.1);
    const char *next = drive_holder("soil");
    CHECK(next && next != slumps && site_counter(next, "soilDTR", "steps") > 0);
    next = drive_holder("track 7:8");
    CHECK(next && next != ruts && site_counter(next, "trackDTR", "metres driven") > 0);
}
