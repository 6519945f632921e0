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

/* The ground's material code is its soil's number, and a solid's is this plus its dt_material. */
#define FIRST_SOLID_MATERIAL 256
#define DOWNWARDS ((dt_vector){0, 0, -1})

/* In the terrain's frame. */
typedef struct surface {
    dt_vector at, normal;
    uint32_t material;
} surface;

/* What was met at `at`, coming along `way`: the solid of that key, or for 0 the ground. */
surface scene_surface(const scene *s, uint64_t solid, dt_vector at, dt_vector way);

#endif
