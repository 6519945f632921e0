/* A spec's walls in a database's memory, with a grid to find them by. All of it is constant. */
#ifndef DTDB_SOLIDS_WALLS_H
#define DTDB_SOLIDS_WALLS_H

#include "dtdb/solids/slab.h"

#define DTDB_MAX_WALLS (UINT32_C(1) << 24)

/* Square cells over the walls. Cell (x, y) is in bucket (y * columns + x) & mask, so that the cells
 * of a town have a bucket each, and towns far apart need no more buckets than walls. */
typedef struct dtdb_wall_grid {
    dt_point origin;
    double cells_per_m;
    uint32_t columns, rows;
} dtdb_wall_grid;

typedef struct dtdb_wall_bucket {
    uint32_t first; /* its entries end at the next bucket's first */
    float top_z;    /* of its highest wall */
} dtdb_wall_bucket;

/* Enough of a wall for most lines to pass it by. It is in each cell that its box meets. */
typedef struct dtdb_wall_entry {
    float ends[2][2]; /* x and y, in cells from the origin */
    float margin;     /* in cells: half the width, and the rounding of those ends */
    uint32_t wall;
} dtdb_wall_entry;

typedef struct dtdb_walls {
    dtdb_wall_grid grid;
    uint32_t count, bucket_mask, max_entries;
    const dt_solid *solids;
    const dtdb_wall_bucket *buckets;
    const dtdb_wall_entry *entries;
} dtdb_walls;

_Static_assert(sizeof(dt_solid) == 88 && sizeof(dtdb_wall_grid) == 32, "DTDB_FORMAT");
_Static_assert(sizeof(dtdb_wall_bucket) == 8 && sizeof(dtdb_wall_entry) == 24, "DTDB_FORMAT");

uint64_t dtdb_walls_bytes(uint32_t count);

/* Checks the walls, numbers them, and stores them in zeroed memory. */
dt_status dtdb_walls_store(const dt_solid *solids, uint32_t count, void *memory, dt_error *error);

/* Adds the walls to a hash, which none leave as it is. */
uint64_t dtdb_walls_hash(uint64_t hash, const dt_solid *solids, uint32_t count);

dtdb_walls dtdb_walls_attach(const void *memory, uint32_t count);

/* Calls `visit` once with each wall whose box meets `rect`. Returns false as soon as it does. */
bool dtdb_walls_within(const dtdb_walls *walls, dt_rect rect, dtdb_solid_visitor *visit,
                       void *context);

/* Calls `visit`, perhaps more than once, with each wall that the line may meet. It keeps to the
 * share `*reach` of the line, which the visitor may shorten. */
void dtdb_walls_along(const dtdb_walls *walls, dt_vector from, dt_vector way, const double *reach,
                      dtdb_solid_visitor *visit, void *context);

#endif
