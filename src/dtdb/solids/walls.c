#include "dtdb/solids/walls.h"

#include "util/bytes.h"
#include "util/hash.h"
#include "util/rect.h"

#include <float.h>

#define FINEST_CELL_M 16.0
#define MAX_CELLS_A_SIDE 65536
#define ENTRIES_A_WALL 4 /* on average, at most; the cells widen until that holds */

/* ---- In memory: the grid, the walls, the buckets and the entries ---- */

static uint32_t buckets_for(uint32_t count)
{
    uint32_t buckets = 4096;
    while (buckets < 2 * count)
        buckets *= 2;
    return buckets;
}

uint64_t dtdb_walls_bytes(uint32_t count)
{
    if (count == 0)
        return 0;
    return sizeof(dtdb_wall_grid) + (buckets_for(count) + 1) * (uint64_t)sizeof(dtdb_wall_bucket) +
           count * (uint64_t)(sizeof(dt_solid) + ENTRIES_A_WALL * sizeof(dtdb_wall_entry));
}

dtdb_walls dtdb_walls_attach(const void *memory, uint32_t count)
{
    if (count == 0)
        return (dtdb_walls){0};
    const dtdb_wall_grid *grid = memory;
    dtdb_walls walls = {*grid, count, buckets_for(count) - 1, ENTRIES_A_WALL * count,
                        (const void *)(grid + 1)};
    walls.buckets = (const void *)(walls.solids + count);
    walls.entries = (const void *)(walls.buckets + walls.bucket_mask + 2);
    return walls;
}

/* ---- Cells ---- */

typedef struct cells {
    uint32_t x0, y0, x1, y1;
} cells;

static uint32_t cell_at(double place, uint32_t count)
{
    return place >= count ? count - 1 : place > 0 ? (uint32_t)place : 0;
}

static dt_point in_cells(const dtdb_wall_grid *grid, dt_point at)
{
    return (dt_point){(at.x - grid->origin.x) * grid->cells_per_m,
                      (at.y - grid->origin.y) * grid->cells_per_m};
}

static cells cells_of(const dtdb_wall_grid *grid, dt_rect rect)
{
    dt_point low = in_cells(grid, (dt_point){rect.x0, rect.y0});
    dt_point high = in_cells(grid, (dt_point){rect.x1, rect.y1});
    return (cells){cell_at(low.x, grid->columns), cell_at(low.y, grid->rows),
                   cell_at(high.x, grid->columns), cell_at(high.y, grid->rows)};
}

/* A wall's box is grown a little, so that a line along the edge of a cell finds it either way. */
static cells cells_of_wall(const dtdb_wall_grid *grid, const dt_solid *wall)
{
    return cells_of(grid, dt_rect_grown(dt_solid_box(wall), 1e-3));
}

static uint64_t cell_count(cells span)
{
    return (uint64_t)(span.x1 - span.x0 + 1) * (span.y1 - span.y0 + 1);
}

static uint32_t bucket_of(const dtdb_walls *walls, uint32_t x, uint32_t y)
{
    return (y * walls->grid.columns + x) & walls->bucket_mask;
}

/* ---- Storing ---- */

static dtdb_wall_grid grid_for(const dt_solid *solids, uint32_t count)
{
    dt_rect box = DT_NO_RECT;
    for (uint32_t i = 0; i < count; i++)
        box = dt_rect_union(box, dt_solid_box(&solids[i]));
    box = dt_rect_grown(box, 1);
    double width_m = box.x1 - box.x0, height_m = box.y1 - box.y0;
    double cell_m = fmax(FINEST_CELL_M, fmax(width_m, height_m) / MAX_CELLS_A_SIDE);
    for (;;) {
        /* With an odd count of columns, no two cells of a column share a bucket soon. */
        dtdb_wall_grid grid = {{box.x0, box.y0},
                               1 / cell_m,
                               ((uint32_t)(width_m / cell_m) + 1) | 1,
                               (uint32_t)(height_m / cell_m) + 1};
        uint64_t entries = 0;
        for (uint32_t i = 0; i < count; i++)
            entries += cell_count(cells_of_wall(&grid, &solids[i]));
        if (entries <= (uint64_t)ENTRIES_A_WALL * count)
            return grid;
        cell_m *= 1.5;
    }
}

static dtdb_wall_entry entry_of(const dtdb_wall_grid *grid, const dt_solid *wall)
{
    dt_point a = in_cells(grid, wall->ends[0].at), b = in_cells(grid, wall->ends[1].at);
    double rounding = 8 * FLT_EPSILON * (grid->columns + grid->rows);
    return (dtdb_wall_entry){{{(float)a.x, (float)a.y}, {(float)b.x, (float)b.y}},
                             (float)(wall->width_m / 2 * grid->cells_per_m + rounding),
                             (uint32_t)wall->key - 1};
}

/* A counting sort, in two passes: with no `entries` it counts, and with them it counts down. */
static void file_wall(const dtdb_walls *walls, const dt_solid *wall, dtdb_wall_entry *entries)
{
    cells span = cells_of_wall(&walls->grid, wall);
    float top_z = nextafterf((float)fmax(wall->ends[0].top_z, wall->ends[1].top_z), INFINITY);
    for (uint32_t y = span.y0; y <= span.y1; y++)
        for (uint32_t x = span.x0; x <= span.x1; x++) {
            dtdb_wall_bucket *bucket = (dtdb_wall_bucket *)&walls->buckets[bucket_of(walls, x, y)];
            if (entries)
                entries[--bucket->first] = entry_of(&walls->grid, wall);
            else
                bucket->top_z = bucket->first++ ? fmaxf(bucket->top_z, top_z) : top_z;
        }
}

static void file_walls(const dtdb_walls *walls)
{
    dtdb_wall_bucket *buckets = (dtdb_wall_bucket *)walls->buckets;
    for (uint32_t i = 0; i < walls->count; i++)
        file_wall(walls, &walls->solids[i], NULL);
    for (uint32_t i = 0, total = 0; i <= walls->bucket_mask + 1; i++) {
        if (buckets[i].first == 0)
            buckets[i].top_z = -INFINITY;
        buckets[i].first = total += buckets[i].first;
    }
    for (uint32_t i = walls->count; i-- > 0;)
        file_wall(walls, &walls->solids[i], (dtdb_wall_entry *)walls->entries);
}

static uint64_t hash_wall(uint64_t hash, const dt_solid *wall)
{
    for (const dt_solid_end *end = wall->ends; end < wall->ends + 2; end++) {
        const double numbers[] = {end->at.x, end->at.y, end->bottom_z, end->top_z};
        for (size_t i = 0; i < DT_COUNT(numbers); i++)
            hash = dt_hash_add(hash, dt_double_bits(numbers[i] + 0.0));
    }
    return dt_hash_add(dt_hash_add(hash, dt_double_bits(wall->width_m)), wall->material);
}

uint64_t dtdb_walls_hash(uint64_t hash, const dt_solid *solids, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        hash = hash_wall(hash, &solids[i]);
    return hash;
}

dt_status dtdb_walls_store(const dt_solid *solids, uint32_t count, void *memory, dt_error *error)
{
    if (count == 0)
        return DT_OK;
    dtdb_wall_grid *grid = memory;
    dt_solid *stored = (void *)(grid + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (solids[i].use != DT_SOLID_WALL)
            return dt_fail(error, DT_INVALID, "wall %u is a deck; lay it as a record", i + 1);
        if (dtdb_solid_check(&solids[i], error) != DT_OK) {
            dt_error_prefix(error, "wall %u: ", i + 1);
            return DT_INVALID;
        }
        stored[i] = solids[i];
        stored[i].key = i + 1;
    }
    *grid = grid_for(stored, count);
    dtdb_walls walls = dtdb_walls_attach(memory, count);
    file_walls(&walls);
    return DT_OK;
}

/* ---- Finding. Numbers from the memory are checked before they index anything. ---- */

static uint32_t end_of(const dtdb_walls *walls, uint32_t bucket)
{
    uint32_t end = walls->buckets[bucket + 1].first;
    return end <= walls->max_entries ? end : 0;
}

static bool box_meets(const dt_solid *wall, dt_rect rect)
{
    return dt_rects_meet(dt_solid_box(wall), rect);
}

/* A wall is in several cells of the span. It is visited in the first. */
static bool visit_cell(const dtdb_walls *walls, dt_rect rect, cells span, const uint32_t cell[2],
                       dtdb_solid_visitor *visit, void *context)
{
    uint32_t bucket = bucket_of(walls, cell[0], cell[1]), previous = UINT32_MAX;
    for (uint32_t i = walls->buckets[bucket].first, end = end_of(walls, bucket); i < end; i++) {
        uint32_t number = walls->entries[i].wall;
        if (number >= walls->count || number == previous ||
            !box_meets(&walls->solids[number], rect))
            continue;
        previous = number;
        cells own = cells_of_wall(&walls->grid, &walls->solids[number]);
        if (cell[0] == (own.x0 > span.x0 ? own.x0 : span.x0) &&
            cell[1] == (own.y0 > span.y0 ? own.y0 : span.y0) &&
            !visit(context, &walls->solids[number]))
            return false;
    }
    return true;
}

bool dtdb_walls_within(const dtdb_walls *walls, dt_rect rect, dtdb_solid_visitor *visit,
                       void *context)
{
    if (walls->count == 0 || dt_rect_is_empty(rect))
        return true;
    cells span = cells_of(&walls->grid, rect);
    if (cell_count(span) > walls->count) {
        for (const dt_solid *wall = walls->solids; wall < walls->solids + walls->count; wall++)
            if (box_meets(wall, rect) && !visit(context, wall))
                return false;
        return true;
    }
    for (uint32_t y = span.y0; y <= span.y1; y++)
        for (uint32_t x = span.x0; x <= span.x1; x++)
            if (!visit_cell(walls, rect, span, (uint32_t[]){x, y}, visit, context))
                return false;
    return true;
}

/* A line in plan, in cells. */
typedef struct walk {
    float across[2],
        offset; /* a point's distance from it is its product with `across`, less this */
    dtdb_solid_visitor *visit;
    void *context;
} walk;

static void walk_bucket(const dtdb_walls *walls, const walk *w, uint32_t bucket)
{
    for (uint32_t i = walls->buckets[bucket].first, end = end_of(walls, bucket); i < end; i++) {
        const dtdb_wall_entry *entry = &walls->entries[i];
        float a = entry->ends[0][0] * w->across[0] + entry->ends[0][1] * w->across[1] - w->offset;
        float b = entry->ends[1][0] * w->across[0] + entry->ends[1][1] * w->across[1] - w->offset;
        if (fabsf(a + b) - fabsf(a - b) <= 2 * entry->margin && entry->wall < walls->count)
            w->visit(w->context, &walls->solids[entry->wall]);
    }
}

void dtdb_walls_along(const dtdb_walls *walls, dt_vector from, dt_vector way, const double *reach,
                      dtdb_solid_visitor *visit, void *context)
{
    if (walls->count == 0)
        return;
    const dtdb_wall_grid *grid = &walls->grid;
    dt_point place = in_cells(grid, (dt_point){from.x, from.y});
    const double start[2] = {place.x, place.y};
    const double rate[2] = {way.x * grid->cells_per_m, way.y * grid->cells_per_m};
    const uint32_t counts[2] = {grid->columns, grid->rows};
    dtdb_stretch over = {0, *reach};
    for (int axis = 0; axis < 2; axis++) {
        dtdb_stretch_clip(&over, -start[axis], -rate[axis]);
        dtdb_stretch_clip(&over, start[axis] - counts[axis], rate[axis]);
    }
    if (!(over.enter <= over.leave))
        return;

    double length = sqrt(rate[0] * rate[0] + rate[1] * rate[1]);
    dt_point across =
        length > 0 ? (dt_point){-rate[1] / length, rate[0] / length} : (dt_point){1, 0};
    const walk w = {{(float)across.x, (float)across.y},
                    (float)(across.x * start[0] + across.y * start[1]),
                    visit,
                    context};
    uint32_t cell[2], step[2];
    double next[2], stride[2];
    for (int axis = 0; axis < 2; axis++) {
        cell[axis] = cell_at(start[axis] + over.enter * rate[axis], counts[axis]);
        step[axis] = rate[axis] > 0 ? 1 : UINT32_MAX;
        stride[axis] = rate[axis] != 0 ? 1 / fabs(rate[axis]) : 0;
        next[axis] =
            rate[axis] != 0 ? (cell[axis] + (rate[axis] > 0) - start[axis]) / rate[axis] : INFINITY;
    }
    for (double t = over.enter; t <= over.leave && t <= *reach;) {
        int axis = next[1] < next[0];
        double end = next[axis] < over.leave ? next[axis] : over.leave;
        uint32_t bucket = bucket_of(walls, cell[0], cell[1]);
        if (from.z + (way.z > 0 ? t : end) * way.z <= walls->buckets[bucket].top_z)
            walk_bucket(walls, &w, bucket);
        t = next[axis];
        next[axis] += stride[axis];
        cell[axis] += step[axis];
        if (cell[axis] >= counts[axis])
            break;
    }
}
