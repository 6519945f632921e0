#include "dtr/blade/push.h"

#include "util/error.h"
#include "util/rect.h"
#include "util/rotation.h"

#define LONGEST_PUSH_M 100
#define LIFTED_AHEAD_M 0.5 /* of the edge, where the failing wedge brings up a mine */
#define COVER_M 0.02       /* an edge that is less deep passes over a mine */
#define WIDEST_FUSE_M 1.0  /* a mine whose radius reaches the lane from further off is left */
#define CAST_CLEAR_M 0.6   /* at the least, between the lane and a mine's radius */

/* ---- Poses ---- */

static double sum_of(dt_blade_pose p)
{
    return p.at.x + p.at.y + p.at.z + p.angles.heading + p.angles.pitch + p.angles.roll +
           p.slew_deg;
}

dt_status dt_push_check(dt_blade_pose from, dt_blade_pose to, dt_error *error)
{
    if (!isfinite(sum_of(from)) || !isfinite(sum_of(to)))
        return dt_fail(error, DT_INVALID, "a blade's place and angles must be finite");
    double length_m = dt_length(dt_difference(to.at, from.at));
    if (length_m > LONGEST_PUSH_M)
        return dt_fail(error, DT_INVALID, "a blade is pushed at most %d m at a time, not %g",
                       LONGEST_PUSH_M, length_m);
    return DT_OK;
}

static double turn_of(dt_blade_pose from, dt_blade_pose to)
{
    return remainder(fmod(to.angles.heading, 360) - fmod(from.angles.heading, 360), 360);
}

double dt_push_length_m(const dt_blade *blade, dt_blade_pose from, dt_blade_pose to)
{
    double turn_deg = fabs(turn_of(from, to)) + fmin(fabs(to.slew_deg - from.slew_deg), 180);
    return hypot(to.at.x - from.at.x, to.at.y - from.at.y) +
           blade->size.x / 2 * turn_deg * DT_DEGREE;
}

dt_blade_pose dt_push_between(dt_blade_pose from, dt_blade_pose to, double share)
{
    if (share >= 1)
        return to;
    dt_angles a = from.angles, b = to.angles;
    return (dt_blade_pose){dt_plus(from.at, share, dt_difference(to.at, from.at)),
                           {a.heading + share * turn_of(from, to),
                            a.pitch + share * (b.pitch - a.pitch),
                            a.roll + share * (b.roll - a.roll)},
                           from.slew_deg + share * (to.slew_deg - from.slew_deg)};
}

/* ---- The posts within reach ---- */

static dt_rect rect_around(const dt_lane *lane, dt_point reach)
{
    dt_rect rect = DT_NO_RECT;
    double end_m = lane->half_width_m + reach.x;
    const double xs[] = {-end_m, -lane->half_width_m, 0, lane->half_width_m, end_m};
    for (size_t i = 0; i < 2 * DT_COUNT(xs); i++) {
        dt_point at = dt_lane_point(lane, xs[i / 2], i % 2 ? reach.y : -reach.x / 2);
        rect = dt_rect_union(rect, dt_rect_around(at, 0));
    }
    return rect;
}

dt_rect dt_push_reach(const dt_blade *blade, const dt_soil *soil, double spacing_m,
                      dt_blade_pose pose)
{
    dt_lane lane = dt_lane_of(blade, pose);
    return rect_around(&lane,
                       dt_heap_reach(blade, dt_heap_slope(blade, soil, spacing_m), spacing_m));
}

static int32_t post_near(double metres, double spacing_m, uint32_t count)
{
    return (int32_t)fmax(0, fmin(round(metres / spacing_m), count - 1));
}

static size_t index_near(const dt_blade_grid *grid, dt_point at)
{
    return (size_t)post_near(at.y - grid->origin.y, grid->spacing_m, grid->rows) * grid->columns +
           (size_t)post_near(at.x - grid->origin.x, grid->spacing_m, grid->columns);
}

static dt_status list_posts(dt_blade_stroke *s, dt_buffer *memory, dt_error *error)
{
    const dt_blade_grid *grid = s->grid;
    dt_point reach = dt_heap_reach(s->to.blade, s->slope, grid->spacing_m);
    dt_rect rect = rect_around(&s->to, reach);
    dt_box box = {post_near(rect.x0 - grid->origin.x, grid->spacing_m, grid->columns),
                  post_near(rect.y0 - grid->origin.y, grid->spacing_m, grid->rows),
                  post_near(rect.x1 - grid->origin.x, grid->spacing_m, grid->columns),
                  post_near(rect.y1 - grid->origin.y, grid->spacing_m, grid->rows)};
    dt_buffer_clear(memory);
    s->posts = dt_buffer_extend(memory, dt_box_posts(box) * sizeof *s->posts);
    if (!s->posts)
        return dt_fail_memory(error);
    for (int32_t row = box.y0; row <= box.y1; row++) {
        for (int32_t column = box.x0; column <= box.x1; column++) {
            dt_lane_place place =
                dt_lane_locate(&s->to, (dt_point){grid->origin.x + column * grid->spacing_m,
                                                  grid->origin.y + row * grid->spacing_m});
            if (fabs(place.x) < s->to.half_width_m + reach.x && place.ahead_m < reach.y &&
                place.ahead_m > -reach.x / 2)
                s->posts[s->count++] = (dt_stroke_post){
                    (uint32_t)row * grid->columns + (uint32_t)column, (float)place.x,
                    (float)place.ahead_m, (float)(place.floor_z - grid->origin.z)};
        }
    }
    return DT_OK;
}

/* A windrow starts on the firm ground a post or two clear of the cut, so that none of it falls in.
 * In sand the cut's wall will slump, and it starts further out. */
static dt_verge verge_of(const dt_blade_stroke *s, double sign)
{
    const dt_blade_grid *grid = s->grid;
    double end_x = sign * s->to.half_width_m, middle_x = 0;
    dt_point at = dt_lane_point(&s->to, end_x + sign * grid->spacing_m, 0);
    size_t index = index_near(grid, at);
    double floor_m = dt_lane_locate(&s->to, at).floor_z - grid->origin.z;
    double firm_m = dt_units_m(grid->heights[index] - dt_greater(grid->loose[index], 0));
    double wall_m = fmax(0, firm_m - floor_m);
    double trails_m = dt_lane_edge(&s->to, &middle_x).y - dt_lane_edge(&s->to, &end_x).y;
    double clear_m = grid->soil->cohesion_kpa > 0 ? fmin(wall_m / 2, 1.25 * grid->spacing_m)
                                                  : wall_m / s->slope / 2;
    return (dt_verge){s->to.half_width_m + 0.75 * grid->spacing_m + clear_m, floor_m + wall_m,
                      wall_m, trails_m / s->to.half_width_m};
}

/* ---- Mines ---- */

static double fuse_of(const dt_mine *mine)
{
    return fmin(mine->radius_m, WIDEST_FUSE_M);
}

/* Asked before the stroke has cut the ground. */
static bool meets(const dt_blade_stroke *s, const dt_mine *mine)
{
    dt_lane_place is = dt_lane_locate(&s->to, mine->at), was = dt_lane_locate(&s->from, mine->at);
    if (fabs(is.x) > s->to.half_width_m + fuse_of(mine) || is.ahead_m > LIFTED_AHEAD_M ||
        was.ahead_m <= fmax(0, is.ahead_m))
        return false;
    double ground_z =
        s->grid->origin.z + dt_units_m(s->grid->heights[index_near(s->grid, mine->at)]);
    return is.edge_z + s->to.tan_pitch * is.ahead_m < ground_z - COVER_M;
}

/* To the crest of the windrow on its side, or on the side that the blade sheds to. While a square
 * blade spills nothing, the mine rides in its load. */
static dt_point landing_of(const dt_blade_stroke *s, const dt_mine *mine)
{
    double x = dt_lane_locate(&s->to, mine->at).x;
    int side = x > 0;
    if (s->verges[side].sweep < 0 && s->verges[!side].sweep > 0 && fabs(x) < s->to.half_width_m)
        side = !side;
    if (s->crest_m[side] == 0 && s->verges[side].sweep < 0.1 && fabs(x) < s->to.half_width_m)
        return dt_lane_point(&s->to, x,
                             LIFTED_AHEAD_M + fmax(s->crest_m[DT_FRONT], LIFTED_AHEAD_M));
    double out_m = fmax(s->verges[side].out_m + s->crest_m[side],
                        s->to.half_width_m + fuse_of(mine) + CAST_CLEAR_M);
    return dt_lane_point(&s->to, side == DT_RIGHT ? out_m : -out_m, 0);
}

/* Puts those that the stroke meets first, and counts them. */
static size_t gather_mines(const dt_blade_stroke *s, dt_mine *mines, size_t count)
{
    size_t met = 0;
    for (size_t i = 0; i < count; i++) {
        if (meets(s, &mines[i])) {
            dt_mine first = mines[met];
            mines[met++] = mines[i];
            mines[i] = first;
        }
    }
    return met;
}

/* ---- Strokes ---- */

static dt_status run_stroke(dt_push *push, dt_blade_pose from, dt_blade_pose to, dt_error *error)
{
    const dt_blade_grid *grid = push->grid;
    dt_blade_stroke s = {grid,
                         dt_lane_of(push->blade, from),
                         dt_lane_of(push->blade, to),
                         dt_heap_slope(push->blade, grid->soil, grid->spacing_m),
                         .work = push->work,
                         .changed = push->changed};
    s.verges[DT_LEFT] = verge_of(&s, -1);
    s.verges[DT_RIGHT] = verge_of(&s, 1);
    s.squareness = 1 / hypot(1, fmax(s.verges[DT_LEFT].sweep, s.verges[DT_RIGHT].sweep));
    DT_TRY(list_posts(&s, push->memory, error));
    size_t met = gather_mines(&s, push->mines, push->mine_count);
    dt_stroke_cut(&s);
    s.work.depth_m = dt_stroke_depth_m(&s);
    dt_stroke_heap(&s);
    dt_stroke_weigh(&s);
    for (size_t i = 0; i < met; i++)
        push->mines[i].at = landing_of(&s, &push->mines[i]);
    push->work = s.work;
    push->changed = s.changed;
    return DT_OK;
}

dt_status dt_push_run(dt_push *push, dt_error *error)
{
    push->work = (dt_blade_work){0};
    push->changed = DT_NO_BOX;
    double length_m = dt_push_length_m(push->blade, push->from, push->to);
    int strokes = (int)fmax(1, ceil(length_m / fmax(DT_STROKE_M, push->grid->spacing_m)));
    dt_blade_pose from = push->from;
    for (int i = 1; i <= strokes; i++) {
        dt_blade_pose to = dt_push_between(push->from, push->to, (double)i / strokes);
        DT_TRY(run_stroke(push, from, to, error));
        from = to;
    }
    return DT_OK;
}

dt_status dt_blade_push(const dt_blade *blade, const dt_blade_grid *grid, dt_blade_pose from,
                        dt_blade_pose to, dt_blade_work *work, dtdb_window *changed,
                        dt_error *error)
{
    if (!grid->heights || !grid->loose || !grid->soil || !(grid->spacing_m >= 0.001) ||
        grid->columns == 0 || grid->rows == 0 || (uint64_t)grid->columns * grid->rows > INT32_MAX)
        return dt_fail(error, DT_INVALID,
                       "a grid to dig needs heights, loose depths, a soil, a spacing of at least "
                       "1 mm, and from 1 to %d posts",
                       INT32_MAX);
    DT_TRY(dt_push_check(from, to, error));
    dt_buffer memory = {0};
    dt_push push = {blade, grid, from, to, .memory = &memory};
    dt_status status = dt_push_run(&push, error);
    dt_buffer_free(&memory);
    *work = push.work;
    if (changed)
        *changed = dt_box_window(push.changed);
    return status;
}
