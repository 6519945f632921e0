/* Keeps a fleet up to date from the Entity Service, and claims a role for each simulator in it.
 * Sites may hear different simulators, so no one site can act for them all. */
#ifndef DT_TRAFFIC_WATCH_H
#define DT_TRAFFIC_WATCH_H

#include "dtr/traffic/fleet.h"

#include <dt/dtr.h>

/* Start from all zero, and the members down to the fleet's table. */
typedef struct dt_watch {
    const char *role; /* "track" makes roles such as "track 1:3001" */
    uint32_t kinds;   /* of entity, as in dt_entity_filter */
    double period_s;  /* between looks, while there is something to look at */
    dt_status (*moved)(dt_dtr *dtr, dt_mover *mover, dt_error *error);
    void (*leaving)(void *dtr, dt_mover *mover); /* may be NULL */
    /* Sees each entity just before `moved` would, and may turn it down. It may be NULL. */
    bool (*wants)(dt_dtr *dtr, const dt_entity *entity);
    dt_fleet fleet;

    struct dt_simulator *simulators;
    size_t count, capacity;
    dt_key_index index;
} dt_watch;

/* Calls `moved` with each land entity on or near the terrain, and `leaving` with each that has
 * gone. Stops the DTR's ticks when there is no land entity at all. */
dt_status dt_watch_look(dt_watch *watch, dt_dtr *dtr, dt_error *error);

/* Whether this DTR holds the role for the entity's simulator. */
bool dt_watch_acts_for(const dt_watch *watch, dt_dis_id id);

/* For a DTR's `start`, DT_HEY_ROLE and DT_EVENT_CAME: ticks again, and asks how the roles stand. */
void dt_watch_rouse(dt_watch *watch, dt_dtr *dtr, bool roles_in_doubt);

/* The `event` and `hey_you` of a DTR whose state begins with its watch. */
dt_status dt_watch_hear_arrival(dt_dtr *dtr, const dt_event *event, dt_error *error);
dt_status dt_watch_hear_hey_you(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error);

void dt_watch_free(dt_watch *watch, dt_dtr *dtr);

#endif
