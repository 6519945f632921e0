/* dtctl export. */
#include "export.h"

#include "commands.h"
#include "site_layer.h"

#include "util/raster_options.h"
#include "util/rect.h"
#include "util/text.h"

#define MOST_FLAT_POSTS 2048 /* along a side, unless --spacing asks for more */

static const char *soil_name(const void *soils, int number)
{
    return dt_soils_get(soils, (float)number)->name;
}

/* Level ground has no posts of its own. It gets one a metre, and water one a cell, or as near as is
 * sensible. */
static double spacing_without_base(const dtdb_spec *spec, const dtdb_sampling *sampling)
{
    const dtdb_layer *layer = &spec->layers[sampling->layer];
    dt_rect asked = sampling->rect;
    bool whole = asked.x0 == asked.x1 && asked.y0 == asked.y1;
    dt_rect rect = whole ? spec->extent : dt_rect_intersection(asked, spec->extent);
    double spacing_m = site_layer_is_water(layer->name) ? layer->detail_spacing_m : 1;
    while (fmax(rect.x1 - rect.x0, rect.y1 - rect.y0) / spacing_m > MOST_FLAT_POSTS)
        spacing_m *= 2;
    while (spacing_m > 1e-3 && fmin(rect.x1 - rect.x0, rect.y1 - rect.y0) < spacing_m)
        spacing_m /= 2;
    return spacing_m;
}

dt_status export_file(const dtdb *ground, const dtdb_sampling *sampling, dtdb_export style,
                      const char *path, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    const dtdb_layer *layer = &spec->layers[sampling->layer];
    dtdb_sampling filled = *sampling;
    filled.rounded = dtdb_export_is_picture(path, &style);
    if (filled.spacing_m == 0 && !layer->posts && !spec->layers[DTDB_ELEVATION].posts)
        filled.spacing_m = spacing_without_base(spec, sampling);
    char title[DTDB_NAME_BYTES + 24];
    bool in_metres = sampling->layer == DTDB_ELEVATION || dt_name_equal(layer->name, "loose");
    snprintf(title, sizeof title, "%s%s%s", sampling->part == DTDB_CHANGE ? "change in " : "",
             layer->name,
             in_metres                                   ? " (m)"
             : dt_name_equal(layer->name, "temperature") ? " (K)"
             : site_layer_is_water(layer->name)          ? " (m/s)"
                                                         : "");
    style.title = title;
    style.content = dtdb_sampling_content(ground, sampling);
    if (site_layer_is_water(layer->name))
        style.content = sampling->layer == DT_WATER_DEPTH ? DTDB_DEPTHS : DTDB_DIFFERENCES;

    dtdb_raster raster;
    dt_status status = dtdb_raster_sample(ground, &filled, dt_log_observer(), &raster, error);
    if (status == DT_OK)
        status = dtdb_raster_write(&raster, path, &style, dt_log_observer(), error);
    dtdb_raster_free(&raster);
    return status;
}

/* It logs on even for --follow, so that a wrong site or layer is told at once. */
static dt_status export_layer(export_request *request, const char *path, dt_error *error)
{
    site_layer layer;
    dt_status status =
        site_layer_open_at(request->site, request->layer_name, request->time, &layer, error);
    request->sampling.layer = layer.id;
    request->style.class_context = layer.soils;
    bool of_ground = layer.id == DTDB_ELEVATION && !site_layer_is_water(request->layer_name) &&
                     request->sampling.part == DTDB_VALUE;
    request->style.solids = of_ground && path && !request->no_solids ? layer.ground : NULL;
    request->style.class_name = layer.soils ? soil_name : NULL;
    if (status == DT_OK && path)
        status = export_file(layer.ground, &request->sampling, request->style, path, error);
    if (request->follow) {
        dt_terrain_log_off(layer.terrain);
        layer.terrain = NULL;
    }
    if (status == DT_OK && !path)
        status = export_patches(request, layer.ground, error);
    site_layer_close(&layer);
    return status;
}

int command_export(int argc, char **argv)
{
    export_request request = {0};
    bool change = false;
    const dt_field options[] = {
        LAYER_OPTION(&request.layer_name, "elevation"),
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "this part alone", .parse = dt_parse_rect,
         .context = &request.sampling.rect},
        {"spacing", .argument = "M",
         .help = "between posts (the base's; for patches, the detail's)",
         .real = &request.sampling.spacing_m, .min = 1e-4, .max = 1e6},
        {"change", .help = "write the difference from the base", .flag = &change},
        {"no-solids", .help = "leave walls and bridges out of a mesh", .flag = &request.no_solids},
        {"patches", .argument = "FOLDER", .help = "in place of OUT: a file for each changed area",
         .text = &request.folder},
        {"format", .argument = "ENDING", .help = "of the patches, such as asc or glb (tif)",
         .text = &request.ending},
        {"follow", .help = "keep the patches current, until interrupted", .flag = &request.follow},
        DT_TIME_OPTION(&request.time),
        DT_EXPORT_OPTIONS(&request.style),
        {0},
    };
    const dt_usage usage = {
        "dtctl export",
        "DIR [OUT]",
        "Writes the ground, in the format of OUT's ending.",
        "A small crater falls between the base's posts: give a finer --spacing, "
        "or use --patches.",
        options,
        1,
        2};
    int operands = dt_options_parse(&usage, argc, argv);
    if ((operands == 2) == (request.folder != NULL))
        dt_options_refuse(&usage, "it needs either OUT or --patches");
    if (!request.folder && (request.follow || request.ending))
        dt_options_refuse(&usage, "--follow and --format go with --patches");
    if (request.follow && request.time.form)
        dt_options_refuse(&usage, "the past stands still, so --follow does not go with --time");
    request.site = argv[0];
    request.sampling.part = change ? DTDB_CHANGE : DTDB_VALUE;
    request.ending = !request.ending ? "tif" : request.ending + (request.ending[0] == '.');
    if (strchr(request.ending, '/'))
        dt_options_refuse(&usage, "--format: \"%s\" is not an ending", request.ending);

    char a_patch[64];
    snprintf(a_patch, sizeof a_patch, "patch.%s", request.ending);
    dt_error error;
    if (dtdb_export_check_path(request.folder ? a_patch : argv[1], &error) != DT_OK)
        dt_options_refuse(&usage, "%s", error.message);
    return exit_status(export_layer(&request, argv[1], &error), &error);
}
