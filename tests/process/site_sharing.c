/* Linked sites, made and driven by dtctl alone. */
#include "support/site.h"

#include <dt/terrain.h>

static const char *const names[] = {"a", "b", "c"};

/* Each is linked to the other two. They share one exercise, whose port is returned. */
static int three_sites(void)
{
    const int ports[] = {free_port(), free_port(), free_port()};
    int dis_port = free_port();
    for (int i = 0; i < 3; i++)
        site_up(names[i],
                "%s --dis 127.255.255.255:%d --listen %d --link 127.0.0.1:%d --link localhost:%d",
                i == 0 ? "--flat 100x100" : "--like a", dis_port, ports[i], ports[(i + 1) % 3],
                ports[(i + 2) % 3]);
    return dis_port;
}

static bool all_have_digest(const char *file)
{
    return shell("for s in a b c; do dtctl digest $s | cmp -s - %s || exit; done", file)->status ==
           0;
}

static double detonations_dealt_with(const char *site)
{
    return site_counter(site, "craterDTR", "craters") +
           site_counter(site, "craterDTR", "craters that were there already");
}

TEST(three_sites_that_hear_one_detonation_and_one_twice_have_one_crater)
{
    /* Site b is on a port of its own, so that it alone can hear the repeat. */
    int port = three_sites(), port_of_b = free_port();
    RUN("dtctl down b && dtctl config b/eserv.cfg port %d && dtctl up b --dtr crater", port_of_b);
    site_up("alone", "--flat 100x100 --dis 127.255.255.255:%d", port);
    const shot fired = {40.1, .y = 60.2};
    site_shoot(port, fired);
    site_shoot(port_of_b, fired);
    site_shoot(port_of_b, fired);
    EVENTUALLY(10, detonations_dealt_with("a") == 1 && detonations_dealt_with("b") == 2 &&
                       detonations_dealt_with("c") == 1 && detonations_dealt_with("alone") == 1);
    RUN("dtctl digest alone >one_crater");
    for (int i = 0; i < 6; i++)
        EVENTUALLY(
            10, strcmp(dt_json_text(site_status(names[i / 2], "terrain/peers/%d/state", i % 2), ""),
                       "in step") == 0);
    CHECK(all_have_digest("one_crater"));
    CHECK_NEAR(site_query("c", "elevation", 40, 60.25), -0.37, 0.02);
}

TEST(dtctl_reset_save_and_restore_move_every_linked_site)
{
    three_sites();
    RUN("dtctl digest a >base && dtctl edit a --rect 0,0,9,9 --add 1 && dtctl digest a >prepared");
    RUN("mkdir elsewhere && cd elsewhere && dtctl save ../a positions");
    RUN("dtctl edit c --rect 5,5,30,30 --add 2 && dtctl reset b");
    EVENTUALLY(10, all_have_digest("base"));
    RUN("dtctl restore c elsewhere/positions");
    EVENTUALLY(10, all_have_digest("prepared"));
    double epoch = dt_json_number(site_status("a", "terrain/epoch"), -1);
    RUN("dtctl reset a --keep");
    EVENTUALLY(10, dt_json_number(site_status("b", "terrain/epoch"), -1) > epoch &&
                       dt_json_number(site_status("c", "terrain/epoch"), -1) > epoch &&
                       all_have_digest("prepared"));
    RUN_FAILS(1, "absent", "dtctl restore a absent");
    RUN_FAILS(1, "base", "dtctl restore a base");
    CHECK(all_have_digest("prepared"));
}

TEST(dtctl_init_makes_a_server_a_relay_and_a_client_that_work_together)
{
    const int server = free_port(), relay = free_port(), client = free_port();
    site_up("a", "--flat 100x100 --mode server --listen %d --link 127.0.0.1:%d", server, relay);
    site_up("b",
            "--like a --mode relay --listen 127.0.0.1:%d --link 127.0.0.1:%d --link 127.0.0.1:%d",
            relay, server, client);
    site_up("c", "--like a --mode client --listen %d --link 127.0.0.1:%d", client, relay);
    RUN("dtctl edit c --rect 0,0,9,9 --add 1");
    CHECK_NEAR(site_query("c", "elevation", 5, 5), 1, 0);
    CHECK_NEAR(site_query("a", "elevation", 5, 5), 1, 0);
}

static bool status_shows(const char *site, const char *format, int port)
{
    char words[128];
    snprintf(words, sizeof words, "127.0.0.1:%d  %s", port, format);
    return strstr(RUN("dtctl status %s", site), words) != NULL;
}

TEST(dtctl_status_shows_how_each_peer_stands_and_the_roles)
{
    const int a = free_port(), b = free_port(), other = free_port(), absent = free_port();
    site_up("a",
            "--flat 100x100 --listen %d --link 127.0.0.1:%d --link 127.0.0.1:%d "
            "--link 127.0.0.1:%d",
            a, b, other, absent);
    site_up("b", "--like a --listen %d --link 127.0.0.1:%d", b, a);
    site_up("other", "--flat 100x100 --detail 0.5 --listen %d --link 127.0.0.1:%d", other, a);
    EVENTUALLY(10, status_shows("a", "in step", b) && status_shows("a", "refused: ", other));
    CHECK(status_shows("a", "silent", absent));

    dt_terrain *terrain = site_terrain("a");
    bool held;
    CHECK_OK(dt_terrain_role_claim(terrain, "slumping\033[2J", &held, &test_error));
    CHECK_CONTAINS(RUN("dtctl status a"), "slumping\\x1b[2J");
    dt_terrain_log_off(terrain);
}
