/* The forces along the hull and about it, and the speeds that they bring about. */
#ifndef DT_VEHICLE_FORCES_H
#define DT_VEHICLE_FORCES_H

#include <dt/vehicle.h>

/* 1 or -1: the way that it moves, or else the way that it is driven. */
int dt_vehicle_way(const dt_vehicle *vehicle, const dt_vehicle_controls *controls);

/* Brings its speed, its rate of turn, its instruments and its hindrance up to date, by the going
 * and the grade that it has. It does not move it. */
void dt_vehicle_accelerate(const dt_vehicle_spec *spec, const dt_vehicle_controls *controls,
                           const dt_vehicle_burden *burden, double seconds, dt_vehicle *vehicle);

/* The share of the way to its goal that a first-order lag goes in that time. */
double dt_lag_share(double seconds, double time_constant_s);

#endif
