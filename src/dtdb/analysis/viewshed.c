/* Viewsheds, ring by ring outward from the eye (Franklin and Ray's Xdraw, 1994).
 *
 * A post's ring is the larger of its two distances from the eye, in posts. Its horizon is the
 * steepest rise, for each ring, that the ground shows along the ray up to it. That ray crosses the
 * ring before between two posts, whose horizons are blended. Both lie in the post's own row or in
 * the row before, so the raster is swept a row at a time, in the order of memory. */
#include "dtdb/formats/formats.h"
#include "util/placement.h"
#include "util/rect.h"

#include <dt/analysis.h>

#include <stdlib.h>

#define NO_HORIZON (-1e30f)

typedef struct sweep {
    dtdb_raster *raster;
    const dtdb_viewpoint *viewpoint;
    int32_t column, row; /* of the eye */
    float eye_z, target_m;
    /* For each distance from the eye's column: its inverse, and how far the Earth falls away. */
    float *inverses, *falls;
    /* Horizons, for each column: of the row in hand, of the one before, and of the eye's own. */
    float *now, *before, *own;
} sweep;

static double fall_at(const sweep *s, double distance_m)
{
    return s->viewpoint->curvature * distance_m * distance_m / (2 * DT_WGS84_A);
}

/* Turns a height into what is seen of it, and returns the horizon beyond it. */
static inline float look(float *post, float level, float target_m, float inverse, float horizon)
{
    float height = *post - level, rise = height * inverse;
    *post = (height + target_m) * inverse >= horizon ? 1.0f : 0.0f;
    return rise > horizon ? rise : horizon;
}

/* One side of the row that lies `away` rows from the eye, outward in steps of 1 or -1. */
static void sweep_side(const sweep *s, float *posts, int32_t away, ptrdiff_t step, int32_t count)
{
    const float *before = s->before + s->column, *falls = s->falls, *inverses = s->inverses;
    float *now = s->now + s->column;
    float level = s->eye_z + (float)fall_at(s, away * s->raster->spacing_y), target_m = s->target_m;
    float inverse = away ? 1.0f / (float)away : 0;
    posts += s->column;

    int32_t i = 1;
    for (; i <= count && i <= away; i++) { /* the ring is the row */
        float share = (float)i * inverse;
        float horizon = share * before[(i - 1) * step] + (1 - share) * before[i * step];
        now[i * step] = look(&posts[i * step], level + falls[i], target_m, inverse, horizon);
    }
    for (float last = now[(i - 1) * step]; i <= count; i++) { /* the ring is the column */
        float share = (float)away * inverses[i];
        float horizon = share * before[(i - 1) * step] + (1 - share) * last;
        last = now[i * step] =
            look(&posts[i * step], level + falls[i], target_m, inverses[i], horizon);
    }
}

static void blank_beyond_range(const sweep *s, float *posts, int32_t away)
{
    double range_m = s->viewpoint->range_m, north_m = away * s->raster->spacing_y;
    double reach =
        north_m > range_m ? -1 : sqrt(range_m * range_m - north_m * north_m) / s->raster->spacing_x;
    for (int32_t column = 0; column < (int32_t)s->raster->columns; column++)
        if (abs(column - s->column) > reach)
            posts[column] = NAN;
}

static void sweep_row(sweep *s, int32_t row)
{
    float *posts = dtdb_raster_row(s->raster, (size_t)row);
    int32_t away = abs(row - s->row);
    if (away == 0) {
        posts[s->column] = 1;
        s->now[s->column] = NO_HORIZON;
    } else {
        float level = s->eye_z + (float)fall_at(s, away * s->raster->spacing_y);
        s->now[s->column] =
            look(&posts[s->column], level, s->target_m, 1.0f / (float)away, s->before[s->column]);
    }
    sweep_side(s, posts, away, 1, (int32_t)s->raster->columns - 1 - s->column);
    sweep_side(s, posts, away, -1, s->column);
    if (s->viewpoint->range_m > 0)
        blank_beyond_range(s, posts, away);

    float *done = s->now;
    s->now = s->before;
    s->before = done;
}

static void sweep_all(sweep *s, const dt_observer *observer)
{
    int32_t rows = (int32_t)s->raster->rows;
    size_t row_bytes = s->raster->columns * sizeof(float);
    for (uint32_t i = 1; i < s->raster->columns; i++) {
        s->inverses[i] = 1.0f / (float)i;
        s->falls[i] = (float)fall_at(s, i * s->raster->spacing_x);
    }
    sweep_row(s, s->row);
    memcpy(s->own, s->before, row_bytes);
    for (int32_t done = 1; done < rows; done++) {
        int32_t row = done <= s->row ? s->row - done : done;
        if (row == s->row + 1)
            memcpy(s->before, s->own, row_bytes);
        sweep_row(s, row);
        dt_progress(observer, "looking", (done + 1.0) / rows);
    }
}

dt_status dtdb_viewshed(dtdb_raster *raster, const dtdb_viewpoint *viewpoint,
                        const dt_observer *observer, dt_error *error)
{
    const dtdb_viewpoint *v = viewpoint;
    dt_rect extent = dtdb_raster_extent(raster);
    if (raster->axes != DTDB_MAP)
        return dt_fail(error, DT_INVALID, "a viewshed needs a terrain in metres; import it first");
    if (!dt_rect_holds(extent, v->at))
        return dt_fail(error, DT_INVALID,
                       "the viewpoint (%.10g, %.10g) is outside the terrain, which covers "
                       "%.10g,%.10g,%.10g,%.10g",
                       v->at.x, v->at.y, extent.x0, extent.y0, extent.x1, extent.y1);
    if (!(v->height_m >= 0 && v->target_height_m >= 0 && v->range_m >= 0 &&
          v->height_m + v->target_height_m + v->range_m + fabs(v->curvature) < 1e9))
        return dt_fail(error, DT_INVALID,
                       "a viewpoint's heights and range must be from 0 to 1e9 m");

    size_t columns = raster->columns;
    float *memory = calloc(5 * columns, sizeof *memory);
    if (!memory)
        return dt_fail_memory(error);
    sweep s = {.raster = raster,
               .viewpoint = v,
               .column = (int32_t)round((v->at.x - extent.x0) / raster->spacing_x),
               .row = (int32_t)round((v->at.y - extent.y0) / raster->spacing_y),
               .target_m = (float)v->target_height_m,
               .inverses = memory,
               .falls = memory + columns,
               .now = memory + 2 * columns,
               .before = memory + 3 * columns,
               .own = memory + 4 * columns};
    s.eye_z = (float)(dtdb_raster_row(raster, (size_t)s.row)[s.column] + v->height_m);
    sweep_all(&s, observer);
    free(memory);
    return DT_OK;
}
