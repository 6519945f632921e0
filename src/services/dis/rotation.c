#include "services/dis/rotation.h"

dt_rotation dt_rotation_about(dt_vector turn)
{
    double angle = dt_length(turn);
    if (angle == 0)
        return (dt_rotation){.w = 1};
    dt_turn half = dt_turn_of(angle / 2);
    return (dt_rotation){half.cos, dt_scaled(turn, half.sin / angle)};
}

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
    const double degrees = 1 / DT_DEGREE;
    double level = sqrt(body->x.x * body->x.x + body->x.y * body->x.y);
    double pitch = atan2(-body->x.z, level) * degrees;
    /* Straight up or down, heading and roll are one turn. It is all given to heading. */
    if (level < 1e-8)
        return (dt_angles){atan2(-body->y.x, body->y.y) * degrees, pitch, 0};
    return (dt_angles){atan2(body->x.y, body->x.x) * degrees, pitch,
                       atan2(body->y.z, body->z.z) * degrees};
}
