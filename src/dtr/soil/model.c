#include "dtr/soil/field.h"

#include "util/error.h"

#include <math.h>
#include <stdlib.h>

/* A slide spreads as heat does, so sweeps must come as one over the spacing squared for it to take
 * the same time on any grid. This many let a column 3 m high settle in a second or two. */
#define SWEEP_M2_PER_S 2.0
#define SWEEPS_PER_BANK_TEST 32
#define MAX_SIDE (1 << 30)
#define MIN_SPACING_M 1e-4
#define MAX_SPACING_M 1e4

static float tangent(double degrees)
{
    return (float)tan(degrees * M_PI / 180);
}

dt_strength dt_strength_from_soil(const dt_soil *soil)
{
    return (dt_strength){(float)soil->cohesion_kpa, (float)soil->weight_kn_m3,
                         tangent(soil->friction_deg), tangent(soil->repose_deg)};
}

static void find_neighbours(dt_slump_field *field)
{
    static const int places[DT_NEIGHBOURS][2] = {
        {1, 0}, {-1, 0},  {0, 1},  {0, -1}, {1, 1}, {-1, -1}, {-1, 1}, {1, -1},
        {2, 1}, {-2, -1}, {-1, 2}, {1, -2}, {1, 2}, {-1, -2}, {-2, 1}, {2, -1}};
    const dt_slump_grid *grid = &field->grid;
    field->nearest = grid->spacing_x_m <= grid->spacing_y_m ? 0 : 2;
    for (int k = 0; k < DT_NEIGHBOURS; k++) {
        int x = places[k][0], y = places[k][1];
        double east_m = x * grid->spacing_x_m, north_m = y * grid->spacing_y_m;
        dt_neighbour *n = &field->neighbours[k];
        *n = (dt_neighbour){x, y, .distance_m = sqrt(east_m * east_m + north_m * north_m)};
        n->nearness = 1 / (n->distance_m * n->distance_m);
        field->offsets[k] = dt_slump_index(field, x, y);
        if (k >= DT_ADJACENT) {
            n->via[0] = dt_slump_index(field, x / 2, y / 2);
            n->via[1] = field->offsets[k] - n->via[0];
        } else {
            n->via[0] = dt_slump_index(field, x, x ? 0 : y);
            n->via[1] = dt_slump_index(field, y ? 0 : x, y);
        }
    }
}

static bool is_spacing(double spacing_m)
{
    return spacing_m >= MIN_SPACING_M && spacing_m <= MAX_SPACING_M;
}

dt_status dt_slump_field_open(dt_slump_field *field, const dt_slump_grid *grid, dt_error *error)
{
    if (!grid->heights || !grid->soils || grid->columns > MAX_SIDE || grid->rows > MAX_SIDE)
        return dt_fail(error, DT_INVALID,
                       "a grid to slump needs heights and a soil, and at most %d posts each way",
                       MAX_SIDE);
    if (!is_spacing(grid->spacing_x_m) || !is_spacing(grid->spacing_y_m))
        return dt_fail(error, DT_INVALID,
                       "soil slumps on posts from %g to %g m apart, not %g by %g", MIN_SPACING_M,
                       MAX_SPACING_M, grid->spacing_x_m, grid->spacing_y_m);
    *field = (dt_slump_field){.grid = *grid, .tan_repose = NAN, .stirred = DT_NO_BOX};
    field->whole = dt_box_of((dtdb_window){0, 0, grid->columns, grid->rows});
    field->inner = grid->inner.columns ? dt_box_intersection(dt_box_of(grid->inner), field->whole)
                                       : field->whole;
    field->clear_of_edges = dt_box_grown(field->whole, -DT_NEIGHBOUR_REACH);
    find_neighbours(field);
    field->words_per_row = grid->columns / 64 + 2;
    field->awake =
        calloc((grid->rows + 2 * DT_NEIGHBOUR_REACH) * field->words_per_row, sizeof *field->awake);
    return field->awake ? DT_OK : dt_fail_memory(error);
}

void dt_slump_field_close(dt_slump_field *field)
{
    free(field->awake);
}

/* Cohesion holds a natural slope well past its friction, so such soil gets at least 45 degrees. */
bool dt_slump_is_cliff(const dt_slump_field *field, int x, int y)
{
    const int32_t *base = field->grid.base;
    ptrdiff_t at = dt_slump_index(field, x, y);
    const dt_strength *soil = dt_slump_soil(field, at);
    double slope = soil->cohesion_kpa > 0 ? fmaxf(soil->tan_friction, 1) : soil->tan_repose;
    for (int k = 0; base && k < DT_NEIGHBOURS; k++) {
        const dt_neighbour *n = &field->neighbours[k];
        if (dt_box_holds(field->whole, x + n->x, y + n->y) &&
            abs(base[at] - base[at + field->offsets[k]]) > dt_slump_drop(n, slope))
            return true;
    }
    return false;
}

static dt_box around(dt_box posts, dt_box within)
{
    return dt_box_intersection(dt_box_grown(posts, DT_NEIGHBOUR_REACH), within);
}

/* Sweeps until the soil rests or the sweeps run out, and returns where to go on. Nothing runs while
 * a crack is spreading: the fallen soil would prop up the rest of the bank, and leave fins. */
static dt_box slide(dt_slump_field *field, dt_box changed, int sweeps)
{
    dt_box awake = around(changed, field->inner);
    field->stirred = DT_NO_BOX;
    if (field->grid.loose)
        dt_slump_break_banks(field, awake);
    if (!dt_box_is_empty(field->stirred))
        return dt_box_union(field->stirred, changed);
    dt_box stirred = DT_NO_BOX;
    dt_slump_wake(field, awake);
    for (; sweeps > 0 && !dt_box_is_empty(awake); sweeps--) {
        field->stirred = DT_NO_BOX;
        dt_slump_sweep(field, awake);
        stirred = dt_box_union(stirred, field->stirred);
        awake = around(field->stirred, field->inner);
    }
    return around(stirred, field->whole);
}

dt_status dt_slump_step(const dt_slump_grid *grid, double seconds, dtdb_window *stirring,
                        dt_error *error)
{
    if (!(seconds > 0))
        return seconds == 0 ? DT_OK : dt_fail(error, DT_INVALID, "%g s is no time", seconds);
    dt_slump_field field;
    DT_TRY(dt_slump_field_open(&field, grid, error));
    double sweeps = ceil(seconds * SWEEP_M2_PER_S / (grid->spacing_x_m * grid->spacing_y_m));
    dt_box moving = dt_box_intersection(dt_box_of(*stirring), field.whole), changed = DT_NO_BOX;
    while (sweeps > 0 && !dt_box_is_empty(moving)) {
        moving = slide(&field, moving, (int)fmin(sweeps, SWEEPS_PER_BANK_TEST));
        changed = dt_box_union(changed, moving);
        sweeps -= SWEEPS_PER_BANK_TEST;
    }
    *stirring = dt_box_window(changed);
    dt_slump_field_close(&field);
    return DT_OK;
}
