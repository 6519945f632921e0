/* breachDTR: holes and dings walls, fells what has lost its support, and lays the rubble.
 *
 * Every site records the hits that it hears, under the detonation's event key. What follows from
 * them depends on all of a wall's holes, so that is left to the one holder of a role. */
#include "dtr/breach/damage.h"
#include "dtr/common/checklist.h"
#include "dtr/munition/couplings.h"
#include "util/config.h"
#include "util/log.h"

#include <dt/dtr.h>
#include <dt/history.h>
#include <dt/munition.h>

#define ROLE "breach"

typedef struct breacher {
    bool debug;
    double default_tnt_kg;
    dt_munitions *munitions;
    dt_masonry materials[DT_MATERIAL_COUNT];
    dt_wall_damage damage;
    bool holds_role;
} breacher;

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    breacher *self = dtr->state;
    char munitions[DT_PATH_BYTES] = "", materials[DT_PATH_BYTES] = "";
    const dt_field fields[] = {
        {"debug", .flag = &self->debug},
        {"default_tnt_kg", .real = &self->default_tnt_kg, .max = 1e6},
        {"munitions", .path = munitions},
        {"materials", .path = materials},
        {0},
    };
    dt_config config = {path, "BREACH_CONFIG_FILE", fields, .observer = dtr->observer};
    dt_checklist list = {dtr->observer, error};
    if (path)
        dt_checklist_note(&list, dt_config_read(&config, &list.fault));
    dt_checklist_note(&list,
                      dt_munitions_load(munitions, dtr->observer, &self->munitions, &list.fault));
    dt_checklist_note(&list,
                      dt_materials_load(materials, dtr->observer, self->materials, &list.fault));
    return list.status;
}

static void finish(dt_dtr *dtr)
{
    breacher *self = dtr->state;
    dt_munitions_free(self->munitions);
    dt_wall_damage_free(&self->damage);
}

/* Writes the damage in hand, if there is any. `applied` tells whether the ground changed. */
static dt_status write_damage(dt_dtr *dtr, const char *what, bool *applied, dt_error *error)
{
    breacher *self = dtr->state;
    dt_wall_damage *damage = &self->damage;
    const dtdb_update update = dt_wall_damage_update(damage);
    *applied = false;
    if (update.record_count == 0)
        return DT_OK;
    char cause[DT_CAUSE_BYTES];
    dt_cause_format(cause, what, damage->shooter);
    dt_write write = {.event_key = damage->event_key, .cause = cause};
    DT_TRY(dt_terrain_write(dtr->terrain, &update, &write, error));
    *applied = !write.repeated;
    if (write.repeated)
        return DT_OK;

    static const char *const names[] = {"dings", "holes", "falls", "heaps of rubble"};
    const size_t counts[] = {damage->dings, damage->holes, damage->falls, damage->heaps};
    for (size_t i = 0; i < DT_COUNT(names); i++)
        if (counts[i] > 0)
            dt_dtr_count(dtr, names[i], counts[i]);
    dt_rect box = update.records[0].box;
    if (self->debug && !update.records[0].deleted)
        dt_log("%s, near %.2f, %.2f", cause, (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2);
    return DT_OK;
}

static dt_status hear(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    breacher *self = dtr->state;
    const dt_detonation *detonation = &event->detonation;
    if (detonation->astray || detonation->descriptor.kind == DT_DESCRIBES_EXPENDABLE)
        return DT_OK;
    double tnt_kg = 0;
    if (detonation->result != DT_RESULT_DUD &&
        !dt_munitions_charge(self->munitions, &detonation->descriptor, &tnt_kg))
        tnt_kg = self->default_tnt_kg;
    DT_TRY(dt_wall_damage_of_strike(&self->damage, dtr->ground, self->materials, detonation, tnt_kg,
                                    error));

    char what[2 * DT_CAUSE_BYTES], type[DT_DIS_TEXT_BYTES];
    const char *name = dt_munitions_name(self->munitions, detonation->descriptor.type);
    snprintf(what, sizeof what, "%s, %s", self->damage.holes > 0 ? "breach" : "ding",
             name[0] ? name : dt_dis_type_format(type, detonation->descriptor.type));
    bool applied;
    return write_damage(dtr, what, &applied, error);
}

/* ---- The holder's work ---- */

typedef struct settling {
    dt_dtr *dtr;
    dt_status status;
    dt_error *error;
} settling;

/* A fall is heard of like any hole, and the wall is then looked at again. */
static dt_status settle_wall(dt_dtr *dtr, const dt_holed_solid *holed, dt_error *error)
{
    breacher *self = dtr->state;
    dt_wall_damage *damage = &self->damage;
    bool applied;
    DT_TRY(dt_wall_damage_of_falls(damage, dtr->ground, self->materials, holed, error));
    DT_TRY(write_damage(dtr, damage->falls > 0 ? "wall fell" : "dings gone", &applied, error));
    for (bool owing = damage->falls == 0; owing;) {
        DT_TRY(dt_wall_damage_of_rubble(damage, dtr->ground, holed, error));
        DT_TRY(write_damage(dtr, "rubble", &owing, error));
    }
    return DT_OK;
}

static bool visit_wall(void *context, const dt_holed_solid *holed)
{
    settling *s = context;
    if (holed->solid.use == DT_SOLID_WALL)
        s->status = settle_wall(s->dtr, holed, s->error);
    return s->status == DT_OK;
}

static dt_status settle(dt_dtr *dtr, dt_rect area, dt_error *error)
{
    const breacher *self = dtr->state;
    settling s = {dtr, DT_OK, error};
    if (self->holds_role)
        DT_TRY(dt_solids_near(dtr->ground, area, visit_wall, &s));
    return s.status;
}

static dt_status claim_role(dt_dtr *dtr, dt_error *error)
{
    breacher *self = dtr->state;
    DT_TRY(dt_terrain_role_claim(dtr->terrain, ROLE, &self->holds_role, error));
    return settle(dtr, dtdb_describe(dtr->ground)->extent, error);
}

/* Its own rubble is the end of a matter, but its own holes are the start of one. */
static bool may_unsettle(const dt_hey_you *news)
{
    uint32_t kind = news->record_kind;
    if (news->kind == DT_HEY_LAYER)
        return news->layer == DTDB_ELEVATION && !news->own;
    return kind == 0 || kind == DT_HOLE_KIND ||
           (!news->own && (kind == DT_RUBBLE_KIND || kind == DT_NO_RUBBLE_KIND));
}

static dt_status notice(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    if (news->kind == DT_HEY_ROLE)
        return claim_role(dtr, error);
    return may_unsettle(news) ? settle(dtr, news->area, error) : DT_OK;
}

int main(int argc, char **argv)
{
    breacher self = {.default_tnt_kg = DT_USUAL_TNT_KG};
    const dt_dtr_spec spec = {
        .name = "breachDTR",
        .summary = "Holes and dings the walls that DIS detonations strike, and lays their rubble.",
        .config_name = "breach.cfg",
        .events = DT_EVENT_DETONATION,
        .state = &self,
        .configure = configure,
        .start = claim_role,
        .event = hear,
        .hey_you = notice,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
