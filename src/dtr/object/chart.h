/* How deep the ground has been cut, on a lattice, read a block at a time as it is asked for.
 * Craters, and what was dug for other simulators' objects, are left out. */
#ifndef DT_OBJECT_CHART_H
#define DT_OBJECT_CHART_H

#include "util/sparse.h"

#include <dt/dtdb.h>

#define DT_CHART_SIDE 32 /* of a block, in cells */

typedef struct dt_cell {
    float depth_m;
    uint32_t mark; /* 0 at first, and then the caller's */
} dt_cell;

typedef struct dt_chart {
    const dtdb *ground;
    dt_point origin;
    double step_m;
    dt_status status; /* of the first read that failed */
    dt_sparse blocks;
    struct dt_chart_block *last;
    dt_cell nowhere;
} dt_chart;

dt_chart dt_chart_of(const dtdb *ground);

/* Forgets what it has read. It may be used again. */
void dt_chart_clear(dt_chart *chart);

/* It lasts until the chart is cleared. After a failure, the depth is 0. */
dt_cell *dt_chart_cell(dt_chart *chart, dt_place_key cell);

dt_point dt_chart_place(const dt_chart *chart, dt_place_key cell);
dt_place_key dt_chart_nearest(const dt_chart *chart, dt_point place);

/* The block that holds a cell, and the places of a block's cells. */
dt_place_key dt_chart_block_of(dt_place_key cell);
dt_rect dt_chart_block_rect(const dt_chart *chart, dt_place_key key);

#endif
