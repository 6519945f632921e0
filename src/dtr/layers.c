#include "dtr/layers.h"

#include "util/rect.h"

#include <string.h>

dtdb_layer_id dt_layer_named(const dtdb *ground, const char *name, const char *reports_name)
{
    dtdb_layer_id layer;
    if (dtdb_layer_find(ground, name, &layer, NULL) == DT_OK)
        return layer;
    return reports_name ? dt_layer_named(ground, reports_name, NULL) : DT_NO_LAYER;
}

double dt_layer_spacing_m(const dtdb *ground, dtdb_layer_id layer)
{
    return layer == DT_NO_LAYER ? INFINITY : dtdb_describe(ground)->layers[layer].detail_spacing_m;
}

dt_status dt_layer_read_under(const dtdb *ground, dtdb_layer_id layer, dtdb_layer_id window_layer,
                              dtdb_window window, float *values, dt_error *error)
{
    if (layer == DT_NO_LAYER) {
        memset(values, 0, sizeof *values * window.columns * window.rows);
        return DT_OK;
    }
    if (dt_layer_spacing_m(ground, layer) == dt_layer_spacing_m(ground, window_layer))
        return dtdb_window_read(ground, &(dtdb_window_output){layer, DTDB_VALUE, window, values}, 1,
                                NULL, error);
    dt_rect rect = dt_rect_intersection(dtdb_window_rect(ground, window_layer, window),
                                        dtdb_describe(ground)->extent);
    dtdb_area area = dtdb_area_upright(rect, window.columns, window.rows);
    dt_status status = dtdb_query(ground, &area, &(dtdb_output){layer, .z = values}, 1, error);
    return status == DT_OUTSIDE ? DT_OK : status;
}
