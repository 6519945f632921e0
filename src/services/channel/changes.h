/* What a set of edits does to a ground, in no more detail than a hey-you needs. */
#ifndef DT_CHANNEL_CHANGES_H
#define DT_CHANNEL_CHANGES_H

#include "dtdb/edits.h"
#include "util/bytes.h"

typedef struct dt_change {
    dt_rect area;
    dtdb_layer_id layer;
    uint32_t record_kind; /* 0 for a layer */
    uint64_t record_key;
} dt_change;

/* The ground that an edit moves: its touched posts and the cells around them. It may be empty. */
dt_rect dt_edit_area(const dtdb *db, const dtdb_tile_edit *tile);

/* Adds at most one dt_change for each tile and record. Call it before they are committed. */
void dt_changes_list(const dtdb *db, const dtdb_edits *edits, dt_buffer *changes);

#endif
