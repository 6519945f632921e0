/* simHost's AVLB and dtctl mobility, on a whole site. */
#include "support/site.h"

#include <dt/raster.h>

#include <stdlib.h>

#define HOST "simHost --site s --time-scale 50 "

TEST(a_tank_is_stopped_by_a_ditch_until_an_avlb_bridges_it_and_the_map_says_so)
{
    site_init("s", "--flat 100x60");
    RUN("dtctl up s --dtr none && dtctl edit s --rect 48,0,52,60 --add -2");
    RUN_FAILS(1, "trench too wide", HOST "--vehicle m1a1 --route '30,30 75,30'");
    CHECK_CONTAINS(RUN("dtctl mobility s --route '30,30 75,30'"), "a gap wider than the 2.7 m");
    RUN_FAILS(1, "no far bank", HOST "--vehicle avlb --route '25,30 26,30 launch'");
    RUN_FAILS(1, "carries a bridge already", HOST "--vehicle avlb --route '25,30 26,30 recover'");

    RUN("dtctl dtr s start bridge");
    CHECK_CONTAINS(RUN(HOST "--vehicle avlb --route '34,30 35.1,30 launch'"), "launched 1");
    CHECK_NEAR(atof(RUN("dtctl bridges s list")), 35.1 + 8.6 / 2 + 1, 0.1);
    CHECK_CONTAINS(RUN("dtctl mobility s --route '30,30 75,30' --json"),
                   "\"rating\":\"go\",\"cause\":\"bridge\"");
    RUN(HOST "--vehicle m1a1 --route '30,30 75,30'");

    /* An empty one takes it up from the far side, and lays it again further north. */
    write_text("empty.cfg", "LAUNCHER_CONFIG_FILE\ncarries no\nseconds 5\n");
    write_text("empty.vehicle", "VEHICLE_FILE\nlike avlb\nequipment_file empty.cfg\n");
    RUN_FAILS(1, "no span ends within",
              HOST "--vehicle empty.vehicle --route '80,30 79,30 recover'");
    CHECK_CONTAINS(RUN(HOST "--vehicle empty.vehicle --route '67,30 66,30 recover back=74,30 "
                            "64.9,33 face=270 launch'"),
                   "launched 1, recovered 1");
    CHECK_TEXT(RUN("printf '50 30\\n50 33\\n' | dtctl query s --standing"), "-2\n0.9\n");
}

static double post_at(const dtdb_raster *raster, double x, double y)
{
    return raster->posts[lround((y - raster->south_west.y) / raster->spacing_y) * raster->columns +
                         lround((x - raster->south_west.x) / raster->spacing_x)];
}

TEST(dtctl_mobility_writes_maps_and_gives_reasons)
{
    site_init("s", "--flat 400x200 --origin 36,-120");
    RUN("dtctl up s --dtr fluid && dtctl edit s --rect 113,0,117,200 --add -2");
    RUN("dtctl edit s --rect 260,60,380,140 --add -0.9 && dtctl water s --at 320,120 --level -0.1");
    RUN("dtctl mines s lay --at 200,50");
    CHECK_TEXT(RUN("dtctl mobility s --at 20,20"), "go: nothing hinders it\n");
    CHECK_TEXT(RUN("dtctl mobility s --at 320,120"), "slow: water 0.80 m deep; it fords 1.2 m\n");
    CHECK_CONTAINS(RUN("dtctl mobility s --at 200,51 --vehicle dozer --json"),
                   "{\"vehicle\":\"dozer\",\"rating\":\"no-go\",\"cause\":\"mine\"");

    CHECK_CONTAINS(RUN("dtctl mobility s m.tif m.png --spacing 50"), "9 by 5 posts 50 m apart");
    RUN("dtctl mobility s causes.tif --causes --rect 100,0,350,150 && grep -q PNG m.png");
    dtdb_raster map;
    CHECK_OK(dtdb_raster_read("m.tif", NULL, &map, &test_error));
    CHECK(dt_placement_is_set(&map.placement));
    CHECK(post_at(&map, 100, 100) == 2 && post_at(&map, 200, 50) == 2);
    CHECK(post_at(&map, 300, 100) == 1 && post_at(&map, 50, 100) == 0);
    dtdb_raster_free(&map);
    CHECK_OK(dtdb_raster_read("causes.tif", NULL, &map, &test_error));
    CHECK(post_at(&map, 115, 99) == 25 && post_at(&map, 200, 50) == 28);
    CHECK(post_at(&map, 320, 120) == 16);
    dtdb_raster_free(&map);

    RUN_FAILS(1, "outside the terrain", "dtctl mobility s --route '1,1 401,1'");
    RUN_FAILS(1, "401,2 is outside", "dtctl mobility s --route '1, 1; 401, 2;'");
    RUN_FAILS(2, "m1a1", "dtctl mobility s --vehicle bicycle");
    RUN_FAILS(1, "covers none of the terrain", "dtctl mobility s --rect 500,0,600,9");
    RUN_FAILS(1, "--spacing of 200 m or less", "dtctl mobility s --spacing 900");
    RUN_FAILS(2, "two points or more", "dtctl mobility s --route 1,1");
    RUN_FAILS(2, "make no map", "dtctl mobility s m.tif --at 1,1");
    RUN_FAILS(2, "names no format", "dtctl mobility s m.jpg");
}

/* The demo is stopped at its first step after the choice, by a script that it cannot write. */
TEST(the_breach_demo_chooses_even_ground_and_refuses_too_little)
{
    const char *const header = "ncols 4\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize";
    const char *const demo = "TMPDIR=$PWD dtctl demo --scenario breach --terrain t.asc --out out";
    write_text("t.asc", "%s 120\n0 90 5 5\n0 90 5 5\n", header);
    CHECK_CONTAINS(shell("mkdir -p out/t-push.script && %s", demo)->out, "--rect 240,0,360,72");
    write_text("t.asc", "%s 50\n0 0 0 0\n0 0 0 0\n", header);
    RUN_FAILS(1, "at least 120 by 72 m", "%s", demo);
}
