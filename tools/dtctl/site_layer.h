/* One layer of a site's ground, live or as it was at a past time. */
#ifndef DTCTL_SITE_LAYER_H
#define DTCTL_SITE_LAYER_H

#include "site.h"

#include "util/when.h"

#include <dt/history.h>

#define LAYER_OPTION(name, default_text)                                                           \
    {                                                                                              \
        "layer", .argument = "NAME", .text = (name), .help = "such as soil (" default_text ")"     \
    }

typedef struct site_layer {
    dt_terrain *terrain; /* the service that has it; or else */
    dt_history *history;
    dt_past *past;
    const dtdb *ground;
    dtdb_layer_id id;
    dt_soils *soils; /* NULL unless it is the soil layer */
    bool standing;   /* the elevation is to be read with the bridges on it */
} site_layer;

/* Whether the name, which may be NULL, is one of the Fluid Service's layers. */
bool site_layer_is_water(const char *name);

/* With a NULL name, the elevation. Close it whatever this returns. */
dt_status site_layer_open(const char *site, const char *name, site_layer *layer, dt_error *error);

/* The same, as it was at a time, if that is set. Then the site need not be running. */
dt_status site_layer_open_at(const char *site, const char *name, dt_when time, site_layer *layer,
                             dt_error *error);
void site_layer_close(site_layer *layer);

/* Warns that the point is outside, where the ground reads 0. */
void site_layer_warn_outside(const site_layer *layer, dt_point point);

#endif
