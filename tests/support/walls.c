#include "support/walls.h"

#include <stdlib.h>

dt_solid wall_between(double x0, double y0, double x1, double y1)
{
    return (dt_solid){.ends = {{{x0, y0}, 0, 3}, {{x1, y1}, 0, 3}}, .width_m = 0.2};
}

dtdb *ground_walled(double side_m, const dt_solid *walls, uint32_t count)
{
    const dtdb_layer flat = {"elevation", .detail_spacing_m = 0.25};
    dtdb_spec spec = ground_spec((dt_rect){0, 0, side_m, side_m}, &flat, 1);
    spec.walls = walls;
    spec.wall_count = count;
    return ground_create(spec);
}

dt_holed_solid wall_now(const dtdb *db, uint64_t key)
{
    dt_holed_solid holed;
    CHECK_OK(dt_solid_get(db, key, &holed));
    return holed;
}

void wall_hole(dtdb *db, uint64_t wall, dt_hole hole)
{
    dt_holed_solid holed = wall_now(db, wall);
    dtdb_record record;
    CHECK_OK(
        dt_hole_to_record(&holed.solid, &hole, dtdb_usage_now(db).version, &record, &test_error));
    CHECK_OK(dtdb_apply(db, &(dtdb_update){.records = &record, .record_count = 1}, &test_error));
}

double ground_gain_m3(const dtdb *db)
{
    const dtdb_spec *spec = dtdb_describe(db);
    dtdb_window all = dtdb_window_within(db, DTDB_ELEVATION, spec->extent);
    size_t posts = (size_t)all.columns * all.rows;
    float *values = calloc(posts, sizeof *values);
    CHECK(values);
    const dtdb_window_output output = {DTDB_ELEVATION, DTDB_CHANGE, all, values};
    CHECK_OK(dtdb_window_read(db, &output, 1, NULL, &test_error));
    double sum_m = 0, spacing_m = spec->layers[DTDB_ELEVATION].detail_spacing_m;
    for (size_t i = 0; i < posts; i++)
        sum_m += values[i];
    free(values);
    return sum_m * spacing_m * spacing_m;
}
