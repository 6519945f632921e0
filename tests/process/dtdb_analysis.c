/* The analysis commands of dtdb, and the two sample clients, as a user runs them. */
#include "support/grids.h"
#include "support/site.h"

#include <stdlib.h>

static void write_saddle(void)
{
    write_text("a.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n4 20\n0 8\n");
}

static void write_configuration(void)
{
    write_saddle();
    write_text("b.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n3 4\n1 2\n");
    RUN("dtdb convert a.asc a.data && dtdb convert b.asc b.data");
    write_text("dtdb.cfg",
               "# a comment\nDTDB_CONFIG_FILE\np1_x 0\np1_y 0\np2_x 0\np2_y 10\np3_x 10\np3_y 10\n"
               "p4_x 10\np4_y 0\nnumber_of_attributes 2\nelevation_data_file a.data\n"
               "elevation_surface_rep uniform_nonrational_bilinear_Bspline\n"
               "attribute_key 1\nattribute_name soil_type\ndata_file b.data\nsurface_rep bitmap\n");
}

static const char *posts_of(const char *path)
{
    return grid_text(grid_read(path));
}

TEST(surface_resamples_a_file_or_a_layer_of_a_configuration)
{
    write_configuration();
    RUN("dtdb surface a.asc out.asc --posts 3,3 --surface triangles");
    CHECK_TEXT(posts_of("out.asc"), "4 12 20 / 2 10 14 / 0 4 8");
    RUN("dtdb surface dtdb.cfg out.data --spacing 5 --rect 5,0,10,10");
    CHECK_TEXT(posts_of("out.data"), "12 20 / 8 14 / 4 8");
    RUN("dtdb surface dtdb.cfg out.asc --layer 1 --posts 3,2");
    CHECK_TEXT(posts_of("out.asc"), "3 3 4 / 1 1 2");

    RUN_FAILS(1, "elevation, soil_type", "dtdb surface dtdb.cfg no.asc --layer mud");
    RUN_FAILS(1, "outside the terrain", "dtdb surface a.asc no.asc --posts 3,3 --rect 0,0,20,20");
    RUN_FAILS(1, "its own surface", "dtdb surface dtdb.cfg no.asc --surface bicubic");
    RUN_FAILS(2, "both IN and OUT", "dtdb surface a.asc a.asc");
    CHECK(!file_exists("no.asc"));
}

TEST(surface_keeps_the_coordinate_system_however_its_posts_are_given)
{
    write_saddle();
    RUN("dtdb convert a.asc a.tif --epsg 27700");
    RUN("dtdb surface a.tif by_count.tif --posts 3,3 && dtdb surface a.tif by_step.tif --spacing "
        "5");
    CHECK_EQ(grid_read("by_count.tif")->epsg, 27700);
    CHECK_EQ(grid_read("by_step.tif")->epsg, 27700);
}

TEST(dtdb_refuses_an_option_for_files_that_it_would_pass_over)
{
    write_configuration();
    RUN_FAILS(1, "only --rect and --spacing", "dtdb fractal dtdb.cfg no.asc --z-scale 2");
    RUN_FAILS(1, "only --rect and --spacing",
              "dtdb viewshed dtdb.cfg no.asc --at 5,5,2 --origin 1,1");
    RUN_FAILS(2, "needs a TERRAIN", "dtdb fractal no.asc --epsg 32633");
    CHECK(!file_exists("no.asc"));
}

TEST(fractal_refines_a_terrain_or_makes_one_and_repeats_itself_for_a_seed)
{
    write_saddle();
    RUN("dtdb fractal a.asc out.asc --levels 1 --sigma 0");
    CHECK_TEXT(posts_of("out.asc"), "4 12 20 / 2 8 14 / 0 4 8");
    RUN("for n in 1 2 3; do dtdb fractal $n.tif --size 300x200 --spacing 2 --origin 36,-120 "
        "--z-offset 500 --seed $((n / 2)); done");
    RUN("cmp 2.tif 3.tif && ! cmp -s 1.tif 2.tif");
    dtdb_raster *made = grid_read("1.tif");
    CHECK(made->columns == 151 && made->rows == 101 && made->placement.origin.lat == 36);
    CHECK_NEAR(dtdb_raster_statistics(made).mean, 500, 20);
    RUN_FAILS(2, "such as 1000x500", "dtdb fractal no.tif --size 300");
    RUN_FAILS(1, "past the limit", "dtdb fractal no.tif --size 2e7x2e7 --spacing 1e-3");
}

TEST(burn_puts_each_features_value_into_a_new_layer)
{
    write_saddle();
    write_text(
        "a.geojson",
        "{\"features\": [{\"properties\": {\"soil\": 7}, \"geometry\": {\"type\": \"Polygon\","
        " \"coordinates\": [[[-1, -1], [6, -1], [6, 11], [-1, 11]]]}},\n"
        "{\"properties\": {\"width\": 1}, \"geometry\": {\"type\": \"LineString\","
        " \"coordinates\": [[0, 5], [10, 5]]}}]}");
    RUN("dtdb burn a.asc a.geojson out.asc --property soil --value GW --background 9 --spacing 5");
    CHECK_TEXT(posts_of("out.asc"), "7 7 9 / 13 13 13 / 7 7 9");
    RUN_FAILS(1, "a.geojson:2: feature 2: it has no \"soil\"",
              "dtdb burn a.asc a.geojson no.asc --property soil");
    RUN_FAILS(2, "--value", "dtdb burn a.asc a.geojson no.asc --value mud");
    CHECK(!file_exists("no.asc"));
}

TEST(viewshed_writes_what_is_seen)
{
    write_text("a.asc",
               "ncols 5\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n0 0 5 0 30\n0 0 5 0 30\n");
    RUN("dtdb viewshed a.asc out.tif --at 0,0,2");
    CHECK_TEXT(posts_of("out.tif"), "1 1 1 0 1 / 1 1 1 0 1");
    RUN("dtdb convert out.tif floats.tif && test $(wc -c <floats.tif) -eq $(($(wc -c <out.tif) + "
        "30))");
    RUN("dtdb viewshed a.asc out.tif --at 0,0,2 --target 9 --radius 35");
    CHECK_TEXT(posts_of("out.tif"), "1 1 1 1 nan / 1 1 1 1 nan");
    RUN_FAILS(1, "outside the terrain", "dtdb viewshed a.asc no.tif --at -5,0,2");
    RUN_FAILS(2, "--at", "dtdb viewshed a.asc no.tif");
}

TEST(compare_holds_a_mesh_to_its_error_and_refuses_terrains_that_do_not_meet)
{
    RUN("dtdb fractal a.tif --size 100x80 --spacing 1 && dtdb convert a.tif a.glb --mesh-error "
        "0.2");
    const char *report =
        RUN("dtdb compare a.tif a.glb --tolerance 0.2001 --lines 100 --out differences.png");
    CHECK_CONTAINS(report, "101 by 81 posts");
    CHECK_CONTAINS(report, "100 sight lines");
    CHECK(file_exists("differences.png"));
    RUN_FAILS(1, "more than the tolerance", "dtdb compare a.tif a.glb --tolerance 0.15 --lines 0");
    write_text("far.asc", "ncols 2\nnrows 2\nxllcenter 900\nyllcenter 0\ncellsize 10\n0 0\n0 0\n");
    RUN_FAILS(1, "do not overlap", "dtdb compare a.tif far.asc");
}

TEST(compare_finds_an_edit_between_the_posts_of_two_live_sites)
{
    write_saddle();
    site_init("one", "--terrain a.asc");
    site_init("two", "--like one");
    RUN("dtctl up one --dtr none && dtctl up two --dtr none");
    CHECK_CONTAINS(RUN("dtdb compare one two --tolerance 0 --json"), "\"disagreement\":0,");
    RUN("dtctl edit two --rect 3,3,3,3 --add -1.5");
    CHECK_CONTAINS(RUN("dtdb compare one two --json"),
                   "\"detail_largest\":{\"difference\":-1.5,\"x\":3,\"y\":3}");
    CHECK_CONTAINS(RUN("dtdb compare two a.asc"), "1.5000 at 3,3");
}

TEST(the_sample_clients_read_change_and_draw_a_database_of_their_own)
{
    write_configuration();
    CHECK_CONTAINS(RUN("passiveClient --samples 3 --picture all.png"),
                   "5.000        5.000     8.000  -0.684  -0.456   0.570\n");
    CHECK_CONTAINS(RUN("activeClient -cdtdb.cfg --at 10,0 --radius 4 --depth 2 --picture pit.png"),
                   "was 8.000 m and is now 6.000 m");
    CHECK(strncmp(read_text("all.png"), "\x89PNG", 4) == 0 &&
          strncmp(read_text("pit.png"), "\x89PNG", 4) == 0);
    RUN("activeClient -c \"$DT_SOURCE/config/dtdb.cfg\" && passiveClient -c "
        "\"$DT_SOURCE/config/dtdb.cfg\"");
    CHECK_TEXT(RUN("passiveClient --check && activeClient --check"), "");
    RUN_FAILS(1, "lost.cfg", "passiveClient -c lost.cfg");
    RUN_FAILS(1, "outside the terrain", "activeClient --at 500,500");
    RUN_FAILS(2, "not both", "activeClient -c dtdb.cfg --site here");
}

TEST(a_pit_that_the_active_client_digs_in_a_site_is_read_by_the_passive_one)
{
    site_init("site", "--flat 40x40");
    RUN_FAILS(1, "terrain", "passiveClient --site site");
    RUN("dtctl up site --dtr none");
    CHECK_CONTAINS(RUN("activeClient --site site --depth 1.5"), "was 0.000 m and is now -1.500 m");
    CHECK_NEAR(site_query("site", "elevation", 21.5, 20), -1.125, 1e-3);
    CHECK_CONTAINS(
        RUN("passiveClient --samples 3 --terrain-key \"$(awk '$1 == \"controlShmkey\" { print "
            "$2 }' site/tserv.cfg)\""),
        "20.000       20.000    -1.500");
}
