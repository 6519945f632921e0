/* The DTDB_CONFIG_FILE; docs/settings.md describes it. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/text_grid.h"
#include "util/config.h"
#include "util/raster_options.h"

#include <dt/solid.h>

#include <math.h>
#include <stdlib.h>

#define MOST_VALUE 1e9 /* of a constant or a coordinate */

/* The settings of one attribute, in the order of its table. */
enum {
    NAME,
    FILE_NAME,
    CONSTANT,
    SURFACE,
    MERGE,
    FADES,
    DETAIL,
    VOID_VALUE,
    SETTINGS
};

typedef struct attribute {
    int key;
    unsigned line, lines[SETTINGS]; /* where each was set, or 0 */
    char name[DTDB_NAME_BYTES], file[DT_PATH_BYTES];
    double constant, detail_spacing_m, void_value;
    dtdb_surface surface;
    int merge;
    bool fades;
} attribute;

typedef struct spec_loader {
    dt_config config;
    dtdb_spec *spec;
    attribute elevation;
    attribute *attributes; /* in the file's order */
    size_t count, capacity;
    int declared_count;
    dt_point corners[4];
    unsigned corner_lines[8], declared_line, origin_line, zone_line;
    dt_lat_lon origin;
    dt_placement zone;
    double geoid_offset_m;
    bool has_geoid_offset;
    char structures[DT_PATH_BYTES];
    unsigned structures_line;
} spec_loader;

/* ---- Settings ---- */

static dt_status parse_surface(void *surface, char *value, dt_error *error)
{
    static const char *const names[] = {"bilinear",
                                        "bicubic",
                                        "triangles",
                                        "bitmap",
                                        "uniform_nonrational_bilinear_Bspline",
                                        "uniform_nonrational_bicubic_Bspline",
                                        "standard_triangle_mesh",
                                        NULL};
    int index;
    DT_TRY(dt_field_store(&(dt_field){.integer = &index, .choices = names}, value, error));
    *(dtdb_surface *)surface = (dtdb_surface)(index % 4);
    return DT_OK;
}

static dt_status parse_zone(void *placement, char *value, dt_error *error)
{
    char *half;
    long zone = strtol(value, &half, 10);
    half += strspn(half, " \t");
    bool south = dt_name_equal(half, "S") || dt_name_equal(half, "south");
    if (zone < 1 || zone > 60 ||
        !(south || dt_name_equal(half, "N") || dt_name_equal(half, "north")))
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not a zone; write 1 to 60, then N or S for the hemisphere",
                       value);
    *(dt_placement *)placement = dt_placement_utm((int)zone, south);
    return DT_OK;
}

static dt_status parse_name(void *name, char *value, dt_error *error)
{
    if (value[strcspn(value, " \t")] != '\0')
        return dt_fail(error, DT_INVALID, "\"%s\" is not one word; write _ for a space", value);
    if (!dt_text_copy(name, DTDB_NAME_BYTES, value))
        return dt_fail(error, DT_INVALID, "a name has at most %d bytes", DTDB_NAME_BYTES - 1);
    return DT_OK;
}

static dt_field setting_of(attribute *of, size_t setting)
{
    static const char *const merges[] = {"additive", "latest", NULL};
    const dt_field fields[SETTINGS] = {
        [NAME] = {.parse = parse_name, .context = of->name},
        [FILE_NAME] = {.path = of->file},
        [CONSTANT] = {.real = &of->constant, .min = -MOST_VALUE, .max = MOST_VALUE},
        [SURFACE] = {.parse = parse_surface, .context = &of->surface},
        [MERGE] = {.integer = &of->merge, .choices = merges},
        [FADES] = {.flag = &of->fades},
        [DETAIL] = {.real = &of->detail_spacing_m, .min = 1e-3, .max = 1e6},
        [VOID_VALUE] = {.real = &of->void_value, .min = -MOST_VALUE, .max = MOST_VALUE},
    };
    return fields[setting];
}

/* A setting whose line is kept, for the faults that show only later. */
typedef struct noted {
    spec_loader *loader;
    dt_field field;
    unsigned *line; /* NULL: it belongs to the latest attribute, and is its `setting` */
    size_t setting;
} noted;

static dt_status store_noted(void *context, char *value, dt_error *error)
{
    noted note = *(noted *)context;
    spec_loader *loader = note.loader;
    if (!note.line) {
        if (loader->count == 0)
            return dt_fail(error, DT_INVALID, "it must follow an attribute_key");
        attribute *latest = &loader->attributes[loader->count - 1];
        note.field = setting_of(latest, note.setting);
        note.line = &latest->lines[note.setting];
        if (*note.line)
            return dt_fail(error, DT_INVALID,
                           "this attribute has it on line %u already; each begins with an "
                           "attribute_key",
                           *note.line);
    }
    *note.line = loader->config.line;
    return dt_field_store(&note.field, value, error);
}

static dt_status begin_attribute(void *context, char *value, dt_error *error)
{
    spec_loader *loader = context;
    if (loader->count + 1 == DTDB_MAX_LAYERS)
        return dt_fail(error, DT_FULL, "the limit is %d layers", DTDB_MAX_LAYERS);
    attribute *grown =
        dt_array_grow(loader->attributes, &loader->capacity, loader->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    loader->attributes = grown;
    attribute *fresh = &grown[loader->count++];
    *fresh = (attribute){.line = loader->config.line};
    return dt_field_store(&(dt_field){.integer = &fresh->key, .min = 1, .max = DTDB_MAX_LAYERS - 1},
                          value, error);
}

#define NOTED(line, ...)                                                                           \
    .parse = store_noted, .context = &(noted)                                                      \
    {                                                                                              \
        loader, __VA_ARGS__, (line), 0                                                             \
    }
#define OF_ELEVATION(setting)                                                                      \
    NOTED(&loader->elevation.lines[setting], setting_of(&loader->elevation, (setting)))
#define OF_ATTRIBUTE(setting)                                                                      \
    .parse = store_noted, .context = &(noted){loader, {0}, NULL, (setting)}, .repeats = true
#define CORNER(index, value)                                                                       \
    NOTED(&loader->corner_lines[index],                                                            \
          {.real = &loader->corners[(index) / 2].value, .min = -MOST_VALUE, .max = MOST_VALUE})

/* Whether there was a configuration to read, whatever faults it has. */
static dt_status read_settings(spec_loader *loader, dt_error *error)
{
    dtdb_spec *spec = loader->spec;
    int max_tiles = (int)spec->max_tiles, max_records = (int)spec->max_records;
    const dt_field fields[] = {
        {"temporary_surface_rep", .parse = parse_surface, .context = &spec->temporary_surface},
        {"texture_scale_s", .real = &spec->texture_scale_s},
        {"texture_scale_t", .real = &spec->texture_scale_t},
        {"p1_x", CORNER(0, x)},
        {"p1_y", CORNER(1, y)},
        {"p2_x", CORNER(2, x)},
        {"p2_y", CORNER(3, y)},
        {"p3_x", CORNER(4, x)},
        {"p3_y", CORNER(5, y)},
        {"p4_x", CORNER(6, x)},
        {"p4_y", CORNER(7, y)},
        {"number_of_attributes", NOTED(&loader->declared_line, {.integer = &loader->declared_count,
                                                                .max = DTDB_MAX_LAYERS})},
        {"max_tiles", .integer = &max_tiles, .max = 1 << 28},
        {"max_records", .integer = &max_records, .max = 1 << 28},
        {"origin",
         NOTED(&loader->origin_line, {.parse = dt_parse_lat_lon, .context = &loader->origin})},
        {"utm_zone", NOTED(&loader->zone_line, {.parse = parse_zone, .context = &loader->zone})},
        {"geoid_offset", .real = &loader->geoid_offset_m, .min = -1e4, .max = 1e4,
         .given = &loader->has_geoid_offset},
        {"structures_file", NOTED(&loader->structures_line, {.path = loader->structures})},
        {"detail_spacing", OF_ELEVATION(DETAIL)},
        {"elevation_data_file", OF_ELEVATION(FILE_NAME)},
        {"elevation_constant", OF_ELEVATION(CONSTANT)},
        {"elevation_surface_rep", OF_ELEVATION(SURFACE)},
        {"attribute_key", .parse = begin_attribute, .context = loader, .repeats = true},
        {"attribute_name", OF_ATTRIBUTE(NAME)},
        {"data_file", OF_ATTRIBUTE(FILE_NAME)},
        {"constant", OF_ATTRIBUTE(CONSTANT)},
        {"surface_rep", OF_ATTRIBUTE(SURFACE)},
        {"merge", OF_ATTRIBUTE(MERGE)},
        {"fades", OF_ATTRIBUTE(FADES)},
        {"attribute_detail_spacing", OF_ATTRIBUTE(DETAIL)},
        {"void_value", OF_ATTRIBUTE(VOID_VALUE)},
        {0},
    };
    loader->config.fields = fields;
    dt_error fault;
    dt_status status = dt_config_read(&loader->config, &fault);
    loader->config.fields = NULL;
    spec->max_tiles = (uint32_t)max_tiles;
    spec->max_records = (uint32_t)max_records;
    if (status == DT_OK || loader->config.line > 0)
        return DT_OK;
    return dt_fail(error, status, "%s", fault.message);
}

/* ---- What the settings say together ---- */

static bool read_extent(spec_loader *loader, dt_rect *extent)
{
    unsigned first_line = 0, missing = 0, given = 0;
    for (unsigned i = 8; i-- > 0;) {
        given += loader->corner_lines[i] != 0;
        first_line = loader->corner_lines[i] ? loader->corner_lines[i] : first_line;
        missing = loader->corner_lines[i] ? missing : i;
    }
    dt_error fault;
    if (given == 8 && dtdb_corners_extent(loader->corners, extent, &fault) == DT_OK)
        return true;
    if (given == 8)
        dt_config_fault(&loader->config, first_line, "%s", fault.message);
    else if (given > 0)
        dt_config_fault(&loader->config, first_line,
                        "the extent lacks p%u_%c; give all of p1 to p4", missing / 2 + 1,
                        "xy"[missing % 2]);
    else if (loader->elevation.lines[CONSTANT])
        dt_config_fault(&loader->config, loader->elevation.lines[CONSTANT],
                        "elevation_constant needs an extent; add p1_x to p4_y");
    return false;
}

static void check_attribute(spec_loader *loader, const attribute *it)
{
    dt_config *config = &loader->config;
    if (!it->lines[NAME])
        dt_config_fault(config, it->line, "this attribute has no attribute_name");
    if (dt_name_equal(it->name, loader->elevation.name))
        dt_config_fault(config, it->lines[NAME], "\"elevation\" is the name of attribute 0");
    if ((size_t)it->key > loader->count)
        dt_config_fault(config, it->line,
                        "attribute_key %d leaves a gap; the keys here run from 1 to %zu", it->key,
                        loader->count);
    for (const attribute *other = loader->attributes; other < it; other++) {
        if (it->key != 0 && it->key == other->key)
            dt_config_fault(config, it->line, "attribute_key %d was used on line %u already",
                            it->key, other->line);
        if (*it->name && dt_name_equal(it->name, other->name))
            dt_config_fault(config, it->lines[NAME], "the name \"%s\" was used on line %u already",
                            it->name, other->lines[NAME]);
    }
    if (it->fades && it->lines[MERGE] && it->merge != DTDB_LATEST)
        dt_config_fault(config, it->lines[FADES], "only a layer with \"merge latest\" may fade");
}

static void check_count(spec_loader *loader)
{
    size_t declared = (size_t)loader->declared_count, count = loader->count;
    if (!loader->declared_line || declared == count + 1)
        return;
    /* The report's formatter leaves the elevation out of the count. */
    if (declared == count)
        dt_warn(loader->config.observer,
                "%s:%u: number_of_attributes should count the elevation too; it is taken as %zu",
                loader->config.path, loader->declared_line, count + 1);
    else
        dt_config_fault(&loader->config, loader->declared_line,
                        "number_of_attributes is %zu, but there are %zu with the elevation",
                        declared, count + 1);
}

/* Reads the attribute's file into `base`, if it has one. */
static void load_base(spec_loader *loader, const attribute *it, const dtdb_raster *onto,
                      dtdb_raster *base)
{
    bool elevation = it == &loader->elevation;
    const char *prefix = elevation ? "elevation_" : "";
    if (!it->lines[FILE_NAME] == !it->lines[CONSTANT])
        dt_config_fault(&loader->config, it->lines[CONSTANT] ? it->lines[CONSTANT] : it->line,
                        "give either %sdata_file or %sconstant", prefix, prefix);
    if (!*it->file)
        return;

    dtdb_import import = {.content = elevation                    ? DTDB_HEIGHTS
                                     : it->surface == DTDB_BITMAP ? DTDB_CLASSES
                                                                  : DTDB_QUANTITIES,
                          .keep_voids = it->lines[VOID_VALUE] != 0,
                          .onto = onto};
    char path[DT_PATH_BYTES];
    dt_error fault;
    if (dt_path_beside(path, loader->config.path, it->file, &fault) != DT_OK ||
        dtdb_import_layer(path, &import, loader->config.observer, base, &fault) != DT_OK)
        dt_config_fault(&loader->config, it->lines[FILE_NAME], "%s", fault.message);
    for (size_t i = 0; import.keep_voids && i < dtdb_raster_count(base); i++)
        if (isnan(base->posts[i]))
            base->posts[i] = (float)it->void_value;
}

/* The layer takes the posts. */
static dtdb_layer layer_of(const attribute *it, const dtdb_raster *base)
{
    bool latest = it->lines[MERGE] ? it->merge == DTDB_LATEST
                                   : it->fades || (it->key > 0 && it->surface == DTDB_BITMAP);
    dtdb_layer layer = {.surface = it->surface,
                        .merge = latest ? DTDB_LATEST : DTDB_ADDITIVE,
                        .fades = it->fades,
                        .detail_spacing_m = it->detail_spacing_m,
                        .columns = base->columns,
                        .rows = base->rows,
                        .posts = base->posts,
                        .constant = (float)it->constant};
    memcpy(layer.name, it->name, sizeof layer.name);
    return layer;
}

static void place(spec_loader *loader, const dtdb_raster *ground)
{
    dtdb_spec *spec = loader->spec;
    if (loader->origin_line && loader->zone_line)
        dt_config_fault(&loader->config, loader->zone_line,
                        "origin is set too, on line %u; keep one of them", loader->origin_line);
    spec->placement = loader->origin_line ? dt_placement_origin(loader->origin, ground->south_west)
                                          : ground->placement;
    spec->epsg = loader->origin_line || loader->zone_line ? 0 : ground->epsg;
    if (loader->has_geoid_offset)
        spec->placement.geoid_offset_m = loader->geoid_offset_m;
}

/* Gives `ground` the position of the whole database. Returns whether that is known. */
static bool load_ground(spec_loader *loader, dtdb_layer *layer, dtdb_raster *ground)
{
    dt_rect *extent = &loader->spec->extent;
    bool stated = read_extent(loader, extent);
    dtdb_raster frame = {.columns = 2,
                         .rows = 2,
                         .south_west = {extent->x0, extent->y0},
                         .spacing_x = extent->x1 - extent->x0,
                         .spacing_y = extent->y1 - extent->y0};
    dtdb_raster base = {0};
    load_base(loader, &loader->elevation, stated ? &frame : NULL, &base);
    *layer = layer_of(&loader->elevation, &base);
    *ground = base.posts ? base : frame;
    if (!stated)
        *extent = dtdb_raster_extent(ground);

    if (dt_placement_is_set(&loader->zone)) {
        if (dt_placement_is_set(&ground->placement) &&
            !dtdb_placements_equal(&ground->placement, &loader->zone))
            dt_warn(loader->config.observer,
                    "%s:%u: utm_zone overrules the elevation file's own place on the globe",
                    loader->config.path, loader->zone_line);
        ground->placement = loader->zone;
    }
    return stated || base.posts;
}

static void load_walls(spec_loader *loader)
{
    char path[DT_PATH_BYTES];
    dt_solid *walls = NULL;
    dt_error fault;
    if (dt_path_beside(path, loader->config.path, loader->structures, &fault) != DT_OK ||
        dt_walls_read(path, loader->spec, loader->config.observer, &walls,
                      &loader->spec->wall_count, &fault) != DT_OK)
        dt_config_fault(&loader->config, loader->structures_line, "%s", fault.message);
    loader->spec->walls = walls;
}

static dt_status load_layers(spec_loader *loader, dt_error *error)
{
    dtdb_layer *layers = calloc(loader->count + 1, sizeof *layers);
    if (!layers)
        return dt_fail_memory(error);
    loader->spec->layers = layers;
    loader->spec->layer_count = (uint32_t)loader->count + 1;
    check_count(loader);

    dtdb_raster ground;
    bool grounded = load_ground(loader, &layers[DTDB_ELEVATION], &ground);
    place(loader, &ground);
    if (!dt_placement_is_set(&ground.placement))
        ground.placement = loader->spec->placement;

    for (size_t i = 0; i < loader->count; i++) {
        attribute *it = &loader->attributes[i];
        check_attribute(loader, it);
        if (!it->lines[DETAIL])
            it->detail_spacing_m = loader->elevation.detail_spacing_m;
        dtdb_raster base = {0};
        load_base(loader, it, grounded ? &ground : NULL, &base);
        if (loader->config.faults == 0)
            layers[it->key] = layer_of(it, &base);
        else
            dtdb_raster_free(&base);
    }

    size_t bytes;
    dt_error fault;
    if (loader->config.faults == 0 && dtdb_spec_size(loader->spec, &bytes, &fault) != DT_OK)
        dt_config_fault(&loader->config, 0, "%s", fault.message);
    if (loader->config.faults == 0 && loader->structures_line)
        load_walls(loader);
    return dt_config_verdict(&loader->config, error);
}

dt_status dtdb_spec_load(const char *path, const dt_observer *observer, dtdb_spec **spec,
                         dt_error *error)
{
    *spec = NULL;
    spec_loader loader = {
        .config = {.path = path, .heading = "DTDB_CONFIG_FILE", .observer = observer},
        .spec = malloc(sizeof *loader.spec),
        .elevation.name = "elevation"};
    if (!loader.spec)
        return dt_fail_memory(error);
    *loader.spec = dtdb_spec_default();
    dt_status status = read_settings(&loader, error);
    if (status == DT_OK)
        status = load_layers(&loader, error);
    free(loader.attributes);
    if (status == DT_OK)
        *spec = loader.spec;
    else
        dtdb_spec_free(loader.spec);
    return status;
}

void dtdb_spec_free(dtdb_spec *spec)
{
    if (!spec)
        return;
    for (uint32_t i = 0; i < spec->layer_count; i++)
        free((void *)spec->layers[i].posts);
    free((void *)spec->layers);
    free((void *)spec->walls);
    free(spec);
}
