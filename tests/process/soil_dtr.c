/* soilDTR on whole sites, and alone. */
#include "support/site.h"

#include <dt/raster.h>

#include <signal.h>
#include <stdlib.h>

#define TAN_34 0.67451

static double counted(const char *site, const char *counter)
{
    return site_counter(site, "soilDTR", counter);
}

static void start_site(const char *options, int speed)
{
    site_init("s", "%s", options);
    RUN("dtctl config s/soil.cfg speed %d && dtctl up s --dtr crater,soil", speed);
    EVENTUALLY(10, counted("s", "times at rest") == 1);
}

/* Runs a command that makes one change, and waits until that has been looked at and is at rest. */
static void settle_after(const char *command)
{
    double rests = counted("s", "times at rest");
    RUN("%s", command);
    EVENTUALLY(40, counted("s", "times at rest") > rests);
}

/* Of the changes to the elevation's posts, in metres. Each is exact, and so is their sum. */
static double sum_of_changes(const char *site)
{
    dt_terrain *terrain = site_terrain(site);
    const dtdb *ground = dt_terrain_ground(terrain);
    dtdb_window all = dtdb_window_within(ground, DTDB_ELEVATION, dtdb_describe(ground)->extent);
    size_t posts = (size_t)all.columns * all.rows;
    float *change = malloc(posts * sizeof *change);
    CHECK(change);
    const dtdb_window_output read = {DTDB_ELEVATION, DTDB_CHANGE, all, change};
    CHECK_OK(dtdb_window_read(ground, &read, 1, NULL, &test_error));
    double sum = 0;
    for (size_t i = 0; i < posts; i++)
        sum += change[i];
    free(change);
    dt_terrain_log_off(terrain);
    return sum;
}

static double cone_height_m(double cubic_m)
{
    return cbrt(3 * cubic_m * TAN_34 * TAN_34 / M_PI);
}

static void check_sand_cone(const char *site, double x, double y, double cubic_m)
{
    double top_m = cone_height_m(cubic_m), half_way_m = top_m / TAN_34 / 2;
    for (int i = 0; i < 16; i++)
        CHECK_NEAR(site_query(site, "elevation", x + half_way_m * cos(i * M_PI / 8),
                              y + half_way_m * sin(i * M_PI / 8)),
                   top_m / 2, 0.025 * top_m);
}

TEST(a_pile_of_sand_slumps_across_tiles_keeps_its_volume_and_goes_quiet)
{
    start_site("--flat 40x40 --soil SP", 1);
    settle_after("dtctl edit s --rect 19,19,21,21 --add 10");
    check_sand_cone("s", 20, 20, 81 * 10 / 16.0);
    CHECK_NEAR(sum_of_changes("s"), 81 * 10, 0);
    CHECK(counted("s", "steps") > 4);
    CHECK_NEAR(site_query("s", "loose", 23, 20), site_query("s", "elevation", 23, 20), 0);

    RUN("dtctl digest s >rested && dtctl down s && dtctl up s --dtr soil");
    EVENTUALLY(10, counted("s", "times at rest") == 1);
    CHECK_EQ(counted("s", "steps"), 0);
    RUN("dtctl digest s | cmp - rested");
}

TEST(soil_slumps_in_a_corner_of_a_vast_terrain_and_none_falls_off)
{
    start_site("--flat 100000x100000 --soil SP", 8);
    settle_after("dtctl edit s --rect 99999,99999,100000,100000 --add 5");
    CHECK_NEAR(site_query("s", "elevation", 1e5, 1e5), cone_height_m(4 * 25 * 5 / 16.0), 0.2);
}

/* SM's 4.83 kPa, 36 degrees and 14.7 kN/m3 give a Culmann height of 2.579 m. */
TEST(a_pit_stands_until_it_is_too_deep_then_slumps_and_a_spadeful_moves_nothing_else)
{
    start_site("--flat 40x40", 8);
    settle_after("dtctl edit s --rect 15,15,25,25 --set -2.063");
    CHECK_EQ(counted("s", "steps"), 0);
    settle_after("dtctl edit s --rect 15,15,25,25 --set -3.25");
    CHECK(site_query("s", "elevation", 14.5, 20) < -1 && site_query("s", "loose", 15.5, 20) > 1);
    CHECK_NEAR(sum_of_changes("s"), -3.25 * 41 * 41, 0);

    RUN("awk 'BEGIN { for (x = 5; x < 35; x += 0.25) for (y = 5; y < 35; y += 0.25) print x, y }' "
        ">points && dtctl query s <points >settled");
    settle_after("dtctl edit s --rect 14,20,14.25,20.25 --add 0.2");
    RUN("dtctl query s <points | paste - settled | awk '$1 < $2 { exit 1 }'");
}

TEST(a_bank_slumps_once_its_class_is_changed_to_a_weaker_one)
{
    start_site("--flat 40x40 --soil CL", 8);
    settle_after("dtctl edit s --rect 15,15,25,25 --add -3");
    CHECK_EQ(counted("s", "steps"), 0);
    settle_after("dtctl edit s --layer soil --rect 0,0,20,40 --set SP");
    CHECK(site_query("s", "elevation", 14.5, 20) < -1);
    CHECK_NEAR(site_query("s", "elevation", 25.25, 20), 0, 0);
}

TEST(a_crater_slumps_where_it_fell_and_the_natural_cliff_beside_it_stays)
{
    RUN("awk 'BEGIN { print \"ncols 41\\nnrows 41\\nxllcenter 0\\nyllcenter 0\\ncellsize 1\"; "
        "for (i = 0; i < 41 * 41; i++) print (i %% 41 < 18 ? 3012 : i %% 41 < 19 ? 3006 : 3000) }' "
        ">cliff.asc");
    start_site("--terrain cliff.asc --origin 0,0 --soil SP", 8);
    settle_after("dtsources --site s detonate --at 25.5,20 --munition mk84");
    CHECK(counted("s", "steps") > 0);
    CHECK_NEAR(site_query("s", "elevation", 25.5, 20), 3000 - 1.47, 0.15);
    CHECK_NEAR(sum_of_changes("s"), 0, 0);
    settle_after("dtctl edit s --rect 19.25,5,22,8 --add -2");
    RUN("dtctl export s cliff.xyz --change --rect 0,0,19,40 --spacing 0.25 && "
        "awk '$3 != 0 { exit 1 } END { exit NR < 1000 }' cliff.xyz");
}

/* The erratum's soil: 2.413 kPa, 34 degrees and 14.703 kN/m3 give a Culmann height of 1.235 m. */
TEST(the_reports_three_layers_govern_a_slump_in_a_database_with_no_loose_layer)
{
    site_init("s", "--flat 40x40 --detail 0.1");
    RUN("awk '/^attribute_key/ { exit } !/^number_of_attributes/' s/dtdb.cfg >cut && mv cut "
        "s/dtdb.cfg && echo number_of_attributes 4 >>s/dtdb.cfg && "
        "printf 'attribute_key %%s\\nattribute_name %%s\\nconstant %%s\\nsurface_rep bilinear\\n' "
        "1 cohesion_of_soil 2.413 2 angle_of_internal_friction 34 3 unit_weight_of_soil 14.703 "
        ">>s/dtdb.cfg && rm s/soil.cfg && dtctl up s --dtr soil");
    EVENTUALLY(10, counted("s", "times at rest") == 1);
    settle_after("dtctl edit s --rect 18,18,22,22 --set -0.988");
    CHECK_EQ(counted("s", "steps"), 0);
    settle_after("dtctl edit s --rect 18,18,22,22 --set -1.5625");
    CHECK_NEAR(site_query("s", "elevation", 18, 20) - site_query("s", "elevation", 18.5, 20),
               0.5 * TAN_34, 0.01);
    CHECK_NEAR(sum_of_changes("s"), -1.5625 * 41 * 41, 0);
}

TEST(edits_that_land_in_a_moving_slump_all_count)
{
    start_site("--flat 40x40 --soil SP", 8);
    RUN("for i in $(seq 40); do dtctl edit s --rect 20,20,20.5,20.5 --add 2 || exit; done");
    double top_m = cone_height_m(40 * 9 * 2 / 16.0);
    EVENTUALLY(20, fabs(site_query("s", "elevation", 20.25, 20.25) - top_m) < 0.1);
    CHECK_NEAR(sum_of_changes("s"), 40 * 9 * 2, 0);
}

TEST(a_change_too_high_to_slump_is_left_alone_and_counted)
{
    start_site("--flat 40x40 --soil SP", 8);
    settle_after("dtctl edit s --rect 19,19,21,21 --add 30000");
    CHECK_EQ(counted("s", "changes too high to slump"), 1);
    CHECK_NEAR(site_query("s", "elevation", 20, 20), 30000, 0);
}

static const char *const names[] = {"a", "b", "c"};

static bool all_agree(void)
{
    return shell(
               "dtctl digest a >one && for s in b c; do dtctl digest $s | cmp - one || exit; done")
               ->status == 0;
}

/* The one site whose soilDTR has written steps, or -1. */
static int slumping_site(int apart_from)
{
    int found = -1;
    for (int i = 0; i < 3; i++) {
        if (i != apart_from && counted(names[i], "steps") > 0) {
            CHECK_EQ(found, -1);
            found = i;
        }
    }
    return found;
}

TEST(three_sites_make_one_slump_which_another_takes_over_after_a_kill)
{
    const int ports[] = {free_port(), free_port(), free_port()};
    for (int i = 0; i < 3; i++) {
        site_init(names[i], "%s --listen %d --link 127.0.0.1:%d --link 127.0.0.1:%d",
                  i == 0 ? "--flat 40x40 --soil SP" : "--like a", ports[i], ports[(i + 1) % 3],
                  ports[(i + 2) % 3]);
        RUN("dtctl config %s/soil.cfg speed 0.5 && dtctl up %s", names[i], names[i]);
    }
    RUN("dtctl edit b --rect 19,19,21,21 --add 20");
    int first, second;
    EVENTUALLY(20, (first = slumping_site(-1)) >= 0);
    RUN("rm %s/run/soilDTR", names[first]); /* or the supervisor would bring it back at once */
    kill(site_pid(names[first], "soilDTR"), SIGKILL);
    EVENTUALLY(20, (second = slumping_site(first)) >= 0);
    EVENTUALLY(40, counted(names[second], "times at rest") > 0 && all_agree());
    CHECK_EQ(slumping_site(first), second);
    CHECK_NEAR(sum_of_changes(names[first]), 81 * 20, 0);
    check_sand_cone(names[first], 20, 20, 81 * 20 / 16.0);
}

TEST(soil_slumps_alone_on_a_files_own_posts)
{
    RUN("awk 'BEGIN { print \"ncols 61\\nnrows 61\\nxllcenter 500\\nyllcenter 700\\ncellsize "
        "0.1\"; "
        "for (y = -30; y <= 30; y++) for (x = -30; x <= 30; x++) "
        "print (x * x + y * y <= 100 ? 3.1 : 0.1) }' >column.asc");
    RUN("soilDTR --alone --terrain column.asc --soil sp --out cone.asc");
    dtdb_raster cone;
    CHECK_OK(dtdb_raster_read("cone.asc", NULL, &cone, &test_error));
    CHECK(cone.columns == 61 && cone.south_west.x == 500 && cone.posts[0] == 0.1F);
    CHECK_NEAR(dtdb_raster_statistics(&cone).mean * 61 * 61, 317 * 3 + 0.1 * 61 * 61, 1e-3);
    CHECK_NEAR(cone.posts[30 * 61 + 40], 0.1 + 1.605 - TAN_34, 0.02);
    dtdb_raster_free(&cone);

    RUN_FAILS(2, "there are SW, SP", "soilDTR --alone --terrain column.asc --soil mud --out x.asc");
    RUN_FAILS(2, "--out", "soilDTR --alone --terrain column.asc");
    RUN_FAILS(1, "nothing.asc", "soilDTR --alone --terrain nothing.asc --out x.asc");
    RUN("soilDTR --check \"$DT_SOURCE/config/soil.cfg\"");
    write_text("soil.cfg", "SOIL_CONFIG_FILE\nsped 2\nHz 0\n");
    RUN_FAILS(1, "soil.cfg:3: Hz", "soilDTR --check soil.cfg");
}
