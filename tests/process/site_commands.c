/* dtctl init, and the commands that read and change the ground. */
#include "support/site.h"

#include "util/bytes.h"

#include <dt/raster.h>

#include <signal.h>

/* 5 by 3 posts 10 m apart from (west, 2000), on the plane z = (x - 1000) / 10 + (y - 2000). */
static void write_slope(const char *path, int west)
{
    dt_buffer text = {0};
    dt_put_format(&text, "ncols 5\nnrows 3\nxllcenter %d\nyllcenter 2000\ncellsize 10\n", west);
    for (int post = 0; post < 15; post++)
        dt_put_format(&text, "%d\n", (west - 1000) / 10 + post % 5 + 20 - 10 * (post / 5));
    write_text(path, "%s", (const char *)text.data);
    dt_buffer_free(&text);
}

static dtdb_raster read_raster(const char *path)
{
    dtdb_raster raster;
    CHECK_OK(dtdb_raster_read(path, NULL, &raster, &test_error));
    return raster;
}

TEST(dtctl_query_prints_one_number_a_point_and_0_outside)
{
    write_slope("slope.asc", 1000);
    site_up("s", "--terrain slope.asc --soil cl");
    CHECK_TEXT(RUN("dtctl query s 1015 2005"), "6.5\n");
    CHECK_TEXT(RUN("dtctl query s 1015 2005 --layer SOIL"), "CL\n");
    CHECK_TEXT(RUN_FAILS(0, "outside the terrain (x 1000 to 1040", "dtctl query s -5 -5"), "0\n");
    CHECK_TEXT(RUN("printf '1000 2000\\r\\n\\n 1040,2020 \\r0 0\\n1010\\t2000' | dtctl query s"),
               "0\n24\n0\n1\n");
    RUN_FAILS(1, "standard input:2: \"1 north\"", "printf '1 1\\n1 north\\n' | dtctl query s");
    RUN_FAILS(1, "temperature", "dtctl query s 1 1 --layer heat");
    RUN_FAILS(2, "both X and Y", "dtctl query s 1");
    RUN_FAILS(2, "not a number", "dtctl query s nan 1");
}

TEST(dtctl_edit_changes_the_posts_of_its_rectangle_edges_included)
{
    site_up("s", "--flat 100x50 --detail 0.5");
    RUN("dtctl digest s >before && dtctl edit s --rect 20,20,10,10 --add -1.5");
    CHECK_TEXT(RUN("printf '10 10\\n20 20\\n9.5 15\\n20.25 15\\n' | dtctl query s"),
               "-1.5\n-1.5\n0\n-0.75\n");
    RUN("dtctl edit s --rect 15,15,500,500 --set 3 && ! dtctl digest s | cmp -s - before");
    CHECK_TEXT(RUN("printf '16 16\\n100 50\\n' | dtctl query s"), "3\n3\n");
    RUN("dtctl edit s --rect 0,0,100,50 --revert");
    RUN("dtctl edit s --rect 0,0,5,5 --layer temperature --set 40 && dtctl digest s | cmp - "
        "before");
    CHECK_TEXT(RUN("dtctl edit s --rect 0,0,5,5 --layer soil --set PT && "
                   "printf '1 1\\n9 9\\n' | dtctl query s --layer soil"),
               "PT\nSM\n");

    RUN("dtctl digest s >before");
    RUN_FAILS(1, "outside the terrain", "dtctl edit s --rect -9,-9,-1,-1 --add 1");
    RUN_FAILS(1, "holds no detail post", "dtctl edit s --rect 1.1,1.1,1.2,1.2 --add 1");
    RUN_FAILS(1, "not a class of soil", "dtctl edit s --rect 0,0,5,5 --layer soil --set 5");
    RUN_FAILS(1, "", "dtctl edit s --rect 0,0,5,5 --add 1e30");
    RUN_FAILS(2, "not a number", "dtctl edit s --rect 0,0,5,5 --add inf");
    RUN_FAILS(2, "one of --add", "dtctl edit s --rect 0,0,5,5 --add 1 --set 1");
    RUN("dtctl digest s | cmp - before");
}

TEST(dtctl_sight_is_blocked_by_a_berm_and_clear_over_it)
{
    site_up("s", "--flat 100x100");
    CHECK_TEXT(RUN("dtctl sight s 10,50,2 90,50,2"), "clear\n");
    RUN("dtctl edit s --rect 50,0,52,100 --add 4");
    CHECK_CONTAINS(RUN("dtctl sight s 10,50,2 90,50,2"), "blocked at 49.875 50.000 2.000");
    CHECK_TEXT(RUN("dtctl sight s 10,50,5 90,50,5"), "clear\n");
}

TEST(dtctl_init_refuses_a_wrong_call_and_writes_a_site_whole_or_not_at_all)
{
    static const char *const wrong[] = {"",
                                        "--flat 100",
                                        "--flat 0x10",
                                        "--flat 9x9 --terrain a.asc",
                                        "--flat 9x9 --soil mud",
                                        "--flat 9x9 --detail 0",
                                        "--flat 9x9 --origin 91,0",
                                        "--flat 9x9 --dis 127.0.0.1:70000",
                                        "--flat 9x9 --dis-id 0:1",
                                        "--flat 9x9 --mode relay",
                                        "--flat 9x9 --link 4000",
                                        "--flat 9x9 --link 'a\nb:4000'",
                                        "--flat 9x9 --layer ../x=a.asc",
                                        "--like other --detail 1"};
    for (size_t i = 0; i < DT_COUNT(wrong); i++)
        RUN_FAILS(2, "--help", "dtctl init new/s %s", wrong[i]);
    write_text("cut.asc", "ncols 5\nnrows 3\nxllcenter 0\nyllcenter 0\ncellsize 1\n1 2 3\n");
    write_slope("slope.asc", 1000);
    RUN_FAILS(1, "cut.asc", "dtctl init new/s --terrain cut.asc");
    RUN_FAILS(1, "cut.asc", "dtctl init new/s --terrain slope.asc --layer soil=cut.asc");
    RUN_FAILS(1, "interface", "dtctl init new/s --flat 9x9 --interface 1.2.3");
    CHECK(!file_exists("new"));

    RUN("mkdir s && echo mine >s/soils.txt");
    RUN_FAILS(1, "in the way", "dtctl init s --flat 9x9");
    CHECK_TEXT(RUN("ls s && cat s/*"), "soils.txt\nmine\n");
    RUN("rm s/* && dtctl init s --flat 9x9");
    RUN_FAILS(1, "a site already", "dtctl init s --flat 9x9");
}

TEST(dtctl_init_mosaics_crops_and_attaches_layers_and_like_copies_them)
{
    write_slope("slope1.asc", 1000);
    write_slope("slope2.asc", 1050);
    write_text("map.asc", "ncols 4\nnrows 2\nxllcenter 1000\nyllcenter 2000\ncellsize 30\n"
                          "6 6 0 0\n6 6 0 0\n");
    site_init("s", "--terrain slope?.asc --rect 1020,2000,1080,2020 --soil PT "
                   "--layer soil=map.asc --layer cohesion=map.asc");
    RUN("echo '2.9.1 27 mine' >>s/munitions.txt && rm *.asc");
    site_up("t", "--like s");
    RUN("cmp s/terrain.dtg t/terrain.dtg && cmp s/munitions.txt t/munitions.txt && dtctl up s");
    CHECK_TEXT(RUN_FAILS(0, "x 1020 to 1080", "printf '1045 2010\\n1010 2010' | dtctl query t"),
               "14.5\n0\n");
    CHECK_TEXT(RUN("printf '1021 2010\\n1080 2010' | dtctl query t --layer soil"), "CL\nPT\n");
    CHECK_NEAR(site_query("t", "cohesion", 1020, 2010), 6, 0);
    RUN("dtctl digest s >expected && dtctl digest t | cmp - expected");
}

TEST(dtctl_export_writes_the_ground_or_its_change_where_it_lies)
{
    write_slope("slope.asc", 1000);
    site_up("s", "--terrain slope.asc");
    RUN("dtctl edit s --rect 1009,2009,1011,2011 --add 2");
    RUN("dtctl export s all.asc && dtctl export s part.tif --change --rect 1005,2005,1015,2012 "
        "--spacing 0.5");
    dtdb_raster all = read_raster("all.asc"), part = read_raster("part.tif");
    CHECK(all.columns == 5 && all.rows == 3 && all.south_west.x == 1000);
    CHECK(all.posts[6] == 13 && all.posts[14] == 24);
    CHECK(part.columns == 21 && part.rows == 15 && part.south_west.y == 2005);
    CHECK(part.posts[0] == 0 && part.posts[10 * 21 + 10] == 2);
    dtdb_raster_free(&all);
    dtdb_raster_free(&part);

    RUN("dtctl export s soil.png --layer soil && test -s soil.png");
    RUN_FAILS(2, ".asc", "dtctl export s out.doc");
    RUN_FAILS(1, "", "dtctl export s out.asc --rect 0,0,5,5");
    CHECK(!file_exists("out.asc"));
}

TEST(dtctl_export_writes_every_format_so_that_the_edit_reads_back_in_place)
{
    site_up("s", "--flat 100x100 --origin 45,7");
    RUN("dtctl edit s --rect 9,9,15,15 --add 2");
    const char *const endings[] = {"tif", "asc", "dtg", "data", "xyz", "obj", "glb", "gltf"};
    for (size_t i = 0; i < DT_COUNT(endings); i++) {
        test_context("%s", endings[i]);
        RUN("dtctl export s --patches %s --format %s", endings[i], endings[i]);
        RUN("dtdb convert %s/*.%s back.asc --spacing 0.25", endings[i], endings[i]);
        dtdb_raster back = read_raster("back.asc");
        CHECK(back.south_west.x == 7.75 && back.south_west.y == 7.75 && back.columns == 34);
        CHECK_NEAR(back.posts[5 * 34 + 5], 2, 1e-4); /* (9, 9) */
        CHECK_NEAR(back.posts[5 * 34 + 4], 0, 1e-4);
        dtdb_raster_free(&back);
    }
}

static float middle_of(const char *path)
{
    dtdb_raster patch;
    if (dtdb_raster_read(path, NULL, &patch, NULL) != DT_OK)
        return NAN;
    CHECK(patch.spacing_x == 0.25 && patch.posts[0] == 0);
    float middle = patch.posts[(size_t)patch.rows / 2 * patch.columns + patch.columns / 2];
    dtdb_raster_free(&patch);
    return middle;
}

TEST(dtctl_export_writes_a_patch_for_each_changed_area_and_cuts_a_long_one)
{
    site_up("s", "--flat 1000x1000");
    RUN("dtctl edit s --rect 9,9,15,15 --add 1 && dtctl edit s --rect 125,41,131,43 --add 2");
    RUN("dtctl edit s --rect 201,501,599,502 --add 3 && dtctl export s --patches p --format asc");
    CHECK_TEXT(RUN("LC_ALL=C ls p"),
               "elevation_c1024_r2000.asc\nelevation_c1536_r2000.asc\nelevation_c2048_r2000.asc\n"
               "elevation_c32_r32.asc\nelevation_c496_r160.asc\nelevation_c800_r2000.asc\n");
    CHECK_NEAR(middle_of("p/elevation_c32_r32.asc"), 1, 0);
    CHECK_NEAR(middle_of("p/elevation_c496_r160.asc"), 2, 0);
}

TEST(dtctl_export_follows_the_ground_through_a_restart_and_removes_only_its_own_files)
{
    site_up("s", "--flat 100x100");
    RUN("mkdir p && touch p/elevation_notes.txt && dtctl edit s --rect 9,9,15,15 --add 1");
    pid_t follower = spawn("dtctl export s --patches p --follow");
    EVENTUALLY(10, middle_of("p/elevation_c32_r32.tif") == 1);
    RUN("dtctl edit s --rect 9,9,15,15 --add 1");
    EVENTUALLY(10, middle_of("p/elevation_c32_r32.tif") == 2);
    kill(site_pid("s", "terrainServ"), SIGKILL);
    RUN("dtctl edit s --rect 49,49,55,55 --add 3 && dtctl edit s --rect 0,0,20,20 --revert");
    EVENTUALLY(10, !file_exists("p/elevation_c32_r32.tif"));
    CHECK_NEAR(middle_of("p/elevation_c192_r192.tif"), 3, 0);
    CHECK(file_exists("p/elevation_notes.txt"));
    CHECK_EQ(stop(follower, SIGTERM), 0);
}

/* Findings are broken into lines for a person, and whole in the JSON. */
static bool status_says(const char *words)
{
    return strstr(RUN("dtctl status s --json"), words) != NULL;
}

TEST(dtctl_status_says_why_nothing_is_seen)
{
    int port = site_up("s", "--flat 100x100 --exercise 4 --dis-id 12:34");
    CHECK_TEXT(dt_json_text(site_status("s", "entities/dis/id"), ""), "12:34");
    CHECK(status_says("No DIS datagram has been heard on 127.255.255.255"));
    site_shoot(port, (shot){50, 50, .exercise = 7});
    site_send(port, "\x06\x04\x01", 3);
    site_shoot(port, (shot){36, -122, .exercise = 4, .in_degrees = true});
    site_shoot(port, (shot){11132, 0, .exercise = 4});
    EVENTUALLY(10, status_says("1 impact was outside the terrain"));
    CHECK(!status_says("No DIS datagram"));
    CHECK(status_says("1 PDU was of exercise 7, and this site is in exercise 4"));
    CHECK(status_says("1 datagram was malformed"));
    CHECK(status_says("1 PDU was far from the Earth's surface"));
    CHECK(status_says("1 PDU was off the terrain: 1 near 0.0000,0.1000 (11.1 km"));
}

TEST(dtctl_status_gives_land_entities_median_height_and_the_geoid_offset_that_mends_it)
{
    site_up("s", "--flat 100x100 --origin 45,7 --geoid-offset 10");
    dt_entities *entities = site_entities("s");
    const double heights_m[] = {20, 21, 90, 500};
    dt_entity states[DT_COUNT(heights_m)];
    for (size_t i = 0; i < DT_COUNT(states); i++)
        states[i] = (dt_entity){
            .type = {.kind = DT_KIND_PLATFORM, .domain = i < 3 ? DT_DOMAIN_LAND : DT_DOMAIN_AIR},
            .motion.position = {50, 50, heights_m[i]}};
    CHECK_OK(dt_entities_write_states(entities, states, DT_COUNT(states), &test_error));
    CHECK_NEAR(dt_json_number(site_status("s", "land_entities/median_height_m"), 0), 21, 0.002);
    CHECK(status_says("21.0 m above our ground") && status_says("set geoid_offset to 31.0"));
    dt_entities_log_off(entities);
}
