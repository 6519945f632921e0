/* dtdb burn: GeoJSON roads and areas into a layer. */
#include "commands.h"
#include "terrain.h"

#include "util/geojson.h"
#include "util/log.h"
#include "util/raster_options.h"
#include "util/text.h"

#include <dt/analysis.h>
#include <dt/soil.h>

#include <math.h>

typedef struct burning {
    const char *property;
    double value; /* NaN if none was given */
    double width_m;
    const dt_soils *soils;
    dtdb_raster raster;
} burning;

/* A number, or the name of a class of soil. */
static dt_status value_named(const dt_soils *soils, const char *text, double *value,
                             dt_error *error)
{
    const dt_soil *soil;
    if (dt_parse_real(text, value))
        return DT_OK;
    DT_TRY(dt_soils_find(soils, text, &soil, error));
    *value = soil->number;
    return DT_OK;
}

static dt_status value_of(const burning *b, const dt_shape *shape, double *value, dt_error *error)
{
    const dt_json *property = b->property ? dt_shape_property(shape, b->property) : NULL;
    *value = b->value;
    if (property && property->kind == DT_JSON_TEXT)
        DT_TRY(value_named(b->soils, property->text, value, error));
    else if (property)
        DT_TRY(dt_shape_number(shape, b->property, value, error));
    if (isnan(*value))
        return dt_fail(error, DT_INVALID,
                       "it has no \"%s\"; name another --property, or give a --value", b->property);
    if (fabs(*value) > 1e30)
        return dt_fail(error, DT_INVALID, "the value %g is out of range", *value);
    return DT_OK;
}

static dt_status burn_shape(burning *b, const dt_shape *shape, uint64_t *posts, dt_error *error)
{
    double value, width_m = b->width_m;
    DT_TRY(value_of(b, shape, &value, error));
    if (shape->kind == DT_SHAPE_AREA)
        return dtdb_burn_area(&b->raster, shape->points, shape->ring_sizes, shape->ring_count,
                              (float)value, posts, error);
    DT_TRY(dt_shape_number(shape, "width", &width_m, error));
    if (width_m < 0 || width_m > 1e6)
        return dt_fail(error, DT_INVALID, "its width, %g m, is out of range", width_m);
    *posts = dtdb_burn_line(&b->raster, shape->points, shape->ring_sizes[0], width_m, (float)value);
    return DT_OK;
}

static dt_status burn_shapes(burning *b, const dt_geojson *file, dt_error *error)
{
    size_t missed = 0;
    for (size_t i = 0; i < file->shape_count; i++) {
        uint64_t posts;
        dt_status status = burn_shape(b, &file->shapes[i], &posts, error);
        if (status != DT_OK)
            return dt_shape_blame(file, &file->shapes[i], status, error);
        missed += posts == 0;
        dt_progress(dt_log_observer(), "burning", (double)(i + 1) / (double)file->shape_count);
    }
    if (missed == file->shape_count)
        return dt_fail(error, DT_INVALID, "%s: no shape of it covers a post", file->path);
    if (missed > 0)
        dt_log("%s: %zu of its %zu shapes lie outside, or between the posts", file->path, missed,
               file->shape_count);
    return DT_OK;
}

static dt_status burn_file(burning *b, const char *path, dt_error *error)
{
    dt_geojson file;
    DT_TRY(dt_geojson_read(&file, path, dtdb_raster_extent(&b->raster), &b->raster.placement,
                           dt_log_observer(), error));
    dt_status status = burn_shapes(b, &file, error);
    dt_geojson_free(&file);
    return status;
}

static void take_value(const dt_usage *usage, const burning *b, const char *option,
                       const char *text, double *value)
{
    dt_error error;
    if (text && value_named(b->soils, text, value, &error) != DT_OK)
        dt_options_refuse(usage, "--%s: %s", option, error.message);
    if (text && fabs(*value) > 1e30)
        dt_options_refuse(usage, "--%s: %s is out of range", option, text);
}

int command_burn(int argc, char **argv)
{
    burning b = {.value = NAN, .width_m = 4};
    dtdb_import import = {.content = DTDB_CLASSES};
    dtdb_export export = {.content = DTDB_CLASSES};
    const char *value = NULL, *background = NULL, *layer = NULL;
    const dt_field options[] = {
        {"value", .argument = "V", .help = "burn this number, or this class of soil, such as GW",
         .text = &value},
        {"property", .argument = "NAME", .help = "burn each feature's own; --value is for the rest",
         .text = &b.property},
        {"width", .argument = "M", .help = "of a line with no \"width\" property (4)",
         .real = &b.width_m, .min = 0, .max = 1e6},
        {"background", .argument = "V", .help = "start from this everywhere, on the terrain's grid",
         .text = &background},
        {"layer", .argument = "NAME", .help = "start from this layer of a configuration or a site",
         .text = &layer},
        DT_IMPORT_OPTIONS(&import),
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb burn",
        .operands = "TERRAIN SHAPES.geojson... OUT",
        .summary = "Burns roads and areas into a layer. Later shapes cover earlier ones.",
        .details = TERRAIN_HELP,
        .options = options,
        .min_operands = 3,
        .max_operands = DT_ANY_NUMBER};
    size_t inputs = (size_t)dt_options_parse(&usage, argc, argv) - 1;
    check_output(&usage, argv[inputs], argv, inputs);
    if (!value && !b.property)
        dt_options_refuse(&usage, "say what to burn, with --value or --property");

    dt_error error;
    static dt_soils *soils; /* static, as a wrong call exits while it is held */
    if (dt_soils_load(NULL, dt_log_observer(), &soils, &error) != DT_OK)
        return dt_log_failure(&error);
    b.soils = soils;
    double start = 0;
    take_value(&usage, &b, "value", value, &b.value);
    take_value(&usage, &b, "background", background, &start);

    dt_status status = terrain_posts(argv[0], &import, layer, &b.raster, &error);
    for (size_t i = 0; background && i < (size_t)b.raster.columns * b.raster.rows; i++)
        b.raster.posts[i] = (float)start;
    for (size_t i = 1; i < inputs && status == DT_OK; i++)
        status = burn_file(&b, argv[i], &error);
    dt_soils_free(soils);
    return finish_with(status, &b.raster, argv[inputs], &export, &error);
}
