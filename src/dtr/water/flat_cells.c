/* The flat-surface model's grid: tiles where it is wet, and beside them. */
#include "dtr/water/flat.h"

static const dt_place_key steps[DT_WATER_SIDES] = {[DT_WATER_WEST] = {-1, 0},
                                                   [DT_WATER_EAST] = {1, 0},
                                                   [DT_WATER_SOUTH] = {0, -1},
                                                   [DT_WATER_NORTH] = {0, 1}};

void dt_flat_load_ground(flat_model *model, flat_tile *tile)
{
    const dt_water_options *grid = &model->water.options;
    dtdb_window window = dt_water_tile_window(grid, tile->key.x, tile->key.y);
    float bed_m[FLAT_TILE_CELLS], manning_n[FLAT_TILE_CELLS] = {0};
    float infiltration_m_s[FLAT_TILE_CELLS] = {0};
    grid->ground(grid->context, window, bed_m, manning_n, infiltration_m_s);
    for (uint32_t i = 0; i < window.columns * window.rows; i++) {
        uint32_t index = i / window.columns * DT_WATER_TILE + i % window.columns;
        flat_cell *cell = &tile->cells[index];
        cell->index = (uint8_t)index;
        cell->bed_m = bed_m[i];
        cell->manning_n = manning_n[i];
        cell->infiltration_m_s = infiltration_m_s[i];
    }
}

static bool is_on_grid(const flat_model *model, int64_t column, int64_t row)
{
    const dt_water_options *grid = &model->water.options;
    return column >= 0 && row >= 0 && column < grid->columns && row < grid->rows;
}

flat_cell *dt_flat_cell(flat_model *model, int64_t column, int64_t row)
{
    if (!is_on_grid(model, column, row))
        return NULL;
    dt_place_key key = {(int32_t)(column / DT_WATER_TILE), (int32_t)(row / DT_WATER_TILE)};
    flat_tile *tile = dt_sparse_find(&model->tiles, key);
    if (!tile) {
        bool has_room = model->tiles.count * FLAT_TILE_CELLS < model->water.options.max_cells;
        tile = has_room ? dt_sparse_make(&model->tiles, key) : NULL;
        model->balance.held_back |= !tile;
        if (!tile)
            return NULL;
        dt_flat_load_ground(model, tile);
    }
    return &tile->cells[row % DT_WATER_TILE * DT_WATER_TILE + column % DT_WATER_TILE];
}

static dt_place_key place_beside(flat_cell *cell, int side)
{
    dt_place_key tile = flat_tile_of(cell)->key;
    return (dt_place_key){tile.x * DT_WATER_TILE + cell->index % DT_WATER_TILE + steps[side].x,
                          tile.y * DT_WATER_TILE + cell->index / DT_WATER_TILE + steps[side].y};
}

flat_cell *dt_flat_beside(flat_model *model, flat_cell *cell, int side)
{
    dt_place_key at = place_beside(cell, side), tile = flat_tile_of(cell)->key;
    if (is_on_grid(model, at.x, at.y) && at.x / DT_WATER_TILE == tile.x &&
        at.y / DT_WATER_TILE == tile.y)
        return cell + (steps[side].y * DT_WATER_TILE + steps[side].x);
    return dt_flat_cell(model, at.x, at.y);
}

bool dt_flat_is_exit(const flat_model *model, flat_cell *cell, int side)
{
    dt_place_key at = place_beside(cell, side);
    return model->water.options.edges[side].kind == DT_WATER_OPEN && !is_on_grid(model, at.x, at.y);
}

double dt_flat_add(flat_model *model, flat_cell *cell, double depth_m)
{
    double *held = cell->pond ? &cell->pond->volume : &cell->running_m;
    double added_m = depth_m > -*held ? depth_m : -*held;
    *held += added_m;
    if (cell->pond || added_m == 0)
        return added_m;
    flat_tile *tile = flat_tile_of(cell);
    tile->changed = true;
    if (!cell->listed && dt_buffer_reserve(&model->streams, sizeof(flat_cell *))) {
        dt_put(&model->streams, &cell, sizeof(flat_cell *));
        cell->listed = true;
        tile->uses++;
    }
    return added_m;
}

static bool is_needed(const void *tile)
{
    return ((const flat_tile *)tile)->needed;
}

/* A tile beside a wet one stays, since it holds the shore. */
void dt_flat_drop_dry_tiles(flat_model *model)
{
    size_t before = model->tiles.count;
    for (size_t i = 0; i < before; i++) {
        flat_tile *tile = model->tiles.blocks[i];
        tile->needed = tile->uses > 0;
        for (int side = 0; side < DT_WATER_SIDES && !tile->needed; side++) {
            dt_place_key key = {tile->key.x + steps[side].x, tile->key.y + steps[side].y};
            const flat_tile *beside = dt_sparse_find(&model->tiles, key);
            tile->needed = beside && beside->uses > 0;
        }
        if (!tile->needed && tile->changed)
            tile->needed = !dt_sparse_make(&model->dried, tile->key);
    }
    dt_sparse_sift(&model->tiles, is_needed);
    model->balance.held_back &= model->tiles.count == before;
}
