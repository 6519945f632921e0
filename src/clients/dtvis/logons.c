#include "logons.h"

#include "util/clock.h"

#define RETRY_NS (250 * DT_MS)
#define ANSWER_MS 5000
#define ENTITY_CHANNEL_BYTES ((size_t)128 << 20)

static dt_logon logon_for(const settings *chosen, int32_t key)
{
    dt_logon logon = dt_logon_default("dtvis");
    logon.site = chosen->site;
    logon.key = key;
    logon.timeout_ms = ANSWER_MS;
    return logon;
}

dt_status logons_try(const settings *chosen, dt_error *error)
{
    dt_logon logon = logon_for(chosen, chosen->terrain_key);
    dt_terrain *terrain = NULL;
    dt_status status = dt_terrain_log_on(&logon, &terrain, error);
    dt_terrain_log_off(terrain);
    return status;
}

static dt_terrain *reach_ground(dt_logon logon,
                                dt_status (*log_on)(const dt_logon *, dt_terrain **, dt_error *))
{
    dt_terrain *ground = NULL;
    if (log_on(&logon, &ground, NULL) == DT_OK && dt_terrain_subscribe(ground, true, NULL) == DT_OK)
        return ground;
    dt_terrain_log_off(ground);
    return NULL;
}

static dt_entities *reach_entities(dt_logon logon, const dtdb_spec *ground)
{
    dt_entities *entities;
    logon.channel_bytes = ENTITY_CHANNEL_BYTES;
    if (dt_entities_log_on(&logon, &entities, NULL) != DT_OK)
        return NULL;
    dt_frame_spec frame = dt_entities_frame_spec(entities, DT_FRAME_TERRAIN);
    frame.extent = ground->extent;
    frame.placement = ground->placement;
    if (dt_entities_set_frame(entities, &frame, NULL) == DT_OK &&
        dt_entities_subscribe(entities, DT_EVENT_FIRE | DT_EVENT_DETONATION, NULL) == DT_OK)
        return entities;
    dt_entities_log_off(entities);
    return NULL;
}

dt_client *logons_client(const logons *l, service which)
{
    if (which == ENTITY)
        return l->entities ? dt_entities_client(l->entities) : NULL;
    dt_terrain *ground = which == TERRAIN ? l->terrain : l->fluid;
    return ground ? dt_terrain_client(ground) : NULL;
}

dt_status logons_need(const logons *l, service which, dt_error *error)
{
    static const char *const titles[] = {"Terrain", "Fluid", "Entity"};
    if (logons_client(l, which))
        return DT_OK;
    return dt_fail(error, DT_GONE, "the %s Service is not running", titles[which]);
}

static int count_of(const logons *l)
{
    return !!l->terrain + !!l->fluid + !!l->entities;
}

int64_t logons_due_ns(const logons *l)
{
    return count_of(l) == SERVICES ? DT_NEVER : l->retry_ns;
}

bool logons_renew(logons *l, const settings *chosen)
{
    int64_t start_ns = dt_clock_ns();
    if (start_ns < logons_due_ns(l))
        return false;
    int before = count_of(l);
    if (!l->terrain)
        l->terrain = reach_ground(logon_for(chosen, chosen->terrain_key), dt_terrain_log_on);
    if (!l->fluid)
        l->fluid = reach_ground(logon_for(chosen, chosen->fluid_key), dt_fluid_log_on);
    if (!l->entities && l->terrain)
        l->entities = reach_entities(logon_for(chosen, chosen->entity_key),
                                     dtdb_describe(dt_terrain_ground(l->terrain)));
    /* A service that is stuck takes long to refuse, and is then left alone for longer. */
    l->retry_ns = start_ns + RETRY_NS + 4 * (dt_clock_ns() - start_ns);
    return count_of(l) > before;
}

void logons_drop_entities(logons *l)
{
    dt_entities_log_off(l->entities);
    l->entities = NULL;
}

void logons_drop_ground(logons *l, dt_terrain **terrain_or_fluid)
{
    dt_terrain_log_off(*terrain_or_fluid);
    *terrain_or_fluid = NULL;
    if (!l->terrain)
        logons_drop_entities(l);
}
