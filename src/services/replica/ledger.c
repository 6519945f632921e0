#include "services/replica/ledger.h"

#include "services/channel/block.h"
#include "util/rect.h"

#include <stdlib.h>

/* Scratch that one large change grew past this is given back. */
#define KEPT_TILES 4096

static dt_status malformed(dt_error *error)
{
    return dt_fail(error, DT_DAMAGED, "an item is malformed, or does not fit this terrain");
}

static dt_status keep(dt_ledger *ledger, dt_reader offered, uint64_t key, uint64_t print,
                      dt_reader bytes, dt_error *error)
{
    dt_staged *grown = dt_array_grow(ledger->staged, &ledger->staged_capacity,
                                     ledger->staged_count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    ledger->staged = grown;
    dt_item *item = bytes.failed || !bytes.at ? NULL : malloc(sizeof *item + bytes.left);
    if (!item)
        return dt_fail_memory(error);
    *item = (dt_item){key, print, (uint32_t)bytes.left};
    memcpy(item->bytes, bytes.at, bytes.left);

    dt_staged staged = {offered, item, item};
    if (!dt_store_swap(&ledger->store, key, &staged.replaced)) {
        free(item);
        return dt_fail_memory(error);
    }
    ledger->staged[ledger->staged_count++] = staged;
    return DT_OK;
}

static void note_stamp(dt_ledger *ledger, uint64_t stamp)
{
    if (stamp > ledger->highest_stamp)
        ledger->highest_stamp = stamp;
}

static dt_reader scratch_bytes(const dt_ledger *ledger)
{
    return (dt_reader){ledger->bytes.data, ledger->bytes.size, ledger->bytes.failed};
}

/* Adds each tile of a body, times `factor`, to the edits. */
static dt_status add_offsets(const dtdb *db, const dt_head *head, dt_reader body, uint32_t factor,
                             dtdb_edits *edits, dt_error *error)
{
    while (body.left > 0) {
        dtdb_tile_edit tile;
        dt_offsets_get(&body, db, &tile);
        if (body.failed || (head->kind != DT_ITEM_EVENT &&
                            (tile.id.x != head->name[0] || tile.id.y != head->name[1])))
            return malformed(error);
        dtdb_tile_edit *sum = dtdb_edits_tile(edits, db, tile.id);
        if (!sum)
            return dt_fail_memory(error);
        for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
            sum->words[post] += factor * tile.words[post];
    }
    return DT_OK;
}

/* An item on offer, and the state of it that the store holds. */
typedef struct offer {
    dt_reader whole, body, old_body;
    dt_head head, old_head;
    uint64_t key;
    bool has_old;
} offer;

static dt_status stage_step(dt_ledger *ledger, const offer *step, dt_error *error)
{
    if (step->head.version != step->old_head.version + 1) {
        ledger->missed_step = true;
        return DT_OK;
    }
    DT_TRY(add_offsets(ledger->db, &step->head, step->body, 1, &ledger->edits, error));

    dt_head head = step->head;
    head.kind = DT_ITEM_CONTRIBUTION;
    dt_buffer_clear(&ledger->bytes);
    dt_head_put(&ledger->bytes, &head);
    if (step->has_old) {
        dtdb_edits_clear(&ledger->sums);
        DT_TRY(add_offsets(ledger->db, &head, step->old_body, 1, &ledger->sums, error));
        DT_TRY(add_offsets(ledger->db, &head, step->body, 1, &ledger->sums, error));
        for (size_t i = 0; i < ledger->sums.tile_count; i++)
            dt_offsets_put(&ledger->bytes, &ledger->sums.tiles[i]);
    } else {
        dt_put(&ledger->bytes, step->body.at, step->body.left);
    }
    return keep(ledger, step->whole, step->key, dt_head_print(&head), scratch_bytes(ledger), error);
}

/* The one kind that merges post by post. */
static dt_status stage_writes(dt_ledger *ledger, offer *tile, dt_error *error)
{
    const uint64_t *name = tile->head.name;
    dtdb_tile_id id = {(dtdb_layer_id)name[2], (uint32_t)name[0], (uint32_t)name[1]};
    dt_writes offered, merged;
    dt_writes_get(&tile->body, &offered);
    if (!dt_reader_done(&tile->body) || (name[0] | name[1] | name[2]) > UINT32_MAX ||
        !dtdb_tile_is_valid(ledger->db, id) ||
        dtdb_describe(ledger->db)->layers[id.layer].merge != DTDB_LATEST)
        return malformed(error);
    if (tile->has_old)
        dt_writes_get(&tile->old_body, &merged);

    dtdb_tile_edit *edit = NULL;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        if (offered.stamps[post] == 0 ||
            (tile->has_old && !dt_supersedes(offered.stamps[post], offered.writers[post],
                                             merged.stamps[post], merged.writers[post])))
            continue;
        if (!edit && !(edit = dtdb_edits_tile(&ledger->edits, ledger->db, id)))
            return dt_fail_memory(error);
        edit->words[post] = merged.words[post] = offered.words[post];
        merged.stamps[post] = offered.stamps[post];
        merged.writers[post] = offered.writers[post];
        note_stamp(ledger, offered.stamps[post]);
    }
    if (!edit)
        return DT_OK;
    if (!tile->has_old)
        return keep(ledger, tile->whole, tile->key, dt_writes_print(&offered, tile->key),
                    tile->whole, error);
    dt_buffer_clear(&ledger->bytes);
    dt_head_put(&ledger->bytes, &tile->head);
    dt_writes_put(&ledger->bytes, &merged);
    return keep(ledger, tile->whole, tile->key, dt_writes_print(&merged, tile->key),
                scratch_bytes(ledger), error);
}

static dt_status stage_field(dt_ledger *ledger, offer *field, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(ledger->db);
    const uint64_t *name = field->head.name;
    for (dtdb_tile_id id = {0, (uint32_t)name[0], (uint32_t)name[1]}; id.layer < spec->layer_count;
         id.layer++) {
        if ((name[0] | name[1]) > UINT32_MAX || name[2] || !spec->layers[id.layer].fades ||
            !dtdb_tile_is_valid(ledger->db, id))
            return malformed(error);
        dtdb_tile_edit *edit = dtdb_edits_tile(&ledger->edits, ledger->db, id);
        if (!edit)
            return dt_fail_memory(error);
        dt_block_get(&field->body, edit->words, DTDB_UNWRITTEN);
        for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
            field->body.failed |= !dt_word_is_sound(edit->words[post]);
    }
    note_stamp(ledger, field->head.version);
    return dt_reader_done(&field->body) ? DT_OK : malformed(error);
}

static dt_status stage_record(dt_ledger *ledger, offer *item, dt_error *error)
{
    dtdb_record record = {.key = item->head.name[0], .kind = (uint32_t)item->head.name[1]};
    dt_record_get(&item->body, &record);
    if (!dt_reader_done(&item->body) || item->head.name[1] > UINT32_MAX || item->head.name[2] ||
        dtdb_record_check(&record, NULL) != DT_OK)
        return malformed(error);
    note_stamp(ledger, item->head.version);
    return dtdb_edits_add_record(&ledger->edits, &record) ? DT_OK : dt_fail_memory(error);
}

/* History and roles leave the ground alone. */
static dt_status check_labels(offer *item, dt_error *error)
{
    char label[DT_LABEL_BYTES];
    if (item->head.kind == DT_ITEM_HISTORY) {
        dt_get_u64(&item->body);
        dt_rect_get(&item->body);
        dt_get_string(&item->body, label, sizeof label);
    }
    dt_get_string(&item->body, label, sizeof label);
    return dt_reader_done(&item->body) ? DT_OK : malformed(error);
}

dt_status dt_ledger_stage(dt_ledger *ledger, dt_reader whole, dt_error *error)
{
    offer item = {.whole = whole, .body = whole};
    item.head = dt_head_get(&item.body);
    if (item.body.failed || whole.left > DT_MAX_ITEM_BYTES)
        return malformed(error);
    item.key = dt_head_key(&item.head);
    const dt_item *old = dt_store_find(&ledger->store, item.key);
    if (old) {
        item.has_old = true;
        item.old_head = dt_item_open(old, &item.old_body);
        if (item.old_head.kind !=
            (item.head.kind == DT_ITEM_STEP ? DT_ITEM_CONTRIBUTION : item.head.kind))
            return malformed(error);
    }
    if (item.head.kind == DT_ITEM_WRITES)
        return stage_writes(ledger, &item, error);
    if (old && !dt_supersedes(item.head.version, item.head.writer, item.old_head.version,
                              item.old_head.writer))
        return DT_OK;

    switch (item.head.kind) {
    case DT_ITEM_STEP:
        return stage_step(ledger, &item, error);
    case DT_ITEM_CONTRIBUTION:
    case DT_ITEM_EVENT:
        DT_TRY(add_offsets(ledger->db, &item.head, item.body, 1, &ledger->edits, error));
        DT_TRY(
            add_offsets(ledger->db, &item.head, item.old_body, UINT32_MAX, &ledger->edits, error));
        break;
    case DT_ITEM_FIELD:
        DT_TRY(stage_field(ledger, &item, error));
        break;
    case DT_ITEM_RECORD:
        DT_TRY(stage_record(ledger, &item, error));
        break;
    case DT_ITEM_HISTORY:
    case DT_ITEM_ROLE:
        DT_TRY(check_labels(&item, error));
        break;
    default:
        return malformed(error);
    }
    return keep(ledger, whole, item.key, dt_head_print(&item.head), whole, error);
}

dt_status dt_ledger_check_room(dt_ledger *ledger, dt_error *error)
{
    size_t most_changes = ledger->edits.tile_count + ledger->edits.record_count;
    dt_buffer_clear(&ledger->changes);
    if (!dt_buffer_reserve(&ledger->changes, most_changes * sizeof(dt_change)))
        return dt_fail_memory(error);
    return dtdb_check_room(ledger->db, &ledger->edits, error);
}

dt_rect dt_edit_area(const dtdb *db, const dtdb_tile_edit *tile)
{
    const dtdb_spec *spec = dtdb_describe(db);
    const dtdb_layer *layer = &spec->layers[tile->id.layer];
    uint32_t idle = layer->merge == DTDB_ADDITIVE ? 0 : DTDB_UNTOUCHED;
    unsigned columns = 0, rows = 0;
    for (unsigned row = 0; row < DTDB_TILE_SIDE; row++) {
        unsigned touched = 0;
        for (unsigned column = 0; column < DTDB_TILE_SIDE; column++)
            touched |= (unsigned)(tile->words[row * DTDB_TILE_SIDE + column] != idle) << column;
        columns |= touched;
        rows |= (unsigned)(touched != 0) << row;
    }
    if (rows == 0)
        return DT_NO_RECT;
    int west = __builtin_ctz(columns), south = __builtin_ctz(rows);
    dtdb_window window = {(int32_t)tile->id.x * DTDB_TILE_SIDE + west,
                          (int32_t)tile->id.y * DTDB_TILE_SIDE + south,
                          32 - __builtin_clz(columns) - west, 32 - __builtin_clz(rows) - south};
    dt_rect posts = dtdb_window_rect(db, tile->id.layer, window);
    return dt_rect_intersection(dt_rect_grown(posts, layer->detail_spacing_m), spec->extent);
}

/* Joins a tile's change to a recent one that it touches, so that a crater is one change a layer. */
static void list_tile(dt_buffer *changes, dt_change change)
{
    dt_change *listed = (dt_change *)changes->data;
    size_t count = changes->size / sizeof change;
    for (size_t i = count; i > 0 && count - i < 8; i--) {
        dt_change *near = &listed[i - 1];
        if (near->layer == change.layer &&
            !dt_rect_is_empty(dt_rect_intersection(near->area, change.area))) {
            near->area = dt_rect_union(near->area, change.area);
            return;
        }
    }
    dt_put(changes, &change, sizeof change);
}

const dt_change *dt_ledger_commit(dt_ledger *ledger, size_t *change_count)
{
    const dtdb_edits *edits = &ledger->edits;
    for (const dtdb_tile_edit *tile = edits->tiles; tile && tile < edits->tiles + edits->tile_count;
         tile++) {
        dt_change change = {.area = dt_edit_area(ledger->db, tile), .layer = tile->id.layer};
        if (!dt_rect_is_empty(change.area))
            list_tile(&ledger->changes, change);
    }
    for (size_t i = 0; i < edits->record_count; i++) {
        const dtdb_record *record = &edits->records[i];
        dt_change change = {record->deleted ? DT_NO_RECT : record->box, 0, record->kind,
                            record->key};
        dtdb_record before;
        if (dtdb_record_get(ledger->db, record->kind, record->key, &before) == DT_OK)
            change.area = dt_rect_union(change.area, before.box);
        if (!dt_rect_is_empty(change.area))
            dt_put(&ledger->changes, &change, sizeof change);
    }
    if (edits->tile_count + edits->record_count > 0)
        dtdb_commit(ledger->db, edits);
    *change_count = ledger->changes.size / sizeof(dt_change);
    return (const dt_change *)ledger->changes.data;
}

static void forget_staged(dt_ledger *ledger)
{
    ledger->staged_count = 0;
    ledger->missed_step = false;
    if (ledger->edits.tile_count + ledger->edits.record_count > KEPT_TILES)
        dtdb_edits_free(&ledger->edits);
    dtdb_edits_clear(&ledger->edits);
}

void dt_ledger_finish(dt_ledger *ledger)
{
    for (size_t i = 0; i < ledger->staged_count; i++)
        free(ledger->staged[i].replaced);
    forget_staged(ledger);
}

dt_status dt_ledger_commit_quietly(dt_ledger *ledger, dt_error *error)
{
    DT_TRY(dtdb_check_room(ledger->db, &ledger->edits, error));
    dtdb_commit(ledger->db, &ledger->edits);
    dt_ledger_finish(ledger);
    return DT_OK;
}

void dt_ledger_roll_back(dt_ledger *ledger)
{
    for (size_t i = ledger->staged_count; i-- > 0;) {
        dt_staged *staged = &ledger->staged[i];
        dt_store_swap(&ledger->store, staged->item->key, &staged->replaced);
        free(staged->replaced);
    }
    forget_staged(ledger);
}

void dt_ledger_clear(dt_ledger *ledger)
{
    dt_ledger_roll_back(ledger);
    dt_store_clear(&ledger->store);
    dtdb_clear(ledger->db);
}

void dt_ledger_free(dt_ledger *ledger)
{
    dt_ledger_roll_back(ledger);
    dt_store_clear(&ledger->store);
    free(ledger->staged);
    dtdb_edits_free(&ledger->edits);
    dtdb_edits_free(&ledger->sums);
    dt_buffer_free(&ledger->bytes);
    dt_buffer_free(&ledger->changes);
}

bool dt_item_fades(const dtdb *db, const dt_head *head)
{
    const dtdb_spec *spec = dtdb_describe(db);
    return head->kind == DT_ITEM_FIELD ||
           (head->kind == DT_ITEM_WRITES && head->name[2] < spec->layer_count &&
            spec->layers[head->name[2]].fades);
}
