/* A rigid span, which rests on a seat at each end. */
#ifndef DT_BRIDGE_SPAN_H
#define DT_BRIDGE_SPAN_H

#include "dtr/bridge/deck.h"

/* The rest of dt_bridge_fit, for a span. */
dt_status dt_span_fit(const dtdb *ground, const dtdb *water, dt_bridge *span, dt_deck *deck,
                      dt_error *error);

double dt_span_along_m(const dt_bridge *span, uint32_t joint);
double dt_span_depth_m(const dt_bridge *span);

/* Sets `lost` to the end whose bank no longer bears it, or to -1. */
dt_status dt_span_inspect(const dtdb *ground, const dt_bridge *span, int *lost);

#endif
