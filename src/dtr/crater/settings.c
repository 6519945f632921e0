#include "dtr/crater/settings.h"

#include "dtr/common/checklist.h"
#include "util/config.h"

typedef struct table_paths {
    char munitions[DT_PATH_BYTES], detonations[DT_PATH_BYTES], soils[DT_PATH_BYTES];
} table_paths;

static dt_status read_file(const char *path, const dt_observer *observer,
                           dt_crater_settings *settings, table_paths *tables, dt_error *error)
{
    static const char *const profiles[] = {"bowl", "report", NULL};
    int profile = DT_CRATER_BOWL;
    dt_crater *fixed = &settings->fixed;
    double rim_height_m = 2 * fixed->depth_m;
    /* The report's query resolution and polling rate. Neither has any work left to do. */
    double sample_size, rate_hz;
    const dt_field fields[] = {
        {"debug", .flag = &settings->debug},
        {"do_heat", .flag = &settings->do_heat},
        {"samplesize", .real = &sample_size, .max = 1e6},
        {"Hz", .real = &rate_hz, .max = 1e6},
        {"default_tnt_kg", .real = &settings->default_tnt_kg, .max = 1e6},
        {"munitions", .path = tables->munitions},
        {"detonations", .path = tables->detonations},
        {"soils", .path = tables->soils},
        {"profile", .integer = &profile, .choices = profiles},
        {"radius", .real = &fixed->radius_m, .min = 0.01, .max = 100},
        {"rim_height", .real = &rim_height_m, .max = 100},
        {"rim_width", .real = &fixed->rim_width_m, .max = 100},
        {"rim_slope", .real = &fixed->rim_slope, .min = 0.1, .max = 100},
        {0},
    };
    dt_config config = {path, "CRATER_CONFIG_FILE", fields, .observer = observer};
    dt_status status = dt_config_read(&config, error);
    settings->profile = (dt_crater_profile)profile;
    fixed->depth_m = rim_height_m / 2;
    return status;
}

dt_status dt_crater_settings_load(const char *path, const dt_observer *observer,
                                  dt_crater_settings *settings, dt_error *error)
{
    *settings = (dt_crater_settings){.do_heat = true,
                                     .default_tnt_kg = DT_USUAL_TNT_KG,
                                     .fixed = dt_crater_from_report((dt_point){0, 0})};
    table_paths tables = {"", "", ""};
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, read_file(path, observer, settings, &tables, &list.fault));
    dt_checklist_note(
        &list, dt_munitions_load(tables.munitions, observer, &settings->munitions, &list.fault));
    dt_checklist_note(
        &list, dt_couplings_load(tables.detonations, observer, &settings->couplings, &list.fault));
    dt_checklist_note(&list, dt_soils_load(tables.soils, observer, &settings->soils, &list.fault));
    return list.status;
}

void dt_crater_settings_free(dt_crater_settings *settings)
{
    dt_munitions_free(settings->munitions);
    dt_soils_free(settings->soils);
    *settings = (dt_crater_settings){0};
}
