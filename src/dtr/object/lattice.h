/* How deep the ground has been cut, on a square lattice that is read a block at a time as it is
 * asked for. Craters, and what was dug for other simulators' objects, are left out. */
#ifndef DT_OBJECT_LATTICE_H
#define DT_OBJECT_LATTICE_H

#include "util/sparse.h"

#include <dt/dtdb.h>

#define DT_LATTICE_SIDE 32 /* of a block, in cells */

typedef struct dt_cell {
    float depth_m;
    uint32_t mark; /* 0 at first, and then the caller's */
} dt_cell;

typedef struct dt_lattice {
    const dtdb *ground;
    dt_point origin;
    double step_m;
    dt_status status; /* of the first read that failed */
    dt_sparse blocks;
    struct dt_lattice_block *last;
    dt_cell nowhere;
} dt_lattice;

dt_lattice dt_lattice_of(const dtdb *ground);

/* Forgets what it has read. It may be used again. */
void dt_lattice_clear(dt_lattice *lattice);

/* It lasts until the lattice is cleared. After a failure, the depth is 0. */
dt_cell *dt_lattice_cell(dt_lattice *lattice, dt_place_key cell);

dt_point dt_lattice_place(const dt_lattice *lattice, dt_place_key cell);
dt_place_key dt_lattice_nearest(const dt_lattice *lattice, dt_point place);

/* The block that holds a cell, and the places of a block's cells. */
dt_place_key dt_lattice_block_of(dt_place_key cell);
dt_rect dt_lattice_block_rect(const dt_lattice *lattice, dt_place_key key);

#endif
