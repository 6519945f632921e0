#include "site.h"

#include "identity.h"
#include "roster.h"

#include "util/file.h"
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
