/* A vehicle that follows the surface, and that no ground stops: for background traffic, and as the
 * pattern for a model of your own. */
#include "models.h"

#include "util/error.h"
#include "util/placement.h"

#define ACCELERATION_M_S2 2.0

static dt_status step(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                      const dt_vehicle_controls *controls, const dt_vehicle_burden *burden,
                      double seconds, dt_vehicle *vehicle, dt_error *error)
{
    (void)burden;
    bool disabled = vehicle->damage >= DT_DAMAGE_IMMOBILE;
    bool held = disabled || controls->parking_brake || controls->range == DT_RANGE_PIVOT;
    double way = controls->range == DT_RANGE_REVERSE ? -1 : controls->range != DT_RANGE_NEUTRAL;
    double speed =
        vehicle->speed_m_s + (held ? 0 : way * controls->throttle) * ACCELERATION_M_S2 * seconds;
    double braked = fabs(speed) - (held ? 1 : controls->brake) * spec->brake_m_s2 * seconds;
    speed = copysign(fmax(0, fmin(braked, spec->top_m_s)), speed);

    double turn_deg_s = disabled ? 0 : controls->steer * spec->pivot_deg_s;
    double heading_deg = vehicle->motion.angles.heading + turn_deg_s * seconds;
    dt_turn along = dt_turn_of(heading_deg * DT_DEGREE);
    dt_point at = {vehicle->motion.position.x + speed * seconds * along.sin,
                   vehicle->motion.position.y + speed * seconds * along.cos};
    if (dt_vehicle_check_place(world, at, NULL) != DT_OK) {
        vehicle->speed_m_s = 0;
        vehicle->motion.velocity = (dt_vector){0};
        vehicle->hindrance = DT_HINDERED_BY_EDGE;
        return DT_OK;
    }

    dt_vehicle next;
    DT_TRY(dt_vehicle_place(spec, world, at, heading_deg, &next, error));
    next.speed_m_s = speed;
    next.odometer_m = vehicle->odometer_m + fabs(speed) * seconds;
    next.damage = vehicle->damage;
    next.hindrance = disabled ? DT_HINDERED_BY_DAMAGE : DT_UNHINDERED;
    next.motion.velocity =
        (dt_vector){speed * along.sin, speed * along.cos, speed * next.rest_grade};
    next.motion.angular_velocity.z = turn_deg_s * DT_DEGREE;
    *vehicle = next;
    return DT_OK;
}

const vehicle_model simple_model = {"simple", dt_vehicle_place, step};
