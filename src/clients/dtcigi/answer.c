#include "answer.h"

#include "util/rect.h"

#include <dt/solid.h>

#define NO_ANSWER ((cigi_answer){0})
#define STEP_M 0.5 /* a point this far below a bridge's deck is on the bridge, and not under it */

static dt_point plan_of(dt_vector v)
{
    return (dt_point){v.x, v.y};
}

/* Fills in what an extended answer says of the place. */
static void describe(const scene *s, surface met, cigi_answer *answer)
{
    dt_motion motion =
        dt_frame_motion_to_dis(s->terrain, &(dt_motion){met.at, .velocity = met.normal});
    motion = dt_frame_motion_from_dis(s->globe, &motion);
    dt_vector normal = motion.velocity;
    double level = hypot(normal.x, normal.y);
    answer->at = motion.position;
    answer->material = met.material;
    answer->normal_azimuth_deg = level > 1e-9 ? atan2(normal.x, normal.y) / DT_DEGREE : 0;
    answer->normal_elevation_deg = atan2(normal.z, level) / DT_DEGREE;
}

static cigi_answer answer_height(const scene *s, const cigi_request *request)
{
    cigi_place place = request->from;
    bool highest = request->of_terrain && !request->extended;
    if (highest && !place.on_entity)
        place.at.z = 0; /* the host need not fill it in */
    dt_vector at;
    double z;
    uint64_t deck;
    if (!scene_position(s, &place, &at) ||
        dt_standing_surface(s->ground, plan_of(at), highest ? INFINITY : at.z + STEP_M, &z,
                            &deck) != DT_OK)
        return NO_ANSWER;
    cigi_answer answer = {.valid = true, .above_m = at.z - z};
    if (request->extended)
        describe(s, scene_surface(s, deck, (dt_vector){at.x, at.y, z}, DOWNWARDS), &answer);
    answer.at.z = z + dtdb_describe(s->ground)->placement.geoid_offset_m;
    return answer;
}

/* ---- Sight lines ---- */

typedef struct line {
    dt_vector origin, way; /* `way` has length 1 */
    double near_m, far_m;
} line;

static void keep_between(line *l, double origin, double way, double low, double high)
{
    if (way != 0) {
        l->near_m = fmax(l->near_m, fmin((low - origin) / way, (high - origin) / way));
        l->far_m = fmin(l->far_m, fmax((low - origin) / way, (high - origin) / way));
    } else if (origin < low || origin > high) {
        l->far_m = -1;
    }
}

static bool end_of(const scene *s, dt_vector end, dt_point *at, double *height_m)
{
    *at = dt_rect_nearest(dtdb_describe(s->ground)->extent, plan_of(end));
    float ground_z;
    bool read = dtdb_point(s->ground, DTDB_ELEVATION, at->x, at->y, &ground_z) == DT_OK;
    *height_m = end.z - ground_z;
    return read;
}

/* Only the part over the terrain is followed: beyond it there is nothing to hit. Returns false if
 * no part is, or the ground cannot be read. The result's distance counts from the line's origin. */
static bool follow(const scene *s, line l, dtdb_sight_result *result)
{
    dt_rect extent = dtdb_describe(s->ground)->extent;
    keep_between(&l, l.origin.x, l.way.x, extent.x0, extent.x1);
    keep_between(&l, l.origin.y, l.way.y, extent.y0, extent.y1);
    dtdb_sight_line sight;
    if (!(l.near_m <= l.far_m) ||
        !end_of(s, dt_plus(l.origin, l.near_m, l.way), &sight.from, &sight.from_height_m) ||
        !end_of(s, dt_plus(l.origin, l.far_m, l.way), &sight.to, &sight.to_height_m) ||
        dtdb_sight(s->ground, &sight, result, NULL) != DT_OK)
        return false;
    result->distance_m += l.near_m;
    return true;
}

static cigi_answer answer_hit(const scene *s, const cigi_request *request, line l,
                              const dtdb_sight_result *hit)
{
    cigi_answer answer = {.valid = true, .range_m = hit->distance_m};
    dt_vector at = dt_plus(l.origin, hit->distance_m, l.way);
    if (request->extended)
        describe(s, scene_surface(s, hit->solid, at, l.way), &answer);
    return answer;
}

static cigi_answer answer_segment(const scene *s, const cigi_request *request)
{
    dt_vector from, to;
    if (!scene_position(s, &request->from, &from) || !scene_position(s, &request->to, &to))
        return NO_ANSWER;
    double length_m = dt_length(dt_difference(to, from));
    line l = {from, dt_scaled(dt_difference(to, from), length_m > 0 ? 1 / length_m : 0), 0,
              length_m};
    dtdb_sight_result result;
    if (!follow(s, l, &result))
        return NO_ANSWER;
    if (result.blocked)
        return answer_hit(s, request, l, &result);
    return (cigi_answer){
        .valid = true,
        .visible = true,
        .range_m = length_m,
        .at = dt_frame_position_from_dis(s->globe, dt_frame_position_to_dis(s->terrain, to))};
}

static cigi_answer answer_vector(const scene *s, const cigi_request *request)
{
    const double furthest_m = 1e7;
    pose source;
    if (!isfinite(request->azimuth_deg + request->elevation_deg) ||
        isnan(request->min_range_m + request->max_range_m) ||
        !scene_pose(s, &request->from, &source))
        return NO_ANSWER;
    dt_rotation aim =
        dt_rotation_of_angles((dt_angles){request->azimuth_deg, request->elevation_deg, 0});
    dt_motion ray = {source.position, dt_rotation_axes(dt_rotation_then(source.attitude, aim)).x};
    ray = dt_frame_motion_from_dis(s->terrain, &ray);
    line l = {ray.position, ray.velocity, fmax(request->min_range_m, 0),
              fmin(request->max_range_m, furthest_m)};
    dtdb_sight_result result;
    return follow(s, l, &result) && result.blocked ? answer_hit(s, request, l, &result) : NO_ANSWER;
}

cigi_answer answer_request(const scene *s, const cigi_request *request)
{
    if (!s->ground)
        return NO_ANSWER;
    if (request->kind == CIGI_HEIGHT_REQUEST)
        return answer_height(s, request);
    return (request->kind == CIGI_SEGMENT_REQUEST ? answer_segment : answer_vector)(s, request);
}
