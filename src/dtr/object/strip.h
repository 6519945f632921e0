/* A strip: a straight length of ditch. */
#ifndef DT_OBJECT_STRIP_H
#define DT_OBJECT_STRIP_H

#include "util/pose.h"
#include "util/rect.h"

#include <stddef.h>

typedef struct dt_strip {
    dt_point from, to; /* of its centre line */
    double width_m, depth_m;
} dt_strip;

static inline double dt_strip_length_m(const dt_strip *strip)
{
    return dt_point_distance(strip->to, strip->from);
}

static inline dt_turn dt_strip_direction(const dt_strip *strip)
{
    return dt_turn_towards(strip->to.x - strip->from.x, strip->to.y - strip->from.y);
}

static inline dt_point dt_point_along(dt_point from, dt_turn direction, double distance_m)
{
    return (dt_point){from.x + distance_m * direction.cos, from.y + distance_m * direction.sin};
}

/* x is along the direction from `origin`, and y to the left of it. */
static inline dt_point dt_seen_from(dt_point origin, dt_turn direction, dt_point place)
{
    double x = place.x - origin.x, y = place.y - origin.y;
    return (dt_point){x * direction.cos + y * direction.sin, y * direction.cos - x * direction.sin};
}

/* Holds all that is within `reach_m` of its centre line. */
static inline dt_rect dt_strip_box(const dt_strip *strip, double reach_m)
{
    return dt_rect_union(dt_rect_around(strip->from, reach_m), dt_rect_around(strip->to, reach_m));
}

/* A place on a square lattice where the ground has been cut. */
typedef struct dt_sounding {
    dt_point at;
    double depth_m;
    double order; /* dt_strips_fit's own */
} dt_sounding;

/* Covers soundings that are `step_m` apart with a few strips of the same area and volume. It
 * reorders the soundings, and returns the number of strips. */
#define DT_MAX_STRIPS 16
size_t dt_strips_fit(dt_sounding *soundings, size_t count, double step_m,
                     dt_strip strips[DT_MAX_STRIPS]);

#endif
