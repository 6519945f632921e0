#include "services/replica/draft.h"

#include "services/channel/block.h"
#include "util/clock.h"
#include "util/rect.h"

#include <stdlib.h>

typedef struct drafter {
    const dt_ledger *ledger;
    const dtdb_layer *layers;
    uint64_t writer, stamp;
    dt_buffer *batch;
} drafter;

static dt_head label_head(const dt_author *author, uint64_t writer)
{
    bool is_event = author->event_key != 0;
    return (dt_head){DT_ITEM_LABEL, writer,
                     .name = {is_event ? author->event_key : author->request_id, is_event}};
}

/* An event is known by its own item: its label may have come ahead of it from a site now gone. */
bool dt_draft_is_repeat(const dt_ledger *ledger, const dt_author *author)
{
    dt_head head = author->event_key ? (dt_head){DT_ITEM_EVENT, .name = {author->event_key}}
                                     : label_head(author, 0);
    return dt_store_find(&ledger->store, dt_head_key(&head)) != NULL;
}

static size_t begin_item(const drafter *draft, const dt_head *head)
{
    size_t begun = dt_batch_begin_item(draft->batch);
    dt_head_put(draft->batch, head);
    return begun;
}

static bool is_additive(const drafter *draft, const dtdb_tile_edit *tile)
{
    return draft->layers[tile->id.layer].merge == DTDB_ADDITIVE;
}

static dt_status draft_event(const drafter *draft, const dtdb_edits *edits, uint64_t key,
                             dt_error *error)
{
    size_t begun = begin_item(draft, &(dt_head){DT_ITEM_EVENT, draft->writer, .name = {key}});
    for (size_t i = 0; i < edits->tile_count; i++)
        if (is_additive(draft, &edits->tiles[i]))
            dt_offsets_put(draft->batch, &edits->tiles[i]);
    dt_batch_end_item(draft->batch, begun);
    if (draft->batch->size - begun > DT_MAX_ITEM_BYTES)
        return dt_fail(error, DT_FULL,
                       "an update under an event key may take %zu bytes once compressed, and this "
                       "one takes %zu; split it under several keys",
                       DT_MAX_ITEM_BYTES, draft->batch->size - begun);
    return DT_OK;
}

/* A tile's edit, to be sorted by its place and then its layer. */
typedef struct placed_edit {
    uint64_t place;
    const dtdb_tile_edit *tile;
} placed_edit;

static int compare_places(const void *a, const void *b)
{
    const placed_edit *left = a, *right = b;
    if (left->place != right->place)
        return left->place < right->place ? -1 : 1;
    return left->tile->id.layer < right->tile->id.layer ? -1 : 1;
}

static void draft_step(const drafter *draft, const placed_edit *layers, size_t count)
{
    dtdb_tile_id id = layers[0].tile->id;
    dt_head head = {DT_ITEM_STEP, draft->writer, 1, {id.x, id.y}};
    const dt_item *before = dt_store_find(&draft->ledger->store, dt_head_key(&head));
    if (before)
        head.version = dt_item_open(before, NULL).version + 1;
    size_t begun = begin_item(draft, &head);
    for (size_t i = 0; i < count; i++)
        dt_offsets_put(draft->batch, layers[i].tile);
    dt_batch_end_item(draft->batch, begun);
}

/* The edits laid over what the tile holds now. */
static void draft_field(const drafter *draft, const placed_edit *layers, size_t count)
{
    const dtdb *db = draft->ledger->db;
    dtdb_tile_id id = layers[0].tile->id;
    dt_head head = {DT_ITEM_FIELD, draft->writer, draft->stamp, {id.x, id.y}};
    bool held = dt_store_find(&draft->ledger->store, dt_head_key(&head)) != NULL;
    size_t begun = begin_item(draft, &head), next = 0;
    for (id.layer = 0; id.layer < dtdb_describe(db)->layer_count; id.layer++) {
        uint32_t words[DTDB_TILE_POSTS];
        memset(words, 0xFF, sizeof words);
        if (held)
            dtdb_tile_words(db, id, words);
        if (next < count && layers[next].tile->id.layer == id.layer) {
            const uint32_t *edited = layers[next++].tile->words;
            for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
                words[post] = edited[post] == DTDB_UNTOUCHED ? words[post] : edited[post];
        }
        dt_block_put(draft->batch, words, DTDB_UNWRITTEN);
    }
    dt_batch_end_item(draft->batch, begun);
}

/* One item for each tile, with all of its layers that merge in this way. */
static dt_status draft_by_tile(const drafter *draft, const dtdb_edits *edits, dtdb_merge merge,
                               void (*draft_tile)(const drafter *, const placed_edit *, size_t),
                               dt_error *error)
{
    placed_edit *sorted = malloc((edits->tile_count + 1) * sizeof *sorted);
    if (!sorted)
        return dt_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < edits->tile_count; i++) {
        const dtdb_tile_edit *tile = &edits->tiles[i];
        if (draft->layers[tile->id.layer].merge == merge)
            sorted[count++] = (placed_edit){(uint64_t)tile->id.y << 32 | tile->id.x, tile};
    }
    qsort(sorted, count, sizeof *sorted, compare_places);

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].place == sorted[first].place)
            end++;
        draft_tile(draft, sorted + first, end - first);
    }
    free(sorted);
    return DT_OK;
}

static void draft_writes(const drafter *draft, const dtdb_tile_edit *tile)
{
    dt_writes writes;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        bool written = tile->words[post] != DTDB_UNTOUCHED;
        writes.words[post] = tile->words[post];
        writes.stamps[post] = written ? draft->stamp : 0;
        writes.writers[post] = written ? draft->writer : 0;
    }
    dt_head head = {DT_ITEM_WRITES, .name = {tile->id.x, tile->id.y, tile->id.layer}};
    size_t begun = begin_item(draft, &head);
    dt_writes_put(draft->batch, &writes);
    dt_batch_end_item(draft->batch, begun);
}

/* Stamps rise from one record to the next, so that of two under one name the later stands. */
static void draft_records(const drafter *draft, const dtdb_edits *edits)
{
    for (size_t i = 0; i < edits->record_count; i++) {
        const dtdb_record *record = &edits->records[i];
        dt_head head = {
            DT_ITEM_RECORD, draft->writer, draft->stamp + i, {record->key, record->kind}};
        size_t begun = begin_item(draft, &head);
        dt_record_put(draft->batch, record);
        dt_batch_end_item(draft->batch, begun);
    }
}

/* An update of fading layers alone has none. */
static void draft_label(const drafter *draft, const dtdb_edits *edits, const dt_author *author,
                        dt_signature signature)
{
    const dtdb *db = draft->ledger->db;
    bool lasts = edits->record_count > 0 || (edits->tile_count == 0 && !signature.only_fading);
    dt_rect area = DT_NO_RECT;
    for (size_t i = 0; i < edits->tile_count; i++) {
        if (!draft->layers[edits->tiles[i].id.layer].fades) {
            area = dt_rect_union(area, dt_edit_area(db, &edits->tiles[i]));
            lasts = true;
        }
    }
    for (size_t i = 0; i < edits->record_count; i++) {
        dtdb_record record = edits->records[i];
        if (!record.deleted || dtdb_record_get(db, record.kind, record.key, &record) == DT_OK)
            area = dt_rect_union(area, record.box);
    }
    if (!lasts)
        return;

    uint64_t time_us = signature.time_us, highest = draft->ledger->highest_label_stamp;
    dt_label label = {time_us, time_us > highest ? time_us : highest + 1, area};
    memcpy(label.program, author->program, sizeof label.program);
    memcpy(label.cause, author->cause, sizeof label.cause);
    dt_head head = label_head(author, draft->writer);
    size_t begun = begin_item(draft, &head);
    dt_label_put(draft->batch, &label);
    dt_batch_end_item(draft->batch, begun);
}

dt_signature dt_signature_now(const dt_ledger *ledger, const dt_replica_options *options,
                              int64_t wall_ns)
{
    uint64_t time_us = wall_ns > 0 ? (uint64_t)(wall_ns / DT_US) : 0;
    uint64_t stamp = time_us > ledger->highest_stamp ? time_us : ledger->highest_stamp + 1;
    return (dt_signature){options->writer, time_us, stamp, options->is_field};
}

dt_status dt_draft(const dt_ledger *ledger, const dtdb_edits *edits, const dt_author *author,
                   dt_signature signature, dt_buffer *batch, dt_error *error)
{
    drafter draft = {
        .ledger = ledger,
        .layers = dtdb_describe(ledger->db)->layers,
        .writer = signature.writer,
        .stamp = signature.stamp,
        .batch = batch,
    };
    dt_buffer_clear(batch);
    DT_TRY(author->event_key ? draft_event(&draft, edits, author->event_key, error)
                             : draft_by_tile(&draft, edits, DTDB_ADDITIVE, draft_step, error));
    if (signature.is_field)
        DT_TRY(draft_by_tile(&draft, edits, DTDB_LATEST, draft_field, error));
    for (size_t i = 0; i < edits->tile_count && !signature.is_field; i++)
        if (!is_additive(&draft, &edits->tiles[i]))
            draft_writes(&draft, &edits->tiles[i]);
    draft_records(&draft, edits);
    draft_label(&draft, edits, author, signature);
    return batch->failed ? dt_fail_memory(error) : DT_OK;
}
