/* One step of one piece of a database: from its windows to the model, and on to an update. */
#ifndef DT_SOIL_PIECE_H
#define DT_SOIL_PIECE_H

#include "dtr/common/box.h"
#include "dtr/soil/settings.h"
#include "util/bytes.h"
#include "util/layers.h"

#include <dt/slump.h>

/* A database as slumping sees it. Any layer may be DT_NO_LAYER. */
typedef struct dt_slump_ground {
    const dtdb *db;
    const dt_slump_settings *settings;
    dt_box whole;
    double spacing_m;
    dtdb_layer_id soil, loose, cohesion, friction, weight;
    dtdb *own_loose; /* where the database has no `loose` on the elevation's posts */
    dt_strength strengths[DT_SOIL_MAX_NUMBER + 1]; /* by class */
} dt_slump_ground;

/* `ground` starts as all zero, or open. Close it whatever this returns. */
dt_status dt_slump_ground_open(dt_slump_ground *ground, const dtdb *db,
                               const dt_slump_settings *settings, dt_error *error);
void dt_slump_ground_close(dt_slump_ground *ground);

bool dt_slump_ground_heeds(const dt_slump_ground *ground, dtdb_layer_id layer);

/* All zero at first. Free `memory` at the end. */
typedef struct dt_slump_piece {
    dtdb_update update; /* refused if the piece has changed since it was read */
    dt_box changed;     /* empty if the piece is at rest, and there is nothing to write */
    bool too_high;      /* it was left alone */
    dtdb_patch patches[2];
    dt_buffer memory;
} dt_slump_piece;

/* Steps the soil in and around `posts`. */
dt_status dt_slump_piece_step(dt_slump_piece *piece, const dt_slump_ground *ground, dt_box posts,
                              double seconds, dt_error *error);

/* Call once the update has been applied. */
dt_status dt_slump_piece_applied(const dt_slump_piece *piece, dt_slump_ground *ground,
                                 dt_error *error);

#endif
