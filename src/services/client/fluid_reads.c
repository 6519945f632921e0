/* The water and the ground read together. */
#include <dt/fluid.h>

#include "services/client/fluid_walls.h"
#include "util/error.h"
#include "util/rect.h"

static double spacing_of(const dtdb *water)
{
    return dtdb_describe(water)->layers[DT_WATER_DEPTH].detail_spacing_m;
}

static dt_status sample_evenly(const dtdb *water, const dtdb *ground, dtdb_layer_id layer,
                               dtdb_window cells, dtdb_output into, dt_error *error)
{
    if (cells.columns == 0 || cells.rows == 0)
        return DT_OK;
    dt_rect rect = dtdb_window_rect(water, DT_WATER_DEPTH, cells);
    dt_rect extent = dtdb_describe(water)->extent;
    rect = (dt_rect){fmin(rect.x0, extent.x1), fmin(rect.y0, extent.y1), fmin(rect.x1, extent.x1),
                     fmin(rect.y1, extent.y1)};
    const dtdb_area area = dtdb_area_upright(rect, cells.columns, cells.rows);
    into.layer = layer;
    return dtdb_query(ground, &area, &into, 1, error);
}

/* The grid's last row and column may overhang the extent, and then stand for its edge. So they are
 * not evenly spaced with the rest, and are read apart. */
static dt_status sample_cells(const dtdb *water, const dtdb *ground, dtdb_layer_id layer,
                              dtdb_window cells, float *values, dt_error *error)
{
    dtdb_window grid = dtdb_window_within(water, DT_WATER_DEPTH, dtdb_describe(water)->extent);
    if ((int64_t)cells.column + cells.columns < grid.columns &&
        (int64_t)cells.row + cells.rows < grid.rows)
        return sample_evenly(water, ground, layer, cells, (dtdb_output){.z = values}, error);
    for (uint32_t row = 0; row < cells.rows && cells.columns > 0; row++) {
        float *first = values + (size_t)row * cells.columns;
        dtdb_window most = {cells.column, cells.row + (int32_t)row, cells.columns - 1, 1};
        dtdb_window last = {most.column + (int32_t)most.columns, most.row, 1, 1};
        DT_TRY(sample_evenly(water, ground, layer, most, (dtdb_output){.z = first}, error));
        DT_TRY(sample_evenly(water, ground, layer, last, (dtdb_output){.z = first + most.columns},
                             error));
    }
    return DT_OK;
}

dt_status dt_fluid_bed(const dtdb *water, const dtdb *ground, dtdb_layer_id layer,
                       dtdb_window cells, float *values, dt_error *error)
{
    DT_TRY(sample_cells(water, ground, layer, cells, values, error));
    bool is_bed = layer == DTDB_ELEVATION && cells.columns > 0 && cells.rows > 0;
    return is_bed ? dt_fluid_raise_walls(water, ground, cells, values, error) : DT_OK;
}

/* The four cells around a point, and the share that each has in it. */
typedef struct corners {
    float depth_m[4], east_m_s[4], north_m_s[4], bed_m[4];
    double share[4];
} corners;

static dt_status read_corners(const dtdb *water, const dtdb *ground, dt_point at, corners *c)
{
    dt_rect extent = dtdb_describe(water)->extent;
    double x = (at.x - extent.x0) / spacing_of(water), y = (at.y - extent.y0) / spacing_of(water);
    const dtdb_window cells = {(int32_t)x, (int32_t)y, 2, 2};
    x -= cells.column;
    y -= cells.row;
    *c = (corners){.share = {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}};
    const dtdb_window_output outputs[] = {{DT_WATER_DEPTH, DTDB_VALUE, cells, c->depth_m},
                                          {DT_WATER_U, DTDB_VALUE, cells, c->east_m_s},
                                          {DT_WATER_V, DTDB_VALUE, cells, c->north_m_s}};
    DT_TRY(dtdb_window_read(water, outputs, DT_COUNT(outputs), NULL, NULL));
    bool dry = c->depth_m[0] + c->depth_m[1] + c->depth_m[2] + c->depth_m[3] == 0;
    return dry ? DT_OK : dt_fluid_bed(water, ground, DTDB_ELEVATION, cells, c->bed_m, NULL);
}

dt_status dt_fluid_point(const dtdb *water, const dtdb *ground, double x, double y,
                         dt_fluid_sample *sample)
{
    *sample = (dt_fluid_sample){0};
    if (!dt_rect_holds(dtdb_describe(water)->extent, (dt_point){x, y}))
        return DT_OUTSIDE;
    float ground_m;
    corners c;
    DT_TRY(dtdb_point(ground, DTDB_ELEVATION, x, y, &ground_m));
    DT_TRY(read_corners(water, ground, (dt_point){x, y}, &c));

    double wet = 0, level_m = 0, east = 0, north = 0;
    for (int i = 0; i < 4; i++) {
        double share = c.depth_m[i] > 0 ? c.share[i] : 0;
        wet += share;
        level_m += share * ((double)c.bed_m[i] + c.depth_m[i]);
        east += share * c.east_m_s[i];
        north += share * c.north_m_s[i];
    }
    sample->surface_m = ground_m;
    if (wet == 0)
        return DT_OK;
    /* A dry cell that is higher is a bank, and leaves the surface level. One that is lower has not
     * been reached yet, and the surface slopes down to it. */
    double surface_m = level_m;
    for (int i = 0; i < 4; i++)
        surface_m += c.depth_m[i] > 0 ? 0 : c.share[i] * fmin(level_m / wet, c.bed_m[i]);
    if (surface_m > ground_m)
        *sample = (dt_fluid_sample){surface_m, (float)(surface_m - ground_m), (float)(east / wet),
                                    (float)(north / wet)};
    return DT_OK;
}
