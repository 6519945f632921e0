#include "pace.h"

#include "util/pose.h"

#define MARK_M 0.3 /* between marks */
#define STRAY_M 0.15
#define LONGEST_M 100   /* well short of what the DTRs take for a jump */
#define LONGEST_HOP_M 6 /* the same, for one that they may see at rest both before and after */

static double distance_to_line_m(dt_point p, dt_point a, dt_point b)
{
    dt_point way = dt_point_less(b, a);
    return dt_point_distance(p, dt_point_plus(a, dt_point_share(dt_point_less(p, a), way, 1), way));
}

static path_mark *mark_at(recent_path *path, size_t i)
{
    return &path->marks[(path->first + i) % PATH_MARKS];
}

static void add(recent_path *path, path_mark now)
{
    path_mark *last = path->count > 0 ? mark_at(path, path->count - 1) : NULL;
    if (last && dt_point_distance(last->ends[0], now.ends[0]) < MARK_M &&
        dt_point_distance(last->ends[1], now.ends[1]) < MARK_M) {
        last->left_s = now.left_s;
        last->stood |= now.stood;
    } else if (path->count < PATH_MARKS) {
        *mark_at(path, path->count++) = now;
    }
}

bool path_follow(recent_path *path, const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                 double real_s)
{
    dt_vector nose = dt_vehicle_point(vehicle, spec->length_m / 2, 0, 0);
    dt_vector tail = dt_vehicle_point(vehicle, -spec->length_m / 2, 0, 0);
    path_mark now = {{{nose.x, nose.y}, {tail.x, tail.y}}, real_s, vehicle->speed_m_s == 0};
    for (; path->count > 1 && mark_at(path, 0)->left_s < real_s - PATH_S; path->count--)
        path->first++;
    add(path, now);

    const path_mark *oldest = mark_at(path, 0);
    for (size_t i = 0; i < path->count; i++) {
        const path_mark *m = mark_at(path, i);
        if (dt_point_distance(m->ends[0], now.ends[0]) > (m->stood ? LONGEST_HOP_M : LONGEST_M))
            return false;
        for (int end = 0; end < 2; end++)
            if (distance_to_line_m(m->ends[end], oldest->ends[end], now.ends[end]) > STRAY_M)
                return false;
    }
    return path->count < PATH_MARKS;
}
