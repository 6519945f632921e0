/* A blade on the front of a hull, with the cylinders that lift and tilt it: what the dozer and the
 * breacher share. It is the `self` of both. */
#ifndef SIMHOST_RIG_H
#define SIMHOST_RIG_H

#include "equipment.h"

#include <dt/blade.h>

typedef struct rig rig;

typedef struct rig_design {
    const char *blade;          /* unless the vehicle names a file */
    double gap_m;               /* from the hull's nose to the back of the cutting edge */
    double arm_m;               /* from the lift's pivot to the edge */
    double lowest_m, highest_m; /* of the edge, over the bottom of the tracks */
    double lift_m_s;
    double tilt_deg, tilt_deg_s; /* either way, in roll and in pitch */
    double working_m_s;          /* the speed at which a route digs */

    /* Improves on the lift that would put the edge at its depth now. It may be NULL. */
    dt_status (*foresee)(const rig *r, const carrier *on, double *lift_m, double *most_m_s);
} rig_design;

struct rig {
    const rig_design *design;
    dt_blade *blade;
    dt_digger *digger; /* made at the first step, when there are soils */
    double ahead_m;    /* of the blade's origin, from the middle of the footprint */

    double lift_m, pitch_deg, roll_deg; /* on the hull */
    double edge_z;                      /* where the last step left it */
    double depth_m;                     /* that automatic control is holding */

    dt_blade_pose pushed; /* where the ground was last told that it is */
    double pushed_s;
    dt_blade_work work; /* of that push */
    double cut_m3;
    unsigned mines;
};

dt_status rig_open(const rig_design *design, const dt_vehicle_spec *spec,
                   const dt_observer *observer, void **self, dt_error *error);

/* As in equipment_kind. */
dt_status rig_step(void *self, const carrier *on, double seconds, equipment_report *report,
                   dt_error *error);
dt_status rig_flush(void *self, const carrier *on, bool last, dt_error *error);
void rig_sum_up(const void *self, char *text, size_t size);
void rig_close(void *self);

/* The lift that puts the edge at `r->depth_m`, on a hull that lies `ahead_m` further on than the
 * vehicle does now. */
dt_status rig_lift_for(const rig *r, const carrier *on, const dt_vehicle *hull, double ahead_m,
                       double *lift_m);

extern const equipment_kind dozer_blade, breacher_plough;

#endif
