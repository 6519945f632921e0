/* Copying the model's tiles to the service.
 *
 * Moving water is rounded coarsely, since it compresses far better and is soon replaced. Calm water
 * is rounded finely, so that a lake is still level for whoever takes it over. What rounding takes
 * from one depth is given to the next, so a tile keeps its volume either way. */
#include "dtr/fluid/holder.h"

#include "dtr/water/model.h"

#include <math.h>

#define TILE_CELLS (DT_WATER_TILE * DT_WATER_TILE)
#define LAYERS 3
#define BATCH_TILES 32
#define VISIBLE_M_S 0.05F
#define CALM_M_S 0.01F

/* Steps in a metre, or in a metre a second. */
static const float coarse_steps[LAYERS] = {1024, 32, 32}, fine_steps[LAYERS] = {65536, 1024, 1024};

typedef struct owed_tile {
    dt_place_key key;
    bool looked_at; /* since it last changed */
    bool settled;   /* the service has it, finely rounded */
} owed_tile;

typedef struct tile_values {
    float layers[LAYERS][TILE_CELLS];
} tile_values;

typedef struct batch {
    size_t count;
    owed_tile *tiles[BATCH_TILES];
    bool fine[BATCH_TILES];
    dtdb_patch patches[BATCH_TILES][LAYERS];
    tile_values values[BATCH_TILES];
} batch;

/* ---- What may differ ---- */

static bool owe_cells(void *context, dtdb_window cells)
{
    dt_fluid_holder *holder = context;
    holder->unpublished.block_bytes = sizeof(owed_tile);
    int32_t last_x = (cells.column + (int32_t)cells.columns - 1) / DT_WATER_TILE;
    int32_t last_y = (cells.row + (int32_t)cells.rows - 1) / DT_WATER_TILE;
    for (int32_t y = cells.row / DT_WATER_TILE; y <= last_y; y++) {
        for (int32_t x = cells.column / DT_WATER_TILE; x <= last_x; x++) {
            owed_tile *tile = dt_sparse_make(&holder->unpublished, (dt_place_key){x, y});
            if (tile)
                tile->looked_at = tile->settled = false;
        }
    }
    return true;
}

static void owe_model_tile(void *context, dtdb_window tile)
{
    const dt_fluid_holder *holder = context;
    tile.column += holder->cells.column;
    tile.row += holder->cells.row;
    owe_cells(context, tile);
}

dt_status dt_holder_doubt_all(dt_fluid_holder *holder)
{
    dt_water_list(holder->model, DT_WATER_WET, owe_model_tile, holder);
    return dtdb_tiles(holder->dtr->water, DT_WATER_DEPTH, owe_cells, holder);
}

/* ---- One tile ---- */

static float larger(float a, float b)
{
    return a > b ? a : b;
}

/* Adding 1.5 * 2^23 leaves a float no fraction. Past 2^22 it has little to lose. */
static float whole(float value)
{
    return fabsf(value) < 0x1p22F ? (value + 0x1.8p23F) - 0x1.8p23F : value;
}

/* Returns whether any water is left. */
static bool round_values(tile_values *tile, size_t count, const float steps[LAYERS])
{
    float carried = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        float *depth_m = &tile->layers[DT_WATER_DEPTH][i];
        if (*depth_m > 0) {
            float exact = *depth_m * steps[DT_WATER_DEPTH] + carried;
            float rounded = larger(whole(exact), 0);
            carried = exact - rounded;
            sum += rounded;
            *depth_m = rounded / steps[DT_WATER_DEPTH];
        }
        for (int layer = DT_WATER_U; layer < LAYERS; layer++)
            tile->layers[layer][i] =
                *depth_m > 0 ? whole(tile->layers[layer][i] * steps[layer]) / steps[layer] : 0;
    }
    return sum > 0;
}

/* The velocity of a film is not to be seen. */
static bool differs_visibly(const tile_values *ours, const tile_values *theirs, size_t count,
                            float visible_m, float *speed_m_s)
{
    float depth_m = 0, velocity_m_s = 0, speed = 0;
    for (size_t i = 0; i < count; i++) {
        float own_m = ours->layers[DT_WATER_DEPTH][i], seen = own_m > visible_m ? 1 : 0;
        depth_m = larger(depth_m, fabsf(own_m - theirs->layers[DT_WATER_DEPTH][i]));
        for (int layer = DT_WATER_U; layer < LAYERS; layer++) {
            float own = ours->layers[layer][i];
            velocity_m_s = larger(velocity_m_s, seen * fabsf(own - theirs->layers[layer][i]));
            speed = larger(speed, seen * fabsf(own));
        }
    }
    *speed_m_s = speed;
    return depth_m > visible_m || velocity_m_s > VISIBLE_M_S;
}

static dt_status read_both(const dt_fluid_holder *holder, dtdb_window window, tile_values *ours,
                           tile_values *theirs, dt_error *error)
{
    dtdb_window_output outputs[LAYERS];
    for (dtdb_layer_id layer = 0; layer < LAYERS; layer++)
        outputs[layer] = (dtdb_window_output){layer, DTDB_VALUE, window, theirs->layers[layer]};
    window.column -= holder->cells.column;
    window.row -= holder->cells.row;
    dt_water_read(holder->model, window, ours->layers[DT_WATER_DEPTH], ours->layers[DT_WATER_U],
                  ours->layers[DT_WATER_V]);
    return dtdb_window_read(holder->dtr->water, outputs, LAYERS, NULL, error);
}

static bool are_equal(const tile_values *a, const tile_values *b, size_t count)
{
    for (int layer = 0; layer < LAYERS; layer++)
        for (size_t i = 0; i < count; i++)
            if (a->layers[layer][i] != b->layers[layer][i])
                return false;
    return true;
}

/* Adds the tile to the batch, if it needs writing. */
static dt_status look_at(dt_fluid_holder *holder, owed_tile *tile, bool thorough, batch *b,
                         dt_fluid_news *news, dt_error *error)
{
    const dtdb *water = holder->dtr->water;
    dtdb_window window =
        dt_water_overlap((dtdb_window){tile->key.x * DT_WATER_TILE, tile->key.y * DT_WATER_TILE,
                                       DT_WATER_TILE, DT_WATER_TILE},
                         dtdb_window_within(water, DT_WATER_DEPTH, dtdb_describe(water)->extent));
    size_t count = (size_t)window.columns * window.rows;
    tile_values *ours = &b->values[b->count], theirs;
    DT_TRY(read_both(holder, window, ours, &theirs, error));

    float speed_m_s;
    bool visible =
        differs_visibly(ours, &theirs, count, (float)holder->settings->visible_m, &speed_m_s);
    news->visible |= visible;
    news->speed_m_s = larger(news->speed_m_s, speed_m_s);
    tile->looked_at = !visible;
    if (!visible && !thorough)
        return DT_OK;
    bool fine = speed_m_s < CALM_M_S || !visible;
    bool wet = round_values(ours, count, fine ? fine_steps : coarse_steps);
    tile->settled = fine && are_equal(ours, &theirs, count);
    if (tile->settled)
        return DT_OK;
    for (dtdb_layer_id layer = 0; layer < LAYERS; layer++)
        b->patches[b->count][layer] = (dtdb_patch){layer, wet ? DTDB_SET : DTDB_REVERT, window,
                                                   .values = wet ? ours->layers[layer] : NULL};
    b->fine[b->count] = fine;
    b->tiles[b->count++] = tile;
    return DT_OK;
}

/* ---- All of them ---- */

static dt_status send(dt_fluid_holder *holder, batch *b, dt_error *error)
{
    if (b->count == 0)
        return DT_OK;
    const dtdb_update update = {.patches = (const dtdb_patch *)b->patches,
                                .patch_count = b->count * LAYERS};
    DT_TRY(dt_holder_write(holder, update, error));
    for (size_t i = 0; i < b->count; i++) {
        b->tiles[i]->looked_at = true;
        b->tiles[i]->settled = b->fine[i];
    }
    b->count = 0;
    return DT_OK;
}

static bool is_owed(const void *tile)
{
    return !((const owed_tile *)tile)->settled;
}

dt_status dt_holder_publish(dt_fluid_holder *holder, bool thorough, dt_fluid_news *news,
                            dt_error *error)
{
    *news = (dt_fluid_news){0};
    dt_water_list(holder->model, DT_WATER_CHANGED, owe_model_tile, holder);
    if (!dt_buffer_reserve(&holder->batch, sizeof(batch)))
        return dt_fail_memory(error);
    batch *b = (void *)holder->batch.data;
    b->count = 0;
    for (size_t i = 0; i < holder->unpublished.count; i++) {
        owed_tile *tile = holder->unpublished.blocks[i];
        if (thorough || !tile->looked_at)
            DT_TRY(look_at(holder, tile, thorough, b, news, error));
        if (b->count == BATCH_TILES)
            DT_TRY(send(holder, b, error));
    }
    DT_TRY(send(holder, b, error));
    dt_sparse_sift(&holder->unpublished, is_owed);
    return DT_OK;
}
