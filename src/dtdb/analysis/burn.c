/* Burning lines and areas into a raster, a row of posts at a time. */
#include "dtdb/formats/formats.h"

#include <dt/analysis.h>

#include <math.h>
#include <stdlib.h>

/* Of a cell: a post that misses an edge only by rounding is on it. */
#define SLACK 1e-6

/* The first post at or after a coordinate; 0 or `count` beyond the ends. */
static uint32_t post_from(double at, double first, double spacing, uint32_t count)
{
    return (uint32_t)fmin(fmax(ceil((at - first) / spacing - SLACK), 0), count);
}

static uint32_t row_from(const dtdb_raster *raster, double y)
{
    return post_from(y, raster->south_west.y, raster->spacing_y, raster->rows);
}

static double y_of(const dtdb_raster *raster, uint32_t row)
{
    return raster->south_west.y + row * raster->spacing_y;
}

/* From `west` up to, but not including, `east`. */
static uint64_t burn_run(dtdb_raster *raster, uint32_t row, double west, double east, float value)
{
    uint32_t first = post_from(west, raster->south_west.x, raster->spacing_x, raster->columns);
    uint32_t end = post_from(east, raster->south_west.x, raster->spacing_x, raster->columns);
    for (uint32_t column = first; column < end; column++)
        dtdb_raster_row(raster, row)[column] = value;
    return end > first ? end - first : 0;
}

/* ---- Lines: each segment is a rectangle, and a disc at each end ---- */

typedef struct run {
    double west, east;
} run;

static void widen(run *r, double x)
{
    r->west = fmin(r->west, x);
    r->east = fmax(r->east, x);
}

static run cross_segment(dt_point a, dt_point b, double radius, double y)
{
    run r = {INFINITY, -INFINITY};
    double length = hypot(b.x - a.x, b.y - a.y);
    for (int side = -1; side <= 1; side += 2) {
        dt_point end = side < 0 ? a : b;
        double squared = radius * radius - (y - end.y) * (y - end.y);
        if (squared >= 0) {
            widen(&r, end.x - sqrt(squared));
            widen(&r, end.x + sqrt(squared));
        }
        if (a.y == b.y)
            continue;
        dt_point start = {a.x + side * radius * (b.y - a.y) / length,
                          a.y - side * radius * (b.x - a.x) / length};
        double t = (y - start.y) / (b.y - a.y);
        if (t >= 0 && t <= 1)
            widen(&r, start.x + t * (b.x - a.x));
    }
    return r;
}

uint64_t dtdb_burn_line(dtdb_raster *raster, const dt_point *points, size_t count, double width_m,
                        float value)
{
    double least = count > 1 ? fmax(raster->spacing_x, raster->spacing_y)
                             : hypot(raster->spacing_x, raster->spacing_y);
    double radius = fmax(width_m, least) / 2 + 4 * SLACK * least;
    uint64_t posts = 0;
    for (size_t i = count > 1; i < count; i++) {
        dt_point a = points[i > 0 ? i - 1 : 0], b = points[i];
        uint32_t end = row_from(raster, fmax(a.y, b.y) + radius);
        for (uint32_t row = row_from(raster, fmin(a.y, b.y) - radius); row < end; row++) {
            run r = cross_segment(a, b, radius, y_of(raster, row));
            posts += burn_run(raster, row, r.west, r.east, value);
        }
    }
    return posts;
}

/* ---- Areas: in each row, between the first crossing of an edge and the second, and so on ---- */

typedef struct crossing {
    uint32_t row;
    double x;
} crossing;

typedef struct crossings {
    crossing *items;
    size_t count, capacity;
} crossings;

static bool add_edge(const dtdb_raster *raster, dt_point a, dt_point b, crossings *all)
{
    uint32_t row = row_from(raster, fmin(a.y, b.y)), end = row_from(raster, fmax(a.y, b.y));
    if (row >= end)
        return true;
    crossing *items =
        dt_array_grow(all->items, &all->capacity, all->count + (end - row), sizeof *items);
    if (!items)
        return false;
    all->items = items;
    for (; row < end; row++) {
        double t = fmin(fmax((y_of(raster, row) - a.y) / (b.y - a.y), 0), 1);
        items[all->count++] = (crossing){row, a.x + t * (b.x - a.x)};
    }
    return true;
}

static int compare_crossings(const void *first, const void *second)
{
    const crossing *a = first, *b = second;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : (a->x > b->x) - (a->x < b->x);
}

dt_status dtdb_burn_area(dtdb_raster *raster, const dt_point *points, const size_t *ring_sizes,
                         size_t ring_count, float value, uint64_t *posts, dt_error *error)
{
    crossings all = {0};
    bool fits = true;
    for (size_t ring = 0; ring < ring_count; points += ring_sizes[ring++])
        for (size_t i = 0; i < ring_sizes[ring] && fits; i++)
            fits = add_edge(raster, points[i], points[(i + 1) % ring_sizes[ring]], &all);
    *posts = 0;
    if (fits && all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, compare_crossings);
    for (size_t i = 0; fits && i + 1 < all.count; i += 2)
        *posts += burn_run(raster, all.items[i].row, all.items[i].x, all.items[i + 1].x, value);
    free(all.items);
    return fits ? DT_OK : dt_fail_memory(error);
}
