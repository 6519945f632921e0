/* What the two rules of slumping share: the neighbours of a post, and which posts are awake.
 *
 * Four or eight neighbours would make a pile a diamond or an octagon. With the knight's moves there
 * are sixteen, and no direction is over 13.3 degrees from one of them. */
#ifndef DT_SOIL_FIELD_H
#define DT_SOIL_FIELD_H

#include "dtr/common/box.h"

#include <dt/slump.h>

#define DT_NEIGHBOURS 16
#define DT_ADJACENT 8 /* the first so many are no knight's move away */
#define DT_NEIGHBOUR_REACH 2

typedef struct dt_neighbour {
    int x, y;
    double distance_m, nearness; /* one over the distance squared */
    ptrdiff_t via[2];            /* the posts on either side of the way there */
} dt_neighbour;

typedef struct dt_slump_field {
    dt_slump_grid grid;
    dt_box whole, inner, clear_of_edges;
    dt_neighbour neighbours[DT_NEIGHBOURS];
    ptrdiff_t offsets[DT_NEIGHBOURS];
    int nearest; /* of the neighbours */

    float tan_repose;               /* of the soil that was met last */
    int32_t allowed[DT_NEIGHBOURS]; /* the drops that it stands at */

    uint64_t *awake; /* a bit for each post that may have soil to give, with a border */
    size_t words_per_row;
    dt_box stirred; /* the posts that have shed soil or come loose */
} dt_slump_field;

/* With every post asleep. Free it with dt_slump_field_close if it gives DT_OK. */
dt_status dt_slump_field_open(dt_slump_field *field, const dt_slump_grid *grid, dt_error *error);
void dt_slump_field_close(dt_slump_field *field);

static inline ptrdiff_t dt_slump_index(const dt_slump_field *field, int x, int y)
{
    return (ptrdiff_t)y * field->grid.columns + x;
}

static inline const dt_strength *dt_slump_soil(const dt_slump_field *field, ptrdiff_t at)
{
    return field->grid.soils + (field->grid.soil_varies ? at : 0);
}

static inline int32_t dt_slump_base(const dt_slump_field *field, ptrdiff_t at)
{
    return field->grid.base ? field->grid.base[at] : 0;
}

/* The drop to a neighbour, in units, down a slope. */
static inline int32_t dt_slump_drop(const dt_neighbour *way, double slope)
{
    double units = slope * way->distance_m / DTDB_UNIT;
    return units > 2 ? units < 2.0 * DT_SLUMP_MAX_UNITS ? (int32_t)units : 2 * DT_SLUMP_MAX_UNITS
                     : 2;
}

/* Whether the base is steeper here than its soil could stand, and so must be rock. */
bool dt_slump_is_cliff(const dt_slump_field *field, int x, int y);

/* ---- Loose soil (flow.c) ---- */

void dt_slump_wake(dt_slump_field *field, dt_box posts);

/* Gives each post that is awake within `posts` one turn to shed soil, and adds to `stirred`. */
void dt_slump_sweep(dt_slump_field *field, dt_box posts);

/* The same for every post, awake or not: what the tests and the benchmark compare it with. */
void dt_slump_sweep_plainly(dt_slump_field *field);

/* ---- Banks (banks.c) ---- */

/* Loosens each bank that fails and has its foot within `feet`, and adds to `stirred`. */
void dt_slump_break_banks(dt_slump_field *field, dt_box feet);

#endif
