#include "services/replica/ledger.h"

#include "services/channel/block.h"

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

static dt_status add_tile(const dtdb *db, const dtdb_tile_edit *restrict tile, uint32_t factor,
                          dtdb_edits *edits, dt_error *error)
{
    dtdb_tile_edit *sum = dtdb_edits_tile(edits, db, tile->id);
    if (!sum)
        return dt_fail_memory(error);
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
        sum->words[post] += factor * tile->words[post];
    return DT_OK;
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
        DT_TRY(add_tile(db, &tile, factor, edits, error));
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
    dtdb_edits *sums = &ledger->sums;
    dtdb_edits_clear(sums);
    DT_TRY(add_offsets(ledger->db, &step->head, step->body, 1, sums, error));
    for (size_t i = 0; i < sums->tile_count; i++)
        DT_TRY(add_tile(ledger->db, &sums->tiles[i], 1, &ledger->edits, error));

    dt_head head = step->head;
    head.kind = DT_ITEM_CONTRIBUTION;
    dt_buffer_clear(&ledger->bytes);
    dt_head_put(&ledger->bytes, &head);
    if (step->has_old) {
        DT_TRY(add_offsets(ledger->db, &head, step->old_body, 1, sums, error));
        for (size_t i = 0; i < sums->tile_count; i++)
            dt_offsets_put(&ledger->bytes, &sums->tiles[i]);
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

static dt_status check_role(offer *item, dt_error *error)
{
    char name[DT_LABEL_BYTES];
    dt_get_string(&item->body, name, sizeof name);
    return dt_reader_done(&item->body) ? DT_OK : malformed(error);
}

static void note_label_stamp(dt_ledger *ledger, uint64_t stamp)
{
    if (stamp > ledger->highest_label_stamp)
        ledger->highest_label_stamp = stamp;
}

static dt_status stage_label(dt_ledger *ledger, offer *item, dt_error *error)
{
    dt_label label;
    dt_label_get(&item->body, &label);
    if (!dt_reader_done(&item->body))
        return malformed(error);
    if (label.stamp < ledger->horizon)
        return DT_OK;
    note_label_stamp(ledger, label.stamp);
    return keep(ledger, item->whole, item->key, dt_head_print(&item->head), item->whole, error);
}

static dt_status stage_horizon(dt_ledger *ledger, const offer *item, dt_error *error)
{
    const uint64_t *name = item->head.name;
    if (item->body.left > 0 || (name[0] | name[1] | name[2]))
        return malformed(error);
    note_label_stamp(ledger, item->head.version);
    return DT_OK;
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
    case DT_ITEM_LABEL:
        return stage_label(ledger, &item, error);
    case DT_ITEM_HORIZON:
        DT_TRY(stage_horizon(ledger, &item, error));
        break;
    case DT_ITEM_ROLE:
        DT_TRY(check_role(&item, error));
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

const dt_change *dt_ledger_commit(dt_ledger *ledger, size_t *change_count)
{
    const dtdb_edits *edits = &ledger->edits;
    dt_changes_list(ledger->db, edits, &ledger->changes);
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

static bool is_lasting_ground(const dtdb *db, const dt_item *item)
{
    dt_head head = dt_item_open(item, NULL);
    return head.kind != DT_ITEM_LABEL && head.kind != DT_ITEM_HORIZON &&
           head.kind != DT_ITEM_ROLE && !dt_item_fades(db, &head);
}

uint64_t dt_ledger_mark(const dt_ledger *ledger)
{
    uint64_t mark = ledger->mark;
    for (size_t i = 0; i < ledger->staged_count; i++) {
        const dt_staged *staged = &ledger->staged[i];
        if (is_lasting_ground(ledger->db, staged->item))
            mark += staged->item->print - (staged->replaced ? staged->replaced->print : 0);
    }
    return mark;
}

static bool is_below_horizon(void *context, const dt_item *item)
{
    dt_ledger *ledger = context;
    bool below = item->bytes[0] == DT_ITEM_LABEL && dt_label_stamp(item) < ledger->horizon;
    ledger->label_count -= below;
    return below;
}

void dt_ledger_finish(dt_ledger *ledger)
{
    uint64_t old_horizon = ledger->horizon;
    ledger->mark = dt_ledger_mark(ledger);
    for (size_t i = 0; i < ledger->staged_count; i++) {
        const dt_staged *staged = &ledger->staged[i];
        ledger->label_count += dt_staged_is_new_label(staged);
        if (staged->item->bytes[0] == DT_ITEM_HORIZON)
            ledger->horizon = dt_item_open(staged->item, NULL).version;
        free(staged->replaced);
    }
    forget_staged(ledger);
    if (ledger->horizon != old_horizon)
        dt_store_sweep(&ledger->store, is_below_horizon, ledger);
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
    ledger->mark = ledger->horizon = ledger->label_count = 0;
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
