/* The four surfaces: how a grid of posts is read between them. */
#ifndef DTDB_SURFACE_H
#define DTDB_SURFACE_H

#include "util/bytes.h"

#include <dt/dtdb.h>

/* Adding DTDB_SPOT_BIAS to a distance in posts leaves, in the bits of the sum, the post and a
 * 23-bit fraction. That rounding is wanted: a place that misses a post only by the rounding of its
 * coordinates reads the post exactly. */
#define DTDB_SPOT_BIAS 0x1p29
#define DTDB_SPOT_BITS 23
#define DTDB_SPOT_FRACTION ((UINT32_C(1) << DTDB_SPOT_BITS) - 1)

/* The most posts along one side of any grid. */
#define DTDB_MAX_GRID_SIDE (UINT32_C(1) << 28)

/* A place along one axis of a grid. */
typedef struct dtdb_spot {
    uint32_t post;
    float fraction; /* of the way to the next post; less than 1 */
} dtdb_spot;

static inline dtdb_spot dtdb_spot_at(double posts)
{
    uint64_t bits = dt_double_bits(posts + DTDB_SPOT_BIAS) - dt_double_bits(DTDB_SPOT_BIAS);
    return (dtdb_spot){(uint32_t)(bits >> DTDB_SPOT_BITS),
                       (float)(int32_t)(bits & DTDB_SPOT_FRACTION) * 0x1p-23f};
}

/* The corners of a cell, in the order of every array of four. */
enum {
    DTDB_SW,
    DTDB_SE,
    DTDB_NW,
    DTDB_NE
};

/* The vector code takes the same steps in the same order, and so gives the same bits. */
static inline float dtdb_bilinear(const float corners[4], float east, float north)
{
    float left = corners[DTDB_SW] + north * (corners[DTDB_NW] - corners[DTDB_SW]);
    float right = corners[DTDB_SE] + north * (corners[DTDB_NE] - corners[DTDB_SE]);
    return left + east * (right - left);
}

/* Its rise across one cell, eastward and northward. */
static inline dt_point dtdb_bilinear_slope(const double corners[4], double east, double north)
{
    double along = corners[DTDB_SE] - corners[DTDB_SW], up = corners[DTDB_NW] - corners[DTDB_SW];
    double twist = corners[DTDB_NE] - corners[DTDB_NW] - along;
    return (dt_point){along + north * twist, up + east * twist};
}

typedef struct dtdb_grid {
    const float *posts;
    uint32_t columns, rows;
    dtdb_surface surface;
} dtdb_grid;

/* The cell whose south-west post is given. At the last column or row the posts repeat. */
static inline void dtdb_grid_cell(const dtdb_grid *grid, uint32_t column, uint32_t row,
                                  float corners[4])
{
    const float *south = grid->posts + (size_t)row * grid->columns + column;
    const float *north = row + 1 < grid->rows ? south + grid->columns : south;
    size_t east = column + 1 < grid->columns;
    corners[DTDB_SW] = south[0];
    corners[DTDB_SE] = south[east];
    corners[DTDB_NW] = north[0];
    corners[DTDB_NE] = north[east];
}

float dtdb_grid_value(const dtdb_grid *grid, dtdb_spot x, dtdb_spot y);

/* The rise across one cell. On a crease it is that of the cell to the north and east. The grid
 * must be at least 2 by 2. */
dt_point dtdb_grid_slope(const dtdb_grid *grid, dtdb_spot x, dtdb_spot y);

#endif
