#include "dtr/thermal/cooling.h"

#include "dtr/common/box.h"
#include "util/error.h"
#include "util/layers.h"

#include <math.h>

#define SIDE 16 /* as the database's own tiles, so that one which has cooled is freed */
#define POSTS (SIDE * SIDE)
#define MAX_NOTICED_POSTS ((size_t)256 * 256) /* past this, the tiles that exist are listed */
#define BATCH 32
#define VISIBLE_SHARE 0.02 /* of a tile's peak */
#define GRAIN_K 0x1p-10    /* rounder numbers compress better */

typedef struct warm_tile {
    dt_place_key key;
    double cooled_s, due_s; /* its values are as they were at `cooled_s` */
    bool disturbed;         /* another has written to it since the last look */
    bool cold;
} warm_tile;

typedef struct noticing {
    dt_cooling *cooling;
    dtdb_window area;
    double now_s;
    bool failed;
} noticing;

static bool notice_window(void *context, dtdb_window posts)
{
    noticing *n = context;
    dt_box box = dt_box_intersection(dt_box_of(posts), dt_box_of(n->area));
    for (int32_t y = box.y0 / SIDE; y <= box.y1 / SIDE; y++) {
        for (int32_t x = box.x0 / SIDE; x <= box.x1 / SIDE; x++) {
            size_t known = n->cooling->tiles.count;
            warm_tile *tile = dt_sparse_make(&n->cooling->tiles, (dt_place_key){x, y});
            n->failed = !tile;
            if (!tile)
                return false;
            double cooled_s = n->cooling->tiles.count > known ? n->now_s : tile->cooled_s;
            *tile = (warm_tile){tile->key, cooled_s, n->now_s, .disturbed = true};
        }
    }
    return true;
}

dt_status dt_cooling_notice(dt_cooling *cooling, dt_rect area, double now_s, dt_error *error)
{
    cooling->tiles.block_bytes = sizeof(warm_tile);
    noticing n = {cooling, dtdb_window_within(cooling->ground, cooling->layer, area),
                  .now_s = now_s};
    if ((uint64_t)n.area.columns * n.area.rows > MAX_NOTICED_POSTS)
        DT_TRY(dtdb_tiles(cooling->ground, cooling->layer, notice_window, &n));
    else
        notice_window(&n, n.area);
    return n.failed ? dt_fail_memory(error) : DT_OK;
}

/* ---- One tile ---- */

typedef struct reading {
    dtdb_window window;
    size_t posts;
    float base[POSTS], excess[POSTS], rates_per_s[POSTS];
    double peak_k, fastest_k_per_s;
} reading;

static dt_status read_tile(const dt_cooling *cooling, const warm_tile *tile, reading *r,
                           uint64_t *version, dt_error *error)
{
    const dtdb *ground = cooling->ground;
    dtdb_window whole = {tile->key.x * SIDE, tile->key.y * SIDE, SIDE, SIDE};
    r->window =
        dtdb_window_within(ground, cooling->layer, dtdb_window_rect(ground, cooling->layer, whole));
    r->posts = (size_t)r->window.columns * r->window.rows;
    const dtdb_window_output reads[] = {{cooling->layer, DTDB_BASE, r->window, r->base},
                                        {cooling->layer, DTDB_CHANGE, r->window, r->excess}};
    DT_TRY(dtdb_window_read(ground, reads, DT_COUNT(reads), version, error));
    DT_TRY(dt_layer_read_under(ground, cooling->soil, cooling->layer, r->window, r->rates_per_s,
                               error));
    r->peak_k = r->fastest_k_per_s = 0;
    for (size_t i = 0; i < r->posts; i++) {
        float soil = r->rates_per_s[i], excess_k = fabsf(r->excess[i]);
        int number = soil >= 0 && soil <= DT_SOIL_MAX_NUMBER ? (int)(soil + 0.5) : 0;
        r->rates_per_s[i] = cooling->settings->rates_per_s[number];
        double k_per_s = excess_k * r->rates_per_s[i];
        r->peak_k = excess_k > r->peak_k ? excess_k : r->peak_k;
        r->fastest_k_per_s = k_per_s > r->fastest_k_per_s ? k_per_s : r->fastest_k_per_s;
    }
    return DT_OK;
}

/* Until the post that cools fastest has changed visibly. */
static double wait_s(const dt_cooling *cooling, const reading *r)
{
    double step_k =
        fmin(fmax(cooling->settings->visible_k, VISIBLE_SHARE * r->peak_k), r->peak_k / 2);
    return r->fastest_k_per_s > 0 ? step_k / r->fastest_k_per_s : INFINITY;
}

/* Returns the peak that is left. */
static double decay(const reading *r, double seconds, float *values, uint8_t *mask)
{
    double peak_k = 0, kept = 1;
    float rate_per_s = 0;
    for (size_t i = 0; i < r->posts; i++) {
        if (r->rates_per_s[i] != rate_per_s) {
            rate_per_s = r->rates_per_s[i];
            kept = exp(-rate_per_s * seconds);
        }
        mask[i] = r->excess[i] != 0;
        double excess_k = mask[i] ? rint(r->excess[i] * kept / GRAIN_K) * GRAIN_K : 0;
        values[i] = (float)(r->base[i] + excess_k);
        peak_k = fabs(excess_k) > peak_k ? fabs(excess_k) : peak_k;
    }
    return peak_k;
}

/* ---- Many tiles in one update ---- */

typedef struct batch {
    size_t count;
    uint64_t version; /* of the earliest read */
    warm_tile *tiles[BATCH];
    double waits_s[BATCH];
    bool were_warm[BATCH]; /* a hey-you takes in a post of the tiles around it, too */
    dtdb_patch patches[BATCH];
    float values[BATCH][POSTS];
    uint8_t masks[BATCH][POSTS];
} batch;

static dt_status look_at(const dt_cooling *cooling, warm_tile *tile, double now_s, batch *b,
                         dt_error *error)
{
    reading r;
    DT_TRY(read_tile(cooling, tile, &r, b->count == 0 ? &b->version : NULL, error));
    double cold_k = cooling->settings->visible_k / 2, waiting_s = wait_s(cooling, &r);
    /* New heat has not lain there since `cooled_s`. It is charged one visible step at the most. */
    if (tile->disturbed)
        tile->cooled_s =
            fmax(tile->cooled_s, now_s - fmax(waiting_s, 1 / cooling->settings->cycles_hz));
    tile->disturbed = false;
    if (r.peak_k >= cold_k && now_s < tile->cooled_s + waiting_s) {
        tile->due_s = tile->cooled_s + waiting_s;
        return DT_OK;
    }
    size_t i = b->count++;
    bool cold = decay(&r, now_s - tile->cooled_s, b->values[i], b->masks[i]) < cold_k;
    b->tiles[i] = tile;
    b->waits_s[i] = waiting_s;
    b->were_warm[i] = r.peak_k > 0;
    b->patches[i] = cold ? (dtdb_patch){cooling->layer, DTDB_REVERT, .window = r.window}
                         : (dtdb_patch){cooling->layer, DTDB_SET, r.window, .values = b->values[i],
                                        .mask = b->masks[i]};
    return DT_OK;
}

/* A tile that another has just written stays due. It must not hold up the rest, so they are tried
 * one by one. */
static dt_status write_tiles(dt_cooling *cooling, const batch *b, size_t first, size_t count,
                             double now_s, dt_error *error)
{
    const dtdb_update update = {&b->patches[first], count, .unchanged_since = b->version};
    dt_status status = cooling->write(cooling->context, &update, error);
    for (size_t i = first; i < first + count; i++) {
        if (status == DT_CONFLICT && count > 1)
            DT_TRY(write_tiles(cooling, b, i, 1, now_s, error));
        if (status != DT_OK)
            continue;
        bool cold = b->patches[i].operation == DTDB_REVERT;
        *b->tiles[i] = (warm_tile){b->tiles[i]->key, now_s, now_s + b->waits_s[i], .cold = cold};
        *(cold ? &cooling->given_back : &cooling->rewritten) += b->were_warm[i];
    }
    return status == DT_CONFLICT ? DT_OK : status;
}

static bool is_warm(const void *tile)
{
    return !((const warm_tile *)tile)->cold;
}

dt_status dt_cooling_step(dt_cooling *cooling, double now_s, dt_error *error)
{
    cooling->rewritten = cooling->given_back = 0;
    batch b;
    bool wrote = false;
    dt_status status = DT_OK;
    for (size_t i = 0; i < cooling->tiles.count && status == DT_OK;) {
        for (b.count = 0; i < cooling->tiles.count && b.count < BATCH && status == DT_OK; i++) {
            warm_tile *tile = cooling->tiles.blocks[i];
            if (tile->due_s <= now_s)
                status = look_at(cooling, tile, now_s, &b, error);
        }
        wrote |= b.count > 0;
        if (status == DT_OK && b.count > 0)
            status = write_tiles(cooling, &b, 0, b.count, now_s, error);
    }
    if (wrote)
        dt_sparse_sift(&cooling->tiles, is_warm);
    return status;
}
