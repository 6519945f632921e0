/* The inside of a dt_frame. */
#ifndef DT_DIS_FRAME_H
#define DT_DIS_FRAME_H

#include "services/dis/globe.h"
#include "services/dis/reckon.h"

#include <stddef.h>

/* A Cartesian frame: the report's flat earth. */
typedef struct dt_flat_earth {
    dt_vector origin;
    dt_axes from_dis, to_dis; /* each the other's inverse, to the digits that a file gave */
} dt_flat_earth;

struct dt_frame {
    dt_frame_spec spec;
    enum {
        DT_SHAPE_PLANE,
        DT_SHAPE_GLOBE,
        DT_SHAPE_GRID
    } shape;
    bool z_up;        /* otherwise its angles are Euler's about its own axes, as DIS's are */
    dt_vector centre; /* of the terrain, geocentric */

    dt_flat_earth plane;

    dt_projection projection;
    dt_turn from_meridian; /* what to add to a longitude */
    double geoid_offset_m;
};

/* A geocentric place as the frame has it, and the frame's x, y and z there as geocentric vectors.
 */
typedef struct dt_located {
    dt_vector position;
    dt_axes axes;
} dt_located;

dt_located dt_frame_locate(const dt_frame *frame, dt_vector geocentric);
dt_axes dt_frame_axes(const dt_frame *frame, dt_vector geocentric);

dt_motion dt_frame_motion_of_body(const dt_frame *frame, const dt_body *body);

/* The same for up to DT_BLOCK bodies, in less than half of the time. */
void dt_frame_motions_of_bodies(const dt_frame *frame, const dt_body *const *bodies, size_t count,
                                dt_motion *motions);

/* The axes about which heading, pitch and roll are Euler's angles. */
DT_INLINE dt_axes dt_euler_axes(const dt_axes *axes, bool z_up)
{
    return z_up ? (dt_axes){axes->y, axes->x, dt_scaled(axes->z, -1)} : *axes;
}

/* Between DIS's body axes (forward, right, down) and the frame's, either way. */
static inline dt_vector dt_frame_swap_body_axes(const dt_frame *frame, dt_vector v)
{
    bool differ = frame->spec.kind == DT_FRAME_PERFORMER || frame->spec.kind == DT_FRAME_ESIG;
    return differ ? (dt_vector){v.y, v.x, -v.z} : v;
}

/* Between a heading that is clockwise and the frame's, either way. */
static inline dt_angles dt_frame_swap_heading(const dt_frame *frame, dt_angles angles)
{
    if (frame->spec.kind == DT_FRAME_PERFORMER)
        angles.heading = -angles.heading;
    return angles;
}

/* Reads a CC.<name>.cfg. */
dt_status dt_flat_earth_read(const char *path, dt_flat_earth *plane, dt_error *error);

#endif
