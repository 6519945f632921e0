/* Sums on the map: points as vectors, and poses, which are where a vehicle stands and how it faces.
 */
#ifndef DT_UTIL_POSE_H
#define DT_UTIL_POSE_H

#include "util/placement.h"

#include <dt/frame.h>

#include <math.h>

typedef struct dt_pose {
    dt_point at;
    double heading_rad; /* clockwise from +y */
} dt_pose;

static inline dt_point dt_point_less(dt_point a, dt_point b)
{
    return (dt_point){a.x - b.x, a.y - b.y};
}

/* a + times * b */
static inline dt_point dt_point_plus(dt_point a, double times, dt_point b)
{
    return (dt_point){a.x + times * b.x, a.y + times * b.y};
}

static inline double dt_point_dot(dt_point a, dt_point b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double dt_point_length(dt_point a)
{
    return sqrt(dt_point_dot(a, a));
}

static inline double dt_point_distance(dt_point a, dt_point b)
{
    return dt_point_length(dt_point_less(a, b));
}

/* The multiple of `along`, from 0 to `most`, that comes nearest to `point`. */
static inline double dt_point_share(dt_point point, dt_point along, double most)
{
    double squared = dt_point_dot(along, along);
    return squared > 0 ? fmax(0, fmin(most, dt_point_dot(point, along) / squared)) : 0;
}

static inline dt_pose dt_pose_of(const dt_motion *motion)
{
    return (dt_pose){{motion->position.x, motion->position.y}, motion->angles.heading * DT_DEGREE};
}

/* The shorter way round. */
static inline double dt_pose_turn(dt_pose from, dt_pose to)
{
    double turn = to.heading_rad - from.heading_rad;
    return fabs(turn) > DT_PI ? remainder(turn, 2 * DT_PI) : turn;
}

/* The furthest that a point within `radius_m` of the vehicle's middle can have moved. */
static inline double dt_pose_travel(dt_pose from, dt_pose to, double radius_m)
{
    return dt_point_length(dt_point_less(to.at, from.at)) + radius_m * fabs(dt_pose_turn(from, to));
}

/* With a share of 1 it is `to`, to the bit. */
static inline dt_pose dt_pose_between(dt_pose from, dt_pose to, double share)
{
    if (share >= 1)
        return to;
    return (dt_pose){dt_point_plus(from.at, share, dt_point_less(to.at, from.at)),
                     from.heading_rad + share * dt_pose_turn(from, to)};
}

/* Between the map and the vehicle's own axes, in which x is to the right and y ahead. */
static inline dt_point dt_pose_to_map(dt_pose pose, dt_point own)
{
    double s = sin(pose.heading_rad), c = cos(pose.heading_rad);
    return (dt_point){pose.at.x + own.x * c + own.y * s, pose.at.y - own.x * s + own.y * c};
}

static inline dt_point dt_pose_from_map(dt_pose pose, dt_point place)
{
    double s = sin(pose.heading_rad), c = cos(pose.heading_rad);
    dt_point away = dt_point_less(place, pose.at);
    return (dt_point){away.x * c - away.y * s, away.x * s + away.y * c};
}

#endif
