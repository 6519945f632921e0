/* Fractional Brownian terrain by midpoint displacement (Peitgen and Saupe, The Science of Fractal
 * Images, 1988). Each level halves the spacing and displaces the new posts by sigma 2^(-H level).
 * New posts start on a cubic through their neighbours; a straight line would leave creases. */
#include "dtdb/formats/formats.h"
#include "util/hash.h"

#include <dt/analysis.h>

#include <math.h>

#define MAX_LEVELS 20

/* Close to a standard normal: the sum of four even draws. It depends on the post alone, and so not
 * on the order of the work. */
static double displacement(uint64_t seed, uint32_t column, uint32_t row)
{
    uint64_t bits = dt_hash_add(seed, (uint64_t)row << 32 | column);
    double sum =
        (double)((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48));
    return (sum / 65535 - 2) * 1.7320508075688772;
}

/* Halfway from post i to the next, of `count` that lie `step` apart in memory. */
static float midpoint(const float *posts, size_t step, size_t i, size_t count)
{
    double a = posts[i * step], b = posts[(i + 1) * step];
    double before = i > 0 ? posts[(i - 1) * step] : 2 * a - b;
    double after = i + 2 < count ? posts[(i + 2) * step] : 2 * b - a;
    return (float)((9 * (a + b) - before - after) / 16);
}

/* `fine` has at most twice the cells of `coarse` each way. */
static void interpolate(const dtdb_raster *coarse, float *between_rows, dtdb_raster *fine)
{
    for (size_t row = 0; row < fine->rows; row++) {
        for (size_t i = 0; row % 2 && i < coarse->columns; i++)
            between_rows[i] = midpoint(coarse->posts + i, coarse->columns, row / 2, coarse->rows);
        const float *from = row % 2 ? between_rows : dtdb_raster_row(coarse, row / 2);
        float *to = dtdb_raster_row(fine, row);
        for (size_t i = 0; i < fine->columns; i++)
            to[i] = i % 2 ? midpoint(from, 1, i / 2, coarse->columns) : from[i / 2];
    }
}

static void displace(dtdb_raster *raster, const dtdb_fractal *fractal, int level, bool old_too)
{
    double sigma = fractal->sigma_m * exp2(-fractal->hurst * level);
    uint64_t seed = dt_hash_add(dt_hash_mix(fractal->seed), (uint64_t)level);
    for (uint32_t row = 0; row < raster->rows; row++)
        for (uint32_t column = 0; column < raster->columns; column++)
            if (old_too || row % 2 || column % 2)
                dtdb_raster_row(raster, row)[column] +=
                    (float)(sigma * displacement(seed, column, row));
}

/* The posts that a level needs so that `levels_left` more of them reach `posts`. */
static uint32_t posts_before(uint32_t posts, unsigned levels_left)
{
    return ((posts - 1 + (UINT32_C(1) << levels_left) - 1) >> levels_left) + 1;
}

/* Fills `fine`, which has its size, from `coarse`, by way of the levels between. */
static dt_status grow(const dtdb_raster *coarse, const dtdb_fractal *fractal, bool from_nothing,
                      const dt_observer *observer, dtdb_raster *fine, dt_error *error)
{
    dtdb_raster last = {0}, row = {0};
    dt_status status = dtdb_raster_allocate(&row, fine->columns, 1, error);
    for (unsigned level = 1; level <= fractal->levels && status == DT_OK; level++) {
        unsigned left = fractal->levels - level;
        dtdb_raster next = {0}, *to = left > 0 ? &next : fine;
        if (left > 0)
            status = dtdb_raster_allocate(&next, posts_before(fine->columns, left),
                                          posts_before(fine->rows, left), error);
        if (status != DT_OK)
            break;
        interpolate(level > 1 ? &last : coarse, row.posts, to);
        displace(to, fractal, (int)level - !from_nothing, from_nothing);
        dtdb_raster_free(&last);
        last = next;
        dt_progress(observer, "displacing", exp2(-2.0 * left));
    }
    dtdb_raster_free(&last);
    dtdb_raster_free(&row);
    if (status != DT_OK)
        dtdb_raster_free(fine);
    return status;
}

static dt_status check(const dtdb_fractal *fractal, uint32_t columns, uint32_t rows,
                       dt_error *error)
{
    if (fractal->levels < 1 || fractal->levels > MAX_LEVELS)
        return dt_fail(error, DT_INVALID, "a fractal has from 1 to %d levels", MAX_LEVELS);
    if (!(fractal->hurst >= 0 && fractal->hurst <= 1 && fractal->sigma_m >= 0 &&
          fractal->sigma_m <= 1e9))
        return dt_fail(error, DT_INVALID,
                       "a fractal's H is from 0 to 1, and its sigma from 0 to 1e9");
    if (columns < 2 || rows < 2)
        return dt_fail(error, DT_INVALID, "a fractal needs at least 2 posts each way");
    return DT_OK;
}

dt_status dtdb_fractal_refine(const dtdb_raster *coarse, const dtdb_fractal *fractal,
                              const dt_observer *observer, dtdb_raster *fine, dt_error *error)
{
    *fine = (dtdb_raster){0};
    DT_TRY(check(fractal, coarse->columns, coarse->rows, error));
    if (dtdb_raster_voids(coarse) > 0)
        return dt_fail(error, DT_INVALID, "a fractal cannot start from voids; let them be filled");
    double factor = exp2(fractal->levels);
    dtdb_raster made = *coarse;
    made.spacing_x /= factor;
    made.spacing_y /= factor;
    DT_TRY(dtdb_raster_allocate(&made, (coarse->columns - 1) * factor + 1,
                                (coarse->rows - 1) * factor + 1, error));
    *fine = made;
    return grow(coarse, fractal, false, observer, fine, error);
}

/* With no posts to keep, every post is displaced at every level (Voss's successive random
 * additions), which leaves no trace of the grid. */
dt_status dtdb_fractal_create(dt_rect extent, uint32_t columns, uint32_t rows,
                              const dtdb_fractal *fractal, const dt_observer *observer,
                              dtdb_raster *raster, dt_error *error)
{
    *raster = (dtdb_raster){0};
    DT_TRY(check(fractal, columns, rows, error));
    DT_TRY(dtdb_raster_create(extent, columns, rows, raster, error));
    dtdb_raster coarse = {0};
    dt_status status = dtdb_raster_allocate(&coarse, posts_before(columns, fractal->levels),
                                            posts_before(rows, fractal->levels), error);
    if (status != DT_OK) {
        dtdb_raster_free(raster);
        return status;
    }
    displace(&coarse, fractal, 0, true);
    status = grow(&coarse, fractal, true, observer, raster, error);
    dtdb_raster_free(&coarse);
    return status;
}
