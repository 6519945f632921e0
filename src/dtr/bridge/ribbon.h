/* A ribbon bridge: floats that are hinged end to end, with a ramp on each shore. */
#ifndef DT_BRIDGE_RIBBON_H
#define DT_BRIDGE_RIBBON_H

#include "dtr/bridge/deck.h"

#define DT_FLOAT_DEPTH_M 1.1 /* from a float's bottom to its deck */

typedef struct dt_load {
    dt_point at;
    double mass_kg;
} dt_load;

/* The rest of dt_bridge_fit, for a ribbon. */
dt_status dt_ribbon_fit(const dtdb *ground, const dtdb *water, dt_bridge *ribbon, dt_deck *deck,
                        dt_error *error);

/* Where its joints come to rest, under those of the loads that are on it. */
dt_status dt_ribbon_float(const dtdb *ground, const dtdb *water, const dt_bridge *ribbon,
                          const dt_load *loads, size_t load_count, dt_deck *deck);

#endif
