/* Upright areas and windows, a row at a time. What depends on x alone is worked out once for a
 * strip of columns, and each row then costs only its loads and blends. */
#ifndef DTDB_STRIP_H
#define DTDB_STRIP_H

#include "dtdb/sample.h"

#define DTDB_STRIP 256 /* a multiple of 4 */

typedef struct dtdb_strip {
    size_t count;
    uint32_t base_post[DTDB_STRIP], detail_post[DTDB_STRIP];
    float base_fraction[DTDB_STRIP], detail_fraction[DTDB_STRIP];
} dtdb_strip;

/* Adds a column. Set `count` to 0 first. */
static inline void dtdb_strip_add(dtdb_strip *strip, dtdb_along x)
{
    size_t at = strip->count++;
    strip->base_post[at] = x.base.post;
    strip->base_fraction[at] = x.base.fraction;
    strip->detail_post[at] = x.detail.post;
    strip->detail_fraction[at] = x.detail.fraction;
}

/* The strip of `count` detail posts from column `first` on. */
void dtdb_strip_of_posts(dtdb_strip *strip, const dtdb_plane *plane, uint32_t first, size_t count);

/* The base along one row. */
void dtdb_strip_base(const dtdb_strip *strip, const dtdb_grid *base, dtdb_spot y, float *values);

/* Adds an additive change along one row. `columns` holds, for each column, its word in the first
 * row of its tile. The caller checks the tiles afterwards. */
void dtdb_strip_add_change(const dtdb_strip *strip, const dtdb_word *const *columns, dtdb_spot y,
                           float *values);

#endif
