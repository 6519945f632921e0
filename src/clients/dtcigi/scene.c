#include "scene.h"

#include "util/layers.h"
#include "util/rect.h"

#include <dt/solid.h>

#define MAX_NESTING 16 /* of entities on entities; it also ends a loop of them */
#define FURTHEST_M 1e8

dt_status scene_set_ground(scene *s, const dtdb *ground, dt_error *error)
{
    dt_frame_close(s->terrain);
    dt_frame_close(s->globe);
    s->terrain = s->globe = NULL;
    s->ground = NULL;
    if (!ground)
        return DT_OK;
    const dtdb_spec *spec = dtdb_describe(ground);
    dt_frame_spec terrain = {DT_FRAME_TERRAIN, spec->extent, spec->placement};
    DT_TRY(dt_frame_open(&terrain, &s->terrain, error));
    DT_TRY(dt_frame_open(&(dt_frame_spec){DT_FRAME_GEODETIC}, &s->globe, error));
    s->soil_layer = dt_soil_layer(ground);
    s->ground = ground;
    return DT_OK;
}

void scene_put(scene *s, const cigi_entity *entity)
{
    s->entities[entity->id] = *entity;
}

void scene_clear(scene *s)
{
    for (size_t id = 0; id < DT_COUNT(s->entities); id++)
        if (s->entities[id].exists) /* a page that is only read takes no memory */
            s->entities[id].exists = false;
}

bool scene_has(const scene *s, const cigi_place *place)
{
    for (int depth = 0; place->on_entity; depth++) {
        const cigi_entity *carrier = &s->entities[place->entity];
        if (!carrier->exists || depth == MAX_NESTING)
            return false;
        place = &carrier->place;
    }
    return true;
}

static dt_vector ground_normal(const scene *s, dt_point at)
{
    float x, y, z;
    dtdb_area area = dtdb_area_upright(dt_rect_around(at, 0), 1, 1);
    dtdb_output output = {DTDB_ELEVATION, .nx = &x, .ny = &y, .nz = &z};
    if (dtdb_query(s->ground, &area, &output, 1, NULL) != DT_OK)
        return (dt_vector){0, 0, 1};
    return (dt_vector){x, y, z};
}

static surface ground_at(const scene *s, dt_vector at)
{
    float soil; /* 0 where there is no such layer */
    dtdb_point(s->ground, s->soil_layer, at.x, at.y, &soil);
    uint32_t number = soil >= 0 && soil < FIRST_SOLID_MATERIAL ? (uint32_t)lroundf(soil) : 0;
    return (surface){at, ground_normal(s, (dt_point){at.x, at.y}), number};
}

surface scene_surface(const scene *s, uint64_t solid, dt_vector at, dt_vector way)
{
    const double reach_m = 0.001;
    dt_vector from = dt_plus(at, -reach_m, way), to = dt_plus(at, reach_m, way);
    dt_solid_hit hit = {0};
    if (solid)
        dt_solids_ray(s->ground, from, to, &hit);
    if (!hit.key)
        return ground_at(s, at);
    return (surface){at, hit.normal, FIRST_SOLID_MATERIAL + hit.material};
}

static bool is_on_globe(dt_vector at)
{
    return fabs(at.x) <= 360 && fabs(at.y) <= 90 && fabs(at.z) <= FURTHEST_M;
}

static pose pose_on_globe(const scene *s, dt_vector at, dt_angles angles)
{
    dt_motion motion =
        dt_frame_motion_to_dis(s->globe, &(dt_motion){.position = at, .angles = angles});
    return (pose){motion.position, dt_rotation_of_angles(motion.angles)};
}

/* The pitch and roll of something that lies on the ground, facing `heading_deg` from +y. */
static dt_angles lie_of(dt_vector normal, double heading_deg)
{
    dt_turn heading = dt_turn_of(heading_deg * DT_DEGREE);
    double ahead = normal.x * heading.sin + normal.y * heading.cos;
    double right = normal.x * heading.cos - normal.y * heading.sin;
    return (dt_angles){0, atan2(-ahead, normal.z) / DT_DEGREE,
                       atan2(right, hypot(ahead, normal.z)) / DT_DEGREE};
}

/* Off the terrain it stays where the host put it. */
static pose clamped(const scene *s, const cigi_entity *entity, pose unclamped)
{
    dt_vector at = entity->place.at;
    dt_motion level = dt_frame_motion_to_dis(
        s->globe, &(dt_motion){.position = at, .angles = {entity->angles.heading}});
    level = dt_frame_motion_from_dis(s->terrain, &level);
    dt_vector under = level.position;
    uint64_t deck;
    if (dt_standing_surface(s->ground, (dt_point){under.x, under.y}, INFINITY, &under.z, &deck) !=
        DT_OK)
        return unclamped;
    at.z += under.z + dtdb_describe(s->ground)->placement.geoid_offset_m;
    dt_angles angles = entity->angles;
    if (entity->clamp == CIGI_CONFORMAL) {
        dt_angles lie =
            lie_of(scene_surface(s, deck, under, DOWNWARDS).normal, level.angles.heading);
        angles.pitch += lie.pitch;
        angles.roll += lie.roll;
    }
    return pose_on_globe(s, at, angles);
}

static bool entity_pose(const scene *s, const cigi_entity *entity, pose *found)
{
    if (!isfinite(entity->angles.heading + entity->angles.pitch + entity->angles.roll) ||
        !scene_pose(s, &entity->place, found))
        return false;
    found->attitude = dt_rotation_then(found->attitude, dt_rotation_of_angles(entity->angles));
    if (entity->clamp != CIGI_UNCLAMPED && !entity->place.on_entity)
        *found = clamped(s, entity, *found);
    return true;
}

bool scene_pose(const scene *s, const cigi_place *place, pose *found)
{
    if (!place->on_entity) {
        if (!is_on_globe(place->at))
            return false;
        *found = pose_on_globe(s, place->at, (dt_angles){0});
        return true;
    }
    if (!scene_has(s, place) || !(dt_length(place->at) <= FURTHEST_M) ||
        !entity_pose(s, &s->entities[place->entity], found))
        return false;
    found->position = dt_sum(found->position, dt_rotate(found->attitude, place->at));
    return true;
}

bool scene_position(const scene *s, const cigi_place *place, dt_vector *in_terrain)
{
    pose found;
    if (!place->on_entity && is_on_globe(place->at)) /* the usual case, which needs no attitude */
        found.position = dt_frame_position_to_dis(s->globe, place->at);
    else if (!scene_pose(s, place, &found))
        return false;
    *in_terrain = dt_frame_position_from_dis(s->terrain, found.position);
    return true;
}
