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

/* dt_frame_motion_from_dis for up to a block of bodies, which is faster than one by one. */
#define DT_FRAME_BLOCK 32
void dt_frame_motions_of_bodies(const dt_frame *frame, const dt_body *const *bodies, size_t count,
                                dt_motion *motions);

/* The frame's x, y and z at a geocentric place, as geocentric vectors. */
dt_axes dt_frame_axes(const dt_frame *frame, dt_vector geocentric);

/* Between DIS's body axes and the frame's, either way. */
dt_vector dt_frame_swap_body_axes(const dt_frame *frame, dt_vector v);

/* Reads a CC.<name>.cfg. */
dt_status dt_flat_earth_read(const char *path, dt_flat_earth *plane, dt_error *error);

#endif
