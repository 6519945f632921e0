/* dtctl init: a site's dtdb.cfg, and the files that it names. */
#include "init.h"

#include "settings.h"

#include "util/log.h"
#include "util/text.h"

#include <dt/solid.h>

#include <stdlib.h>

#define BASE_FILE "terrain.dtg"
#define STRUCTURES_FILE "structures.geojson"

typedef struct attribute {
    const char *name, *about, *merge;
    bool fades;
} attribute;

static const attribute usual_attributes[] = {
    {"soil", "The class of the soil, by its number in soils.txt. 0 is SM.", "latest", false},
    {"loose", "The depth of loosened soil, in metres.", "additive", false},
    {"compaction", "How far the soil has been pressed down.", "latest", false},
    {"temperature", "Kelvins over the ambient temperature.", "latest", true},
};

static bool is_soil(const char *name)
{
    return dt_name_equal(name, "soil");
}

static void put_number(dt_buffer *text, const char *name, double value)
{
    char number[DT_NUMBER_BYTES];
    dt_put_format(text, "%-21s %s\n", name, dt_format_real(number, value));
}

static dt_status write_raster(plan *p, const char *name, const dtdb_raster *raster, dt_error *error)
{
    char path[DT_PATH_BYTES];
    DT_TRY(init_claim(p, name, path, error));
    return dtdb_raster_write(raster, path, NULL, dt_log_observer(), error);
}

/* ---- The elevation ---- */

static void put_flat(const plan *p, dt_buffer *text)
{
    const double corners[4][2] = {{0, 0}, {0, p->flat.y}, {p->flat.x, p->flat.y}, {p->flat.x, 0}};
    dt_put_format(text, "# The extent, clockwise from the south-west.\n");
    for (int i = 0; i < 8; i++)
        put_number(text, (char[]){'p', (char)('1' + i / 2), '_', "xy"[i % 2], '\0'},
                   corners[i / 2][i % 2]);
    put_number(text, "elevation_constant", 0);
    char lat[DT_NUMBER_BYTES], lon[DT_NUMBER_BYTES];
    if (p->import.has_origin)
        dt_put_format(text, "%-21s %s %s\n", "origin", dt_format_real(lat, p->import.origin.lat),
                      dt_format_real(lon, p->import.origin.lon));
}

/* Leaves the base's position in `base`, and not its posts. */
static dt_status write_base(plan *p, dtdb_raster *base, dt_buffer *text, dt_error *error)
{
    if (p->terrain_file_count == 0) {
        *base = (dtdb_raster){
            2, 2, .spacing_x = p->flat.x, .spacing_y = p->flat.y, .xy_unit_m = 1, .z_unit_m = 1};
        if (p->import.has_origin)
            base->placement = dt_placement_origin(p->import.origin, base->south_west);
        put_flat(p, text);
        return DT_OK;
    }
    dtdb_raster imported;
    dt_status status = dtdb_raster_import(p->terrain_files, p->terrain_file_count, &p->import,
                                          dt_log_observer(), &imported, error);
    if (status == DT_OK)
        status = write_raster(p, BASE_FILE, &imported, error);
    *base = imported;
    base->posts = NULL;
    dtdb_raster_free(&imported);
    dt_put_format(text, "# This file holds the extent too, and its place on the globe.\n");
    dt_put_format(text, "%-21s %s\n", "elevation_data_file", BASE_FILE);
    return status;
}

/* ---- The other layers ---- */

static const file_layer *file_for(const plan *p, const char *name)
{
    for (size_t i = 0; i < p->layer_count; i++)
        if (dt_name_equal(p->layers[i].name, name))
            return &p->layers[i];
    return NULL;
}

static dt_status write_layer_file(plan *p, const file_layer *layer, const char *file,
                                  const dtdb_raster *base, dt_error *error)
{
    const dtdb_import import = {.content = is_soil(layer->name) ? DTDB_CLASSES : DTDB_QUANTITIES,
                                .onto = base};
    dtdb_raster raster;
    dt_status status =
        dtdb_raster_import(&layer->path, 1, &import, dt_log_observer(), &raster, error);
    /* Where the map gives no class, --soil does. */
    size_t posts = is_soil(layer->name) ? (size_t)raster.columns * raster.rows : 0;
    for (size_t i = 0; i < posts; i++)
        if (raster.posts[i] == 0)
            raster.posts[i] = (float)p->soil_number;
    if (status == DT_OK)
        status = write_raster(p, file, &raster, error);
    dtdb_raster_free(&raster);
    return status;
}

static dt_status write_attribute(plan *p, size_t key, const attribute *a, const dtdb_raster *base,
                                 dt_buffer *text, dt_error *error)
{
    dt_put_format(text, "\n# %s\n", a->about);
    put_number(text, "attribute_key", (double)key);
    dt_put_format(text, "%-21s %s\n", "attribute_name", a->name);
    const file_layer *layer = file_for(p, a->name);
    if (layer) {
        char file[DTDB_NAME_BYTES + 16];
        snprintf(file, sizeof file, "layer_%s.dtg", a->name);
        DT_TRY(write_layer_file(p, layer, file, base, error));
        dt_put_format(text, "%-21s %s\n", "data_file", file);
    } else {
        put_number(text, "constant", is_soil(a->name) ? p->soil_number : 0);
    }
    if (is_soil(a->name))
        dt_put_format(text, "%-21s %s\n", "surface_rep", "bitmap");
    dt_put_format(text, "%-21s %s\n", "merge", a->merge);
    if (a->fades)
        put_number(text, "fades", 1);
    return DT_OK;
}

static size_t list_attributes(const plan *p, attribute *attributes)
{
    size_t count = DT_COUNT(usual_attributes);
    memcpy(attributes, usual_attributes, sizeof usual_attributes);
    for (const file_layer *layer = p->layers; layer < p->layers + p->layer_count; layer++) {
        bool usual = false;
        for (size_t i = 0; i < DT_COUNT(usual_attributes); i++)
            usual |= dt_name_equal(usual_attributes[i].name, layer->name);
        if (!usual)
            attributes[count++] =
                (attribute){layer->name, "From a file of yours.", "latest", false};
    }
    return count;
}

static dt_status write_layers(plan *p, dt_buffer *text, dt_error *error)
{
    dt_put_format(text, "DTDB_CONFIG_FILE\n# The ground; docs/settings.md describes the "
                        "settings. Linked sites must agree on it.\n\n");
    attribute attributes[DT_COUNT(usual_attributes) + MAX_FILE_LAYERS];
    size_t count = list_attributes(p, attributes);
    put_number(text, "number_of_attributes", (double)count + 1);
    put_number(text, "detail_spacing", p->detail_m);
    put_number(text, "max_tiles",
               p->max_tiles ? p->max_tiles : (double)dtdb_spec_default().max_tiles);
    put_number(text, "geoid_offset", p->geoid_offset_m);
    dt_put_format(text, "\n");

    dtdb_raster base;
    DT_TRY(write_base(p, &base, text, error));
    for (size_t i = 0; i < count; i++)
        DT_TRY(write_attribute(p, i + 1, &attributes[i], &base, text, error));
    return DT_OK;
}

/* ---- Another site's ---- */

static bool names_a_data_file(const setting *s)
{
    return dt_name_equal(s->name, "elevation_data_file") || dt_name_equal(s->name, "data_file") ||
           dt_name_equal(s->name, "structures_file");
}

/* A file outside that site is shared and not copied. */
static dt_status copy_data_file(plan *p, const settings *file, const setting *s, dt_error *error)
{
    for (const setting *earlier = file->each; earlier < s; earlier++)
        if (names_a_data_file(earlier) && strcmp(earlier->value, s->value) == 0)
            return DT_OK;
    char name[DT_PATH_BYTES];
    bool quoted = s->value[0] == '"';
    snprintf(name, sizeof name, "%.*s", (int)strcspn(s->value + quoted, quoted ? "\"" : ""),
             s->value + quoted);
    return name[0] == '/' || strncmp(name, "../", 3) == 0 ? DT_OK : init_copy(p, name, error);
}

static dt_status copy_ground(plan *p, dt_error *error)
{
    char path[DT_PATH_BYTES];
    settings file;
    DT_TRY(dt_path_join(path, p->like, "dtdb.cfg", error));
    DT_TRY(settings_open(&file, path, error));
    dt_status status = init_copy(p, "dtdb.cfg", error);
    for (size_t i = 0; i < file.count && status == DT_OK; i++)
        if (names_a_data_file(&file.each[i]))
            status = copy_data_file(p, &file, &file.each[i], error);
    settings_close(&file);
    return status;
}

/* ---- The whole ---- */

/* They are tried on the ground first, so that a fault names the user's file and not the copy. */
static dt_status add_structures(plan *p, const dtdb_spec *ground, const char *config_path,
                                dt_error *error)
{
    dt_solid *walls;
    uint32_t count;
    DT_TRY(dt_walls_read(p->structures, ground, dt_log_observer(), &walls, &count, error));
    free(walls);
    DT_TRY(init_copy_from(p, p->structures, STRUCTURES_FILE, error));
    dt_buffer text = {0};
    dt_status status = dt_file_read(config_path, SIZE_MAX / 2, &text, error);
    dt_put_format(&text, "\n# The buildings; see docs/models/buildings.md.\n%-21s %s\n",
                  "structures_file", STRUCTURES_FILE);
    if (status == DT_OK)
        status = text.failed ? dt_fail_memory(error)
                             : dt_file_write(config_path, text.data, text.size, error);
    dt_buffer_free(&text);
    return status;
}

/* Reading it back shows that a service could. */
static dt_status read_back(plan *p, dt_error *error)
{
    char path[DT_PATH_BYTES];
    dtdb_spec *spec;
    size_t bytes;
    DT_TRY(dt_path_join(path, p->site, "dtdb.cfg", error));
    DT_TRY(dtdb_spec_load(path, dt_log_observer(), &spec, error));
    dt_status status = dtdb_spec_size(spec, &bytes, error);
    if (status == DT_OK && p->structures)
        status = add_structures(p, spec, path, error);
    p->extent = spec->extent;
    p->placement = spec->placement;
    dtdb_spec_free(spec);
    return status;
}

dt_status init_write_ground(plan *p, dt_error *error)
{
    dt_buffer text = {0};
    dt_status status = p->like ? copy_ground(p, error) : write_layers(p, &text, error);
    if (status == DT_OK && !p->like)
        status = init_write(p, "dtdb.cfg", &text, error);
    dt_buffer_free(&text);
    return status == DT_OK ? read_back(p, error) : status;
}
