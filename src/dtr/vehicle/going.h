/* What the vehicle's own files need of going.c, beyond the public header. */
#ifndef DT_VEHICLE_GOING_H
#define DT_VEHICLE_GOING_H

#include <dt/vehicle.h>

/* The depth of its first pass, as trackDTR lays it. */
double dt_vehicle_rut_m(const dt_vehicle_spec *spec, const dt_soil *soil);

#endif
