/* What dtvis shows of a site, and what its tools do there. */
#include "support/viewing.h"

#include <dt/mobility.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* A plane over 40 m by 20 m, in UTM: 100 m at its south-west corner, rising 1 in 4 to the east and
 * 1 in 8 to the north. */
static void make_slope(void)
{
    write_text("slope.asc", "ncols 3\nnrows 2\nxllcenter 500000\nyllcenter 4000000\ncellsize 20\n"
                            "102.5 107.5 112.5\n100 105 110\n");
    site_up("s", "--terrain slope.asc --soil CL");
}

static double slope_steps(double east_m, double north_m)
{
    return VIEW_STEPS * (100 + fmin(fmax(east_m, 0), 40) / 4 + fmin(fmax(north_m, 0), 20) / 8);
}

static bool is_slope_and_edit(browser *b, size_t id, int level, int column)
{
    viewing_post(b, id, 0, 0);
    for (int row = -1; row <= 65; row++) {
        for (int post = -1; post <= 65; post++) {
            double east_m = ldexp(0.25, level) * (64 * column + post),
                   north_m = ldexp(0.25, level) * row;
            bool edited = (east_m >= 15 && east_m <= 17 && north_m <= 2) || east_m >= 39;
            if (b->patches[id].steps[row + 1][post + 1] !=
                slope_steps(east_m, north_m) + (edited ? VIEW_STEPS / 2 : 0))
                return false;
        }
    }
    return true;
}

TEST(a_change_reaches_each_level_and_border_of_a_page_as_that_part_alone)
{
    make_slope();
    viewing v = viewing_start("--site s");
    browser b;
    CHECK(browser_open(&b, &v.address));
    CHECK_TOLD(&b, "'extent':[500000,4000000,500040,4000020],'spacing':0.25,'levels':3,");
    const int places[][2] = {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {2, 0}};
    for (size_t i = 0; i < DT_COUNT(places); i++)
        browser_want(&b, VIEW_ELEVATION, places[i][0], places[i][1], 0);
    size_t change = browser_want(&b, VIEW_CHANGE, 0, 0, 0),
           soil = browser_want(&b, VIEW_SOIL, 0, 0, 0);
    size_t heat = browser_want(&b, VIEW_TEMPERATURE, 0, 0, 0);
    CHECK_EQ(viewing_post(&b, heat, 3, 3), 15 * 8);
    CHECK_EQ(viewing_post(&b, soil, 3, 3), 6); /* CL */
    CHECK_EQ(viewing_post(&b, 1, 8, 4), slope_steps(2, 1));

    size_t before = b.bytes;
    RUN("dtctl edit s --rect 500015,4000000,500017,4000002 --add 0.5");
    EVENTUALLY(30, viewing_post(&b, change, 60, 8) == VIEW_STEPS / 2);
    CHECK(b.bytes - before < 200);
    RUN("dtctl edit s --rect 500039,4000000,500040,4000020 --add 0.5");
    for (size_t i = 0; i < DT_COUNT(places); i++)
        EVENTUALLY(30, is_slope_and_edit(&b, i + 1, places[i][0], places[i][1]));

    browser_say(&b, "{'say':'drop','ids':[%zu]}", change);
    CHECK_CONTAINS(viewing_ask(&b, "'say':'probe','at':[500016,4000000]"),
                   "[104.5,6,0,0,15,0.5,0,");
    RUN("dtctl reset s");
    EVENTUALLY(30, viewing_post(&b, 1, 60, 8) == slope_steps(15, 2));
    CHECK_EQ(viewing_post(&b, change, 60, 8), VIEW_STEPS / 2);
    browser_close(&b);
    viewing_stop(&v);
}

TEST(a_page_is_offered_the_munitions_of_its_sites_own_table)
{
    site_init("s", "--flat 10x10");
    write_text("s/munitions.txt", "type tnt_kg name\n2.9.71.2 3.5 Home-made\n2.9.71.3.1.0 9\n");
    viewing v = viewing_start("--site s");
    browser b;
    CHECK(browser_open(&b, &v.address));
    CHECK_TOLD(&b, "'munitions':[{'name':'Home-made','type':'2.9.71.2','tnt':3.5},"
                   "{'name':'2.9.71.3.1.0','type':'2.9.71.3.1.0','tnt':9}]");
    browser_close(&b);
    viewing_stop(&v);
}

TEST(a_page_waits_for_a_site_that_is_down_and_heals_when_a_service_restarts)
{
    site_init("s", "--flat 64x64 --detail 1");
    viewing v = viewing_start("--site s");
    CHECK_CONTAINS(read_text("dtvis.log"), "dtctl up s");
    browser b;
    CHECK(browser_open(&b, &v.address));
    CHECK_TOLD(&b, "'terrain':false,'fluid':false,'entity':false");
    CHECK_CONTAINS(viewing_ask(&b, "'say':'probe','at':[1,1]"), "Terrain Service is not running");
    RUN("dtctl up s --dtr none");
    CHECK_TOLD(&b, "'terrain':true,'fluid':true,'entity':true");
    CHECK_TOLD(&b, "'say':'ground'");
    size_t patch = browser_want(&b, VIEW_ELEVATION, 0, 0, 0);
    RUN("dtctl edit s --rect 5,5,6,6 --add 1");
    EVENTUALLY(30, viewing_post(&b, patch, 5, 5) == VIEW_STEPS);

    dt_buffer_clear(&b.said);
    kill(v.pid, SIGSTOP); /* so that it misses the change altogether */
    pid_t old = site_pid("s", "terrainServ");
    kill(old, SIGKILL);
    EVENTUALLY(30, shell("dtctl edit s --rect 5,5,6,6 --set 3")->status == 0);
    kill(v.pid, SIGCONT);
    EVENTUALLY(30, viewing_post(&b, patch, 5, 5) == 3 * VIEW_STEPS);
    CHECK(b.said.size == 0 || !strstr((char *)b.said.data, "\"ground\""));

    RUN("dtctl down s");
    CHECK_TOLD(&b, "'terrain':false");
    RUN("rm -r s");
    site_up("s", "--flat 32x32");
    CHECK_TOLD(&b, "'extent':[0,0,32,32]");
    browser_close(&b);
    EVENTUALLY(30, !site_status("s", "terrain/clients/dtvis") &&
                       !site_status("s", "entities/clients/dtvis"));
    viewing_stop(&v);
}

static void check_refusals(browser *b)
{
    const char *const refusals[][2] = {
        {"'say':'detonate','at':[65,1],'munition':'m107'", "65, 1 is outside the terrain"},
        {"'say':'detonate','at':[1],'munition':'m107'", "at must be a list of 2 numbers"},
        {"'say':'detonate','at':[1,1],'munition':'<b>'", "<b>"},
        {"'say':'shape','at':[1,1],'radius':1e9,'height':1",
         "radius must be a number from 0.25 to 64"},
        {"'say':'shape','at':[1,1],'radius':1,'height':null", "height must be"},
        {"'say':'mines','from':[0,0],'to':[64,64],'spacing':0,'munition':'m21'", "spacing must"},
        {"'say':'drive','id':'1:1:1','throttle':1,'brake':0,'steer':0,'range':'up'",
         "no such range"},
        {"'say':'other'", "no such tool"}};
    for (size_t i = 0; i < DT_COUNT(refusals); i++) {
        const char *answer = viewing_ask(b, refusals[i][0]);
        CHECK_CONTAINS(answer, "\"error\":");
        CHECK_CONTAINS(answer, refusals[i][1]);
    }
}

static void check_the_past(browser *b, size_t patch)
{
    const char *span = viewing_ask(b, "'say':'history'"), *start = strstr(span, "\"start\":");
    CHECK(start);
    browser_say(b, "{'say':'time','seconds':%.6f}", strtod(start + strlen("\"start\":"), NULL));
    const char *next = strstr(browser_await(b, "'say':'time'"), "\"next\":");
    CHECK(next);
    double first_change_s = strtod(next + strlen("\"next\":"), NULL);
    EVENTUALLY(30, viewing_post(b, patch, 8, 8) == 0 && viewing_post(b, patch, 40, 40) == 0);
    CHECK_TOLD(b, "'drop':['");
    CHECK_CONTAINS(viewing_ask(b, "'say':'shape','at':[1,1],'radius':1,'height':1"), "the past");

    browser_say(b, "{'say':'time','seconds':%.6f}", first_change_s);
    CHECK_TOLD(b, "'program':'dtvis','cause':'raised'");
    EVENTUALLY(30, viewing_post(b, patch, 8, 8) == 2 * VIEW_STEPS);
    CHECK_EQ(viewing_post(b, patch, 40, 40), 0);
    browser_say(b, "{'say':'time','seconds':null}");
    EVENTUALLY(30, viewing_post(b, patch, 40, 40) < -VIEW_STEPS / 10);
}

TEST(the_viewers_tools_change_the_site_and_its_past_can_be_shown)
{
    site_init("s", "--flat 64x64");
    RUN("dtctl up s --dtr crater,fluid");
    viewing v = viewing_start("--site s");
    browser b;
    viewing_open(&v, &b);
    size_t patch = browser_want(&b, VIEW_ELEVATION, 0, 0, 0);
    browser_say(&b, "{'say':'look','x':0,'y':0}");
    check_refusals(&b);

    viewing_ask(&b, "'say':'shape','at':[2,2],'radius':2,'height':2");
    CHECK_NEAR(site_query("s", "elevation", 3, 2), 1, 1e-4);
    CHECK_CONTAINS(viewing_ask(&b, "'say':'sight','from':[0,2],'to':[9,2],'eye':1,'target':1"),
                   "\"blocked\":true,\"at\":[1,2,1]");
    CHECK_CONTAINS(viewing_ask(&b, "'say':'profile','from':[2,2],'to':[9,2]"), "\"ground\":[2,1.9");

    viewing_ask(&b, "'say':'detonate','at':[10,10],'munition':'m107','from':[10,0,10]");
    CHECK_TOLD(&b, "'kind':'fire','x':10,'y':0,'z':10,'velocity':[0,565.685,-565.685]");
    EVENTUALLY(30, viewing_post(&b, patch, 40, 40) < -VIEW_STEPS / 10);
    CHECK_NEAR(viewing_post(&b, patch, 40, 40), site_query("s", "elevation", 10, 10) * VIEW_STEPS,
               0.5);

    CHECK_CONTAINS(
        viewing_ask(&b, "'say':'mines','from':[20,5],'to':[29,5],'spacing':4,'munition':'m15'"),
        "\"count\":3");
    CHECK_TOLD(&b, "'kind':'mine','x':28,'y':5,'z':0");
    check_the_past(&b, patch);

    size_t water = browser_want(&b, VIEW_WATER, 0, 0, 0);
    viewing_ask(&b, "'say':'pour','at':[10,10],'rate':1,'seconds':60");
    CHECK_TOLD(&b, "'kind':'source','x':10,'y':10");
    EVENTUALLY(30, viewing_post(&b, water, 40, 40) > VIEW_STEPS / 10);
    CHECK_CONTAINS(viewing_ask(&b, "'say':'overview'"), "{\"name\":\"fluid\",\"held\":true");
    browser_close(&b);
    viewing_stop(&v);

    RUN_FAILS(1, "before the history", "dtvis --site s --time 2001-01-01T00:00:00");
    v = viewing_start("--site s --time start");
    viewing_open(&v, &b);
    CHECK_EQ(viewing_post(&b, browser_want(&b, VIEW_ELEVATION, 0, 0, 0), 8, 8), 0);
    browser_close(&b);
    viewing_stop(&v);
}

TEST(a_page_is_sent_the_nearest_walls_their_holes_and_the_mobility_around_them)
{
    dt_buffer walls = {0};
    for (int i = 0; i < 3100; i++)
        dt_put_format(&walls,
                      "%s{\"type\":\"Feature\",\"geometry\":{\"type\":\"LineString\","
                      "\"coordinates\":[[%d,20],[%d,30]]},\"properties\":{\"height\":3}}",
                      i ? "," : "", 20 + 20 * i, 20 + 20 * i);
    write_text("walls.json", "{\"type\":\"FeatureCollection\",\"features\":[%s]}", walls.data);
    dt_buffer_free(&walls);
    site_init("s", "--flat 63000x100 --structures walls.json");
    RUN("dtctl up s --dtr breach");
    viewing v = viewing_start("--site s");
    browser b;
    viewing_open(&v, &b);
    browser_say(&b, "{'say':'look','x':0,'y':0}");
    CHECK_TOLD(&b, "'ends':[[60000,20,");
    CHECK(!strstr((char *)b.said.data, "[[60020,"));
    browser_say(&b, "{'say':'look','x':63000,'y':0}");
    CHECK_CONTAINS(browser_await(&b, "'ends':[[62000,20,"), "\"drop\":[\"2.1\",");
    viewing_ask(&b,
                "'say':'detonate','at':[62000,25],'z':1.5,'munition':'m830','from':[61990,25,2]");
    CHECK_CONTAINS(browser_await(&b, "'triangles':["), "\"ends\":[[62000,20,");

    size_t fine = browser_want(&b, VIEW_MOBILITY, 2, 0, 0);
    size_t coarse = browser_want(&b, VIEW_MOBILITY, 9, 0, 0);
    CHECK_EQ(viewing_post(&b, fine, 20, 25), DT_RATING_NO_GO);
    CHECK_EQ(viewing_post(&b, fine, 50, 55), DT_RATING_GO);
    CHECK_EQ(viewing_post(&b, fine, -1, -1), DT_RATING_GO);
    CHECK_EQ(viewing_post(&b, coarse, 0, 0), DT_RATING_NO_GO);
    RUN("dtctl mines s lay --at 50,55");
    EVENTUALLY(30, viewing_post(&b, fine, 51, 55) == DT_RATING_NO_GO);
    const char *answer = viewing_ask(&b, "'say':'probe','at':[50,55],'shown':9");
    CHECK_CONTAINS(answer, ",2,null,null,null],\"reason\":");
    CHECK_CONTAINS(answer, "mine");
    browser_close(&b);
    viewing_stop(&v);
}

static const char report_config[] = "FrameRate 20\npostSpacingX 2.0\npostSpacingY 2.0\n"
                                    "rotationX 0.0\nrotationY 0.0\nrotationZ 0.0\n"
                                    "eyeX 56.0\neyeY 56.0\neyeZ 550.0\neyeScale 10.0\n"
                                    "swX 0.0\nswY 0.0\nneX 112.0\nneY 112.0\n"
                                    "attribute 0 400.0 0 255 0 410.0 0 255 0 Elevations\n"
                                    "attribute 4 350.0 50 0 0 460.0 255 0 0 Thermal Intensity\n"
                                    "symbolFile test.sym\n"
                                    "DISEntityType 1 1 225 1 1 1 0 m1 Main tank\n"
                                    "DISmodel 1 2 225 1 15 0 0 f18 F18\n";

TEST(entities_reach_each_page_under_the_names_of_the_reports_configuration)
{
    site_up("s", "--flat 112x112");
    RUN("dtctl edit s --rect 0,0,50,50 --add 2");
    write_text("s/vis.cfg", "%s", report_config);
    viewing v = viewing_start("--site s");
    browser pages[2];
    CHECK(browser_open(&pages[0], &v.address));
    const char *ground = browser_await(&pages[0], "'say':'ground'");
    CHECK_CONTAINS(ground, "\"title\":\"Thermal Intensity\"");
    CHECK_CONTAINS(ground, "\"low\":350,\"high\":460,\"colours\":[[50,0,0],[255,0,0]]");
    CHECK_CONTAINS(ground, "{\"eye\":[56,56,550],\"rotation\":[0,0,0],\"area\":[0,0,112,112]}");

    dt_entities *entities = site_entities("s");
    const dt_part turret = {.parameter = DT_CLASS_TURRET + DT_METRIC_AZIMUTH, .value = 0.5F};
    dt_entity tank = {{1, 2, 3},
                      DT_FORCE_OPPOSING,
                      DT_RECKON_STATIC,
                      {1, 1, 225, 1, 1, 1, 9},
                      .appearance = DT_APPEARANCE_DAMAGE,
                      .marking = "<img src=x>",
                      .motion = {{30, 40, 7}, .angles.heading = -90},
                      &turret,
                      1};
    CHECK_OK(dt_entities_write_states(entities, &tank, 1, &test_error));
    viewing_open(&v, &pages[1]);
    for (browser *b = pages; b < pages + 2; b++) {
        static const char roster[] = "\0\0\0\1\0\1\0\2\0\3\2\1\1\0\xE1\1\1\1\x09"
                                     "\x0B<img src=x>\x09Main tank\2m1";
        EVENTUALLY(30, (browser_listen(b, 10), b->poses.size > 0));
        CHECK(b->roster.size == sizeof roster - 1 &&
              !memcmp(b->roster.data, roster, b->roster.size));
        dt_reader pose = dt_reader_over(b->poses.data, b->poses.size);
        const double place[] = {30, 40, 7, 2};
        for (size_t i = 0; i < DT_COUNT(place); i++)
            CHECK_NEAR(dt_get_f32(&pose), place[i], 0.001);
        CHECK_EQ(dt_get_u16(&pose), 49152);
        dt_get(&pose, 10);
        CHECK_EQ(dt_get_u32(&pose), DT_APPEARANCE_DAMAGE);
        CHECK(dt_get_u8(&pose) == 1 && dt_get_u16(&pose) == 4107 && dt_get_f32(&pose) == 0.5F);
        CHECK(dt_reader_done(&pose));
    }
    dt_entities_log_off(entities);
    for (browser *b = pages; b < pages + 2; b++) {
        EVENTUALLY(30, (browser_listen(b, 10), b->poses.size == 0));
        browser_close(b);
    }
    viewing_stop(&v);
}

TEST(a_wrong_line_of_vis_cfg_is_named)
{
    const char *const faults[][2] = {
        {"attribute 0 1 0 0 0 2 0 0 256 x", "vis.cfg:2: attribute: write KEY LOW"},
        {"attribute 0 2 0 0 0 1 0 0 0 x", "vis.cfg:2: attribute: the first value must be below"},
        {"DISEntityType 1 1 225 m1 M1", "seven numbers"},
        {"eyeX 5", "all three of eyeX"},
        {"swX 5\nswY 5\nneX 4\nneY 9", "north-east of them"},
        {"eyeSkale 5", "did you mean \"eyeScale\""}};
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("vis.cfg", "FrameRate 2\n%s\n", faults[i][0]);
        RUN_FAILS(1, faults[i][1], "dtvis --check vis.cfg");
    }
    RUN("dtvis --check \"$DT_SOURCE/config/vis.cfg\"");
}

TEST(the_demo_stays_with_its_viewer_until_it_is_interrupted)
{
    RUN("mkdir tmp");
    write_text("flat.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 90\n0 0\n0 0\n");
    write_text("said", "%s", "");
    pid_t demo = spawn("env TMPDIR=$PWD/tmp dtctl demo --stay --terrain flat.asc >said 2>&1");
    afterwards("for site in tmp/*/site; do test ! -d $site || dtctl down $site; done");
    viewing v = {0};
    EVENTUALLY(60, browser_address_parse(read_text("said"), &v.address));
    browser b;
    viewing_open(&v, &b);
    EVENTUALLY(120, (browser_listen(&b, 10), strstr(read_text("said"), "until Ctrl-C")));
    dt_buffer_clear(&b.said);
    CHECK_TOLD(&b, "'kind':'detonation'");
    CHECK_EQ(stop(demo, SIGINT), 0);
    EVENTUALLY(30, !browser_listen(&b, 10) && b.closed);
    browser_close(&b);
    RUN("rmdir tmp");
}
