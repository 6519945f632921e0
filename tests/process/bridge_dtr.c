/* bridgeDTR, the Attach PDU and dtctl bridges, on whole sites. */
#include "support/driving.h"
#include "support/pdus.h"

#include "util/bytes.h"

#include <dt/attach.h>
#include <dt/bridge.h>
#include <dt/solid.h>

#include <signal.h>
#include <stdlib.h>

static double standing(const dt_terrain *terrain, double x, double y)
{
    double z;
    CHECK_OK(dt_standing_surface(dt_terrain_ground(terrain), (dt_point){x, y}, INFINITY, &z, NULL));
    return z;
}

static int bridges_at(const char *site)
{
    return atoi(RUN("dtctl bridges %s list | wc -l", site));
}

TEST(dtctl_lays_lists_and_removes_bridges)
{
    site_init("s", "--flat 100x100");
    RUN("dtctl up s --dtr none && dtctl edit s --rect 45,0,55,100 --add -2");
    CHECK_CONTAINS(RUN("dtctl bridges s lay --from 40.4,20 --to 59.6,20"), "19.2 m long");
    RUN("dtctl bridges s lay --from 42,60 --to 58,60 && dtctl bridges s lay --from 9,9 --to 9,19");
    CHECK_TEXT(RUN("printf '50 20\\n50 30\\n' | dtctl query s --standing"), "0.9\n-2\n");
    CHECK_TEXT(RUN("dtctl query s 50 20"), "-2\n");
    CHECK_CONTAINS(RUN("dtctl bridges s list --rect 0,50,99,99"), "42.00 60.00  58.00 60.00  span");
    CHECK_CONTAINS(RUN("dtctl bridges s list --json"), "\"joints\":[[40.4,20,0.05],[45.2,20,0.9");

    RUN_FAILS(1, "no far bank", "dtctl bridges s lay --from 35,80 --to 52,80");
    RUN_FAILS(1, "none so deep", "dtctl bridges s ribbon --from 35,80 --to 65,80");
    RUN_FAILS(1, "there is no bridge 00000000000000ab", "dtctl bridges s remove --key ab");
    RUN_FAILS(2, "is not a key", "dtctl bridges s remove --key -1");
    RUN_FAILS(2, "or else --all", "dtctl bridges s remove");
    RUN_FAILS(2, "lay needs --to", "dtctl bridges s lay --from 1,1");
    RUN_FAILS(2, "takes no --layer", "dtctl query s 1 1 --standing --layer soil");

    RUN("dtctl bridges s remove --key $(dtctl bridges s list | awk '$2 == 20 { print $NF }')");
    CHECK_TEXT(RUN("dtctl query s 50 20 --standing"), "-2\n");
    CHECK_TEXT(RUN("dtctl bridges s remove --all"), "Removed 2 bridges.\n");
}

/* As docs/formats/pdus.md lays it out. Launcher 7:8:9 asks, along y = 50. */
static test_pdu request_pdu(int action, int number, double from_x, double to_x)
{
    test_pdu pdu = blank_pdu(6, 223, 80);
    pdu.bytes[3] = 129;
    store_id(pdu.bytes + 12, (dt_dis_id){7, 8, 9});
    pdu.bytes[18] = 1;
    pdu.bytes[19] = (uint8_t)action;
    dt_store_be16(pdu.bytes + 22, (uint16_t)number);
    store_doubles(pdu.bytes + 32, (dt_vector){EQUATOR_M, from_x, 50});
    store_doubles(pdu.bytes + 56, (dt_vector){EQUATOR_M, to_x, 50});
    return pdu;
}

static void send_request(int port, test_pdu pdu)
{
    site_send(port, pdu.bytes, pdu.size);
}

static int lines_with(const char *words)
{
    return atoi(RUN("grep -c '%s' heard || true", words));
}

TEST(three_sites_launch_recover_and_drop_a_bridge_once_and_dtsinks_shows_it)
{
    int port = drive_three_sites("--flat 100x100", "--dtr bridge,crater");
    RUN("dtctl edit a --rect 45,0,55,100 --add -2");
    EVENTUALLY(20, drive_sites_agree());
    pid_t text = spawn("dtsinks --site b --show attach >heard 2>err");
    pid_t json = spawn("dtsinks --site c --json >json 2>err2");
    EVENTUALLY(20, shell("grep -q listening err && grep -q listening err2")->status == 0);

    send_request(port, request_pdu(0, 1, 33, 52));
    EVENTUALLY(20, lines_with("action=launch outcome=refused.*no far bank") == 1);
    send_request(port, request_pdu(0, 2, 40.4, 59.6));
    EVENTUALLY(20, lines_with("id=7:8:9 action=launch outcome=done bridge=") == 1);
    send_request(port, request_pdu(0, 2, 40.4, 59.6)); /* as if the answer had been lost */
    EVENTUALLY(20, lines_with("action=launch outcome=done") == 2 && drive_sites_agree());
    CHECK_EQ(bridges_at("c"), 1);

    send_request(port, request_pdu(1, 3, 70, 70));
    EVENTUALLY(20, lines_with("action=recover outcome=refused.*no span ends within") == 1);
    send_request(port, request_pdu(1, 4, 62, 62));
    EVENTUALLY(20, lines_with("action=recover outcome=done") == 1 && bridges_at("a") == 0);

    /* The one that would answer is killed with the request in hand. */
    const char *holder = drive_holder("launcher 7:8:9");
    pid_t victim = holder ? site_pid(holder, "bridgeDTR") : 0;
    CHECK(victim == 0 || kill(victim, SIGSTOP) == 0);
    send_request(port, request_pdu(0, 5, 40.4, 59.6));
    CHECK(victim == 0 || kill(victim, SIGKILL) == 0);
    EVENTUALLY(20, lines_with("action=launch outcome=done") == 3 && drive_sites_agree());
    CHECK_EQ(bridges_at("b"), 1);

    site_shoot(port, (shot){59.5, 50, 0, .explosion_kg = 400});
    EVENTUALLY(20, lines_with("action=fall.*its bank at 59.6, 50.0") == 1 && drive_sites_agree());
    CHECK_EQ(bridges_at("a"), 0);
    CHECK_EQ(stop(text, SIGINT) | stop(json, SIGINT), 0);
    CHECK_EQ(lines_with("outcome=done"), 5);
    CHECK_CONTAINS(read_text("json"), "\"id\":\"7:8:9\",\"action\":\"fall\",\"outcome\":\"done\"");
}

TEST(an_attach_pdu_that_is_cut_short_absurd_or_of_a_later_format_is_no_bridge)
{
    dt_frame *frame;
    CHECK_OK(dt_frame_open(&(dt_frame_spec){.extent = {0, 0, 99, 99}}, &frame, &test_error));
    test_pdu pdu = request_pdu(0, 1, 40, 59);
    dt_event event = {DT_EVENT_OTHER_PDU, .pdu = {pdu.bytes}};
    dt_attach attach;
    for (; event.pdu.size < pdu.size; event.pdu.size++)
        CHECK(dt_attach_read(&event, frame, &attach) != DT_OK);
    CHECK_OK(dt_attach_read(&event, frame, &attach));
    CHECK_VECTOR(attach.to, 59, 50, 0, 0.001);
    static const struct {
        int at, value;
        dt_status status;
    } faults[] = {{3, 1, DT_NOT_FOUND}, {18, 2, DT_UNSUPPORTED}, {19, 3, DT_DAMAGED},
                  {20, 3, DT_DAMAGED},  {21, 1, DT_DAMAGED},     {32, 0x7F, DT_DAMAGED}};
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        pdu = request_pdu(0, 1, 40, 59);
        pdu.bytes[faults[i].at] = (uint8_t)faults[i].value;
        CHECK_STATUS(dt_attach_read(&event, frame, &attach), faults[i].status);
    }
    dt_frame_close(frame);
}

static double water_level(const dt_terrain *fluid, const dt_terrain *terrain, double x, double y)
{
    dt_fluid_sample sample;
    CHECK_OK(dt_fluid_point(dt_terrain_ground(fluid), dt_terrain_ground(terrain), x, y, &sample));
    return sample.surface_m;
}

TEST(a_tank_on_a_bridge_leaves_no_ruts_and_no_wake_and_sets_off_no_mine_beneath_it)
{
    int port = site_init("s", "--flat 100x60 --soil CL");
    RUN("dtctl up s --dtr bridge,track,minefield,fluid");
    RUN("dtctl edit s --rect 45,0,55,60 --add -1.5 && dtctl water s --at 50,30 --level -0.5");
    RUN("dtctl mines s rows --from 42,30 --to 58,30 --spacing 8 && dtctl mines s lay --at 72,30");
    RUN("dtctl bridges s lay --from 40.4,30 --to 59.6,30");
    dt_terrain *terrain = site_terrain("s"), *fluid = site_fluid("s");
    drive_east(port, (driven){25, 30, .east_mps = 25}, 75, 0.1, NULL);
    EVENTUALLY(20, site_counter("s", "minefieldDTR", "mines set off") == 1 &&
                       site_query("s", "elevation", 68, 31.4) < -0.005);
    CHECK(site_query("s", "elevation", 34, 31.4) < -0.005);
    CHECK_TEXT(RUN("for x in 40.5 42 44 56 58 59.5; do echo $x 31.4; done | dtctl query s | uniq"),
               "0\n");
    CHECK_NEAR(site_query("s", "elevation", 50, 31.4), -1.5, 0);
    CHECK_TEXT(RUN("dtctl mines s list | cut -c1-2 | tr -d '\\n'"), "425058");
    for (int y = 26; y <= 34; y++)
        CHECK_NEAR(water_level(fluid, terrain, 50, y), -0.5, 0.002);
    dt_terrain_log_off(fluid);
    dt_terrain_log_off(terrain);
}

TEST(a_ribbon_bridge_sinks_under_a_tank_and_makes_ripples)
{
    int port = site_init("s", "--flat 100x60");
    RUN("dtctl up s --dtr bridge,fluid && dtctl edit s --rect 20,0,80,60 --add -4");
    RUN("dtctl water s --at 50,30 --level -0.5 && dtctl bridges s ribbon --from 16,30 --to 84,30");
    dt_terrain *terrain = site_terrain("s"), *fluid = site_fluid("s");
    CHECK_NEAR(standing(terrain, 50, 30), 0.4, 0.001);
    CHECK_EQ(site_counter("s", "bridgeDTR", "sections rewritten"), 0);
    drive_report(port, (driven){49, 30, .east_mps = 0.5});
    EVENTUALLY(20, standing(terrain, 50, 30) < 0.15);
    CHECK(standing(terrain, 57, 30) < 0.3 && standing(terrain, 23, 30) > 0.3);
    EVENTUALLY(20, fabs(water_level(fluid, terrain, 50, 45) + 0.5) > 0.005);
    drive_report(port, (driven){.gone = true});
    EVENTUALLY(20, standing(terrain, 50, 30) > 0.3);

    /* A float that outlives its bridge is swept away. */
    dtdb_record bridge = {DT_BRIDGE_KIND, .deleted = true};
    bridge.key = strtoull(RUN("dtctl bridges s list | awk '{ print $NF }'"), NULL, 16);
    CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){.records = &bridge, .record_count = 1}, NULL,
                              &test_error));
    EVENTUALLY(20, standing(terrain, 50, 30) == -4);
    dt_terrain_log_off(fluid);
    dt_terrain_log_off(terrain);
}
