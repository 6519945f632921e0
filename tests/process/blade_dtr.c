/* bladeDTR on whole sites, hearing real datagrams. */
#include "support/digging.h"
#include "support/driving.h"

#include <dt/blade.h>

#include <signal.h>

#define TANK_REACH_M 4.5 /* by data/blades.txt */

static driven bladed(double x, double y, float down_m)
{
    return (driven){x, y, 8, .number = (uint16_t)y,
                    .part = {.parameter = 3424 + 9, .value = down_m}};
}

static bool is_cut(const char *site, double from_x, double to_x, double y, double depth_m)
{
    dt_terrain *terrain = site_terrain(site);
    bool even = true;
    for (int post = (int)(4 * from_x); even && post <= (int)(4 * to_x); post++) {
        for (int across = -1; even && across <= 1; across++) {
            double z = elevation_at(terrain, post / 4.0, y + 1.5 * across);
            even = fabs(z + depth_m) <= 0.02;
            test_context("site %s, where x = %g has a height of %g", site, post / 4.0, z);
        }
    }
    dt_terrain_log_off(terrain);
    return even;
}

TEST(another_simulators_blade_digs_by_its_part_unless_it_is_raised_or_digs_for_itself)
{
    int port = site_init("s", "--flat 120x80");
    RUN("echo '1.1.222 4096 extension 0.4 -0.5 2 vee a plough of my own' >>s/blades.txt");
    RUN("dtctl up s --dtr blade,soil");
    driven own = bladed(5, 40, 0.2F), plough = bladed(5, 60, 0);
    own.capabilities = DT_CAPABILITY_DIGS;
    plough.type = (dt_dis_type){1, 1, 222, .category = 1};
    plough.part = (dt_part){.parameter = 4096 + 3, .value = 1.4F};
    drive_report(port, own);
    drive_report(port, plough);
    drive_report(port, bladed(5, 25, -1));
    drive_east(port, bladed(5, 10, 0.2F), 15, 0.1, NULL);

    EVENTUALLY(10, is_cut("s", 15, 14.5 + TANK_REACH_M, 10, 0.2));
    CHECK(site_query("s", "loose", 18, 12.5) > 0.1);
    EVENTUALLY(10, is_cut("s", 14, 18, 60, 0.3));
    CHECK(is_cut("s", 5, 25, 25, 0) && is_cut("s", 5, 25, 40, 0));
    CHECK_EQ(ground_tally("s").net_units, 0);
}

static pid_t victim;

static void kill_on_the_way(double x)
{
    if (x > 18 && victim > 0) {
        CHECK_EQ(kill(victim, SIGKILL), 0);
        victim = 0;
    }
}

/* The DTR may die between a stroke and its bookmark, so a metre or two may be cut twice. */
TEST(three_sites_dig_a_blades_cut_once_and_a_takeover_leaves_no_gap)
{
    int port = drive_three_sites("--flat 80x30", "--dtr blade");
    driven parked = bladed(5, 15, 0.2F);
    parked.east_mps = 0;
    drive_report(port, parked);
    EVENTUALLY(10, drive_holder("blade 7:8"));
    victim = site_pid(drive_holder("blade 7:8"), "bladeDTR");
    drive_east(port, bladed(5, 15, 0.2F), 30, 0.1, kill_on_the_way);
    EVENTUALLY(20, is_cut("a", 31, 34, 15, 0.2) && drive_sites_agree());
    dt_terrain *terrain = site_terrain("b");
    int twice = 0;
    for (int x = 12; x <= 34; x++) {
        CHECK(elevation_at(terrain, x, 15) < -0.18);
        twice += elevation_at(terrain, x, 15) < -0.22;
    }
    dt_terrain_log_off(terrain);
    CHECK(twice <= 3);
    CHECK_EQ(ground_tally("c").net_units, 0);
}
