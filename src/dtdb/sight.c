/* Sight lines. The line is cut wherever it crosses a crease of the ground: an edge of a base cell,
 * and within a changed tile an edge of a detail cell. Over each piece the ground is a parabola, so
 * three samples find its highest point, and nothing is stepped over however thin it is. */
#include "dtdb/sample.h"

#include <float.h>
#include <math.h>

/* A place on the line is t: 0 at its start and 1 at its end. */
typedef struct sighting {
    const dtdb *db;
    const dtdb_plane *plane;
    double from[2], way[2];
    double z, rise;
    const dtdb_tile_copy *tile; /* under the piece in hand; NULL on unchanged ground */
    dtdb_tile_id id;
    bool outside; /* the piece in hand is */
    bool blocked;
    double blocked_at;
} sighting;

static dt_point point_at(const sighting *s, double t)
{
    return (dt_point){s->from[0] + t * s->way[0], s->from[1] + t * s->way[1]};
}

/* ---- Crossing a family of parallel lines ---- */

typedef struct crossings {
    double next, step;
} crossings;

/* Those after `t` at which `start + t * rate` is a whole number. */
static crossings crossings_after(double start, double rate, double t)
{
    if (fabs(rate) < 1e-9)
        return (crossings){INFINITY, 0};
    double now = start + t * rate;
    return (crossings){((rate > 0 ? floor(now) + 1 : ceil(now) - 1) - start) / rate,
                       1 / fabs(rate)};
}

static crossings grid_crossings(const sighting *s, int axis, double scale, double t)
{
    return crossings_after((s->from[axis] - s->plane->low[axis]) * scale, s->way[axis] * scale, t);
}

/* Takes the earliest crossing of any family, or `end` if that comes first. */
static inline double next_crossing(crossings *families, size_t count, double end)
{
    crossings *first = families;
    for (size_t i = 1; i < count; i++)
        if (families[i].next < first->next)
            first = &families[i];
    double t = first->next;
    first->next += first->step;
    return t < end ? t : end;
}

/* ---- One piece ---- */

/* Rounding may put the end of a piece a hair outside its tile. */
static dtdb_spot kept_in_tile(dtdb_spot spot, uint32_t tile)
{
    uint32_t first = tile * DTDB_TILE_SIDE;
    if (spot.post < first)
        return (dtdb_spot){first, 0};
    return spot.post - first < DTDB_TILE_SIDE ? spot : (dtdb_spot){first + DTDB_TILE_SIDE - 1, 1};
}

/* How far the line is above the ground. Grazing, to within the rounding of a float, is above. */
static double clearance(const sighting *s, double t)
{
    double ground = 0;
    if (!s->outside) {
        dtdb_place place = dtdb_place_at(s->plane, point_at(s, t));
        uint32_t blank = s->plane->blank, cell[4] = {blank, blank, blank, blank};
        if (s->tile) {
            place.x.detail = kept_in_tile(place.x.detail, s->id.x);
            place.y.detail = kept_in_tile(place.y.detail, s->id.y);
            dtdb_copy_cell(s->tile, place.x.detail.post, place.y.detail.post, cell);
        }
        ground = dtdb_sample_value(s->plane, DTDB_VALUE, &place, cell);
    }
    return s->z + t * s->rise - ground + (DTDB_UNIT + 4 * FLT_EPSILON * fabs(ground));
}

static void block_between(sighting *s, double clear, double buried)
{
    for (int i = 0; i < 40; i++) {
        double middle = (clear + buried) / 2;
        *(clearance(s, middle) < 0 ? &buried : &clear) = middle;
    }
    s->blocked = true;
    s->blocked_at = buried;
}

static void follow_parabola(sighting *s, double t0, double t1)
{
    double middle = (t0 + t1) / 2;
    double a = clearance(s, t0), b = clearance(s, middle), c = clearance(s, t1);
    double bend = a - 2 * b + c;
    double lowest = bend > 0 ? middle + (a - c) / bend * (t1 - t0) / 4 : t0;
    if (a < 0)
        block_between(s, t0, t0);
    else if (b < 0)
        block_between(s, t0, middle);
    else if (lowest > t0 && lowest < t1 && clearance(s, lowest) < 0)
        block_between(s, t0, lowest);
    else if (c < 0)
        block_between(s, middle, t1);
}

/* Whether the piece passes above all four posts of its base cell, as most do. */
static inline bool clears_cell(const sighting *s, double t0, double t1)
{
    dtdb_place place = dtdb_place_at(s->plane, point_at(s, (t0 + t1) / 2));
    float c[4];
    dtdb_grid_cell(&s->plane->base, place.x.base.post, place.y.base.post, c);
    float south = c[0] > c[1] ? c[0] : c[1], north = c[2] > c[3] ? c[2] : c[3];
    return s->z + (s->rise > 0 ? t0 : t1) * s->rise >= (south > north ? south : north);
}

static void follow_piece(sighting *s, double t0, double t1)
{
    dtdb_surface surface = s->plane->base.surface;
    if (surface == DTDB_BICUBIC) { /* no parabola, but close to one over a quarter of a cell */
        for (int i = 0; i < 4 && !s->blocked; i++)
            follow_parabola(s, t0 + (t1 - t0) * i / 4, t0 + (t1 - t0) * (i + 1) / 4);
    } else if (s->tile || !clears_cell(s, t0, t1)) {
        double inset = surface == DTDB_BITMAP ? (t1 - t0) * 1e-4 : 0; /* its edges are cliffs */
        follow_parabola(s, t0 + inset, t1 - inset);
    }
}

/* ---- Stretches ---- */

/* From t to `end`, all on unchanged ground or all over s->tile. */
static void follow_stretch(sighting *s, double t, double end)
{
    const dtdb_plane *plane = s->plane;
    crossings creases[5];
    size_t count = 0;
    for (int axis = 0; axis < 2; axis++) {
        creases[count++] = grid_crossings(s, axis, plane->base_scale[axis], t);
        if (s->tile)
            creases[count++] = grid_crossings(s, axis, plane->detail_scale[axis], t);
    }
    if (plane->base.surface == DTDB_TRIANGLES) {
        const double *scale = plane->base_scale;
        creases[count++] = crossings_after((s->from[0] - plane->low[0]) * scale[0] -
                                               (s->from[1] - plane->low[1]) * scale[1],
                                           s->way[0] * scale[0] - s->way[1] * scale[1], t);
    }
    while (t < end && !s->blocked) {
        double next = next_crossing(creases, count, end);
        if (next > t) {
            follow_piece(s, t, next);
            t = next;
        }
    }
}

static dt_status follow_inside(sighting *s, double t, double end, dt_error *error)
{
    double scale = s->plane->detail_scale[DTDB_X] / DTDB_TILE_SIDE;
    crossings edges[2] = {grid_crossings(s, DTDB_X, scale, t), grid_crossings(s, DTDB_Y, scale, t)};
    double unchanged_from = t;
    while (t < end && !s->blocked) {
        double next = next_crossing(edges, 2, end);
        if (next <= t)
            continue;
        dtdb_place middle = dtdb_place_at(s->plane, point_at(s, (t + next) / 2));
        s->id.x = middle.x.detail.post / DTDB_TILE_SIDE;
        s->id.y = middle.y.detail.post / DTDB_TILE_SIDE;
        if (dtdb_tile_find(s->plane, s->id.x, s->id.y) != DTDB_ABSENT) {
            dtdb_tile_copy tile;
            DT_TRY(dtdb_tile_read(s->db, s->id, &tile, error));
            follow_stretch(s, unchanged_from, t);
            s->tile = &tile;
            follow_stretch(s, t, next);
            s->tile = NULL;
            unchanged_from = next;
        }
        t = next;
    }
    follow_stretch(s, unchanged_from, end);
    return DT_OK;
}

static void follow_outside(sighting *s, double t0, double t1)
{
    s->outside = true;
    if (t0 < t1 && !s->blocked)
        follow_parabola(s, t0, t1);
    s->outside = false;
}

/* The part of the line that is over the extent; from 1 to 1 if there is none. */
static void clip(const sighting *s, double *enter, double *leave)
{
    *enter = 0;
    *leave = 1;
    for (int axis = 0; axis < 2; axis++) {
        double low = s->plane->low[axis] - s->plane->slack[axis] - s->from[axis];
        double high = s->plane->high[axis] + s->plane->slack[axis] - s->from[axis];
        if (s->way[axis] != 0) {
            *enter = fmax(*enter, fmin(low / s->way[axis], high / s->way[axis]));
            *leave = fmin(*leave, fmax(low / s->way[axis], high / s->way[axis]));
        } else if (low > 0 || high < 0) {
            *leave = -1;
        }
    }
    if (*enter > *leave)
        *enter = *leave = 1;
}

/* From the start as far as `end`. */
static dt_status follow_ground(sighting *s, double end, dt_error *error)
{
    double enter, leave;
    clip(s, &enter, &leave);
    follow_outside(s, 0, fmin(enter, end));
    DT_TRY(follow_inside(s, enter, fmin(leave, end), error));
    follow_outside(s, leave, end);
    return DT_OK;
}

static dt_status end_height(const dtdb *db, dt_point at, double height_m, double *z, bool *outside,
                            dt_error *error)
{
    const double most = 1e9;
    dt_rect extent = db->spec.extent;
    if (!(at.x >= extent.x0 - most && at.x <= extent.x1 + most && at.y >= extent.y0 - most &&
          at.y <= extent.y1 + most && fabs(height_m) <= most))
        return dt_fail(error, DT_INVALID,
                       "the sight line's end (%g, %g, %g) is not finite, or is out of range", at.x,
                       at.y, height_m);
    float ground;
    dt_status status = dtdb_point(db, DTDB_ELEVATION, at.x, at.y, &ground);
    if (status != DT_OK && status != DT_OUTSIDE)
        return dt_fail_to_read(error, status, "the ground");
    *outside |= status == DT_OUTSIDE;
    *z = ground + height_m;
    return DT_OK;
}

dt_status dtdb_sight(const dtdb *db, const dtdb_sight_line *line, dtdb_sight_result *result,
                     dt_error *error)
{
    *result = (dtdb_sight_result){0};
    double from_z, to_z;
    bool outside = false;
    DT_TRY(end_height(db, line->from, line->from_height_m, &from_z, &outside, error));
    DT_TRY(end_height(db, line->to, line->to_height_m, &to_z, &outside, error));
    sighting s = {.db = db,
                  .plane = &db->planes[DTDB_ELEVATION],
                  .from = {line->from.x, line->from.y},
                  .way = {line->to.x - line->from.x, line->to.y - line->from.y},
                  .z = from_z,
                  .rise = to_z - from_z,
                  .id.layer = DTDB_ELEVATION};
    dt_solid_hit hit;
    dt_status status = dt_solids_ray(db, (dt_vector){line->from.x, line->from.y, from_z},
                                     (dt_vector){line->to.x, line->to.y, to_z}, &hit);
    if (status != DT_OK)
        return dt_fail_to_read(error, status, "the ground");
    double length_m = hypot(hypot(s.way[0], s.way[1]), s.rise);
    double end = !hit.key ? 1 : length_m > 0 ? hit.distance_m / length_m : 0;
    DT_TRY(follow_ground(&s, end, error));

    double t = s.blocked ? s.blocked_at : end;
    *result = (dtdb_sight_result){.blocked = s.blocked || hit.key,
                                  .at = s.blocked || hit.key ? point_at(&s, t) : line->to,
                                  .z = s.z + t * s.rise,
                                  .distance_m = t * length_m,
                                  .solid = s.blocked ? 0 : hit.key};
    return outside ? dtdb_fail_outside(db, "the sight line reaches", error) : DT_OK;
}
