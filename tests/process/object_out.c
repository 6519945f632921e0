/* objectDTR telling an exercise what is in the ground. The PDUs are read by their offsets. */
#include "support/driving.h"
#include "support/objects.h"

#include "util/bytes.h"
#include "util/placement.h"

#define QUICK "dtctl config %s/object.cfg heartbeat 0.3"

enum {
    ENTITY_STATE = 1,
    SET_DATA = 19,
    MINEFIELD_STATE = 37,
    MINEFIELD_DATA = 39,
    POINT = 43,
    LINEAR = 44,
    AREAL = 45
};

static int port;
static dt_entities *ear;
static test_pdu heard;
static const uint8_t *const at = heard.bytes;

/* Through a site, which may be any in the exercise. */
static void listen_at(const char *site)
{
    dt_entities_log_off(ear);
    ear = site_entities(site);
    CHECK_OK(dt_entities_subscribe(ear, DT_EVENT_PDU | DT_EVENT_OTHER_PDU, &test_error));
}

/* Leaves the next PDU of that type in `heard`. */
static bool hears(int type)
{
    for (dt_event event; dt_entities_event(ear, &event, NULL) == DT_OK;) {
        if (event.kind != DT_EVENT_DROPPED && event.pdu.bytes[2] == type) {
            memcpy(heard.bytes, event.pdu.bytes, heard.size = event.pdu.size);
            return true;
        }
    }
    return false;
}

#define HEAR(type, condition) EVENTUALLY(20, hears(type) && (condition))

static bool is_type(size_t offset, int domain, int kind, int category)
{
    return at[offset] == domain && at[offset + 1] == kind && at[offset + 2] == category;
}

static bool is_deactivated(size_t offset)
{
    return dt_load_be16(at + offset) >> 11 & 1;
}

static uint64_t id_heard(void)
{
    return dt_dis_id_key(load_id(at + 12));
}

static void send_pdu(test_pdu pdu)
{
    site_send(port, pdu.bytes, pdu.size);
}

static void make_one_of_each(const char *site)
{
    site_shoot(port, (shot){20, 20, .explosion_kg = 1000});
    RUN("dtctl edit %s --rect 10,50,49.75,53.75 --add -1.5", site);
    RUN("dtctl mines %s rows --from 60,80 --to 90,80 --spacing 10", site);
    RUN("dtctl edit %s --rect 73,65,76.75,94.75 --add -0.3", site);
}

static void check_ditch(int version)
{
    HEAR(LINEAR, is_type(36, 1, 1, 1));
    CHECK(at[0] == version && at[27] == 1 && heard.size == (version == 7 ? 104 : 96));
    CHECK_VECTOR(load_place(at + 48), 9.75, 51.75, 0, 0.1);
    CHECK_NEAR(load_float(at + 72), DT_PI / 2, 0.001); /* it runs east */
    CHECK_NEAR(load_float(at + 76), 0, 0.001);
    const double sizes[] = {40, 4, 0, version == 7 ? 1.5 : 2};
    for (size_t i = 0; i < 4; i++)
        CHECK_NEAR(version == 7 ? load_float(at + 84 + 4 * i) : dt_load_be16(at + 84 + 2 * i),
                   sizes[i], 0.11);
}

TEST(craters_ditches_lanes_and_minefields_go_out_are_repeated_and_are_deactivated)
{
    port = site_init("s", "--flat 100x100 --dis-out objects --dis-id 17:3");
    RUN(QUICK " && echo disVersion 7 >>s/eserv.cfg && dtctl up s --dtr crater,object", "s");
    send_pdu(order_pdu(true, (dt_dis_id){0})); /* a freeze stops none of this */
    make_one_of_each("s");
    EVENTUALLY(20, site_counter("s", "objectDTR", "PDUs sent") > 20);

    listen_at("s"); /* late */
    HEAR(POINT, true);
    CHECK(heard.size == 88 && at[3] == 9 && is_type(28, 1, 1, 3) && at[31] == 3);
    CHECK(load_id(at + 12).site == 17 && dt_load_be16(at + 24) == 1);
    CHECK_VECTOR(load_place(at + 32), 20, 20, 0, 0.001);
    CHECK_EQ(dt_load_be32(at + 68) & 0xFFFF, 8 | 200 << 8); /* 0.8 x 1000^(1/3) m, and a quarter */
    uint64_t crater = id_heard();
    check_ditch(7);
    uint64_t ditch = id_heard();
    HEAR(LINEAR, is_type(36, 1, 7, 1));
    CHECK_NEAR(load_float(at + 84), 30, 0.6);
    HEAR(AREAL, is_type(28, 0, 1, 1) && dt_load_be16(at + 32) == 4 && dt_load_be16(at + 38) == 4);
    CHECK_VECTOR(load_place(at + 48), 59, 79, 0, 0.001);
    uint64_t field = id_heard();
    HEAR(MINEFIELD_STATE, id_heard() == field && at[21] == 4 && dt_load_be16(at + 68) == 2);
    CHECK_NEAR(load_place(at + 32).x, 75, 0.001);
    HEAR(MINEFIELD_DATA, id_heard() == field && at[26] == 0 && at[29] == 4);
    CHECK_CONTAINS(RUN("dtsinks --site s --show object --seconds 30 2>&1 | grep -m1 crater"),
                   "name=crater form=point type=1.1.3.3 update=1 x=20.00 y=20.00");
    CHECK(dt_load_be16(at + 24) == 1 && crater != ditch && ditch != field);

    RUN("dtctl edit s --rect 50,50,60,53.75 --add -1.5");
    HEAR(LINEAR, id_heard() == ditch && dt_load_be16(at + 24) == 2 && load_float(at + 84) > 49);
    RUN("dtctl edit s --rect 0,45,70,60 --set 0");
    HEAR(LINEAR, id_heard() == ditch && is_deactivated(42));
    RUN("dtctl mines s clear --all");
    HEAR(MINEFIELD_STATE, id_heard() == field && dt_load_be16(at + 68) >> 13 & 1);
    HEAR(AREAL, id_heard() == field && is_deactivated(36));
    RUN("dtctl reset s");
    HEAR(POINT, id_heard() == crater && is_deactivated(72) && dt_load_be16(at + 24) == 2);
    dt_entities_log_off(ear);
}

TEST(a_minefield_query_is_answered_by_area_type_and_filter_and_so_is_a_nack)
{
    port = site_init("s", "--flat 200x100 --dis-out objects");
    RUN("dtctl config s/object.cfg mines_on_request 1 && dtctl up s --dtr object");
    listen_at("s");
    spawn("dtsinks --site s --show minefield --json >shown 2>said");
    EVENTUALLY(20, file_exists("said") && strstr(read_text("said"), "listening"));
    RUN("dtctl mines s rows --from 1,50 --to 199,50 --spacing 2 --field 1");
    RUN("dtctl mines s lay --at 110,50 --field 1 --munition tm62m --fuse pressure");
    HEAR(MINEFIELD_STATE, dt_load_be16(at + 30) == 2 && dt_load_be16(at + 70) == 1);
    dt_dis_id field = load_id(at + 12);

    send_pdu(minefield_query_pdu(field, 1, 0, 0, NULL, 0));
    int mines = 0;
    for (int number = 1; number <= 3; number++) {
        HEAR(MINEFIELD_DATA, true);
        CHECK(at[26] == 1 && at[27] == number && at[28] == 3 && load_id(at + 18).number == 9);
        mines += at[29];
    }
    CHECK_EQ(mines, 101);

    /* The field's x is north and its y east, from (100, 50). */
    const dt_point area[] = {{-1, 4}, {1, 4}, {1, 12}, {-1, 12}};
    send_pdu(minefield_query_pdu(field, 2, 0, 225, area, 4));
    HEAR(MINEFIELD_DATA, true);
    CHECK(at[26] == 2 && at[28] == 1 && at[29] == 4 && heard.size == 44 + 4 * 14);
    send_pdu(minefield_query_pdu(field, 3, 0x7FF, 222, area, 4));
    HEAR(MINEFIELD_DATA, true);
    CHECK(at[29] == 1 && dt_load_be32(at + 32) == 0x101 && dt_load_be16(at + 62) == 2);
    CHECK_NEAR(load_float(at + 48), 10, 0.001);
    send_pdu(minefield_query_pdu(field, 4, 0, 13, NULL, 0));
    HEAR(MINEFIELD_DATA, true);
    CHECK(at[26] == 4 && at[27] == 1 && at[28] == 1 && at[29] == 0);

    send_pdu(minefield_nack_pdu(field, 1, 2));
    HEAR(MINEFIELD_DATA, true);
    CHECK(at[26] == 1 && at[27] == 2 && at[28] == 3);

    EVENTUALLY(20, strstr(read_text("shown"), "\"request\":1,\"missing\":[2]}"));
    CHECK_CONTAINS(read_text("shown"), "\"on_request\":true");
    CHECK_CONTAINS(read_text("shown"), "\"corners\":[[-1,4,0],[1,4,0],[1,12,0],[-1,12,0]]}");
    CHECK_CONTAINS(read_text("shown"), "\"part\":1,\"of\":1,\"filter\":257,\"type\":\"2.2.222.3.7");
    dt_entities_log_off(ear);
}

TEST(repeats_are_paced_and_none_is_sent_by_default)
{
    port = site_init("s", "--flat 100x100 --dis-out objects");
    site_init("quiet", "--flat 100x100 --dis 127.255.255.255:%d", port);
    RUN("dtctl config s/object.cfg heartbeat 0.1 && dtctl config s/object.cfg pdus_per_second 50");
    RUN("dtctl up s --dtr crater,object && dtctl up quiet --dtr crater,object");
    int64_t began_ns = dt_clock_ns();
    for (int i = 0; i < 24; i++)
        site_shoot(port, (shot){4 + 4 * i, 50, .event = i});
    double sent;
    EVENTUALLY(20, (sent = site_counter("s", "objectDTR", "PDUs sent")) >= 60);
    CHECK(sent <= 3 + 50 * (double)(dt_clock_ns() - began_ns) / DT_SECOND);
    EVENTUALLY(20,
               site_counter("quiet", "objectDTR", "crater objects that a detonation dug") >= 24);
    CHECK_EQ(site_counter("quiet", "objectDTR", "PDUs sent"), 0);
}

TEST(one_of_three_sites_speaks_none_takes_it_back_and_the_next_keeps_its_ids)
{
    port = drive_three_sites("--flat 100x100 --dis-out objects", "--dtr none");
    /* One goes by another address, and must learn the others' from the ground. */
    RUN("dtctl config c/object.cfg speak_as 40:41");
    RUN("for s in a b c; do " QUICK " && dtctl up $s --dtr crater,object; done", "$s");
    listen_at("a");
    make_one_of_each("a");
    check_ditch(6);
    uint64_t ditch = id_heard();
    HEAR(POINT, true);
    uint64_t crater = id_heard();

    const char *first = drive_holder("objects");
    CHECK(first);
    for (const char *site = "a\0b\0c\0"; *site; site += 2)
        CHECK_EQ(site_counter(site, "objectDTR", "PDUs sent") > 0, *site == *first);
    const char *other = *first == 'a' ? "b" : "a";
    RUN("dtctl down %s", first);
    listen_at(other);
    check_ditch(6);
    CHECK(id_heard() == ditch && dt_load_be16(at + 24) == 1);
    HEAR(POINT, true);
    CHECK(id_heard() == crater && !is_deactivated(72));

    RUN("dtctl up %s --dtr crater,object", first);
    EVENTUALLY(20, site_counter(first, "objectDTR", "our own objects heard") > 10);
    EVENTUALLY(20, drive_sites_agree());
    CHECK_NEAR(site_query("c", "elevation", 30, 52), -1.5, 0);
    CHECK_TEXT(RUN("dtctl mines c list | wc -l | tr -d ' '"), "4\n");
    dt_entities_log_off(ear);
}

TEST(what_a_site_took_for_anothers_objects_is_taken_out_when_that_site_proves_linked)
{
    const int a = free_port(), b = free_port();
    port = site_init("a", "--flat 100x100 --dis-out objects");
    site_init("b", "--flat 100x100 --dis 127.255.255.255:%d --listen %d --link 127.0.0.1:%d", port,
              b, a);
    RUN("dtctl up b --dtr object && dtctl up a --dtr crater,object");
    make_one_of_each("a");
    EVENTUALLY(20, site_query("b", "elevation", 30, 52) < -1.9 &&
                       site_query("b", "elevation", 20, 20) < -1.9);
    EVENTUALLY(20, site_counter("b", "objectDTR", "mines laid") == 4);
    RUN("dtctl digest a --layer elevation >dug && dtctl down a");
    RUN("printf 'listen 127.0.0.1 %d\\nlink 0 127.0.0.1 %d\\n' >>a/tserv.cfg", a, b);
    RUN("dtctl up a --dtr none");
    EVENTUALLY(20, shell("dtctl digest b --layer elevation | cmp -s - dug")->status == 0);
    EVENTUALLY(20, strcmp(RUN("dtctl mines b list | cut -d' ' -f5 | tr -d '\\n'"), "1111") == 0);
}

TEST(things_go_out_as_entities_which_leave_no_ruts_and_set_off_no_mines)
{
    port = site_init("s", "--flat 100x100 --dis-out entities");
    RUN(QUICK " && dtctl up s --dtr crater,object,track,minefield", "s");
    listen_at("s");
    RUN("dtctl mines s lay --at 20,20 --radius 5 --trigger-kg 0 --field 9");
    make_one_of_each("s");
    const struct {
        uint8_t category, subcategory;
        double x, y;
    } things[] = {{4, 0, 20, 20}, {5, 2, 29.75, 51.75}, {6, 1, 74.75, 79.75}, {5, 10, 75, 80}};
    for (size_t i = 0; i < DT_COUNT(things); i++) {
        HEAR(ENTITY_STATE, at[24] == things[i].category && at[25] == things[i].subcategory &&
                               fabs(load_place(at + 48).x - things[i].x) < 0.3);
        CHECK(at[20] == 5 && at[21] == 1 && at[88] == DT_RECKON_STATIC);
        CHECK_NEAR(load_place(at + 48).y, things[i].y, 0.3);
    }
    uint64_t field = id_heard();
    RUN("dtctl digest s --layer elevation >dug && dtctl mines s clear --rect 85,0,100,100");
    HEAR(ENTITY_STATE, id_heard() == field && fabs(load_place(at + 48).x - 70) < 0.01);
    RUN("dtctl mines s clear --rect 50,50,100,100");
    HEAR(ENTITY_STATE, id_heard() == field && dt_load_be32(at + 84) == 1 << 23);
    RUN("dtctl digest s --layer elevation | cmp - dug");
    CHECK_CONTAINS(RUN("dtctl mines s list"), "20.00 20.00");
    dt_entities_log_off(ear);
}

/* The area of the wall's west face, from the triangles that follow a Breach Subtract. */
static double hear_west_face_m2(uint32_t breach, uint32_t polygons)
{
    double area_m2 = 0;
    for (uint32_t number = 0; number < polygons; number++) {
        HEAR(SET_DATA, true);
        CHECK(heard.size == 192 && dt_load_be32(at + 24) == breach);
        CHECK(dt_load_be32(at + 40) == 2962001 && dt_load_be32(at + 44) == number);
        CHECK(dt_load_be32(at + 48) == 2962002 && dt_load_be32(at + 52) == 320);
        dt_vector a = load_place(at + 56), b = load_place(at + 104), c = load_place(at + 152);
        CHECK_NEAR(load_double(at + 80), (a.y - 10) / 20, 0.001);
        if (a.x < 19.91 && b.x < 19.91 && c.x < 19.91)
            area_m2 += fabs((b.y - a.y) * (c.z - a.z) - (b.z - a.z) * (c.y - a.y)) / 2;
    }
    return area_m2;
}

TEST(breaches_and_dings_go_out_as_arls_set_data_and_rubble_as_an_object)
{
    write_text("wall.json", "{\"type\":\"Feature\",\"properties\":{\"height\":4},\"geometry\":"
                            "{\"type\":\"LineString\",\"coordinates\":[[20,10],[20,30]]}}");
    port = site_init("s", "--flat 60x60 --structures wall.json --dis-out objects");
    RUN(QUICK " && dtctl config s/object.cfg ding_id 77 && dtctl up s --dtr breach,object", "s");
    listen_at("s");
    RUN("dtsources --site s detonate --munition 9mm --from 5,25 --at 40,25,1.5");
    HEAR(SET_DATA, true);
    CHECK(heard.size == 96 && load_id(at + 18).site == 0xFFFF && dt_load_be32(at + 24) == 77);
    CHECK(dt_load_be32(at + 48) == 77 && dt_load_be32(at + 52) == 320);
    CHECK_VECTOR(load_place(at + 56), 19.9, 25, 1.5, 0.01);
    CHECK_NEAR(fabs(load_double(at + 80)), 180, 0.01);

    site_shoot(port, (shot){19.9, 20, 1.5, .explosion_kg = 8});
    HEAR(SET_DATA, dt_load_be32(at + 32) == 34);
    CHECK(dt_load_be32(at + 40) == 2962000 && dt_load_be32(at + 52) == strlen("concrete"));
    CHECK(dt_load_be32(at + 56) == 2962101 && dt_load_be32(at + 60) == 'c');
    CHECK(heard.size == 384 && dt_load_be32(at + 312) == 2962000 && dt_load_be32(at + 316) == 512);
    CHECK_VECTOR(load_place(at + 320), 19.9, 20, 1.5, 0.01);
    CHECK_NEAR(load_double(at + 344), -1, 1e-6);
    CHECK_NEAR(load_double(at + 368), 2, 0.001);
    CHECK_NEAR(hear_west_face_m2(dt_load_be32(at + 24), dt_load_be32(at + 44)), 20 * 4 - DT_PI,
               0.2);
    HEAR(POINT, is_type(28, 1, 3, 2));
    dt_vector heap = load_place(at + 32);
    CHECK(site_query("s", "elevation", heap.x, heap.y) > 0.01);
    dt_entities_log_off(ear);
}
