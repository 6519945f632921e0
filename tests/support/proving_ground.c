#include "support/proving_ground.h"

#include "util/bytes.h"
#include "util/rect.h"

#include <dt/solid.h>

#include <stdlib.h>

void proving_ground_open(proving_ground *self, double side_m, const char *vehicle)
{
    const dtdb_layer layers[] = {
        {"elevation", .detail_spacing_m = 0.25},
        {"soil", DTDB_BITMAP, DTDB_LATEST, .detail_spacing_m = 0.25},
        {"loose", .detail_spacing_m = 0.25},
        {"compaction", .merge = DTDB_LATEST, .detail_spacing_m = 0.25},
    };
    *self = (proving_ground){.keys = UINT64_C(1) << 32};
    self->ground =
        ground_create(ground_spec((dt_rect){0, 0, side_m, side_m}, layers, DT_COUNT(layers)));
    self->water = ground_water(self->ground);
    CHECK_OK(dt_soils_load(NULL, NULL, &self->soils, &test_error));
    CHECK_OK(dt_vehicle_spec_load(vehicle, NULL, &self->spec, &test_error));
    self->world = dt_vehicle_world_default(self->ground, self->water, self->soils);
}

void proving_ground_close(proving_ground *self)
{
    dt_vehicle_spec_free(self->spec);
    dt_soils_free(self->soils);
    dtdb_close(self->water);
    dtdb_close(self->ground);
}

static void patch_heights(proving_ground *self, dt_rect rect, dtdb_operation operation,
                          double (*height)(void *context, dt_point at), void *context)
{
    dtdb_window window = dtdb_window_within(self->ground, DTDB_ELEVATION, rect);
    float *values = calloc((size_t)window.columns * window.rows, sizeof *values), *next = values;
    CHECK(values);
    for (uint32_t row = 0; row < window.rows; row++)
        for (uint32_t column = 0; column < window.columns; column++)
            *next++ = (float)height(context, (dt_point){0.25 * (window.column + (double)column),
                                                        0.25 * (window.row + (double)row)});
    CHECK_OK(ground_patch(self->ground,
                          (dtdb_patch){DTDB_ELEVATION, operation, window, .values = values}));
    free(values);
}

void proving_ground_shape(proving_ground *self, double (*height)(void *context, dt_point at),
                          void *context)
{
    patch_heights(self, dtdb_describe(self->ground)->extent, DTDB_SET, height, context);
}

void proving_ground_soil(proving_ground *self, dt_rect rect, const char *name, double loose_m)
{
    const dt_soil *soil;
    CHECK_OK(dt_soils_find(self->soils, name, &soil, &test_error));
    dtdb_window window = dtdb_window_within(self->ground, self->world.soil, rect);
    CHECK_OK(ground_patch(self->ground, (dtdb_patch){self->world.soil, DTDB_SET, window,
                                                     .constant = (float)soil->number}));
    CHECK_OK(ground_patch(self->ground, (dtdb_patch){self->world.loose, DTDB_SET, window,
                                                     .constant = (float)loose_m}));
}

static double bowl(void *box, dt_point at)
{
    const dt_rect *rect = box;
    dt_point centre = dt_rect_centre(*rect);
    double radius_m = rect->x1 - centre.x,
           share = hypot(at.x - centre.x, at.y - centre.y) / radius_m;
    return fmin(0, radius_m / 2 * (share * share - 1));
}

void proving_ground_crater(proving_ground *self, dt_point at, double radius_m)
{
    dt_rect box = dt_rect_around(at, radius_m);
    patch_heights(self, box, DTDB_ADD, bowl, &box);
}

static void put_record(proving_ground *self, const dtdb_record *record)
{
    CHECK_OK(dtdb_apply(self->ground, &(dtdb_update){.records = record, .record_count = 1},
                        &test_error));
}

/* As docs/formats/records.md lays it out. */
void proving_ground_mine(proving_ground *self, dt_mine mine)
{
    dtdb_record record = {DT_MINE_KIND, ++self->keys,
                          .box = dt_rect_around(mine.at, mine.radius_m)};
    dt_buffer out = dt_buffer_over(record.data, sizeof record.data);
    dt_put(&out, (uint8_t[13]){1, mine.fuse}, 13);
    dt_put_f64(&out, mine.at.x);
    dt_put_f64(&out, mine.at.y);
    dt_put_f64(&out, mine.radius_m);
    dt_put_f64(&out, mine.trigger_kg);
    record.size = (uint32_t)out.size;
    put_record(self, &record);
}

void proving_ground_wall(proving_ground *self, dt_point from, dt_point to, double height_m,
                         double hole_m)
{
    const dt_solid wall = {++self->keys, {{from, 0, height_m}, {to, 0, height_m}}, .width_m = 0.3};
    const dt_hole hole = {dt_solid_length_m(&wall) / 2, height_m / 2, hole_m, 2 * height_m};
    dtdb_record record;
    CHECK_OK(dt_solid_to_record(&wall, &record, &test_error));
    put_record(self, &record);
    if (hole_m > 0) {
        CHECK_OK(dt_hole_to_record(&wall, &hole, ++self->keys, &record, &test_error));
        put_record(self, &record);
    }
}
