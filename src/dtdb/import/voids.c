/* Filling voids. A filled post is the mean of its four neighbours (Laplace's equation), so the
 * patch meets its rim, stays within the rim's range, and continues a slope. Relaxing alone would
 * take as many sweeps as a void is wide, squared; so a grid of every other post is filled first,
 * in the same way, and gives the starting values. */
#include "dtdb/formats/formats.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_SWEEPS = 16, /* doubled on each coarser grid, which has a quarter of the posts */
    MOST_SWEEPS = 256
};

/* A bit for each void, and each row starts a word. */
typedef struct void_map {
    uint64_t *words;
    size_t row_words, count;
} void_map;

static bool map_voids(const dtdb_raster *grid, void_map *map)
{
    *map = (void_map){.row_words = (grid->columns + 63) / 64};
    map->words = calloc(map->row_words * grid->rows, sizeof *map->words);
    for (uint32_t row = 0; map->words && row < grid->rows; row++) {
        const float *posts = dtdb_raster_row(grid, row);
        for (uint32_t column = 0; column < grid->columns; column++) {
            if (isnan(posts[column])) {
                map->words[row * map->row_words + column / 64] |= UINT64_C(1) << column % 64;
                map->count++;
            }
        }
    }
    return map->words != NULL;
}

/* The posts of the coarse grid on either side of a fine one. */
static uint32_t before(uint32_t fine)
{
    return fine / 2;
}

static uint32_t after(uint32_t fine, uint32_t coarse_count)
{
    return (fine + 1) / 2 < coarse_count ? (fine + 1) / 2 : coarse_count - 1;
}

/* NaN only if all four are. */
static float any_around(const dtdb_raster *coarse, uint32_t column, uint32_t row)
{
    const float *south = dtdb_raster_row(coarse, before(row));
    const float *north = dtdb_raster_row(coarse, after(row, coarse->rows));
    uint32_t west = before(column), east = after(column, coarse->columns);
    return !isnan(south[west])   ? south[west]
           : !isnan(south[east]) ? south[east]
           : !isnan(north[west]) ? north[west]
                                 : north[east];
}

/* Takes every other post as it is, since a mean of those that are known would lean to one side.
 * A known post that would be lost among voids moves to the post beside it. */
static void coarsen(const dtdb_raster *fine, dtdb_raster *coarse)
{
    for (size_t row = 0; row < coarse->rows; row++)
        for (size_t column = 0; column < coarse->columns; column++)
            dtdb_raster_row(coarse, row)[column] = dtdb_raster_row(fine, 2 * row)[2 * column];
    for (uint32_t row = 0; row < fine->rows; row++) {
        const float *posts = dtdb_raster_row(fine, row);
        float *below = dtdb_raster_row(coarse, before(row));
        for (uint32_t column = 0; column < fine->columns; column++)
            if (isnan(below[before(column)]) && !isnan(posts[column]) &&
                isnan(any_around(coarse, column, row)))
                below[before(column)] = posts[column];
    }
}

static void refine(const dtdb_raster *coarse, dtdb_raster *fine)
{
    for (uint32_t row = 0; row < fine->rows; row++) {
        float *posts = dtdb_raster_row(fine, row);
        const float *south = dtdb_raster_row(coarse, before(row));
        const float *north = dtdb_raster_row(coarse, after(row, coarse->rows));
        for (uint32_t column = 0; column < fine->columns; column++) {
            uint32_t west = before(column), east = after(column, coarse->columns);
            if (isnan(posts[column]))
                posts[column] = ((south[west] + south[east]) + (north[west] + north[east])) / 4;
        }
    }
}

/* One colour of the chessboard, whose posts do not depend on each other. Beyond an edge the
 * ground is taken as level. */
static void relax(dtdb_raster *grid, const void_map *map, uint32_t colour)
{
    for (uint32_t row = 0; row < grid->rows; row++) {
        float *posts = dtdb_raster_row(grid, row);
        const float *south = dtdb_raster_row(grid, row - (row > 0));
        const float *north = dtdb_raster_row(grid, row + (row + 1 < grid->rows));
        uint64_t chosen = UINT64_C(0x5555555555555555) << (row + colour) % 2;
        for (size_t word = 0; word < map->row_words; word++) {
            uint64_t bits = map->words[row * map->row_words + word] & chosen;
            for (; bits; bits &= bits - 1) {
                size_t i = word * 64 + (size_t)__builtin_ctzll(bits);
                float sides = posts[i - (i > 0)] + posts[i + (i + 1 < grid->columns)];
                posts[i] = (sides + (south[i] + north[i])) / 4;
            }
        }
    }
}

static dt_status fill_smoothly(dtdb_raster *grid, unsigned sweeps, const dt_observer *observer,
                               dt_error *error)
{
    void_map map;
    if (!map_voids(grid, &map))
        return dt_fail_memory(error);
    dt_status status = DT_OK;
    if (map.count > 0) {
        dtdb_raster coarse = {0};
        status =
            dtdb_raster_allocate(&coarse, ceil(grid->columns / 2.0), ceil(grid->rows / 2.0), error);
        if (status == DT_OK) {
            coarsen(grid, &coarse);
            status =
                fill_smoothly(&coarse, sweeps < MOST_SWEEPS ? 2 * sweeps : sweeps, NULL, error);
        }
        if (status == DT_OK)
            refine(&coarse, grid);
        dtdb_raster_free(&coarse);
    }
    for (unsigned half = 0; status == DT_OK && map.count > 0 && half < 2 * sweeps; half++) {
        relax(grid, &map, half % 2);
        dt_progress(observer, "filling voids", (half + 1.0) / (2 * sweeps));
    }
    free(map.words);
    return status;
}

/* One of the two passes of a chamfer distance transform, in which a step costs 2 and a diagonal 3,
 * and each void takes its class from the neighbour that gives it its distance. */
static void spread(dtdb_raster *grid, uint16_t *distances, int64_t direction)
{
    static const int steps[4][3] = {{-1, 0, 2}, {0, -1, 2}, {-1, -1, 3}, {1, -1, 3}};
    int64_t columns = grid->columns, rows = grid->rows, count = columns * rows;
    for (int64_t i = direction > 0 ? 0 : count - 1; i >= 0 && i < count; i += direction) {
        for (size_t s = 0; distances[i] > 0 && s < DT_COUNT(steps); s++) {
            int64_t column = i % columns + direction * steps[s][0];
            int64_t row = i / columns + direction * steps[s][1], from = row * columns + column;
            if (column < 0 || column >= columns || row < 0 || row >= rows ||
                isnan(grid->posts[from]))
                continue;
            int distance = distances[from] + steps[s][2];
            if (distance < distances[i] || isnan(grid->posts[i])) {
                distances[i] = (uint16_t)(distance < UINT16_MAX ? distance : UINT16_MAX);
                grid->posts[i] = grid->posts[from];
            }
        }
    }
}

static dt_status fill_with_nearest(dtdb_raster *grid, dt_error *error)
{
    size_t count = dtdb_raster_count(grid);
    uint16_t *distances = calloc(count, sizeof *distances);
    if (!distances)
        return dt_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (isnan(grid->posts[i]))
            distances[i] = UINT16_MAX;
    spread(grid, distances, 1);
    spread(grid, distances, -1);
    free(distances);
    return DT_OK;
}

dt_status dtdb_fill_voids(dtdb_raster *raster, dtdb_content content, const dt_observer *observer,
                          dt_error *error)
{
    return content == DTDB_CLASSES ? fill_with_nearest(raster, error)
                                   : fill_smoothly(raster, FIRST_SWEEPS, observer, error);
}
