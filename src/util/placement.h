/* WGS 84, and a dt_placement made ready to convert many points. */
#ifndef DT_UTIL_PLACEMENT_H
#define DT_UTIL_PLACEMENT_H

#include "util/cpu.h"

#include <dt/place.h>

#include <math.h>
#include <stddef.h>

#define DT_PI 3.14159265358979323846
#define DT_DEGREE (DT_PI / 180)

#define DT_WGS84_A 6378137.0
#define DT_WGS84_F (1 / 298.257223563)
#define DT_WGS84_E2 (DT_WGS84_F * (2 - DT_WGS84_F))

/* An angle, as its cosine and sine. */
typedef struct dt_turn {
    double cos, sin;
} dt_turn;

static inline dt_turn dt_turn_of(double radians)
{
    return (dt_turn){cos(radians), sin(radians)};
}

/* The angle of a vector; 0 for one with no length. */
DT_INLINE dt_turn dt_turn_towards(double x, double y)
{
    double square = x * x + y * y;
    double none = square == 0 ? 1 : 0; /* with no branch, for the sake of vector code */
    double shrink = 1 / sqrt(square + none);
    return (dt_turn){(x + none) * shrink, y * shrink};
}

static inline dt_turn dt_turn_add(dt_turn a, dt_turn b)
{
    return (dt_turn){a.cos * b.cos - a.sin * b.sin, a.sin * b.cos + a.cos * b.sin};
}

typedef struct dt_projection {
    double meridian_deg;
    double radius_m;
    dt_point equator; /* where the central meridian crosses it */
} dt_projection;

dt_projection dt_projection_of(const dt_placement *placement);
dt_point dt_projection_forward(const dt_projection *projection, dt_lat_lon place);
dt_lat_lon dt_projection_inverse(const dt_projection *projection, dt_point point);

/* The forward projection for one who has the latitude, and the longitude east of the central
 * meridian, as turns. `convergence` is the bearing of the grid's north, clockwise from true. */
dt_point dt_projection_forward_turns(const dt_projection *projection, dt_turn lat, dt_turn east,
                                     dt_turn *convergence);

/* So many places are converted at a time, where there are thousands. */
#define DT_BLOCK 32

typedef struct dt_turns {
    double cos[DT_BLOCK], sin[DT_BLOCK];
} dt_turns;

static inline dt_turn dt_turns_get(const dt_turns *turns, size_t i)
{
    return (dt_turn){turns->cos[i], turns->sin[i]};
}

static inline void dt_turns_put(dt_turns *turns, size_t i, dt_turn turn)
{
    turns->cos[i] = turn.cos;
    turns->sin[i] = turn.sin;
}

typedef struct dt_projected_block {
    dt_turns lat, east;              /* in */
    double x[DT_BLOCK], y[DT_BLOCK]; /* out */
    dt_turns convergence;            /* out */
} dt_projected_block;

/* dt_projection_forward_turns for each, to the same bits. */
void dt_projection_forward_block(const dt_projection *projection, dt_projected_block *places);

/* The regular zone of a finite longitude, without the exceptions around Norway. */
int dt_utm_zone(double lon_deg);

#endif
