/* Telling of the water, for `dtctl water` and `dtctl status`. */
#ifndef DTCTL_WATER_H
#define DTCTL_WATER_H

#include "util/json_writer.h"

#include <dt/fluid.h>

/* Prints the balance, the sources and the bodies. */
dt_status water_list(const dtdb *water, const dtdb *ground, double least_depth_m, bool as_json,
                     dt_error *error);

/* Prints the rest of a line. */
void water_print_balance(const dt_fluid_balance *balance);

void water_put_balance(dt_json_writer *json, const char *name, const dt_fluid_balance *balance);

#endif
