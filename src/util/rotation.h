/* Vectors and rotations. */
#ifndef DT_UTIL_ROTATION_H
#define DT_UTIL_ROTATION_H

#include "util/placement.h"

#include <dt/frame.h>

static inline dt_vector dt_sum(dt_vector a, dt_vector b)
{
    return (dt_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline dt_vector dt_difference(dt_vector a, dt_vector b)
{
    return (dt_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline dt_vector dt_scaled(dt_vector a, double k)
{
    return (dt_vector){k * a.x, k * a.y, k * a.z};
}

/* a + k b */
static inline dt_vector dt_plus(dt_vector a, double k, dt_vector b)
{
    return dt_sum(a, dt_scaled(b, k));
}

static inline double dt_dot(dt_vector a, dt_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dt_vector dt_cross(dt_vector a, dt_vector b)
{
    return (dt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dt_length(dt_vector a)
{
    return sqrt(dt_dot(a, a));
}

/* Three unit vectors at right angles: the rows of a rotation matrix. */
typedef struct dt_axes {
    dt_vector x, y, z;
} dt_axes;

/* The vector's parts along the axes. */
static inline dt_vector dt_resolve(const dt_axes *axes, dt_vector v)
{
    return (dt_vector){dt_dot(axes->x, v), dt_dot(axes->y, v), dt_dot(axes->z, v)};
}

DT_INLINE dt_axes dt_resolve_axes(const dt_axes *axes, dt_axes each)
{
    return (dt_axes){dt_resolve(axes, each.x), dt_resolve(axes, each.y), dt_resolve(axes, each.z)};
}

/* The vector that has these parts along the axes. */
static inline dt_vector dt_compose(const dt_axes *axes, dt_vector parts)
{
    return dt_plus(dt_plus(dt_scaled(axes->x, parts.x), parts.y, axes->y), parts.z, axes->z);
}

static inline dt_axes dt_axes_transposed(const dt_axes *a)
{
    return (dt_axes){{a->x.x, a->y.x, a->z.x}, {a->x.y, a->y.y, a->z.y}, {a->x.z, a->y.z, a->z.z}};
}

/* A unit quaternion. As an attitude, it turns body axes into world axes. */
typedef struct dt_rotation {
    double w;
    dt_vector v;
} dt_rotation;

/* `a`, and then `b` about the axes that `a` left. */
static inline dt_rotation dt_rotation_then(dt_rotation a, dt_rotation b)
{
    return (dt_rotation){a.w * b.w - dt_dot(a.v, b.v),
                         dt_plus(dt_plus(dt_cross(a.v, b.v), a.w, b.v), b.w, a.v)};
}

static inline dt_rotation dt_rotation_inverse(dt_rotation r)
{
    return (dt_rotation){r.w, dt_scaled(r.v, -1)};
}

static inline dt_vector dt_rotate(dt_rotation r, dt_vector a)
{
    dt_vector twice = dt_scaled(dt_cross(r.v, a), 2);
    return dt_sum(dt_plus(a, r.w, twice), dt_cross(r.v, twice));
}

/* Where the rotation takes x, y and z. */
DT_INLINE dt_axes dt_rotation_axes(dt_rotation r)
{
    double w = r.w, x = r.v.x, y = r.v.y, z = r.v.z;
    return (dt_axes){{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                     {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                     {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}};
}

/* About a vector, by its length in radians. Between two PDUs most turns are small, and for those
 * Taylor's series is as exact as the library, and several times as fast. */
static inline dt_rotation dt_rotation_about(dt_vector turn)
{
    double q = dt_dot(turn, turn) / 4, q2 = q * q; /* q is the square of the half angle */
    if (q > 0.1) {
        dt_turn half = dt_turn_of(sqrt(q));
        return (dt_rotation){half.cos, dt_scaled(turn, half.sin / (2 * sqrt(q)))};
    }
    double cosine = 1 - q * (1. / 2) + q2 * (1. / 24 - q * (1. / 720)) +
                    q2 * q2 * (1. / 40320 - q * (1. / 3628800));
    double sinc = 1 - q * (1. / 6) + q2 * (1. / 120 - q * (1. / 5040)) +
                  q2 * q2 * (1. / 362880 - q * (1. / 39916800));
    return (dt_rotation){cosine, dt_scaled(turn, sinc / 2)};
}

/* The inverse of that, by the shorter way round. */
dt_vector dt_rotation_vector(dt_rotation r);

/* Euler's angles in DIS's order: about z, then the new y, then the new x. */
dt_rotation dt_rotation_of_angles(dt_angles angles);
dt_angles dt_angles_of_axes(const dt_axes *body);

/* atan2 in degrees, to a hundred-millionth of one. The library's spends most of its time on
 * branches that headings make unpredictable; this has none. The direction is folded into the first
 * eighth of the circle, and measured from the middle of that by Taylor's series. */
DT_INLINE double dt_degrees_towards(double x, double y)
{
    const double tan_sixteenth = 0.41421356237309505;
    double across = fabs(x), up = fabs(y);
    double low = up < across ? up : across, high = (up > across ? up : across) + 1e-300;
    double far = 0.5 + copysign(0.5, low - tan_sixteenth * high); /* 1 if it is nearer 45 than 0 */
    double t = (low - far * high) / (high + far * low), s = t * t, s2 = s * s, s4 = s2 * s2;
    double series = 1 - s * (1. / 3) + s2 * (1. / 5 - s * (1. / 7)) +
                    s4 * (1. / 9 - s * (1. / 11) + s2 * (1. / 13 - s * (1. / 15))) +
                    s4 * s4 * (1. / 17 - s * (1. / 19) + s2 * (1. / 21 - s * (1. / 23)));
    double eighth = 45 * far + t * series * (1 / DT_DEGREE);
    double quarter = 45 - copysign(45 - eighth, across - up);
    return copysign(90 - copysign(90 - quarter, x), y);
}

/* Whether it points straight up or down. Heading and roll are then one turn, which is all given to
 * heading. */
static inline bool dt_is_plumb(dt_vector forward)
{
    return forward.x * forward.x + forward.y * forward.y < 1e-16;
}

DT_INLINE dt_angles dt_angles_unless_plumb(const dt_axes *body)
{
    double level = sqrt(body->x.x * body->x.x + body->x.y * body->x.y);
    return (dt_angles){dt_degrees_towards(body->x.x, body->x.y),
                       dt_degrees_towards(level, -body->x.z),
                       dt_degrees_towards(body->z.z, body->y.z)};
}

#endif
