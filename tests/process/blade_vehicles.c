/* simHost's dozer and breacher on whole sites. bladeDTR runs too, and must leave them alone. */
#include "support/digging.h"
#include "support/driving.h"

#include "util/placement.h"

#include <stdlib.h>

#define DOZER_BLADE_M 3.7

/* Of a dozer that set out from (50, 50) on that heading. */
static double height_in_lane(const dt_terrain *terrain, double heading_deg, double right_m,
                             double ahead_m)
{
    double s = sin(heading_deg * DT_DEGREE), c = cos(heading_deg * DT_DEGREE);
    return elevation_at(terrain, 50 + ahead_m * s + right_m * c, 50 + ahead_m * c - right_m * s);
}

static void check_lane(const dt_terrain *terrain, double heading_deg, double depth_m)
{
    for (int ahead_m = 18; ahead_m <= 26; ahead_m++) {
        test_context("on heading %g, %d m out", heading_deg, ahead_m);
        double width_m = 0;
        for (int cm = -400; cm < 400; cm++) {
            double z = height_in_lane(terrain, heading_deg, cm / 100.0, ahead_m);
            width_m += z < -depth_m / 2 ? 0.01 : 0;
            if (abs(cm) <= 150)
                CHECK_NEAR(z, -depth_m, 0.05);
        }
        CHECK_NEAR(width_m, DOZER_BLADE_M, 0.2);
    }
    CHECK(height_in_lane(terrain, heading_deg, 0, 32.5) > 0.5);
    CHECK(height_in_lane(terrain, heading_deg, 2.7, 26) > 0.15);
    CHECK(height_in_lane(terrain, heading_deg, -2.7, 26) > 0.15);
}

TEST(a_dozer_cuts_as_deep_as_it_is_told_on_any_heading_and_each_pass_as_deep_again)
{
    static const double headings_deg[] = {0, 73, 135, 205, 270};
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr soil,blade");
    FILE *script = fopen("star.txt", "w");
    CHECK(script);
    fprintf(script, "SIMHOST_SCRIPT\n");
    for (size_t i = 0; i < DT_COUNT(headings_deg); i++) {
        double s = sin(headings_deg[i] * DT_DEGREE), c = cos(headings_deg[i] * DT_DEGREE);
        fprintf(script, "vehicle dozer\nat %f,%f\nblade 0.2\nto %f,%f\n", 50 + 8 * s, 50 + 8 * c,
                50 + 28 * s, 50 + 28 * c);
    }
    fprintf(script, "blade up\nback 42,50\nblade 0.2\nto 22,50\n");
    CHECK_EQ(fclose(script), 0);
    RUN("simHost --site s --script star.txt --time-scale 50");

    dt_terrain *terrain = site_terrain("s");
    for (size_t i = 0; i < DT_COUNT(headings_deg); i++)
        check_lane(terrain, headings_deg[i], headings_deg[i] == 270 ? 0.4 : 0.2);
    dt_terrain_log_off(terrain);
    CHECK_EQ(ground_tally("s").net_units, 0);
    CHECK_EQ(site_counter("s", "bladeDTR", "metres dug"), 0);

    RUN_FAILS(1, "stalled by the load on its blade",
              "simHost --site s --vehicle dozer --route '5,5 40,5' --blade-depth 0.8 "
              "--time-scale 50");
    write_text("b.cfg", "DIG_TOOL_CONFIG\nstretch_count 3\n0 0\n4 0\n");
    RUN_FAILS(1, "b.cfg:2: stretch_count",
              "simHost --site s --vehicle dozer --blade b.cfg --route '5,95 20,95'");
}

static double arrival_s(const char *file)
{
    return atof(RUN("sed 's/.* after //' %s", file));
}

TEST(a_dozer_cuts_the_same_volume_in_the_same_time_at_scales_1_and_20)
{
    const char *const run = "simHost --vehicle dozer --route '5,10 9,10' --blade-depth 0.2";
    site_init("a", "--flat 30x20");
    site_init("b", "--flat 30x20");
    RUN("dtctl up a --dtr soil,track && dtctl up b --dtr soil,track");
    pid_t slow = spawn("%s --site a --time-scale 1 >a.txt", run);
    RUN("%s --site b --time-scale 20 >b.txt", run);
    CHECK_EQ(stop(slow, 0), 0);
    double slow_m3 = ground_tally("a").cut_m3;
    CHECK(slow_m3 > 2.5 * DOZER_BLADE_M * 0.2);
    CHECK_NEAR(ground_tally("b").cut_m3, slow_m3, 0.05 * slow_m3);
    double slow_s = arrival_s("a.txt");
    CHECK(slow_s > 4); /* metres, at 1 m/s */
    CHECK_NEAR(arrival_s("b.txt"), slow_s, 0.05 * slow_s);
}

TEST(the_ditch_that_two_dozers_cut_in_a_t_push_stops_a_tank)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr soil");
    RUN("simHost --site s --script \"$DT_SOURCE/config/ditch.script\" --time-scale 1000");
    CHECK_NEAR(site_query("s", "elevation", 31, 50), -5 * 0.25, 0.1);
    CHECK_EQ(ground_tally("s").net_units, 0);
    RUN_FAILS(1, "trench", "simHost --site s --vehicle m1a1 --route '31,30 31,70' --time-scale 50");
}

TEST(two_dozers_from_two_sites_at_one_pile_make_and_lose_no_soil)
{
    drive_three_sites("--flat 60x60", "--dtr soil,blade");
    RUN("for layer in elevation loose; do dtctl edit a --layer $layer --rect 29,29,31,31 --add 2; "
        "done");
    const int64_t pile_units = (int64_t)(2 / DTDB_UNIT) * 9 * 9;
    const char *const run = "simHost --vehicle dozer --blade-depth 0.1 --time-scale 10";
    pid_t east = spawn("%s --site b --route '18,30 34,30'", run);
    RUN("%s --site c --route '30,18 30,34'", run);
    CHECK_EQ(stop(east, 0), 0);
    EVENTUALLY(20, drive_sites_agree());
    tally all = ground_tally("a");
    CHECK_EQ(all.net_units, pile_units);
    CHECK(all.cut_m3 > 5);
    CHECK(site_query("a", "elevation", 30, 30) < 0.3);
}

/* Waves 0.5 m from crest to trough and 11 m long, as a terrain file. */
static void write_rough_ground(void)
{
    FILE *file = fopen("rough.asc", "w");
    CHECK(file);
    fprintf(file, "ncols 91\nnrows 41\nxllcenter 0\nyllcenter 0\ncellsize 1\n");
    for (int i = 0; i < 91 * 41; i++)
        fprintf(file, "%.3f\n", 0.25 * sin(2 * DT_PI * (i % 91) / 11));
    CHECK_EQ(fclose(file), 0);
}

static int count_mines(const char *rect)
{
    return (int)strtol(RUN("dtctl mines s list --rect %s | grep -c '^ *[0-9]' || true", rect), NULL,
                       10);
}

TEST(a_tank_in_the_breachers_lane_over_rough_ground_sets_off_no_mine_and_one_beside_it_does)
{
    write_rough_ground();
    site_init("s", "--terrain rough.asc --origin 0,0");
    RUN("dtctl up s --dtr soil,blade,minefield");
    RUN("dtctl mines s scatter --rect 30,10,60,30 --count 200 --seed 1");
    CHECK(count_mines("0,17.5,90,22.5") > 30);

    RUN("simHost --site s --vehicle breacher --route '6,20 75,20' --blade-depth 0.25 "
        "--time-scale 20");
    CHECK_EQ(count_mines("0,17.3,90,22.7"), 0);
    dt_terrain *terrain = site_terrain("s");
    for (int x = 25; x <= 70; x++) {
        test_context("x = %d", x);
        CHECK_NEAR(elevation_at(terrain, x, 20), 0.25 * sin(2 * DT_PI * x / 11) - 0.25, 0.1);
    }
    dt_terrain_log_off(terrain);

    RUN("simHost --site s --vehicle m1a1 --route '6,20 75,20' --speed 4 --time-scale 20");
    CHECK_EQ(count_mines("0,0,90,40"), 200);
    shell("simHost --site s --vehicle m1a1 --route '20,23.5 75,23.5' --speed 4 --time-scale 20");
    EVENTUALLY(10, site_counter("s", "minefieldDTR", "mines set off") > 0);
}
