#include "site.h"

#include "identity.h"
#include "roster.h"

#include "util/config.h"
#include "util/log.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

#define RESTART_WAIT_MS 5000

dt_status site_check(const char *site, dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, site, "tserv.cfg", error));
    if (*site && access(path, F_OK) == 0)
        return dt_site_identity_read(site, &(dt_site_identity){0}, error);
    return dt_fail(error, DT_NOT_FOUND, "\"%s\" is not a site: %s; `dtctl init` makes one", site,
                   access(site, F_OK) == 0 ? "it has no tserv.cfg" : "there is no such folder");
}

dt_status site_check_own(const char *site, dt_error *error)
{
    DT_TRY(site_check(site, error));
    if (identity_is_copy(site))
        return dt_fail(error, DT_GONE,
                       "%s is not running: it is a copy of another site. `dtctl up %s` gives it "
                       "keys of its own, and starts it",
                       site, site);
    return DT_OK;
}

bool site_has_water(const char *site)
{
    char path[DT_PATH_BYTES];
    return dt_path_join(path, site, "fserv.cfg", NULL) == DT_OK && access(path, F_OK) == 0;
}

static dt_logon logon_to(const char *site)
{
    dt_logon logon = dt_logon_default("dtctl");
    logon.site = site;
    logon.start_wait_ms = roster_pid(site, SUPERVISOR) ? RESTART_WAIT_MS : 0;
    return logon;
}

dt_status site_terrain(const char *site, dt_terrain **terrain, dt_error *error)
{
    *terrain = NULL;
    DT_TRY(site_check_own(site, error));
    dt_logon logon = logon_to(site);
    return dt_terrain_log_on(&logon, terrain, error);
}

dt_status site_fluid(const char *site, dt_terrain **fluid, dt_error *error)
{
    *fluid = NULL;
    DT_TRY(site_check_own(site, error));
    if (!site_has_water(site))
        return dt_fail(error, DT_NOT_FOUND, "%s has no water, since it has no fserv.cfg", site);
    dt_logon logon = logon_to(site);
    return dt_fluid_log_on(&logon, fluid, error);
}

dt_status site_entities(const char *site, dt_entities **entities, dt_error *error)
{
    *entities = NULL;
    DT_TRY(site_check_own(site, error));
    dt_logon logon = logon_to(site);
    return dt_entities_log_on(&logon, entities, error);
}

dt_status report_ask(dt_client *client, report *answer, dt_error *error)
{
    report_free(answer);
    dt_status status = dt_client_status(client, &answer->text, error);
    if (status == DT_OK)
        status = dt_json_parse(&answer->json, answer->text, strlen(answer->text),
                               "the service's status", error);
    if (status != DT_OK)
        report_free(answer);
    return status;
}

void report_free(report *answer)
{
    free(answer->text);
    answer->text = NULL;
    dt_json_free(&answer->json);
}

dt_status site_soils(const char *site, dt_soils **soils, dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, site, "soils.txt", error));
    return dt_soils_load(access(path, F_OK) == 0 ? path : NULL, dt_log_observer(), soils, error);
}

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
    return dt_name_equal(name, "soil") ? site_soils(site, &layer->soils, error) : DT_OK;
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

char *format_rect(char text[RECT_TEXT_BYTES], dt_rect rect)
{
    snprintf(text, RECT_TEXT_BYTES, "x %.10g to %.10g, y %.10g to %.10g", rect.x0, rect.x1, rect.y0,
             rect.y1);
    return text;
}

dt_point point_of_operands(const dt_usage *usage, char **operands, int count)
{
    double at[2];
    if (count == 1 && !dt_parse_reals(operands[0], at, 2))
        dt_options_refuse(usage, "a point needs both X and Y");
    for (int i = 0; count > 1 && i < 2; i++)
        if (!dt_parse_real(operands[i], &at[i]))
            dt_options_refuse(usage, "\"%s\" is not a number", operands[i]);
    return (dt_point){at[0], at[1]};
}
