/* The inside of the flat-surface model (section 7.3.1 of the report), shared by its files.
 *
 * Water either runs or stands. Running water belongs to a cell, and moves to the lower cells beside
 * it. Where there are none it founds a pond. A pond is one volume with one level, so it rises at no
 * cost but that of the cells that it takes in. Volumes here are in metres of depth on one cell. */
#ifndef DT_WATER_FLAT_H
#define DT_WATER_FLAT_H

#include "dtr/water/model.h"

#include "util/bytes.h"
#include "util/sparse.h"

#define FLAT_TILE_CELLS ((size_t)DT_WATER_TILE * DT_WATER_TILE)

/* A pond crosses ground only when it stands this far above it. So on a plain it spreads as a sheet
 * of this depth: the report's "unit of volume" for each post. */
#define FLAT_SHEET_M 0.01

typedef struct flat_pond flat_pond;

typedef struct flat_cell {
    double running_m; /* 0 in a pond */
    flat_pond *pond;
    float bed_m, manning_n, infiltration_m_s;
    float east_m_s, north_m_s;
    uint8_t index; /* within its tile */
    bool listed;   /* among the streams */
    bool marked;   /* by a fill that is under way */
} flat_cell;

typedef struct flat_tile {
    dt_place_key key;
    uint32_t uses; /* its cells that are in a pond, plus those that are listed */
    bool changed, needed;
    flat_cell cells[FLAT_TILE_CELLS];
} flat_tile;

/* One side of a pond's cell, beyond which there is ground that is not the pond's. */
typedef struct flat_face {
    flat_cell *inside;
    float sill_m; /* the higher of the two beds */
    int side;
} flat_face;

struct flat_pond {
    double volume, bed_sum_m, infiltration_m_s; /* the last is summed too */
    double highest_bed_m;
    double listed_level_m; /* when the changed tiles were last listed */
    dt_buffer cells;       /* of flat_cell *; none once it has merged or dissolved */
    dt_buffer shore;       /* of flat_face: a heap, lowest sill first */
};

typedef struct flat_model {
    dt_water water;
    dt_sparse tiles;
    dt_sparse dried; /* bare keys: tiles that were dropped before their change was listed */
    dt_buffer streams, ponds; /* of flat_cell * and flat_pond * */
    dt_buffer scratch;
    dt_water_balance balance; /* its volumes in metres on one cell */
} flat_model;

#define FLAT_COUNT(buffer, type) ((buffer).size / sizeof(type))
#define FLAT_AT(buffer, type, i) (((type *)(void *)(buffer).data)[i])

static inline flat_tile *flat_tile_of(flat_cell *cell)
{
    return (flat_tile *)(void *)((char *)(cell - cell->index) - offsetof(flat_tile, cells));
}

static inline size_t flat_size(const flat_pond *pond)
{
    return FLAT_COUNT(pond->cells, flat_cell *);
}

static inline double flat_level_m(const flat_pond *pond)
{
    return (pond->volume + pond->bed_sum_m) / (double)flat_size(pond);
}

static inline double flat_depth_m(const flat_cell *cell)
{
    double depth_m = cell->pond ? flat_level_m(cell->pond) - cell->bed_m : cell->running_m;
    return depth_m > 0 ? depth_m : 0;
}

/* What running water must be above, to run into the cell. */
static inline double flat_floor_m(const flat_cell *cell)
{
    return cell->pond ? flat_level_m(cell->pond) - FLAT_SHEET_M : cell->bed_m;
}

/* ---- flat_cells.c ---- */

/* Each makes the cell's tile if need be. NULL off the grid, and past the budget. */
flat_cell *dt_flat_cell(flat_model *model, int64_t column, int64_t row);
flat_cell *dt_flat_beside(flat_model *model, flat_cell *cell, int side);

/* Whether that side of the cell is an open edge of the grid. */
bool dt_flat_is_exit(const flat_model *model, flat_cell *cell, int side);

void dt_flat_load_ground(flat_model *model, flat_tile *tile);

/* Adds water to a cell or to its pond, or takes as much as there is. Returns what it added. */
double dt_flat_add(flat_model *model, flat_cell *cell, double depth_m);

void dt_flat_drop_dry_tiles(flat_model *model);

/* ---- flat_ponds.c ---- */

/* Makes a pond of the cell, and of the water joined to it whose surface is level with its own. */
void dt_flat_found(flat_model *model, flat_cell *cell, double tolerance_m);

/* Leaves the pond's water where it is, as running water. The next step finds the pond again. */
void dt_flat_dissolve(flat_model *model, flat_pond *pond);

/* Lets each pond spread, merge, spill and draw back. With 0 seconds it does only the last. */
void dt_flat_step_ponds(flat_model *model, double seconds);

void dt_flat_free_ponds(flat_model *model);

#endif
