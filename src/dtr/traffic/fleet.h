/* Follows land vehicles from one look at the exercise to the next, and tells travel from a jump.
 * It is handed the entities and the time. */
#ifndef DT_TRAFFIC_FLEET_H
#define DT_TRAFFIC_FLEET_H

#include "dtr/traffic/chassis.h"
#include "util/key_index.h"
#include "util/pose.h"

#include <dt/entity.h>

typedef struct dt_mover {
    dt_dis_id id;
    dt_dis_type type;
    const dt_chassis *chassis; /* NULL if the table has none */
    dt_pose from, to;          /* the way that it went since the look before */
    bool arrived;              /* it is new, or jumped: it did not drive to `from` */
    double z;
    dt_point old_velocity, velocity; /* at `from` and at `to` */
    struct dt_trail *trail;          /* the caller's; NULL at first */

    double seen_s, heard_s; /* the last look that found it, and its last PDU before that */
    bool hurried;           /* that PDU lay far ahead of where its speed could take it */
    bool present;
} dt_mover;

/* Start from all zero, and the table. */
typedef struct dt_fleet {
    const dt_chassis_table *table; /* may be NULL */
    dt_mover *movers;
    size_t count, capacity;
    dt_key_index index;
    size_t next; /* the place of the mover that is likely to be seen next */
} dt_fleet;

/* Takes in an entity as dead reckoning alone has it at `now_s`. NULL if there is no memory. */
dt_mover *dt_fleet_see(dt_fleet *fleet, const dt_entity *entity, double now_s);

/* Ends a look: forgets those that it did not see, after a call of `leaving`, which may be NULL. */
void dt_fleet_thin(dt_fleet *fleet, void (*leaving)(void *context, dt_mover *mover), void *context);

void dt_fleet_free(dt_fleet *fleet);

#endif
