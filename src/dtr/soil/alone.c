#include "dtr/soil/alone.h"

#include "util/error.h"

#include <dt/raster.h>
#include <dt/slump.h>

#include <math.h>
#include <stdlib.h>

static int32_t units_over(float height_m, double datum_m)
{
    return (int32_t)lround((height_m - datum_m) / DTDB_UNIT);
}

/* Offsets are added to the file's own numbers, so a post that did not move keeps its bits. */
static dt_status settle(dtdb_raster *terrain, const dt_soil *soil, dt_error *error)
{
    dtdb_statistics range = dtdb_raster_statistics(terrain);
    double datum_m = round((range.min + range.max) / 2);
    if (!(range.max - range.min < 2 * DT_SLUMP_MAX_UNITS * DTDB_UNIT - 2))
        return dt_fail(error, DT_INVALID,
                       "the heights run from %g to %g, and may span 16 km at the most; if one is a "
                       "marker for voids, use `dtdb convert --nodata` first",
                       range.min, range.max);
    size_t posts = (size_t)terrain->columns * terrain->rows;
    int32_t *heights = malloc(posts * sizeof *heights);
    if (!heights)
        return dt_fail_memory(error);
    for (size_t i = 0; i < posts; i++)
        heights[i] = units_over(terrain->posts[i], datum_m);

    dt_strength strength = dt_strength_from_soil(soil);
    const dt_slump_grid grid = {terrain->columns,   terrain->rows, terrain->spacing_x,
                                terrain->spacing_y, heights,       .soils = &strength};
    dtdb_window everywhere = {0, 0, grid.columns, grid.rows};
    dt_status status = dt_slump_step(&grid, INFINITY, &everywhere, error);
    for (size_t i = 0; i < posts; i++) {
        int32_t lift = heights[i] - units_over(terrain->posts[i], datum_m);
        terrain->posts[i] = (float)(terrain->posts[i] + lift * DTDB_UNIT);
    }
    free(heights);
    return status;
}

dt_status dt_slump_file(const char *from, const char *to, const dt_soil *soil,
                        const dt_observer *observer, dt_error *error)
{
    DT_TRY(dtdb_export_check_path(to, error));
    dtdb_raster terrain;
    DT_TRY(dtdb_raster_import(&from, 1, NULL, observer, &terrain, error));
    dt_status status = settle(&terrain, soil, error);
    if (status == DT_OK)
        status = dtdb_raster_write(&terrain, to, NULL, observer, error);
    else
        dt_error_prefix(error, "%s: ", from);
    dtdb_raster_free(&terrain);
    return status;
}
