/* dtcigi, with the test as its host. Packets are built and read here by their offsets in CIGI 3.3.
 *
 * The site lies at latitude 0, longitude 0, and 30 m above the ellipsoid. Its ground is flat, but
 * for a block 4 m high from x = 60 to 70, and a ramp that rises eastward by 1 in 2 from x = 120. */
#include "support/site.h"

#include "util/bytes.h"
#include "util/os_udp.h"

#include <dt/solid.h>

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#define FLAT_SITE "--flat 200x200 --origin 0,0 --geoid-offset %d --soil CL"
#define GEOID_M 30
#define METRES_A_DEGREE_EAST 111319.4908
#define METRES_A_DEGREE_NORTH 110574.2758
#define RAMP_DEG 26.565051 /* the arc tangent of a half */

enum {
    STANDBY = 0,
    OPERATE = 1,
    HAT = 0,
    HOT = 1,
    EXTENDED = 2
};

typedef struct host {
    dt_udp udp;
    dt_address generator;
    dt_udp_inbox *inbox;
    pid_t pid;
    bool little_endian;
    uint32_t frame;
    uint8_t out[DT_UDP_MAX_BYTES];
    size_t size;
    uint8_t *packet;      /* the one being built */
    dt_datagram heard;    /* the last */
    const uint8_t *found; /* the packet being read */
} host;

static host h;

/* ---- Building ---- */

static void set(size_t at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        h.packet[h.little_endian ? at + i : at + size - 1 - i] = (uint8_t)value;
}

static void set_floats(size_t at, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        set(at + 4 * i, dt_float_bits(values[i]), 4);
}

static void set_triple(size_t at, double a, double b, double c)
{
    set(at, dt_double_bits(a), 8);
    set(at + 8, dt_double_bits(b), 8);
    set(at + 16, dt_double_bits(c), 8);
}

static void set_place(size_t at, double x, double y, double z)
{
    set_triple(at, y / METRES_A_DEGREE_NORTH, x / METRES_A_DEGREE_EAST, z + GEOID_M);
}

static void add(uint8_t kind, uint8_t size, uint16_t id, uint8_t flags)
{
    h.packet = memset(h.out + h.size, 0, size);
    h.size += size;
    h.packet[0] = kind;
    h.packet[1] = size;
    set(2, id, 2);
    h.packet[4] = flags;
}

static void begin(uint8_t mode)
{
    h.size = 0;
    add(1, 24, 0, 0x30 | mode);
    h.packet[2] = 3;
    set(6, 0x8000, 2);
    set(8, ++h.frame, 4);
}

static void add_height(uint16_t id, uint8_t type, double x, double y, double z)
{
    add(24, 32, id, type);
    set_place(8, x, y, z);
}

static void add_height_on_entity(uint16_t id, uint16_t entity, dt_vector offset)
{
    add(24, 32, id, HAT | 4);
    set(6, entity, 2);
    set_triple(8, offset.x, offset.y, offset.z);
}

static void add_entity(uint16_t id, uint8_t flags, dt_vector at, float yaw, float pitch)
{
    add(2, 48, id, flags);
    set_floats(12, (float[]){0, pitch, yaw}, 3);
    set_place(24, at.x, at.y, at.z);
}

static void send_all(void)
{
    CHECK_OK(dt_udp_send(&h.udp, h.generator, h.out, h.size, &test_error));
}

/* ---- Reading ---- */

static uint64_t get(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | at[h.heard.bytes[6] == 0x80 ? i : size - 1 - i];
    return value;
}

static double f64(size_t at)
{
    return dt_bits_double(get(h.found + at, 8));
}

static double f32(size_t at)
{
    return dt_bits_float((uint32_t)get(h.found + at, 4));
}

static int flags(void)
{
    return h.found[4] & 15;
}

static void hear(void)
{
    const dt_datagram *datagram;
    while (dt_udp_receive(&h.udp, h.inbox, &datagram) == 0)
        CHECK(poll(&(struct pollfd){h.udp.fd, POLLIN}, 1, 20000) == 1);
    h.heard = *datagram;
    CHECK(h.heard.size >= 24 && h.heard.bytes[0] == 101 && h.heard.bytes[1] == 24);
}

static bool find(uint8_t kind, uint16_t id)
{
    for (h.found = h.heard.bytes + 24; h.found < h.heard.bytes + h.heard.size;
         h.found += h.found[1])
        if (h.found[0] == kind && get(h.found + 2, 2) == id)
            return true;
    return false;
}

/* Sends, and waits for the frame that has heard it. */
static void exchange(void)
{
    /* Frames that went unread could leave no room for it. */
    for (const dt_datagram *old; dt_udp_receive(&h.udp, h.inbox, &old) > 0;)
        continue;
    send_all();
    do
        hear();
    while (get(h.heard.bytes + 16, 4) != h.frame);
}

static void start_generator(const char *options)
{
    h.generator = (dt_address){DT_HOST_LOOPBACK, (uint16_t)free_port()};
    h.inbox = dt_udp_inbox_create(1, DT_UDP_MAX_BYTES);
    CHECK_OK(dt_udp_open(&h.udp, &(dt_udp_options){{DT_HOST_LOOPBACK}}, &test_error));
    h.pid = spawn("dtcigi --site site --listen %d --host 127.0.0.1:%d %s 2>log", h.generator.port,
                  h.udp.local.port, options);
    hear();
    CHECK_EQ(h.heard.bytes[2], 3);
    CHECK_EQ(h.heard.bytes[5] & 0xF3, 0x30 | STANDBY);
}

static void start(const char *options)
{
    site_init("site", FLAT_SITE, GEOID_M);
    RUN("dtctl up site --dtr none && dtctl edit site --rect 60,0,70,200 --add 4");
    dt_terrain *terrain = site_terrain("site");
    dtdb_patch ramp = {DTDB_ELEVATION, DTDB_ADD,
                       .area = dtdb_area_upright((dt_rect){120, 90, 140, 110}, 2, 2),
                       .values = (float[]){0, 10, 0, 10}};
    CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){&ramp, 1}, NULL, &test_error));
    dt_terrain_log_off(terrain);
    start_generator(options);
}

static void check_heights(void)
{
    begin(OPERATE);
    add_height(1, HOT, 65, 50, 500);
    add_height(2, HAT, 65, 50, 10);
    add_height(3, EXTENDED, 130, 100, 2);
    add_height(4, HOT, -5, 50, 0);
    add_height(5, HAT, NAN, 50, 0);
    exchange();
    CHECK_EQ(h.heard.bytes[6], h.little_endian ? 0 : 0x80);
    CHECK(find(102, 1) && flags() == 3 && h.found[4] >> 4 == (h.frame & 15));
    CHECK_NEAR(f64(8), GEOID_M + 4, 1e-4);
    CHECK(find(102, 2) && flags() == 1);
    CHECK_NEAR(f64(8), 6, 1e-4);
    CHECK(find(103, 3) && flags() == 1 && get(h.found + 24, 4) > 0);
    CHECK_NEAR(f64(8), -3, 1e-3);
    CHECK_NEAR(f64(16), GEOID_M + 5, 1e-3);
    CHECK_NEAR(f32(28), -90, 0.05);
    CHECK_NEAR(f32(32), 90 - RAMP_DEG, 0.05);
    CHECK(find(102, 4) && !(flags() & 1));
    CHECK(find(102, 5) && !(flags() & 1));
}

static void add_segment(uint16_t id, uint8_t extended, dt_vector from, dt_vector to)
{
    add(25, 64, id, extended);
    set_place(8, from.x, from.y, from.z);
    set_place(32, to.x, to.y, to.z);
}

static void add_vector(uint16_t id, uint8_t extended, dt_vector from, const float aim[4])
{
    add(26, 56, id, extended);
    set_floats(8, aim, 4);
    set_place(24, from.x, from.y, from.z);
}

static void check_sight_lines(void)
{
    begin(OPERATE);
    add_segment(1, 0, (dt_vector){10, 50, 4.5}, (dt_vector){100, 50, 4.5});
    add_segment(2, 0, (dt_vector){10, 50, 2}, (dt_vector){100, 50, 2});
    add_segment(3, 1, (dt_vector){100, 100, 5}, (dt_vector){180, 100, 5});
    add_segment(4, 0, (dt_vector){-50, 50, -1}, (dt_vector){50, 50, 3});
    add_vector(5, 1, (dt_vector){20, 20, 10}, (float[]){0, -30, 0, 1e6F});
    add_vector(6, 0, (dt_vector){20, 20, 10}, (float[]){0, -30, 0, 19});
    add_vector(7, 0, (dt_vector){10, 100, 2}, (float[]){90, 0, 80, 500});
    exchange();
    CHECK(find(104, 1) && flags() == 5 && h.found[5] == 1);
    CHECK(find(104, 2) && flags() == 1);
    CHECK_NEAR(f64(8), 49.875, 0.005); /* half way up the block's side, a detail post wide */
    CHECK(find(105, 3) && flags() == 1);
    CHECK_NEAR(f64(16) * METRES_A_DEGREE_NORTH, 100, 0.005);
    CHECK_NEAR(f64(24) * METRES_A_DEGREE_EAST, 130, 0.005);
    CHECK_NEAR(f64(32), GEOID_M + 5, 0.005);
    CHECK_NEAR(f32(48), -90, 0.05);
    CHECK(find(104, 4) && flags() == 5); /* there is no ground beyond the edge */
    CHECK(find(105, 5) && flags() == 5);
    CHECK_NEAR(f64(8), 20, 0.005);
    CHECK_NEAR(f64(16) * METRES_A_DEGREE_NORTH, 20 + 10 * sqrt(3), 0.005);
    CHECK(find(104, 6) && flags() == 0);
    CHECK(find(104, 7) && flags() == 1); /* its least range takes it past the block */
    CHECK_NEAR(f64(8), 114, 0.005);
}

static void check_entities(void)
{
    begin(OPERATE);
    add_entity(1, 1, (dt_vector){50, 50, 20}, 90, -30);
    add_entity(2, 1 | 4, (dt_vector){0}, 0, 30); /* level again, 10 m ahead of the first */
    set(10, 1, 2);
    set_triple(24, 10, 0, 0);
    add_entity(3, 1 | 1 << 5, (dt_vector){130, 100, 1 - GEOID_M}, 90, 0);
    add_entity(4, 1 | 2 << 5, (dt_vector){130, 100, 1 - GEOID_M}, 40, 0);
    add_entity(5, 1 | 4, (dt_vector){0}, 0, 0);
    set(10, 5, 2); /* it carries itself */
    for (uint16_t id = 1; id <= 6; id++)
        add_height_on_entity(id, id, (dt_vector){4, 3, 0});
    add(26, 56, 7, 2);
    set(6, 1, 2);
    set_floats(8, (float[]){0, -60, 0, 100}, 4);
    exchange();
    const double above_m[] = {20 - 2, 20 - 5 - 4, 1 - 2, 1};
    for (uint16_t id = 1; id <= 6; id++) {
        test_context("entity %d", id);
        CHECK(find(102, id) && flags() == (id <= 4));
        if (id <= 4)
            CHECK_NEAR(f64(8), above_m[id - 1], 0.005);
    }
    CHECK(find(104, 7) && flags() == 1);
    CHECK_NEAR(f64(8), 20, 0.005);
}

TEST(dtcigi_answers_heights_and_sight_lines_in_either_byte_order)
{
    start("");
    for (int order = 0; order < 2; order++) {
        h.little_endian = order;
        check_heights();
        check_sight_lines();
        check_entities();
    }

    begin(OPERATE);
    for (uint16_t id = 0; id < 2000; id++)
        add_height(id, EXTENDED, 65, 50, 10);
    exchange();
    for (uint16_t id = 0; id < 2000; id++) {
        if (!find(103, id))
            hear();
        CHECK(find(103, id));
    }
    CHECK_EQ(stop(h.pid, SIGTERM), 0);
    dt_udp_inbox_free(h.inbox);
}

/* ---- Walls and bridges ---- */

#define SOLID(material) (256 + (material))

/* Asks dtcigi and `dtctl sight` the same, and says whether they find it blocked. The ends are at
 * heights above the ground. It leaves the extended answer in hand. */
static bool both_are_blocked(dt_vector from, dt_vector to)
{
    const char *said =
        RUN("dtctl sight site %g,%g,%g %g,%g,%g", from.x, from.y, from.z, to.x, to.y, to.z);
    bool blocked = strcmp(said, "clear\n") != 0;
    double hit[4] = {0}; /* x, y, z and range */
    for (size_t i = 0; blocked && i < DT_COUNT(hit); i++) {
        char *end;
        hit[i] = strtod(said + strcspn(said, "-0123456789"), &end);
        said = end;
    }
    from.z += site_query("site", "elevation", from.x, from.y);
    to.z += site_query("site", "elevation", to.x, to.y);
    begin(OPERATE);
    add_segment(1, 0, from, to);
    add_segment(2, 1, from, to);
    exchange();
    CHECK(find(104, 1) && flags() == (blocked ? 1 : 5));
    CHECK(find(105, 2) && flags() == (blocked ? 1 : 9));
    const double answered[] = {f64(24) * METRES_A_DEGREE_EAST, f64(16) * METRES_A_DEGREE_NORTH,
                               f64(32) - GEOID_M, f64(8)};
    for (size_t i = 0; blocked && i < DT_COUNT(hit); i++)
        CHECK_NEAR(answered[i], hit[i], 0.005);
    return blocked;
}

/* A brick wall runs north along x = 50. */
static void check_wall(int dis_port)
{
    const dt_vector west = {20, 50, 1.5}, east = {80, 50, 1.5};
    CHECK(both_are_blocked(west, east));
    CHECK_NEAR(f64(8), 29.9, 0.005);
    CHECK_EQ(get(h.found + 44, 4), SOLID(DT_MATERIAL_BRICK));
    CHECK_NEAR(f32(48), -90, 0.05);
    CHECK_NEAR(f32(52), 0, 0.05);

    begin(OPERATE);
    add_height(1, EXTENDED, 50, 50, 10); /* a wall is not terrain to stand on */
    add_height(2, EXTENDED, 20, 50, 10);
    exchange();
    CHECK(find(103, 2));
    uint64_t soil = get(h.found + 24, 4);
    CHECK(find(103, 1) && get(h.found + 24, 4) == soil);
    CHECK_NEAR(f64(16), GEOID_M, 1e-3);
    CHECK_NEAR(f32(32), 90, 0.05);

    site_shoot(dis_port, (shot){49.9, 50, GEOID_M + 1.5, .explosion_kg = 1});
    EVENTUALLY(20, strcmp(RUN("dtctl sight site 20,50,1.5 80,50,1.5"), "clear\n") == 0);
    CHECK(!both_are_blocked(west, east));
    CHECK(both_are_blocked((dt_vector){20, 51, 1.5}, (dt_vector){80, 51, 1.5}));
}

/* A span runs east along y = 100, over a ditch 2 m deep from x = 98 to 102. */
static void check_bridge(void)
{
    RUN("dtctl edit site --rect 98,70,102,130 --add -2");
    RUN("dtctl bridges site lay --from 90.4,100 --to 109.6,100");
    double deck_z = strtod(RUN("dtctl query site 100 100 --standing"), NULL);
    CHECK_NEAR(deck_z, 0.9, 1e-3);
    begin(OPERATE);
    add_height(1, HOT, 100, 100, -1);
    add_height(2, HAT, 100, 100, 3);
    add_height(3, HAT, 100, 100, -1);
    add_height(4, EXTENDED, 100, 100, 3);
    add_entity(1, 1 | 2 << 5, (dt_vector){97.9, 100, 1 - GEOID_M}, 90, 0); /* over the bank */
    add_height_on_entity(5, 1, (dt_vector){3, 0, 0});
    exchange();
    const double heights_m[] = {GEOID_M + deck_z, 3 - deck_z, 1, 3 - deck_z, 1};
    for (uint16_t id = 1; id <= 5; id++) {
        test_context("height %d", id);
        CHECK(find(id == 4 ? 103 : 102, id) && flags() & 1);
        CHECK_NEAR(f64(8), heights_m[id - 1], 0.005);
    }
    CHECK(find(103, 4) && get(h.found + 24, 4) == SOLID(DT_MATERIAL_METAL));

    CHECK(!both_are_blocked((dt_vector){100, 80, 0.5}, (dt_vector){100, 120, 0.5}));
    CHECK(both_are_blocked((dt_vector){100, 90, 12}, (dt_vector){100, 102, 1}));
    CHECK_NEAR(f64(32), GEOID_M + deck_z, 0.005);
    CHECK_EQ(get(h.found + 44, 4), SOLID(DT_MATERIAL_METAL));
    CHECK_NEAR(f32(52), 90, 0.05);
}

TEST(dtcigi_meets_walls_holes_and_bridges_where_dtctl_does)
{
    write_text("wall.json",
               "{\"type\":\"Feature\",\"properties\":{\"material\":\"brick\"},"
               "\"geometry\":{\"type\":\"LineString\",\"coordinates\":[[50,40],[50,60]]}}");
    int dis_port = site_init("site", FLAT_SITE " --structures wall.json", GEOID_M);
    RUN("dtctl up site --dtr breach");
    start_generator("");
    check_wall(dis_port);
    check_bridge();
    CHECK_EQ(stop(h.pid, SIGTERM), 0);
    dt_udp_inbox_free(h.inbox);
}

TEST(dtcigi_finds_the_soil_under_the_reports_name_for_its_layer_too)
{
    site_init("site", FLAT_SITE, GEOID_M);
    RUN("sed 's/^attribute_name *soil$/attribute_name soil_type/' site/dtdb.cfg >new && "
        "grep -q soil_type new && mv new site/dtdb.cfg && dtctl up site --dtr none");
    RUN("dtctl edit site --rect 0,0,100,100 --layer soil_type --set CH");
    CHECK_TEXT(RUN("dtctl query site 50 50 --layer soil_type"), "CH\n");
    start_generator("");
    begin(OPERATE);
    add_height(1, EXTENDED, 50, 50, 10);
    exchange();
    CHECK(find(103, 1));
    CHECK_EQ(get(h.found + 24, 4), 9);
    CHECK_EQ(stop(h.pid, SIGTERM), 0);
    dt_udp_inbox_free(h.inbox);
}

/* ---- Frames ---- */

/* In how many of the next frames a height comes. */
static int frames_with(uint16_t id, int frames)
{
    int count = 0;
    for (int i = 0; i < frames; i++) {
        hear();
        count += find(102, id);
    }
    return count;
}

static bool height_is_valid(void)
{
    begin(OPERATE);
    add_height(9, HAT, 65, 50, 10);
    exchange();
    CHECK(find(102, 9));
    return flags() & 1;
}

TEST(dtcigi_keeps_an_image_generators_modes_and_periods_and_outlasts_faults)
{
    start("--synchronous --rate 200");
    begin(STANDBY);
    add_height(1, HOT, 65, 50, 0);
    exchange();
    CHECK(!find(102, 1));

    begin(OPERATE);
    add_entity(1, 1, (dt_vector){50, 50, 20}, 0, 0);
    add_height_on_entity(1, 1, (dt_vector){0});
    h.packet[5] = 1;
    add_height(2, HOT, 65, 50, 0);
    h.packet[5] = 3;
    add_height(3, HOT, 65, 50, 0);
    h.packet[5] = 1;
    exchange();
    CHECK_EQ(h.heard.bytes[5] & 3, OPERATE);
    CHECK_EQ(frames_with(1, 6), 6);
    CHECK_EQ(frames_with(2, 6), 2);

    begin(OPERATE);
    add_entity(1, 2, (dt_vector){0}, 0, 0);
    add_height(2, HOT, 65, 50, 0);
    exchange();
    CHECK_EQ(frames_with(1, 4) + frames_with(2, 4), 0);
    CHECK_EQ(frames_with(3, 2), 2);
    begin(STANDBY);
    exchange();
    CHECK_EQ(frames_with(3, 2), 0);

    begin(OPERATE);
    h.packet[2] = 4;
    send_all();
    for (size_t size = 0; size < 24 + 32; size += 5) {
        begin(OPERATE);
        add_height(1, HOT, 65, 50, 0);
        h.size = size;
        send_all();
    }
    begin(OPERATE);
    add(200, 8, 0, 0); /* a packet of the user's own */
    add_height(1, HOT, 65, 50, 0);
    add(201, 8, 0, 0);
    h.packet[1] = 0;
    exchange();
    CHECK(find(102, 1));
    EVENTUALLY(20, site_counter("site", "dtcigi", "bad datagrams") == 14);
    CHECK_CONTAINS(read_text("log"), "CIGI 4.0; set the host to 3.3");
    CHECK_CONTAINS(read_text("log"), "ignored in standby");

    RUN("dtctl down site");
    EVENTUALLY(20, !height_is_valid());
    RUN("dtctl up site --dtr none");
    EVENTUALLY(20, height_is_valid());
    CHECK_NEAR(f64(8), 6, 1e-4);
    CHECK_EQ(stop(h.pid, SIGINT), 0);
    dt_udp_inbox_free(h.inbox);
}
