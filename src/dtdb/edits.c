/* The set of edits: an array of tiles, with an open-addressed index of their positions plus 1. */
#include "dtdb/tiles.h"

#include "util/hash.h"

#include <stdlib.h>

static bool same_tile(dtdb_tile_id a, dtdb_tile_id b)
{
    return a.x == b.x && a.y == b.y && a.layer == b.layer;
}

/* The entry that holds the tile, or the empty one where it belongs. */
static uint32_t *entry_for(const dtdb_edits *edits, dtdb_tile_id id)
{
    size_t at = (size_t)dt_hash_mix((uint64_t)id.layer << 48 ^ (uint64_t)id.y << 24 ^ id.x);
    for (;; at++) {
        uint32_t *entry = &edits->index[at & (edits->index_capacity - 1)];
        if (*entry == 0 || same_tile(edits->tiles[*entry - 1].id, id))
            return entry;
    }
}

static bool grow_index(dtdb_edits *edits)
{
    size_t capacity = edits->index_capacity ? 2 * edits->index_capacity : 64;
    uint32_t *index = calloc(capacity, sizeof *index);
    if (!index)
        return false;
    free(edits->index);
    edits->index = index;
    edits->index_capacity = capacity;
    for (size_t i = 0; i < edits->tile_count; i++)
        *entry_for(edits, edits->tiles[i].id) = (uint32_t)i + 1;
    return true;
}

const dtdb_tile_edit *dtdb_edits_find(const dtdb_edits *edits, dtdb_tile_id id)
{
    uint32_t entry = edits->tile_count ? *entry_for(edits, id) : 0;
    return entry ? &edits->tiles[entry - 1] : NULL;
}

dtdb_tile_edit *dtdb_edits_filled(dtdb_edits *edits, dtdb_tile_id id, uint32_t fill)
{
    if (2 * edits->tile_count >= edits->index_capacity && !grow_index(edits))
        return NULL;
    uint32_t *entry = entry_for(edits, id);
    if (*entry)
        return &edits->tiles[*entry - 1];

    dtdb_tile_edit *tiles =
        dt_array_grow(edits->tiles, &edits->tile_capacity, edits->tile_count + 1, sizeof *tiles);
    if (!tiles)
        return NULL;
    edits->tiles = tiles;
    dtdb_tile_edit *edit = &tiles[edits->tile_count++];
    *entry = (uint32_t)edits->tile_count;
    edit->id = id;
    for (size_t i = 0; i < DTDB_TILE_POSTS; i++)
        edit->words[i] = fill;
    return edit;
}

dtdb_tile_edit *dtdb_edits_tile(dtdb_edits *edits, const dtdb *db, dtdb_tile_id id)
{
    return dtdb_edits_filled(edits, id, dtdb_idle_word(&db->planes[id.layer]));
}

bool dtdb_edits_add_record(dtdb_edits *edits, const dtdb_record *record)
{
    dtdb_record *records = dt_array_grow(edits->records, &edits->record_capacity,
                                         edits->record_count + 1, sizeof *records);
    if (!records)
        return false;
    edits->records = records;
    records[edits->record_count++] = *record;
    return true;
}

void dtdb_edits_clear(dtdb_edits *edits)
{
    /* One huge update must not make every later one pay to clear its index. */
    if (edits->index_capacity > 1024) {
        free(edits->index);
        edits->index = NULL;
        edits->index_capacity = 0;
    } else if (edits->index) {
        memset(edits->index, 0, edits->index_capacity * sizeof *edits->index);
    }
    edits->tile_count = 0;
    edits->record_count = 0;
}

void dtdb_edits_free(dtdb_edits *edits)
{
    free(edits->tiles);
    free(edits->records);
    free(edits->index);
    *edits = (dtdb_edits){0};
}
