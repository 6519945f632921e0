/* Whether a vehicle that goes from one pose to another sets a mine off. */
#ifndef DT_MINEFIELD_FUSE_H
#define DT_MINEFIELD_FUSE_H

#include "dtr/traffic/chassis.h"
#include "util/pose.h"

#include <dt/mine.h>

typedef struct dt_passage {
    const dt_chassis *chassis;
    dt_pose from, to; /* it moves and turns evenly between them */
} dt_passage;

/* Holds all the ground that the vehicle passes over. */
dt_rect dt_passage_reach(const dt_passage *passage);

/* If it does, `under` is where the mine then lies: x to the vehicle's right, and y ahead. */
bool dt_passage_triggers(const dt_passage *passage, const dt_mine *mine, dt_point *under);

/* Whether a bridge covers the mine, or carries past it the vehicle that is at that pose and z. */
bool dt_mine_is_bridged(const dtdb *ground, const dt_mine *mine, dt_pose pose, double z);

#endif
