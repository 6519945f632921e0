/* The report spreads its settings over three files, none with a heading. Here any setting may
 * stand in any of them. */
#include "dtr/thermal/settings.h"

#include "dtr/common/checklist.h"
#include "dtr/thermal/day.h"
#include "util/config.h"

#include <math.h>

typedef struct reading {
    dt_thermal_settings *settings;
    char portal[DT_PATH_BYTES], model[DT_PATH_BYTES], soils[DT_PATH_BYTES];
    double depth_m, cooling_rate;
    bool has_cooling_rate;
} reading;

static dt_status read_file(reading *r, const char *path, const dt_observer *observer,
                           dt_error *error)
{
    dt_thermal_settings *s = r->settings;
    const dt_field fields[] = {
        {"terrain_portal_file", .path = r->portal},
        {"thermal_model_file", .path = r->model},
        {"soils", .path = r->soils},
        {"interface_cycle_rate", "Hz", .real = &s->cycles_hz, .min = 0.01, .max = 100},
        {"control_shared_memory_key", .parse = dt_config_parse_key, .context = &s->terrain_key},
        {"ambient_temperature", .real = &s->ambient.mean_c, .min = -273, .max = 1000},
        {"sun", .real = &s->ambient.sun_w_m2, .max = 1400},
        {"start_hour", .real = &s->ambient.hour, .max = 24},
        {"cooling_rate", .real = &r->cooling_rate, .max = 1, .given = &r->has_cooling_rate},
        {"heated_depth", .real = &r->depth_m, .min = 1e-4, .max = 10},
        {"visible", .real = &s->visible_k, .min = 0.05, .max = 100},
        /* The report sweeps its terrain in patches. Here only what is warm is looked at. */
        {.name = "application_name"},
        {.name = "number_of_columns_per_patch"},
        {.name = "number_of_rows_per_patch"},
        {.name = "number_of_patch_columns"},
        {.name = "number_of_patch_rows"},
        {.name = "south_west_X"},
        {.name = "south_west_Y"},
        {.name = "north_east_X"},
        {.name = "north_east_Y"},
        {0},
    };
    dt_config config = {path, "THERMAL_CONFIG_FILE", fields, .observer = observer,
                        .heading_optional = true};
    return dt_config_read(&config, error);
}

static dt_status work_out_rates(const reading *r, const dt_observer *observer, dt_error *error)
{
    dt_soils *soils;
    DT_TRY(dt_soils_load(r->soils, observer, &soils, error));
    double reports = -log(fmax(1 - r->cooling_rate, 1e-9)) * r->settings->cycles_hz;
    for (int number = 0; number <= DT_SOIL_MAX_NUMBER; number++) {
        double ours = 1 / dt_heat_time_constant_s(dt_soils_get(soils, (float)number), r->depth_m);
        r->settings->rates_per_s[number] = (float)(r->has_cooling_rate ? reports : ours);
    }
    dt_soils_free(soils);
    return DT_OK;
}

dt_status dt_thermal_settings_load(const char *path, const dt_observer *observer,
                                   dt_thermal_settings *settings, dt_error *error)
{
    *settings =
        (dt_thermal_settings){{DT_USUAL_AMBIENT_C, 0, 12}, .cycles_hz = 1, .visible_k = 0.5};
    reading r = {settings, .depth_m = 0.02};
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, read_file(&r, path, observer, &list.fault));
    const reading named = r; /* reading one file may overwrite the other's name */
    if (*named.portal)
        dt_checklist_note(&list, read_file(&r, named.portal, observer, &list.fault));
    if (*named.model)
        dt_checklist_note(&list, read_file(&r, named.model, observer, &list.fault));
    dt_checklist_note(&list, work_out_rates(&r, observer, &list.fault));
    return list.status;
}
