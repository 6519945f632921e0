/* Sites that share one ground, case by case. */
#include "sim/flat.h"
#include "support/fuzz.h"

#include "services/replica/internal.h"
#include "support/check.h"
#include "util/hash.h"

#include <stdlib.h>

static dt_status dig(sim_site *site, uint64_t event_key, int x, float depth_m)
{
    dtdb_patch patch = {ELEVATION, DTDB_ADD, {x, 10, 3, 3}, .constant = -depth_m};
    return flat_write(site, &(dtdb_update){.patches = &patch, .patch_count = 1}, event_key);
}

static void spoil_the_network(sim_world *world)
{
    world->loss = 0.3;
    world->duplicates = 0.1;
    world->most_delay_ns = 10 * DT_MS;
}

TEST(an_event_dug_differently_at_each_site_leaves_the_lowest_writers_crater_alone)
{
    sim_world *world = flat_world(3, SIM_MESH);
    size_t lowest = 0;
    for (size_t i = 0; i < 3; i++) {
        CHECK_OK(dig(&world->sites[i], 77, 20 * (int)i, 1));
        lowest = world->sites[i].options.writer < world->sites[lowest].options.writer ? i : lowest;
    }
    CHECK_OK(dig(&world->sites[0], 77, 0, 1));
    flat_agree(world, DT_SECOND);
    for (size_t i = 0; i < 3; i++)
        CHECK_NEAR(flat_at(&world->sites[1], ELEVATION, 20 * (int)i, 10), i == lowest ? -1 : 0, 0);
    sim_free(world);
}

TEST(two_metres_stand_where_two_parted_sites_each_added_one)
{
    sim_world *world = flat_world(2, SIM_MESH);
    world->sites[1].side = 1;
    for (size_t i = 0; i < 2; i++)
        CHECK_OK(flat_edit(&world->sites[i], ELEVATION, DTDB_ADD, 15, 15, 1));
    sim_run(world, 10 * DT_SECOND);
    CHECK_NEAR(flat_at(&world->sites[0], ELEVATION, 16, 16), 1, 0);
    CHECK_CONTAINS(sim_status(&world->sites[0]), "\"state\":\"silent\"");
    world->sites[1].side = 0;
    flat_agree(world, DT_SECOND);
    CHECK_NEAR(flat_at(&world->sites[0], ELEVATION, 16, 16), 2, 0);
    sim_run(world, DT_SECOND);
    CHECK_CONTAINS(sim_status(&world->sites[0]), "\"state\":\"in step\"");
    sim_free(world);
}

TEST(two_hundred_edits_under_30_percent_loss_agree_within_3_s)
{
    for (uint64_t round = 0; round < 30; round++) {
        sim_world *world = sim_create(test_seed() * 100 + round, 3, SIM_MESH, flat_spec());
        spoil_the_network(world);
        sim_start_all(world);
        for (int i = 0; i < 200; i++)
            CHECK_OK(flat_edit(&world->sites[i % 3], ELEVATION, DTDB_ADD, i % 50, i / 4, 0.5F));
        flat_agree(world, 3 * DT_SECOND);
        float values[FLAT_POSTS], volume = 0;
        flat_read(&world->sites[0], ELEVATION, values);
        for (size_t post = 0; post < FLAT_POSTS; post++)
            volume += values[post];
        CHECK_NEAR(volume, 200 * 9 * 0.5, 0);
        sim_free(world);
    }
}

TEST(a_late_joiner_gets_the_change_of_a_site_that_is_gone_for_good)
{
    sim_world *world = flat_world(3, SIM_MESH);
    sim_kill(&world->sites[2]);
    dtdb_record mine = {2000, 7, .box = {3, 3, 3, 3}, .size = 2, .data = "at"};
    CHECK_OK(flat_edit(&world->sites[0], ELEVATION, DTDB_ADD, 5, 5, 1));
    CHECK_OK(flat_write(&world->sites[0], &(dtdb_update){.records = &mine, .record_count = 1}, 0));
    sim_run(world, 10 * DT_MS);
    sim_kill(&world->sites[0]);
    sim_start(&world->sites[2]);
    flat_agree(world, DT_SECOND);
    CHECK_NEAR(flat_at(&world->sites[2], ELEVATION, 5, 5), 1, 0);
    CHECK_OK(dtdb_record_get(world->sites[2].db, 2000, 7, &mine));
    CHECK_TEXT((const char *)mine.data, "at");
    sim_free(world);
}

TEST(what_a_peer_lost_by_a_restart_during_a_walk_is_fetched_once_it_has_it_again)
{
    sim_world *world = flat_world(3, SIM_CHAIN);
    sim_site *first = &world->sites[0], *middle = &world->sites[1], *last = &world->sites[2];
    CHECK_OK(flat_edit(first, HEAT, DTDB_SET, 5, 5, 40));
    for (int i = 0; !last->replica->repair.peer; i++) {
        CHECK(i < 10000);
        sim_run(world, 100 * DT_US);
    }
    first->side = 1;
    sim_kill(middle);
    sim_start(middle);
    sim_run(world, DT_SECOND);
    CHECK_NEAR(flat_at(last, HEAT, 5, 5), 0, 0);
    first->side = 0;
    flat_agree(world, 2 * DT_SECOND);
    CHECK_NEAR(flat_at(last, HEAT, 5, 5), 40, 0);
    sim_free(world);
}

TEST(a_site_that_slept_does_not_bring_back_a_deleted_record_or_a_cooled_tile)
{
    sim_world *world = flat_world(2, SIM_MESH);
    sim_site *awake = &world->sites[0], *sleeper = &world->sites[1];
    dtdb_record mine = {2000, 7, .box = {3, 3, 3, 3}};
    dtdb_update update = {.records = &mine, .record_count = 1};
    CHECK_OK(flat_write(awake, &update, 0));
    CHECK_OK(flat_edit(awake, HEAT, DTDB_SET, 5, 5, 40));
    flat_agree(world, DT_SECOND);
    sleeper->side = 1;
    mine.deleted = true;
    CHECK_OK(flat_write(awake, &update, 0));
    CHECK_OK(flat_edit(awake, HEAT, DTDB_REVERT, 5, 5, 0));
    sleeper->side = 0;
    flat_agree(world, DT_SECOND);
    CHECK_STATUS(dtdb_record_get(awake->db, 2000, 7, &mine), DT_NOT_FOUND);
    CHECK_EQ(dtdb_usage_now(sleeper->db).tiles, 0);
    sim_free(world);
}

TEST(updates_through_a_relay_under_loss_apply_once_and_can_be_read_on_return)
{
    sim_world *world = flat_world(5, SIM_RELAYS); /* a server, two relays, two clients */
    spoil_the_network(world);
    for (int i = 1; i <= 40; i++) {
        sim_site *client = &world->sites[3 + i % 2];
        CHECK_OK(flat_edit(client, LOOSE, DTDB_ADD, 15, 15, 1));
        CHECK_NEAR(flat_at(client, LOOSE, 16, 16), i, 0);
    }
    flat_agree(world, 5 * DT_SECOND);
    CHECK_CONTAINS(sim_status(&world->sites[0]), "\"updates\":40,");
    sim_free(world);
}

TEST(two_sets_at_once_take_one_order_under_a_server_and_add_up_without_one)
{
    for (int served = 0; served < 2; served++) {
        sim_world *world = flat_world(3, served ? SIM_STAR : SIM_MESH);
        for (size_t i = 1; i <= 2; i++) {
            dtdb_patch patch = {ELEVATION, DTDB_SET, {5, 5, 1, 1}, .constant = 2.0F * (float)i};
            dt_outcome outcome;
            CHECK_OK(dt_replica_write(world->sites[i].replica, sim_moment(&world->sites[i]),
                                      &(dtdb_update){.patches = &patch, .patch_count = 1},
                                      &(dt_author){.request_id = i}, &outcome, &test_error));
        }
        flat_agree(world, DT_SECOND);
        float height = flat_at(&world->sites[0], ELEVATION, 5, 5);
        CHECK(served ? height == 2 || height == 4 : height == 6);
        sim_free(world);
    }
}

TEST(an_update_of_many_datagrams_reaches_the_server_and_comes_back_under_loss)
{
    sim_world *world = flat_world(3, SIM_RELAYS);
    spoil_the_network(world);
    static float offsets[FLAT_POSTS], got[FLAT_POSTS];
    dtdb_patch patches[12];
    for (size_t post = 0; post < FLAT_POSTS; post++)
        offsets[post] = (float)(dt_random_below(&world->random, 1 << 20) * DTDB_UNIT);
    for (size_t i = 0; i < DT_COUNT(patches); i++)
        patches[i] =
            (dtdb_patch){ELEVATION, DTDB_ADD, {0, 0, FLAT_SIDE, FLAT_SIDE}, .values = offsets};
    CHECK_OK(
        flat_write(&world->sites[2], &(dtdb_update){.patches = patches, .patch_count = 12}, 5));
    flat_read(&world->sites[2], ELEVATION, got);
    for (size_t post = 0; post < FLAT_POSTS; post++)
        CHECK_NEAR(got[post], 12 * offsets[post], 0);
    sim_free(world);
}

TEST(a_client_cut_off_from_its_server_hears_that_the_outcome_is_unknown)
{
    sim_world *world = flat_world(2, SIM_STAR);
    sim_kill(&world->sites[0]);
    CHECK_STATUS(flat_edit(&world->sites[1], ELEVATION, DTDB_ADD, 5, 5, 1), DT_TIMEOUT);
    CHECK_NEAR(flat_at(&world->sites[1], ELEVATION, 5, 5), 0, 0);
    sim_free(world);
}

TEST(a_clock_an_hour_wrong_blocks_no_write)
{
    sim_world *world = flat_world(2, SIM_MESH);
    world->sites[0].clock_error_ns = 3600 * DT_SECOND;
    for (int turn = 0; turn < 4; turn++) {
        CHECK_OK(flat_edit(&world->sites[turn % 2], SOIL, DTDB_SET, 5, 5, (float)turn + 1));
        flat_agree(world, DT_SECOND);
        CHECK_NEAR(flat_at(&world->sites[0], SOIL, 5, 5), turn + 1, 0);
    }
    sim_free(world);
}

static void check_refused(void (*differ)(dtdb_spec *, dtdb_layer *), const char *reason)
{
    sim_world *world = sim_create(test_seed(), 2, SIM_MESH, flat_spec());
    dtdb_layer layers[LAYERS];
    memcpy(layers, flat_spec()->layers, sizeof layers);
    world->sites[1].spec.layers = layers;
    differ(&world->sites[1].spec, layers);
    sim_start_all(world);
    CHECK_OK(flat_edit(&world->sites[1], LOOSE, DTDB_ADD, 5, 5, 1));
    sim_run(world, 2 * DT_SECOND);
    CHECK_NEAR(flat_at(&world->sites[0], LOOSE, 5, 5), 0, 0);
    for (size_t i = 0; i < 2; i++) {
        CHECK_CONTAINS(sim_status(&world->sites[i]), "\"state\":\"refused\"");
        CHECK_CONTAINS(sim_status(&world->sites[i]), reason);
        CHECK_CONTAINS(world->sites[i].last_note, reason);
    }
    sim_free(world);
}

static void raise_the_base(dtdb_spec *spec, dtdb_layer *layers)
{
    (void)spec;
    layers[ELEVATION].constant = 0.001F;
}

static void refine_the_detail(dtdb_spec *spec, dtdb_layer *layers)
{
    (void)spec;
    layers[SOIL].detail_spacing_m = 0.5;
}

static void widen_the_extent(dtdb_spec *spec, dtdb_layer *layers)
{
    (void)layers;
    spec->extent.x1++;
}

TEST(sites_on_other_terrain_refuse_each_other_and_say_what_differs)
{
    check_refused(raise_the_base, "its base terrain differs");
    check_refused(refine_the_detail, "detail spacing differs");
    check_refused(widen_the_extent, "its extent differs");
}

/* ---- Datagrams by hand ---- */

typedef struct tapped {
    uint8_t bytes[64][DT_WIRE_MAX_BYTES];
    size_t sizes[64], count;
    void (*send)(void *, dt_address, const uint8_t *, size_t);
} tapped;
static tapped tap;

static void send_and_keep(void *site, dt_address to, const uint8_t *datagram, size_t size)
{
    dt_wire_header header;
    dt_reader messages;
    CHECK(dt_wire_open(datagram, size, &header, &messages));
    /* The first few of each kind of message. */
    size_t alike = 0;
    for (size_t i = 0; i < tap.count; i++)
        alike += tap.bytes[i][44] == messages.at[0];
    if (alike < 6 && tap.count < DT_COUNT(tap.sizes)) {
        memcpy(tap.bytes[tap.count], datagram, size);
        tap.sizes[tap.count++] = size;
    }
    tap.send(site, to, datagram, size);
}

/* A server and a client that have exchanged every kind of message. */
static sim_world *tapped_world(void)
{
    sim_world *world = sim_create(test_seed(), 2, SIM_STAR, flat_spec());
    tap.send = world->sites[0].options.host.send;
    world->sites[0].options.host.send = world->sites[1].options.host.send = send_and_keep;
    sim_start_all(world);
    world->loss = 0.3;
    for (int i = 0; i < 40; i++) {
        float noise[30 * 30];
        for (size_t post = 0; post < DT_COUNT(noise); post++)
            noise[post] = (float)dt_random_between(&world->random, 0, 1);
        dtdb_patch patch = {i % LAYERS, DTDB_ADD, {i, i, i % 2 ? 30 : 4, 30}, .values = noise};
        dtdb_record record = {2000, i % 4, .size = 3};
        CHECK_OK(flat_write(&world->sites[1], &(dtdb_update){&patch, 1, &record, 1, 0},
                            (uint64_t)i % 3 * i));
    }
    world->loss = 0;
    flat_agree(world, 5 * DT_SECOND);
    sim_run(world, 2 * DT_SECOND);
    return world;
}

static void seal(uint8_t *datagram, size_t size)
{
    dt_store_be16(datagram + 8, (uint16_t)size);
    dt_store_be32(datagram + size - 4, (uint32_t)dt_hash_bytes(0, datagram, size - 4));
}

static void deliver(sim_site *to, dt_address from, const uint8_t *bytes, size_t size)
{
    uint8_t *exact = malloc(size + !size); /* so that the sanitizer sees a read past its end */
    CHECK(exact);
    memcpy(exact, bytes, size);
    dt_replica_receive(to->replica, sim_moment(to), from, exact, size);
    free(exact);
}

TEST(a_datagram_from_a_stranger_or_a_damaged_one_is_counted_and_draws_no_reply)
{
    sim_world *world = tapped_world();
    sim_site *server = &world->sites[0];
    dt_address client = world->sites[1].address;
    uint64_t sent = server->datagrams_sent;
    for (size_t i = 0; i < 20; i++) {
        deliver(server, (dt_address){client.host, client.port + 1}, tap.bytes[i], tap.sizes[i]);
        deliver(server, client, tap.bytes[i], tap.sizes[i] * i / 20);
        tap.bytes[i][dt_random_below(&world->random, tap.sizes[i])] ^= 1;
        deliver(server, client, tap.bytes[i], tap.sizes[i]);
    }
    CHECK_EQ(server->datagrams_sent, sent);
    CHECK_CONTAINS(sim_status(server), "\"from_strangers\":20,\"damaged\":40,");
    sim_free(world);
}

TEST(a_newer_protocol_is_refused_by_name)
{
    sim_world *world = tapped_world();
    tap.bytes[0][12] = 2;
    seal(tap.bytes[0], tap.sizes[0]);
    deliver(&world->sites[0], world->sites[1].address, tap.bytes[0], tap.sizes[0]);
    CHECK_CONTAINS(sim_status(&world->sites[0]), "it speaks a newer protocol, 2,");
    sim_free(world);
}

/* To the site that its header does not name as the writer, with a true checksum. */
static void deliver_sealed(sim_world *world, uint8_t *bytes, size_t size)
{
    seal(bytes, size);
    size_t to = dt_load_be64(bytes + 16) == world->sites[0].options.writer;
    deliver(&world->sites[to], world->sites[!to].address, bytes, size);
}

static void check_restarts_the_same(sim_site *site)
{
    uint64_t digest = flat_digest(site, DTDB_WHOLE_GROUND);
    sim_kill(site);
    sim_start(site);
    CHECK(flat_digest(site, DTDB_WHOLE_GROUND) == digest);
}

/* With a true checksum the mutations reach every parser. Whatever the sites then make of them must
 * still be a ground that loads from their disks. */
TEST(mutated_pdus_leave_a_ground_that_restarts_the_same)
{
    sim_world *world = tapped_world();
    for (int i = 0; i < 40000; i++) {
        size_t pick = dt_random_below(&world->random, tap.count), size = tap.sizes[pick];
        uint8_t bytes[DT_WIRE_MAX_BYTES];
        memcpy(bytes, tap.bytes[pick], size);
        for (int flips = 1 + i % 3; flips > 0; flips--) {
            size_t within = i % 2 && size > 100 ? 50 : size - 48;
            bytes[44 + dt_random_below(&world->random, within)] ^= 1U
                                                                   << dt_random(&world->random) % 8;
        }
        deliver_sealed(world, bytes, size);
        if (i % 500 == 0)
            sim_run(world, 20 * DT_MS);
    }
    check_restarts_the_same(&world->sites[0]);
    check_restarts_the_same(&world->sites[1]);
    sim_free(world);
}

static void seed_terrain_pdus(void)
{
    sim_free(tapped_world());
    for (size_t i = 0; i < tap.count; i++)
        fuzz_seed(tap.bytes[i], tap.sizes[i]);
}

/* The world has the tapped one's seed, so its sites have the same names. */
static bool try_terrain_pdu(const uint8_t *bytes, size_t size)
{
    uint8_t copy[DT_WIRE_MAX_BYTES];
    if (size < 48 || size > sizeof copy)
        return false;
    sim_world *world = sim_create(test_seed(), 2, SIM_STAR, flat_spec());
    sim_start_all(world);
    sim_run(world, 50 * DT_MS);
    deliver_sealed(world, memcpy(copy, bytes, size), size);
    sim_run(world, 50 * DT_MS);
    bool heard = true;
    for (sim_site *site = world->sites; site < world->sites + 2; site++) {
        heard &= strstr(sim_status(site), "\"from_strangers\":0,\"damaged\":0,") != NULL;
        check_restarts_the_same(site);
    }
    sim_free(world);
    return heard;
}

FUZZ(replication, seed_terrain_pdus, try_terrain_pdu)

/* ---- Costs and limits ---- */

static void scatter_events(sim_site *site, uint64_t first, uint64_t count)
{
    for (uint64_t key = first; key < first + count; key++)
        CHECK_OK(dig(site, key, (int)(key % 50), 0.125F));
}

static uint64_t bytes_sent(const sim_world *world)
{
    return world->sites[0].bytes_sent + world->sites[1].bytes_sent;
}

TEST(an_idle_link_is_cheap_and_repair_costs_only_the_difference)
{
    sim_world *world = flat_world(2, SIM_MESH);
    world->sites[1].side = 1;
    scatter_events(&world->sites[0], 1, 5000);
    world->sites[1].side = 0;
    flat_agree(world, 5 * DT_SECOND);
    sim_run(world, 2 * DT_SECOND);

    uint64_t before = bytes_sent(world);
    sim_run(world, 10 * DT_SECOND);
    CHECK((bytes_sent(world) - before) / 10 < 500);

    world->sites[1].side = 1;
    scatter_events(&world->sites[0], 6000, 1);
    world->sites[1].side = 0;
    before = bytes_sent(world);
    flat_agree(world, DT_SECOND);
    CHECK(bytes_sent(world) - before < 5000); /* a list of the 10,000 items alone takes 160,000 */
    sim_free(world);
}

TEST(repair_keeps_to_its_pace)
{
    sim_world *world = sim_create(test_seed(), 2, SIM_MESH, flat_spec());
    world->sites[1].options.repair_bytes_per_second = 50000;
    sim_start(&world->sites[0]);
    scatter_events(&world->sites[0], 1, 2000);
    sim_run(world, DT_SECOND);
    uint64_t before = world->sites[0].bytes_sent;
    sim_start(&world->sites[1]);
    double seconds = (double)flat_agree(world, 60 * DT_SECOND) / 1e9;
    CHECK_NEAR((double)(world->sites[0].bytes_sent - before) / seconds, 50000, 5000);
    sim_free(world);
}

TEST(a_late_joiner_catches_up_from_a_site_that_serves_far_slower_than_it_asks)
{
    sim_world *world = sim_create(test_seed(), 2, SIM_MESH, flat_spec());
    world->sites[0].options.repair_bytes_per_second = 10000;
    sim_start(&world->sites[0]);
    scatter_events(&world->sites[0], 1, 1000);
    sim_run(world, DT_SECOND);
    sim_start(&world->sites[1]);
    flat_agree(world, 60 * DT_SECOND); /* 2,000 items of about 100 bytes, with their lists */
    sim_free(world);
}

TEST(a_site_too_full_for_a_repair_says_so_and_recovers_when_there_is_room)
{
    sim_world *world = sim_create(test_seed(), 2, SIM_MESH, flat_spec());
    sim_site *roomy = &world->sites[0], *small = &world->sites[1];
    small->spec.max_tiles = 4;
    sim_start_all(world);
    for (int i = 0; i < 6; i++)
        CHECK_OK(flat_edit(roomy, HEAT, DTDB_SET, 5 + i % 3 * 16, 5 + i / 3 * 16, 9));
    sim_run(world, 2 * DT_SECOND);
    CHECK_CONTAINS(small->last_note, "diverged");
    CHECK_CONTAINS(sim_status(small), "max_tiles");
    CHECK_CONTAINS(sim_status(roomy), "\"state\":\"diverged\"");
    uint64_t before = roomy->bytes_sent;
    sim_run(world, 20 * DT_SECOND);
    CHECK((roomy->bytes_sent - before) / 20 < 500);

    for (int i = 0; i < 3; i++)
        CHECK_OK(flat_edit(roomy, HEAT, DTDB_REVERT, 5 + i * 16, 5, 0));
    flat_agree(world, 10 * DT_SECOND);
    sim_run(world, 6 * DT_SECOND);
    CHECK_CONTAINS(sim_status(small), "\"diverged\":null");
    sim_free(world);
}
