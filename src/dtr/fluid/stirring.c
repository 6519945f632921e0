/* The water and the exercise: rafts, wakes and waves. The sizes here are for the look of it. */
#include "dtr/fluid/holder.h"

#include "dtr/bridge/deck.h"
#include "util/rect.h"

#include <stdio.h>

#define GRAVITY_M_S2 9.81
#define RAFT_MARKING "RAFT"
#define LEAST_DEPTH_M 0.05   /* in which there is a wake or a wave */
#define LEAST_WAY_M_S 0.3    /* through the water, to make a wake */
#define FULL_WAY_M_S 3.0     /* at which a hull presses with its whole draught */
#define MOST_SUNK_M 2.0      /* of a ribbon bridge's float */
#define SINKING_REACH_M 40.0 /* along the ribbon, from a load */
#define FIRST_WATER_BLAST 14 /* DIS's three results of that name */
#define LAST_WATER_BLAST 16
#define MOST_BLAST_RADIUS_M 100.0

/* ---- Rafts ---- */

static dt_status write_raft(dt_fluid_holder *holder, dt_fluid_task *task, uint32_t appearance,
                            dt_error *error)
{
    dt_entity state = {.id = task->entity,
                       .algorithm = DT_RECKON_RPW,
                       .type = {.kind = DT_KIND_PLATFORM, .domain = DT_DOMAIN_SURFACE},
                       .appearance = appearance,
                       .marking = RAFT_MARKING,
                       .motion = task->raft.motion};
    if (!holder->dtr->entities)
        return DT_OK;
    dt_status status = dt_entities_write_states(holder->dtr->entities, &state, 1, error);
    task->entity = status == DT_CONFLICT ? (dt_dis_id){0} : state.id;
    return status == DT_CONFLICT ? DT_OK : status;
}

void dt_holder_withdraw_raft(dt_fluid_holder *holder, dt_fluid_task *task)
{
    if (task->entity.site != 0)
        write_raft(holder, task, DT_APPEARANCE_DEACTIVATED, NULL);
    task->entity = (dt_dis_id){0};
}

dt_status dt_holder_drift(dt_fluid_holder *holder, double seconds, bool *moving, dt_error *error)
{
    *moving = false;
    for (size_t i = 0; i < holder->task_count; i++) {
        dt_fluid_task *task = &holder->tasks[i];
        if (task->spent)
            dt_holder_withdraw_raft(holder, task);
        if (task->spent || task->source.kind != DT_FLUID_RAFT ||
            dt_fluid_drift(holder->dtr->water, holder->dtr->ground, &task->raft, seconds) != DT_OK)
            continue;
        dt_motion *motion = &task->raft.motion;
        *moving |= hypot(motion->velocity.x, motion->velocity.y) > 0.02;
        if (seconds == 0) /* it is about to be left alone, and must not be dead-reckoned away */
            motion->velocity = motion->angular_velocity = (dt_vector){0};
        DT_TRY(write_raft(holder, task, 0, error));
    }
    return DT_OK;
}

/* ---- Wakes ---- */

static bool hull_of(const dt_fluid_holder *holder, const dt_entity *craft, dt_water_hull *hull)
{
    const dt_motion *motion = &craft->motion;
    dt_fluid_sample water;
    if (hypot(motion->velocity.x, motion->velocity.y) < LEAST_WAY_M_S ||
        dt_fluid_point(holder->dtr->water, holder->dtr->ground, motion->position.x,
                       motion->position.y, &water) != DT_OK ||
        water.depth_m < LEAST_DEPTH_M)
        return false;
    double way_m_s =
        hypot(motion->velocity.x - water.east_m_s, motion->velocity.y - water.north_m_s);
    const double *size_m = holder->settings->hull_m;
    *hull = (dt_water_hull){{motion->position.x, motion->position.y},
                            motion->angles.heading,
                            size_m[0],
                            size_m[1],
                            fmin(size_m[2], water.depth_m / 2) * fmin(1, way_m_s / FULL_WAY_M_S)};
    return way_m_s >= LEAST_WAY_M_S;
}

/* A float presses on the water as far as its load has sunk it, so each change makes a ripple. */
static bool add_float(void *hulls, const dtdb_record *record)
{
    dt_section section;
    if (!dt_section_from_record(record, &section) || !section.floats)
        return true;
    const dt_solid *solid = &section.solid;
    dt_point way = dt_point_less(solid->ends[1].at, solid->ends[0].at);
    const dt_water_hull hull = {dt_point_plus(solid->ends[0].at, 0.5, way),
                                atan2(way.x, way.y) / DT_DEGREE, dt_point_length(way),
                                solid->width_m,
                                fmin((section.sunk_m[0] + section.sunk_m[1]) / 2, MOST_SUNK_M)};
    if (hull.draught_m > 0)
        dt_put(hulls, &hull, sizeof hull);
    return true;
}

dt_status dt_holder_follow_craft(dt_fluid_holder *holder, size_t *hulls, size_t *craft,
                                 dt_error *error)
{
    dt_entities *entities = holder->dtr->entities;
    const dt_entity_filter filter = {.kinds = 1 << DT_KIND_PLATFORM,
                                     .domains = 1 << DT_DOMAIN_LAND | 1 << DT_DOMAIN_SURFACE};
    *hulls = *craft = 0;
    bool wanted = entities && holder->settings->wakes &&
                  holder->settings->options.model == DT_WATER_SHALLOW &&
                  dtdb_usage_now(holder->dtr->water).tiles > 0;
    if (wanted)
        DT_TRY(dt_entities_query(entities, &filter, error));
    dt_buffer list = {0};
    dt_rect loaded = DT_NO_RECT;
    bool crossing = false;
    for (dt_entity entity; wanted && dt_entities_query_read(entities, &entity, NULL) == DT_OK;) {
        dt_vector at = entity.motion.position, velocity = entity.motion.velocity;
        dt_water_hull hull;
        if (entity.astray || strcmp(entity.marking, RAFT_MARKING) == 0)
            continue;
        ++*craft;
        if (entity.type.domain == DT_DOMAIN_LAND &&
            dt_bridge_carries(holder->dtr->ground, (dt_point){at.x, at.y}, at.z)) {
            loaded = dt_rect_union(loaded, (dt_rect){at.x, at.y, at.x, at.y});
            crossing |= hypot(velocity.x, velocity.y) >= LEAST_WAY_M_S;
        } else if (hull_of(holder, &entity, &hull)) {
            dt_put(&list, &hull, sizeof hull);
        }
    }
    size_t afloat = list.size;
    dtdb_records(holder->dtr->ground, DT_SOLID_KIND, dt_rect_grown(loaded, SINKING_REACH_M),
                 add_float, &list);
    *hulls = (crossing ? list.size : afloat) / sizeof(dt_water_hull);
    dt_status status = dt_water_set_hulls(holder->model, (const void *)list.data,
                                          list.size / sizeof(dt_water_hull), error);
    dt_buffer_free(&list);
    return status;
}

/* ---- Waves ---- */

/* The disturbance scales with the cube root of the charge, as a crater does, and moves at about the
 * speed of a wave in water as deep as it is wide. */
dt_status dt_holder_blast(dt_fluid_holder *holder, const dt_detonation *detonation, dt_error *error)
{
    const dt_munitions *munitions = holder->settings->munitions;
    dt_vector at = detonation->position;
    dt_fluid_sample water;
    if (detonation->astray ||
        dt_fluid_point(holder->dtr->water, holder->dtr->ground, at.x, at.y, &water) != DT_OK ||
        water.depth_m < LEAST_DEPTH_M)
        return DT_END;
    uint8_t result = detonation->result;
    bool says_water = result == DT_RESULT_WATER_IMPACT ||
                      (result >= FIRST_WATER_BLAST && result <= LAST_WATER_BLAST);
    dt_coupling coupling =
        says_water ? (dt_coupling){1, INFINITY} : holder->settings->couplings.by_result[result];
    double tnt_kg;
    if (!dt_munitions_charge(munitions, &detonation->descriptor, &tnt_kg))
        tnt_kg = holder->settings->default_tnt_kg;
    tnt_kg *= coupling.share;
    if (!(tnt_kg > 0) || at.z - water.surface_m > coupling.height_m)
        return DT_END;
    double radius_m = fmin(2 * cbrt(tnt_kg), MOST_BLAST_RADIUS_M);
    double speed_m_s = sqrt(GRAVITY_M_S2 * fmin(water.depth_m, radius_m));
    /* One that is smaller than the cells is spread over them, and weakened to match. */
    double spread_m = fmax(radius_m, 2 * holder->spacing_m);
    return dt_water_blast(holder->model, (dt_point){at.x, at.y}, spread_m,
                          speed_m_s * radius_m / spread_m, error);
}
