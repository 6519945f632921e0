/* thermalDTR: cools whatever has been warmed, and tells every site the ambient temperature. */
#include "dtr/thermal/cooling.h"
#include "dtr/thermal/day.h"
#include "util/error.h"
#include "util/layers.h"

#include <dt/dtr.h>

#define DAY_TICK_S 60

typedef struct cooler {
    dt_thermal_settings settings;
    dt_cooling cooling;
    dt_day day;
} cooler;

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    cooler *self = dtr->state;
    DT_TRY(dt_thermal_settings_load(path, dtr->observer, &self->settings, error));
    dtr->terrain_key = self->settings.terrain_key;
    return DT_OK;
}

static void finish(dt_dtr *dtr)
{
    cooler *self = dtr->state;
    dt_sparse_clear(&self->cooling.tiles);
}

static dt_status write_cooled(void *terrain, const dtdb_update *update, dt_error *error)
{
    return dt_terrain_write(terrain, update, &(dt_write){.cause = "cooling"}, error);
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    cooler *self = dtr->state;
    dt_sparse_clear(&self->cooling.tiles);
    self->cooling = (dt_cooling){dtr->ground,
                                 &self->settings,
                                 dt_temperature_layer(dtr->ground),
                                 dt_soil_layer(dtr->ground),
                                 write_cooled,
                                 .context = dtr->terrain};
    self->day = dt_day_resume(dtr->ground, self->settings.ambient, dtr->seconds);
    dtr->tick_s = 1 / self->settings.cycles_hz;
    if (self->cooling.layer != DT_NO_LAYER)
        return dt_cooling_notice(&self->cooling, dtdb_describe(dtr->ground)->extent, dtr->seconds,
                                 error);
    dt_warn(dtr->observer, "the database has no layer named temperature or Thermal, so there is "
                           "nothing to cool; add one to its configuration file");
    return DT_OK;
}

static dt_status hear(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    cooler *self = dtr->state;
    bool of_heat = news->kind == DT_HEY_LAYER && news->layer == self->cooling.layer;
    bool of_day = news->kind == DT_HEY_RECORD &&
                  (news->record_kind == DT_AMBIENT_KIND || news->record_kind == 0);
    if (news->own || !(of_heat || of_day))
        return DT_OK;
    dtr->tick_s = 1 / self->settings.cycles_hz;
    return of_heat ? dt_cooling_notice(&self->cooling, news->area, dtr->seconds, error) : DT_OK;
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    cooler *self = dtr->state;
    DT_TRY(dt_cooling_step(&self->cooling, dtr->seconds, error));
    if (self->cooling.rewritten > 0)
        dt_dtr_count(dtr, "tiles rewritten", self->cooling.rewritten);
    if (self->cooling.given_back > 0)
        dt_dtr_count(dtr, "tiles cooled", self->cooling.given_back);

    dtdb_record record;
    if (dt_day_record(&self->day, dtr->ground, dtr->seconds, &record))
        DT_TRY(dt_terrain_write(dtr->terrain, &(dtdb_update){.records = &record, .record_count = 1},
                                &(dt_write){.cause = "the ambient temperature"}, error));
    if (self->cooling.tiles.count == 0)
        dtr->tick_s = self->settings.ambient.sun_w_m2 > 0 ? DAY_TICK_S : 0;
    return DT_OK;
}

int main(int argc, char **argv)
{
    cooler self = {0};
    const dt_dtr_spec spec = {
        .name = "thermalDTR",
        .summary = "Cools ground that craters and tracks have warmed.",
        .config_name = "thermal.cfg",
        .role = "thermal",
        .state = &self,
        .configure = configure,
        .start = start,
        .hey_you = hear,
        .tick = tick,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
