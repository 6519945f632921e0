/* dtdb viewshed: what is seen from a point. */
#include "commands.h"
#include "terrain.h"

#include "util/log.h"
#include "util/raster_options.h"

#include <dt/analysis.h>

static const char *class_name(const void *context, int number)
{
    (void)context;
    return number ? "seen" : "hidden";
}

int command_viewshed(int argc, char **argv)
{
    dtdb_import import = {0};
    dtdb_export export = {.content = DTDB_CLASSES, .title = "viewshed", .class_name = class_name};
    dtdb_viewpoint viewpoint = {0};
    double at[3], refraction = 1.0 / 7;
    bool curved = false, refracted = false;
    const dt_field options[] = {
        {"at", .argument = "X,Y,H", .help = "the eye, H metres above the ground", .real = at,
         .count = 3, .required = true},
        {"target", .argument = "M", .help = "the height of what is looked for (0)",
         .real = &viewpoint.target_height_m, .min = 0, .max = 1e6},
        {"radius", .argument = "M", .help = "look no further than this", .real = &viewpoint.range_m,
         .min = 1e-3, .max = 1e8},
        {"curvature", .help = "allow for the Earth's curvature", .flag = &curved},
        {"refraction", .argument = "K", .help = "the share of it that the air undoes (1/7)",
         .real = &refraction, .min = -10, .max = 10, .given = &refracted},
        {"bare", .help = "draw one pixel a post, with no scale bar or legend",
         .flag = &export.bare},
        DT_IMPORT_OPTIONS(&import),
        {0},
    };
    const dt_usage usage = {
        .name = "dtdb viewshed",
        .operands = "TERRAIN OUT",
        .summary =
            "Writes 1 for each post that is seen from a point, and 0 for each that is hidden.",
        .details = TERRAIN_HELP,
        .options = options,
        .min_operands = 2,
        .max_operands = 2};
    dt_options_parse(&usage, argc, argv);
    check_output(&usage, argv[1], argv, 1);
    viewpoint.at = (dt_point){at[0], at[1]};
    viewpoint.height_m = at[2];
    viewpoint.curvature = curved || refracted ? 1 - refraction : 0;

    dt_error error;
    dtdb_raster raster;
    terrain t;
    dt_status status = terrain_open_posts(&t, argv[0], &import, NULL, &raster, &error);
    viewpoint.solids = t.db;
    if (status == DT_OK)
        status = dtdb_viewshed(&raster, &viewpoint, dt_log_observer(), &error);
    terrain_close(&t);
    return finish_with(status, &raster, argv[1], &export, &error);
}
