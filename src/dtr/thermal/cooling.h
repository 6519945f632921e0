/* The warm tiles of a database, and when each will next have cooled visibly. It is handed the time
 * and writes through a callback, so it runs as well on a private database as on the service's. */
#ifndef DT_THERMAL_COOLING_H
#define DT_THERMAL_COOLING_H

#include "dtr/thermal/settings.h"
#include "util/sparse.h"

typedef struct dt_cooling {
    const dtdb *ground;
    const dt_thermal_settings *settings;
    dtdb_layer_id layer, soil;
    dt_status (*write)(void *context, const dtdb_update *update, dt_error *error);
    void *context;

    dt_sparse tiles;                /* none when everything has cooled */
    uint64_t rewritten, given_back; /* tiles, by the last dt_cooling_step */
} dt_cooling;

/* Call for each change to the layer that another has made. The area may be the whole terrain. */
dt_status dt_cooling_notice(dt_cooling *cooling, dt_rect area, double now_s, dt_error *error);

dt_status dt_cooling_step(dt_cooling *cooling, double now_s, dt_error *error);

#endif
