/* Every height that is written goes into the journal and to every site. So a ribbon follows its
 * loads in steps that can be seen, and the water more coarsely still, which leaves out the ripples
 * that it made itself. */
#include "dtr/bridge/upkeep.h"

#include "dtr/bridge/requests.h"
#include "dtr/bridge/ribbon.h"
#include "dtr/bridge/span.h"

#define LEVELS_S 1.0  /* between looks at the water */
#define LEVEL_STEPS 2 /* how many times `visible_m` the water must move a joint */

/* ---- Spans ---- */

static dt_status drop_if_undermined(dt_dtr *dtr, const dt_bridge *span, dt_error *error)
{
    int lost;
    DT_TRY(dt_span_inspect(dtr->ground, span, &lost));
    if (lost < 0)
        return DT_OK;
    DT_TRY(dt_bridge_remove(dtr->terrain, span, &(dt_write){.cause = "bridge fell"}, error));
    dt_dtr_count(dtr, "bridges fallen", 1);
    dt_attach fall = {span->launcher, .action = DT_ATTACH_FALL, .outcome = DT_ATTACH_DONE};
    dt_attach_describe(&fall, span);
    snprintf(fall.reason, sizeof fall.reason, "its bank at %.1f, %.1f is gone", span->ends[lost].x,
             span->ends[lost].y);
    dt_warn(dtr->observer, "a bridge has fallen: %s", fall.reason);
    return dt_attach_send(dtr->entities, &fall, error);
}

/* ---- Ribbons ---- */

static dt_status find_loads(dt_upkeep *upkeep, dt_dtr *dtr, dt_error *error)
{
    const dt_entity_filter filter = {1 << DT_KIND_PLATFORM, .domains = 1 << DT_DOMAIN_LAND};
    DT_TRY(dt_entities_query(dtr->entities, &filter, error));
    dt_entity entity;
    dt_status status;
    while ((status = dt_entities_query_read(dtr->entities, &entity, error)) == DT_OK) {
        dt_vector at = entity.motion.position;
        const dt_chassis *chassis = dt_chassis_of(upkeep->vehicles, entity.type);
        upkeep->traffic = true;
        if (chassis && !entity.astray &&
            dt_bridge_carries(dtr->ground, (dt_point){at.x, at.y}, at.z))
            dt_put(&upkeep->loads, &(dt_load){{at.x, at.y}, chassis->mass_kg}, sizeof(dt_load));
    }
    return status == DT_END ? DT_OK : status;
}

/* Brings a joint as it is written towards where it should be. Returns whether it moved. */
static bool follow(dt_joint *written, dt_joint goal, double visible_m, bool with_levels)
{
    dt_joint before = *written;
    if (with_levels && fabs(goal.rest_z - written->rest_z) > LEVEL_STEPS * visible_m)
        written->rest_z = goal.rest_z;
    if (goal.sunk_m < visible_m / 2)
        written->sunk_m = 0;
    else if (fabs(goal.sunk_m - written->sunk_m) > visible_m)
        written->sunk_m = goal.sunk_m;
    return written->rest_z != before.rest_z || written->sunk_m != before.sunk_m;
}

static dt_status put_changes(const dt_upkeep *upkeep, const dt_dtr *dtr, const dt_bridge *ribbon,
                             bool with_levels, dt_buffer *records, dt_error *error)
{
    dt_deck written, goal;
    DT_TRY(dt_ribbon_float(dtr->ground, dtr->water, ribbon, (const void *)upkeep->loads.data,
                           upkeep->loads.size / sizeof(dt_load), &goal));
    bool whole = dt_deck_get(dtr->ground, ribbon, &written) == DT_OK, last_moved = false;
    if (!whole)
        written = goal;
    for (uint32_t i = 0; i <= ribbon->sections; i++) {
        bool moved = follow(&written.joints[i], goal.joints[i], upkeep->visible_m, with_levels);
        if (i > 0 && (moved || last_moved || !whole))
            DT_TRY(dt_section_put(records, ribbon, &written, i - 1, error));
        last_moved = moved;
    }
    return DT_OK;
}

typedef struct sweeping {
    const dtdb *ground;
    dt_buffer *records;
} sweeping;

/* A float that was rewritten just as its bridge was removed outlives it. */
static bool put_if_adrift(void *context, const dtdb_record *record)
{
    const sweeping *s = context;
    dt_section section;
    if (dt_section_from_record(record, &section) && section.floats &&
        dtdb_record_get(s->ground, DT_BRIDGE_KIND, section.bridge, &(dtdb_record){0}) ==
            DT_NOT_FOUND)
        dt_put(s->records, &(dtdb_record){record->kind, record->key, .deleted = true},
               sizeof *record);
    return true;
}

/* ---- A turn ---- */

static bool keep(void *bridges, const dt_bridge *bridge)
{
    dt_put(bridges, bridge, sizeof *bridge);
    return true;
}

static dt_status review(dt_upkeep *upkeep, dt_dtr *dtr, bool with_levels, dt_buffer *records,
                        dt_error *error)
{
    dt_rect extent = dtdb_describe(dtr->ground)->extent;
    dt_buffer_clear(&upkeep->loads);
    if (upkeep->banks_in_doubt) {
        dt_buffer_clear(&upkeep->bridges);
        DT_TRY(dt_bridges_near(dtr->ground, extent, keep, &upkeep->bridges));
        DT_TRY(dtdb_records(dtr->ground, DT_SOLID_KIND, extent, put_if_adrift,
                            &(sweeping){dtr->ground, records}));
    }
    const dt_bridge *bridges = (const void *)upkeep->bridges.data;
    bool has_loads = upkeep->traffic = false;
    for (size_t i = 0; i < upkeep->bridges.size / sizeof *bridges; i++) {
        if (bridges[i].type == DT_BRIDGE_SPAN) {
            DT_TRY(upkeep->banks_in_doubt ? drop_if_undermined(dtr, &bridges[i], error) : DT_OK);
            continue;
        }
        if (dt_bridge_get(dtr->ground, bridges[i].key, &(dt_bridge){0}) != DT_OK)
            continue; /* removed, and the news is on its way */
        DT_TRY(has_loads ? DT_OK : find_loads(upkeep, dtr, error));
        has_loads = true;
        DT_TRY(put_changes(upkeep, dtr, &bridges[i], with_levels, records, error));
    }
    return upkeep->bridges.failed || upkeep->loads.failed ? dt_fail_memory(error) : DT_OK;
}

dt_status dt_upkeep_turn(dt_upkeep *upkeep, dt_dtr *dtr, dt_error *error)
{
    /* While the Fluid Service is away, the water is taken to be where it was. */
    bool levels_due = upkeep->levels_in_doubt && dtr->seconds >= upkeep->levels_due_s;
    dt_buffer records = {0};
    dt_status status = review(upkeep, dtr, levels_due && dtr->water, &records, error);
    if (status != DT_OK) {
        dt_buffer_free(&records);
        return status;
    }
    size_t count = records.size / sizeof(dtdb_record);
    DT_TRY(dt_records_write(dtr->terrain, &records, &(dt_write){.cause = "ribbon floats"}, error));
    if (count > 0)
        dt_dtr_count(dtr, "sections rewritten", count);
    upkeep->banks_in_doubt = false;
    upkeep->levels_in_doubt &= !levels_due;
    if (levels_due)
        upkeep->levels_due_s = dtr->seconds + LEVELS_S;
    return DT_OK;
}

void dt_upkeep_free(dt_upkeep *upkeep)
{
    dt_chassis_table_free(upkeep->vehicles);
    dt_buffer_free(&upkeep->bridges);
    dt_buffer_free(&upkeep->loads);
}
