/* Walls for tests. Each call must succeed. */
#ifndef TESTS_WALLS_H
#define TESTS_WALLS_H

#include "support/ground.h"

#include <dt/solid.h>

/* The reference wall: concrete, 0.2 m thick, from 0 up to 3 m. */
dt_solid wall_between(double x0, double y0, double x1, double y1);

/* As ground_flat, with these walls. */
dtdb *ground_walled(double side_m, const dt_solid *walls, uint32_t count);

dt_holed_solid wall_now(const dtdb *db, uint64_t key);

void wall_hole(dtdb *db, uint64_t wall, dt_hole hole);

/* The cubic metres by which the elevation has risen, in all. */
double ground_gain_m3(const dtdb *db);

#endif
