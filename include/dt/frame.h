/* Frames of reference, and the conversions between each and DIS's geocentric one.
 *
 * Frame        x, y, z                              Heading                   Body x, y, z
 * terrain      the terrain's own                    clockwise from +y         forward, right, down
 * geocentric   WGS 84, Earth-centred                DIS's psi, theta, phi     forward, right, down
 * geodetic     longitude, latitude, ellipsoid       clockwise from north      forward, right, down
 * utm          easting, northing, ellipsoid height  clockwise from +y         forward, right, down
 * flat_earth   on a plane: east, north, up          clockwise from +y         forward, right, down
 * performer    the same                             anticlockwise from +y     right, forward, up
 * esig         the same                             clockwise from +y         right, forward, up
 *
 * Angles are in degrees: heading from -180 to 180, then pitch (nose up), then roll (right side
 * down). A vector, such as a velocity, lies along the frame's axes at the place where it acts (in
 * the geodetic frame: east, north, up), and keeps its length in true metres.
 * A frame never changes, so any number of threads may use it.
 */
#ifndef DT_FRAME_H
#define DT_FRAME_H

#include <dt/place.h>
#include <dt/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_angles {
    double heading, pitch, roll;
} dt_angles;

typedef enum dt_frame_kind {
    DT_FRAME_TERRAIN = 0,
    DT_FRAME_GEOCENTRIC = 1,
    DT_FRAME_GEODETIC = 2,
    DT_FRAME_UTM = 3,
    DT_FRAME_FLAT_EARTH = 4,
    DT_FRAME_PERFORMER = 5,
    DT_FRAME_ESIG = 6
} dt_frame_kind;

typedef struct dt_frame_spec {
    dt_frame_kind kind;

    /* The terrain. One that is not tied to the globe gets dt_placement_default. */
    dt_rect extent;
    dt_placement placement;

    /* 1 to 60 in the north, -1 to -60 in the south; 0 for the zone of the terrain's centre. */
    int utm_zone;

    /* Where CC.flat_earth.cfg, CC.performer.cfg or CC.esig.cfg is looked for; may be NULL. Without
     * the file, the plane touches the terrain at its centre, and has the terrain's x and y there.
     */
    const char *folder;
    uint64_t reserved[4];
} dt_frame_spec;

/* Where a terrain that is not tied to the globe is taken to lie: with x = y = 0 at latitude 0,
 * longitude 0. If its south-west post is over 100 km from x = y = 0, that post lies there instead.
 */
dt_placement dt_placement_default(dt_rect extent);

typedef struct dt_frame dt_frame;

dt_status dt_frame_open(const dt_frame_spec *spec, dt_frame **frame, dt_error *error);
void dt_frame_close(dt_frame *frame);

/* What the frame was made from, with the placement and the zone filled in, and no folder. */
const dt_frame_spec *dt_frame_describe(const dt_frame *frame);

/* A place, and what goes with it there. What you do not need may stay 0. */
typedef struct dt_motion {
    dt_vector position;
    dt_vector velocity, acceleration; /* along the frame's axes */
    dt_angles angles;
    dt_vector angular_velocity; /* about the body's axes, in radians a second */
} dt_motion;

/* Finite numbers give finite numbers. The terrain and UTM frames are good to a millimetre within
 * 3,900 km of their central meridian; what lies further off stays far off. */
dt_vector dt_frame_position_from_dis(const dt_frame *frame, dt_vector geocentric);
dt_vector dt_frame_position_to_dis(const dt_frame *frame, dt_vector position);
dt_motion dt_frame_motion_from_dis(const dt_frame *frame, const dt_motion *geocentric);
dt_motion dt_frame_motion_to_dis(const dt_frame *frame, const dt_motion *motion);

#ifdef __cplusplus
}
#endif
#endif
