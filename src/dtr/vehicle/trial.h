/* A whole drive in one call, with no clock: what the mobility map is measured against. */
#ifndef DT_VEHICLE_TRIAL_H
#define DT_VEHICLE_TRIAL_H

#include <dt/vehicle.h>

/* Places it on the first of two or more points, and drives it through the rest, with a stop at
 * each. It arrived if its hindrance is then DT_UNHINDERED. A mine that it strikes does it
 * DT_DAMAGE_IMMOBILE, and stays in the ground. `speed_m_s` is as in dt_leg; `seconds` may be NULL.
 */
dt_status dt_vehicle_try_route(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                               const dt_point *points, size_t count, double speed_m_s,
                               dt_vehicle *vehicle, double *seconds, dt_error *error);

#endif
