/* One hosted vehicle: its model, its equipment and its controls, whoever works them. */
#ifndef SIMHOST_UNIT_H
#define SIMHOST_UNIT_H

#include "mission.h"

#define UNIT_MAX_PARTS (EQUIPMENT_MAX_PARTS + 2)

typedef struct unit {
    const plan *plan;
    dt_dis_id id;
    dt_vehicle vehicle;
    dt_vehicle_controls controls;
    dt_order order; /* that is yet to reach the equipment */

    void *equipment;
    equipment_report report;
    dt_part parts[UNIT_MAX_PARTS];
} unit;

/* It stands on its brakes. */
dt_status unit_open(unit *u, const plan *p, const dt_observer *observer, dt_error *error);
void unit_close(unit *u);

/* `portals` is a carrier with all but its vehicle filled in. */
dt_status unit_place(unit *u, const carrier *portals, dt_error *error);

/* With 0 seconds the equipment alone looks round. */
dt_status unit_step(unit *u, const carrier *portals, double seconds, dt_error *error);
dt_status unit_flush(unit *u, const carrier *portals, bool last, dt_error *error);
void unit_hear(unit *u, const carrier *portals, const dt_event *event);

/* Its parts last until the next call. */
dt_entity unit_describe(unit *u);

/* Stops it, and leaves its blade as it is. */
void unit_brake(unit *u);

static inline const char *unit_name(const unit *u)
{
    return u->plan->entity.marking;
}

#endif
