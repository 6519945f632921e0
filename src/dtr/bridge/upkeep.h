/* Keeps the bridges true to the ground, the water and the traffic. One site does it for all. */
#ifndef DT_BRIDGE_UPKEEP_H
#define DT_BRIDGE_UPKEEP_H

#include "dtr/traffic/chassis.h"
#include "util/bytes.h"

#include <dt/dtr.h>

/* Start from all zero, and the first two members. */
typedef struct dt_upkeep {
    dt_chassis_table *vehicles;
    double visible_m; /* the least that a load must move a joint to have it rewritten */

    bool banks_in_doubt;  /* the ground or the records have changed */
    bool levels_in_doubt; /* those, or the water */
    bool traffic;         /* there is a ribbon, and a vehicle that might cross it */
    double levels_due_s;
    dt_buffer bridges, loads;
} dt_upkeep;

static inline bool dt_upkeep_is_due(const dt_upkeep *upkeep)
{
    return upkeep->banks_in_doubt || upkeep->levels_in_doubt || upkeep->traffic;
}

dt_status dt_upkeep_turn(dt_upkeep *upkeep, dt_dtr *dtr, dt_error *error);
void dt_upkeep_free(dt_upkeep *upkeep);

#endif
