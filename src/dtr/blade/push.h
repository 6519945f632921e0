/* A push, as a row of strokes; with the things in the soil, which dt_blade_push leaves out. */
#ifndef DT_BLADE_PUSH_H
#define DT_BLADE_PUSH_H

#include "dtr/blade/stroke.h"

#include <dt/mine.h>

typedef struct dt_push {
    const dt_blade *blade;
    const dt_blade_grid *grid;
    dt_blade_pose from, to;
    dt_mine *mines; /* those that the blade meets are moved */
    size_t mine_count;
    dt_buffer *memory;

    dt_blade_work work; /* out */
    dt_box changed;     /* out */
} dt_push;

/* Refuses a pose that is not finite, and a push that is too long. */
dt_status dt_push_check(dt_blade_pose from, dt_blade_pose to, dt_error *error);

/* The furthest that any point of the edge moves, near enough. */
double dt_push_length_m(const dt_blade *blade, dt_blade_pose from, dt_blade_pose to);

/* With a share of 1 it is `to`, to the bit. */
dt_blade_pose dt_push_between(dt_blade_pose from, dt_blade_pose to, double share);

/* Holds every post that a stroke which ends at this pose may change. */
dt_rect dt_push_reach(const dt_blade *blade, const dt_soil *soil, double spacing_m,
                      dt_blade_pose pose);

dt_status dt_push_run(dt_push *push, dt_error *error);

#endif
