/* A breacher's mine plough. It stands 6 m ahead of the hull's middle, so each nod of the hull
 * swings it further and faster than its lift can follow; and a plough that leaves the ground misses
 * mines. So it looks ahead, at the ground and at how the hull will lie on it. */
#include "rig.h"

#include "util/error.h"
#include "util/pose.h"

#include <math.h>

#define LOOKS 3
#define LOOK_M 0.5 /* apart. The last leaves the hull's nose short of the load */
#define CREEP_M_S 0.5

/* DT_END beyond the terrain. */
static dt_status lift_ahead(const rig *r, const carrier *on, double ahead_m, double *lift_m)
{
    const dt_motion *now = &on->vehicle->motion;
    dt_point at = dt_pose_to_map(dt_pose_of(now), (dt_point){0, ahead_m});
    dt_vehicle hull;
    dt_status status = dt_vehicle_place(on->spec, on->world, at, now->angles.heading, &hull, NULL);
    if (status != DT_OK)
        return status == DT_INVALID ? DT_END : status;
    return rig_lift_for(r, on, &hull, ahead_m, lift_m);
}

/* Each lift that will be needed bounds the lift of now, by how far the linkage can move until then.
 * Where the bounds cross, their middle errs least. A route slows down until they do not cross. */
static dt_status foresee(const rig *r, const carrier *on, double *lift_m, double *most_m_s)
{
    double rate_m_s = r->design->lift_m_s, speed_m_s = fmax(on->vehicle->speed_m_s, 0.01);
    double least_m = *lift_m, most_m = *lift_m, before_m = *lift_m;
    for (int look = 1; look <= LOOKS; look++) {
        double needed_m = 0, slack_m = rate_m_s * look * LOOK_M / speed_m_s;
        dt_status status = lift_ahead(r, on, look * LOOK_M, &needed_m);
        if (status == DT_END)
            break;
        DT_TRY(status);
        least_m = fmax(least_m, needed_m - slack_m);
        most_m = fmin(most_m, needed_m + slack_m);
        double change_m = fmax(fabs(needed_m - before_m), 0.001);
        *most_m_s = fmin(*most_m_s, fmax(CREEP_M_S, rate_m_s * LOOK_M / change_m));
        before_m = needed_m;
    }
    *lift_m = (least_m + most_m) / 2;
    return DT_OK;
}

static const rig_design design = {
    .blade = "vee",
    .gap_m = 1.3,
    .arm_m = 2.5,
    .lowest_m = -1.2,
    .highest_m = 1.5,
    .lift_m_s = 0.6,
    .tilt_deg = 15,
    .tilt_deg_s = 15,
    .working_m_s = 2.5,
    .foresee = foresee,
};

static dt_status open_breacher(const dt_vehicle_spec *spec, const dt_observer *observer,
                               void **self, dt_error *error)
{
    return rig_open(&design, spec, observer, self, error);
}

const equipment_kind breacher_plough = {
    .name = "breacher",
    .has_blade = true,
    .open = open_breacher,
    .step = rig_step,
    .flush = rig_flush,
    .sum_up = rig_sum_up,
    .close = rig_close,
};
