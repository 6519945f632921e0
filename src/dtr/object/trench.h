/* The shape of a stretch of trench on a square grid: a flat floor between upright walls, and its
 * spoil in a ridge along each side. */
#ifndef DT_OBJECT_TRENCH_H
#define DT_OBJECT_TRENCH_H

#include "dtr/object/strip.h"

#include <dt/crater.h>

/* What `before` has dug is not dug again, and no spoil falls into it or into `after`. Either may be
 * all zero. */
typedef struct dt_trench {
    dt_strip strip, before, after;
} dt_trench;

/* How far from its centre line it moves the posts of a grid of that spacing. */
double dt_trench_reach_m(const dt_strip *strip, double spacing_m);

/* As dt_crater_dig, but that it needs both arrays. */
double dt_trench_dig(const dt_trench *trench, const dt_grid *grid, float *elevation_m,
                     float *loose_m);

#endif
