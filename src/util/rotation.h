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
static inline dt_axes dt_rotation_axes(dt_rotation r)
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

#endif
