/* What a stroke takes, and what resists it. See stroke.h. */
#include "dtr/blade/stroke.h"

#define ROCK_KPA 500  /* of cohesion. No blade cuts it */
#define TRACE_M 0.005 /* less loose soil than this is none */
#define WHOLE_COVER 0.99
#define STEEL_FRICTION (2.0 / 3) /* of the soil's own angle */

void dt_stroke_move(dt_blade_stroke *stroke, uint32_t index, int64_t units)
{
    const dt_blade_grid *grid = stroke->grid;
    if (units == 0)
        return;
    grid->heights[index] += (int32_t)units;
    grid->loose[index] = (int32_t)dt_greater(dt_greater(grid->loose[index], 0) + units, 0);
    stroke->changed = dt_box_with(stroke->changed, (int32_t)(index % grid->columns),
                                  (int32_t)(index / grid->columns));
}

static double height_of(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    return dt_units_m(s->grid->heights[post->index]);
}

static double loose_of(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    return dt_units_m(dt_greater(s->grid->loose[post->index], 0));
}

/* The share of a post's cell that lies in the lane. */
static double cover_of(const dt_blade_stroke *s, double x)
{
    double half_m = s->grid->spacing_m / 2, end_m = s->to.half_width_m;
    return (fmin(x + half_m, end_m) - fmax(x - half_m, -end_m)) / (2 * half_m);
}

static bool is_in_lane(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    return fabsf(post->x) < s->to.half_width_m + s->grid->spacing_m / 2;
}

static dt_point point_of(const dt_blade_grid *grid, uint32_t index)
{
    uint32_t column = index % grid->columns, row = index / grid->columns;
    return (dt_point){grid->origin.x + column * grid->spacing_m,
                      grid->origin.y + row * grid->spacing_m};
}

static void take(dt_blade_stroke *s, uint32_t index, double depth_m, enum dt_heap_place place)
{
    const dt_blade_grid *grid = s->grid;
    int64_t units = (int64_t)(fmin(depth_m, s->to.blade->size.z) / DTDB_UNIT);
    int64_t loose = dt_greater(grid->loose[index], 0);
    if (grid->soil->cohesion_kpa >= ROCK_KPA)
        units = dt_lesser(units, loose);
    int64_t firm = dt_greater(units - loose, 0);
    s->work.cut_m3 += dt_units_m(firm) * grid->spacing_m * grid->spacing_m;
    s->fresh += firm;
    s->taken[place] += units + llround((double)firm * s->to.blade->swell);
    dt_stroke_move(s, index, -units);
}

/* ---- The edge ---- */

/* A post is cut at the moment that the edge passes it, so strokes neither overlap nor leave a gap.
 * One that the blade's end half covers keeps half of the undisturbed ground above the edge: a cut
 * then has its true width on any heading, and a second pass at that height takes nothing. */
static void cut_post(dt_blade_stroke *s, const dt_stroke_post *post)
{
    const dt_blade_grid *grid = s->grid;
    dt_point point = point_of(grid, post->index);
    dt_lane_place was = dt_lane_locate(&s->from, point);
    if (was.ahead_m <= 0)
        return;
    dt_lane_place is = dt_lane_locate(&s->to, point);
    double share = was.ahead_m / (was.ahead_m - is.ahead_m);
    double cover = cover_of(s, was.x + share * (is.x - was.x));
    double edge_m = was.edge_z + share * (is.edge_z - was.edge_z) - grid->origin.z;
    double bank_m = fmax(0, dt_units_m(grid->base ? grid->base[post->index] : 0) - edge_m);
    double depth_m = height_of(s, post) - edge_m - (1 - cover) * bank_m;
    if (depth_m > 0 && cover > (bank_m > 0 ? 0 : 0.5))
        take(s, post->index, depth_m, DT_FRONT);
}

/* soilDTR knows of no blade, and lets the face of a cut in sand run back under it. */
static void glean(dt_blade_stroke *s, const dt_stroke_post *post)
{
    double x = post->x;
    double edge_m = post->floor_m + dt_lane_edge(&s->to, &x).z + s->to.tan_pitch * post->ahead_m;
    double over_m = fmin(height_of(s, post) - edge_m, loose_of(s, post));
    if (over_m > TRACE_M)
        take(s, post->index, over_m, DT_FRONT);
}

/* ---- The ramp ---- */

static double ramp_ahead(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    return post->floor_m + s->slope * s->squareness * post->ahead_m;
}

static double ramp_beside(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    const dt_verge *verge = &s->verges[post->x > 0];
    double out_m = fmax(0, fabsf(post->x) - verge->out_m), ahead_m = fmaxf(post->ahead_m, 0);
    return verge->height_m + s->slope * sqrt(out_m * out_m + ahead_m * ahead_m);
}

/* Loose soil on a bank that stands above the ramp is out of the blade's reach. */
static void trim(dt_blade_stroke *s, const dt_stroke_post *post, double ramp_m,
                 enum dt_heap_place place)
{
    double over_m = height_of(s, post) - ramp_m, loose_m = loose_of(s, post);
    if (over_m <= TRACE_M || over_m >= loose_m + s->slope * (s->grid->spacing_m + DT_STROKE_M))
        return;
    if (place == DT_FRONT)
        s->load_top_m = fmax(s->load_top_m, height_of(s, post) - post->floor_m);
    take(s, post->index, fmin(over_m, loose_m), place);
}

/* Where the middle of the lane is first bare, or lower than the blade. */
static double end_of_load(const dt_blade_stroke *s)
{
    double spacing_m = s->grid->spacing_m, middle_m = fmax(s->to.half_width_m, spacing_m) / 2;
    double end_m = dt_heap_reach(s->to.blade, s->slope, spacing_m).y;
    for (const dt_stroke_post *post = s->posts; post < s->posts + s->count; post++) {
        if (fabsf(post->x) > middle_m || post->ahead_m <= 0 || post->ahead_m >= end_m)
            continue;
        double height_m = height_of(s, post);
        if (height_m < post->floor_m + fmin(s->to.tan_pitch, 0) * post->ahead_m - 2 * TRACE_M ||
            (loose_of(s, post) < TRACE_M && height_m < ramp_ahead(s, post) - s->slope * spacing_m))
            end_m = post->ahead_m;
    }
    return end_m;
}

void dt_stroke_cut(dt_blade_stroke *s)
{
    dt_point way = {s->to.at.x - s->from.at.x, s->to.at.y - s->from.at.y};
    double turn_m = s->to.half_width_m * dt_point_distance(s->to.forward, s->from.forward);
    double swept_m = dt_point_length(way) + turn_m + s->grid->spacing_m;
    for (const dt_stroke_post *post = s->posts; post < s->posts + s->count; post++)
        if (post->ahead_m <= 0 && post->ahead_m > -2 * swept_m &&
            fabsf(post->x) < s->to.half_width_m + swept_m)
            cut_post(s, post);
    if (dt_point_dot(way, s->to.forward) <= 0)
        return;

    double end_m = end_of_load(s);
    if (s->taken[DT_FRONT] == 0 && end_m <= s->grid->spacing_m)
        return;
    for (const dt_stroke_post *post = s->posts; post < s->posts + s->count; post++) {
        if (s->grid->loose[post->index] <= 0 || post->ahead_m > end_m ||
            post->ahead_m < -swept_m - DT_STROKE_M)
            continue;
        if (fabsf(post->x) > s->to.half_width_m)
            trim(s, post, ramp_beside(s, post), post->x > 0 ? DT_RIGHT : DT_LEFT);
        else if (post->ahead_m > 0)
            trim(s, post, ramp_ahead(s, post), DT_FRONT);
        else if (cover_of(s, post->x) > WHOLE_COVER)
            glean(s, post);
    }
}

/* ---- Resistance ---- */

static double load_before(const dt_blade_stroke *s, double end_m)
{
    double sum_m = 0;
    for (const dt_stroke_post *post = s->posts; post < s->posts + s->count; post++) {
        if (post->ahead_m > 0 && post->ahead_m < end_m && is_in_lane(s, post)) {
            double floor_m = post->floor_m + s->to.tan_pitch * post->ahead_m;
            sum_m += cover_of(s, post->x) *
                     fmax(0, fmin(loose_of(s, post), height_of(s, post) - floor_m));
        }
    }
    return sum_m * s->grid->spacing_m * s->grid->spacing_m;
}

/* A post's weight in what the edge meets next; 0 for most. One that the blade's end half covers may
 * be the wall of an earlier pass, and counts only if posts are so few that it must. */
static double bearing_of(const dt_blade_stroke *s, const dt_stroke_post *post)
{
    if (post->ahead_m <= 0 || post->ahead_m > s->grid->spacing_m || !is_in_lane(s, post))
        return 0;
    double cover = cover_of(s, post->x);
    return cover < WHOLE_COVER && fabsf(post->x) > s->grid->spacing_m ? 0 : cover;
}

/* Fills in the depth and the rake at a post. */
static void fit_wedge(const dt_blade_stroke *s, const dt_stroke_post *post, dt_wedge *wedge)
{
    double x = post->x;
    dt_station edge = dt_lane_edge(&s->to, &x);
    double edge_m = post->floor_m + edge.z + s->to.tan_pitch * post->ahead_m;
    wedge->depth_m = fmax(0, height_of(s, post) - loose_of(s, post) - edge_m);
    wedge->rake_deg = edge.rake_deg;
}

static double depth_of(const dt_wedge *wedge, const dt_soil *soil)
{
    (void)soil;
    return wedge->depth_m;
}

static double draught_of(const dt_wedge *wedge, const dt_soil *soil)
{
    return dt_wedge_resistance(wedge, soil).draught_kn;
}

static double mean_along_edge(const dt_blade_stroke *s, dt_wedge wedge,
                              double (*measure)(const dt_wedge *, const dt_soil *))
{
    double bearings = 0, sum = 0;
    for (const dt_stroke_post *post = s->posts; post < s->posts + s->count; post++) {
        double bearing = bearing_of(s, post);
        if (bearing > 0) {
            fit_wedge(s, post, &wedge);
            bearings += bearing;
            sum += bearing * measure(&wedge, s->grid->soil);
        }
    }
    return bearings > 0 ? sum / bearings : 0;
}

double dt_stroke_depth_m(const dt_blade_stroke *s)
{
    return mean_along_edge(s, (dt_wedge){0}, depth_of);
}

/* The draught is Reece's for the firm soil, under the load as a surcharge; and the friction of the
 * load on the ground. */
void dt_stroke_weigh(dt_blade_stroke *s)
{
    const dt_soil *soil = s->grid->soil;
    double end_m = end_of_load(s), width_m = 2 * s->to.half_width_m;
    s->work.load_m3 = load_before(s, end_m);
    double load_kn = s->work.load_m3 * soil->weight_kn_m3;
    const dt_wedge wedge = {width_m, .friction_deg = STEEL_FRICTION * soil->friction_deg,
                            .surcharge_kpa = load_kn / (width_m * fmax(end_m, s->grid->spacing_m))};
    s->work.draught_kn =
        mean_along_edge(s, wedge, draught_of) + load_kn * tan(soil->repose_deg * DT_DEGREE);
}
