/* The tiles of the shallow-water model: a hash table that grows with the water, up to its budget.
 */
#include "dtr/water/shallow.h"

#include "util/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DAMP_M 5e-4F /* a film that is given up when cells run short */
#define MAX_BED_M 1e5F
#define MAX_MANNING 10.0F

double dt_flow_add(dt_flow *flow, int cell, double depth_m)
{
    double before = dt_flow_depth(flow, cell), after = before + depth_m;
    if (after < 0)
        after = 0;
    flow->depth[cell] = (float)after;
    flow->carry[cell] = (float)(after - flow->depth[cell]);
    if (after <= DRY_M)
        flow->velocity[X][cell] = flow->velocity[Y][cell] = 0;
    return after - before;
}

float dt_flow_deepest(const dt_flow *flow)
{
    float deepest = 0;
    for (int cell = 0; cell < CELLS; cell++)
        deepest = flow->depth[cell] > deepest ? flow->depth[cell] : deepest;
    return deepest;
}

uint8_t dt_flow_spills(const dt_flow *flow, float depth_m)
{
    uint8_t spills = 0;
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        int along = side / 2 ? 1 : SIDE, cell = side % 2 * (SIDE - 1) * (SIDE / along), i = 0;
        while (i < SIDE && flow->depth[cell + i * along] <= depth_m)
            i++;
        spills |= (i < SIDE) << side;
    }
    return spills;
}

/* ---- The table ---- */

static dt_tile **bucket_of(const dt_shallow *model, int32_t x, int32_t y)
{
    uint64_t key = (uint64_t)(uint32_t)x << 32 | (uint32_t)y;
    return &model->buckets[dt_hash_mix(key) & (model->capacity - 1)];
}

static void enter(dt_shallow *model, dt_tile *tile)
{
    dt_tile **bucket = bucket_of(model, tile->x, tile->y);
    tile->chain = *bucket;
    *bucket = tile;
}

dt_tile *dt_tile_find(const dt_shallow *model, int32_t x, int32_t y)
{
    dt_tile *tile = model->capacity ? *bucket_of(model, x, y) : NULL;
    while (tile && (tile->x != x || tile->y != y))
        tile = tile->chain;
    return tile;
}

/* Leaves the array as it was if there is no memory. */
static void *resized(void *array, size_t bytes, bool *failed)
{
    void *larger = realloc(array, bytes);
    *failed |= !larger;
    return larger ? larger : array;
}

static bool grow(dt_shallow *model)
{
    size_t capacity = model->capacity ? 2 * model->capacity : 64;
    bool failed = false;
    model->buckets = resized(model->buckets, capacity * sizeof(dt_tile *), &failed);
    model->tiles = resized(model->tiles, capacity * sizeof(dt_tile *), &failed);
    model->awake = resized(model->awake, capacity * sizeof(dt_tile *), &failed);
    model->outcomes = resized(model->outcomes, capacity * sizeof(dt_tile_outcome), &failed);
    model->dried = resized(model->dried, capacity * sizeof(dtdb_window), &failed);
    if (failed)
        return false;
    model->capacity = capacity;
    memset(model->buckets, 0, capacity * sizeof(dt_tile *));
    for (size_t i = 0; i < model->tile_count; i++)
        enter(model, model->tiles[i]);
    return true;
}

static size_t tiles_left(const dt_shallow *model)
{
    return (model->water.options.max_cells - 1) / CELLS + 1 - model->tile_count;
}

dt_tile *dt_tile_get(dt_shallow *model, int32_t x, int32_t y)
{
    dt_tile *tile = dt_tile_find(model, x, y);
    if (tile)
        return tile;
    if (tiles_left(model) == 0 || (model->tile_count == model->capacity && !grow(model)))
        return NULL;
    tile = malloc(sizeof *tile);
    dt_tile_cells *cells = aligned_alloc(alignof(dt_tile_cells), sizeof *cells);
    if (!tile || !cells) {
        free(tile);
        free(cells);
        return NULL;
    }
    memset(cells, 0, sizeof *cells);
    *tile = (dt_tile){
        .now = &cells->flows[0], .next = &cells->flows[1], .cells = cells, .x = x, .y = y};
    model->tiles[model->tile_count++] = tile;
    enter(model, tile);
    for (int i = 0; i < AROUND; i++) {
        tile->around[i] = dt_tile_find(model, x + i % 3 - 1, y + i / 3 - 1);
        if (tile->around[i])
            tile->around[i]->around[AROUND - 1 - i] = tile;
    }
    dt_tile_load_floor(model, tile);
    return tile;
}

static void discard(dt_shallow *model, dt_tile *tile)
{
    dt_tile **link = bucket_of(model, tile->x, tile->y);
    while (*link != tile)
        link = &(*link)->chain;
    *link = tile->chain;
    for (int i = 0; i < AROUND; i++)
        if (tile->around[i])
            tile->around[i]->around[AROUND - 1 - i] = NULL;
    for (int cell = 0; cell < CELLS; cell++)
        model->damp_m3 += dt_flow_depth(tile->now, cell) * dt_cell_area(model);
    if (tile->shown)
        model->dried[model->dried_count++] = dt_tile_window(model, tile);
    free(tile->cells);
    free(tile);
}

static bool is_spare(const dt_tile *tile, float film_m)
{
    if (tile->awake || tile->fed || tile->shore || tile->depth_m > film_m)
        return false;
    for (int side = 0; side < DT_WATER_SIDES; side++) {
        const dt_tile *other = tile->around[dt_beyond(side)];
        if (other && other->spills >> (side ^ 1) & 1 &&
            (other->awake || dt_flow_spills(other->now, film_m) >> (side ^ 1) & 1))
            return false;
    }
    return true;
}

void dt_tiles_sweep(dt_shallow *model)
{
    float film_m = tiles_left(model) == 0 ? DAMP_M : 0;
    size_t kept = 0;
    for (size_t i = 0; i < model->tile_count; i++) {
        if (is_spare(model->tiles[i], film_m))
            discard(model, model->tiles[i]);
        else
            model->tiles[kept++] = model->tiles[i];
    }
    model->tile_count = kept;
    for (size_t i = 0; i < kept && tiles_left(model) > 0; i++)
        if (model->tiles[i]->held)
            dt_tile_wake(model, model->tiles[i]);
}

void dt_tiles_free(dt_shallow *model)
{
    for (size_t i = 0; i < model->tile_count; i++) {
        free(model->tiles[i]->cells);
        free(model->tiles[i]);
    }
    free(model->buckets);
    free(model->tiles);
    free(model->awake);
    free(model->outcomes);
    free(model->dried);
}

/* ---- Windows ---- */

/* The tiles that a window touches. */
static dtdb_window tiles_under(dtdb_window window)
{
    if (window.columns == 0 || window.rows == 0)
        return (dtdb_window){0};
    return (dtdb_window){window.column / SIDE, window.row / SIDE,
                         (window.column % SIDE + window.columns + SIDE - 1) / SIDE,
                         (window.row % SIDE + window.rows + SIDE - 1) / SIDE};
}

bool dt_tiles_next(const dt_shallow *model, dt_tile_walk *walk)
{
    dtdb_window span = tiles_under(walk->window);
    uint64_t places = (uint64_t)span.columns * span.rows;
    bool by_place = places <= model->tile_count;
    while (walk->done < (by_place ? places : model->tile_count)) {
        size_t i = walk->done++;
        walk->tile = by_place ? dt_tile_find(model, span.column + (int32_t)(i % span.columns),
                                             span.row + (int32_t)(i / span.columns))
                              : model->tiles[i];
        if (!walk->tile)
            continue;
        walk->part = dt_water_overlap(walk->window, dt_tile_window(model, walk->tile));
        if (walk->part.columns > 0)
            return true;
    }
    return false;
}

double dt_tiles_cover(dt_shallow *model, dtdb_window window)
{
    dtdb_window span = tiles_under(window);
    for (uint64_t i = 0; i < (uint64_t)span.columns * span.rows; i++)
        if (!dt_tile_get(model, span.column + (int32_t)(i % span.columns),
                         span.row + (int32_t)(i / span.columns)))
            break;
    double missing = (double)window.columns * window.rows;
    for (dt_tile_walk walk = {.window = window}; dt_tiles_next(model, &walk);)
        missing -= walk.part.columns * walk.part.rows;
    return missing;
}

/* ---- A tile's contents ---- */

/* NaN gives `low`. */
static float clamped(float value, float low, float high)
{
    return value > high ? high : value > low ? value : low;
}

/* A pressure on the surface drives the water exactly as a rise in the bed does. */
static void lay_hulls(const dt_shallow *model, dt_tile *tile)
{
    const dt_water_options *grid = &model->water.options;
    for (size_t i = 0; i < model->water.hull_count; i++) {
        const dt_water_hull *hull = &model->water.hulls[i];
        dtdb_window part = dt_water_overlap(dt_water_cells_within(grid, dt_hull_reach(grid, hull)),
                                            dt_tile_window(model, tile));
        for (int32_t row = part.row; row < part.row + (int32_t)part.rows; row++)
            for (int32_t column = part.column; column < part.column + (int32_t)part.columns;
                 column++)
                tile->cells->floor.bed[dt_cell_index(column, row)] +=
                    (float)dt_hull_head(grid, hull, column, row);
    }
}

void dt_tile_load_floor(dt_shallow *model, dt_tile *tile)
{
    const dt_water_options *grid = &model->water.options;
    dtdb_window window = dt_tile_window(model, tile);
    float bed[CELLS] = {0}, manning[CELLS] = {0}, infiltration[CELLS] = {0};
    grid->ground(grid->context, window, bed, manning, infiltration);

    dt_tile_cells *cells = tile->cells;
    cells->floor = model->wall->floor;
    bool rough = false, porous = false;
    for (uint32_t y = 0, given = 0; y < window.rows; y++)
        for (uint32_t cell = y * SIDE; cell < y * SIDE + window.columns; cell++, given++) {
            float n = clamped(manning[given], 0, MAX_MANNING);
            if (fabsf(bed[given]) <= MAX_BED_M)
                cells->floor.bed[cell] = bed[given];
            cells->floor.drag[cell] = GRAVITY * n * n;
            cells->infiltration[cell] = clamped(infiltration[given], 0, 1);
            rough |= n > 0;
            porous |= infiltration[given] > 0;
        }
    tile->rough = rough;
    tile->porous = porous;
    lay_hulls(model, tile);
}

void dt_tile_disturb(dt_shallow *model, dt_tile *tile)
{
    float deepest = dt_flow_deepest(tile->now);
    tile->changed |= tile->depth_m > 0 || deepest > 0;
    tile->depth_m = deepest;
    tile->spills = dt_flow_spills(tile->now, DRY_M);
    dt_tile_wake(model, tile);
}
