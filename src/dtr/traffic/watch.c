#include "dtr/traffic/watch.h"

#include "util/bytes.h"
#include "util/rect.h"

#include <stdlib.h>

#define MARGIN_M 300 /* round the terrain, so that a vehicle is known before it drives on */
#define AT_ONCE_S 0.001
#define ROLE_BYTES 64

typedef struct dt_simulator {
    uint16_t site, application;
    bool asked, held, present;
} simulator;

static uint64_t key_of(uint16_t site, uint16_t application)
{
    return (uint64_t)site << 16 | application;
}

static char *role_of(char name[ROLE_BYTES], const dt_watch *watch, const simulator *s)
{
    snprintf(name, ROLE_BYTES, "%s %u:%u", watch->role, s->site, s->application);
    return name;
}

static simulator *simulator_of(dt_watch *watch, dt_dis_id id)
{
    uint64_t key = key_of(id.site, id.application);
    size_t place = dt_key_index_find(&watch->index, key);
    if (place != DT_NO_PLACE)
        return &watch->simulators[place];
    simulator *grown =
        dt_array_grow(watch->simulators, &watch->capacity, watch->count + 1, sizeof *grown);
    if (!grown)
        return NULL;
    watch->simulators = grown;
    if (!dt_key_index_put(&watch->index, key, watch->count))
        return NULL;
    grown[watch->count] = (simulator){id.site, id.application, .asked = false};
    return &grown[watch->count++];
}

/* A simulator whose role the site has no room for is passed over, and the others go on. */
static dt_status claim(const dt_watch *watch, dt_dtr *dtr, simulator *s, dt_error *error)
{
    char role[ROLE_BYTES];
    dt_status status =
        dt_terrain_role_claim(dtr->terrain, role_of(role, watch, s), &s->held, error);
    if (status == DT_FULL)
        dt_dtr_count(dtr, "failed: no room for a simulator's role", 1);
    s->asked = status == DT_OK || status == DT_FULL;
    return s->asked ? DT_OK : status;
}

static dt_status follow(dt_watch *watch, dt_dtr *dtr, const dt_entity *entity, double now_s,
                        dt_error *error)
{
    simulator *s = simulator_of(watch, entity->id);
    dt_mover *mover = s ? dt_fleet_see(&watch->fleet, entity, now_s) : NULL;
    if (!mover)
        return dt_fail_memory(error);
    s->present = true;
    if (!s->asked)
        DT_TRY(claim(watch, dtr, s, error));
    return watch->moved(dtr, mover, error);
}

/* A release fails only with the service, which then forgets the claim by itself. */
static void release_the_silent(dt_watch *watch, dt_dtr *dtr)
{
    size_t kept = 0;
    dt_key_index_clear(&watch->index);
    for (size_t i = 0; i < watch->count; i++) {
        simulator s = watch->simulators[i];
        char role[ROLE_BYTES];
        if (!s.present) {
            dt_terrain_role_release(dtr->terrain, role_of(role, watch, &s), NULL);
            continue;
        }
        s.present = false;
        dt_key_index_put(&watch->index, key_of(s.site, s.application), kept);
        watch->simulators[kept++] = s;
    }
    watch->count = kept;
}

dt_status dt_watch_look(dt_watch *watch, dt_dtr *dtr, dt_error *error)
{
    /* Smoothing would turn a jump into a dash. */
    const dt_entity_filter filter = {watch->kinds, 1 << DT_DOMAIN_LAND, .unsmoothed = true};
    dtr->tick_s = watch->period_s;
    DT_TRY(dt_entities_query(dtr->entities, &filter, error));
    double now_s = dt_entities_time(dtr->entities).seconds;
    dt_rect near = dt_rect_grown(dtdb_describe(dtr->ground)->extent, MARGIN_M);
    bool any = false;
    dt_entity entity;
    dt_status status;
    while ((status = dt_entities_query_read(dtr->entities, &entity, error)) == DT_OK) {
        any = true;
        dt_point at = {entity.motion.position.x, entity.motion.position.y};
        if (!entity.astray && dt_rect_holds(near, at) &&
            (!watch->wants || watch->wants(dtr, &entity)))
            DT_TRY(follow(watch, dtr, &entity, now_s, error));
    }
    if (status != DT_END)
        return status;
    dt_fleet_thin(&watch->fleet, watch->leaving, dtr);
    release_the_silent(watch, dtr);
    if (!any)
        dtr->tick_s = 0;
    return DT_OK;
}

bool dt_watch_acts_for(const dt_watch *watch, dt_dis_id id)
{
    size_t place = dt_key_index_find(&watch->index, key_of(id.site, id.application));
    return place != DT_NO_PLACE && watch->simulators[place].held;
}

void dt_watch_rouse(dt_watch *watch, dt_dtr *dtr, bool roles_in_doubt)
{
    if (dtr->tick_s == 0 || dtr->tick_s > watch->period_s)
        dtr->tick_s = AT_ONCE_S;
    for (size_t i = 0; roles_in_doubt && i < watch->count; i++)
        watch->simulators[i].asked = false;
}

dt_status dt_watch_hear_arrival(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    (void)event, (void)error;
    dt_watch_rouse(dtr->state, dtr, false);
    return DT_OK;
}

dt_status dt_watch_hear_hey_you(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error)
{
    (void)error;
    dt_watch_rouse(dtr->state, dtr, hey_you->kind == DT_HEY_ROLE);
    return DT_OK;
}

void dt_watch_free(dt_watch *watch, dt_dtr *dtr)
{
    for (size_t i = 0; watch->leaving && i < watch->fleet.count; i++)
        watch->leaving(dtr, &watch->fleet.movers[i]);
    dt_fleet_free(&watch->fleet);
    dt_key_index_free(&watch->index);
    free(watch->simulators);
}
