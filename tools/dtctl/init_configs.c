/* dtctl init: the configuration files of a site's programs, and their tables. */
#include "init.h"

#include "settings.h"

#include "util/config.h"
#include "util/tables.h"
#include "util/text.h"

#include <inttypes.h>
#include <unistd.h>

#define MAX_CLIENTS 96

static const char crater_config[] = "CRATER_CONFIG_FILE\n"
                                    "# craterDTR; docs/settings.md describes the settings.\n\n"
                                    "debug           0\n"
                                    "do_heat         1\n"
                                    "profile         bowl\n"
                                    "default_tnt_kg  5\n"
                                    "munitions       munitions.txt\n"
                                    "detonations     detonations.txt\n"
                                    "soils           soils.txt\n";

static const char breach_config[] = "BREACH_CONFIG_FILE\n"
                                    "# breachDTR; docs/settings.md describes the settings.\n\n"
                                    "debug           0\n"
                                    "default_tnt_kg  5\n"
                                    "munitions       munitions.txt\n"
                                    "materials       materials.txt\n";

static const char arrival_config[] =
    "ARRIVAL_CONFIG_FILE\n"
    "# DTRs to start when a kind of entity first appears; see docs/guide/dtr.md.\n\n"
    "# start  1.1.*.3  ./repairDTR\n";

static const char soil_config[] = "SOIL_CONFIG_FILE\n"
                                  "# soilDTR; docs/settings.md describes the settings.\n\n"
                                  "speed  1\n"
                                  "soils  soils.txt\n";

static const char thermal_config[] = "THERMAL_CONFIG_FILE\n"
                                     "# thermalDTR; docs/settings.md describes the settings.\n\n"
                                     "ambient_temperature  15\n"
                                     "sun                  0\n"
                                     "soils                soils.txt\n";

static const char track_config[] = "TRACK_CONFIG_FILE\n"
                                   "# trackDTR; docs/settings.md describes the settings.\n\n"
                                   "do_heat        1\n"
                                   "batch_seconds  0.25\n"
                                   "store_share    0.8\n"
                                   "vehicles       vehicles.txt\n"
                                   "soils          soils.txt\n";

static const char blade_config[] = "BLADE_CONFIG_FILE\n"
                                   "# bladeDTR; docs/settings.md describes the settings.\n\n"
                                   "blades  blades.txt\n"
                                   "soils   soils.txt\n";

static const char mines_config[] = "MINEFIELD_DATA_FILE\n"
                                   "# minefieldDTR; docs/settings.md describes the settings.\n\n"
                                   "vehicles  vehicles.txt\n\n"
                                   "# Mines that are there from the start:\n"
                                   "# field 2\n"
                                   "# mine 20 20\n"
                                   "# mine 25 20\n";

static const char bridge_config[] = "BRIDGE_CONFIG_FILE\n"
                                    "# bridgeDTR; docs/settings.md describes the settings.\n\n"
                                    "vehicles  vehicles.txt\n";

static const char fluid_config[] = "FLUID_DTR_CONFIG_FILE\n"
                                   "# fluidDTR; docs/settings.md describes the settings.\n\n"
                                   "model         shallow\n"
                                   "edges         closed\n"
                                   "manning       soil\n"
                                   "infiltration  0\n"
                                   "threads       1\n"
                                   "soils         soils.txt\n"
                                   "munitions     munitions.txt\n"
                                   "detonations   detonations.txt\n";

static const char *const dtr_tables[] = {"objects.txt",   "vehicles.txt",    "blades.txt",
                                         "munitions.txt", "detonations.txt", "materials.txt",
                                         "soils.txt"};

static void put_keys(const plan *p, const char *service, dt_buffer *text)
{
    int32_t key = identity_key(&p->drawn, service);
    dt_put_format(text,
                  "dtdbConfigFilename  dtdb.cfg\n"
                  "maxClients          %d\n"
                  "controlShmkey       0x%08" PRIx32 "\n"
                  "nextShmkey          0x%08" PRIx32 "\n"
                  "deltaShmkey         0x00000001\n\n",
                  MAX_CLIENTS, key, key + 1);
}

/* It names programs of this machine, so --like does not bring it. */
static dt_status write_arrival_config(plan *p, dt_error *error)
{
    dt_buffer text = {0};
    dt_put_format(&text, "%s", arrival_config);
    return init_write(p, "arrival.cfg", &text, error);
}

static dt_status write_entity_config(plan *p, dt_error *error)
{
    dt_buffer text = {0};
    dt_put_format(&text, "ESERV_CONFIG_FILE\n"
                         "# The Entity Service; docs/settings.md describes the settings.\n\n");
    put_keys(p, "entityServ", &text);
    dt_put_format(&text, "# Where DIS is heard and sent.\n");
    dt_put_format(&text, "address             %s\nport                %d\n", p->dis.host,
                  p->dis.port);
    if (p->interface)
        dt_put_format(&text, "interface           %s\n", p->interface);
    dt_put_format(&text,
                  "exercise            %d\n"
                  "siteId              %d\n"
                  "applicationId       %d\n",
                  p->exercise, p->chosen.dis_site, p->chosen.dis_application);
    return init_write(p, "eserv.cfg", &text, error);
}

static void put_links(const plan *p, int port_offset, dt_buffer *text)
{
    dt_put_format(text,
                  "# Other sites: \"listen ADDRESS PORT\", and \"link KEY HOST PORT\" for each.\n");
    dt_put_format(text, "netConfig           %s%s\n", p->mode,
                  strcmp(p->mode, "relay") == 0 ? " 0" : "");
    if (p->listen.port)
        dt_put_format(text, "listen              %s %d\n", p->listen.host,
                      p->listen.port + port_offset);
    for (size_t i = 0; i < p->link_count; i++)
        dt_put_format(text, "link                %zu %s %d\n", i, p->links[i].host,
                      p->links[i].port + port_offset);
}

static dt_status write_terrain_config(plan *p, dt_error *error)
{
    dt_buffer text = {0};
    dt_put_format(&text, "TSERV_CONFIG_FILE\n"
                         "# The Terrain Service; docs/settings.md describes the settings.\n\n");
    put_keys(p, "terrainServ", &text);
    dt_put_format(&text, "stateFolder         state\n"
                         "historyBytes        536870912\n\n");
    put_links(p, 0, &text);
    return init_write(p, "tserv.cfg", &text, error);
}

/* Linked sites need the same grid of water, so --like brings the other site's. */
static dt_status write_fluid_config(plan *p, dt_error *error)
{
    double spacing_m = p->fluid_spacing_m, cells = 4 << 20, pace = 2e6;
    const dt_field fields[] = {{"fluid_spacing", .real = &spacing_m},
                               {"max_cells", .real = &cells},
                               {"fluid_bytes_per_second", .real = &pace},
                               {0}};
    char theirs[DT_PATH_BYTES], spacing[DT_NUMBER_BYTES];
    if (p->like && dt_path_join(theirs, p->like, "fserv.cfg", NULL) == DT_OK)
        dt_config_read(&(dt_config){theirs, "FSERV_CONFIG_FILE", fields, .skip_unknown = true},
                       NULL);
    dt_buffer text = {0};
    dt_put_format(&text, "FSERV_CONFIG_FILE\n"
                         "# The Fluid Service; docs/settings.md describes the settings.\n\n");
    put_keys(p, "fluidServ", &text);
    dt_put_format(&text,
                  "stateFolder         state/fluid\n"
                  "fluid_spacing       %s\n"
                  "max_cells           %.0f\n"
                  "fluid_bytes_per_second  %.0f\n\n",
                  dt_format_real(spacing, spacing_m), cells, pace);
    put_links(p, 1, &text);
    return init_write(p, "fserv.cfg", &text, error);
}

/* A file that the other site's fluid.cfg needs comes too, if it lies within that site. */
static dt_status copy_fluid_files(plan *p, dt_error *error)
{
    static const char *const names[][2] = {{"model_file", "fluidModel.cfg"}, {"depth_file", NULL}};
    char path[DT_PATH_BYTES];
    settings file;
    if (!p->like || dt_path_join(path, p->like, "fluid.cfg", NULL) != DT_OK ||
        settings_open(&file, path, NULL) != DT_OK)
        return DT_OK;
    dt_status status = DT_OK;
    for (size_t i = 0; i < DT_COUNT(names) && status == DT_OK; i++) {
        const setting *given = settings_find(&file, names[i][0], NULL);
        const char *name = given ? given->value : names[i][1];
        if (name && name[0] != '/' && !strstr(name, "..") &&
            dt_path_join(path, p->like, name, NULL) == DT_OK && access(path, F_OK) == 0)
            status = init_copy(p, name, error);
    }
    settings_close(&file);
    return status;
}

/* Linked sites should dig alike, so --like brings the other site's. */
static dt_status write_or_copy(plan *p, const char *name, const char *usual, dt_error *error)
{
    char theirs[DT_PATH_BYTES];
    if (p->like && dt_path_join(theirs, p->like, name, NULL) == DT_OK && access(theirs, F_OK) == 0)
        return init_copy(p, name, error);
    dt_buffer text = {0};
    dt_put_format(&text, "%s", usual);
    return init_write(p, name, &text, error);
}

/* Sites that are alike speak under one address, and so know each other's objects from the start. */
static dt_status write_object_config(plan *p, dt_error *error)
{
    char text[512], path[DT_PATH_BYTES];
    snprintf(text, sizeof text,
             "OBJECT_CONFIG_FILE\n"
             "# objectDTR; docs/settings.md describes the settings.\n\n"
             "output    off\n"
             "speak_as  %d:%d\n"
             "input     1\n"
             "objects   objects.txt\n",
             p->chosen.dis_site, p->chosen.dis_application);
    DT_TRY(write_or_copy(p, "object.cfg", text, error));
    DT_TRY(dt_path_join(path, p->site, "object.cfg", error));
    return p->dis_out ? settings_set(path, "output", p->dis_out, error) : DT_OK;
}

dt_status init_write_configs(plan *p, dt_error *error)
{
    for (const dt_table *table = dt_tables; table->name; table++)
        for (size_t i = 0; i < DT_COUNT(dtr_tables); i++)
            if (strcmp(table->name, dtr_tables[i]) == 0)
                DT_TRY(write_or_copy(p, table->name, table->text, error));
    DT_TRY(write_or_copy(p, "crater.cfg", crater_config, error));
    DT_TRY(write_or_copy(p, "breach.cfg", breach_config, error));
    DT_TRY(write_arrival_config(p, error));
    DT_TRY(write_or_copy(p, "soil.cfg", soil_config, error));
    DT_TRY(write_or_copy(p, "thermal.cfg", thermal_config, error));
    DT_TRY(write_or_copy(p, "track.cfg", track_config, error));
    DT_TRY(write_or_copy(p, "blade.cfg", blade_config, error));
    DT_TRY(write_or_copy(p, "mines.dat", mines_config, error));
    DT_TRY(write_or_copy(p, "bridge.cfg", bridge_config, error));
    DT_TRY(write_object_config(p, error));
    DT_TRY(write_or_copy(p, "fluid.cfg", fluid_config, error));
    DT_TRY(copy_fluid_files(p, error));
    DT_TRY(write_fluid_config(p, error));
    DT_TRY(write_entity_config(p, error));
    return write_terrain_config(p, error);
}
