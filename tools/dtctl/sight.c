/* dtctl sight. */
#include "commands.h"
#include "site_layer.h"

#include "util/rect.h"
#include "util/text.h"

#include <dt/solid.h>

#include <stdio.h>

static const char *blocker_of(const dtdb *ground, uint64_t key)
{
    dt_holed_solid blocker;
    if (dt_solid_get(ground, key, &blocker) != DT_OK)
        return "";
    return blocker.solid.use == DT_SOLID_WALL ? ", by a wall" : ", by a bridge";
}

static dt_status print_sight(const site_layer *layer, const dtdb_sight_line *line, dt_error *error)
{
    const dtdb *ground = layer->ground;
    dtdb_sight_result result;
    dt_status status = dtdb_sight(ground, line, &result, error);
    if (status == DT_OUTSIDE)
        site_layer_warn_outside(layer, dt_rect_holds(dtdb_describe(ground)->extent, line->from)
                                           ? line->to
                                           : line->from);
    else
        DT_TRY(status);
    if (result.blocked)
        printf("blocked at %.3f %.3f %.3f, %.3f m along%s\n", result.at.x, result.at.y, result.z,
               result.distance_m, blocker_of(ground, result.solid));
    else
        puts("clear");
    return DT_OK;
}

int command_sight(int argc, char **argv)
{
    dt_when time = {0};
    const dt_field options[] = {DT_TIME_OPTION(&time), {0}};
    const dt_usage usage = {
        "dtctl sight",
        "DIR X,Y,H X,Y,H",
        "Prints \"clear\", or \"blocked\" and where. H is the height above ground.",
        .options = options,
        .min_operands = 3,
        .max_operands = 3};
    dt_options_parse(&usage, argc, argv);
    double ends[2][3];
    for (int i = 0; i < 2; i++)
        if (!dt_parse_reals(argv[1 + i], ends[i], 3))
            dt_options_refuse(&usage, "\"%s\" is not X,Y,H", argv[1 + i]);
    const dtdb_sight_line line = {
        {ends[0][0], ends[0][1]}, {ends[1][0], ends[1][1]}, ends[0][2], ends[1][2]};

    site_layer layer;
    dt_error error;
    dt_status status = site_layer_open_at(argv[0], NULL, time, &layer, &error);
    if (status == DT_OK)
        status = print_sight(&layer, &line, &error);
    site_layer_close(&layer);
    return exit_status(status, &error);
}
