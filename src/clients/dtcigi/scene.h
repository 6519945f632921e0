/* What a host's requests refer to: the ground, and the entities that the host has placed. */
#ifndef DTCIGI_SCENE_H
#define DTCIGI_SCENE_H

#include "packets.h"

#include "util/rotation.h"

#include <dt/dtdb.h>

/* All zero is a scene with no ground and no entities. */
typedef struct scene {
    const dtdb *ground;
    dt_frame *terrain, *globe; /* while there is a ground */
    dtdb_layer_id soil_layer;
    bool has_soil;
    cigi_entity entities[UINT16_MAX + 1]; /* by id */
} scene;

/* Geocentric. Its axes are an entity's forward, right and down; or north, east and down. */
typedef struct pose {
    dt_vector position;
    dt_rotation attitude;
} pose;

/* With NULL it lets go of the ground that it had. The entities stay. */
dt_status scene_set_ground(scene *s, const dtdb *ground, dt_error *error);

void scene_put(scene *s, const cigi_entity *entity);
void scene_clear(scene *s);

/* Whether the place is on the globe, or on an entity that exists, as do all that carry it. */
bool scene_has(const scene *s, const cigi_place *place);

/* These need a ground. Each returns false for a place that the scene does not have, or that is
 * nowhere: not finite, or beyond a pole. */
bool scene_position(const scene *s, const cigi_place *place, dt_vector *in_terrain);
bool scene_pose(const scene *s, const cigi_place *place, pose *found);

/* The ground's normal, in the terrain's frame; straight up where there is no ground. */
dt_vector scene_ground_normal(const scene *s, dt_point at);

#endif
