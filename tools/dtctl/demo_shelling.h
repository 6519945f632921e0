/* The parts of the shelling scenario. */
#ifndef DTCTL_DEMO_SHELLING_H
#define DTCTL_DEMO_SHELLING_H

#include "demo.h"

#include <dt/fluid.h>

/* Where a place on the demo's own ground falls in `view`, which may be smaller. */
dt_point demo_place(dt_rect view, dt_point place);

/* Fill in the first three. */
typedef struct demo_convoy {
    const dtdb *ground;
    dt_entities *entities;
    dt_rect view;

    dtdb_layer_id temperature;
    dt_point strike;
    int64_t struck_ns;
    double fresh_slope_deg, fresh_heat_k; /* of the mine's crater */
} demo_convoy;

/* The end of its route, where a mine should lie. */
dt_point demo_convoy_ambush(dt_rect view);

/* In this order. The first returns once the mine has dug its crater, and the second once that has
 * settled and lost half of its heat. */
dt_status demo_convoy_drive(demo_convoy *convoy, dt_error *error);
dt_status demo_convoy_await_calm(const demo_convoy *convoy, dt_error *error);

/* On the demo's own ground: a point in the stream above the road, and a level just below that. */
#define DEMO_LAKE_AT "67,58"
#define DEMO_LAKE_LEVEL "101.5"

/* Returns once the lake is running into the valley, and says so. */
dt_status demo_flood_await(const dtdb *water, dt_error *error);

#endif
