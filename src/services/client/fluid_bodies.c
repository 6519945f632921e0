/* The bodies of water: a flood fill over a copy of the wet tiles, and a walk round each shore. */
#include <dt/fluid.h>

#include "util/bytes.h"
#include "util/rect.h"
#include "util/sparse.h"

#include <stdlib.h>

enum {
    SIDE = 16,
    CELLS = SIDE * SIDE
};

typedef struct tile {
    dt_place_key key;
    float depth_m[CELLS], bed_m[CELLS]; /* a cell that is too shallow to count has depth 0 */
    uint32_t body[CELLS];               /* counting from 1 */
} tile;

typedef struct survey {
    const dtdb *water, *ground;
    double least_depth_m, spacing_m;
    dt_rect extent;
    dt_sparse tiles;
    dt_buffer pending; /* of dt_place_key: cells whose neighbours are still to be seen */
    dt_buffer bodies;
    dt_status status;
    dt_error *error;
} survey;

/* East, north, west, south: each is a left turn from the one before. */
static const dt_place_key steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static dt_place_key moved(dt_place_key from, dt_place_key by)
{
    return (dt_place_key){from.x + by.x, from.y + by.y};
}

static bool copy_tile(void *context, dtdb_window cells)
{
    survey *s = context;
    float depth_m[CELLS], bed_m[CELLS];
    const dtdb_window_output output = {DT_WATER_DEPTH, DTDB_VALUE, cells, depth_m};
    s->status = dtdb_window_read(s->water, &output, 1, NULL, s->error);
    if (s->status == DT_OK)
        s->status = dt_fluid_bed(s->water, s->ground, DTDB_ELEVATION, cells, bed_m, s->error);
    if (s->status != DT_OK)
        return false;
    tile *copy = dt_sparse_make(&s->tiles, (dt_place_key){cells.column / SIDE, cells.row / SIDE});
    for (uint32_t i = 0; copy && i < cells.columns * cells.rows; i++) {
        uint32_t at = i / cells.columns * SIDE + i % cells.columns;
        copy->depth_m[at] = depth_m[i] > s->least_depth_m ? depth_m[i] : 0;
        copy->bed_m[at] = bed_m[i];
    }
    if (!copy)
        s->status = dt_fail_memory(s->error);
    return copy;
}

static tile *tile_of(const survey *s, dt_place_key cell, int *at)
{
    if (cell.x < 0 || cell.y < 0)
        return NULL;
    *at = cell.y % SIDE * SIDE + cell.x % SIDE;
    return dt_sparse_find(&s->tiles, (dt_place_key){cell.x / SIDE, cell.y / SIDE});
}

static bool belongs(const survey *s, dt_place_key cell, uint32_t number)
{
    int at;
    const tile *t = tile_of(s, cell, &at);
    return t && t->body[at] == number;
}

static dt_point position(const survey *s, dt_place_key cell, double offset)
{
    return (dt_point){s->extent.x0 + (cell.x + offset) * s->spacing_m,
                      s->extent.y0 + (cell.y + offset) * s->spacing_m};
}

static void take_in(survey *s, dt_place_key cell, uint32_t number, dt_fluid_body *body)
{
    int at;
    tile *t = tile_of(s, cell, &at);
    if (!t || t->depth_m[at] == 0 || t->body[at] != 0)
        return;
    t->body[at] = number;
    dt_put(&s->pending, &cell, sizeof cell);
    double depth_m = t->depth_m[at], area_m2 = s->spacing_m * s->spacing_m;
    body->area_m2 += area_m2;
    body->volume_m3 += depth_m * area_m2;
    body->level_m += depth_m * area_m2 * (t->bed_m[at] + depth_m);
    if (depth_m > body->depth_m) {
        body->depth_m = depth_m;
        body->deepest = position(s, cell, 0);
    }
}

/* Returns the westernmost cell of its southernmost row. */
static dt_place_key flood(survey *s, dt_place_key seed, uint32_t number, dt_fluid_body *body)
{
    dt_place_key first = seed, cell;
    take_in(s, seed, number, body);
    while (s->pending.size > 0) {
        s->pending.size -= sizeof cell;
        memcpy(&cell, s->pending.data + s->pending.size, sizeof cell);
        if (cell.y < first.y || (cell.y == first.y && cell.x < first.x))
            first = cell;
        for (size_t side = 0; side < DT_COUNT(steps); side++)
            take_in(s, moved(cell, steps[side]), number, body);
    }
    body->level_m /= body->volume_m3;
    return first;
}

/* Walks from corner to corner with the water on the left. A corner is named after the cell to its
 * north-east. */
static bool trace(const survey *s, dt_place_key first, uint32_t number, dt_fluid_body *body)
{
    static const dt_place_key ahead_on_the_left[] = {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}};
    dt_buffer outline = {0};
    dt_place_key corner = first;
    int heading = 3;
    do {
        int left = (heading + 1) % 4, right = (heading + 3) % 4;
        int next = !belongs(s, moved(corner, ahead_on_the_left[heading]), number) ? left
                   : belongs(s, moved(corner, ahead_on_the_left[right]), number)  ? right
                                                                                  : heading;
        if (next != heading) {
            dt_point at = position(s, corner, -0.5);
            dt_put(&outline, &at, sizeof at);
            body->box = dt_rect_union(body->box, dt_rect_around(at, 0));
        }
        heading = next;
        corner = moved(corner, steps[heading]);
    } while (corner.x != first.x || corner.y != first.y);
    body->outline = (dt_point *)outline.data;
    body->outline_count = outline.size / sizeof *body->outline;
    return !outline.failed;
}

static bool add_body(survey *s, dt_place_key seed)
{
    dt_fluid_body *body = dt_buffer_extend(&s->bodies, sizeof *body);
    if (!body)
        return false;
    *body = (dt_fluid_body){.box = DT_NO_RECT};
    uint32_t number = (uint32_t)(s->bodies.size / sizeof *body);
    dt_place_key first = flood(s, seed, number, body);
    return !s->pending.failed && trace(s, first, number, body);
}

static dt_status find_bodies(survey *s)
{
    if (!(s->least_depth_m >= 0))
        return dt_fail(s->error, DT_INVALID, "the least depth of a body of water is 0 or more");
    dt_status listed = dtdb_tiles(s->water, DT_WATER_DEPTH, copy_tile, s);
    DT_TRY(s->status);
    if (listed != DT_OK)
        return dt_fail_to_read(s->error, listed, "the water");
    for (size_t i = 0; i < s->tiles.count; i++) {
        const tile *t = s->tiles.blocks[i];
        for (int at = 0; at < CELLS; at++) {
            dt_place_key cell = {t->key.x * SIDE + at % SIDE, t->key.y * SIDE + at / SIDE};
            if (t->depth_m[at] > 0 && t->body[at] == 0 && !add_body(s, cell))
                return dt_fail_memory(s->error);
        }
    }
    return DT_OK;
}

static int larger_first(const void *left, const void *right)
{
    const dt_fluid_body *a = left, *b = right;
    const double order[] = {b->volume_m3 - a->volume_m3, a->outline->y - b->outline->y,
                            a->outline->x - b->outline->x};
    for (size_t i = 0; i < DT_COUNT(order); i++)
        if (order[i] != 0)
            return order[i] < 0 ? -1 : 1;
    return 0;
}

dt_status dt_fluid_bodies(const dtdb *water, const dtdb *ground, double least_depth_m,
                          dt_fluid_body **bodies, size_t *count, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(water);
    survey s = {water,         ground,
                least_depth_m, spec->layers[DT_WATER_DEPTH].detail_spacing_m,
                spec->extent,  .tiles.block_bytes = sizeof(tile),
                .error = error};
    dt_status status = find_bodies(&s);
    dt_sparse_clear(&s.tiles);
    dt_buffer_free(&s.pending);
    *bodies = (dt_fluid_body *)s.bodies.data;
    *count = s.bodies.size / sizeof **bodies;
    if (status != DT_OK) {
        dt_fluid_bodies_free(*bodies, *count);
        *bodies = NULL;
        *count = 0;
    }
    if (*count > 1)
        qsort(*bodies, *count, sizeof **bodies, larger_first);
    return status;
}

void dt_fluid_bodies_free(dt_fluid_body *bodies, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(bodies[i].outline);
    free(bodies);
}
