/* entityServ between real datagrams and its clients. */
#define _DEFAULT_SOURCE /* SO_REUSEPORT */
#include "support/exercise.h"
#include "util/bytes.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const dt_dis_id everyone = {0xFFFF, 0xFFFF, 0xFFFF};

/* On a terrain with no placement, near its x = y = 0. */
static dt_vector at(double x, double y)
{
    return (dt_vector){EQUATOR_M, x, y};
}

static void send_entity(const exercise *e, uint16_t number)
{
    exercise_send(e, state_pdu((test_state){number, .position = at(number, 0)}));
}

TEST(the_entity_service_takes_the_reports_configuration_and_its_own)
{
    write_text("report.cfg",
               "ESERV_CONFIG_FILE\n\neservHz    40.0\nport       3000\nmaxClients 10\n"
               "smoothing  hermite\ncontrolShmkey  0x00004000\n"
               "nextShmkey     0x00008000\ndeltaShmkey    0x00000010\n");
    RUN("entityServ --check report.cfg && entityServ --check \"$DT_SOURCE/config/eserv.cfg\"");
    write_text("bad.cfg",
               "ESERV_CONFIG_FILE\nsmoothing cubic\naddress 1.2.3\ndtdbConfigFilename no\n");
    RUN_FAILS(1, "bad.cfg:2: smoothing", "entityServ --check bad.cfg");
    RUN_FAILS(1, "3 faults", "entityServ --check bad.cfg");
}

TEST(a_client_of_the_entity_service_sees_an_entity_move_between_its_pdus)
{
    exercise *e = exercise_start("");
    test_pdu pdu = state_pdu((test_state){4,
                                          .algorithm = 2,
                                          .position = at(10, 20),
                                          {0, 0, 100},
                                          .euler = {0, -1.5707963, 0},
                                          .marking = "T-72"});
    add_part(&pdu, 4107, 0.75F);
    exercise_send(e, pdu);
    dt_entity seen;
    EVENTUALLY(5, count_entities(e->entities, NULL, &seen) == 1 && seen.age_s > 0.05);
    CHECK(seen.id.site == 7 && seen.id.number == 4 && !seen.local && !seen.astray);
    CHECK_TEXT(seen.marking, "T-72");
    CHECK_VECTOR(seen.motion.position, 10, 20 + 100 * seen.age_s, 0, 0.01);
    CHECK_NEAR(seen.motion.angles.heading, 0, 1e-3);
    CHECK(seen.part_count == 1 && seen.parts[0].value == 0.75F);
    CHECK_STATUS(dt_entities_query_read(e->entities, &seen, &test_error), DT_END);
}

TEST(entity_clients_filter_by_kind_force_id_and_area)
{
    exercise *e = exercise_start("");
    exercise_send(e, state_pdu((test_state){1, .force = 2, .position = at(0.01, 0.01)}));
    exercise_send(e, state_pdu((test_state){2, .kind = 3, .position = at(999.9, 999.9)}));
    exercise_send(e, state_pdu((test_state){3, .force = 200, .position = at(1000.1, 500)}));
    exercise_send(e, state_pdu((test_state){.number = 4})); /* at the Earth's centre */
    EVENTUALLY(5, count_entities(e->entities, NULL, NULL) == 4);

    const struct {
        dt_entity_filter filter;
        size_t count;
    } cases[] = {{{.forces = 1 << 2}, 1},
                 {{.kinds = 1 << 1}, 3},
                 {{.domains = 1 << 2}, 0},
                 {{.id = {7, 8, 3}}, 1},
                 {{.id = {7, 0, 0}}, 4},
                 {{.id = {7, 9, 0}}, 0},
                 {{.within = true, .area = {0, 0, 1000, 1000}}, 2},
                 {{.within = true, .area = {-INFINITY, -1e7, INFINITY, 1e7}}, 3}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        CHECK_EQ(count_entities(e->entities, &cases[i].filter, NULL), cases[i].count);
    }
    dt_frame_spec geodetic = dt_entities_frame_spec(e->entities, DT_FRAME_GEODETIC);
    CHECK_OK(dt_entities_set_frame(e->entities, &geodetic, &test_error));
    dt_entity_filter degrees = {.within = true, .area = {0.008, 0.004, 0.009, 0.005}};
    CHECK_EQ(count_entities(e->entities, &degrees, NULL), 1);
}

TEST(entity_events_come_in_order_and_in_the_clients_frame)
{
    exercise *e = exercise_start("");
    CHECK_OK(dt_entities_subscribe(e->entities, ~(uint32_t)DT_EVENT_PDU, &test_error));
    test_pdu fire = blank_pdu(5, 2, 96), collision = blank_pdu(7, 4, 60),
             other = blank_pdu(5, 41, 40);
    store_doubles(fire.bytes + 40, at(1, 2));
    store_floats(fire.bytes + 80, (dt_vector){3, 4, 5});
    store_id(collision.bytes + 12, (dt_dis_id){7, 8, 1});
    store_floats(collision.bytes + 32, (dt_vector){3, 4, 5});
    test_pdu datagram = state_pdu((test_state){1, .position = {0, EQUATOR_M, 0}});
    test_pdu rest[] = {fire, detonation_pdu(9, at(6, 7)), collision, other,
                       state_pdu((test_state){1, .appearance = 1 << 23, .position = at(0, 0)})};
    for (size_t i = 0; i < DT_COUNT(rest); i++)
        bundle(&datagram, &rest[i]);
    exercise_send(e, datagram);

    CHECK_EQ(next_event(e->entities).kind, DT_EVENT_CAME);
    dt_event event = next_event(e->entities);
    CHECK(event.kind == DT_EVENT_FIRE && !event.own);
    CHECK_VECTOR(event.fire.velocity, 4, 5, 3, 1e-4);
    event = next_event(e->entities);
    CHECK(event.kind == DT_EVENT_DETONATION && event.detonation.event.number == 9);
    CHECK_VECTOR(event.detonation.position, 6, 7, 0, 1e-4);
    event = next_event(e->entities);
    CHECK_EQ(event.kind, DT_EVENT_COLLISION);
    CHECK_NEAR(event.collision.velocity.z, 4, 1e-6); /* the issuer's up is the geocentric y */
    event = next_event(e->entities);
    CHECK(event.kind == DT_EVENT_OTHER_PDU && event.pdu.size == 40 && event.pdu.bytes[2] == 41);
    CHECK_EQ(event.pdu.sender_port, e->mouth.local.port);
    event = next_event(e->entities);
    CHECK(event.kind == DT_EVENT_WENT && !event.presence.timed_out);
    CHECK_EQ(exercise_status(e, "other_types.type"), 41);
}

TEST(the_entity_service_drops_and_counts_what_it_cannot_use)
{
    exercise *e = exercise_start("exercise 3");
    test_pdu good = state_pdu((test_state){1, .position = at(0, 0)}), foreign = good;
    good.bytes[1] = 3;
    test_pdu empty = {0}, cut = good, overlong = good, old = good;
    test_pdu wild = state_pdu((test_state){2, .position = {NAN, 0, 0}});
    cut.size = 100;
    overlong.bytes[8] = 0x36;
    old.bytes[0] = 3;
    static uint8_t noise[DT_UDP_MAX_BYTES];
    memset(noise, 0xA5, sizeof noise);
    CHECK_OK(dt_udp_send(&e->mouth, e->address, noise, sizeof noise, &test_error));
    good.bytes[8] = good.bytes[9] = 0;
    good.size = 8192;
    const test_pdu datagrams[] = {empty, cut, overlong, wild, old, foreign, good};
    for (size_t i = 0; i < DT_COUNT(datagrams); i++)
        exercise_send(e, datagrams[i]);

    EVENTUALLY(5, exercise_status(e, "heard.datagrams") == 8);
    CHECK_EQ(exercise_status(e, "heard.malformed"), 5);
    CHECK_EQ(exercise_status(e, "heard.other_version"), 1);
    CHECK_EQ(exercise_status(e, "heard.other_exercise"), 1);
    CHECK_EQ(exercise_status(e, "other_exercises.exercise"), 1);
    CHECK_EQ(exercise_status(e, "heard.pdus"), 1);
    CHECK_EQ(count_entities(e->entities, NULL, NULL), 1);
}

TEST(the_entity_service_says_once_that_degrees_are_not_geocentric)
{
    exercise *e = exercise_start("");
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_DETONATION, &test_error));
    for (uint16_t i = 0; i < 3; i++) {
        exercise_send(e, detonation_pdu(i, (dt_vector){36.002, -122.98, 10}));
        CHECK(next_event(e->entities).detonation.astray);
    }
    CHECK_EQ(exercise_status(e, "heard.astray"), 3);
    CHECK_TEXT(RUN("grep -c 'degrees of latitude and longitude' eserv.log"), "1\n");
}

TEST(the_entity_service_tells_where_the_traffic_off_its_terrain_is)
{
    exercise *e = exercise_prepare("dtdbConfigFilename dtdb.cfg");
    exercise_add_terrain(e);
    exercise_join(e);
    CHECK(dt_entities_exercise(e->entities)->has_terrain);
    const dt_frame *frame = dt_entities_frame(e->entities);
    const dt_vector places[] = {{200, 200, 0}, {0.1, 399.9, 3000}, {400.1, 200, 0}, {200, -900, 0}};
    exercise_send(e, state_pdu((test_state){9, .position = {3529294.9, 555520.4, 5265906.4}}));
    for (size_t i = 0; i < DT_COUNT(places); i++)
        exercise_send(e, detonation_pdu(1, dt_frame_position_to_dis(frame, places[i])));

    EVENTUALLY(5, exercise_status(e, "heard.pdus") == 5);
    CHECK_EQ(exercise_status(e, "heard.off_terrain"), 3);
    CHECK_NEAR(exercise_status(e, "off_terrain_places.lat"), 56.02295, 1e-4);
    CHECK_NEAR(exercise_status(e, "off_terrain_places.lon"), 8.94512, 1e-4);
    CHECK_NEAR(exercise_status(e, "off_terrain_places.distance_m"), 8.82e6, 0.05e6);
}

TEST(a_silent_entity_times_out_but_not_while_the_exercise_is_frozen)
{
    exercise *e = exercise_start("timeout 0.3\nsiteId 5\napplicationId 6");
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_FREEZE | DT_EVENT_RESUME | DT_EVENT_WENT,
                                   &test_error));
    test_pdu datagram =
        state_pdu((test_state){1, .algorithm = 2, .position = at(0, 0), {0, 100, 0}});
    test_pdu freeze = order_pdu(true, everyone);
    bundle(&datagram, &freeze);
    exercise_send(e, datagram);
    CHECK_EQ(next_event(e->entities).kind, DT_EVENT_FREEZE);

    dt_entity before, after;
    dt_exercise_time held = dt_entities_time(e->entities);
    dt_client *client = dt_entities_client(e->entities);
    CHECK(held.frozen && count_entities(e->entities, NULL, &before) == 1);
    exercise_send(e, order_pdu(false, (dt_dis_id){5, 7, 0})); /* to another application */
    CHECK_STATUS(dt_entities_event(e->entities, &(dt_event){0}, &test_error), DT_END);
    dt_client_wait(&client, 1, 700, NULL);
    CHECK(count_entities(e->entities, NULL, &after) == 1);
    CHECK_NEAR(after.motion.position.x, before.motion.position.x, 0);
    CHECK_NEAR(dt_entities_time(e->entities).seconds, held.seconds, 0);

    exercise_send(e, order_pdu(false, (dt_dis_id){5, 6, 0}));
    dt_event resumed = next_event(e->entities), went = next_event(e->entities);
    CHECK(resumed.kind == DT_EVENT_RESUME && went.kind == DT_EVENT_WENT && went.presence.timed_out);
    CHECK_NEAR(resumed.seconds, held.seconds, 1e-6);
    CHECK(went.seconds + before.age_s >= held.seconds + 0.3);
}

TEST(an_entity_freeze_for_a_moment_to_come_waits_for_it)
{
    exercise *e = exercise_start("");
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_FREEZE, &test_error));
    int64_t when_ns = dt_clock_wall_ns() + 300 * DT_MS, hour_ns = 3600 * DT_SECOND;
    test_pdu freeze = order_pdu(true, everyone);
    dt_store_be32(freeze.bytes + 24, (uint32_t)(when_ns / hour_ns));
    dt_store_be32(freeze.bytes + 28, (uint32_t)((double)(when_ns % hour_ns) / 3600e9 * 0x1p32) | 1);
    exercise_send(e, freeze);
    CHECK_EQ(next_event(e->entities).kind, DT_EVENT_FREEZE);
    CHECK(dt_clock_wall_ns() > when_ns - 5 * DT_MS);
}

TEST(a_flood_of_entity_ids_is_counted_and_known_entities_keep_updating)
{
    exercise *e = exercise_start("maxEntities 10\nsmoothing snapping");
    for (uint16_t number = 1; number <= 100; number++)
        send_entity(e, number);
    exercise_send(e, state_pdu((test_state){3, .position = at(-50, 0)}));
    EVENTUALLY(5, exercise_status(e, "heard.pdus") == 101);
    CHECK_EQ(exercise_status(e, "heard.over_limit"), 90);
    dt_entity seen;
    CHECK_EQ(count_entities(e->entities, &(dt_entity_filter){.id = {7, 8, 3}}, &seen), 1);
    CHECK_NEAR(seen.motion.position.x, -50, 1e-3);
    CHECK_CONTAINS(read_text("eserv.log"), "raise maxEntities");
}

TEST(a_slow_reader_loses_no_detonation_behind_entity_traffic_and_is_told_what_it_lost)
{
    enum {
        ROUNDS = 600,
        STATES = 50
    };
    exercise *e = exercise_start("");
    CHECK_OK(dt_entities_subscribe(e->entities, DT_EVENT_DETONATION | DT_EVENT_CAME | DT_EVENT_PDU,
                                   &test_error));
    for (int round = 0; round < ROUNDS; round++) {
        test_pdu datagram = detonation_pdu((uint16_t)round, at(0, 0));
        for (int i = 1; i <= STATES; i++) {
            test_pdu state = state_pdu((test_state){round * STATES + i, .position = at(0, 0)});
            bundle(&datagram, &state);
        }
        exercise_send(e, datagram);
        if (round % 10 == 9)
            EVENTUALLY(5, exercise_status(e, "heard.datagrams") == round + 1);
    }
    uint64_t detonations = 0, others = 0, dropped = 0;
    while (others + dropped < (uint64_t)ROUNDS * (2 * STATES + 1)) {
        dt_event event = next_event(e->entities);
        if (event.kind == DT_EVENT_DETONATION)
            CHECK_EQ(event.detonation.event.number, detonations++);
        else if (event.kind == DT_EVENT_DROPPED)
            dropped += event.dropped;
        else
            others++;
    }
    CHECK(detonations == ROUNDS && dropped > 0);
    CHECK_EQ(exercise_status(e, "events_dropped"), dropped);
}

/* Another DIS program on the port, which shares it by one option or the other. */
static int neighbour(const exercise *e, int option)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0), on = 1;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(e->address.port),
                                  .sin_addr = {htonl(e->address.host)}};
    CHECK(fd >= 0 && setsockopt(fd, SOL_SOCKET, option, &on, sizeof on) == 0);
    CHECK(bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

TEST(the_entity_service_shares_its_port_whichever_program_starts_first)
{
    exercise *e = exercise_prepare("");
    for (int round = 0; round < 4; round++) {
        int option = round % 2 ? SO_REUSEADDR : SO_REUSEPORT;
        int fd = round < 2 ? neighbour(e, option) : -1;
        exercise_join(e);
        if (fd < 0)
            fd = neighbour(e, option);
        send_entity(e, 1);
        uint8_t bytes[256];
        EVENTUALLY(5, recv(fd, bytes, sizeof bytes, MSG_DONTWAIT) == 144);
        EVENTUALLY(5, count_entities(e->entities, NULL, NULL) == 1);
        CHECK_EQ(stop(e->service, SIGTERM), 0);
        close(fd);
    }
}

static void exchange_with(const char *settings, uint32_t service_at, uint32_t peer_at)
{
    exercise *e = exercise_start(settings);
    e->address.host = peer_at;
    exercise_listen(e);
    CHECK_OK(dt_entities_write_fire(e->entities, &(dt_fire){0}, &test_error));
    exercise_hear(e, 2);
    e->address.host = service_at;
    if (dt_host_is_multicast(service_at)) {
        dt_udp_options options = {
            {DT_HOST_LOOPBACK}, .interface = DT_HOST_LOOPBACK, .multicast_hops = 1};
        dt_udp_close(&e->mouth);
        CHECK_OK(dt_udp_open(&e->mouth, &options, &test_error));
    }
    send_entity(e, 1);
    EVENTUALLY(5, count_entities(e->entities, NULL, NULL) == 1);
    CHECK_EQ(exercise_status(e, "heard.datagrams"), 1);
}

TEST(the_entity_service_speaks_multicast)
{
    exchange_with("address 239.255.1.2\ninterface 127.0.0.1", 0xEFFF0102, 0xEFFF0102);
}

TEST(the_entity_service_speaks_unicast_with_a_peer)
{
    exchange_with("address 127.0.0.3\ninterface 127.0.0.2", 0x7F000002, 0x7F000003);
}

TEST(the_entity_service_can_hear_unicast_beside_broadcast)
{
    exchange_with("listen 127.0.0.1", DT_HOST_LOOPBACK, DT_HOST_LOOPBACK_BROADCAST);
}

TEST(entity_clients_get_service_gone_after_a_kill_and_can_log_on_again)
{
    exercise *e = exercise_start("");
    dt_client *client = dt_entities_client(e->entities);
    stop(e->service, SIGKILL);
    CHECK_STATUS(dt_client_wait(&client, 1, 5000, &test_error), DT_GONE);
    CHECK_STATUS(dt_entities_query(e->entities, NULL, &test_error), DT_GONE);
    CHECK_STATUS(dt_entities_write_states(e->entities, &(dt_entity){0}, 1, &test_error), DT_GONE);
    dt_entities_log_off(e->entities);
    exercise_join(e);
    send_entity(e, 1);
    EVENTUALLY(5, count_entities(e->entities, NULL, NULL) == 1);
}
