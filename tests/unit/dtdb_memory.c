/* Memory that others share: attaching to it, and reading it while it is written. */
#include "dtdb/database.h"
#include "support/ground.h"
#include "util/hash.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct shared {
    char *memory;
    size_t bytes;
    dtdb *writer, *view;
    atomic_bool stop;
    atomic_ulong updates;
} shared;

static void share(shared *s, uint32_t max_tiles)
{
    dtdb_layer layers[] = {{"elevation", .detail_spacing_m = 0.25, 2, 2, (float[]){0, 0, 0, 0}},
                           {.name = "loose"},
                           {"heat", .merge = DTDB_LATEST}};
    dtdb_spec spec = ground_spec((dt_rect){0, 0, 4000, 4000}, layers, 3);
    spec.max_tiles = max_tiles;
    spec.max_records = 64;
    *s = (shared){0};
    CHECK_OK(dtdb_spec_size(&spec, &s->bytes, &test_error));
    s->memory = aligned_alloc(64, s->bytes);
    CHECK(s->memory);
    memset(s->memory, 0, s->bytes);
    CHECK_OK(dtdb_create(&spec, s->memory, s->bytes, &s->writer, &test_error));
    CHECK_OK(dtdb_attach(s->memory, s->bytes, &s->view, &test_error));
}

static void unshare(shared *s)
{
    dtdb_close(s->view);
    dtdb_close(s->writer);
    free(s->memory);
}

TEST(a_copy_of_the_memory_at_another_address_reads_the_same_and_takes_no_writes)
{
    shared s;
    share(&s, 64);
    ground_edit(s.writer, (dt_rect){3, 3, 5, 5}, DTDB_ADD, 2);
    char *copy = aligned_alloc(64, s.bytes);
    CHECK(copy);
    memcpy(copy, s.memory, s.bytes);
    size_t bytes = s.bytes;
    unshare(&s);
    dtdb *view;
    CHECK_OK(dtdb_attach(copy, bytes, &view, &test_error));
    CHECK(ground_at(view, 0, 4, 4) == 2 && ground_at(view, 0, 5.125, 4) == 1);
    CHECK_TEXT(dtdb_describe(view)->layers[2].name, "heat");
    CHECK(dtdb_describe(view)->layers[2].detail_spacing_m == 0.25);
    CHECK_REFUSED(ground_patch(view, (dtdb_patch){0}), DT_INVALID, "read-only");
    dtdb_close(view);
    free(copy);
}

static bool pass_tile(void *context, dtdb_window tile)
{
    (void)context, (void)tile;
    return true;
}

TEST(short_foreign_or_damaged_memory_is_refused_or_read_within_its_bounds)
{
    shared s;
    share(&s, 64);
    ground_edit(s.writer, (dt_rect){3, 3, 5, 5}, DTDB_ADD, 2);
    dtdb *view;
    CHECK_REFUSED(dtdb_attach(s.memory, s.bytes - 1, &view, &test_error), DT_DAMAGED, "needs");
    CHECK_REFUSED(dtdb_attach(s.memory + 64, 640, &view, &test_error), DT_DAMAGED, "no terrain");
    s.writer->header->format++;
    CHECK_REFUSED(dtdb_attach(s.memory, s.bytes, &view, &test_error), DT_UNSUPPORTED, "format 2");
    s.writer->header->format--;

    /* All but the version, without which a read waits for the writer. */
    uint64_t random = test_seed();
    int refused = 0;
    for (int round = 0; round < 20000; round++) {
        size_t at = dt_random_below(&random, sizeof(dtdb_header) + 3 * sizeof(dtdb_stored_layer));
        char was = s.memory[at];
        s.memory[at] = (char)dt_random(&random);
        if (dtdb_attach(s.memory, s.bytes, &view, NULL) != DT_OK) {
            refused++;
        } else {
            dt_rect extent = dtdb_describe(view)->extent;
            float values[25];
            dtdb_area area = dtdb_area_upright(extent, 5, 5);
            for (dtdb_layer_id layer = 0; layer < dtdb_describe(view)->layer_count; layer++) {
                CHECK_OK(
                    dtdb_query(view, &area, &(dtdb_output){layer, .z = values}, 1, &test_error));
                CHECK_OK(dtdb_tiles(view, layer, pass_tile, NULL));
            }
            dtdb_close(view);
        }
        s.memory[at] = was;
    }
    CHECK(refused > 1000);
    unshare(&s);
}

TEST(a_bad_spec_is_refused_with_its_cause)
{
    static const float posts[] = {1, 2, NAN, 4};
    const struct {
        dtdb_layer layer;
        const char *words;
    } cases[] = {{{.name = ""}, "needs a name"},
                 {{.name = "Elevation"}, "both named"},
                 {{"a", .fades = true}, "may fade"},
                 {{"a", .detail_spacing_m = -1}, "detail_spacing"},
                 {{"a", .detail_spacing_m = 1e-9}, "detail_spacing"},
                 {{"a", .constant = -3.4e38f}, "out of range"},
                 {{"a", .columns = 1, 4, posts}, "at least 2 by 2"},
                 {{"a", .columns = 2, 2, posts}, "post 2 is nan"}};
    dtdb *db;
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dtdb_layer layers[] = {{.name = "elevation"}, cases[i].layer};
        dtdb_spec spec = ground_spec((dt_rect){0, 0, 8, 8}, layers, 2);
        CHECK_REFUSED(dtdb_create(&spec, NULL, 0, &db, &test_error), DT_INVALID, cases[i].words);
        spec.extent.x1 = i % 2 ? NAN : 0;
        CHECK_REFUSED(dtdb_create(&spec, NULL, 0, &db, &test_error), DT_INVALID, "extent");
    }
}

TEST(the_most_layers_keep_their_tiles_apart)
{
    static dtdb_layer layers[DTDB_MAX_LAYERS];
    for (int i = 0; i < DTDB_MAX_LAYERS; i++)
        snprintf(layers[i].name, DTDB_NAME_BYTES, "%d", i);
    dtdb *db = ground_create(ground_spec((dt_rect){0, 0, 8, 8}, layers, DTDB_MAX_LAYERS));
    for (dtdb_layer_id i = 0; i < DTDB_MAX_LAYERS; i++)
        CHECK_OK(
            ground_patch(db, (dtdb_patch){i, DTDB_SET, {1, 1, 1, 1}, .constant = (float)i + 1}));
    for (dtdb_layer_id i = 0; i < DTDB_MAX_LAYERS; i++)
        CHECK(ground_at(db, i, 1, 1) == (float)i + 1);
    dtdb_clear(db);
    CHECK(dtdb_usage_now(db).tiles == 0 && ground_at(db, 300, 1, 1) == 0);
    dtdb_close(db);
}

TEST(a_writer_that_died_within_a_tile_costs_its_readers_a_timeout_and_no_more)
{
    shared s;
    share(&s, 64);
    ground_edit(s.writer, (dt_rect){1, 1, 2, 2}, DTDB_ADD, 2);
    s.writer->store.heads[1].sequence++;
    float value;
    CHECK_STATUS(dtdb_point(s.view, 0, 1.5, 1.5, &value), DT_TIMEOUT);
    CHECK_OK(dtdb_point(s.view, 0, 100, 100, &value));
    dtdb_abandon(s.view);
    CHECK_STATUS(dtdb_point(s.view, 0, 1.5, 1.5, &value), DT_GONE);
    CHECK_STATUS(dtdb_point(s.view, 0, 100, 100, &value), DT_GONE);
    dtdb_area area = dtdb_area_upright((dt_rect){0}, 1, 1);
    CHECK_STATUS(dtdb_query(s.view, &area, &(dtdb_output){.z = &value}, 1, NULL), DT_GONE);
    unshare(&s);
}

/* ---- Races. The writer keeps a block of 2 by 2 tiles level, in two layers, at a height that it
 * keeps changing, to 0 as well. Meanwhile it makes and frees other tiles, so that the few there are
 * pass from chain to chain, and rewrites a record. ---- */

static const dtdb_window block = {16, 16, 32, 32};

static void *write_without_rest(void *context)
{
    shared *s = context;
    uint64_t random = test_seed();
    dtdb_window litter[300] = {0};
    while (!s->stop) {
        float height = (float)dt_random_below(&random, 4);
        dtdb_window *old = &litter[dt_random_below(&random, DT_COUNT(litter))];
        dtdb_window fresh = {16 * (int32_t)dt_random_below(&random, 900) + 3,
                             16 * (int32_t)dt_random_below(&random, 900) + 3, 1, 1};
        dtdb_patch patches[] = {{2, DTDB_REVERT, .window = *old},
                                {0, DTDB_SET, block, .constant = height},
                                {2, DTDB_SET, fresh, .constant = 99},
                                {1, DTDB_SET, block, .constant = -height}};
        dtdb_record record = {1, 1, .box = {height * 9, 0, height * 9, 0}, DTDB_RECORD_BYTES};
        memset(record.data, (int)height, DTDB_RECORD_BYTES);
        CHECK_OK(dtdb_apply(s->writer, &(dtdb_update){patches, 4, &record, 1, 0}, NULL));
        *old = fresh;
        s->updates++;
    }
    return NULL;
}

static void race(void (*read)(const dtdb *view))
{
    shared s;
    share(&s, 512);
    for (int i = 0; i < 100; i++)
        ground_edit(s.writer, (dt_rect){101 + 36 * i, 101, 102 + 36 * i, 102}, DTDB_ADD, 7);
    pthread_t writer;
    CHECK_EQ(pthread_create(&writer, NULL, write_without_rest, &s), 0);
    EVENTUALLY(20, s.updates > 0);
    for (int reads = 0; reads < 2000 || s.updates < 10000; reads++)
        read(s.view);
    s.stop = true;
    pthread_join(writer, NULL);
    unshare(&s);
}

static void read_points(const dtdb *view)
{
    for (int i = 0; i < 100; i++) {
        float height = ground_at(view, 0, 7.875, 7.875); /* a cell with a post in each tile */
        CHECK(height == 0 || height == 1 || height == 2 || height == 3);
        CHECK(ground_at(view, 0, 101.5 + 36 * i, 101.5) == 7);
    }
}

TEST(racing_point_reads_see_no_torn_cell_and_miss_no_lasting_tile)
{
    race(read_points);
}

static void read_areas(const dtdb *view)
{
    dtdb_area areas[] = {dtdb_area_upright((dt_rect){4, 4, 7.99, 7.99}, 300, 5),
                         {{{5, 4}, {7.9, 5}, {7, 7.9}, {4, 7}}, 30, 50}};
    for (int i = 0; i < 2; i++) {
        float heights[1500];
        CHECK_OK(dtdb_query(view, &areas[i], &(dtdb_output){.z = heights}, 1, &test_error));
        for (int j = 0; j < 1500; j++)
            CHECK(heights[j] == heights[0]);
    }
}

TEST(a_racing_area_query_sees_each_tile_in_one_state)
{
    race(read_areas);
}

static void read_windows(const dtdb *view)
{
    float elevation[32 * 32], loose[32 * 32];
    dtdb_window_output outputs[] = {{0, DTDB_VALUE, block, elevation},
                                    {1, DTDB_VALUE, block, loose}};
    CHECK_OK(dtdb_window_read(view, outputs, 2, NULL, &test_error));
    for (int i = 0; i < 32 * 32; i++)
        CHECK(elevation[i] == elevation[0] && loose[i] == -elevation[0]);
}

TEST(a_racing_window_read_sees_each_update_whole)
{
    race(read_windows);
}

static bool check_record(void *visits, const dtdb_record *record)
{
    CHECK(record->box.x0 == record->data[0] * 9 && record->data[255] == record->data[0]);
    ++*(int *)visits;
    return true;
}

static void read_records(const dtdb *view)
{
    int visits = 0;
    dtdb_record record;
    CHECK_OK(dtdb_records(view, 1, (dt_rect){0, 0, 30, 1}, check_record, &visits));
    CHECK_EQ(visits, 1);
    CHECK_OK(dtdb_record_get(view, 1, 1, &record));
    check_record(&visits, &record);
}

TEST(a_record_that_moves_under_a_racing_search_is_seen_once_and_whole)
{
    race(read_records);
}
