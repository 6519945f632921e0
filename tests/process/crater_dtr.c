/* craterDTR on whole sites, hearing real datagrams. */
#include "support/site.h"

#include <signal.h>

/* 7 kg of TNT in the default soil: a quarter of 0.8 * 7^(1/3) m. */
#define M107_DEPTH_M 0.3826
#define DEPTH_TOLERANCE_M 0.012

static double counted(const char *site, const char *counter)
{
    return site_counter(site, "craterDTR", counter);
}

TEST(a_detonation_digs_a_crater_with_loose_soil_and_heat_and_keeps_volume)
{
    int port = site_up("s", "--flat 100x100");
    site_shoot(port, (shot){50, 50, .z = -300});
    EVENTUALLY(10, counted("s", "craters") == 1);
    CHECK_NEAR(site_query("s", "elevation", 50, 50), -M107_DEPTH_M, DEPTH_TOLERANCE_M);
    CHECK(site_query("s", "elevation", 51, 50) > 0.1);
    CHECK(site_query("s", "loose", 51, 50) > 0.1 && site_query("s", "loose", 50, 50) > 0);
    CHECK_NEAR(site_query("s", "temperature", 50, 50), 80, 0);
    CHECK_NEAR(site_query("s", "elevation", 52, 50), 0, 0);

    dt_terrain *terrain = site_terrain("s");
    float change[21 * 21];
    const dtdb_window_output read = {DTDB_ELEVATION, DTDB_CHANGE, {190, 190, 21, 21}, change};
    CHECK_OK(dtdb_window_read(dt_terrain_ground(terrain), &read, 1, NULL, &test_error));
    double net = 0;
    for (size_t i = 0; i < DT_COUNT(change); i++)
        net += change[i];
    CHECK_NEAR(net, 0, 0);
    dt_terrain_log_off(terrain);
}

TEST(a_craters_size_follows_the_soil_the_munition_and_an_explosions_force)
{
    int port = site_init("s", "--flat 100x100 --detail 0.1");
    RUN("echo '2.9.1 27 mine' >>s/munitions.txt && dtctl up s --dtr crater");
    RUN("dtctl edit s --layer soil --rect 0,0,20,20 --set rock");
    site_shoot(port, (shot){10, 10, .event = 1});
    site_shoot(port, (shot){30, 30, .munition = {2, 9, 1, 5, .extra = 1}});
    site_shoot(port, (shot){50, 50, .munition = {1, 1, 225, .category = 7}, .explosion_kg = 1000});
    site_shoot(port, (shot){70, 70, .munition = {2, 5, 13, 1, 2, 3, 4}});
    EVENTUALLY(10, counted("s", "craters") == 4);
    CHECK_NEAR(site_query("s", "elevation", 10, 10), -M107_DEPTH_M / 2, DEPTH_TOLERANCE_M);
    CHECK_NEAR(site_query("s", "elevation", 30, 30), -0.6, DEPTH_TOLERANCE_M);
    CHECK_NEAR(site_query("s", "elevation", 50, 50), -2, DEPTH_TOLERANCE_M);
    CHECK_NEAR(site_query("s", "elevation", 70, 70), -0.2 * cbrt(5), DEPTH_TOLERANCE_M);
    CHECK_CONTAINS(RUN("dtctl status s"), "The munition 2.5.13.1.2.3.4 is not known");
}

TEST(what_does_not_hit_the_ground_with_explosive_digs_no_crater_and_is_counted)
{
    int port = site_up("s", "--flat 100x100");
    RUN("dtctl digest s >before");
    const uint8_t results[] = {DT_RESULT_AIR_BURST, DT_RESULT_DUD, DT_RESULT_ENTITY_IMPACT, 200};
    for (size_t i = 0; i < DT_COUNT(results); i++)
        site_shoot(port, (shot){50, 50, .result = results[i]});
    site_shoot(port, (shot){50, 50, .munition = {2, 8, 225, 2, .subcategory = 1}});
    site_shoot(port, (shot){50, 50, 40, .result = DT_RESULT_DETONATION});
    site_shoot(port, (shot){36, -122, 10, .in_degrees = true});
    site_shoot(port, (shot){37, -122, 10, .in_degrees = true});
    site_shoot(port, (shot){-0.5, .y = 50});
    EVENTUALLY(10, counted("s", "impacts outside") == 1);
    CHECK_EQ(counted("s", "detonations whose result digs nothing"), 4);
    CHECK_EQ(counted("s", "munitions that dig nothing"), 1);
    CHECK_EQ(counted("s", "detonations too high above the ground"), 1);
    CHECK_EQ(counted("s", "impacts far from the Earth's surface"), 2);
    CHECK_TEXT(RUN("grep -c degrees s/log/craterDTR.log"), "1\n");
    RUN("dtctl digest s | cmp - before");

    site_shoot(port, (shot){50, 50, 2, .result = DT_RESULT_DETONATION});
    EVENTUALLY(10, counted("s", "craters") == 1);
}

TEST(the_reports_crater_cfg_and_fixed_profile_work)
{
    int port = site_init("s", "--flat 100x100");
    write_text("s/crater.cfg", "CRATER_CONFIG_FILE\ndebug 1\ndo_heat 0\nsamplesize 1\nHz 1\n");
    RUN("dtctl config s/crater.cfg profile report && dtctl up s --dtr crater");
    site_shoot(port, (shot){50, .y = 50});
    EVENTUALLY(10, strstr(read_text("s/log/craterDTR.log"), "4.00 m wide"));
    CHECK_NEAR(site_query("s", "elevation", 51, 50), -0.5, 0);
    CHECK_NEAR(site_query("s", "elevation", 53, 50), 0.5, 0.001);
    CHECK_NEAR(site_query("s", "temperature", 50, 50), 0, 0);
}

TEST(a_detonation_heard_twice_digs_one_crater_even_across_a_restart)
{
    int port = site_up("s", "--flat 100x100");
    site_shoot(port, (shot){50, .y = 50});
    site_shoot(port, (shot){50, .y = 50});
    site_shoot(port, (shot){20, .y = 20});
    EVENTUALLY(10, counted("s", "craters") == 2);
    RUN("dtctl down s && dtctl up s --dtr crater");
    site_shoot(port, (shot){50, .y = 50});
    EVENTUALLY(10, counted("s", "craters that were there already") == 1);
    CHECK_NEAR(site_query("s", "elevation", 50, 50), -M107_DEPTH_M, DEPTH_TOLERANCE_M);
}

static shot shot_number(int number)
{
    return (shot){.x = 5 + 4 * (number % 20), .y = 5 + 4 * (int)(number / 20), .event = number};
}

TEST(no_crater_is_lost_or_doubled_when_the_terrain_service_is_killed_under_fire)
{
    enum {
        VOLLEYS = 6,
        ROUNDS = 50
    };
    int port = site_up("calm", "--flat 100x100");
    site_up("s", "--flat 100x100 --dis 127.255.255.255:%d", port);
    for (int volley = 0; volley < VOLLEYS; volley++) {
        pid_t victim;
        EVENTUALLY(20, (victim = site_pid("s", "terrainServ")) != 0 && counted("s", "started") > 0);
        for (int round = 0; round < ROUNDS; round++) {
            site_shoot(port, shot_number(volley * ROUNDS + round));
            if (round == 5 + 7 * volley)
                kill(victim, SIGKILL);
        }
        EVENTUALLY(20, site_pid("s", "terrainServ") != victim);
    }
    EVENTUALLY(20, counted("calm", "craters") == VOLLEYS * ROUNDS);
    RUN("dtctl digest calm >expected");
    EVENTUALLY(20, shell("dtctl digest s | cmp - expected")->status == 0);
}

TEST(craters_that_the_tile_store_cannot_hold_are_reported_and_the_dtr_goes_on)
{
    int port = site_up("s", "--flat 100x100 --max-tiles 12");
    pid_t digger = site_pid("s", "craterDTR");
    site_shoot(port, (shot){50, 50, .explosion_kg = 20000});
    site_shoot(port, (shot){10, .y = 10});
    EVENTUALLY(10, counted("s", "craters") == 1);
    CHECK_NEAR(site_query("s", "elevation", 50, 50), 0, 0);
    CHECK_CONTAINS(read_text("s/log/craterDTR.log"), "max_tiles");
    CHECK_CONTAINS(RUN("dtctl status s"), "craterDTR failed");
    CHECK_EQ(site_pid("s", "craterDTR"), digger);
}
