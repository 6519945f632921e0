/* dtctl temperature. */
#include "commands.h"
#include "site.h"

#include "util/layers.h"
#include "util/text.h"

#include <dt/heat.h>

/* A layer that the database lacks reads 0. */
static dt_status read_layer(const dtdb *ground, dtdb_layer_id layer, dtdb_part part, dt_point at,
                            float *value, dt_error *error)
{
    dtdb_output output = {layer, part, .z = value};
    *value = 0;
    if (layer == DT_NO_LAYER)
        return DT_OK;
    dt_status status = dtdb_query(ground, &(dtdb_area){{at, at, at, at}, 1, 1}, &output, 1, error);
    char extent[RECT_TEXT_BYTES];
    if (status == DT_OUTSIDE)
        dt_error_set(error, "%.10g, %.10g is outside the terrain (%s)", at.x, at.y,
                     format_rect(extent, dtdb_describe(ground)->extent));
    return status;
}

static dt_status print_temperature(const char *site, const dtdb *ground, dt_point at,
                                   dt_error *error)
{
    float soil, excess_k;
    DT_TRY(read_layer(ground, dt_soil_layer(ground), DTDB_VALUE, at, &soil, error));
    DT_TRY(read_layer(ground, dt_temperature_layer(ground), DTDB_CHANGE, at, &excess_k, error));
    dt_soils *soils;
    DT_TRY(site_soils(site, &soils, error));
    printf("%.2f\n",
           dt_ambient_surface_c(dt_ambient_get(ground), dt_soils_get(soils, soil)) + excess_k);
    dt_soils_free(soils);
    return DT_OK;
}

int command_temperature(int argc, char **argv)
{
    const dt_usage usage = {"dtctl temperature", "DIR X Y",
                            "Prints the surface's temperature at a point, in degrees Celsius.",
                            .min_operands = 2, .max_operands = 3};
    int operands = dt_options_parse(&usage, argc, argv);
    dt_point at = point_of_operands(&usage, argv + 1, operands - 1);

    dt_terrain *terrain = NULL;
    dt_error error;
    dt_status status = site_terrain(argv[0], &terrain, &error);
    if (status == DT_OK)
        status = print_temperature(argv[0], dt_terrain_ground(terrain), at, &error);
    dt_terrain_log_off(terrain);
    return exit_status(status, &error);
}
