/* dtctl edit. */
#include "commands.h"
#include "site_layer.h"

#include "util/layers.h"
#include "util/raster_options.h"
#include "util/rect.h"
#include "util/text.h"

#include <float.h>

#define ATTEMPTS 3

typedef struct edit {
    const char *site, *layer_name;
    const char *value; /* NULL for DTDB_REVERT */
    dtdb_operation operation;
    dt_rect rect;
    dt_write write; /* kept from one attempt to the next, so that the edit applies once */
} edit;

static dt_status read_value(const edit *e, const site_layer *layer, float *value, dt_error *error)
{
    double number = 0;
    bool is_number = !e->value || dt_parse_real(e->value, &number);
    if (!layer->soils || !e->value) {
        if (!is_number || fabs(number) > FLT_MAX)
            return dt_fail(error, DT_INVALID, "\"%s\" is not a number that a layer can hold",
                           e->value);
        *value = (float)number;
        return DT_OK;
    }
    if (e->operation == DTDB_ADD)
        return dt_fail(error, DT_INVALID, "classes of soil do not add up; use --set");
    bool is_class = is_number && number >= 0 && number <= DT_SOIL_MAX_NUMBER &&
                    (number == 0 || dt_soils_get(layer->soils, (float)number)->number == number);
    const dt_soil *soil;
    if (!is_class)
        DT_TRY(dt_soils_find(layer->soils, e->value, &soil, error));
    *value = is_class ? (float)number : (float)soil->number;
    return DT_OK;
}

static dt_status apply(edit *e, const site_layer *layer, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(layer->ground);
    char extent[RECT_TEXT_BYTES];
    if (!dt_rects_meet(e->rect, spec->extent))
        return dt_fail(error, DT_INVALID, "the rectangle is outside the terrain (%s)",
                       format_rect(extent, spec->extent));
    dtdb_patch patch = {.layer = layer->id,
                        .operation = e->operation,
                        .window = dtdb_window_within(layer->ground, layer->id, e->rect)};
    if (patch.window.columns == 0 || patch.window.rows == 0)
        return dt_fail(error, DT_INVALID,
                       "the rectangle holds no detail post; they are %g m apart, so widen it",
                       spec->layers[layer->id].detail_spacing_m);
    DT_TRY(read_value(e, layer, &patch.constant, error));
    return dt_terrain_write(layer->terrain, &(dtdb_update){.patches = &patch, .patch_count = 1},
                            &e->write, error);
}

static dt_status apply_once(edit *e, dt_error *error)
{
    dt_status status = DT_GONE;
    for (int attempt = 0; attempt < ATTEMPTS && status == DT_GONE; attempt++) {
        site_layer layer;
        status = site_layer_open(e->site, e->layer_name, &layer, error);
        if (status == DT_OK)
            status = apply(e, &layer, error);
        site_layer_close(&layer);
        if (e->write.request_id == 0)
            return status; /* nothing was sent */
    }
    if (status == DT_GONE || status == DT_TIMEOUT)
        dt_error_prefix(error, "the edit may or may not have been made: ");
    return status;
}

int command_edit(int argc, char **argv)
{
    edit e = {.write.cause = "dtctl edit"};
    const char *add = NULL, *set = NULL;
    bool revert = false;
    const dt_field options[] = {
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "the detail posts to change, edges included",
         .parse = dt_parse_rect, .context = &e.rect, .required = true},
        {"add", .argument = "V", .help = "add this to each", .text = &add},
        {"set", .argument = "V", .help = "make each this; for soil, a class such as CL",
         .text = &set},
        {"revert", .help = "take each back to the base", .flag = &revert},
        LAYER_OPTION(&e.layer_name, "elevation"),
        {0},
    };
    const dt_usage usage = {"dtctl edit",
                            "DIR",
                            "Changes the ground in a rectangle, and returns once that can be read.",
                            NULL,
                            options,
                            1,
                            1};
    dt_options_parse(&usage, argc, argv);
    if ((add != NULL) + (set != NULL) + revert != 1)
        dt_options_refuse(&usage, "it needs one of --add, --set and --revert");
    if (site_layer_is_water(e.layer_name))
        dt_options_refuse(&usage,
                          "only fluidDTR writes the water; `dtctl water` adds and takes it");
    e.site = argv[0];
    e.value = add ? add : set;
    e.operation = add ? DTDB_ADD : set ? DTDB_SET : DTDB_REVERT;
    double number;
    bool of_soil = e.layer_name && dt_names_soil_layer(e.layer_name);
    if (e.value && !of_soil && !dt_parse_real(e.value, &number))
        dt_options_refuse(&usage, "--%s: \"%s\" is not a number", add ? "add" : "set", e.value);

    dt_error error;
    return exit_status(apply_once(&e, &error), &error);
}
