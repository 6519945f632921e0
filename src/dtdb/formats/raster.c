#include "dtdb/formats/formats.h"
#include "util/os_pages.h"

#include <math.h>
#include <stdlib.h>

dt_status dtdb_raster_check_size(double columns, double rows, dt_error *error)
{
    if (!(columns >= 1 && rows >= 1) || columns != floor(columns) || rows != floor(rows))
        return dt_fail(error, DT_INVALID, "a grid cannot have %.15g by %.15g posts", columns, rows);
    if (columns > DTDB_MAX_SIDE || rows > DTDB_MAX_SIDE || columns * rows > (double)DTDB_MAX_POSTS)
        return dt_fail(error, DT_FULL,
                       "%.15g by %.15g posts is past the limit of %u a side and %llu in all; take "
                       "a smaller part or a wider spacing",
                       columns, rows, DTDB_MAX_SIDE, (unsigned long long)DTDB_MAX_POSTS);
    return DT_OK;
}

dt_status dtdb_raster_allocate(dtdb_raster *raster, double columns, double rows, dt_error *error)
{
    DT_TRY(dtdb_raster_check_size(columns, rows, error));
    raster->posts = calloc((size_t)(columns * rows), sizeof *raster->posts);
    if (!raster->posts)
        return dt_fail(error, DT_NO_MEMORY, "no memory for %.0f by %.0f posts", columns, rows);
    dt_pages_will_fill(raster->posts, (size_t)(columns * rows) * sizeof *raster->posts);
    raster->columns = (uint32_t)columns;
    raster->rows = (uint32_t)rows;
    return DT_OK;
}

dt_status dtdb_raster_lay_out(dtdb_raster *raster, dtdb_lattice on, dt_rect area, int fewest,
                              dt_error *error)
{
    const double slack = 1e-6; /* of a cell, so that a post on an edge is within */
    double west = ceil((area.x0 - on.anchor.x) / on.spacing.x - slack);
    double south = ceil((area.y0 - on.anchor.y) / on.spacing.y - slack);
    double columns = floor((area.x1 - on.anchor.x) / on.spacing.x + slack) - west + 1;
    double rows = floor((area.y1 - on.anchor.y) / on.spacing.y + slack) - south + 1;
    if (!(columns >= fewest && rows >= fewest))
        return dt_fail(error, DT_INVALID,
                       "%.6g by %.6g m is too small for posts %.6g m apart; take a larger part or "
                       "a finer spacing",
                       area.x1 - area.x0, area.y1 - area.y0, fmax(on.spacing.x, on.spacing.y));
    raster->south_west =
        (dt_point){on.anchor.x + west * on.spacing.x, on.anchor.y + south * on.spacing.y};
    raster->spacing_x = on.spacing.x;
    raster->spacing_y = on.spacing.y;
    return dtdb_raster_allocate(raster, columns, rows, error);
}

/* One post has no spacing of its own. */
static double spacing_of(double length, uint32_t posts)
{
    return posts > 1 ? length / (posts - 1) : 1;
}

dt_status dtdb_raster_create(dt_rect extent, uint32_t columns, uint32_t rows, dtdb_raster *raster,
                             dt_error *error)
{
    *raster = (dtdb_raster){0};
    double spacing_x = spacing_of(extent.x1 - extent.x0, columns);
    double spacing_y = spacing_of(extent.y1 - extent.y0, rows);
    if (!(spacing_x > 0 && spacing_y > 0 &&
          isfinite(spacing_x + spacing_y + extent.x0 + extent.y0)))
        return dt_fail(error, DT_INVALID, "the extent %.10g,%.10g,%.10g,%.10g has no area",
                       extent.x0, extent.y0, extent.x1, extent.y1);
    DT_TRY(dtdb_raster_allocate(raster, columns, rows, error));
    raster->south_west = (dt_point){extent.x0, extent.y0};
    raster->spacing_x = spacing_x;
    raster->spacing_y = spacing_y;
    raster->xy_unit_m = raster->z_unit_m = 1;
    return DT_OK;
}

void dtdb_raster_free(dtdb_raster *raster)
{
    free(raster->posts);
    *raster = (dtdb_raster){0};
}

/* 30 steps of 4000 / 30 m end at 4000 m, not a rounding short of it, where a query would miss. */
static double last_post(double first, double spacing, uint32_t posts)
{
    double length = spacing * (posts - 1.0), last = first + length;
    double tidy = round(last * 1e6) / 1e6;
    return posts > 1 && fabs(tidy - last) <= 0x1p-51 * (fabs(first) + length) ? tidy : last;
}

dt_rect dtdb_raster_extent(const dtdb_raster *raster)
{
    dt_point first = raster->south_west;
    return (dt_rect){first.x, first.y, last_post(first.x, raster->spacing_x, raster->columns),
                     last_post(first.y, raster->spacing_y, raster->rows)};
}

size_t dtdb_raster_voids(const dtdb_raster *raster)
{
    const size_t run = 256; /* a loop of known length becomes vector code */
    size_t count = dtdb_raster_count(raster), voids = 0, i = 0;
    for (; i + run <= count; i += run) {
        unsigned in_run = 0;
        for (size_t k = 0; k < run; k++)
            in_run += isnan(raster->posts[i + k]) != 0;
        voids += in_run;
    }
    for (; i < count; i++)
        voids += isnan(raster->posts[i]) != 0;
    return voids;
}

dtdb_statistics dtdb_raster_statistics(const dtdb_raster *raster)
{
    size_t count = dtdb_raster_count(raster), voids = 0;
    float min = INFINITY, max = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        float post = raster->posts[i];
        if (isnan(post)) {
            voids++;
            continue;
        }
        min = post < min ? post : min;
        max = post > max ? post : max;
        sum += post;
    }
    if (voids == count)
        return (dtdb_statistics){voids, NAN, NAN, NAN};
    return (dtdb_statistics){voids, min, max, sum / (double)(count - voids)};
}
