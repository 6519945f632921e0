/* A driver who follows a straight leg, through the same controls as a person. */
#include <dt/vehicle.h>

#include "dtr/vehicle/powertrain.h"
#include "dtr/vehicle/stance.h"

#define ARRIVED_M 0.05
#define CREEP_M_S 0.3
#define LINED_UP_RAD (0.5 * DT_DEGREE)
#define STEERABLE_RAD (25 * DT_DEGREE) /* under way, it takes up a leg this far off its heading */
#define LOST_RAD (70 * DT_DEGREE)      /* and stops to pivot when it is this far off */
#define PIVOT_PER_S 2.0                /* the rate of turn, over the angle that is left */
#define LOOK_AHEAD_M 3.0
#define LOOK_AHEAD_S 1.2
#define USUAL_BRAKING 0.4 /* of the most */
#define PROGRESS_M 0.1
#define PATIENCE_S 8.0
#define TURN_ARM_M 2.0 /* a turn is progress, at this many metres a radian */

/* The vehicle, as it lies on the leg. */
typedef struct bearing {
    double left_m;    /* to the end */
    double right_m;   /* of the line */
    double off_rad;   /* from the way that it would travel to the leg's, clockwise */
    double speed_m_s; /* the way that the leg is driven */
    double rise;      /* the grade that way */
} bearing;

static bearing bearing_on(const dt_leg *leg, const dt_vehicle *vehicle)
{
    dt_point way = dt_point_less(leg->to, leg->from);
    dt_pose end = {leg->to, atan2(way.x, way.y)}, pose = dt_pose_of(&vehicle->motion);
    dt_point own = dt_pose_from_map(end, pose.at);
    double sign = leg->backwards ? -1 : 1;
    pose.heading_rad += leg->backwards ? DT_PI : 0;
    if (way.x == 0 && way.y == 0)
        return (bearing){.speed_m_s = sign * vehicle->speed_m_s};
    return (bearing){-own.y, own.x, dt_pose_turn(pose, end), sign * vehicle->speed_m_s,
                     sign * vehicle->rest_grade};
}

static double steer_for(const dt_vehicle_spec *spec, double turn_rad_s)
{
    return dt_clamped(turn_rad_s / (spec->pivot_deg_s * DT_DEGREE), -1, 1);
}

static void note_progress(dt_leg *leg, double left_m, double seconds)
{
    leg->idle_s += seconds;
    if (left_m < leg->least_left_m - PROGRESS_M) {
        leg->least_left_m = left_m;
        leg->idle_s = 0;
        leg->hindrance = DT_UNHINDERED;
    }
}

static void set_lined_up(dt_leg *leg, bool lined_up)
{
    leg->lined_up = lined_up;
    leg->effort = 0;
}

static void pivot(dt_leg *leg, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                  const bearing *b, dt_vehicle_controls *controls)
{
    controls->range = DT_RANGE_PIVOT;
    controls->steer = vehicle->speed_m_s == 0 ? steer_for(spec, PIVOT_PER_S * b->off_rad) : 0;
    if (fabs(b->off_rad) < LINED_UP_RAD && fabs(vehicle->turn_rad_s) < 4 * LINED_UP_RAD)
        set_lined_up(leg, true);
}

/* Pure pursuit: the arc to a point on the line ahead. */
static double pursue(const dt_vehicle_spec *spec, const bearing *b)
{
    double ahead_m = fmax(LOOK_AHEAD_M, LOOK_AHEAD_S * b->speed_m_s);
    double off_rad = b->off_rad - fmax(-1, fmin(1, atan2(b->right_m, ahead_m)));
    return steer_for(spec, 2 * fmax(0, b->speed_m_s) * sin(off_rad) / ahead_m);
}

static void keep_speed(dt_leg *leg, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                       const bearing *b, double seconds, dt_vehicle_controls *controls)
{
    double end = fmax(leg->end_speed_m_s, CREEP_M_S), speed = b->speed_m_s;
    double usual = USUAL_BRAKING * spec->brake_m_s2 * fmax(0.25, 1 + 2 * fmin(0, b->rise));
    double needed = (speed * fabs(speed) - end * end) / (2 * b->left_m);
    if (needed > usual) {
        double unaided = DT_GRAVITY * (b->rise + vehicle->going.resistance) / 2;
        controls->brake = dt_clamped((needed - unaided) / spec->brake_m_s2, 0, 1);
        return;
    }
    double wanted = leg->speed_m_s > 0 ? leg->speed_m_s : 2 * spec->top_m_s;
    double short_by = (wanted - speed) / dt_clamped(wanted, 0.5, 2.5);
    if (fabs(leg->effort + short_by) < 1)
        leg->effort += short_by * seconds;
    controls->throttle = dt_clamped(leg->effort + short_by, 0, 1);
    controls->brake = dt_clamped(-(leg->effort + short_by), 0, 1);

    /* A start on a hill: the brake holds it until the engine can. */
    double downhill_n = spec->mass_kg * DT_GRAVITY * b->rise / sqrt(1 + b->rise * b->rise);
    if (speed <= 0 && vehicle->tractive_n < downhill_n)
        controls->brake = 1;
}

dt_leg_outcome dt_leg_drive(dt_leg *leg, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                            double seconds, dt_vehicle_controls *controls)
{
    bearing b = bearing_on(leg, vehicle);
    if (!leg->begun) {
        leg->begun = true;
        leg->least_left_m = INFINITY;
        leg->lined_up = fabs(b.off_rad) < (b.speed_m_s > 0 ? STEERABLE_RAD : LINED_UP_RAD);
    } else if (fabs(b.off_rad) > LOST_RAD) {
        set_lined_up(leg, false);
    }
    controls->throttle = controls->brake = controls->steer = 0;
    controls->parking_brake = false;
    controls->range = leg->backwards ? DT_RANGE_REVERSE : DT_RANGE_DRIVE;

    bool disabled = vehicle->drowned || vehicle->damage >= DT_DAMAGE_IMMOBILE;
    if (b.left_m <= ARRIVED_M && !disabled) {
        if (leg->end_speed_m_s > 0)
            return DT_LEG_ARRIVED;
        controls->brake = 1;
        if (vehicle->speed_m_s == 0 || leg->idle_s > PATIENCE_S)
            return DT_LEG_ARRIVED;
    } else if (!leg->lined_up) {
        pivot(leg, spec, vehicle, &b, controls);
    } else {
        controls->steer = pursue(spec, &b);
        keep_speed(leg, spec, vehicle, &b, seconds, controls);
    }

    note_progress(leg, fmax(0, b.left_m) + (leg->lined_up ? 0 : TURN_ARM_M * fabs(b.off_rad)),
                  seconds);
    if (vehicle->hindrance != DT_UNHINDERED)
        leg->hindrance = vehicle->hindrance;
    bool over = disabled && vehicle->speed_m_s == 0 && leg->hindrance != DT_UNHINDERED;
    if (!over && (leg->idle_s <= PATIENCE_S || (b.left_m <= ARRIVED_M && !disabled)))
        return DT_LEG_UNDER_WAY;
    if (leg->hindrance == DT_UNHINDERED) /* it slid, or crept too slowly */
        leg->hindrance =
            fabs(b.rise) > vehicle->going.pull / 2 ? DT_HINDERED_BY_GRADE : DT_HINDERED_BY_SOIL;
    return DT_LEG_STUCK;
}
