#include "dtdb/surface.h"

/* ---- Triangles ---- */

static dt_point triangle_slope(const float corners[4], float east, float north)
{
    double sw = corners[DTDB_SW], ne = corners[DTDB_NE];
    if (east >= north)
        return (dt_point){corners[DTDB_SE] - sw, ne - corners[DTDB_SE]};
    return (dt_point){ne - corners[DTDB_NW], corners[DTDB_NW] - sw};
}

static float triangle_value(const float corners[4], float east, float north)
{
    dt_point slope = triangle_slope(corners, east, north);
    return (float)(corners[DTDB_SW] + east * slope.x + north * slope.y);
}

/* ---- The uniform cubic B-spline ---- */

/* The weights of the four posts about a spot, along one axis. */
typedef struct spline {
    uint32_t posts[4];
    double weights[4];
} spline;

/* The spline needs a post beyond each edge. That post continues the edge's slope, so that a plane
 * stays a plane; its weight passes to the two posts from which it is made. */
static spline spline_of(uint32_t post, uint32_t count, const double weights[4])
{
    spline s = {{post - 1, post, post + 1, post + 2},
                {weights[0], weights[1], weights[2], weights[3]}};
    if (count == 1)
        return (spline){.weights = {1}};
    if (post == 0) {
        s.weights[1] += 2 * s.weights[0];
        s.weights[2] -= s.weights[0];
        s.weights[0] = 0;
        s.posts[0] = post;
    }
    if (post + 2 == count) {
        s.weights[2] += 2 * s.weights[3];
        s.weights[1] -= s.weights[3];
        s.weights[3] = 0;
        s.posts[3] = post;
    }
    return s;
}

static spline spline_for_value(dtdb_spot spot, uint32_t count)
{
    double t = spot.fraction, u = 1 - t;
    double weights[4] = {u * u * u / 6, (4 - 3 * t * t * (1 + u)) / 6,
                         (4 - 3 * u * u * (1 + t)) / 6, t * t * t / 6};
    return spline_of(spot.post, count, weights);
}

static spline spline_for_slope(dtdb_spot spot, uint32_t count)
{
    double t = spot.fraction, u = 1 - t;
    double weights[4] = {-u * u / 2, t * (3 * t - 4) / 2, u * (4 - 3 * u) / 2, t * t / 2};
    return spline_of(spot.post, count, weights);
}

static double spline_sum(const dtdb_grid *grid, spline x, spline y)
{
    double sum = 0;
    for (int j = 0; j < 4; j++) {
        const float *row = grid->posts + (size_t)y.posts[j] * grid->columns;
        double along = 0;
        for (int i = 0; i < 4; i++)
            along += x.weights[i] * row[x.posts[i]];
        sum += y.weights[j] * along;
    }
    return sum;
}

/* ---- Any of the four ---- */

/* The last post of an axis, as the far end of the last cell. */
static dtdb_spot in_a_cell(dtdb_spot spot, uint32_t count)
{
    return spot.post + 1 == count && count > 1 ? (dtdb_spot){spot.post - 1, 1} : spot;
}

float dtdb_grid_value(const dtdb_grid *grid, dtdb_spot x, dtdb_spot y)
{
    if (grid->surface == DTDB_BICUBIC)
        return (float)spline_sum(grid, spline_for_value(in_a_cell(x, grid->columns), grid->columns),
                                 spline_for_value(in_a_cell(y, grid->rows), grid->rows));
    float corners[4];
    dtdb_grid_cell(grid, x.post, y.post, corners);
    if (grid->surface == DTDB_BILINEAR)
        return dtdb_bilinear(corners, x.fraction, y.fraction);
    if (grid->surface == DTDB_TRIANGLES)
        return triangle_value(corners, x.fraction, y.fraction);
    return corners[DTDB_SW];
}

dt_point dtdb_grid_slope(const dtdb_grid *grid, dtdb_spot x, dtdb_spot y)
{
    x = in_a_cell(x, grid->columns);
    y = in_a_cell(y, grid->rows);
    if (grid->surface == DTDB_BICUBIC)
        return (dt_point){
            spline_sum(grid, spline_for_slope(x, grid->columns), spline_for_value(y, grid->rows)),
            spline_sum(grid, spline_for_value(x, grid->columns), spline_for_slope(y, grid->rows))};
    float corners[4];
    dtdb_grid_cell(grid, x.post, y.post, corners);
    if (grid->surface == DTDB_BILINEAR)
        return dtdb_bilinear_slope((double[]){corners[0], corners[1], corners[2], corners[3]},
                                   x.fraction, y.fraction);
    if (grid->surface == DTDB_TRIANGLES)
        return triangle_slope(corners, x.fraction, y.fraction);
    return (dt_point){0, 0};
}
