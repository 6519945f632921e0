/* A crater as one update of a database: elevation, and loose soil and heat where it has them. */
#ifndef DT_CRATER_PATCHES_H
#define DT_CRATER_PATCHES_H

#include "util/bytes.h"
#include "util/layers.h"

#include <dt/crater.h>
#include <dt/dtdb.h>

typedef struct dt_crater_layers {
    dtdb_layer_id soil, loose, temperature; /* each may be DT_NO_LAYER */
} dt_crater_layers;

dt_crater_layers dt_crater_layers_of(const dtdb *ground);

/* Shrinks a crater that would span more posts than one update takes. Returns whether it did. */
bool dt_crater_fit(dt_crater *crater, const dtdb *ground, dt_crater_layers layers);

/* Start from all zero. It keeps its memory from one crater to the next. */
typedef struct dt_crater_patches {
    dtdb_patch patches[3];
    size_t count;
    double dug_m3;
    dt_buffer memory;
} dt_crater_patches;

dt_status dt_crater_patches_make(dt_crater_patches *made, const dt_crater *crater,
                                 const dtdb *ground, dt_crater_layers layers, dt_error *error);

#endif
