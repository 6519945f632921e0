/* Ground to judge a vehicle on, with a site's layers and no service. Each call must succeed. */
#ifndef TESTS_PROVING_GROUND_H
#define TESTS_PROVING_GROUND_H

#include "support/ground.h"

#include <dt/mine.h>
#include <dt/mobility.h>

typedef struct proving_ground {
    dtdb *ground, *water;
    dt_soils *soils;
    dt_vehicle_spec *spec;
    dt_vehicle_world world;
    uint64_t keys; /* that have been given out */
} proving_ground;

/* Level, dry SM from (0, 0) to (side_m, side_m), with detail posts 0.25 m apart. */
void proving_ground_open(proving_ground *self, double side_m, const char *vehicle);
void proving_ground_close(proving_ground *self);

/* Sets every detail post. */
void proving_ground_shape(proving_ground *self, double (*height)(void *context, dt_point at),
                          void *context);

void proving_ground_soil(proving_ground *self, dt_rect rect, const char *name, double loose_m);

/* A bowl a quarter as deep as it is wide. */
void proving_ground_crater(proving_ground *self, dt_point at, double radius_m);

void proving_ground_mine(proving_ground *self, dt_mine mine);

/* It stands on z = 0, and has a gap of `hole_m` in its middle. */
void proving_ground_wall(proving_ground *self, dt_point from, dt_point to, double height_m,
                         double hole_m);

#endif
