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

dt_angles dt_angles_of_axes(const dt_axes *body)
{
    dt_angles angles = dt_angles_unless_plumb(body);
    if (dt_is_plumb(body->x))
        return (dt_angles){dt_degrees_towards(body->y.y, -body->y.x), angles.pitch, 0};
    return angles;
}
