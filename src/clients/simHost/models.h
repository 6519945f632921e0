/* The models of a vehicle's motion. Each is a row of the table in models.c, and a vehicle file
 * names one with `model`. */
#ifndef SIMHOST_MODELS_H
#define SIMHOST_MODELS_H

#include <dt/vehicle.h>

/* Its functions are as dt_vehicle_place and dt_vehicle_step. The host needs them to keep up the
 * vehicle's `motion`, `speed_m_s`, `odometer_m` and `hindrance`, and to heed its `damage`. */
typedef struct vehicle_model {
    const char *name;
    dt_status (*place)(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_point at,
                       double heading_deg, dt_vehicle *vehicle, dt_error *error);
    dt_status (*step)(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                      const dt_vehicle_controls *controls, const dt_vehicle_burden *load,
                      double seconds, dt_vehicle *vehicle, dt_error *error);
} vehicle_model;

extern const vehicle_model simple_model;

/* The message lists the models that there are. */
dt_status model_find(const char *name, const vehicle_model **model, dt_error *error);

#endif
