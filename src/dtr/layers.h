/* Finding and reading the layers that a DTR can do without. */
#ifndef DT_DTR_LAYERS_H
#define DT_DTR_LAYERS_H

#include <dt/dtdb.h>

#define DT_NO_LAYER ((dtdb_layer_id)-1)

/* By our name for it, or else by the report's, which may be NULL; or DT_NO_LAYER. */
dtdb_layer_id dt_layer_named(const dtdb *ground, const char *name, const char *reports_name);

static inline dtdb_layer_id dt_soil_layer(const dtdb *ground)
{
    return dt_layer_named(ground, "soil", "soil_type");
}

static inline dtdb_layer_id dt_temperature_layer(const dtdb *ground)
{
    return dt_layer_named(ground, "temperature", "thermal");
}

/* INFINITY for DT_NO_LAYER. */
double dt_layer_spacing_m(const dtdb *ground, dtdb_layer_id layer);

/* Reads a layer at the posts of a window on another, whose spacing may differ. The window lies
 * within the extent. DT_NO_LAYER reads 0. */
dt_status dt_layer_read_under(const dtdb *ground, dtdb_layer_id layer, dtdb_layer_id window_layer,
                              dtdb_window window, float *values, dt_error *error);

#endif
