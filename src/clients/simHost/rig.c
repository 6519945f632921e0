#include "rig.h"

#include "util/error.h"
#include "util/placement.h"

#include <math.h>
#include <stdlib.h>

/* The ground is told by distance and simulated time, so the time scale changes nothing. */
#define STROKE_M 0.2
#define STALE_S 0.5
#define JUMP_M 10 /* further than a step: the service was away */

#define BITE 0.2 /* metres deeper for each metre driven, until the depth is reached */
#define RAMP_DEG 20
#define LAGGING_M 0.3 /* a route crawls while the blade is so far above its place */
#define CRAWL_M_S 0.3
#define BOOM_CLASS 3488

dt_status rig_open(const rig_design *design, const dt_vehicle_spec *spec,
                   const dt_observer *observer, void **self, dt_error *error)
{
    dt_blade *blade;
    DT_TRY(dt_blade_load(*spec->equipment_path ? spec->equipment_path : design->blade, observer,
                         &blade, error));
    rig *r = *self = malloc(sizeof *r);
    if (!r) {
        dt_blade_free(blade);
        return dt_fail_memory(error);
    }
    *r = (rig){design, blade,
               .ahead_m = spec->length_m / 2 + design->gap_m + dt_blade_size_m(blade).y / 2,
               .lift_m = design->highest_m};
    return DT_OK;
}

void rig_close(void *self)
{
    rig *r = self;
    dt_digger_free(r->digger);
    dt_blade_free(r->blade);
    free(r);
}

static dt_blade_pose pose_of(const rig *r, const dt_vehicle *vehicle)
{
    dt_angles hull = vehicle->motion.angles;
    return (dt_blade_pose){dt_vehicle_point(vehicle, r->ahead_m, 0, r->lift_m),
                           {hull.heading, hull.pitch + r->pitch_deg, hull.roll + r->roll_deg}};
}

/* ---- The cylinders ---- */

static double clamp(double value, double least, double most)
{
    return fmax(least, fmin(value, most));
}

static void approach(double *value, double goal, double most_change)
{
    *value += clamp(goal - *value, -most_change, most_change);
}

static dt_status feel(const rig *r, const carrier *on, double ahead_m, dt_blade_pose *ground)
{
    *ground = pose_of(r, on->vehicle);
    return dt_blade_feel(r->blade, on->world->ground, ahead_m, ground);
}

static double lift_to(const rig *r, const dt_vehicle *hull, double z)
{
    double now_z = dt_vehicle_point(hull, r->ahead_m, 0, r->lift_m).z;
    double rise = dt_vehicle_point(hull, r->ahead_m, 0, r->lift_m + 1).z - now_z;
    return r->lift_m + (z - now_z) / fmax(rise, 0.5);
}

dt_status rig_lift_for(const rig *r, const carrier *on, const dt_vehicle *hull, double ahead_m,
                       double *lift_m)
{
    dt_blade_pose ground;
    DT_TRY(feel(r, on, ahead_m, &ground));
    *lift_m = lift_to(r, hull, ground.at.z - r->depth_m);
    return DT_OK;
}

typedef struct aim {
    double lift_m, pitch_deg, roll_deg;
} aim;

/* A blade goes in and out only as it goes forward, which leaves ramps. It goes in more slowly on
 * the way down an earlier ramp, so that a ditch's entry grows longer as well as steeper. */
static double next_depth_m(const rig *r, const carrier *on, double ground_deg, double seconds)
{
    double wanted_m = on->controls->blade_depth_m,
           change_m = BITE * on->vehicle->speed_m_s * seconds;
    double depth_m = fmax(0, r->depth_m);
    if (change_m < 0)
        return fmin(wanted_m, 0);
    if (wanted_m > depth_m)
        change_m *= clamp(1 + ground_deg / RAMP_DEG, 0.1, 1);
    approach(&depth_m, wanted_m, change_m);
    return depth_m > 0 ? depth_m : fmin(wanted_m, 0);
}

/* The depth is held below the firm ground ahead, whatever the tracks stand on. So a vehicle that
 * has sunk into its own cut digs no deeper, and the next pass does. */
static dt_status hold_depth(rig *r, const carrier *on, double seconds, aim *goal, double *most_m_s)
{
    dt_blade_pose ground;
    DT_TRY(feel(r, on, 0, &ground));
    r->depth_m = next_depth_m(r, on, ground.angles.pitch, seconds);
    dt_angles hull = on->vehicle->motion.angles;
    *goal = (aim){lift_to(r, on->vehicle, ground.at.z - r->depth_m),
                  ground.angles.pitch - hull.pitch, ground.angles.roll - hull.roll};
    /* When the hull nods, the edge bears on the floor of the cut and the arms give. */
    if (seconds > 0)
        r->lift_m = fmax(r->lift_m, fmin(goal->lift_m, lift_to(r, on->vehicle, r->edge_z)));
    return r->design->foresee ? r->design->foresee(r, on, &goal->lift_m, most_m_s) : DT_OK;
}

/* A vehicle that has just been placed has its blade where it is wanted. */
static dt_status work_cylinders(rig *r, const carrier *on, double seconds, double *most_m_s)
{
    const rig_design *design = r->design;
    const dt_vehicle_controls *controls = on->controls;
    aim goal = {controls->blade_down ? -controls->blade_depth_m : design->highest_m};
    *most_m_s = controls->blade_down ? design->working_m_s : 0;
    if (controls->blade_down && controls->auto_depth)
        DT_TRY(hold_depth(r, on, seconds, &goal, most_m_s));
    else
        r->depth_m = 0;

    double time_s = seconds > 0 ? seconds : INFINITY, most_deg = design->tilt_deg;
    goal.lift_m = clamp(goal.lift_m, design->lowest_m, design->highest_m);
    approach(&r->lift_m, goal.lift_m, design->lift_m_s * time_s);
    r->lift_m = fmin(r->lift_m, design->highest_m);
    r->edge_z = pose_of(r, on->vehicle).at.z;
    if (r->lift_m > goal.lift_m + LAGGING_M)
        *most_m_s = CRAWL_M_S;
    approach(&r->pitch_deg, clamp(goal.pitch_deg, -most_deg, most_deg),
             design->tilt_deg_s * time_s);
    approach(&r->roll_deg, clamp(goal.roll_deg, -most_deg, most_deg), design->tilt_deg_s * time_s);
    return DT_OK;
}

/* ---- The ground ---- */

/* A stowed blade touches nothing, so that the vehicle goes where the mobility map says. Nor
 * does one on a bridge. */
static dt_status push(rig *r, const carrier *on, bool now, dt_error *error)
{
    dt_blade_pose pose = pose_of(r, on->vehicle);
    double moved_m = hypot(pose.at.x - r->pushed.at.x, pose.at.y - r->pushed.at.y);
    bool stowed = !on->controls->blade_down && r->lift_m > r->design->highest_m / 2;
    if (stowed || on->vehicle->on_deck || moved_m > JUMP_M) {
        r->work = (dt_blade_work){0};
    } else if (now || moved_m >= STROKE_M || on->seconds - r->pushed_s >= STALE_S) {
        DT_TRY(dt_digger_push(r->digger, on->terrain, on->id, r->pushed, pose, &r->work, error));
        r->cut_m3 += r->work.cut_m3;
        r->mines += r->work.mines;
    } else {
        return DT_OK;
    }
    r->pushed = pose;
    r->pushed_s = on->seconds;
    return DT_OK;
}

/* ---- What it shows ---- */

static void show(const rig *r, equipment_report *report)
{
    double arms_rad = asin(clamp(r->lift_m / r->design->arm_m, -1, 1));
    report->part_count = 0;
    equipment_add_part(report, 0, DT_CLASS_BLADE + DT_METRIC_Z, -r->lift_m);
    equipment_add_part(report, 0, DT_CLASS_BLADE + DT_METRIC_ROTATION, r->roll_deg * DT_DEGREE);
    equipment_add_part(report, 0, BOOM_CLASS + DT_METRIC_ELEVATION, arms_rad);
    report->capabilities = DT_CAPABILITY_DIGS;

    report->gauges[0] = (gauge){"blade lift", "m", r->lift_m};
    report->gauges[1] = (gauge){"cut depth", "m", r->work.depth_m};
    report->gauges[2] = (gauge){"blade load", "m3", r->work.load_m3};
    report->gauges[3] = (gauge){"blade force", "kN", r->work.draught_kn};
    report->gauge_count = 4;
    report->doing = r->work.draught_kn > 0 ? "digging" : NULL;
    report->burden.drag_n = 1000 * r->work.draught_kn;
}

dt_status rig_step(void *self, const carrier *on, double seconds, equipment_report *report,
                   dt_error *error)
{
    rig *r = self;
    if (!r->digger)
        DT_TRY(dt_digger_create(r->blade, on->world->soils, &r->digger, error));
    dt_status status = work_cylinders(r, on, seconds, &report->most_m_s);
    if (status != DT_OK)
        return dt_fail(error, status, "cannot feel the ground: %s", dt_status_text(status));
    if (seconds == 0)
        r->pushed = pose_of(r, on->vehicle);
    DT_TRY(push(r, on, false, error));
    show(r, report);
    return DT_OK;
}

dt_status rig_flush(void *self, const carrier *on, bool last, dt_error *error)
{
    rig *r = self;
    return last && r->digger ? push(r, on, true, error) : DT_OK;
}

void rig_sum_up(const void *self, char *text, size_t size)
{
    const rig *r = self;
    if (r->mines > 0)
        snprintf(text, size, "cut %.2f m3 and moved %u mine%s", r->cut_m3, r->mines,
                 r->mines == 1 ? "" : "s");
    else
        snprintf(text, size, "cut %.2f m3", r->cut_m3);
}
