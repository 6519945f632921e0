/* The shallow-water model's own parts:
 *
 *   shallow.c        the operations: adding, pushing and reading water
 *   shallow_tiles.c  which tiles exist, and the ground under them
 *   shallow_step.c   which tiles are awake, and the step in time
 *   shallow_edges.c  the edges of the grid
 *   kernel_body.h    the equations, on one tile
 *
 * Water crosses only between two tiles that are both awake. A tile that does not exist is a wall.
 */
#ifndef DT_WATER_SHALLOW_H
#define DT_WATER_SHALLOW_H

#include "dtr/water/kernel.h"
#include "dtr/water/model.h"
#include "util/crew.h"

typedef struct dt_tile_cells {
    dt_flow flows[2];
    dt_floor floor;
    float infiltration[CELLS];
    bool marked[CELLS]; /* by a fill, while it runs */
} dt_tile_cells;

/* Kept apart from its cells, so that the bookkeeping between steps stays in the cache. */
typedef struct dt_tile {
    struct dt_tile *around[AROUND]; /* itself too; NULL where there is none */
    dt_flow *now, *next;
    dt_tile_cells *cells;
    struct dt_tile *chain; /* in its bucket */
    int32_t x, y;

    float depth_m;  /* its greatest */
    float restless; /* full steps of calm that it needs before it may sleep */
    uint8_t spills; /* a bit for each side with water that can move */
    bool awake;     /* it is in the list */
    bool needed;    /* it stays there for the next step */
    bool rough, porous;
    bool fed;     /* a source pours into it */
    bool shore;   /* it lies along an edge that lets water in */
    bool held;    /* the budget denied it a neighbour */
    bool changed; /* since the last listing */
    bool shown;   /* it has been listed */
} dt_tile;

/* What a step did to a tile. Volumes are sums of depths. */
typedef struct dt_tile_outcome {
    dt_extremes most;
    uint8_t spills;
    double added, drained, infiltrated, outflow;
} dt_tile_outcome;

typedef struct dt_shallow {
    dt_water water;
    const dt_kernel *kernel;
    dt_crew *crew;
    dt_patch *patches;   /* one for each thread */
    dt_tile_cells *wall; /* stands in for a tile that does not exist */

    /* Each of these arrays has `capacity` places, a power of two. */
    size_t capacity, tile_count, awake_count, dried_count;
    dt_tile **buckets, **tiles, **awake;
    dt_tile_outcome *outcomes; /* of the tiles that are awake */
    dtdb_window *dried;        /* tiles that were shown, and have gone since the last listing */

    dt_kernel_step step;
    double stride_s;     /* the length of a full step, as far as is known */
    double refused_m3_s; /* of the sources, for want of cells */
    double damp_m3;      /* the films on tiles that were given up */
    dt_water_balance balance;
} dt_shallow;

/* Index in `around` of the tile beyond each side. */
static inline int dt_beyond(int side)
{
    return SELF + (side % 2 ? 1 : -1) * (side / 2 ? 3 : 1);
}

static inline double dt_cell_area(const dt_shallow *model)
{
    return model->water.options.spacing_x_m * model->water.options.spacing_y_m;
}

static inline dtdb_window dt_tile_window(const dt_shallow *model, const dt_tile *tile)
{
    return dt_water_tile_window(&model->water.options, tile->x, tile->y);
}

/* Where a cell of the grid lies within its tile. */
static inline int dt_cell_index(int32_t column, int32_t row)
{
    return row % SIDE * SIDE + column % SIDE;
}

static inline double dt_flow_depth(const dt_flow *flow, int cell)
{
    return (double)flow->depth[cell] + flow->carry[cell];
}

/* Adds depth to a cell, or takes what is there. Returns the change. */
double dt_flow_add(dt_flow *flow, int cell, double depth_m);

float dt_flow_deepest(const dt_flow *flow);

/* A bit for each side of a tile that has water deeper than `depth_m` along it. */
uint8_t dt_flow_spills(const dt_flow *flow, float depth_m);

/* ---- shallow_tiles.c ---- */

dt_tile *dt_tile_find(const dt_shallow *model, int32_t x, int32_t y);

/* Finds a tile of the grid, or makes it. Returns NULL past the budget, or with no memory. */
dt_tile *dt_tile_get(dt_shallow *model, int32_t x, int32_t y);

/* Asks for the tile's ground, and lays the hulls on it. */
void dt_tile_load_floor(dt_shallow *model, dt_tile *tile);

/* To be called once a tile's water or ground has been edited. */
void dt_tile_disturb(dt_shallow *model, dt_tile *tile);

/* A walk over the tiles that exist within a window, which costs no more than there are tiles. */
typedef struct dt_tile_walk {
    dt_tile *tile;
    dtdb_window part; /* of the window, in this tile */
    dtdb_window window;
    size_t done;
} dt_tile_walk;

/* Start with all but `window` zero. */
bool dt_tiles_next(const dt_shallow *model, dt_tile_walk *walk);

/* Makes the tiles under a window, as far as the budget goes. Returns the cells left without. */
double dt_tiles_cover(dt_shallow *model, dtdb_window window);

/* Gives back the tiles that nothing needs. */
void dt_tiles_sweep(dt_shallow *model);
void dt_tiles_free(dt_shallow *model);

/* ---- shallow_step.c ---- */

void dt_tile_wake(dt_shallow *model, dt_tile *tile);
double dt_shallow_advance(dt_water *water, double seconds, uint32_t max_steps);

/* ---- shallow_edges.c ---- */

/* The cells along one side of the grid. */
dtdb_window dt_edge_cells(const dt_water_options *grid, int side);

/* Fills in the cells of a gathered patch that lie beyond edges that are not closed.
 * Returns whether there were any. */
bool dt_edges_surround(const dt_water_options *grid, const dt_tile *tile, dt_patch *patch);

/* After the step of such a patch: dries those cells, and sums the depth that left the grid. */
double dt_edges_settle(const dt_water_options *grid, const dt_tile *tile, const dt_patch *patch);

/* ---- shallow.c ---- */

/* What a hull reaches, and the depth of water that its pressure is worth at a point. */
dt_rect dt_hull_reach(const dt_water_options *grid, const dt_water_hull *hull);
double dt_hull_head(const dt_water_options *grid, const dt_water_hull *hull, int32_t column,
                    int32_t row);

#endif
