#include "site_layer.h"

#include "util/config.h"
#include "util/layers.h"
#include "util/log.h"
#include "util/text.h"

bool site_layer_is_water(const char *name)
{
    return name && (dt_name_equal(name, "water_depth") || dt_name_equal(name, "water_u") ||
                    dt_name_equal(name, "water_v"));
}

static dt_status find_layer(const char *site, const char *name, site_layer *layer, dt_error *error)
{
    if (!name)
        return DT_OK;
    dt_error unknown;
    if (dtdb_layer_find(layer->ground, name, &layer->id, &unknown) != DT_OK)
        return dt_fail(error, DT_NOT_FOUND, "%s%s", unknown.message,
                       site_has_water(site) ? "; and water_depth, water_u, water_v" : "");
    return dt_names_soil_layer(name) ? site_soils(site, &layer->soils, error) : DT_OK;
}

dt_status site_layer_open(const char *site, const char *name, site_layer *layer, dt_error *error)
{
    *layer = (site_layer){.id = DTDB_ELEVATION};
    DT_TRY((site_layer_is_water(name) ? site_fluid : site_terrain)(site, &layer->terrain, error));
    layer->ground = dt_terrain_ground(layer->terrain);
    return find_layer(site, name, layer, error);
}

/* A running site's terrain is the one that it was started on, whatever its files say now. */
static dt_status open_past(const char *site, site_layer *layer, dt_error *error)
{
    dt_terrain *terrain = NULL;
    dt_logon logon = dt_logon_default("dtctl");
    logon.site = site;
    if (dt_terrain_log_on(&logon, &terrain, NULL) == DT_OK) {
        const dtdb_spec *base = dtdb_describe(dt_terrain_ground(terrain));
        dt_status status = dt_past_open(layer->history, base, &layer->past, error);
        dt_terrain_log_off(terrain);
        return status;
    }
    char settings[DT_PATH_BYTES], path[DT_PATH_BYTES];
    const dt_field fields[] = {
        {"dtdbConfigFilename", .also = "dtddbConfigFilename", .path = path, .required = true}, {0}};
    DT_TRY(dt_path_join(settings, site, "tserv.cfg", error));
    DT_TRY(dt_config_read(&(dt_config){settings, "TSERV_CONFIG_FILE", fields, .skip_unknown = true},
                          error));
    dtdb_spec *base;
    DT_TRY(dtdb_spec_load(path, dt_log_observer(), &base, error));
    dt_status status = dt_past_open(layer->history, base, &layer->past, error);
    dtdb_spec_free(base);
    return status;
}

static dt_status refuse_fading(const char *name, dt_error *error)
{
    return dt_fail(error, DT_NOT_FOUND,
                   "%s changes all the time, so the history does not keep it; leave out --time",
                   name);
}

dt_status site_layer_open_at(const char *site, const char *name, dt_when time, site_layer *layer,
                             dt_error *error)
{
    if (time.form == DT_WHEN_UNSET)
        return site_layer_open(site, name, layer, error);
    *layer = (site_layer){.id = DTDB_ELEVATION};
    if (site_layer_is_water(name))
        return refuse_fading(name, error);
    DT_TRY(site_check(site, error));
    DT_TRY(dt_history_open(site, &layer->history, error));
    int64_t time_us;
    DT_TRY(dt_when_within(time, dt_history_span_now(layer->history), &time_us, error));
    DT_TRY(open_past(site, layer, error));
    layer->ground = dt_past_ground(layer->past);
    DT_TRY(find_layer(site, name, layer, error));
    if (dtdb_describe(layer->ground)->layers[layer->id].fades)
        return refuse_fading(name, error);
    return dt_past_move(layer->past, time_us, NULL, NULL, error);
}

void site_layer_close(site_layer *layer)
{
    dt_past_close(layer->past);
    dt_history_close(layer->history);
    dt_soils_free(layer->soils);
    dt_terrain_log_off(layer->terrain);
    *layer = (site_layer){0};
}

void site_layer_warn_outside(const site_layer *layer, dt_point point)
{
    char extent[RECT_TEXT_BYTES];
    dt_log("warning: %.10g, %.10g is outside the terrain (%s), where the ground reads 0", point.x,
           point.y, format_rect(extent, dtdb_describe(layer->ground)->extent));
}
