/* The one rule that gives a layer's value at a place, from its base and a cell of its change. */
#ifndef DTDB_SAMPLE_H
#define DTDB_SAMPLE_H

#include "dtdb/tiles.h"

/* A coordinate, in a layer's two grids. */
typedef struct dtdb_along {
    dtdb_spot base, detail;
} dtdb_along;

typedef struct dtdb_place {
    dtdb_along x, y;
} dtdb_place;

static inline bool dtdb_axis_holds(const dtdb_plane *plane, int axis, double at)
{
    return at >= plane->low[axis] - plane->slack[axis] &&
           at <= plane->high[axis] + plane->slack[axis];
}

static inline bool dtdb_plane_holds(const dtdb_plane *plane, dt_point point)
{
    return dtdb_axis_holds(plane, DTDB_X, point.x) && dtdb_axis_holds(plane, DTDB_Y, point.y);
}

/* A coordinate outside the extent counts as the nearer edge. */
static inline dtdb_along dtdb_along_at(const dtdb_plane *plane, int axis, double at)
{
    at = at > plane->low[axis] ? at : plane->low[axis];
    at = at < plane->high[axis] ? at : plane->high[axis];
    at -= plane->low[axis];
    return (dtdb_along){dtdb_spot_at(at * plane->base_scale[axis]),
                        dtdb_spot_at(at * plane->detail_scale[axis])};
}

static inline dtdb_place dtdb_place_at(const dtdb_plane *plane, dt_point point)
{
    return (dtdb_place){dtdb_along_at(plane, DTDB_X, point.x),
                        dtdb_along_at(plane, DTDB_Y, point.y)};
}

static inline double dtdb_post_position(const dtdb_plane *plane, int axis, int64_t post)
{
    return plane->low[axis] + (double)post * plane->spacing_m;
}

/* Where a detail post lies in the base. */
static inline dtdb_spot dtdb_post_in_base(const dtdb_plane *plane, int axis, uint32_t post)
{
    return dtdb_along_at(plane, axis, dtdb_post_position(plane, axis, post)).base;
}

/* An additive word in the layer's units. */
static inline float dtdb_word_offset(uint32_t word)
{
    return (float)(int32_t)word * (float)DTDB_UNIT;
}

/* The rule at a detail post, where it needs only that post's word. */
static inline float dtdb_post_value(dtdb_merge merge, dtdb_part part, float base, uint32_t word)
{
    if (part == DTDB_BASE)
        return base;
    if (merge == DTDB_ADDITIVE)
        return part == DTDB_VALUE ? base + dtdb_word_offset(word) : dtdb_word_offset(word);
    float value = word == DTDB_UNWRITTEN ? base : dt_bits_float(word);
    return part == DTDB_VALUE ? value : value - base;
}

/* Adds the slope of a cell of the change to that of the base. Past the last post there is no
 * ground, rather than a cliff down to no change. */
static inline dt_point dtdb_slope_with_change(const dtdb_plane *plane, dt_point slope,
                                              const double changes[4], dtdb_spot x, dtdb_spot y)
{
    dt_point rise = dtdb_bilinear_slope(changes, x.fraction, y.fraction);
    if (x.post + 1 < plane->detail_posts[DTDB_X])
        slope.x += rise.x * plane->detail_scale[DTDB_X];
    if (y.post + 1 < plane->detail_posts[DTDB_Y])
        slope.y += rise.y * plane->detail_scale[DTDB_Y];
    return slope;
}

float dtdb_sample_value(const dtdb_plane *plane, dtdb_part part, const dtdb_place *place,
                        const uint32_t cell[4]);

/* The rise for each metre, eastward and northward. */
dt_point dtdb_sample_slope(const dtdb_plane *plane, dtdb_part part, const dtdb_place *place,
                           const uint32_t cell[4]);

/* The i-th of `count` numbers spread evenly from a to b. `step` is dtdb_spread_step(count). */
static inline double dtdb_spread(double a, double b, uint32_t i, uint32_t count, double step)
{
    return i > 0 && i + 1 == count ? b : a + i * step * (b - a);
}

static inline double dtdb_spread_step(uint32_t count)
{
    return count > 1 ? 1.0 / (count - 1) : 0;
}

#endif
