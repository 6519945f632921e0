/* The small flat terrain of the simulation tests, and plain ways to write and read it. */
#ifndef SIM_FLAT_H
#define SIM_FLAT_H

#include "sim/world.h"

enum {
    FLAT_SIDE = 56, /* posts, a metre apart */
    FLAT_POSTS = FLAT_SIDE * FLAT_SIDE
};

enum {
    ELEVATION,
    LOOSE,
    WITNESS, /* additive; the model marks each update there */
    SOIL,    /* latest */
    HEAT,    /* latest, and fades */
    LAYERS
};

const dtdb_spec *flat_spec(void);

/* A world on that terrain, with every site up and acquainted. */
sim_world *flat_world(size_t site_count, sim_arrangement arrangement);

/* Writes under a new request id, and waits for the answer if it has to travel. */
dt_status flat_write(sim_site *site, const dtdb_update *update, uint64_t event_key);

/* The same, for one number over a square of 3 by 3 posts whose south-west post is (x, y). */
dt_status flat_edit(sim_site *site, dtdb_layer_id layer, dtdb_operation operation, int x, int y,
                    float value);

float flat_at(const sim_site *site, dtdb_layer_id layer, int x, int y);
void flat_read(const sim_site *site, dtdb_layer_id layer, float values[FLAT_POSTS]);
uint64_t flat_digest(const sim_site *site, dtdb_layer_id layer);

/* Lets the sites settle, and checks that their digests then agree. Returns the time taken. */
int64_t flat_agree(sim_world *world, int64_t limit_ns);

#endif
