/* A body against walls. Each wall is taken in thin upright slices. The body's front meets a slice
 * if it reaches it in plan, and something of it stands between the body's step and its top. */
#include "dtdb/solids/slab.h"

#include "util/error.h"
#include "util/rect.h"

#define SLICE_M 0.05

typedef struct sweeping {
    const dtdb *db;
    const dt_solid_body *body;
    dt_solid lane; /* the ground that the front covers, for its coordinates */
    double length_m;
    dt_solid_hit *hit;
    dt_status status;
} sweeping;

/* The nearest point of the line from `a` to `b`, in the lane's terms, that is in the lane. */
static bool first_in_lane(const sweeping *s, dt_point a, dt_point b, dt_point *first)
{
    dt_point way = {b.x - a.x, b.y - a.y};
    dtdb_stretch in = {0, 1};
    dtdb_stretch_clip(&in, a.y - s->body->width_m / 2, way.y);
    dtdb_stretch_clip(&in, -a.y - s->body->width_m / 2, -way.y);
    dtdb_stretch_clip(&in, a.x - s->length_m, way.x);
    dtdb_stretch_clip(&in, -a.x, -way.x);
    double t = way.x > 0 ? in.enter : in.leave;
    *first = (dt_point){fmax(0, a.x + t * way.x), a.y + t * way.y};
    return in.enter <= in.leave;
}

/* The same for the outline of the part of a wall between two places along it. */
static bool first_of_part(const sweeping *s, const dt_solid *wall, double from_m, double to_m,
                          dt_point *first)
{
    double half_m = wall->width_m / 2;
    dt_point corners[4] = {{from_m, -half_m}, {to_m, -half_m}, {to_m, half_m}, {from_m, half_m}};
    for (int i = 0; i < 4; i++)
        corners[i] = dt_solid_to_local(&s->lane, dt_solid_from_local(wall, corners[i]));
    *first = (dt_point){INFINITY, 0};
    for (int i = 0; i < 4; i++) {
        dt_point point;
        if (first_in_lane(s, corners[i], corners[(i + 1) % 4], &point) && point.x < first->x)
            *first = point;
    }
    return isfinite(first->x) && (!s->hit->key || first->x < s->hit->distance_m);
}

static void meet_slice(sweeping *s, const dt_holed_solid *holed, double along_m, dt_point first)
{
    const dt_solid *wall = &holed->solid;
    dt_point at = dt_solid_from_local(&s->lane, first);
    double floor_z;
    dt_status status = dt_standing_surface(s->db, at, INFINITY, &floor_z, NULL);
    if (status != DT_OK && status != DT_OUTSIDE) {
        s->status = status;
        return;
    }
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    size_t count = dt_solid_spans(holed, along_m, spans), i = 0;
    while (i < count && spans[i].top_z <= floor_z + s->body->step_m)
        i++;
    if (i == count || spans[i].bottom_z >= floor_z + s->body->height_m)
        return;

    const dt_solid_end *ends = wall->ends;
    double side = dt_solid_to_local(wall, s->lane.ends[0].at).y < 0 ? -1 : 1;
    double scale = side / dt_solid_length_m(wall);
    *s->hit = (dt_solid_hit){
        wall->key,
        wall->material,
        {at.x, at.y, fmax(spans[i].bottom_z, floor_z + s->body->step_m)},
        {(ends[0].at.y - ends[1].at.y) * scale, (ends[1].at.x - ends[0].at.x) * scale, 0},
        first.x};
}

static bool meet_wall(void *context, const dt_holed_solid *holed)
{
    sweeping *s = context;
    const dt_solid *wall = &holed->solid;
    double length_m = dt_solid_length_m(wall);
    dt_point first;
    if (wall->use != DT_SOLID_WALL || !first_of_part(s, wall, 0, length_m, &first))
        return true;
    int slices = (int)ceil(length_m / SLICE_M);
    double slice_m = length_m / slices;
    for (int i = 0; i < slices && s->status == DT_OK; i++)
        if (first_of_part(s, wall, i * slice_m, (i + 1) * slice_m, &first))
            meet_slice(s, holed, (i + 0.5) * slice_m, first);
    return s->status == DT_OK;
}

dt_status dt_solids_sweep(const dtdb *db, const dt_solid_body *body, dt_point from, dt_point to,
                          dt_solid_hit *hit)
{
    *hit = (dt_solid_hit){0};
    sweeping s = {db, body, {.ends = {{from}, {to}}, .width_m = body->width_m}, .hit = hit};
    s.length_m = dt_solid_length_m(&s.lane);
    if (!isfinite(s.length_m + body->width_m + body->height_m + body->step_m) || body->width_m < 0)
        return DT_INVALID;
    if (s.length_m == 0)
        return DT_OK;
    DT_TRY(dt_solids_near(db, dt_solid_box(&s.lane), meet_wall, &s));
    return s.status;
}
