#include "util/rotation.h"

dt_vector dt_rotation_vector(dt_rotation r)
{
    double sine = dt_length(r.v);
    if (sine == 0)
        return r.v;
    return dt_scaled(r.v, copysign(2 * atan2(sine, fabs(r.w)) / sine, r.w));
}

dt_rotation dt_rotation_of_angles(dt_angles angles)
{
    dt_turn z = dt_turn_of(angles.heading * (DT_DEGREE / 2));
    dt_turn y = dt_turn_of(angles.pitch * (DT_DEGREE / 2));
    dt_turn x = dt_turn_of(angles.roll * (DT_DEGREE / 2));
    dt_rotation first_two = {z.cos * y.cos, {-z.sin * y.sin, z.cos * y.sin, z.sin * y.cos}};
    return dt_rotation_then(first_two, (dt_rotation){x.cos, {x.sin, 0, 0}});
}

/* atan2 in degrees, to a hundred-millionth of one. The library's spends most of its time on
 * branches that headings make unpredictable; this has none. The direction is folded into the first
 * eighth of the circle, and measured from the middle of that by Taylor's series. */
static inline double degrees_towards(double x, double y)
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

dt_angles dt_angles_of_axes(const dt_axes *body)
{
    double level = sqrt(body->x.x * body->x.x + body->x.y * body->x.y);
    double pitch = degrees_towards(level, -body->x.z);
    /* Straight up or down, heading and roll are one turn. It is all given to heading. */
    if (level < 1e-8)
        return (dt_angles){degrees_towards(body->y.y, -body->y.x), pitch, 0};
    return (dt_angles){degrees_towards(body->x.x, body->x.y), pitch,
                       degrees_towards(body->z.z, body->y.z)};
}
