/* How a rigid hull comes to rest on the ground, and what it finds under its tracks there. */
#ifndef DT_VEHICLE_STANCE_H
#define DT_VEHICLE_STANCE_H

#include "util/pose.h"

#include <dt/vehicle.h>

/* The plane of the tracks' footprint. */
typedef struct dt_rest {
    double z;
    double grade;      /* up towards the nose */
    double side_grade; /* down towards the right */
} dt_rest;

typedef struct dt_stance {
    dt_rest rest;
    bool nose_aground, tail_aground;
    bool on_deck, near_wall;
    dt_going going;
    double water_m;
} dt_stance;

/* `before` is how it rested a moment ago, which tells a deck to stand on from one overhead; its z
 * may be INFINITY. `way` is 1 or -1: the going is that under the half of the tracks which leads. */
dt_status dt_stance_at(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_pose pose,
                       dt_rest before, int way, dt_stance *stance, dt_error *error);

#endif
