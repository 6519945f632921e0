/* The flat-surface model: its streams, and its side of <dt/water.h>. See flat.h. */
#include "dtr/water/flat.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define FASTEST_M_S 4.0 /* a stream crosses at most a cell in a step, and this sets the step */
#define SLOWEST_M_S 0.1
#define TRACE_M 1e-5        /* running water thinner than this moves on all at once */
#define LEVEL_WITHIN_M 2e-3 /* water that was written counts as one pond if it is this level */

static flat_model *model_of(dt_water *water)
{
    return (flat_model *)water;
}

static double spacing_across(const flat_model *model, int side)
{
    const dt_water_options *grid = &model->water.options;
    return side <= DT_WATER_EAST ? grid->spacing_x_m : grid->spacing_y_m;
}

/* ---- Streams ---- */

/* The slope down to each side, or 0. Returns their sum. Past an open edge the ground falls gently.
 */
static double slopes_from(flat_model *model, flat_cell *cell, double slopes[DT_WATER_SIDES])
{
    double sum = 0;
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        const flat_cell *next = dt_flat_beside(model, cell, side);
        slopes[side] = next
                           ? fmax(0, cell->bed_m - flat_floor_m(next)) / spacing_across(model, side)
                           : 0.01 * dt_flat_is_exit(model, cell, side);
        sum += slopes[side];
    }
    return sum;
}

/* Passes on some of `depth_m`, at Manning's speed v = h^(2/3) sqrt(S) / n, and shared by slope. */
static void run_down(flat_model *model, flat_cell *cell, double depth_m, double seconds)
{
    double slopes[DT_WATER_SIDES], sum = slopes_from(model, cell, slopes);
    if (sum == 0)
        return;
    double east = slopes[DT_WATER_EAST] - slopes[DT_WATER_WEST];
    double north = slopes[DT_WATER_NORTH] - slopes[DT_WATER_SOUTH];
    double speed_m_s = cbrt(depth_m * depth_m) * sqrt(sum) / fmax(cell->manning_n, 1e-3);
    speed_m_s = fmin(fmax(speed_m_s, SLOWEST_M_S), FASTEST_M_S);
    cell->east_m_s = (float)(speed_m_s * east / sum);
    cell->north_m_s = (float)(speed_m_s * north / sum);
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        if (slopes[side] == 0)
            continue;
        double part = depth_m < TRACE_M ? 1.001 : speed_m_s * seconds / spacing_across(model, side);
        double flow_m = -dt_flat_add(model, cell, -depth_m * part * slopes[side] / sum);
        flat_cell *next = dt_flat_beside(model, cell, side);
        if (next)
            dt_flat_add(model, next, flow_m);
        else
            model->balance.outflow_m3 += flow_m;
    }
}

static void forget_dry_streams(flat_model *model)
{
    size_t kept = 0;
    for (size_t i = 0; i < FLAT_COUNT(model->streams, flat_cell *); i++) {
        flat_cell *cell = FLAT_AT(model->streams, flat_cell *, i);
        cell->listed = cell->running_m > 0;
        if (cell->listed)
            FLAT_AT(model->streams, flat_cell *, kept++) = cell;
        else
            flat_tile_of(cell)->uses--;
    }
    model->streams.size = kept * sizeof(flat_cell *);
}

/* Ponds come first, so that level water is one before any of it can run. Each cell then passes on
 * what it had at the start, so that the order does not matter. */
static void step_streams(flat_model *model, double seconds)
{
    for (size_t i = 0; i < FLAT_COUNT(model->streams, flat_cell *); i++) {
        flat_cell *cell = FLAT_AT(model->streams, flat_cell *, i);
        double slopes[DT_WATER_SIDES];
        if (cell->running_m > 0 && slopes_from(model, cell, slopes) == 0)
            dt_flat_found(model, cell, LEVEL_WITHIN_M);
    }
    forget_dry_streams(model);
    dt_buffer *depths = &model->scratch;
    dt_buffer_clear(depths);
    for (size_t i = 0; i < FLAT_COUNT(model->streams, flat_cell *); i++) {
        flat_cell *cell = FLAT_AT(model->streams, flat_cell *, i);
        model->balance.infiltrated_m3 -=
            dt_flat_add(model, cell, -cell->infiltration_m_s * seconds);
        dt_put(depths, &cell->running_m, sizeof(double));
    }
    for (size_t i = 0; i < FLAT_COUNT(*depths, double) && !depths->failed; i++)
        run_down(model, FLAT_AT(model->streams, flat_cell *, i), FLAT_AT(*depths, double, i),
                 seconds);
    model->balance.moving_cells += FLAT_COUNT(model->streams, flat_cell *);
}

/* ---- Adding and taking ---- */

static void add_and_count(flat_model *model, flat_cell *cell, double depth_m)
{
    double added_m = dt_flat_add(model, cell, depth_m);
    *(added_m > 0 ? &model->balance.added_m3 : &model->balance.drained_m3) += fabs(added_m);
}

static flat_cell *find_cell(const flat_model *model, int32_t column, int32_t row)
{
    flat_tile *tile =
        dt_sparse_find(&model->tiles, (dt_place_key){column / DT_WATER_TILE, row / DT_WATER_TILE});
    return tile ? &tile->cells[row % DT_WATER_TILE * DT_WATER_TILE + column % DT_WATER_TILE] : NULL;
}

static size_t cells_in(dtdb_window window)
{
    return (size_t)window.columns * window.rows;
}

/* Makes the window's tiles, as far as the budget goes. */
static void make_tiles(flat_model *model, dtdb_window window)
{
    int64_t last_column = (int64_t)window.column + window.columns - 1;
    int64_t last_row = (int64_t)window.row + window.rows - 1;
    for (int64_t y = window.row / DT_WATER_TILE; y <= last_row / DT_WATER_TILE; y++)
        for (int64_t x = window.column / DT_WATER_TILE; x <= last_column / DT_WATER_TILE; x++)
            if (!dt_flat_cell(model, x * DT_WATER_TILE, y * DT_WATER_TILE))
                return;
}

static dtdb_window window_of(const flat_model *model, dt_place_key tile)
{
    return dt_water_tile_window(&model->water.options, tile.x, tile.y);
}

static size_t feed_cells(flat_model *model, dtdb_window window, double depth_m)
{
    size_t fed = 0;
    for (uint32_t row = 0; row < window.rows; row++) {
        for (uint32_t column = 0; column < window.columns; column++) {
            flat_cell *cell =
                find_cell(model, window.column + (int32_t)column, window.row + (int32_t)row);
            if (cell)
                add_and_count(model, cell, depth_m);
            fed += cell != NULL;
        }
    }
    return fed;
}

/* Goes by the window's cells or by the tiles that there are, whichever are fewer. */
static void feed(flat_model *model, dtdb_window window, double depth_m)
{
    if (depth_m > 0)
        make_tiles(model, window);
    size_t fed = 0;
    if (cells_in(window) <= model->tiles.count * FLAT_TILE_CELLS) {
        fed = feed_cells(model, window, depth_m);
    } else {
        for (size_t i = 0; i < model->tiles.count; i++) {
            dtdb_window tile = window_of(model, *(dt_place_key *)model->tiles.blocks[i]);
            fed += feed_cells(model, dt_water_overlap(window, tile), depth_m);
        }
    }
    model->balance.refused_m3 += fmax(0, depth_m) * (double)(cells_in(window) - fed);
}

static dt_status refuse_for_budget(const flat_model *model, dt_error *error)
{
    return dt_fail(error, DT_FULL,
                   "the water needs more than its %" PRIu64 " cells; raise max_cells",
                   model->water.options.max_cells);
}

static dt_status pour(dt_water *water, dtdb_window window, double depth_m, dt_error *error)
{
    flat_model *model = model_of(water);
    double refused = model->balance.refused_m3;
    feed(model, window, depth_m);
    dt_flat_step_ponds(model, 0);
    return model->balance.refused_m3 > refused ? refuse_for_budget(model, error) : DT_OK;
}

static void set_depth(flat_model *model, flat_cell *cell, double depth_m)
{
    if (cell->pond)
        dt_flat_dissolve(model, cell->pond);
    add_and_count(model, cell, depth_m - cell->running_m);
}

static dt_status write_window(dt_water *water, dtdb_window window, size_t stride,
                              const float *depth_m, const float *east_m_s, const float *north_m_s,
                              dt_error *error)
{
    flat_model *model = model_of(water);
    double refused = model->balance.refused_m3;
    for (size_t i = 0; i < cells_in(window); i++) {
        size_t at = i / window.columns * stride + i % window.columns;
        int32_t column = window.column + (int32_t)(i % window.columns);
        int32_t row = window.row + (int32_t)(i / window.columns);
        flat_cell *cell =
            depth_m[at] > 0 ? dt_flat_cell(model, column, row) : find_cell(model, column, row);
        if (!cell) {
            model->balance.refused_m3 += depth_m[at];
            continue;
        }
        set_depth(model, cell, depth_m[at]);
        cell->east_m_s = east_m_s ? east_m_s[at] : 0;
        cell->north_m_s = north_m_s ? north_m_s[at] : 0;
    }
    return model->balance.refused_m3 > refused ? refuse_for_budget(model, error) : DT_OK;
}

static void mark_if_below(flat_cell *cell, double level_m, dt_buffer *marked)
{
    if (cell && !cell->marked && cell->bed_m < level_m) {
        dt_put(marked, &cell, sizeof(flat_cell *));
        cell->marked = !marked->failed;
    }
}

static dt_status fill(dt_water *water, int32_t column, int32_t row, double level_m, dt_error *error)
{
    flat_model *model = model_of(water);
    bool was_held_back = model->balance.held_back;
    model->balance.held_back = false;
    dt_buffer lake = {0};
    mark_if_below(dt_flat_cell(model, column, row), level_m, &lake);
    for (size_t i = 0; i < FLAT_COUNT(lake, flat_cell *) && !model->balance.held_back; i++)
        for (int side = 0; side < DT_WATER_SIDES; side++)
            mark_if_below(dt_flat_beside(model, FLAT_AT(lake, flat_cell *, i), side), level_m,
                          &lake);
    bool fits = !model->balance.held_back && !lake.failed;
    for (size_t i = 0; i < FLAT_COUNT(lake, flat_cell *); i++) {
        flat_cell *cell = FLAT_AT(lake, flat_cell *, i);
        cell->marked = false;
        if (fits && cell->bed_m + flat_depth_m(cell) < level_m)
            set_depth(model, cell, level_m - cell->bed_m);
    }
    dt_buffer_free(&lake);
    dt_flat_drop_dry_tiles(model);
    model->balance.held_back = was_held_back;
    return fits ? DT_OK : refuse_for_budget(model, error);
}

/* Each cell keeps its depth. The ponds that the change touches are found again by the next step. */
static void ground_changed(dt_water *water, dtdb_window window)
{
    flat_model *model = model_of(water);
    dtdb_window around = {window.column - 1, window.row - 1, window.columns + 2, window.rows + 2};
    for (size_t i = 0; i < model->tiles.count; i++) {
        flat_tile *tile = model->tiles.blocks[i];
        if (cells_in(dt_water_overlap(around, window_of(model, tile->key))) == 0)
            continue;
        flat_tile now = *tile;
        dt_flat_load_ground(model, &now);
        for (size_t at = 0; at < FLAT_TILE_CELLS; at++) {
            flat_cell *cell = &tile->cells[at];
            const flat_cell *fresh = &now.cells[at];
            cell->manning_n = fresh->manning_n;
            if (cell->bed_m == fresh->bed_m && cell->infiltration_m_s == fresh->infiltration_m_s)
                continue;
            for (int side = -1; side < DT_WATER_SIDES; side++) {
                flat_cell *near = side < 0 ? cell : dt_flat_beside(model, cell, side);
                if (near && near->pond)
                    dt_flat_dissolve(model, near->pond);
            }
            cell->bed_m = fresh->bed_m;
            cell->infiltration_m_s = fresh->infiltration_m_s;
        }
    }
}

/* ---- Time, and reading ---- */

static double advance(dt_water *water, double seconds, uint32_t max_steps)
{
    flat_model *model = model_of(water);
    double longest_s = fmin(water->options.spacing_x_m, water->options.spacing_y_m) / FASTEST_M_S;
    double left_s = seconds;
    for (uint32_t step = 0; step < max_steps && left_s > 0; step++) {
        double step_s = left_s / ceil(left_s / longest_s);
        model->balance.moving_cells = water->feed_count;
        for (size_t i = 0; i < water->feed_count; i++)
            feed(model, water->feeds[i].window, water->feeds[i].rate_m_s * step_s);
        step_streams(model, step_s);
        dt_flat_step_ponds(model, step_s);
        forget_dry_streams(model);
        model->balance.steps++;
        model->balance.cell_updates += model->balance.moving_cells;
        bool still = model->balance.moving_cells == 0 && model->streams.size == 0;
        left_s = still ? 0 : left_s - step_s;
    }
    dt_flat_drop_dry_tiles(model);
    model->balance.seconds += seconds - left_s;
    return seconds - left_s;
}

static void read_window(const dt_water *water, dtdb_window window, size_t stride, float *depth_m,
                        float *east_m_s, float *north_m_s)
{
    for (uint32_t row = 0; row < window.rows; row++) {
        const flat_cell *cell = NULL;
        for (uint32_t i = 0; i < window.columns; i++) {
            int32_t column = window.column + (int32_t)i;
            if (i == 0 || column % DT_WATER_TILE == 0)
                cell = find_cell((const flat_model *)water, column, window.row + (int32_t)row);
            else if (cell)
                cell++;
            if (cell && depth_m)
                depth_m[row * stride + i] = (float)flat_depth_m(cell);
            if (cell && east_m_s && cell->running_m > 0)
                east_m_s[row * stride + i] = cell->east_m_s;
            if (cell && north_m_s && cell->running_m > 0)
                north_m_s[row * stride + i] = cell->north_m_s;
        }
    }
}

static void mark_ponds_that_moved(flat_model *model)
{
    for (size_t i = 0; i < FLAT_COUNT(model->ponds, flat_pond *); i++) {
        flat_pond *pond = FLAT_AT(model->ponds, flat_pond *, i);
        if (flat_size(pond) == 0 || pond->listed_level_m == flat_level_m(pond))
            continue;
        pond->listed_level_m = flat_level_m(pond);
        for (size_t at = 0; at < flat_size(pond); at++)
            flat_tile_of(FLAT_AT(pond->cells, flat_cell *, at))->changed = true;
    }
}

static void list(dt_water *water, dt_water_listing listing, dt_water_visit *visit, void *context)
{
    flat_model *model = model_of(water);
    bool changes = listing == DT_WATER_CHANGED;
    forget_dry_streams(model);
    if (changes) {
        mark_ponds_that_moved(model);
        for (size_t i = 0; i < model->dried.count; i++)
            visit(context, window_of(model, *(dt_place_key *)model->dried.blocks[i]));
        dt_sparse_clear(&model->dried);
    }
    for (size_t i = 0; i < model->tiles.count; i++) {
        flat_tile *tile = model->tiles.blocks[i];
        if (changes ? tile->changed : tile->uses > 0)
            visit(context, window_of(model, tile->key));
        tile->changed &= !changes;
    }
}

static dt_water_balance measure(const dt_water *water)
{
    const flat_model *model = (const flat_model *)water;
    dt_water_balance now = model->balance;
    for (size_t i = 0; i < FLAT_COUNT(model->streams, flat_cell *); i++)
        now.stored_m3 += FLAT_AT(model->streams, flat_cell *, i)->running_m;
    for (size_t i = 0; i < FLAT_COUNT(model->ponds, flat_pond *); i++)
        now.stored_m3 += FLAT_AT(model->ponds, flat_pond *, i)->volume;
    double *const volumes[] = {&now.stored_m3,      &now.added_m3,   &now.drained_m3,
                               &now.infiltrated_m3, &now.outflow_m3, &now.refused_m3};
    for (size_t i = 0; i < DT_COUNT(volumes); i++)
        *volumes[i] *= water->options.spacing_x_m * water->options.spacing_y_m;
    now.cells = model->tiles.count * FLAT_TILE_CELLS;
    return now;
}

static void free_model(dt_water *water)
{
    flat_model *model = model_of(water);
    dt_flat_free_ponds(model);
    dt_sparse_clear(&model->tiles);
    dt_sparse_clear(&model->dried);
    dt_buffer_free(&model->streams);
    dt_buffer_free(&model->scratch);
    free(model);
}

dt_status dt_flat_create(const dt_water_options *options, dt_water **water, dt_error *error)
{
    static const dt_water_operations operations = {.free = free_model,
                                                   .ground_changed = ground_changed,
                                                   .write = write_window,
                                                   .fill = fill,
                                                   .pour = pour,
                                                   .advance = advance,
                                                   .read = read_window,
                                                   .list = list,
                                                   .measure = measure};
    for (int side = 0; side < DT_WATER_SIDES; side++)
        if (options->edges[side].kind > DT_WATER_OPEN)
            return dt_fail(error, DT_UNSUPPORTED, "the flat model's edges are open or closed");
    flat_model *model = malloc(sizeof *model);
    if (!model)
        return dt_fail_memory(error);
    *model = (flat_model){.water = {&operations, .options = *options},
                          .tiles.block_bytes = sizeof(flat_tile),
                          .dried.block_bytes = sizeof(dt_place_key)};
    *water = &model->water;
    return DT_OK;
}
