/* Gathers many strokes of rut into one update of a database. A later stroke sees the earlier. */
#ifndef DT_TRACK_CANVAS_H
#define DT_TRACK_CANVAS_H

#include "util/bytes.h"
#include "util/key_index.h"
#include "util/layers.h"

#include <dt/dtdb.h>
#include <dt/rut.h>

#define DT_CANVAS_LAYERS 3 /* the most that it writes */

/* Start from all zero. */
typedef struct dt_canvas {
    const dtdb *ground;
    dt_grid grid;
    dtdb_layer_id soil, compaction, temperature; /* each may be DT_NO_LAYER */

    struct dt_canvas_sheet *sheets; /* one for each tile's worth of posts that it touched */
    size_t sheet_count, sheet_capacity;
    dt_key_index index;
    dt_rut_post *posts;
    size_t post_capacity;
    dt_buffer patches, records;
} dt_canvas;

/* Empties it, and finds the layers. Warns of one that is not on the elevation's grid. */
void dt_canvas_bind(dt_canvas *canvas, const dtdb *ground, const dt_observer *observer);
void dt_canvas_free(dt_canvas *canvas);

/* Sets `marked` if the stroke changed anything. */
dt_status dt_canvas_stroke(dt_canvas *canvas, const dt_rut *rut, double heat_k,
                           const dt_rut_stroke *stroke, bool *marked, dt_error *error);

void dt_canvas_add_record(dt_canvas *canvas, const dtdb_record *record);

/* Makes the update, which lasts until the next call of any of these, and starts afresh. It has no
 * patch if there is nothing to write. */
dt_status dt_canvas_take(dt_canvas *canvas, dtdb_update *update, dt_error *error);

#endif
