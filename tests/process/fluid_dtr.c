/* Water through the services, on real sites. */
#include "support/lossy_link.h"
#include "support/site.h"

#include "util/file.h"

#include <dt/raster.h>

#include <signal.h>
#include <stdlib.h>

typedef struct wet_site {
    int port;
    dt_terrain *terrain, *fluid;
    const dtdb *ground, *water;
} wet_site;

static void attach(wet_site *s, const char *dir)
{
    s->terrain = site_terrain(dir);
    s->fluid = site_fluid(dir);
    s->ground = dt_terrain_ground(s->terrain);
    s->water = dt_terrain_ground(s->fluid);
}

/* The supervisor would hide a crash, by starting the program again. */
static void detach(wet_site *s)
{
    RUN("! grep -e Sanitizer -e 'runtime error' */log/*.log >&2");
    dt_terrain_log_off(s->fluid);
    dt_terrain_log_off(s->terrain);
}

static wet_site start_site(const char *ground, const char *settings)
{
    wet_site s = {.port = site_init("a", "%s", ground)};
    write_text("a/fluid.cfg", "FLUID_DTR_CONFIG_FILE\n%s\n", settings);
    RUN("dtctl up a --dtr crater,fluid");
    attach(&s, "a");
    return s;
}

static void write_grid(const char *path, int width, int height, double (*value)(int x, int y))
{
    dtdb_raster raster;
    CHECK_OK(dtdb_raster_create((dt_rect){0, 0, width, height}, (uint32_t)width + 1,
                                (uint32_t)height + 1, &raster, &test_error));
    for (int i = 0; i < (width + 1) * (height + 1); i++)
        raster.posts[i] = (float)value(i % (width + 1), i / (width + 1));
    CHECK_OK(dtdb_raster_write(&raster, path, NULL, NULL, &test_error));
    dtdb_raster_free(&raster);
}

static dt_fluid_sample at(const wet_site *s, double x, double y)
{
    dt_fluid_sample sample;
    CHECK_OK(dt_fluid_point(s->water, s->ground, x, y, &sample));
    return sample;
}

/* Summed from the published cells, which are 1 m square. */
static double volume_m3(const wet_site *s)
{
    static float depths[128 * 128];
    const dtdb_window_output all = {DT_WATER_DEPTH, DTDB_VALUE, {0, 0, 128, 128}, depths};
    CHECK_OK(dtdb_window_read(s->water, &all, 1, NULL, &test_error));
    double sum = 0;
    for (size_t i = 0; i < DT_COUNT(depths); i++) {
        CHECK(depths[i] >= 0);
        sum += depths[i];
    }
    return sum;
}

static dt_fluid_balance books(const wet_site *s)
{
    dt_fluid_balance balance;
    dt_fluid_balance_get(s->water, &balance);
    return balance;
}

static bool holds(const wet_site *s, double expected_m3)
{
    test_context("it holds %.9g, and its balance says %.9g", volume_m3(s), books(s).stored_m3);
    return fabs(volume_m3(s) - expected_m3) <= 1e-5 * expected_m3 &&
           fabs(books(s).stored_m3 - expected_m3) <= 1e-5 * expected_m3;
}

static uint64_t digest_of(const wet_site *s)
{
    uint64_t sum = 0, digest;
    for (dtdb_layer_id layer = DT_WATER_DEPTH; layer <= DT_WATER_V; layer++) {
        CHECK_OK(dtdb_digest(s->water, layer, &digest, &test_error));
        sum = 3 * sum + digest;
    }
    return sum;
}

/* Two ponds of 5 by 5 m on a shelf, behind a wall 1 m thick, above a slope. */
static double two_ponds(int x, int y)
{
    bool in_pond = x >= 5 && x <= 9 && ((y >= 5 && y <= 9) || (y >= 20 && y <= 24));
    return in_pond ? 0 : x <= 10 ? 1 : -1 - 0.2 * (x - 11);
}

static void breach_one_of_two_ponds(const char *model)
{
    write_grid("ponds.dtg", 18, 30, two_ponds);
    char settings[128];
    snprintf(settings, sizeof settings, "model %s\nlake 7 7 0.8\nlake 7 22 0.8\nedges open", model);
    wet_site s = start_site("--terrain ponds.dtg", settings);
    CHECK(holds(&s, 40));
    site_shoot(s.port, (shot){10, 7, 1, .explosion_kg = 500});
    EVENTUALLY(60, at(&s, 6, 6).surface_m < 0.6 && books(&s).outflow_m3 > 1);
    for (int i = 0; i < 25; i++) {
        dt_fluid_sample other = at(&s, 5 + i % 5, 20 + (i - i % 5) / 5.0);
        CHECK_NEAR(other.surface_m, 0.8, 2e-5);
        CHECK(other.east_m_s == 0 && other.north_m_s == 0);
    }
    detach(&s);
}

TEST(a_crater_drains_one_pond_and_the_other_stays_level)
{
    breach_one_of_two_ponds("shallow");
}

TEST(a_crater_drains_one_flat_pond_and_the_other_stays_level)
{
    breach_one_of_two_ponds("flat");
}

static double gully(int x, int y)
{
    return 0.5 * abs(y - 5) - 0.1 * x;
}

static void dam_a_stream(const char *model)
{
    write_grid("gully.dtg", 16, 10, gully);
    char settings[128];
    snprintf(settings, sizeof settings, "model %s\nedge_east open", model);
    wet_site s = start_site("--terrain gully.dtg", settings);
    RUN("dtctl water a --at 8,5 --rate 1");
    EVENTUALLY(30, at(&s, 12, 5).east_m_s > 0.5);
    CHECK(at(&s, 10, 5).surface_m < -0.45);
    RUN("dtctl edit a --rect 12,3.5,13,6.5 --set -0.4");
    EVENTUALLY(30, at(&s, 10, 5).surface_m > -0.4);
    double before_m3 = books(&s).outflow_m3;
    EVENTUALLY(30, at(&s, 13, 5).east_m_s > 0.2 && books(&s).outflow_m3 > before_m3 + 2);
    CHECK_NEAR(at(&s, 9, 5).surface_m, at(&s, 11, 5).surface_m, 0.15);
    detach(&s);
}

TEST(a_berm_across_a_stream_makes_a_pond_that_spills)
{
    dam_a_stream("shallow");
}

TEST(a_berm_across_a_flat_stream_makes_a_pond_that_spills)
{
    dam_a_stream("flat");
}

TEST(a_closed_basin_keeps_its_volume_while_its_bed_is_dug_and_raised)
{
    wet_site s = start_site("--flat 11x11", "viscosity 2\nlake 5 5 1");
    CHECK(holds(&s, 144));
    RUN("dtctl edit a --rect 2,2,5,5 --add -1.5 && dtctl edit a --rect 8,8,9,9 --add 3");
    RUN("dtctl water a --at 7,3 --rate 4 --seconds 1.5");
    /* 150 m3, less the 24 in the pit, over the 140 m2 that are not the island. */
    EVENTUALLY(60, fabs(at(&s, 3, 3).depth_m - 2.4) < 0.01 && holds(&s, 150));
    CHECK_NEAR(dt_json_number(site_status("a", "water/added_m3"), 0), 150, 1e-4);
    CHECK_CONTAINS(RUN("dtctl status a"), "150.000 m3 = 150.000 added");

    RUN("dtctl water a --rect 0,0,11,11 --rate -1000 --seconds 1");
    EVENTUALLY(30, dtdb_usage_now(s.water).tiles == 0 && books(&s).stored_m3 < 1e-6);
    CHECK_NEAR(books(&s).drained_m3, 150, 1.5e-3);
    detach(&s);
}

static double step_of_water(int x, int y)
{
    (void)y;
    return x < 20 ? 1.5 : 0;
}

TEST(a_flood_carries_on_with_the_same_volume_whatever_is_restarted)
{
    write_grid("depth.asc", 119, 9, step_of_water);
    wet_site s = start_site("--flat 119x9", "depth_file ../depth.asc");
    const char *const victims[] = {"fluidDTR", "fluidServ", "terrainServ", NULL};
    for (size_t i = 0; i < DT_COUNT(victims); i++) {
        EVENTUALLY(30, at(&s, 24 + 6.0 * (double)i, 4).depth_m > 0.05);
        detach(&s);
        pid_t pid = victims[i] ? site_pid("a", victims[i]) : 0;
        if (pid)
            kill(pid, SIGKILL);
        else
            RUN("dtctl down a");
        EVENTUALLY(30, !pid || site_pid("a", victims[i]) != pid);
        RUN("dtctl up a --dtr fluid");
        attach(&s, "a");
    }
    EVENTUALLY(30, at(&s, 50, 4).depth_m > 0.05);
    CHECK_NEAR(books(&s).stored_m3, 300, 3e-3);
    CHECK_NEAR(books(&s).added_m3, 300, 3e-3);
    CHECK_NEAR(volume_m3(&s), 300, 1);
    detach(&s);
}

/* Links the sites "a" and "b". Returns the process that carries their water. */
static pid_t link_two_sites(double loss, const char *settings)
{
    int a = free_port(), b = free_port(), b_for_a = free_port(), a_for_b = free_port();
    lossy_link(a, b_for_a, b, a_for_b, loss);
    pid_t carrier = lossy_link(a + 1, b_for_a + 1, b + 1, a_for_b + 1, loss);
    site_init("a", "--flat 40x40 --listen %d --link 127.0.0.1:%d", a, b_for_a);
    write_text("a/fluid.cfg", "FLUID_DTR_CONFIG_FILE\n%s\n", settings);
    site_init("b", "--like a --listen %d --link 127.0.0.1:%d", b, a_for_b);
    RUN("dtctl up a --dtr fluid");
    EVENTUALLY(30, site_counter("a", "fluidDTR", "started") > 0);
    RUN("dtctl up b --dtr fluid");
    return carrier;
}

TEST(when_the_holder_is_killed_on_a_lossy_link_the_other_carries_on_and_they_agree)
{
    link_two_sites(0.3, "viscosity 2");
    wet_site a, b;
    attach(&a, "a");
    attach(&b, "b");
    RUN("dtctl edit b --rect 12,12,19,19 --add -2");
    EVENTUALLY(30, at(&a, 15, 15).surface_m < -1);
    RUN("dtctl water b --rect 12,12,19,19 --rate 16 --seconds 4");
    EVENTUALLY(30, books(&b).added_m3 > 10 && volume_m3(&b) > 10);
    kill(site_pid("a", "supervisor"), SIGKILL);
    kill(site_pid("a", "fluidDTR"), SIGKILL);
    EVENTUALLY(60, !strstr(RUN("dtctl water b"), "spring") && holds(&b, books(&b).stored_m3));
    CHECK(site_counter("b", "fluidDTR", "started") > 0);
    EVENTUALLY(60, digest_of(&a) == digest_of(&b) &&
                       holds(&a, books(&b).added_m3 - books(&b).drained_m3));
    /* Loss may leave the books a few publishings, of 4 m3 each, from the tiles. */
    CHECK_NEAR(volume_m3(&a), 64, 16);
    detach(&a);
    detach(&b);
}

TEST(after_a_partition_one_holders_whole_field_wins)
{
    pid_t carrier = link_two_sites(0, "model flat");
    wet_site a, b;
    attach(&a, "a");
    attach(&b, "b");
    RUN("dtctl edit a --rect 2,2,5,5 --add -2 && dtctl edit b --rect 34,34,37,37 --add -2");
    RUN("dtctl water a --at 20,20 --raft");
    EVENTUALLY(30, strstr(RUN("dtctl water b"), "raft"));
    kill(carrier, SIGSTOP);
    RUN("dtctl water a --at 3,3 --level -1 && dtctl water b --at 35,35 --level -0.5");
    kill(carrier, SIGCONT);
    EVENTUALLY(60, digest_of(&a) == digest_of(&b) && (holds(&a, 16) || holds(&a, 24)));
    EVENTUALLY(30, dt_json_number(site_status("a", "entities/entities/local"), 0) +
                           dt_json_number(site_status("b", "entities/entities/local"), 0) ==
                       1);
    detach(&a);
    detach(&b);
}

TEST(reset_save_and_restore_cover_the_water_at_every_linked_site)
{
    link_two_sites(0, "");
    wet_site a, b;
    attach(&a, "a");
    attach(&b, "b");
    RUN("dtctl edit a --rect 10,10,19,19 --add -2 && dtctl water a --at 15,15 --level -1");
    EVENTUALLY(30, holds(&b, 100) && at(&b, 15, 15).depth_m == 1);
    uint64_t full = digest_of(&b);
    RUN("dtctl save b saved && dtctl reset b");
    EVENTUALLY(30, dtdb_usage_now(a.water).tiles == 0 && books(&a).added_m3 == 0);
    RUN("dtctl restore b saved");
    EVENTUALLY(30, digest_of(&a) == full && at(&a, 15, 15).depth_m == 1);
    RUN("dtctl water a --at 15,15 --level -0.5");
    EVENTUALLY(30, holds(&b, 150));
    CHECK_NEAR(books(&b).added_m3, 150, 1e-3);

    RUN("head -c 200 saved >cut && cp saved newer && printf '\\002' | "
        "dd of=newer bs=1 seek=11 conv=notrunc");
    RUN_FAILS(1, "cut short", "dtctl restore a cut");
    RUN_FAILS(1, "has format 2", "dtctl restore a newer");
    CHECK(holds(&a, 150));

    char plain[DT_PATH_BYTES];
    CHECK_OK(dt_path_absolute(plain, "plain", &test_error));
    CHECK_OK(dt_terrain_save(a.terrain, plain, &test_error));
    RUN("dtctl restore a plain");
    EVENTUALLY(30, dtdb_usage_now(b.water).tiles == 0 && at(&b, 15, 15).surface_m == -2);
    RUN("dtctl restore a \"$(ls -t $(find a/state/fluid -type f -path '*archive*') | head -1)\"");
    EVENTUALLY(30, holds(&b, 150));
    detach(&a);
    detach(&b);
}

TEST(a_detonation_makes_a_wave_that_spreads_and_a_boat_makes_a_wake)
{
    wet_site s = start_site("--flat 120x60", "lake 5 5 2");
    dt_entities *entities = site_entities("a");
    dt_entity boat = {.algorithm = DT_RECKON_FPW,
                      .type = {.kind = DT_KIND_PLATFORM, .domain = DT_DOMAIN_SURFACE},
                      .motion = {{10, 30, 2}, {4, 0, 0}, .angles.heading = 90}};
    CHECK_OK(dt_entities_write_states(entities, &boat, 1, &test_error));
    site_shoot(s.port, (shot){100, 30, 2, .result = DT_RESULT_WATER_IMPACT, .explosion_kg = 20});
    EVENTUALLY(30, at(&s, 110, 30).surface_m > 2.03);
    CHECK_NEAR(at(&s, 60, 5).surface_m, 2, 1e-3);
    EVENTUALLY(30, fabs(at(&s, 20, 37).surface_m - 2) > 0.02);
    CHECK_NEAR(books(&s).stored_m3, 2 * 121 * 61, 0.1);
    dt_entities_log_off(entities);
    detach(&s);
}

static double raft_x(dt_entities *entities)
{
    dt_entity raft;
    CHECK_OK(dt_entities_query(entities, NULL, &test_error));
    return dt_entities_query_read(entities, &raft, NULL) == DT_OK ? raft.motion.position.x : -1;
}

TEST(a_raft_is_an_entity_that_a_flood_lifts_and_carries)
{
    wet_site s = start_site("--flat 60x8", "edge_west inflow 2\nedge_east open");
    dt_entities *entities = site_entities("a");
    RUN("dtctl water a --at 6,4 --raft");
    EVENTUALLY(30, raft_x(entities) > 10);
    RUN("dtctl water a --clear");
    EVENTUALLY(30, raft_x(entities) < 0);
    dt_entities_log_off(entities);
    detach(&s);
}

TEST(rain_soaks_into_the_soil_at_its_rate)
{
    wet_site s = start_site("--flat 9x9 --soil SP", "infiltration 1");
    RUN("dtctl water a --rain 3600 --seconds 2");
    EVENTUALLY(30, books(&s).added_m3 > 0.1999);
    dt_fluid_balance b = books(&s);
    CHECK_NEAR(b.added_m3, 0.2, 1e-6);
    CHECK(b.infiltrated_m3 > 0.9 * 0.2 * 120 / 3600 && b.infiltrated_m3 < 0.1);
    CHECK_NEAR(b.stored_m3 + b.infiltrated_m3, 0.2, 2e-6);
    detach(&s);
}

TEST(rain_finds_the_soil_under_the_reports_name_for_its_layer_too)
{
    wet_site s = {.port = site_init("a", "--flat 9x9 --soil SP")};
    write_text("a/fluid.cfg", "FLUID_DTR_CONFIG_FILE\ninfiltration 1\nsoils own.txt\n");
    write_text("a/own.txt", "number class soaks\n3 SM 0\n"); /* the default class takes none */
    RUN("sed 's/^attribute_name *soil$/attribute_name soil_type/' a/dtdb.cfg >new && "
        "grep -q soil_type new && mv new a/dtdb.cfg && dtctl up a --dtr fluid");
    attach(&s, "a");
    RUN("dtctl water a --rain 3600 --seconds 2");
    EVENTUALLY(30, books(&s).infiltrated_m3 > 0);
    detach(&s);
}

TEST(a_munition_with_no_row_makes_the_wave_of_the_default_charge)
{
    wet_site s = start_site("--flat 120x60", "lake 5 5 2\ndefault_tnt_kg 2000");
    site_shoot(s.port, (shot){60, 30, 2, .munition = {DT_KIND_MUNITION, 9, 71},
                              .result = DT_RESULT_WATER_IMPACT});
    EVENTUALLY(30, at(&s, 90, 30).surface_m > 2.3); /* the usual 5 kg raise it by centimetres */
    detach(&s);
}

TEST(water_past_its_budgets_slows_says_so_and_is_kept)
{
    site_init("a", "--flat 400x400");
    RUN("dtctl config a/fserv.cfg max_cells 16384 && printf 'cpu_share 0.001\\n' >>a/fluid.cfg");
    RUN("dtctl up a --dtr fluid");
    RUN_FAILS(1, "max_cells", "dtctl water a --at 50,50 --level 1");
    RUN("dtctl water a --rain 1000000");
    EVENTUALLY(60, strstr(RUN("dtctl status a"), "outgrown its time"));
    CHECK_CONTAINS(RUN("dtctl status a"), "outgrown its cells");
    double stored_m3 = dt_json_number(site_status("a", "water/stored_m3"), 0);
    CHECK(stored_m3 > 0);
    CHECK_NEAR(dt_json_number(site_status("a", "water/unexplained_m3"), 1), 0, 1e-4 * stored_m3);
}

TEST(the_reports_two_files_run_the_flat_model_on_their_own_grid)
{
    site_init("a", "--flat 100x100");
    write_text("a/fluid.cfg", "FLUID_DTR_CONFIG_FILE\nHz 2.0\nnum_cycles_per_update 2\n"
                              "max_samples_per_query 40\nfluid_source 2 3 0.9\n");
    write_text("a/fluidModel.cfg", "HEURISTIC_FLUID_MODEL_CONFIG_FILE\np1_x 13\np1_y 13\np2_x 13\n"
                                   "p2_y 18\np3_x 18\np3_y 18\np4_x 18\np4_y 13\n"
                                   "spacing_s 1.0\nspacing_t 1.0\n");
    RUN("dtctl up a --dtr fluid");
    EVENTUALLY(30, site_query("a", "water_depth", 18, 18) > 0.02);
    CHECK_NEAR(site_query("a", "water_depth", 19, 18), 0, 0);
    CHECK_CONTAINS(RUN("dtctl water a"), "over 36 m2");
}

TEST(dtctl_lists_exports_and_removes_water_and_refuses_what_makes_no_sense)
{
    wet_site s = start_site("--flat 30x30", "");
    CHECK_EQ(dtdb_usage_now(s.water).records, 0);
    RUN("dtctl edit a --rect 10,10,13,12 --add -2 && dtctl water a --at 11,11 --level -0.5");
    CHECK_CONTAINS(RUN("dtctl water a --json"),
                   "\"outline\":[[9.5,9.5],[13.5,9.5],[13.5,12.5],[9.5,12.5]]");
    RUN("dtctl export a depth.asc --layer water_depth");
    CHECK_CONTAINS(RUN("dtdb info depth.asc --json"), "\"max\":1.5");
    CHECK_CONTAINS(RUN("dtctl export a --patches p --layer water_depth"), "water_depth_c");
    CHECK_EQ(strlen(RUN("dtctl digest a --layer water_depth")), 17);

    RUN("dtctl water a --at 25,25 --rate -1 && dtctl water a --at 25,25 --rate -2");
    CHECK_TEXT(RUN("dtctl water a | grep drain.*at"), "drain    -2 m3/s at 25,25\n");
    RUN("dtctl water a --at 25,25 --rate 0 && ! dtctl water a | grep drain.*at");
    RUN_FAILS(1, "outside the terrain", "dtctl water a --at 99,5 --rate 1");
    RUN_FAILS(1, "give a higher --level", "dtctl water a --at 5,5 --level -1");
    RUN_FAILS(2, "--at or --rect", "dtctl water a --rate 1");
    RUN_FAILS(2, "only fluidDTR", "dtctl edit a --rect 1,1,2,2 --set 1 --layer water_depth");
    write_text("bad.cfg", "FLUID_DTR_CONFIG_FILE\nlake 1 2\nrain -1\nedge_west sea\n");
    RUN_FAILS(1, "bad.cfg:4: edge_west", "dtctl check bad.cfg");
    detach(&s);
}

TEST(a_holder_drops_progress_that_has_no_source_unless_a_later_release_wrote_it)
{
    enum {
        PROGRESS = 13, /* docs/formats/records.md */
        PROGRESS_BYTES = 35
    };
    wet_site s = start_site("--flat 30x30", "");
    dtdb_record records[2], found;
    for (uint8_t format = 1; format <= 2; format++)
        records[format - 1] = (dtdb_record){PROGRESS, format, .box = {0, 0, 30, 30},
                                            .size = PROGRESS_BYTES, .data = {format}};
    const dtdb_update both = {.records = records, .record_count = 2};
    CHECK_OK(dt_terrain_write(s.fluid, &both, NULL, &test_error));
    RUN("dtctl water a --at 15,15 --rate 1");
    EVENTUALLY(30, dtdb_record_get(s.water, PROGRESS, 1, &found) == DT_NOT_FOUND);
    CHECK_OK(dtdb_record_get(s.water, PROGRESS, 2, &found));
    detach(&s);
}

static double requests_served(void)
{
    return dt_json_number(site_status("a", "entities/requests/served"), 0);
}

static bool sleeps_a_while(void)
{
    double first = requests_served(), of_status = requests_served() - first;
    dt_clock_sleep(600 * DT_MS);
    return requests_served() == first + 2 * of_status;
}

TEST(a_lake_rests_through_a_takeover_and_its_holder_sleeps)
{
    write_grid("gully.dtg", 20, 10, gully);
    wet_site s = start_site("--terrain gully.dtg --z-offset 3000", "lake 15 5 3000.3");
    double before_m3 = volume_m3(&s);
    pid_t holder = site_pid("a", "fluidDTR");
    kill(holder, SIGKILL);
    EVENTUALLY(30, site_pid("a", "fluidDTR") != holder && site_counter("a", "fluidDTR", "started"));
    EVENTUALLY(30, sleeps_a_while());
    CHECK(holds(&s, before_m3));
    for (int x = 0; x <= 20; x++) {
        for (int y = 0; y <= 10; y++) {
            dt_fluid_sample cell = at(&s, x, y);
            CHECK_NEAR(cell.depth_m, fmax(0, 0.3 - gully(x, y)),
                       3e-4); /* a float's step up there */
            CHECK(hypotf(cell.east_m_s, cell.north_m_s) < 1e-3);
        }
    }
    detach(&s);
}

TEST(a_site_without_fserv_cfg_runs_without_water)
{
    site_init("a", "--flat 30x30");
    RUN("rm a/fserv.cfg && dtctl up a && dtctl save a saved && dtctl restore a saved");
    CHECK(!site_pid("a", "fluidServ") && !site_pid("a", "fluidDTR"));
    RUN_FAILS(1, "has no fserv.cfg", "dtctl water a");
}
