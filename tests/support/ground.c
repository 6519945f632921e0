#include "support/ground.h"

dtdb_spec ground_spec(dt_rect extent, const dtdb_layer *layers, uint32_t layer_count)
{
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = extent;
    spec.layers = layers;
    spec.layer_count = layer_count;
    spec.max_tiles = 4096;
    spec.max_records = 1024;
    return spec;
}

dtdb *ground_create(dtdb_spec spec)
{
    dtdb *db;
    CHECK_OK(dtdb_create(&spec, NULL, 0, &db, &test_error));
    return db;
}

dtdb *ground_flat(double side_m)
{
    dtdb_layer layer = {"elevation", .detail_spacing_m = 0.25};
    return ground_create(ground_spec((dt_rect){0, 0, side_m, side_m}, &layer, 1));
}

float ground_at(const dtdb *db, dtdb_layer_id layer, double x, double y)
{
    float value;
    CHECK_OK(dtdb_point(db, layer, x, y, &value));
    return value;
}

dt_status ground_patch(dtdb *db, dtdb_patch patch)
{
    return dtdb_apply(db, &(dtdb_update){.patches = &patch, .patch_count = 1}, &test_error);
}

void ground_edit(dtdb *db, dt_rect rect, dtdb_operation operation, float number)
{
    CHECK_OK(ground_patch(db, (dtdb_patch){DTDB_ELEVATION, operation,
                                           dtdb_window_within(db, DTDB_ELEVATION, rect),
                                           .constant = number}));
}
