#include "dtr/vehicle/forces.h"

#include "dtr/vehicle/powertrain.h"

#define INERTIA 1.3 /* over the mass, for the tracks, wheels and gears that spin up with it */
#define FUEL_CUT_S 0.1
#define STEERING_S 0.25
#define ENGINE_BRAKE 0.03  /* over weight, in gear with the throttle shut */
#define SIDE_FRICTION 0.8  /* of the pull, for a track that is dragged sideways */
#define CORNERING 0.6      /* of the pull: the most sideways acceleration, in g */
#define WATER_KG_M3 1000.0 /* with a drag coefficient of 1 */
#define STANDING_M_S 0.3   /* slower than this, it may be stalled */
#define LEAST_SPARE 0.02   /* over weight: with less pull to spare, it is */

/* What acts along the hull, apart from the engine and the brakes. */
typedef struct balance {
    double mass_kg, normal_n;
    double traction_n; /* the most that the soil takes */
    double downhill_n; /* towards the tail */
    double rolling_n, drag_n;
} balance;

double dt_lag_share(double seconds, double time_constant_s)
{
    return -expm1(-seconds / time_constant_s);
}

static int driven_way(dt_range range)
{
    return range == DT_RANGE_REVERSE ? -1 : range == DT_RANGE_DRIVE || range == DT_RANGE_LOW;
}

int dt_vehicle_way(const dt_vehicle *vehicle, const dt_vehicle_controls *controls)
{
    return (vehicle->speed_m_s != 0 ? vehicle->speed_m_s : driven_way(controls->range)) < 0 ? -1
                                                                                            : 1;
}

static balance balance_of(const dt_vehicle_spec *spec, const dt_vehicle *v,
                          const dt_vehicle_burden *burden)
{
    balance b = {.mass_kg = fmax(spec->mass_kg + burden->mass_kg, spec->mass_kg / 10)};
    double weight_n = b.mass_kg * DT_GRAVITY, squared = 1 + v->rest_grade * v->rest_grade;
    b.normal_n = fmax(0, weight_n / sqrt(squared + v->rest_side_grade * v->rest_side_grade) +
                             burden->down_n);
    b.traction_n = (v->going.pull + v->going.resistance) * b.normal_n;
    b.downhill_n = weight_n * v->rest_grade / sqrt(squared);
    b.rolling_n = v->going.resistance * b.normal_n +
                  WATER_KG_M3 / 2 * spec->width_m * v->water_m * v->speed_m_s * v->speed_m_s;
    b.drag_n = fmax(0, burden->drag_n);
    return b;
}

/* What it takes to keep going that way. */
static double needed_n(const balance *b, int way)
{
    return b->rolling_n + way * b->downhill_n + (way > 0 ? b->drag_n : 0);
}

static dt_gears gears_of(const dt_vehicle_spec *spec, dt_range range)
{
    dt_gears gears = range == DT_RANGE_REVERSE ? spec->reverse : spec->forward;
    if (range == DT_RANGE_LOW)
        gears.count = 1;
    return gears;
}

/* ---- Skid steering ----
 * The outer track pulls F/2 + mu W L / 4B and the inner F/2 - mu W L / 4B (the report's eq. 76 and
 * 77), for contact length L and gauge B. mu falls as the radius R grows: mu0 / (0.925 + 0.15 R/B).
 */

static double side_friction(const dt_vehicle_spec *spec, const dt_vehicle *v, double radius_m)
{
    return SIDE_FRICTION * fmax(0, v->going.pull) / (0.925 + 0.15 * radius_m / spec->gauge_m);
}

/* The radius at which the outer track has all the traction that there is. */
static double tightest_m(const dt_vehicle_spec *spec, const dt_vehicle *v, const balance *b)
{
    double spare_n = b->traction_n - fabs(needed_n(b, v->speed_m_s < 0 ? -1 : 1));
    double most = 2 * spare_n * spec->gauge_m / (fmax(b->normal_n, 1) * spec->contact_m);
    double share = SIDE_FRICTION * v->going.pull / fmax(most, 0.02);
    return spec->gauge_m * fmax(0.5, (share - 0.925) / 0.15);
}

static double fastest_turn_rad_s(const dt_vehicle_spec *spec, const dt_vehicle *v, dt_range range,
                                 const balance *b)
{
    double speed = fabs(v->speed_m_s), pull = fmax(0, v->going.pull);
    if (range == DT_RANGE_PIVOT && speed < STANDING_M_S)
        return spec->pivot_deg_s * DT_DEGREE * fmin(1, 2 * pull / spec->grip);
    return speed > 0 ? fmin(speed / tightest_m(spec, v, b), CORNERING * pull * DT_GRAVITY / speed)
                     : 0;
}

/* Returns the power that the turn takes, as a force against the motion. */
static double steer(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                    const balance *b, double seconds, dt_vehicle *v)
{
    double most = controls->parking_brake ? 0 : fastest_turn_rad_s(spec, v, controls->range, b);
    double wanted = controls->steer * spec->pivot_deg_s * DT_DEGREE;
    v->turn_rad_s += (wanted - v->turn_rad_s) * dt_lag_share(seconds, STEERING_S);
    v->turn_rad_s = fabs(v->turn_rad_s) < 1e-9 ? 0 : dt_clamped(v->turn_rad_s, -most, most);
    if (v->turn_rad_s == 0)
        return 0;
    double radius_m = fmax(fabs(v->speed_m_s / v->turn_rad_s), spec->gauge_m / 2);
    return side_friction(spec, v, radius_m) * b->normal_n * spec->contact_m / 4 / radius_m;
}

/* ---- Along the hull ---- */

/* Returns the tractive force, towards the nose. */
static double run_engine(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                         const balance *b, double seconds, dt_vehicle *v)
{
    double lag_s = controls->throttle > v->fuel_share ? spec->spool_s : FUEL_CUT_S;
    v->fuel_share += (controls->throttle - v->fuel_share) * dt_lag_share(seconds, lag_s);
    if (v->fuel_share < 1e-6)
        v->fuel_share = 0;

    int way = driven_way(controls->range);
    dt_thrust thrust = {.engine_rpm = v->fuel_share * spec->rated_rpm};
    if (way != 0) {
        dt_gears gears = gears_of(spec, controls->range);
        thrust =
            dt_thrust_at(spec, &gears, v->fuel_share, fmax(0, way * v->speed_m_s), b->traction_n);
    }
    bool dead = v->drowned || v->damage == DT_DAMAGE_DESTROYED;
    v->engine_rpm = dead ? 0 : fmax(spec->idle_rpm, thrust.engine_rpm);
    v->gear = way * thrust.gear;
    v->slip = thrust.slip;
    v->tractive_n = thrust.force_n;
    return way * thrust.force_n;
}

static double braking_n(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                        const balance *b)
{
    bool held = controls->parking_brake || controls->range == DT_RANGE_PIVOT;
    double most_n = INERTIA * b->mass_kg * spec->brake_m_s2;
    bool overrun = controls->throttle == 0 && driven_way(controls->range) != 0;
    return fmin((held ? 1 : controls->brake) * most_n + (overrun ? ENGINE_BRAKE * b->normal_n : 0),
                b->traction_n);
}

/* Of the soil, the grade and the load, the one that takes the most of its pull. */
static dt_hindrance stalled_by(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                               const balance *b, const dt_vehicle *v)
{
    int way = driven_way(controls->range);
    if (controls->range == DT_RANGE_PIVOT && controls->steer != 0 && v->going.pull < LEAST_SPARE)
        return DT_HINDERED_BY_SOIL;
    if (way == 0 || controls->throttle == 0 || way * v->speed_m_s > STANDING_M_S)
        return DT_UNHINDERED;
    dt_gears gears = gears_of(spec, controls->range);
    double most_n = dt_thrust_at(spec, &gears, 1, 0, b->traction_n).force_n;
    if (most_n - needed_n(b, way) > LEAST_SPARE * b->normal_n)
        return DT_UNHINDERED;
    double soil_n = (spec->grip - v->going.pull) * b->normal_n, grade_n = way * b->downhill_n;
    if (way > 0 && b->drag_n > fmax(grade_n, 0) && v->going.pull > LEAST_SPARE)
        return DT_HINDERED_BY_LOAD;
    return grade_n > soil_n ? DT_HINDERED_BY_GRADE : DT_HINDERED_BY_SOIL;
}

/* Resistance takes speed away, but never turns it round. */
void dt_vehicle_accelerate(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                           const dt_vehicle_burden *burden, double seconds, dt_vehicle *v)
{
    balance b = balance_of(spec, v, burden);
    double turning_n = steer(spec, controls, &b, seconds, v);
    double per_n = seconds / (INERTIA * b.mass_kg);
    double free_m_s =
        v->speed_m_s + (run_engine(spec, controls, &b, seconds, v) - b.downhill_n) * per_n;
    double against_n =
        b.rolling_n + turning_n + braking_n(spec, controls, &b) + (free_m_s > 0 ? b.drag_n : 0);
    double left_m_s = fabs(free_m_s) - against_n * per_n;
    v->speed_m_s = left_m_s > 0 ? copysign(left_m_s, free_m_s) : 0;
    v->hindrance = stalled_by(spec, controls, &b, v);
}
