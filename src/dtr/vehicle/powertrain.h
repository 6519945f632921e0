/* From the throttle to the force on the ground: engine, torque converter, gears and slip. */
#ifndef DT_VEHICLE_POWERTRAIN_H
#define DT_VEHICLE_POWERTRAIN_H

#include "util/placement.h"

#include <dt/vehicle.h>

#define DT_GRAVITY 9.80665
#define DT_RAD_S_PER_RPM (2 * DT_PI / 60)

static inline double dt_clamped(double value, double least, double most)
{
    return value < least ? least : value > most ? most : value;
}

static inline double dt_rated_torque_nm(const dt_vehicle_spec *spec)
{
    return 1000 * spec->power_kw / (spec->rated_rpm * DT_RAD_S_PER_RPM);
}

typedef struct dt_thrust {
    double force_n, slip, engine_rpm;
    int gear; /* from 1 */
} dt_thrust;

/* In whichever of `gears` pulls hardest, at a speed over the ground of 0 or more, on soil that
 * bears at most `traction_n`. `fuel_share` is of the engine's full torque. */
dt_thrust dt_thrust_at(const dt_vehicle_spec *spec, const dt_gears *gears, double fuel_share,
                       double speed_m_s, double traction_n);

#endif
