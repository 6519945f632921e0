/* minefieldDTR and dtctl mines on whole sites. */
#include "support/driving.h"

#include <dt/mine.h>

#include <signal.h>

typedef struct listener {
    dt_entities *entities;
    int count;
    dt_detonation last;
} listener;

static listener listen_at(const char *site)
{
    listener l = {.entities = site_entities(site)};
    CHECK_OK(dt_entities_subscribe(l.entities, DT_EVENT_DETONATION, &test_error));
    return l;
}

static int detonations(listener *l)
{
    for (dt_event event; dt_entities_event(l->entities, &event, NULL) == DT_OK; l->count++)
        l->last = event.detonation;
    return l->count;
}

static bool has_mines(const char *site, const char *places)
{
    return strcmp(RUN("dtctl mines %s list | cut -d' ' -f1,2 | tr '\\n' ';'", site), places) == 0;
}

TEST(a_mine_crossed_at_25_metres_a_second_between_two_updates_goes_off_and_names_its_victim)
{
    int port = site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr crater,minefield && dtctl mines s lay --at 22,20 --munition tm62m");
    RUN("dtctl mines s lay --at 22,24 && dtctl mines s lay --at 22,60");
    listener heard = listen_at("s");
    drive_east(port, (driven){10, 20, .east_mps = 25}, 35, 1, NULL);
    EVENTUALLY(10, detonations(&heard) == 1 && site_query("s", "elevation", 22, 20) < -0.3);
    CHECK_EQ(dt_dis_id_key(heard.last.target), dt_dis_id_key((dt_dis_id){7, 8, 1}));
    CHECK(heard.last.descriptor.type.country == 222 && heard.last.descriptor.type.category == 3);
    CHECK_NEAR(heard.last.position.x, 22, 0.001);

    /* Without dead reckoning, it is never seen anywhere near the mine. */
    drive_east(port, (driven){10, 60, 25, .number = 2, .algorithm = DT_RECKON_STATIC}, 35, 1, NULL);
    EVENTUALLY(10, detonations(&heard) == 2);
    CHECK(has_mines("s", "22.00 24.00;"));
    dt_entities_log_off(heard.entities);
}

TEST(aircraft_jumps_and_those_too_light_set_off_no_mine)
{
    int port = site_init("s", "--flat 200x100");
    RUN("dtctl up s --dtr minefield && dtctl mines s rows --from 15,10 --to 15,70 --spacing 20");
    RUN("dtctl mines s lay --at 16,30 --trigger-kg 10 --fuse pressure --munition m14");
    RUN("dtctl mines s lay --at 50,90");
    drive_report(port, (driven){10, 10, 20, .number = 2, .type = {1, 2, 225, .category = 20}});
    drive_report(port, (driven){13, 30, 3, .number = 3, .type = {3, 1, 225, .category = 1}});
    drive_east(port, (driven){1, 90, 10, .number = 4}, 6, 0.1, NULL);
    drive_east(port, (driven){100, 90, 10, .number = 4}, 105, 0.1, NULL);
    drive_east(port, (driven){5, 70, .east_mps = 20}, 15, 0.1, NULL);
    EVENTUALLY(10, site_counter("s", "minefieldDTR", "mines set off") == 2);
    CHECK(has_mines("s", "15.00 10.00;15.00 30.00;15.00 50.00;50.00 90.00;"));
}

static const char two_mines[] =
    "MINEFIELD_DATA_FILE\nfield 3\nmine 20 20 400\nmine 20 40 400\nmine 500 1 0\n";

TEST(a_mine_from_a_file_stays_gone_after_a_restart_and_comes_back_with_a_reset)
{
    int port = site_init("s", "--flat 100x100");
    write_text("s/mines.dat", two_mines);
    RUN("dtctl up s --dtr minefield");
    CHECK(has_mines("s", "20.00 20.00;20.00 40.00;"));
    CHECK_CONTAINS(read_text("s/log/minefieldDTR.log"), "500, 1 is outside the terrain");
    drive_east(port, (driven){12, 20, .east_mps = 20}, 30, 0.1, NULL);
    EVENTUALLY(10, has_mines("s", "20.00 40.00;"));
    RUN("dtctl down s && echo 'field 1\nmine 20 60' >>s/mines.dat && dtctl up s --dtr minefield");
    CHECK(has_mines("s", "20.00 40.00;20.00 60.00;"));
    RUN("dtctl reset s");
    EVENTUALLY(10, has_mines("s", "20.00 20.00;20.00 40.00;20.00 60.00;"));
}

TEST(a_site_that_joins_late_with_the_same_file_brings_no_mine_back)
{
    int first = free_port(), second = free_port();
    site_init("a", "--flat 100x100 --listen %d --link 127.0.0.1:%d", first, second);
    write_text("a/mines.dat", two_mines);
    site_init("b", "--like a --listen %d --link 127.0.0.1:%d", second, first);
    RUN("dtctl up a --dtr minefield && dtctl mines a clear --rect 0,0,30,30 && dtctl down a");
    RUN("dtctl up b --dtr minefield");
    CHECK(has_mines("b", "20.00 20.00;20.00 40.00;"));
    RUN("dtctl up a --dtr minefield");
    EVENTUALLY(10, shell("test \"$(dtctl digest a)\" = \"$(dtctl digest b)\"")->status == 0);
    CHECK(has_mines("a", "20.00 40.00;") && has_mines("b", "20.00 40.00;"));
}

TEST(three_sites_send_one_detonation_for_each_mine_though_the_acting_one_is_killed)
{
    int port = drive_three_sites("--flat 100x100", "--dtr minefield");
    RUN("dtctl mines a rows --from 20,20 --to 50,20 --spacing 10");
    EVENTUALLY(10, drive_sites_agree());
    listener heard = listen_at("b");
    const char *acting;
    drive_report(port, (driven){5, .y = 20});
    drive_report(port, (driven){5, 20, .application = 9});
    EVENTUALLY(10, (acting = drive_holder("mines 7:8")) != NULL && drive_holder("mines 7:9"));

    /* Two simulators' vehicles strike each mine together. The DTR is stopped before they do. */
    pid_t victim = site_pid(acting, "minefieldDTR");
    CHECK(victim > 0);
    CHECK_EQ(kill(victim, SIGSTOP), 0);
    drive_report(port, (driven){5, 20, 25, .application = 9});
    drive_east(port, (driven){5, 20, .east_mps = 25}, 25, 0.1, NULL);
    CHECK_EQ(kill(victim, SIGKILL), 0);
    drive_east(port, (driven){25, 20, .east_mps = 25}, 60, 0.1, NULL);

    EVENTUALLY(15, has_mines("a", "") && drive_sites_agree());
    EVENTUALLY(15,
               shell("for s in a b c; do dtctl status $s --json; done | grep -q '\"mine [0-9a-f]'")
                       ->status == 1);
    CHECK_EQ(detonations(&heard), 4);
    dt_entities_log_off(heard.entities);
}

static bool take_mine(void *found, const dt_mine *mine)
{
    *(dt_mine *)found = *mine;
    return false;
}

TEST(a_mine_that_a_client_moves_is_live_where_it_lands)
{
    int port = site_init("s", "--flat 100x100");
    write_text("s/mines.dat", two_mines);
    RUN("dtctl up s --dtr minefield");
    dt_terrain *terrain = site_terrain("s");
    dt_mine mine = {0};
    CHECK_OK(dt_mines_near(dt_terrain_ground(terrain), (dt_rect){0, 0, 30, 30}, take_mine, &mine));
    mine.at.y = 70;
    CHECK_OK(dt_mines_lay(terrain, &mine, 1, NULL, &test_error));
    mine.radius_m = NAN;
    CHECK_REFUSED(dt_mines_lay(terrain, &mine, 1, NULL, &test_error), DT_INVALID, "a radius");
    dt_terrain_log_off(terrain);
    RUN("dtctl down s && dtctl up s --dtr minefield");
    CHECK(has_mines("s", "20.00 40.00;20.00 70.00;"));
    drive_east(port, (driven){12, 70, .east_mps = 20}, 20, 0.1, NULL);
    EVENTUALLY(10, has_mines("s", "20.00 40.00;"));
}

TEST(dtctl_lays_lists_and_clears_mines)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr none");
    CHECK_TEXT(RUN("dtctl mines s rows --from 10,10 --to 18,10 --rows 2"),
               "Laid 5 mines in field 1.\n");
    CHECK(has_mines("s", "10.00 10.00;14.00 10.00;18.00 10.00;12.00 18.00;16.00 18.00;"));
    CHECK_TEXT(RUN("dtctl mines s scatter --rect 50,50,60,60 --count 20000 --seed 1"),
               "Laid 20000 mines in field 2.\n");
    CHECK_TEXT(RUN("dtctl mines s list --rect 50,50,60,60 | wc -l | tr -d ' '"), "20000\n");
    CHECK_CONTAINS(
        RUN("dtctl mines s list --json --rect 9,9,11,11"),
        "{\"x\":10,\"y\":10,\"field\":1,\"munition\":\"2.2.225.3.5.0.0\",\"fuse\":\"proximity\"");
    CHECK_TEXT(RUN("dtctl mines s clear --field 2"), "Cleared 20000 mines.\n");
    CHECK_TEXT(RUN("dtctl mines s clear --rect 14,0,100,100"), "Cleared 3 mines.\n");

    RUN_FAILS(1, "outside the terrain", "dtctl mines s rows --from 90,10 --to 110,10");
    RUN_FAILS(1, "outside the terrain", "dtctl mines s scatter --rect 90,90,101,99 --count 1");
    RUN_FAILS(1, "raise max_records", "dtctl mines s scatter --rect 0,0,9,9 --count 200000");
    RUN_FAILS(1, "widen --spacing", "dtctl mines s rows --from 0,0 --to 1e300,0");
    RUN_FAILS(2, "or else --all", "dtctl mines s clear");
    RUN_FAILS(2, "scatter needs --count", "dtctl mines s scatter --rect 0,0,9,9");
    RUN_FAILS(2, "clear takes no --at", "dtctl mines s clear --all --at 1,1");
    RUN_FAILS(2, "is not one of lay", "dtctl mines s sweep");
    CHECK(has_mines("s", "10.00 10.00;12.00 18.00;"));
}
