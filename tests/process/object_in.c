/* objectDTR taking other simulators' objects into whole sites. */
#include "support/objects.h"
#include "support/site.h"
#include "support/walls.h"

#include "util/bytes.h"

#define M107_DEPTH_M 0.3826

static int port;

static void send_pdu(test_pdu pdu)
{
    site_send(port, pdu.bytes, pdu.size);
}

static double counted(const char *site, const char *counter)
{
    return site_counter(site, "objectDTR", counter);
}

static bool is_at(const char *site, double x, double y, double elevation_m)
{
    return fabs(site_query(site, "elevation", x, y) - elevation_m) < 0.015;
}

static double gain_m3(const char *site)
{
    dt_terrain *terrain = site_terrain(site);
    double gain = ground_gain_m3(dt_terrain_ground(terrain));
    dt_terrain_log_off(terrain);
    return gain;
}

static bool agree(const char *options)
{
    return shell("[ \"$(dtctl digest a %s)\" = \"$(dtctl digest b %s)\" ]", options, options)
               ->status == 0;
}

/* Returns once the site has dealt with all that was sent before: craters wait in line, and this one
 * comes last and is off the terrain. */
static void catch_up(const char *site)
{
    double before = counted(site, "earthworks outside");
    send_pdu(point_pdu((test_object){999}, -500, 0, 0));
    EVENTUALLY(20, counted(site, "earthworks outside") > before);
}

static test_pdu ditch(uint16_t update, double length_m)
{
    return linear_pdu((test_object){2, update}, &(test_segment){10, 50, 90, length_m, 4, 1.5}, 1);
}

static const dt_point square[] = {{60, 60}, {90, 60}, {90, 90}, {60, 90}};

static void send_one_of_each(void)
{
    send_pdu(point_pdu((test_object){1, .specific = 4}, 20, 20, 0));
    send_pdu(ditch(1, 20));
    send_pdu(point_pdu((test_object){3, .type = {1, 2, 2}}, 50, 20, 0));
    send_pdu(areal_pdu((test_object){4, .specific = 25 << 16}, square, 4));
}

static int mines_at(const char *site)
{
    return (int)strlen(RUN("dtctl mines %s list | tr -cd '\\n'", site));
}

static void init_pair(const char *options)
{
    const int a = free_port(), b = free_port();
    port = site_init("a", "--flat 100x100 %s --listen %d --link 127.0.0.1:%d", options, a, b);
    site_init("b", "--like a --dis 127.255.255.255:%d --listen %d --link 127.0.0.1:%d", port, b, a);
}

TEST(objects_change_the_ground_once_whatever_the_repeats_sites_and_restarts)
{
    init_pair("");
    RUN("dtctl up a --dtr object && dtctl up b --dtr object");
    for (int round = 0; round < 2; round++) {
        send_one_of_each();
        send_one_of_each();
        catch_up("a");
        catch_up("b");
        EVENTUALLY(20, agree(""));
        CHECK(is_at("a", 20, 20, -1) && is_at("a", 29, 51, -1.5) && is_at("a", 50, 20, -1.3));
        CHECK_EQ(mines_at("a"), 25);
        CHECK_NEAR(gain_m3("a"), 0, 1e-6);
        if (round == 0)
            RUN("dtctl down a && dtctl down b && dtctl up a --dtr object && dtctl up b --dtr "
                "object");
    }
    CHECK_EQ(counted("a", "earthworks dug") + counted("b", "earthworks dug"), 0);
}

TEST(sites_that_heard_different_states_of_a_ditch_while_apart_end_with_its_latest)
{
    init_pair("");
    RUN("dtctl up a --dtr object");
    send_pdu(ditch(1, 20));
    send_pdu(ditch(2, 40));
    catch_up("a");
    RUN("dtctl down a && dtctl up b --dtr object");
    send_pdu(ditch(3, 45));
    catch_up("b");
    RUN("dtctl up a --dtr none");
    EVENTUALLY(20, agree(""));
    CHECK(is_at("a", 30, 50, -1.5));
    send_pdu(ditch(3, 45));
    EVENTUALLY(20, is_at("a", 45, 50, -1.5));
    CHECK(is_at("a", 54, 50, -1.5) && is_at("a", 56, 50, 0));
}

TEST(an_updated_object_applies_only_its_difference)
{
    port = site_init("a", "--flat 100x100");
    site_init("b", "--like a --dis 127.255.255.255:%d", port);
    RUN("dtctl config a/object.cfg fill_deactivated 1 && dtctl up a --dtr object");
    RUN("dtctl digest a >untouched");
    const double lengths[] = {20, 40, 70, 40, 70};
    for (uint16_t i = 0; i < 5; i++) {
        send_pdu(ditch(i + 1, lengths[i]));
        EVENTUALLY(10, is_at("a", 9 + lengths[i], 50, -1.5) && is_at("a", 11 + lengths[i], 50, 0));
        /* Stretches of 16 m: two, then the second again and a third. */
        if (i == 1)
            EVENTUALLY(10, counted("a", "earthworks dug") == 4);
    }
    send_pdu(ditch(2, 40));
    EVENTUALLY(10, counted("a", "objects out of date") == 1);

    RUN("dtctl up b --dtr object");
    send_pdu(ditch(5, 70));
    catch_up("b");
    CHECK(agree("--layer elevation") && agree("--layer loose"));

    const test_object gone = {2, 6, .general = DT_OBJECT_DEACTIVATED};
    send_pdu(linear_pdu(gone, &(test_segment){10, 50, 90}, 1));
    EVENTUALLY(10, shell("dtctl digest a | cmp -s - untouched")->status == 0);
    EVENTUALLY(10, counted("b", "deactivated objects left as they are") == 1);
    CHECK(is_at("b", 40, 50, -1.5));

    /* One id: a crater that is moved, and then another crater, from a simulator that restarted. */
    send_pdu(point_pdu((test_object){1, 1, .specific = 4}, 20, 20, 0));
    send_pdu(point_pdu((test_object){1, 2, .specific = 4}, 40, 20, 0));
    send_pdu(point_pdu((test_object){1, 1, .specific = 4}, 60, 20, 0));
    send_pdu(point_pdu((test_object){1, 3, .specific = 8}, 60, 20, 0));
    catch_up("a");
    CHECK(is_at("a", 20, 20, 0) && is_at("a", 40, 20, -1) && is_at("a", 60, 20, -2));
}

TEST(a_crater_announced_as_a_detonation_and_as_an_object_is_dug_once_in_either_order)
{
    port = site_init("a", "--flat 100x100");
    site_up("b", "--like a --dis 127.255.255.255:%d", port);
    RUN("dtctl up a --dtr crater,object");
    test_pdu objects[3];
    for (uint16_t i = 0; i < 3; i++)
        objects[i] = point_pdu((test_object){i, .specific = 4}, 20.3 + 20 * i, 20, 0);

    site_shoot(port, (shot){20, .y = 20});
    send_pdu(objects[0]);
    send_pdu(objects[1]);
    site_shoot(port, (shot){40, .y = 20});
    send_pdu(objects[2]);
    EVENTUALLY(10, is_at("a", 60.25, 20, -1));
    site_shoot(port, (shot){60, .y = 20});
    EVENTUALLY(10, is_at("a", 60, 20, -M107_DEPTH_M));
    for (size_t i = 0; i < 3; i++)
        send_pdu(objects[i]);
    catch_up("a");
    EVENTUALLY(10, agree(""));
}

static bool has_mines(const char *places)
{
    return strcmp(RUN("dtctl mines a list | cut -d' ' -f1,2 | sort | tr '\\n' ';'"), places) == 0;
}

TEST(another_simulators_minefield_is_laid_asked_for_thinned_and_lifted)
{
    port = site_init("a", "--flat 100x100");
    RUN("dtctl up a --dtr object");
    dt_entities *ear = site_entities("a");
    CHECK_OK(dt_entities_subscribe(ear, DT_EVENT_OTHER_PDU, &test_error));
    const dt_point offsets[] = {{1, 2}, {-3, 4}, {5, -6}}, middle = {75, 75};

    /* The area first, which the list then replaces. */
    send_pdu(areal_pdu((test_object){4}, square, 4));
    EVENTUALLY(10, mines_at("a") == 30 * 30 / 36);
    send_pdu(minefield_data_pdu((test_object){5}, 1, 1, offsets, 3));
    send_pdu(minefield_state_pdu((test_object){5}, middle, true));
    dt_event event;
    EVENTUALLY(10, dt_entities_event(ear, &event, NULL) == DT_OK && event.pdu.bytes[2] == 38);
    CHECK_EQ(load_id(event.pdu.bytes + 12).number, 5);
    CHECK_EQ(counted("a", "Minefield Data without its State"), 1);
    send_pdu(minefield_data_pdu((test_object){5}, 2, 2, offsets + 2, 1));
    send_pdu(minefield_data_pdu((test_object){5}, 1, 2, offsets, 2));
    EVENTUALLY(10, has_mines("72.00 71.00;76.00 73.00;80.00 81.00;"));
    CHECK_CONTAINS(RUN("dtctl mines a list"), "pressure");

    /* What is cleared here stays cleared. What its owner leaves out is lifted. */
    RUN("dtctl mines a clear --rect 79,80,81,82");
    send_pdu(areal_pdu((test_object){4}, square, 4));
    send_pdu(minefield_state_pdu((test_object){5, 2}, middle, false));
    send_pdu(minefield_data_pdu((test_object){5, 2}, 1, 1, offsets + 1, 2));
    EVENTUALLY(10, has_mines("72.00 71.00;"));
    const test_object gone = {5, 3, .general = DT_MINEFIELD_DEACTIVATED};
    send_pdu(minefield_state_pdu(gone, middle, false));
    EVENTUALLY(10, has_mines(""));
    dt_entities_log_off(ear);
}

TEST(hostile_objects_are_bounded_and_counted_and_a_full_store_stops_no_crater)
{
    port = site_init("a", "--flat 100x100 --detail 1");
    RUN("dtctl config a/dtdb.cfg max_records 64 && dtctl config a/object.cfg max_mines 30");
    RUN("dtctl up a --dtr crater,object");
    send_pdu(areal_pdu((test_object){1, .specific = 0xFFFF0000}, square, 4));
    send_pdu(areal_pdu((test_object){2, .specific = 0xFFFF0000}, square, 4));
    send_pdu(linear_pdu((test_object){3}, &(test_segment){0, 0, 45, 1e9, 1e9, 1e9}, 1));
    send_pdu(point_pdu((test_object){4, .type = {1, 3, 1}}, 5, 5, 0));
    send_pdu(point_pdu((test_object){5}, 1e7, 5, 0));
    send_pdu(blank_pdu(7, 44, 30));
    catch_up("a");
    const struct {
        const char *counter;
        int count;
    } expected[] = {{"objects cut down to the largest size", 3},
                    {"objects refused for want of records", 1},
                    {"no row for point object 1.3.1", 1},
                    {"objects far from the Earth's surface", 1},
                    {"malformed objects", 1}};
    for (size_t i = 0; i < DT_COUNT(expected); i++)
        EVENTUALLY(10, counted("a", expected[i].counter) == expected[i].count);
    CHECK_EQ(mines_at("a"), 30);
    CHECK_CONTAINS(RUN("dtctl status a"), "max_records");
    CHECK_NEAR(site_query("a", "elevation", 50, 50), -8, 0.1);

    site_shoot(port, (shot){90, .y = 10});
    EVENTUALLY(10,
               site_counter("a", "craterDTR", "craters without a record, for want of room") == 1);
    CHECK_EQ(site_counter("a", "craterDTR", "craters"), 1);
}
