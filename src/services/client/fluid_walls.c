/* Water moves between the centres of cells that share a side. Wherever a wall's centre line crosses
 * such a link, the nearer of the two cells is the wall's. So a wall holds water however thin it is
 * and whichever way it runs, and a building's corners do not leak. */
#include "services/client/fluid_walls.h"

#include "util/error.h"
#include "util/rect.h"

#include <dt/fluid.h>
#include <dt/solid.h>

#define SEAM_M 1e-6
#define PROBES 8 /* steps along the stretch of wall that one cell stands for */

typedef struct bed {
    dtdb_window cells;
    dt_point first; /* the centre of the first cell */
    double spacing_m;
    float *values;
} bed;

/* Where water gets past this slice: the top of its lowest span, if that stands on the ground. */
static double sill_at(const dt_holed_solid *holed, double along_m)
{
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    bool stands = dt_solid_spans(holed, along_m, spans) > 0 &&
                  spans[0].bottom_z <= dt_solid_slice(&holed->solid, along_m).bottom_z + SEAM_M;
    return stands ? spans[0].top_z : -INFINITY;
}

static double lowest_sill(const dt_holed_solid *holed, double along_m, double half_m)
{
    double length_m = dt_solid_length_m(&holed->solid), sill_z = INFINITY;
    double from_m = fmax(0, fmin(length_m, along_m - half_m + SEAM_M));
    double to_m = fmax(0, fmin(length_m, along_m + half_m - SEAM_M));
    int steps = holed->hole_count > 0 ? PROBES : 1;
    for (int i = 0; i <= steps; i++)
        sill_z = fmin(sill_z, sill_at(holed, from_m + (to_m - from_m) * i / steps));
    for (const dt_hole *hole = holed->holes; hole < holed->holes + holed->hole_count; hole++)
        if (hole->along_m > from_m && hole->along_m < to_m)
            sill_z = fmin(sill_z, sill_at(holed, hole->along_m));
    return sill_z;
}

static bool raise_wall(void *context, const dt_holed_solid *holed)
{
    const bed *b = context;
    const dt_solid *wall = &holed->solid;
    if (wall->use != DT_SOLID_WALL)
        return true;
    double length_m = dt_solid_length_m(wall), scale = b->spacing_m / 2 / length_m;
    double east_m = fabs(wall->ends[1].at.x - wall->ends[0].at.x) * scale;
    double north_m = fabs(wall->ends[1].at.y - wall->ends[0].at.y) * scale;
    double across_m = fmax(wall->width_m / 2, fmax(east_m, north_m)) + SEAM_M;
    double beyond_m = fmax(east_m, north_m) + SEAM_M;
    dt_rect near = dt_rect_grown(dt_solid_box(wall), b->spacing_m);
    for (uint32_t row = 0; row < b->cells.rows; row++)
        for (uint32_t column = 0; column < b->cells.columns; column++) {
            dt_point at = {b->first.x + column * b->spacing_m, b->first.y + row * b->spacing_m};
            if (!dt_rect_holds(near, at))
                continue;
            dt_point local = dt_solid_to_local(wall, at);
            if (fabs(local.y) > across_m || local.x < -beyond_m || local.x > length_m + beyond_m)
                continue;
            float *value = &b->values[(size_t)row * b->cells.columns + column];
            *value = fmaxf(*value, (float)lowest_sill(holed, local.x, east_m + north_m));
        }
    return true;
}

dt_status dt_fluid_raise_walls(const dtdb *water, const dtdb *ground, dtdb_window cells,
                               float *bed_m, dt_error *error)
{
    dt_rect rect = dtdb_window_rect(water, DT_WATER_DEPTH, cells);
    bed b = {
        cells, {rect.x0, rect.y0}, dtdb_describe(water)->layers[DT_WATER_DEPTH].detail_spacing_m};
    b.values = bed_m;
    dt_status status = dt_solids_near(ground, dt_rect_grown(rect, b.spacing_m), raise_wall, &b);
    return status == DT_OK ? DT_OK : dt_fail_to_read(error, status, "the walls");
}
