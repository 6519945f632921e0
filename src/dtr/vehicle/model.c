/* A vehicle's step: the forces give it a speed, and it moves as far as the ground lets it. */
#include <dt/vehicle.h>

#include "dtr/vehicle/forces.h"
#include "dtr/vehicle/powertrain.h"
#include "dtr/vehicle/stance.h"
#include "util/error.h"
#include "util/rect.h"
#include "util/rotation.h"

#include <dt/solid.h>

#define STRIDE_M 0.2    /* the furthest that it moves between two looks at the ground */
#define SETTLING_S 0.12 /* of the hull, towards where it rests */
#define NOSE_DOWN 0.15  /* the grade at which a bank ahead is the far side of a hollow */
#define LONGEST_STEP_S 3600

const char *dt_hindrance_text(dt_hindrance hindrance)
{
    static const char *const texts[] = {
        [DT_UNHINDERED] = "unhindered",
        [DT_HINDERED_BY_SOIL] = "bogged in soft soil",
        [DT_HINDERED_BY_GRADE] = "stalled on a steep bank",
        [DT_HINDERED_BY_SIDE_GRADE] = "on a side slope that would overturn it",
        [DT_HINDERED_BY_STEP] = "against a step or bank too high to climb",
        [DT_HINDERED_BY_TRENCH] = "nose down in a trench too wide to cross",
        [DT_HINDERED_BY_WALL] = "against a wall",
        [DT_HINDERED_BY_WATER] = "drowned in deep water",
        [DT_HINDERED_BY_LOAD] = "stalled by the load on its blade",
        [DT_HINDERED_BY_EDGE] = "at the edge of the terrain",
        [DT_HINDERED_BY_DAMAGE] = "disabled by a detonation",
    };
    return (size_t)hindrance < DT_COUNT(texts) ? texts[hindrance] : "hindered";
}

dt_vector dt_vehicle_point(const dt_vehicle *vehicle, double ahead_m, double right_m, double up_m)
{
    dt_vector north_east_down = dt_rotate(dt_rotation_of_angles(vehicle->motion.angles),
                                          (dt_vector){ahead_m, right_m, -up_m});
    return dt_sum(vehicle->motion.position,
                  (dt_vector){north_east_down.y, north_east_down.x, -north_east_down.z});
}

static dt_rest rest_of(const dt_vehicle *v)
{
    return (dt_rest){v->rest_m, v->rest_grade, v->rest_side_grade};
}

static void take_stance(dt_vehicle *v, dt_pose pose, const dt_stance *stance)
{
    v->motion.position.x = pose.at.x;
    v->motion.position.y = pose.at.y;
    v->motion.angles.heading = remainder(pose.heading_rad / DT_DEGREE, 360);
    v->rest_m = stance->rest.z;
    v->rest_grade = stance->rest.grade;
    v->rest_side_grade = stance->rest.side_grade;
    v->nose_aground = stance->nose_aground;
    v->tail_aground = stance->tail_aground;
    v->on_deck = stance->on_deck;
    v->going = stance->going;
    v->water_m = stance->water_m;
}

/* Takes the hull that share of the way to where it rests. */
static void settle(dt_vehicle *v, double share)
{
    dt_motion *m = &v->motion;
    double pitch = atan(v->rest_grade), roll = atan(v->rest_side_grade * cos(pitch));
    m->position.z += (v->rest_m - m->position.z) * share;
    m->angles.pitch += (pitch / DT_DEGREE - m->angles.pitch) * share;
    m->angles.roll += (roll / DT_DEGREE - m->angles.roll) * share;
}

dt_status dt_vehicle_check_place(const dt_vehicle_world *world, dt_point at, dt_error *error)
{
    dt_rect extent = dtdb_describe(world->ground)->extent;
    if (!dt_rect_holds(extent, at))
        return dt_fail(error, DT_INVALID,
                       "%.10g,%.10g is outside the terrain, which runs from %.10g,%.10g to "
                       "%.10g,%.10g",
                       at.x, at.y, extent.x0, extent.y0, extent.x1, extent.y1);
    return DT_OK;
}

dt_status dt_vehicle_place(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_point at,
                           double heading_deg, dt_vehicle *vehicle, dt_error *error)
{
    DT_TRY(dt_vehicle_check_place(world, at, error));
    if (!isfinite(heading_deg))
        return dt_fail(error, DT_INVALID, "the heading is not a finite number");
    dt_pose pose = {at, heading_deg * DT_DEGREE};
    dt_stance stance;
    DT_TRY(dt_stance_at(spec, world, pose, (dt_rest){.z = INFINITY}, 1, &stance, error));
    *vehicle = (dt_vehicle){.engine_rpm = spec->idle_rpm};
    take_stance(vehicle, pose, &stance);
    settle(vehicle, 1);
    return DT_OK;
}

/* ---- What stands in the way ---- */

/* How far its nose and its tail reach into walls. */
static dt_status wall_depth(const dt_vehicle_spec *spec, const dtdb *ground, dt_pose pose,
                            double *depth_m)
{
    const dt_solid_body body = {spec->width_m, spec->height_m, spec->step_m};
    *depth_m = 0;
    for (int way = -1; way <= 1; way += 2) {
        dt_point end = dt_pose_to_map(pose, (dt_point){0, way * spec->length_m / 2});
        dt_solid_hit hit;
        dt_status status = dt_solids_sweep(ground, &body, pose.at, end, &hit);
        if (status != DT_OK && status != DT_OUTSIDE)
            return status;
        *depth_m += hit.key ? spec->length_m / 2 - hit.distance_m : 0;
    }
    return DT_OK;
}

/* A vehicle that stands in a wall may leave it. */
static dt_status runs_into_wall(const dt_vehicle_spec *spec, const dtdb *ground, dt_pose from,
                                dt_pose to, bool *runs, dt_error *error)
{
    double before_m = 0, after_m;
    dt_status status = wall_depth(spec, ground, to, &after_m);
    if (status == DT_OK && after_m > 0)
        status = wall_depth(spec, ground, from, &before_m);
    *runs = after_m > before_m + 1e-9;
    return status == DT_OK ? DT_OK
                           : dt_fail(error, status, "cannot read the walls around the %s: %s",
                                     spec->name, dt_status_text(status));
}

/* The hull does not slide on its nose: it can fall on it, but not be lifted by it or go on. */
static dt_hindrance ground_forbids(const dt_vehicle_spec *spec, const dt_vehicle *v,
                                   const dt_stance *next)
{
    int way = v->speed_m_s < 0 ? -1 : 1;
    bool was = way > 0 ? v->nose_aground : v->tail_aground;
    bool is = way > 0 ? next->nose_aground : next->tail_aground;
    bool falls = way * next->rest.grade < way * v->rest_grade;
    if (v->speed_m_s != 0 && is && (was || !falls))
        return way * v->rest_grade < -NOSE_DOWN ? DT_HINDERED_BY_TRENCH : DT_HINDERED_BY_STEP;
    if (fabs(next->rest.side_grade) > fmax(spec->side_grade, fabs(v->rest_side_grade) + 1e-4))
        return DT_HINDERED_BY_SIDE_GRADE;
    return DT_UNHINDERED;
}

/* ---- Moving ---- */

/* Leaves `*barrier` as it is, unless one keeps the vehicle where it was. */
static dt_status stride(const dt_vehicle_spec *spec, const dt_vehicle_world *world, int way,
                        double seconds, dt_vehicle *v, dt_hindrance *barrier, dt_error *error)
{
    dt_pose from = dt_pose_of(&v->motion), halfway = from;
    halfway.heading_rad += v->turn_rad_s * seconds / 2;
    double run_m = v->speed_m_s * seconds / sqrt(1 + v->rest_grade * v->rest_grade);
    dt_pose to = {dt_pose_to_map(halfway, (dt_point){0, run_m}),
                  from.heading_rad + v->turn_rad_s * seconds};
    /* It may run along the edge, but not into it. */
    dt_point past = to.at;
    to.at = dt_rect_nearest(dtdb_describe(world->ground)->extent, past);
    if (dt_point_distance(past, to.at) > fabs(run_m) / 2) {
        *barrier = DT_HINDERED_BY_EDGE;
        return DT_OK;
    }

    dt_stance next;
    DT_TRY(dt_stance_at(spec, world, to, rest_of(v), way, &next, error));
    if (v->speed_m_s != 0 || v->turn_rad_s != 0) {
        bool walled = false;
        if (next.near_wall)
            DT_TRY(runs_into_wall(spec, world->ground, from, to, &walled, error));
        *barrier = walled ? DT_HINDERED_BY_WALL : ground_forbids(spec, v, &next);
        if (*barrier != DT_UNHINDERED)
            return DT_OK;
    }
    v->odometer_m += fabs(v->speed_m_s) * seconds;
    v->motion.position.z += run_m * v->rest_grade;
    take_stance(v, to, &next);
    if (way > 0 ? next.nose_aground : next.tail_aground)
        v->speed_m_s = 0;
    return DT_OK;
}

/* One that is stopped still follows the ground, which may be moving under it. */
static dt_status move(const dt_vehicle_spec *spec, const dt_vehicle_world *world, int way,
                      double seconds, dt_vehicle *v, dt_error *error)
{
    int strides = (int)fmax(1, ceil(fabs(v->speed_m_s) * seconds / STRIDE_M));
    dt_hindrance barrier = DT_UNHINDERED;
    for (int i = 0; i < strides && barrier == DT_UNHINDERED; i++)
        DT_TRY(stride(spec, world, way, seconds / strides, v, &barrier, error));
    if (barrier == DT_UNHINDERED)
        return DT_OK;
    v->hindrance = barrier;
    v->speed_m_s = v->turn_rad_s = 0;
    return stride(spec, world, way, 0, v, &barrier, error);
}

static void describe_motion(dt_vehicle *v)
{
    dt_motion *m = &v->motion;
    m->velocity = dt_difference(dt_vehicle_point(v, v->speed_m_s, 0, 0), m->position);
    dt_rotation to_body = dt_rotation_inverse(dt_rotation_of_angles(m->angles));
    m->angular_velocity = dt_rotate(to_body, (dt_vector){0, 0, v->turn_rad_s});
}

static dt_status short_step(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                            dt_vehicle_controls controls, const dt_vehicle_burden *burden,
                            double seconds, dt_vehicle *v, dt_error *error)
{
    v->drowned |= v->water_m > spec->fording_m;
    bool disabled = v->drowned || v->damage >= DT_DAMAGE_IMMOBILE;
    if (disabled)
        controls = (dt_vehicle_controls){.parking_brake = true};
    dt_vehicle_accelerate(spec, &controls, burden, seconds, v);
    DT_TRY(move(spec, world, dt_vehicle_way(v, &controls), seconds, v, error));
    settle(v, dt_lag_share(seconds, SETTLING_S));
    if (disabled)
        v->hindrance = v->drowned ? DT_HINDERED_BY_WATER : DT_HINDERED_BY_DAMAGE;
    return DT_OK;
}

dt_status dt_vehicle_step(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                          const dt_vehicle_controls *controls, const dt_vehicle_burden *burden,
                          double seconds, dt_vehicle *vehicle, dt_error *error)
{
    dt_vehicle_burden carried = burden ? *burden : (dt_vehicle_burden){0};
    if (!(seconds >= 0 && seconds <= LONGEST_STEP_S) ||
        !isfinite(controls->throttle + controls->brake + controls->steer + carried.drag_n +
                  carried.down_n + carried.mass_kg))
        return dt_fail(error, DT_INVALID,
                       "a step needs 0 to %d seconds, and finite controls and load",
                       LONGEST_STEP_S);
    dt_vehicle_controls bounded = *controls;
    bounded.throttle = dt_clamped(controls->throttle, 0, 1);
    bounded.brake = dt_clamped(controls->brake, 0, 1);
    bounded.steer = dt_clamped(controls->steer, -1, 1);

    dt_vehicle next = *vehicle;
    int steps = (int)fmax(1, ceil(seconds / DT_VEHICLE_STEP_S - 1e-9));
    for (int i = 0; i < steps; i++)
        DT_TRY(short_step(spec, world, bounded, &carried, seconds / steps, &next, error));
    describe_motion(&next);
    *vehicle = next;
    return DT_OK;
}
