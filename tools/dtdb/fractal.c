/* dtdb fractal: the report's fractal resampler (chapter 18), and terrain from nothing. */
#include "commands.h"
#include "terrain.h"

#include "util/log.h"
#include "util/raster_options.h"
#include "util/text.h"

#include <dt/analysis.h>

#include <math.h>

/* Sigma, for each metre between the posts that the first level starts from. */
#define REFINING_ROUGHNESS 0.02
#define CREATING_ROUGHNESS 0.04

static dt_status refine(const char *path, const dtdb_import *import, const char *layer,
                        dtdb_fractal fractal, dtdb_raster *fine, dt_error *error)
{
    dtdb_raster coarse;
    DT_TRY(terrain_posts(path, import, layer, &coarse, error));
    fractal.levels = fractal.levels ? fractal.levels : 2;
    if (isnan(fractal.sigma_m))
        fractal.sigma_m = REFINING_ROUGHNESS * fmin(coarse.spacing_x, coarse.spacing_y);
    dt_status status = dtdb_fractal_refine(&coarse, &fractal, dt_log_observer(), fine, error);
    dtdb_raster_free(&coarse);
    return status;
}

static dt_status create(dt_point size, const dtdb_import *import, dtdb_fractal fractal,
                        dtdb_raster *raster, dt_error *error)
{
    double spacing = import->spacing_m > 0 ? import->spacing_m : fmax(size.x, size.y) / 1000;
    double columns = fmax(round(size.x / spacing), 1), rows = fmax(round(size.y / spacing), 1);
    if (fractal.levels == 0) /* a few large hills across it */
        fractal.levels = (unsigned)fmin(fmax(round(log2(fmax(columns, rows))) - 2, 1), 20);
    if (isnan(fractal.sigma_m))
        fractal.sigma_m = CREATING_ROUGHNESS * spacing * exp2(fractal.levels);
    DT_TRY(dtdb_fractal_create(
        (dt_rect){0, 0, size.x, size.y}, (uint32_t)fmin(columns + 1, UINT32_MAX),
        (uint32_t)fmin(rows + 1, UINT32_MAX), &fractal, dt_log_observer(), raster, error));
    if (import->has_origin)
        raster->placement = dt_placement_origin(import->origin, raster->south_west);
    for (size_t i = 0; i < (size_t)raster->columns * raster->rows; i++)
        raster->posts[i] += (float)import->z_offset;
    return DT_OK;
}

int command_fractal(int argc, char **argv)
{
    dtdb_fractal fractal = {.sigma_m = NAN, .hurst = 0.9};
    dtdb_import import = {0};
    dtdb_export export = {0};
    dt_point size = {1000, 1000};
    int levels = 0, seed = 1;
    bool has_size = false;
    const char *layer = NULL;
    const dt_field options[] = {
        {"levels", .argument = "N", .help = "halve the spacing this many times (2)",
         .integer = &levels, .min = 1, .max = 20},
        {"sigma", .argument = "M", .help = "the first level's standard deviation",
         .real = &fractal.sigma_m, .min = 0, .max = 1e6},
        {"hurst", "H", "H", "from 0, rough, to 1, smooth (0.9)", .real = &fractal.hurst, .min = 0,
         .max = 1},
        {"seed", .argument = "N", .help = "the same seed gives the same terrain (1)",
         .integer = &seed},
        {"size", .argument = "WxH", .help = "with no TERRAIN: metres (1000x1000)",
         .parse = dt_parse_size, .context = &size, .given = &has_size},
        {"layer", .argument = "NAME", .help = "of a configuration or a site, by name or key",
         .text = &layer},
        DT_IMPORT_OPTIONS(&import),
        DT_EXPORT_OPTIONS(&export),
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb fractal",
        .operands = "[TERRAIN] OUT",
        .summary =
            "Adds fractal detail between a terrain's posts, or makes a terrain from nothing.",
        .details =
            TERRAIN_HELP " With none, --spacing, --origin and --z-offset describe the new one.",
        .options = options,
        .min_operands = 1,
        .max_operands = 2};
    size_t inputs = (size_t)dt_options_parse(&usage, argc, argv) - 1;
    check_output(&usage, argv[inputs], argv, inputs);
    if (inputs > 0 && has_size)
        dt_options_refuse(&usage, "--size is for a terrain from nothing; crop one with --rect");
    dtdb_import unused = import; /* by a terrain from nothing */
    unused.z_offset = 0;
    if (inputs == 0 &&
        (layer || import.crop.x1 != import.crop.x0 || dt_import_describes_files(&unused)))
        dt_options_refuse(&usage, "that option needs a TERRAIN; a new one takes --size, --spacing, "
                                  "--origin and --z-offset");
    fractal.levels = (unsigned)levels;
    fractal.seed = (uint64_t)seed;

    dt_error error;
    dtdb_raster raster = {0};
    dt_status status = inputs > 0 ? refine(argv[0], &import, layer, fractal, &raster, &error)
                                  : create(size, &import, fractal, &raster, &error);
    return finish_with(status, &raster, argv[inputs], &export, &error);
}
