#include "dtr/minefield/fuse.h"

#include "util/rect.h"

#include <dt/bridge.h>

#define TOUCH_M 0.005

/* Of the hull or the running gear, whichever is the larger. */
static double radius_of(const dt_chassis *c)
{
    double wide_m = c->gauge_m + c->tread_m;
    dt_point corner = {c->width_m > wide_m ? c->width_m : wide_m,
                       c->length_m > c->contact_m ? c->length_m : c->contact_m};
    return dt_point_length(corner) / 2;
}

dt_rect dt_passage_reach(const dt_passage *passage)
{
    dt_point a = passage->from.at, b = passage->to.at;
    dt_rect way = {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.x < b.x ? b.x : a.x,
                   a.y < b.y ? b.y : a.y};
    return dt_rect_grown(way, radius_of(passage->chassis) + TOUCH_M);
}

static double distance_to_box(double x, double y, double width_m, double length_m)
{
    return dt_point_length(
        (dt_point){fmax(0, fabs(x) - width_m / 2), fmax(0, fabs(y) - length_m / 2)});
}

/* From a point in the vehicle's axes to the part that works that fuse. The wheels of one side are
 * taken as a strip, which ends half a wheel short of each end of the hull. */
static double distance_to_vehicle(const dt_chassis *c, dt_fuse fuse, dt_point point)
{
    if (fuse == DT_FUSE_PROXIMITY)
        return distance_to_box(point.x, point.y, c->width_m, c->length_m);
    double length_m =
        c->gear == DT_GEAR_WHEELS ? fmax(0, c->length_m - c->contact_m) : c->contact_m;
    return distance_to_box(fabs(point.x) - c->gauge_m / 2, point.y, c->tread_m, length_m);
}

/* No part of the vehicle moves further than `travel_m`. So it may be advanced by the gap that is
 * left, and cannot step over the mine, however fast it goes or turns. */
bool dt_passage_triggers(const dt_passage *passage, const dt_mine *mine, dt_point *under)
{
    const dt_chassis *chassis = passage->chassis;
    if (chassis->mass_kg < mine->trigger_kg)
        return false;
    double travel_m = dt_pose_travel(passage->from, passage->to, radius_of(chassis));
    for (double gone_m = 0;;) {
        double share = gone_m < travel_m ? gone_m / travel_m : 1;
        *under = dt_pose_from_map(dt_pose_between(passage->from, passage->to, share), mine->at);
        double gap_m = distance_to_vehicle(chassis, mine->fuse, *under) - mine->radius_m;
        if (gap_m <= TOUCH_M)
            return true;
        if (!(gone_m + gap_m <= travel_m))
            return false;
        gone_m += gap_m;
    }
}

bool dt_mine_is_bridged(const dtdb *ground, const dt_mine *mine, dt_pose pose, double z)
{
    dt_point abreast = dt_pose_to_map(pose, (dt_point){0, dt_pose_from_map(pose, mine->at).y});
    return dt_bridge_carries(ground, mine->at, z) || dt_bridge_carries(ground, abreast, z);
}
