/* bridgeDTR: launches and recovers bridges for those who ask, floats the ribbons, and drops a span
 * whose bank has gone. Every site answers the launchers that it hears; one keeps the bridges. */
#include "dtr/bridge/deck.h"
#include "dtr/bridge/requests.h"
#include "dtr/bridge/upkeep.h"
#include "dtr/common/checklist.h"
#include "util/config.h"

#include <dt/solid.h>

#define ROLE "bridges"

typedef struct pontonier {
    double rate_hz;
    bool keeper; /* it holds ROLE */
    dt_upkeep upkeep;
    dt_requests requests;
} pontonier;

static void pace(dt_dtr *dtr)
{
    const pontonier *self = dtr->state;
    bool busy = self->requests.count > 0 || (self->keeper && dt_upkeep_is_due(&self->upkeep));
    dtr->tick_s = busy ? 1 / self->rate_hz : 0;
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    pontonier *self = dtr->state;
    if (self->keeper && dt_upkeep_is_due(&self->upkeep))
        DT_TRY(dt_upkeep_turn(&self->upkeep, dtr, error));
    DT_TRY(dt_requests_settle(&self->requests, dtr, error));
    pace(dtr);
    return DT_OK;
}

static dt_status claim(dt_dtr *dtr, dt_error *error)
{
    pontonier *self = dtr->state;
    DT_TRY(dt_terrain_role_claim(dtr->terrain, ROLE, &self->keeper, error));
    self->upkeep.banks_in_doubt = self->upkeep.levels_in_doubt = true;
    pace(dtr);
    return DT_OK;
}

/* Merged news of records has kind 0. */
static bool bears_on_bridges(const dt_dtr *dtr, const dt_hey_you *news)
{
    if (news->kind == DT_HEY_LAYER)
        return news->layer == DTDB_ELEVATION && dt_bridges_any(dtr->ground, news->area);
    return news->record_kind == 0 || news->record_kind == DT_BRIDGE_KIND ||
           (news->record_kind == DT_SOLID_KIND && !news->own);
}

static dt_status hear_of_ground(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    pontonier *self = dtr->state;
    if (news->kind == DT_HEY_ROLE)
        return claim(dtr, error);
    if (bears_on_bridges(dtr, news))
        self->upkeep.banks_in_doubt = self->upkeep.levels_in_doubt = true;
    pace(dtr);
    return DT_OK;
}

static dt_status hear_of_water(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    (void)error;
    pontonier *self = dtr->state;
    self->upkeep.levels_in_doubt |=
        news->kind == DT_HEY_LAYER && dt_bridges_any(dtr->ground, news->area);
    pace(dtr);
    return DT_OK;
}

static dt_status hear_event(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    pontonier *self = dtr->state;
    dt_attach attach;
    dt_status read = dt_attach_read(event, dt_entities_frame(dtr->entities), &attach);
    if (read == DT_DAMAGED || read == DT_UNSUPPORTED)
        dt_dtr_count(dtr, "attach PDUs damaged or of a later format", 1);
    bool heeded = read == DT_OK && !event->own && attach.action != DT_ATTACH_FALL;
    if (heeded && !dt_requests_hear(&self->requests, &attach, dtr->seconds))
        dt_dtr_count(dtr, "requests dropped, for too many launchers at once", 1);
    self->upkeep.traffic |= event->kind == DT_EVENT_CAME;
    pace(dtr);
    return heeded ? dt_requests_settle(&self->requests, dtr, error) : DT_OK;
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    pontonier *self = dtr->state;
    char vehicles[DT_PATH_BYTES] = "";
    const dt_field fields[] = {
        {"Hz", .real = &self->rate_hz, .min = 0.5, .max = 50},
        {"visible", .real = &self->upkeep.visible_m, .min = 0.001, .max = 1},
        {"vehicles", .path = vehicles},
        {0},
    };
    dt_config config = {path, "BRIDGE_CONFIG_FILE", fields, .observer = dtr->observer};
    dt_checklist list = {dtr->observer, error};
    if (path)
        dt_checklist_note(&list, dt_config_read(&config, &list.fault));
    dt_checklist_note(
        &list, dt_chassis_table_load(vehicles, dtr->observer, &self->upkeep.vehicles, &list.fault));
    return list.status;
}

static void finish(dt_dtr *dtr)
{
    dt_upkeep_free(&((pontonier *)dtr->state)->upkeep);
}

int main(int argc, char **argv)
{
    static pontonier self = {.rate_hz = 4, .upkeep.visible_m = 0.02};
    const dt_dtr_spec spec = {
        .name = "bridgeDTR",
        .summary = "Launches and recovers bridges, floats ribbons, and drops undermined spans.",
        .config_name = "bridge.cfg",
        .events = DT_EVENT_OTHER_PDU | DT_EVENT_CAME,
        .state = &self,
        .configure = configure,
        .start = claim,
        .event = hear_event,
        .hey_you = hear_of_ground,
        .tick = tick,
        .finish = finish,
        .fluid_hey_you = hear_of_water,
        .fluid = DT_DTR_OPTIONAL,
    };
    return dt_dtr_main(&spec, argc, argv);
}
