/* The path that a vehicle has shown in the last moments of real time.
 *
 * trackDTR and minefieldDTR look at the exercise a few times a second, and join what they see with
 * straight lines. A hurried simulation would have them cut its corners. So it drops to real time
 * whenever a vehicle's recent path is not straight. */
#ifndef SIMHOST_PACE_H
#define SIMHOST_PACE_H

#include <dt/vehicle.h>

#define PATH_S 0.3 /* a little over minefieldDTR's time between looks */
#define PATH_MARKS 256

typedef struct path_mark {
    dt_point ends[2]; /* of the hull */
    double left_s;    /* when it was last there */
    bool stood;
} path_mark;

/* Start from all zero. */
typedef struct recent_path {
    path_mark marks[PATH_MARKS]; /* a ring */
    size_t first, count;
} recent_path;

/* Notes where it is, and returns whether a straight line still does for its path. */
bool path_follow(recent_path *path, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                 double real_s);

#endif
