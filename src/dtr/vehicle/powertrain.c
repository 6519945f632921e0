#include "dtr/vehicle/powertrain.h"

#define ENGINE_DROOP 0.05 /* over rated_rpm, where the engine's governor has shut it off */
#define SPEED_DROOP 0.02  /* the same, under the top speed */
#define HALF_GRIP_SLIP 0.03
#define HALVINGS 20

/* An engine's torque, as a falling line: T = at_rest - fall N, with N in rpm. */
typedef struct torque_line {
    double at_rest, fall;
} torque_line;

/* The converter takes T = k (N^2 - Nt^2) from the engine, where Nt is its turbine's speed. The
 * engine runs where that meets what it gives. */
static double balance_rpm(torque_line line, double k, double turbine_rpm)
{
    double c = line.at_rest + k * turbine_rpm * turbine_rpm;
    return (sqrt(line.fall * line.fall + 4 * k * c) - line.fall) / (2 * k);
}

/* The converter multiplies the torque by 2.2 - 1.2 Nt / N (the report's eq. 71). */
static dt_thrust in_gear(const dt_vehicle_spec *spec, double ratio, double fuel_share,
                         double track_m_s)
{
    double rated_nm = dt_rated_torque_nm(spec);
    double fall = (spec->torque_nm - rated_nm) / (spec->rated_rpm - spec->stall_rpm);
    double cut = rated_nm / (ENGINE_DROOP * spec->rated_rpm);
    torque_line fuelled = {fuel_share * (rated_nm + fall * spec->rated_rpm), fuel_share * fall};
    torque_line governed = {rated_nm + cut * spec->rated_rpm, cut};

    double per_m = ratio * spec->final_drive / spec->sprocket_m;
    double turbine_rpm = track_m_s * per_m / DT_RAD_S_PER_RPM;
    double k = spec->torque_nm / (spec->stall_rpm * spec->stall_rpm);
    double rpm = fmin(balance_rpm(fuelled, k, turbine_rpm), balance_rpm(governed, k, turbine_rpm));
    if (rpm <= turbine_rpm)
        return (dt_thrust){.engine_rpm = turbine_rpm};
    double torque_nm = k * (rpm * rpm - turbine_rpm * turbine_rpm);
    /* Near the coupling point eq. 71 would give more power than it takes. */
    double gain = fmin(2.2 - 1.2 * turbine_rpm / rpm, rpm / fmax(turbine_rpm, 1));
    return (dt_thrust){torque_nm * gain * per_m * spec->efficiency, .engine_rpm = rpm};
}

/* With no pull to choose by, it is the lowest gear that does not over-speed the engine. */
static dt_thrust in_best_gear(const dt_vehicle_spec *spec, const dt_gears *gears, double fuel_share,
                              double track_m_s)
{
    dt_thrust best = {0};
    for (int i = 0; i < (int)gears->count; i++) {
        dt_thrust each = in_gear(spec, gears->ratios[i], fuel_share, track_m_s);
        each.gear = i + 1;
        if (i == 0 || each.force_n > best.force_n ||
            (best.force_n == 0 && best.engine_rpm > spec->rated_rpm))
            best = each;
    }
    best.force_n *= dt_clamped((1 - track_m_s / spec->top_m_s) / SPEED_DROOP, 0, 1);
    return best;
}

/* The share of its traction that soil gives at a slip: a hyperbola, as in the report's eq. 95. */
static double grip_at(double slip)
{
    return slip * (1 + HALF_GRIP_SLIP) / (slip + HALF_GRIP_SLIP);
}

/* The tracks run at the speed at which the soil takes what the sprockets give. */
dt_thrust dt_thrust_at(const dt_vehicle_spec *spec, const dt_gears *gears, double fuel_share,
                       double speed_m_s, double traction_n)
{
    dt_thrust thrust = in_best_gear(spec, gears, fuel_share, speed_m_s);
    if (thrust.force_n == 0 || (speed_m_s == 0 && thrust.force_n <= traction_n))
        return thrust;
    double slow = speed_m_s, fast = spec->top_m_s, slip = 0;
    for (int i = 0; i < HALVINGS; i++) {
        double track_m_s = (slow + fast) / 2;
        slip = 1 - speed_m_s / track_m_s;
        thrust = in_best_gear(spec, gears, fuel_share, track_m_s);
        *(thrust.force_n > traction_n * grip_at(slip) ? &slow : &fast) = track_m_s;
    }
    thrust.force_n = fmin(thrust.force_n, traction_n);
    thrust.slip = slip;
    return thrust;
}
