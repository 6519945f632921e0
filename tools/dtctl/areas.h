/* The changed areas of a layer: its tiles, grouped where they touch. */
#ifndef DTCTL_AREAS_H
#define DTCTL_AREAS_H

#include <dt/dtdb.h>

/* A group wider than this, such as a long rut, is cut along a grid of this many posts. */
#define AREA_MOST_POSTS 512

typedef struct area {
    int32_t column, row; /* of its first tile, which no other area has: its name */
    dtdb_window window;  /* around its tiles */
} area;

/* In order of row, then column. Free them with free(). */
dt_status areas_find(const dtdb *ground, dtdb_layer_id layer, area **areas, size_t *count,
                     dt_error *error);

/* Searches what areas_find gave. Returns NULL if there is none of that name. */
const area *areas_named(const area *areas, size_t count, int32_t column, int32_t row);

#endif
