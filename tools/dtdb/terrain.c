#include "terrain.h"

#include "util/lines.h"
#include "util/log.h"
#include "util/raster_options.h"
#include "util/text.h"

#include <sys/stat.h>

static bool is_site(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static bool is_configuration(const char *path)
{
    struct stat found;
    dt_lines lines;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size > 1 << 20 ||
        dt_lines_open(&lines, path, NULL) != DT_OK)
        return false;
    const char *first = dt_lines_next(&lines);
    bool is = first && dt_name_equal(first, "DTDB_CONFIG_FILE");
    dt_lines_close(&lines);
    return is;
}

dt_status terrain_open(terrain *t, const char *path, const dtdb_import *import,
                       dtdb_surface surface, dt_error *error)
{
    *t = (terrain){0};
    if (is_site(path)) {
        dt_logon logon = dt_logon_default("dtdb");
        logon.site = path;
        DT_TRY(dt_terrain_log_on(&logon, &t->service, error));
        t->db = dt_terrain_ground(t->service);
        return DT_OK;
    }
    dt_status status;
    if (is_configuration(path)) {
        status = dtdb_open(path, dt_log_observer(), &t->own, error);
    } else {
        dtdb_raster raster;
        DT_TRY(dtdb_raster_import(&path, 1, import, dt_log_observer(), &raster, error));
        status = dtdb_raster_database(&raster, surface, &t->own, error);
        dtdb_raster_free(&raster);
    }
    t->db = t->own;
    return status;
}

void terrain_close(terrain *t)
{
    dt_terrain_log_off(t->service);
    dtdb_close(t->own);
}

dt_status terrain_layer(const terrain *t, const char *name, dtdb_layer_id *layer, dt_error *error)
{
    int64_t key = DTDB_ELEVATION;
    if (name &&
        !(dt_parse_integer(name, &key) && key >= 0 && key < dtdb_describe(t->db)->layer_count))
        return dtdb_layer_find(t->db, name, layer, error);
    *layer = (dtdb_layer_id)key;
    return DT_OK;
}

dt_status terrain_open_posts(terrain *t, const char *path, const dtdb_import *import,
                             const char *layer, dtdb_raster *raster, dt_error *error)
{
    *t = (terrain){0};
    *raster = (dtdb_raster){0};
    bool is_file = !is_site(path) && !is_configuration(path);
    if (is_file && !layer)
        return dtdb_raster_import(&path, 1, import, dt_log_observer(), raster, error);
    if (!is_file && (import->has_origin || dt_import_describes_files(import)))
        return dt_fail(error, DT_INVALID,
                       "%s has its own units and place; of the options for a file, only --rect and "
                       "--spacing apply to it",
                       path);
    dtdb_sampling sampling = {.rect = import->crop, .spacing_m = import->spacing_m};
    DT_TRY(terrain_open(t, path, import, DTDB_BILINEAR, error));
    DT_TRY(terrain_layer(t, layer, &sampling.layer, error));
    return dtdb_raster_sample(t->db, &sampling, dt_log_observer(), raster, error);
}

dt_status terrain_posts(const char *path, const dtdb_import *import, const char *layer,
                        dtdb_raster *raster, dt_error *error)
{
    terrain t;
    dt_status status = terrain_open_posts(&t, path, import, layer, raster, error);
    terrain_close(&t);
    return status;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void check_output(const dt_usage *usage, const char *out, char *const *inputs, size_t count)
{
    dt_error error;
    if (dtdb_export_check_path(out, &error) != DT_OK)
        dt_options_refuse(usage, "%s", error.message);
    for (size_t i = 0; i < count; i++)
        if (is_same_file(inputs[i], out))
            dt_options_refuse(usage, "%s is both IN and OUT; give OUT another name", out);
}

int finish_with(dt_status status, dtdb_raster *raster, const char *out, const dtdb_export *export,
                dt_error *error)
{
    if (status == DT_OK)
        status = dtdb_raster_write(raster, out, export, dt_log_observer(), error);
    dtdb_raster_free(raster);
    return status == DT_OK ? 0 : dt_log_failure(error);
}
