#include "support/ground.h"

#include "dtr/bridge/deck.h"

#include <dt/fluid.h>

#include <stdlib.h>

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

dtdb *ground_water(const dtdb *ground)
{
    const dtdb_layer layers[] = {{"depth", .merge = DTDB_LATEST, .detail_spacing_m = 1},
                                 {"u", .merge = DTDB_LATEST, .detail_spacing_m = 1},
                                 {"v", .merge = DTDB_LATEST, .detail_spacing_m = 1}};
    return ground_create(ground_spec(dtdb_describe(ground)->extent, layers, DT_COUNT(layers)));
}

void ground_flood(dtdb *water, const dtdb *ground, dt_rect rect, double level_z)
{
    dtdb_window cells = dtdb_window_within(water, DT_WATER_DEPTH, rect);
    size_t count = (size_t)cells.columns * cells.rows;
    float *depths = calloc(count, sizeof *depths);
    CHECK(depths);
    CHECK_OK(dt_fluid_bed(water, ground, DTDB_ELEVATION, cells, depths, &test_error));
    for (size_t i = 0; i < count; i++)
        depths[i] = (float)fmax(0, level_z - depths[i]);
    CHECK_OK(ground_patch(water, (dtdb_patch){DT_WATER_DEPTH, DTDB_SET, cells, .values = depths}));
    free(depths);
}

dt_status ground_bridge(dtdb *ground, const dtdb *water, dt_bridge *bridge)
{
    dt_buffer records = {0};
    dt_status status = dt_bridge_put_laying(&records, ground, water, bridge, &test_error);
    const dtdb_update update = {.records = (const void *)records.data,
                                .record_count = records.size / sizeof(dtdb_record)};
    if (status == DT_OK)
        CHECK_OK(dtdb_apply(ground, &update, &test_error));
    dt_buffer_free(&records);
    return status;
}
