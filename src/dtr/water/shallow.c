/* The shallow-water model's operations, but for its steps in time. */
#include "dtr/water/shallow.h"

#include "util/error.h"
#include "util/placement.h"
#include "util/rect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static dt_status fail_full(const dt_shallow *model, dt_error *error)
{
    return dt_fail(error, DT_FULL,
                   "the water needs more than its budget of %llu cells; raise the budget, or use "
                   "larger cells",
                   (unsigned long long)model->water.options.max_cells);
}

static void count_change(dt_shallow *model, double depth_m)
{
    if (depth_m > 0)
        model->balance.added_m3 += depth_m * dt_cell_area(model);
    else
        model->balance.drained_m3 -= depth_m * dt_cell_area(model);
}

/* Where cell `i` of `part`, counted by rows, lies in its tile. */
static int index_in_tile(dtdb_window part, uint32_t i)
{
    return dt_cell_index(part.column + (int32_t)(i % part.columns),
                         part.row + (int32_t)(i / part.columns));
}

/* Where row `y` of `part` starts in an array that holds `window`. */
static size_t row_in_array(dtdb_window window, size_t stride, dtdb_window part, uint32_t y)
{
    return (size_t)(part.row - window.row + y) * stride + (size_t)(part.column - window.column);
}

static void ground_changed(dt_water *water, dtdb_window window)
{
    dt_shallow *model = (dt_shallow *)water;
    for (dt_tile_walk walk = {.window = window}; dt_tiles_next(model, &walk);) {
        dt_tile *tile = walk.tile;
        dt_floor before = tile->cells->floor;
        dt_tile_load_floor(model, tile);
        bool moved = false;
        for (int cell = 0; cell < CELLS; cell++)
            moved |= before.bed[cell] != tile->cells->floor.bed[cell];
        if (moved || tile->porous)
            dt_tile_wake(model, tile);
    }
}

/* ---- Adding and taking ---- */

typedef struct given_water {
    dtdb_window window;
    size_t stride;
    const float *depth, *velocity[AXES];
} given_water;

static double sum_of_part(const given_water *given, dtdb_window part)
{
    double sum = 0;
    for (uint32_t y = 0; y < part.rows; y++) {
        const float *row = given->depth + row_in_array(given->window, given->stride, part, y);
        for (uint32_t x = 0; x < part.columns; x++)
            sum += row[x];
    }
    return sum;
}

static void write_part(dt_shallow *model, dt_tile *tile, const given_water *given, dtdb_window part)
{
    dt_flow *flow = tile->now;
    double change = 0;
    for (uint32_t y = 0; y < part.rows; y++) {
        size_t at = row_in_array(given->window, given->stride, part, y);
        int cell = dt_cell_index(part.column, part.row + (int32_t)y);
        for (uint32_t x = 0; x < part.columns; x++, at++, cell++) {
            change += given->depth[at] - dt_flow_depth(flow, cell);
            flow->depth[cell] = given->depth[at];
            flow->carry[cell] = 0;
            for (int axis = X; axis < AXES; axis++)
                flow->velocity[axis][cell] = given->velocity[axis] && given->depth[at] > DRY_M
                                                 ? given->velocity[axis][at]
                                                 : 0;
        }
    }
    count_change(model, change);
    dt_tile_disturb(model, tile);
}

static dt_status write_cells(dt_water *water, dtdb_window window, size_t stride,
                             const float *depth_m, const float *east_m_s, const float *north_m_s,
                             dt_error *error)
{
    dt_shallow *model = (dt_shallow *)water;
    const given_water given = {window, stride, depth_m, {east_m_s, north_m_s}};
    double refused = 0;
    for (int32_t y = window.row / SIDE; y * SIDE < window.row + (int32_t)window.rows; y++)
        for (int32_t x = window.column / SIDE; x * SIDE < window.column + (int32_t)window.columns;
             x++) {
            dtdb_window part =
                dt_water_overlap(window, dt_water_tile_window(&water->options, x, y));
            double sum = sum_of_part(&given, part);
            dt_tile *tile = sum > 0 ? dt_tile_get(model, x, y) : dt_tile_find(model, x, y);
            if (tile)
                write_part(model, tile, &given, part);
            else
                refused += sum;
        }
    model->balance.refused_m3 += refused * dt_cell_area(model);
    return refused > 0 ? fail_full(model, error) : DT_OK;
}

static dt_status pour(dt_water *water, dtdb_window window, double depth_m, dt_error *error)
{
    dt_shallow *model = (dt_shallow *)water;
    double missing = depth_m > 0 ? dt_tiles_cover(model, window) : 0;
    for (dt_tile_walk walk = {.window = window}; dt_tiles_next(model, &walk);) {
        for (uint32_t i = 0; i < walk.part.columns * walk.part.rows; i++)
            count_change(model, dt_flow_add(walk.tile->now, index_in_tile(walk.part, i), depth_m));
        dt_tile_disturb(model, walk.tile);
    }
    model->balance.refused_m3 += missing * depth_m * dt_cell_area(model);
    return missing > 0 ? fail_full(model, error) : DT_OK;
}

/* The cells of a lake whose neighbours are still to be looked at. */
typedef struct frontier {
    struct place {
        int32_t column, row;
    } * places;
    size_t count, capacity;
} frontier;

static dt_status reach_cell(dt_shallow *model, frontier *edge, struct place place, double level_m,
                            dt_error *error)
{
    if ((uint32_t)place.column >= model->water.options.columns ||
        (uint32_t)place.row >= model->water.options.rows)
        return DT_OK;
    dt_tile *tile = dt_tile_get(model, place.column / SIDE, place.row / SIDE);
    if (!tile)
        return fail_full(model, error);
    int cell = dt_cell_index(place.column, place.row);
    if (tile->cells->marked[cell] || tile->cells->floor.bed[cell] >= level_m)
        return DT_OK;
    if (edge->count == edge->capacity) {
        edge->capacity = 2 * edge->capacity + CELLS;
        struct place *larger = realloc(edge->places, edge->capacity * sizeof *larger);
        if (!larger)
            return dt_fail_memory(error);
        edge->places = larger;
    }
    edge->places[edge->count++] = place;
    tile->cells->marked[cell] = true;
    return DT_OK;
}

static dt_status mark_lake(dt_shallow *model, struct place seed, double level_m, dt_error *error)
{
    frontier edge = {0};
    dt_status status = reach_cell(model, &edge, seed, level_m, error);
    while (status == DT_OK && edge.count > 0) {
        struct place from = edge.places[--edge.count];
        for (int side = 0; side < DT_WATER_SIDES && status == DT_OK; side++) {
            int i = dt_beyond(side);
            struct place to = {from.column + i % 3 - 1, from.row + i / 3 - 1};
            status = reach_cell(model, &edge, to, level_m, error);
        }
    }
    free(edge.places);
    return status;
}

static void raise_marked(dt_shallow *model, dt_tile *tile, double level_m)
{
    double added = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double lacking = level_m - tile->cells->floor.bed[cell] - dt_flow_depth(tile->now, cell);
        if (tile->cells->marked[cell] && lacking > 0)
            added += dt_flow_add(tile->now, cell, lacking);
    }
    count_change(model, added);
    if (added > 0)
        dt_tile_disturb(model, tile);
}

static dt_status fill(dt_water *water, int32_t column, int32_t row, double level_m, dt_error *error)
{
    dt_shallow *model = (dt_shallow *)water;
    dt_status status = mark_lake(model, (struct place){column, row}, level_m, error);
    for (size_t i = 0; i < model->tile_count; i++) {
        dt_tile *tile = model->tiles[i];
        if (status == DT_OK)
            raise_marked(model, tile, level_m);
        memset(tile->cells->marked, 0, sizeof tile->cells->marked);
    }
    dt_tiles_sweep(model);
    return status;
}

/* ---- Pushing ---- */

static dt_point from_centre(const dt_water_options *grid, dt_point centre, int32_t column,
                            int32_t row)
{
    return (dt_point){grid->south_west.x + column * grid->spacing_x_m - centre.x,
                      grid->south_west.y + row * grid->spacing_y_m - centre.y};
}

/* Anything smaller would slip between the centres of the cells. */
static double at_least_a_cell(const dt_water_options *grid, double radius_m)
{
    return fmax(radius_m, 1.5 * fmax(grid->spacing_x_m, grid->spacing_y_m));
}

dt_rect dt_hull_reach(const dt_water_options *grid, const dt_water_hull *hull)
{
    return dt_rect_around(hull->centre,
                          at_least_a_cell(grid, fmax(hull->length_m, hull->beam_m) / 2));
}

/* A paraboloid. One that had to be widened is shallower, and displaces as much. */
double dt_hull_head(const dt_water_options *grid, const dt_water_hull *hull, int32_t column,
                    int32_t row)
{
    dt_point at = from_centre(grid, hull->centre, column, row);
    double a = at_least_a_cell(grid, hull->length_m / 2),
           b = at_least_a_cell(grid, hull->beam_m / 2);
    dt_turn way = dt_turn_of(hull->heading_deg * DT_DEGREE);
    double ahead = (at.x * way.sin + at.y * way.cos) / a;
    double abeam = (at.x * way.cos - at.y * way.sin) / b;
    return hull->draught_m * hull->length_m * hull->beam_m / (4 * a * b) *
           fmax(0, 1 - ahead * ahead - abeam * abeam);
}

static void reload_under(dt_water *water, const dt_water_hull *hulls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dt_water_ground_changed(water, dt_hull_reach(&water->options, &hulls[i]));
}

static void hulls_changed(dt_water *water, const dt_water_hull *old, size_t old_count)
{
    reload_under(water, old, old_count);
    reload_under(water, water->hulls, water->hull_count);
}

/* The speed is 4 s (1 - s) of the greatest, at a share s of the radius. */
static void blast(dt_water *water, dt_point centre, double radius_m, double speed_m_s)
{
    dt_shallow *model = (dt_shallow *)water;
    radius_m = at_least_a_cell(&water->options, radius_m);
    dtdb_window window = dt_water_cells_within(&water->options, dt_rect_around(centre, radius_m));
    for (dt_tile_walk walk = {.window = window}; dt_tiles_next(model, &walk);) {
        dt_flow *flow = walk.tile->now;
        for (uint32_t i = 0; i < walk.part.columns * walk.part.rows; i++) {
            int cell = index_in_tile(walk.part, i);
            dt_point at = from_centre(&water->options, centre, walk.tile->x * SIDE + cell % SIDE,
                                      walk.tile->y * SIDE + cell / SIDE);
            double outward_hz = 4 * speed_m_s / radius_m * (1 - hypot(at.x, at.y) / radius_m);
            if (outward_hz > 0 && flow->depth[cell] > DRY_M) {
                flow->velocity[X][cell] += (float)(outward_hz * at.x);
                flow->velocity[Y][cell] += (float)(outward_hz * at.y);
            }
        }
        dt_tile_disturb(model, walk.tile);
    }
}

/* ---- Reading ---- */

static void read_cells(const dt_water *water, dtdb_window window, size_t stride, float *depth_m,
                       float *east_m_s, float *north_m_s)
{
    float *arrays[] = {depth_m, east_m_s, north_m_s};
    for (dt_tile_walk walk = {.window = window}; dt_tiles_next((const dt_shallow *)water, &walk);) {
        const dt_flow *flow = walk.tile->now;
        const float *planes[] = {flow->depth, flow->velocity[X], flow->velocity[Y]};
        for (size_t i = 0; i < DT_COUNT(arrays); i++)
            for (uint32_t y = 0; arrays[i] && y < walk.part.rows; y++)
                memcpy(arrays[i] + row_in_array(window, stride, walk.part, y),
                       planes[i] + dt_cell_index(walk.part.column, walk.part.row + (int32_t)y),
                       walk.part.columns * sizeof(float));
    }
}

static void list(dt_water *water, dt_water_listing listing, dt_water_visit *visit, void *context)
{
    dt_shallow *model = (dt_shallow *)water;
    bool changes = listing == DT_WATER_CHANGED;
    while (changes && model->dried_count > 0)
        visit(context, model->dried[--model->dried_count]);
    for (size_t i = 0; i < model->tile_count; i++) {
        dt_tile *tile = model->tiles[i];
        if (changes ? tile->changed : tile->depth_m > 0)
            visit(context, dt_tile_window(model, tile));
        if (changes) {
            tile->shown = tile->depth_m > 0;
            tile->changed = false;
        }
    }
}

static dt_water_balance measure(const dt_water *water)
{
    const dt_shallow *model = (const dt_shallow *)water;
    dt_water_balance balance = model->balance;
    double depths = 0;
    balance.held_back = model->refused_m3_s > 0;
    for (size_t i = 0; i < model->tile_count; i++) {
        const dt_tile *tile = model->tiles[i];
        balance.held_back |= tile->held;
        for (int cell = 0; cell < CELLS && tile->depth_m > 0; cell++)
            depths += dt_flow_depth(tile->now, cell);
    }
    balance.stored_m3 = depths * dt_cell_area(model) + model->damp_m3;
    balance.cells = model->tile_count * CELLS;
    balance.lanes = model->kernel->lanes;
    return balance;
}

/* ---- Life ---- */

static void free_model(dt_water *water)
{
    dt_shallow *model = (dt_shallow *)water;
    dt_crew_free(model->crew);
    dt_tiles_free(model);
    free(model->patches);
    free(model->wall);
    free(model);
}

static const dt_water_operations operations = {
    .free = free_model,
    .ground_changed = ground_changed,
    .write = write_cells,
    .fill = fill,
    .pour = pour,
    .hulls_changed = hulls_changed,
    .blast = blast,
    .advance = dt_shallow_advance,
    .read = read_cells,
    .list = list,
    .measure = measure,
};

static dt_status equip(dt_shallow *model, uint32_t threads, dt_error *error)
{
    model->patches = aligned_alloc(alignof(dt_patch), threads * sizeof(dt_patch));
    model->wall = aligned_alloc(alignof(dt_tile_cells), sizeof(dt_tile_cells));
    if (!model->patches || !model->wall)
        return dt_fail_memory(error);
    memset(model->patches, 0, threads * sizeof(dt_patch));
    memset(model->wall, 0, sizeof(dt_tile_cells));
    for (int cell = 0; cell < CELLS; cell++)
        model->wall->floor.bed[cell] = WALL_M;
    return dt_crew_create(threads, &model->crew, error);
}

dt_status dt_shallow_create(const dt_water_options *options, dt_water **water, dt_error *error)
{
    dt_shallow *model = malloc(sizeof *model);
    if (!model)
        return dt_fail_memory(error);
    *model = (dt_shallow){
        .water = {.operations = &operations, .options = *options},
        .kernel = dt_kernel_choose(options->max_lanes),
        .step = {.per_metre = {(float)(1 / options->spacing_x_m),
                               (float)(1 / options->spacing_y_m)},
                 .viscosity = (float)options->viscosity_m2_s},
        .stride_s = 0.1 * fmin(options->spacing_x_m, options->spacing_y_m),
    };
    dt_status status = equip(model, options->threads, error);
    if (status == DT_OK)
        *water = &model->water;
    else
        free_model(&model->water);
    return status;
}
