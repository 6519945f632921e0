/* Small databases for tests. Each call must succeed. */
#ifndef TESTS_GROUND_H
#define TESTS_GROUND_H

#include "support/check.h"

#include <dt/bridge.h>
#include <dt/dtdb.h>

/* A spec of these layers, with room for 4096 tiles and 1024 records. */
dtdb_spec ground_spec(dt_rect extent, const dtdb_layer *layers, uint32_t layer_count);

dtdb *ground_create(dtdb_spec spec);

/* Flat at 0 from (0, 0) to (side_m, side_m), with detail posts 0.25 m apart. */
dtdb *ground_flat(double side_m);

float ground_at(const dtdb *db, dtdb_layer_id layer, double x, double y);

/* This one may fail, and leaves its message in test_error. */
dt_status ground_patch(dtdb *db, dtdb_patch patch);

/* Changes the elevation's detail posts within the rectangle. */
void ground_edit(dtdb *db, dt_rect rect, dtdb_operation operation, float number);

/* A dry database of water over the ground's extent, with cells 1 m wide. */
dtdb *ground_water(const dtdb *ground);

/* Fills the water's cells within the rectangle to that level, where the ground is lower. */
void ground_flood(dtdb *water, const dtdb *ground, dt_rect rect, double level_z);

/* Lays a bridge with no service. This one may fail too. `water` may be NULL. */
dt_status ground_bridge(dtdb *ground, const dtdb *water, dt_bridge *bridge);

#endif
