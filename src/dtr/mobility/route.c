/* A route has headings, so the hull is stood on the ground at each stride of it, and judged as it
 * rests. Nothing is driven: it has no speed but what carries it over a short pitch. */
#include "dtr/mobility/chart.h"

#include "dtr/vehicle/stance.h"
#include "util/error.h"

#include <dt/solid.h>

#define STRIDE_M 0.2
#define NOSE_DOWN 0.15 /* the grade from which it is in a gap */
#define RUSH_M 0.5     /* the height that its way carries it up a pitch that is too steep */

typedef struct walk {
    const dt_vehicle_spec *spec;
    const dt_vehicle_world *world;
    dt_pose pose;
    dt_rest rest;
    dt_going going;
    double steepest; /* with that going */
    double along_m, rushed_m;
    bool was_aground;
    dt_finding worst;
    dt_mobility_verdict *verdict;
} walk;

static void note(walk *w, dt_finding finding)
{
    dt_finding old = w->worst;
    bool more_of_it = finding.rating == old.rating && finding.cause == old.cause &&
                      finding.cause != DT_RATED_BY_SOIL &&
                      finding.amount * old.limit > old.amount * finding.limit;
    if (!more_of_it && !dt_is_worse(finding.rating, finding.cause, old.rating, old.cause))
        return;
    w->worst = finding;
    *w->verdict = dt_finding_verdict(finding, w->pose.at, w->along_m);
}

static dt_finding judge_slope(walk *w, const dt_stance *stance, double stride_m)
{
    if (stance->going.pull != w->going.pull || stance->going.resistance != w->going.resistance)
        w->steepest = dt_vehicle_steepest_grade(w->spec, &stance->going);
    w->going = stance->going;
    double grade = stance->rest.grade, steepest = w->steepest;
    w->rushed_m = fmax(0, w->rushed_m + (grade - steepest) * stride_m);
    dt_finding along = dt_finding_of(DT_RATED_BY_SLOPE, fabs(grade), steepest);
    if (along.rating == DT_RATING_NO_GO && w->rushed_m <= RUSH_M)
        along.rating = DT_RATING_SLOW;
    return dt_finding_worse(along, dt_finding_of(DT_RATED_BY_SLOPE, fabs(stance->rest.side_grade),
                                                 w->spec->side_grade));
}

/* A nose that has only fallen on the ground may come free with the next stride. */
static dt_finding judge_nose(walk *w, const dt_stance *stance)
{
    bool stopped = stance->nose_aground && (w->was_aground || stance->rest.grade >= w->rest.grade);
    w->was_aground = stance->nose_aground;
    if (!stopped)
        return (dt_finding){0};
    if (w->rest.grade < -NOSE_DOWN)
        return (dt_finding){DT_RATING_NO_GO, DT_RATED_BY_GAP, .limit = w->spec->trench_m};
    return (dt_finding){DT_RATING_NO_GO, DT_RATED_BY_STEP, .limit = w->spec->step_m};
}

static dt_finding judge_spanning(const walk *w, const dt_stance *stance)
{
    float z[3];
    for (int i = 0; i < 3; i++) {
        dt_point at = dt_pose_to_map(w->pose, (dt_point){0, (i - 1) * w->spec->trench_m / 2});
        if (dtdb_point(w->world->ground, DTDB_ELEVATION, at.x, at.y, &z[i]) != DT_OK)
            return (dt_finding){0};
    }
    if (stance->on_deck)
        return (dt_finding){.cause = DT_RATED_BY_BRIDGE};
    if (fminf(z[0], z[2]) - z[1] > DT_SLOW_SHARE * w->spec->step_m)
        return (dt_finding){DT_RATING_SLOW, DT_RATED_BY_GAP, .limit = w->spec->trench_m};
    return (dt_finding){0};
}

static dt_status judge_works(const walk *w, const dt_stance *stance, dt_finding *finding)
{
    const dt_vehicle_spec *spec = w->spec;
    const dt_vehicle standing = {.motion = {{w->pose.at.x, w->pose.at.y, stance->rest.z},
                                            .angles.heading = w->pose.heading_rad / DT_DEGREE}};
    dt_solid_hit hit = {0};
    if (stance->near_wall)
        DT_TRY(dt_solids_sweep(
            w->world->ground, &(dt_solid_body){spec->width_m, spec->height_m, spec->step_m},
            w->pose.at, dt_pose_to_map(w->pose, (dt_point){0, spec->length_m / 2}), &hit));
    if (hit.key)
        *finding = (dt_finding){DT_RATING_NO_GO, DT_RATED_BY_WALL, .limit = spec->width_m};
    if (dt_vehicle_mine_struck(spec, &standing, w->world->ground))
        *finding = (dt_finding){DT_RATING_NO_GO, .cause = DT_RATED_BY_MINE};
    return DT_OK;
}

static dt_status stride(walk *w, double stride_m, dt_error *error)
{
    dt_stance stance;
    DT_TRY(dt_stance_at(w->spec, w->world, w->pose, w->rest, 1, &stance, error));
    dt_finding found = dt_finding_of_soil(w->spec, &stance.going);
    if (found.rating != DT_RATING_NO_GO)
        found = dt_finding_worse(found, judge_slope(w, &stance, stride_m));
    if (stride_m > 0)
        found = dt_finding_worse(found, judge_nose(w, &stance));
    found = dt_finding_worse(found,
                             dt_finding_of(DT_RATED_BY_WATER, stance.water_m, w->spec->fording_m));
    found = dt_finding_worse(found, judge_spanning(w, &stance));
    dt_status status = judge_works(w, &stance, &found);
    if (status != DT_OK)
        return dt_fail(error, status, "cannot read the walls: %s", dt_status_text(status));
    note(w, found);
    w->rest = stance.rest;
    return DT_OK;
}

/* At a corner it turns on the spot, and its ends sweep ground that neither leg covers. */
static dt_status pivot(walk *w, double heading_rad, dt_error *error)
{
    dt_pose from = w->pose, to = {from.at, heading_rad};
    int steps = (int)(dt_pose_travel(from, to, w->spec->length_m / 2) / STRIDE_M);
    for (int i = 1; i < steps && w->worst.rating != DT_RATING_NO_GO; i++) {
        w->pose = dt_pose_between(from, to, (double)i / steps);
        DT_TRY(stride(w, 0, error));
    }
    return DT_OK;
}

static dt_status walk_leg(walk *w, dt_point from, dt_point to, dt_error *error)
{
    dt_point way = dt_point_less(to, from);
    double length_m = dt_point_length(way), start_m = w->along_m;
    int64_t strides = (int64_t)ceil(length_m / STRIDE_M);
    if (strides == 0)
        return DT_OK;
    if (start_m > 0)
        DT_TRY(pivot(w, atan2(way.x, way.y), error));
    w->pose.heading_rad = atan2(way.x, way.y);
    for (int64_t i = 0; i <= strides && w->worst.rating != DT_RATING_NO_GO; i++) {
        double share = (double)i / (double)strides;
        w->pose.at = dt_point_plus(from, share, way);
        w->along_m = start_m + share * length_m;
        DT_TRY(stride(w, i > 0 ? length_m / (double)strides : 0, error));
    }
    return DT_OK;
}

dt_status dt_mobility_judge(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                            const dt_point *points, size_t count, dt_mobility_verdict *verdict,
                            dt_error *error)
{
    if (count == 0)
        return dt_fail(error, DT_INVALID, "there is no point to judge");
    bool moves = false;
    for (size_t i = 0; i < count; i++) {
        DT_TRY(dt_vehicle_check_place(world, points[i], error));
        moves |= points[i].x != points[0].x || points[i].y != points[0].y;
    }
    walk w = {spec, world, .rest.z = INFINITY, .verdict = verdict};
    dt_status status = moves ? DT_OK : dt_chart_point(spec, world, points[0], &w.worst);
    if (status != DT_OK)
        return dt_fail(error, status, "cannot judge the ground: %s", dt_status_text(status));
    *verdict = dt_finding_verdict(w.worst, points[0], 0);
    for (size_t i = 1; i < count; i++)
        DT_TRY(walk_leg(&w, points[i - 1], points[i], error));
    return DT_OK;
}
