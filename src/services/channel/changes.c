#include "services/channel/changes.h"

#include "util/rect.h"

dt_rect dt_edit_area(const dtdb *db, const dtdb_tile_edit *tile)
{
    const dtdb_spec *spec = dtdb_describe(db);
    const dtdb_layer *layer = &spec->layers[tile->id.layer];
    uint32_t idle = layer->merge == DTDB_ADDITIVE ? 0 : DTDB_UNTOUCHED;
    uint32_t in_column[DTDB_TILE_SIDE] = {0}, columns = 0, rows = 0;
    for (unsigned row = 0; row < DTDB_TILE_SIDE; row++) {
        const uint32_t *words = &tile->words[(size_t)row * DTDB_TILE_SIDE];
        uint32_t in_row = 0;
#pragma GCC unroll 4
        for (size_t column = 0; column < DTDB_TILE_SIDE; column++) {
            in_column[column] |= words[column] ^ idle;
            in_row |= words[column] ^ idle;
        }
        rows |= (uint32_t)(in_row != 0) << row;
    }
    for (unsigned column = 0; column < DTDB_TILE_SIDE; column++)
        columns |= (uint32_t)(in_column[column] != 0) << column;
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

void dt_changes_list(const dtdb *db, const dtdb_edits *edits, dt_buffer *changes)
{
    for (const dtdb_tile_edit *tile = edits->tiles; tile && tile < edits->tiles + edits->tile_count;
         tile++) {
        dt_change change = {.area = dt_edit_area(db, tile), .layer = tile->id.layer};
        if (!dt_rect_is_empty(change.area))
            list_tile(changes, change);
    }
    for (size_t i = 0; i < edits->record_count; i++) {
        const dtdb_record *record = &edits->records[i];
        dt_change change = {record->deleted ? DT_NO_RECT : record->box, 0, record->kind,
                            record->key};
        dtdb_record before;
        if (dtdb_record_get(db, record->kind, record->key, &before) == DT_OK)
            change.area = dt_rect_union(change.area, before.box);
        if (!dt_rect_is_empty(change.area))
            dt_put(changes, &change, sizeof change);
    }
}
