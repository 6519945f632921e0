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
#include <dt/solid.h>

#include <stdlib.h>

#define NO_HORIZON (-1e30f)
#define RUN 32

typedef struct sweep {
    dtdb_raster *raster;
    const dtdb_viewpoint *viewpoint;
    int32_t column, row; /* of the eye */
    float eye_z, target_m;
    /* For each column: its distance from the eye's, in posts; the inverse of that; and how far the
     * Earth falls away over it. */
    float *distances, *inverses, *falls;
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
    *post = (float)((height + target_m) * inverse >= horizon);
    return rise > horizon ? rise : horizon;
}

/* The row in hand. */
typedef struct row_view {
    float away; /* from the eye's row */
    float inverse, level;
} row_view;

/* Posts whose ring is their row. `nearer` is the row before, one column towards the eye. */
static inline void sweep_run(const sweep *s, row_view row, size_t first, size_t count,
                             const float *restrict nearer, float *restrict posts,
                             float *restrict now)
{
    const float *before = s->before + first, *distances = s->distances + first,
                *falls = s->falls + first;
    float target_m = s->target_m;
    for (size_t i = 0; i < count; i++) {
        float share = distances[i] * row.inverse;
        float horizon = share * nearer[i] + (1 - share) * before[i];
        now[i] = look(&posts[i], row.level + falls[i], target_m, row.inverse, horizon);
    }
}

/* Those posts do not depend on each other, and a loop of known length becomes vector code. */
static void sweep_across(const sweep *s, row_view row, float *posts, size_t first, size_t end,
                         ptrdiff_t inward)
{
    for (; first + RUN <= end; first += RUN)
        sweep_run(s, row, first, RUN, s->before + first + inward, posts + first, s->now + first);
    if (first < end)
        sweep_run(s, row, first, end - first, s->before + first + inward, posts + first,
                  s->now + first);
}

/* A post whose ring is its column. `last` is the horizon of its neighbour towards the eye. */
static inline float sweep_post(const sweep *s, row_view row, float *posts, ptrdiff_t at,
                               ptrdiff_t inward, float last)
{
    float share = row.away * s->inverses[at];
    float horizon = share * s->before[at + inward] + (1 - share) * last;
    return s->now[at] =
               look(&posts[at], row.level + s->falls[at], s->target_m, s->inverses[at], horizon);
}

/* Each of those waits for the one before, so the two sides take turns. */
static void sweep_outward(const sweep *shared, row_view row, float *posts, ptrdiff_t west,
                          ptrdiff_t east)
{
    const sweep s = *shared; /* a copy, which no store to a post can change */
    ptrdiff_t last_column = (ptrdiff_t)s.raster->columns - 1;
    float west_horizon = s.now[west], east_horizon = s.now[east];
    while (west > 0 || east < last_column) {
        if (west > 0)
            west_horizon = sweep_post(&s, row, posts, --west, 1, west_horizon);
        if (east < last_column)
            east_horizon = sweep_post(&s, row, posts, ++east, -1, east_horizon);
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
    int32_t last_column = (int32_t)s->raster->columns - 1;
    int32_t west = s->column > away ? s->column - away : 0;
    int32_t east = s->column + away < last_column ? s->column + away : last_column;
    row_view view = {(float)away, away ? 1.0f / (float)away : 0,
                     s->eye_z + (float)fall_at(s, away * s->raster->spacing_y)};
    if (away == 0) {
        posts[s->column] = 1;
        s->now[s->column] = NO_HORIZON;
    } else {
        sweep_across(s, view, posts, (size_t)west, (size_t)s->column, 1);
        sweep_across(s, view, posts, (size_t)s->column, (size_t)s->column + 1, 0);
        sweep_across(s, view, posts, (size_t)s->column + 1, (size_t)east + 1, -1);
    }
    sweep_outward(s, view, posts, west, east);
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
    for (int32_t i = 0; i < (int32_t)s->raster->columns; i++) {
        s->distances[i] = (float)abs(i - s->column);
        s->inverses[i] = i == s->column ? 0 : 1 / s->distances[i];
        s->falls[i] = (float)fall_at(s, s->distances[i] * s->raster->spacing_x);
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

/* ---- Solids. They are thinner than the posts and have holes, so each post gets a ray. ---- */

static bool note_solid(void *any, const dt_holed_solid *holed)
{
    (void)holed;
    *(bool *)any = true;
    return false;
}

static dt_status lift(const dtdb *db, dt_point at, double height_m, dt_vector *place)
{
    float z;
    dt_status status = dtdb_point(db, DTDB_ELEVATION, at.x, at.y, &z);
    *place = (dt_vector){at.x, at.y, z + height_m};
    return status == DT_OUTSIDE ? DT_OK : status;
}

static dt_status hide_behind_solids(dtdb_raster *raster, const dtdb_viewpoint *v)
{
    bool any = false;
    dt_vector eye, target;
    DT_TRY(dt_solids_near(v->solids, dtdb_raster_extent(raster), note_solid, &any));
    DT_TRY(lift(v->solids, v->at, v->height_m, &eye));
    for (uint32_t row = 0; any && row < raster->rows; row++)
        for (uint32_t column = 0; column < raster->columns; column++) {
            float *post = &dtdb_raster_row(raster, row)[column];
            if (*post != 1)
                continue;
            dt_point at = {raster->south_west.x + column * raster->spacing_x,
                           raster->south_west.y + row * raster->spacing_y};
            dt_solid_hit hit;
            DT_TRY(lift(v->solids, at, v->target_height_m, &target));
            DT_TRY(dt_solids_ray(v->solids, eye, target, &hit));
            *post = (float)(hit.key == 0);
        }
    return DT_OK;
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
    float *memory = calloc(6 * columns, sizeof *memory);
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
               .own = memory + 4 * columns,
               .distances = memory + 5 * columns};
    s.eye_z = (float)(dtdb_raster_row(raster, (size_t)s.row)[s.column] + v->height_m);
    sweep_all(&s, observer);
    free(memory);
    dt_status status = v->solids ? hide_behind_solids(raster, v) : DT_OK;
    return status == DT_OK ? DT_OK : dt_fail_to_read(error, status, "the walls");
}
