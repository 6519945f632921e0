#include "dtdb/temporary.h"

#include "dtdb/sample.h"
#include "dtdb/window.h"
#include "util/rect.h"

#include <stdlib.h>

/* The area is one quadrilateral if its samples are spread evenly, and else one for each cell.
 * (s, t) runs from (0, 0) at corner 0 to (1, 0) at corner 1 and (0, 1) at corner 3. */
typedef struct quad {
    dt_point corners[4];
    dt_point first, span; /* in the samples: where (0, 0) lies, and how far (1, 1) is from it */
} quad;

typedef struct spreading {
    const dtdb *db;
    const dtdb_plane *plane;
    const dtdb_patch *patch;
    size_t stride;
    dtdb_grid samples;
    bool thin;    /* it has no area: a line or a point */
    double reach; /* how near a post must be to be covered, in metres */
    dtdb_edits *covered;
    dt_error *error;
} spreading;

static dt_point minus(dt_point a, dt_point b)
{
    return (dt_point){a.x - b.x, a.y - b.y};
}

static dt_point moved(dt_point from, dt_point way, double times)
{
    return (dt_point){from.x + times * way.x, from.y + times * way.y};
}

static double dot(dt_point a, dt_point b)
{
    return a.x * b.x + a.y * b.y;
}

static double cross(dt_point a, dt_point b)
{
    return a.x * b.y - a.y * b.x;
}

/* NaN gives 0. */
static double within_0_and_1(double t)
{
    return t > 1 ? 1 : t > 0 ? t : 0;
}

/* ---- From a place back to (s, t) ---- */

/* How far along a segment its nearest point to `point` lies, and the square of the gap. */
static double nearest_on(dt_point from, dt_point to, dt_point point, double *gap_squared)
{
    dt_point way = minus(to, from), offset = minus(point, from);
    double along = dot(way, way) > 0 ? within_0_and_1(dot(offset, way) / dot(way, way)) : 0;
    dt_point gap = moved(offset, way, -along);
    *gap_squared = dot(gap, gap);
    return along;
}

/* Inverts p = c0 + s e + t f + s t g, which is a quadratic in t. */
static bool find_inside(const quad *q, dt_point point, double reach, dt_point *st)
{
    const dt_point *c = q->corners;
    dt_point e = minus(c[1], c[0]), f = minus(c[3], c[0]), g = minus(minus(c[2], c[3]), e);
    dt_point h = minus(point, c[0]);
    double k2 = cross(g, f), k1 = cross(e, f) + cross(h, g), k0 = cross(h, e);
    double half = -(k1 + copysign(sqrt(fmax(k1 * k1 - 4 * k2 * k0, 0)), k1)) / 2;
    double roots[2] = {half != 0 ? k0 / half : 0, k2 != 0 ? half / k2 : 0};
    for (int i = 0; i < 2; i++) {
        double gap_squared;
        st->y = within_0_and_1(roots[i]);
        st->x = nearest_on(moved((dt_point){0, 0}, f, st->y), moved(e, moved(f, g, 1), st->y), h,
                           &gap_squared);
        if (gap_squared <= reach * reach)
            return true;
    }
    return false;
}

static bool find_on_edge(const quad *q, dt_point point, double reach, dt_point *st)
{
    static const dt_point corner_st[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    double least = INFINITY;
    for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4;
        double gap_squared,
            along = nearest_on(q->corners[i], q->corners[next], point, &gap_squared);
        if (gap_squared < least) {
            least = gap_squared;
            *st = moved(corner_st[i], minus(corner_st[next], corner_st[i]), along);
        }
    }
    return least <= reach * reach;
}

/* ---- Covering posts ---- */

static dt_status cover_post(const spreading *s, const quad *q, uint32_t column, uint32_t row)
{
    const dtdb_plane *plane = s->plane;
    dt_point point = {fmin(dtdb_post_position(plane, DTDB_X, column), plane->high[DTDB_X]),
                      fmin(dtdb_post_position(plane, DTDB_Y, row), plane->high[DTDB_Y])};
    dt_point st = {0, 0};
    if ((s->thin || !find_inside(q, point, s->reach, &st)) &&
        !find_on_edge(q, point, s->reach, &st))
        return DT_OK;

    dtdb_tile_id id = {s->patch->layer, column / DTDB_TILE_SIDE, row / DTDB_TILE_SIDE};
    dtdb_tile_edit *tile = dtdb_edits_filled(s->covered, id, DTDB_UNTOUCHED);
    if (!tile)
        return dt_fail_memory(s->error);
    if (s->covered->tile_count > s->db->spec.max_tiles)
        return dtdb_fail_too_large(s->db, s->error);
    tile->words[row % DTDB_TILE_SIDE * DTDB_TILE_SIDE + column % DTDB_TILE_SIDE] =
        dt_float_bits(dtdb_grid_value(&s->samples, dtdb_spot_at(q->first.x + st.x * q->span.x),
                                      dtdb_spot_at(q->first.y + st.y * q->span.y)));
    return DT_OK;
}

/* The posts of a row that lie within reach of the hull of the corners: the first, and how many. */
static uint32_t columns_near(const spreading *s, const quad *q, uint32_t row, uint32_t *first)
{
    double y = fmin(dtdb_post_position(s->plane, DTDB_Y, row), s->plane->high[DTDB_Y]);
    double west = INFINITY, east = -INFINITY;
    for (int i = 0; i < 4; i++)
        for (int j = i + 1; j < 4; j++) {
            dt_point a = q->corners[i], b = q->corners[j];
            if (fmax(a.y, b.y) < y - s->reach || fmin(a.y, b.y) > y + s->reach)
                continue;
            for (int end = 0; end < 2; end++) {
                double level = end ? y + s->reach : y - s->reach;
                double along = a.y == b.y ? end : within_0_and_1((level - a.y) / (b.y - a.y));
                west = fmin(west, a.x + along * (b.x - a.x));
                east = fmax(east, a.x + along * (b.x - a.x));
            }
        }
    return dtdb_posts_between(s->plane, DTDB_X, west - s->reach, east + s->reach, first);
}

static dt_rect bounds_of(const quad *q)
{
    dt_rect bounds = DT_NO_RECT;
    for (int i = 0; i < 4; i++) {
        dt_point at = q->corners[i];
        bounds = dt_rect_union(bounds, (dt_rect){at.x, at.y, at.x, at.y});
    }
    return bounds;
}

static dt_status cover_quad(const spreading *s, const quad *q, bool *meets)
{
    dt_rect bounds = dt_rect_grown(bounds_of(q), s->reach);
    *meets |= dt_rects_meet(bounds, s->db->spec.extent);
    uint32_t first_row, first_column;
    uint32_t rows = dtdb_posts_between(s->plane, DTDB_Y, bounds.y0, bounds.y1, &first_row);

    /* One row in each row of tiles shows an absurd size before any memory is taken. */
    uint64_t tiles = 0;
    for (uint32_t row = DTDB_TILE_SIDE / 2; row < rows; row += DTDB_TILE_SIDE) {
        tiles += columns_near(s, q, first_row + row, &first_column) / DTDB_TILE_SIDE;
        if (tiles > s->db->spec.max_tiles)
            return dtdb_fail_too_large(s->db, s->error);
    }

    for (uint32_t row = first_row; row < first_row + rows; row++) {
        uint32_t columns = columns_near(s, q, row, &first_column);
        for (uint32_t column = first_column; column < first_column + columns; column++)
            DT_TRY(cover_post(s, q, column, row));
    }
    return DT_OK;
}

/* ---- The quadrilaterals of a patch ---- */

static uint32_t cells_along(uint32_t samples)
{
    return samples > 1 ? samples - 1 : 1;
}

static size_t quad_count(const dtdb_patch *patch)
{
    return patch->x ? (size_t)cells_along(patch->area.columns) * cells_along(patch->area.rows) : 1;
}

static dt_point sample_place(const spreading *s, size_t column, size_t row)
{
    const dtdb_patch *patch = s->patch;
    size_t at = (row * patch->area.columns + column) * s->stride;
    return (dt_point){patch->origin.x + patch->x[at], patch->origin.y + patch->y[at]};
}

static quad quad_of(const spreading *s, size_t index)
{
    const dtdb_area *area = &s->patch->area;
    quad q = {.span = {s->samples.columns - 1, s->samples.rows - 1}};
    if (!s->patch->x) {
        memcpy(q.corners, area->corners, sizeof q.corners);
        return q;
    }
    size_t column = index % cells_along(area->columns), row = index / cells_along(area->columns);
    size_t east = area->columns > 1, north = area->rows > 1;
    q.corners[0] = sample_place(s, column, row);
    q.corners[1] = sample_place(s, column + east, row);
    q.corners[2] = sample_place(s, column + east, row + north);
    q.corners[3] = sample_place(s, column, row + north);
    if (s->samples.columns > 1 || s->samples.rows > 1) {
        q.first = (dt_point){(double)column, (double)row};
        q.span = (dt_point){(double)east, (double)north};
    }
    return q;
}

static bool is_thin(const quad *q, double tolerance)
{
    dt_rect bounds = bounds_of(q);
    double limit = tolerance * hypot(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);
    for (int i = 0; i < 4; i++) {
        const dt_point *c = q->corners;
        if (fabs(cross(minus(c[(i + 1) % 4], c[i]), minus(c[(i + 3) % 4], c[i]))) > limit)
            return false;
    }
    return true;
}

static bool is_point_within(const spreading *s, const quad *q)
{
    dt_rect bounds = bounds_of(q);
    return bounds.x0 == bounds.x1 && bounds.y0 == bounds.y1 &&
           dtdb_plane_holds(s->plane, q->corners[0]);
}

static dt_status cover_nearest_post(spreading *s, const quad *q)
{
    dtdb_place place = dtdb_place_at(s->plane, q->corners[0]);
    s->reach = s->plane->spacing_m;
    return cover_post(s, q, place.x.detail.post + (place.x.detail.fraction >= 0.5f),
                      place.y.detail.post + (place.y.detail.fraction >= 0.5f));
}

static dt_status cover(spreading *s, bool *meets)
{
    size_t count = quad_count(s->patch);
    s->reach = dtdb_edge_tolerance(s->plane);
    s->thin = true;
    for (size_t i = 0; i < count && s->thin; i++) {
        quad q = quad_of(s, i);
        s->thin = is_thin(&q, s->reach);
    }
    quad first = quad_of(s, 0);
    if (count == 1 && is_point_within(s, &first)) {
        *meets = true;
        return cover_nearest_post(s, &first);
    }

    if (s->thin) /* a line would pass through posts only by luck */
        s->reach += s->plane->spacing_m / 2;
    else if (s->patch->x) /* places in floats miss the posts that they mean by their rounding */
        s->reach += 1e-3 * s->plane->spacing_m;
    for (size_t i = 0; i < count; i++) {
        quad q = quad_of(s, i);
        DT_TRY(cover_quad(s, &q, meets));
    }
    return DT_OK;
}

static dt_status check_samples(const spreading *s, size_t count, bool has_values)
{
    const dtdb_patch *patch = s->patch;
    if (!patch->x != !patch->y)
        return dt_fail(s->error, DT_INVALID, "a patch gives both x and y, or neither");
    for (size_t i = 0; i < count && (has_values || patch->x); i++) {
        if (has_values)
            DT_TRY(dtdb_check_value(patch->values[i * s->stride], s->error));
        if (patch->x && !(fabs(patch->origin.x + patch->x[i * s->stride]) <= DTDB_MAX_VALUE &&
                          fabs(patch->origin.y + patch->y[i * s->stride]) <= DTDB_MAX_VALUE))
            return dt_fail(s->error, DT_INVALID,
                           "the place of sample %zu is not finite, or is out of range", i);
    }
    return DT_OK;
}

dt_status dtdb_temporary_read(const dtdb *db, const dtdb_patch *patch, dtdb_edits *covered,
                              bool *meets, dt_error *error)
{
    DT_TRY(dtdb_check_area(&patch->area, error));
    float constant = patch->operation == DTDB_REVERT ? 0 : patch->constant;
    spreading s = {.db = db,
                   .plane = &db->planes[patch->layer],
                   .patch = patch,
                   .stride = patch->stride ? patch->stride : 1,
                   .samples = {&constant, 1, 1, DTDB_BITMAP},
                   .covered = covered,
                   .error = error};
    size_t count = (size_t)patch->area.columns * patch->area.rows;
    bool has_values = patch->values && patch->operation != DTDB_REVERT;
    DT_TRY(check_samples(&s, count, has_values));
    if (!has_values)
        return cover(&s, meets);

    float *values = malloc(count * sizeof *values);
    if (!values)
        return dt_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        values[i] = patch->values[i * s.stride];
    s.samples =
        (dtdb_grid){values, patch->area.columns, patch->area.rows, db->spec.temporary_surface};
    dt_status status = cover(&s, meets);
    free(values);
    return status;
}
