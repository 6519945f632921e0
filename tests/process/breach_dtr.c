/* Buildings and breachDTR on real sites. */
#include "support/lossy_link.h"
#include "support/site.h"
#include "support/walls.h"

#include "util/placement.h"

#include <signal.h>

#define WALLED "--flat 60x60 --structures wall.json"

/* The reference wall, from (20, 10) to (20, 30). */
static void write_wall(const char *properties)
{
    write_text("wall.json",
               "{\"type\":\"Feature\",\"properties\":%s,\"geometry\":{\"type\":\"LineString\","
               "\"coordinates\":[[20,10],[20,30]]}}",
               properties);
}

static bool sees_through(const char *site, double y, double height_m)
{
    return strcmp(RUN("dtctl sight %s 10,%g,%g 30,%g,%g", site, y, height_m, y, height_m),
                  "clear\n") == 0;
}

static bool agree(const char *one, const char *other)
{
    return shell("[ \"$(dtctl digest %s)\" = \"$(dtctl digest %s)\" ]", one, other)->status == 0;
}

static bool holds_rubble(const char *site, double volume_m3)
{
    dt_terrain *terrain = site_terrain(site);
    double gain_m3 = ground_gain_m3(dt_terrain_ground(terrain));
    dt_terrain_log_off(terrain);
    test_context("%s holds %g cubic metres, and should hold %g", site, gain_m3, volume_m3);
    return fabs(gain_m3 - volume_m3) < 0.01 * volume_m3;
}

TEST(a_wall_is_breached_once_for_two_sites_and_a_late_joiner_and_a_reset_mends_it)
{
    write_wall("null");
    const int a = free_port(), b = free_port(), late = free_port();
    int dis =
        site_init("a", WALLED " --listen %d --link 127.0.0.1:%d --link 127.0.0.1:%d", a, b, late);
    site_init("b", "--like a --dis 127.255.255.255:%d --listen %d --link 127.0.0.1:%d", dis, b, a);
    site_init("late", "--like a --listen %d --link 127.0.0.1:%d", late, a);
    RUN("dtctl up a --dtr breach,crater && dtctl up b --dtr breach,crater && dtctl digest a "
        ">whole");
    CHECK_TEXT(RUN("dtctl sight b 10,20,1.5 30,20,1.5"),
               "blocked at 19.900 20.000 1.500, 9.900 m along, by a wall\n");

    CHECK_CONTAINS(RUN("dtsources --site a detonate --munition 9mm --from 5,25 --at 40,25,1.5"),
                   "at 19.90,25.00,1.50");
    site_shoot(dis, (shot){19.9, 20, 1.5, .explosion_kg = 8}); /* placed: it has no velocity */
    EVENTUALLY(20, holds_rubble("a", DT_PI * 0.2) && agree("a", "b"));
    EVENTUALLY(10, site_counter("a", "craterDTR", "detonations on walls") == 1);
    CHECK(site_counter("a", "breachDTR", "dings") + site_counter("b", "breachDTR", "dings") >= 1);
    RUN("dtctl up late --dtr none");
    EVENTUALLY(20, agree("a", "late"));
    for (int i = 0; i < 3; i++) {
        const char *site = (const char *[]){"a", "b", "late"}[i];
        CHECK(sees_through(site, 20, 1.5) && sees_through(site, 20.99, 1.5));
        CHECK(!sees_through(site, 21.01, 1.5) && !sees_through(site, 25, 1.5));
        CHECK(holds_rubble(site, DT_PI * 0.2));
    }
    RUN("dtctl reset b");
    EVENTUALLY(20, shell("dtctl digest late | cmp -s - whole")->status == 0);
    CHECK(!sees_through("late", 20, 1.5));
}

TEST(sites_that_breach_one_wall_while_cut_off_end_with_one_opening_and_its_rubble)
{
    write_wall("{}");
    const int a = free_port(), b = free_port(), a_for_b = free_port(), b_for_a = free_port();
    int dis_a = site_init("a", WALLED " --listen %d --link 127.0.0.1:%d", a, b_for_a);
    int dis_b = site_init("b", "--like a --listen %d --link 127.0.0.1:%d", b, a_for_b);
    RUN("dtctl up a --dtr breach && dtctl up b --dtr breach");
    site_shoot(dis_a, (shot){19.9, 19, 1.5, .explosion_kg = 15.625});
    site_shoot(dis_b, (shot){20.1, 20.8, 1.5, .explosion_kg = 15.625});
    site_shoot(dis_b, (shot){20.1, 19, 1.5, .explosion_kg = 1});
    const double circle_m2 = DT_PI * 1.25 * 1.25;
    EVENTUALLY(20, holds_rubble("a", 0.2 * circle_m2) &&
                       site_counter("b", "breachDTR", "holes") == 2 &&
                       site_counter("b", "breachDTR", "heaps of rubble") > 0);
    CHECK(!sees_through("a", 20, 2.9) && !sees_through("b", 20, 2.9));

    /* Together they are 4.3 m wide, and concrete bridges 4 m. */
    lossy_link(a, b_for_a, b, a_for_b, 0);
    double lens_m2 = 2 * 1.25 * 1.25 * acos(0.9 / 1.25) - 0.9 * sqrt(2.5 * 2.5 - 1.8 * 1.8);
    EVENTUALLY(30,
               holds_rubble("a", 0.2 * (4.3 * 1.5 + circle_m2 - lens_m2 / 2)) && agree("a", "b"));
    CHECK(sees_through("b", 20, 2.9) && !sees_through("b", 22.1, 2.9));
}

TEST(sites_with_different_buildings_refuse_each_other)
{
    const int a = free_port(), b = free_port();
    write_wall("{\"height\":-3}");
    RUN_FAILS(1, "wall.json:1: feature 1: its height is -3", "dtctl init a " WALLED);
    CHECK(!file_exists("a"));
    write_wall("{}");
    site_init("a", WALLED " --listen %d --link 127.0.0.1:%d", a, b);
    write_wall("{\"height\":4}");
    site_init("b", WALLED " --listen %d --link 127.0.0.1:%d", b, a);
    RUN("dtctl up a --dtr none && dtctl up b --dtr none");
    EVENTUALLY(20, strstr(shell("dtctl status a")->out, "or its buildings do"));
}

static double depth_behind_the_wall(void)
{
    return site_query("s", "water_depth", 22, 20);
}

TEST(a_breach_lets_water_through_a_wall_and_shows_in_a_mesh)
{
    write_wall("{}");
    RUN("sed 's/,10]/,0]/' wall.json >dam.json");
    int dis = site_init("s", "--flat 25x30 --structures dam.json");
    write_text("s/fluid.cfg", "FLUID_DTR_CONFIG_FILE\nlake 5 5 2\n");
    RUN("dtctl up s --dtr breach,fluid");
    EVENTUALLY(20, site_query("s", "water_depth", 19, 20) > 1.99);
    CHECK(depth_behind_the_wall() == 0);
    RUN("dtctl export s whole.obj && dtctl export s bare.obj --no-solids");
    CHECK_TEXT(RUN("sed '1,/^o solids/d' whole.obj | wc -l | tr -d ' '"), "24\n");
    CHECK(!strstr(read_text("bare.obj"), "solids"));
    site_shoot(dis, (shot){19.9, 20, 1.5, .explosion_kg = 8});
    EVENTUALLY(30, depth_behind_the_wall() > 0.02);
    RUN("dtctl export s holed.obj && [ $(sed '1,/^o solids/d' holed.obj | wc -l) -gt 100 ]");
}
