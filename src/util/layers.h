/* Finding and reading the layers that a program can do without. It is all inline, since util is
 * linked after libdtdb. */
#ifndef DT_UTIL_LAYERS_H
#define DT_UTIL_LAYERS_H

#include "util/rect.h"
#include "util/text.h"

#include <dt/dtdb.h>

#include <string.h>

#define DT_NO_LAYER ((dtdb_layer_id)-1)

/* By our name for it, or else by the report's, which may be NULL; or DT_NO_LAYER. */
static inline dtdb_layer_id dt_layer_named(const dtdb *ground, const char *name,
                                           const char *reports_name)
{
    dtdb_layer_id layer;
    bool found = dtdb_layer_find(ground, name, &layer, NULL) == DT_OK ||
                 (reports_name && dtdb_layer_find(ground, reports_name, &layer, NULL) == DT_OK);
    return found ? layer : DT_NO_LAYER;
}

static inline bool dt_names_soil_layer(const char *name)
{
    return dt_name_equal(name, "soil") || dt_name_equal(name, "soil_type");
}

static inline dtdb_layer_id dt_soil_layer(const dtdb *ground)
{
    return dt_layer_named(ground, "soil", "soil_type");
}

static inline dtdb_layer_id dt_temperature_layer(const dtdb *ground)
{
    return dt_layer_named(ground, "temperature", "thermal");
}

/* INFINITY for DT_NO_LAYER. */
static inline double dt_layer_spacing_m(const dtdb *ground, dtdb_layer_id layer)
{
    return layer == DT_NO_LAYER ? INFINITY : dtdb_describe(ground)->layers[layer].detail_spacing_m;
}

/* Reads a layer at the posts of a window on another, whose spacing may differ. The window lies
 * within the extent. DT_NO_LAYER reads 0. */
static inline dt_status dt_layer_read_under(const dtdb *ground, dtdb_layer_id layer,
                                            dtdb_layer_id window_layer, dtdb_window window,
                                            float *values, dt_error *error)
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

#endif
