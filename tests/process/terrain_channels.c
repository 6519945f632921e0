/* The terrain service's channels, through a real daemon. */
#include "support/daemon.h"
#include "support/fuzz.h"

#include "services/channel/ground_protocol.h"
#include "services/channel/update_codec.h"
#include "services/client/connection.h"
#include "services/ground/ground.h"
#include "util/hash.h"
#include "util/rect.h"
#include "util/thread.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static test_daemon running(const char *settings)
{
    test_daemon d = daemon_configure("d", "%s", settings);
    daemon_start(&d);
    return d;
}

TEST(the_query_channel_gives_the_bits_of_a_direct_read_in_any_layout)
{
    test_daemon d = running("");
    dt_terrain *terrain = daemon_log_on(&d, "test");
    CHECK_OK(add_to_square(terrain, 10, 10, 20, 1.5F, NULL));

    enum {
        ROWS = 9,
        COLUMNS = 14,
        SAMPLES = ROWS * COLUMNS
    };
    const dtdb_area area = {{{8.3, 9.1}, {33, 7}, {31.5, 40}, {-2, 28}}, ROWS, COLUMNS};
    struct {
        float vertices[SAMPLES][3], normals[SAMPLES][3], textures[SAMPLES][2], loose[SAMPLES];
    } got[2] = {0};
    dtdb_output outputs[2][2];
    for (int i = 0; i < 2; i++) {
        outputs[i][0] = dtdb_output_interlaced(0, got[i].vertices, got[i].normals, got[i].textures);
        outputs[i][0].origin = (dt_point){5, 5};
        outputs[i][1] = (dtdb_output){.layer = LAYER_LOOSE, .z = got[i].loose};
    }
    CHECK_REFUSED(dt_terrain_query_read(terrain, &test_error), DT_INVALID, "assert one first");
    CHECK_OK(dt_terrain_query_assert(terrain, &area, outputs[0], 2, &test_error));
    CHECK_OK(add_to_square(terrain, 200, 200, 1, 1, NULL)); /* other work, in between */
    CHECK_OK(dt_terrain_query_wait(terrain, &test_error));
    CHECK_STATUS(dt_terrain_query_read(terrain, &test_error), DT_OUTSIDE);
    CHECK_STATUS(dtdb_query(dt_terrain_ground(terrain), &area, outputs[1], 2, NULL), DT_OUTSIDE);
    CHECK(dt_hash_bytes(0, &got[0], sizeof got[0]) == dt_hash_bytes(0, &got[1], sizeof got[1]));
    CHECK_NEAR(got[0].vertices[4 * COLUMNS + 7][2], 1.5, 0);
    dt_terrain_log_off(terrain);
}

TEST(nan_infinity_and_absurd_sizes_from_a_client_are_refused)
{
    test_daemon d = running("");
    dt_terrain *terrain = daemon_log_on(&d, "test");
    uint64_t before = digest_of(terrain);
    CHECK_STATUS(add_to_square(terrain, 1, 1, 2, NAN, NULL), DT_INVALID);
    CHECK_STATUS(add_to_square(terrain, 1, 1, 2, -INFINITY, NULL), DT_INVALID);
    CHECK_STATUS(add_to_square(terrain, 1, 1, 2, 1e30F, NULL), DT_INVALID);
    CHECK_STATUS(add_to_square(terrain, 900, 900, 2, 1, NULL), DT_OUTSIDE);

    float value = 1;
    dtdb_patch patches[] = {{0, DTDB_ADD, {1, 1, 1, 1}, .constant = 1},
                            {0, DTDB_ADD, {0, 0, UINT32_MAX, UINT32_MAX}, .values = &value}};
    dtdb_update update = {.patches = patches, .patch_count = 2};
    CHECK_REFUSED(dt_terrain_write(terrain, &update, NULL, &test_error), DT_FULL, "channel_bytes");
    patches[1] = (dtdb_patch){99, DTDB_ADD, {1, 1, 1, 1}, .constant = 1};
    CHECK(dt_terrain_write(terrain, &update, NULL, &test_error) != DT_OK);

    dtdb_output output = {.z = &value};
    dtdb_area area = dtdb_area_upright((dt_rect){0, 0, 1, 1}, UINT32_MAX, UINT32_MAX);
    CHECK_REFUSED(dt_terrain_query(terrain, &area, &output, 1, &test_error), DT_FULL,
                  "channel_bytes");
    area = dtdb_area_upright((dt_rect){NAN, 0, 1, 1}, 1, 1);
    CHECK_STATUS(dt_terrain_query(terrain, &area, &output, 1, &test_error), DT_INVALID);
    CHECK(digest_of(terrain) == before);
    dt_terrain_log_off(terrain);
}

static void put_a_fair_request(dt_buffer *body, uint32_t type, uint64_t *random)
{
    const float values[9] = {1, 2, 3};
    const uint8_t mask[9] = {1, 0, 1};
    const dtdb_area area = {{{1, 1}, {9, 2}, {8, 8}, {0, 7}}, 3, 3};
    const dtdb_patch patches[] = {{0, DTDB_ADD, {3, 3, 3, 3}, .values = values, .mask = mask},
                                  {LAYER_SOIL, DTDB_SET, .area = area, .values = values}};
    const dtdb_record record = {2000, 1, .size = 4};
    if (type == DT_ASK_QUERY) {
        dt_put(body, &(dt_query_head){area, 1}, sizeof(dt_query_head));
        dt_put(body, &(dt_query_output){.planes = 0xFF}, sizeof(dt_query_output));
    } else if (type == DT_ASK_WRITE) {
        dt_put_u64(body, dt_random(random));
        dt_put(body, (const uint8_t[17]){0}, 17);
        dt_update_put(body, &(dtdb_update){patches, 2, &record, 1, 0}, false);
    } else {
        dt_put_string(body, "name");
    }
}

TEST(the_daemon_outlives_mutated_requests)
{
    test_daemon d = running("");
    dt_terrain *terrain = daemon_log_on(&d, "test");
    dt_client *client = dt_terrain_client(terrain);
    uint64_t random = test_seed();
    size_t accepted = 0;
    for (int i = 0; i < 4000; i++) {
        uint32_t type =
            i % 4 ? DT_ASK_QUERY + (uint32_t)i % 2 : dt_random_below(&random, DT_ASK_RESET);
        dt_channel channel = i % 16 ? DT_UPDATE : dt_random_below(&random, DT_CHANNELS);
        dt_buffer body;
        CHECK_OK(dt_connection_begin(client, channel, &body, &test_error));
        put_a_fair_request(&body, type, &random);
        body.data[dt_random_below(&random, body.size)] ^= 1U << dt_random_below(&random, 8);
        body.size = i % 50 ? body.size : dt_random(&random) >> dt_random_below(&random, 64);
        dt_status status = dt_connection_finish(client, channel, type, &body, NULL, &test_error);
        CHECK(status != DT_GONE && status != DT_TIMEOUT);
        accepted += status == DT_OK;
    }
    CHECK(accepted > 1000 && accepted < 3900);
    dt_terrain_log_off(terrain);
    CHECK_EQ(stop(d.pid, SIGTERM), 0);
}

static dt_terrain *fuzzed;

/* In a thread of this process, where the fuzzer sees what it does. */
static void *serve(void *unused)
{
    const dt_ground_kind kind = {.service = {"terrainServ", "", "TSERV_CONFIG_FILE", "tservHz"},
                                 .wire_service = 1,
                                 .state_folder = "state",
                                 .pace_setting = "repairBytesPerSecond",
                                 .bytes_per_second =
                                     dt_replica_options_default().repair_bytes_per_second};
    char name[] = "terrainServ", path[] = "d/tserv.cfg";
    CHECK_EQ(dt_ground_main(&kind, 2, (char *[]){name, path, NULL}), 0);
    return unused;
}

static void seed_requests(void)
{
    test_daemon d = daemon_configure("d", "stateFolder none");
    pthread_t thread;
    CHECK_OK(dt_thread_start(&thread, serve, NULL, &test_error));
    CHECK(pthread_detach(thread) == 0);
    fuzzed = daemon_log_on(&d, "fuzz");
    uint64_t random = test_seed();
    const uint8_t types[] = {DT_ASK_QUERY, DT_ASK_WRITE, DT_ASK_ROLE_CLAIM, DT_ASK_ROLE_RELEASE};
    for (size_t i = 0; i < DT_COUNT(types); i++) {
        dt_buffer body = {0};
        put_a_fair_request(&body, types[i], &random);
        fuzz_seed_of_kind(types[i], body.data, body.size);
        dt_buffer_free(&body);
    }
}

static dt_status ask(uint32_t type, const uint8_t *bytes, size_t size)
{
    dt_client *client = dt_terrain_client(fuzzed);
    dt_buffer body;
    CHECK_OK(dt_connection_begin(client, DT_UPDATE, &body, &test_error));
    dt_put(&body, bytes, size);
    return dt_connection_finish(client, DT_UPDATE, type, &body, NULL, &test_error);
}

/* Saving and restoring are left out, since they would name any file on the machine. */
static bool try_request(const uint8_t *bytes, size_t size)
{
    if (size == 0 || bytes[0] >= DT_ASK_SAVE)
        return false;
    dt_status status = ask(bytes[0], bytes + 1, size - 1);
    CHECK(status != DT_GONE && status != DT_TIMEOUT);
    if (status == DT_OK && bytes[0] == DT_ASK_WRITE)
        CHECK_OK(ask(DT_ASK_RESET, &(uint8_t){false}, 1));
    return status == DT_OK;
}

FUZZ(requests, seed_requests, try_request)

TEST(a_request_id_and_an_event_key_each_count_once)
{
    test_daemon d = running("");
    dt_terrain *terrain = daemon_log_on(&d, "test");
    dt_write by_id = {0};
    for (int i = 0; i < 2; i++) {
        dt_write by_event = {.event_key = 42};
        CHECK_OK(add_to_square(terrain, 5, 5, 1, 1, &by_id));
        CHECK_OK(add_to_square(terrain, 5, 5, 1, 10, &by_event));
        CHECK(by_id.repeated == (i == 1) && by_event.repeated == (i == 1));
    }
    CHECK_NEAR(elevation_at(terrain, 5, 5), 11, 0);
    dt_terrain_log_off(terrain);
}

TEST(a_conditional_write_is_refused_once_another_client_has_written_there)
{
    test_daemon d = running("");
    dt_terrain *first = daemon_log_on(&d, "first"), *second = daemon_log_on(&d, "second");
    float value;
    dtdb_patch patch = {0, DTDB_ADD, {5, 5, 1, 1}, .constant = 1};
    dtdb_update update = {.patches = &patch, .patch_count = 1};
    dtdb_window_output read = {0, DTDB_VALUE, patch.window, &value};
    CHECK_OK(dtdb_window_read(dt_terrain_ground(first), &read, 1, &update.unchanged_since, NULL));
    CHECK_OK(add_to_square(second, 100, 100, 1, 1, NULL));
    CHECK_OK(dt_terrain_write(first, &update, NULL, &test_error));
    CHECK_OK(dtdb_window_read(dt_terrain_ground(first), &read, 1, &update.unchanged_since, NULL));
    CHECK_OK(add_to_square(second, 6, 6, 1, 1, NULL));
    CHECK_STATUS(dt_terrain_write(first, &update, NULL, &test_error), DT_CONFLICT);
    dt_terrain_log_off(first);
    dt_terrain_log_off(second);
}

static dt_hey_you next_hey_you(dt_terrain *terrain)
{
    dt_hey_you hey_you;
    dt_client *client = dt_terrain_client(terrain);
    dt_status status;
    while ((status = dt_terrain_hey_you(terrain, &hey_you, &test_error)) == DT_END)
        CHECK_OK(dt_client_wait(&client, 1, 20000, &test_error));
    CHECK_OK(status);
    return hey_you;
}

TEST(a_hey_you_names_the_area_wakes_a_poll_and_tells_the_author_that_it_is_its_own)
{
    test_daemon d = running("");
    dt_terrain *writer = daemon_log_on(&d, "writer"), *reader = daemon_log_on(&d, "reader");
    CHECK_OK(dt_terrain_subscribe(writer, true, &test_error));
    CHECK_OK(dt_terrain_subscribe(reader, true, &test_error));
    CHECK_OK(add_to_square(writer, 14, 30, 4, 1, NULL));
    CHECK_EQ(poll(&(struct pollfd){dt_client_fd(dt_terrain_client(reader)), POLLIN, 0}, 1, 20000),
             1);

    dt_hey_you heard = next_hey_you(reader);
    CHECK(heard.kind == DT_HEY_LAYER && heard.layer == DTDB_ELEVATION && !heard.own);
    CHECK(heard.area.x0 == 13 && heard.area.y0 == 29 && heard.area.x1 == 18 && heard.area.y1 == 34);
    CHECK_STATUS(dt_terrain_hey_you(reader, &heard, &test_error), DT_END);
    CHECK(next_hey_you(writer).own);

    dtdb_record mine = {2000, 9, .box = {40, 40, 41, 41}};
    dtdb_update update = {.records = &mine, .record_count = 1};
    CHECK_OK(dt_terrain_write(writer, &update, NULL, &test_error));
    mine = (dtdb_record){2000, 9, .deleted = true};
    CHECK_OK(dt_terrain_write(writer, &update, NULL, &test_error));
    for (int i = 0; i < 2; i++) {
        heard = next_hey_you(reader);
        CHECK(heard.kind == DT_HEY_RECORD && heard.record_key == 9 && heard.area.x1 == 41);
    }
    dt_terrain_log_off(writer);
    dt_terrain_log_off(reader);
}

TEST(a_reader_that_falls_behind_hears_of_every_change_in_larger_areas)
{
    test_daemon d = running("");
    dt_terrain *writer = daemon_log_on(&d, "writer"), *reader = daemon_log_on(&d, "reader");
    CHECK_OK(dt_terrain_subscribe(reader, true, &test_error));
    enum {
        SIDE = 80
    };
    for (int i = 0; i < SIDE * SIDE; i++)
        CHECK_OK(add_to_square(writer, 3 * (i % SIDE), 3 * (i / SIDE), 1, 1, NULL));
    CHECK_CONTAINS(daemon_status(writer), "\"behind\":true");

    static bool told[SIDE * SIDE];
    int untold = SIDE * SIDE, hey_yous = 0;
    for (; untold > 0; hey_yous++) {
        dt_rect area = next_hey_you(reader).area;
        for (int i = 0; i < SIDE * SIDE; i++) {
            int row = i / SIDE;
            bool covered = dt_rect_holds(area, (dt_point){3 * (i % SIDE), 3 * row});
            untold -= covered && !told[i];
            told[i] |= covered;
        }
    }
    CHECK(hey_yous < SIDE * SIDE);
    dt_terrain_log_off(writer);
    dt_terrain_log_off(reader);
}

TEST(one_wait_covers_several_services)
{
    test_daemon d[2] = {daemon_configure("a", " "), daemon_configure("b", " ")};
    dt_terrain *terrains[2];
    dt_client *clients[2];
    for (int i = 0; i < 2; i++) {
        daemon_start(&d[i]);
        terrains[i] = daemon_log_on(&d[i], "waiter");
        clients[i] = dt_terrain_client(terrains[i]);
        CHECK_OK(dt_terrain_subscribe(terrains[i], true, &test_error));
    }
    CHECK_STATUS(dt_client_wait(clients, 2, 20, NULL), DT_TIMEOUT);
    pid_t writer = spawn("activeClient --terrain-key %d >/dev/null", d[1].key);
    CHECK_OK(dt_client_wait(clients, 2, 30000, &test_error));
    CHECK_EQ(next_hey_you(terrains[1]).layer, DTDB_ELEVATION);
    CHECK_EQ(stop(writer, 0), 0);
    stop(d[0].pid, SIGKILL);
    CHECK_REFUSED(dt_client_wait(clients, 1, 30000, &test_error), DT_GONE, "service gone");
    dt_terrain_log_off(terrains[0]);
    dt_terrain_log_off(terrains[1]);
}

static bool holds(dt_terrain *terrain)
{
    bool held;
    CHECK_OK(dt_terrain_role_claim(terrain, "soil", &held, &test_error));
    return held;
}

TEST(a_role_passes_to_the_next_client_when_its_holder_releases_it_or_is_killed)
{
    test_daemon d = running("");
    pid_t holder = fork();
    if (holder == 0) {
        CHECK(holds(daemon_log_on(&d, "holder")));
        write_text("holding", "yes");
        pause();
    }
    EVENTUALLY(30, file_exists("holding"));
    dt_terrain *second = daemon_log_on(&d, "second"), *third = daemon_log_on(&d, "third");
    CHECK(!holds(second) && !holds(third));
    stop(holder, SIGKILL);
    CHECK_EQ(next_hey_you(second).kind, DT_HEY_ROLE);
    CHECK(holds(second) && !holds(third));
    CHECK_OK(dt_terrain_role_release(second, "soil", &test_error));
    CHECK(holds(third) && !holds(second));
    dt_terrain_log_off(second);
    dt_terrain_log_off(third);
}

TEST(a_client_past_max_clients_is_told_the_setting_and_counters_have_a_limit)
{
    test_daemon d = running("maxClients 1");
    dt_terrain *only = daemon_log_on(&d, "only\"<b>"), *second;
    dt_logon logon = dt_logon_default("second");
    logon.key = d.key;
    CHECK_REFUSED(dt_terrain_log_on(&logon, &second, &test_error), DT_FULL, "raise maxClients");

    for (int i = 0; i < 70; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d", i);
        CHECK_OK(dt_client_count(dt_terrain_client(only), name, 2, &test_error));
    }
    CHECK_CONTAINS(daemon_status(only), "\"name\":\"only\\\"<b>\"");
    CHECK_CONTAINS(daemon_status(only), "\"c63\":2,\"others\":12}");
    dt_terrain_log_off(only);
    CHECK_OK(dt_terrain_log_on(&logon, &second, &test_error));
    dt_terrain_log_off(second);
}

/* Each update adds the same to every post of four tiles, in two layers. So any window of them is
 * level, and each tile by itself is level to any reader. */
static _Noreturn void write_and_watch(const test_daemon *d, int number, int edits)
{
    dt_terrain *terrain = daemon_log_on(d, "one of 64");
    const dtdb *ground = dt_terrain_ground(terrain);
    const dtdb_window four = {16, 16, 32, 32};
    float offset = (float)((number + 1) * DTDB_UNIT), window[2][32 * 32], inside[15 * 15];
    dtdb_patch patches[] = {{0, DTDB_ADD, four, .constant = offset},
                            {LAYER_LOOSE, DTDB_ADD, four, .constant = offset}};
    dtdb_window_output both[] = {{0, DTDB_VALUE, four, window[0]},
                                 {LAYER_LOOSE, DTDB_VALUE, four, window[1]}};
    dtdb_area one_tile = dtdb_area_upright((dt_rect){16.5, 16.5, 30.5, 30.5}, 15, 15);
    dtdb_area all = dtdb_area_upright((dt_rect){16, 16, 47, 47}, 32, 32);
    for (int edit = 0; edit < edits; edit++) {
        CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){.patches = patches, .patch_count = 2},
                                  NULL, &test_error));
        for (int look = 0; look < 20; look++) {
            CHECK_OK(dtdb_query(ground, &one_tile, &(dtdb_output){.z = inside}, 1, &test_error));
            for (size_t i = 0; i < DT_COUNT(inside); i++)
                CHECK(inside[i] == inside[0]);
            CHECK_OK(dtdb_window_read(ground, both, 2, NULL, &test_error));
            for (size_t i = 0; i < DT_COUNT(window[0]); i++)
                CHECK(window[0][i] == window[0][0] && window[1][i] == window[0][0]);
        }
        CHECK_OK(dt_terrain_query(terrain, &all, &(dtdb_output){.z = window[0]}, 1, &test_error));
        for (size_t i = 0; i < DT_COUNT(window[0]); i++)
            CHECK(window[0][i] == window[0][0]);
    }
    dt_terrain_log_off(terrain);
    _exit(0);
}

TEST(sixty_four_clients_see_no_torn_tile_and_their_edits_sum_exactly)
{
    enum {
        CLIENTS = 64,
        EDITS = 100
    };
    test_daemon d = running("");
    pid_t clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        if ((clients[i] = fork()) == 0)
            write_and_watch(&d, i, EDITS);
    for (int i = 0; i < CLIENTS; i++)
        CHECK_EQ(stop(clients[i], 0), 0);
    dt_terrain *terrain = daemon_log_on(&d, "test");
    CHECK_NEAR(elevation_at(terrain, 40, 20), EDITS * CLIENTS * (CLIENTS + 1) / 2.0 * DTDB_UNIT, 0);
    dt_terrain_log_off(terrain);
}
