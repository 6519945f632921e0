/* A blade at a pose, seen from the ground. Places are measured across its lane, to the right of the
 * middle, and ahead of its cutting edge. */
#ifndef DT_BLADE_LANE_H
#define DT_BLADE_LANE_H

#include "dtr/blade/shape.h"
#include "util/pose.h"

typedef struct dt_lane {
    const dt_blade *blade;
    dt_vector at;
    dt_point forward;
    double half_width_m;
    double stretch, tan_slew; /* a slewed blade is narrower, and one end trails */
    double tan_pitch, tan_roll;
} dt_lane;

typedef struct dt_lane_place {
    double x, ahead_m;
    double floor_z; /* of the plane through the lowest point of the edge, where the edge is */
    double edge_z;  /* the same, and higher where the edge is not level */
} dt_lane_place;

#define DT_STEEPEST_DEG 60 /* a pitch, roll or slew is held to this */

static inline double dt_lane_tangent(double degrees)
{
    return tan(fmax(-DT_STEEPEST_DEG, fmin(degrees, DT_STEEPEST_DEG)) * DT_DEGREE);
}

static inline dt_lane dt_lane_of(const dt_blade *blade, dt_blade_pose pose)
{
    double heading_rad = pose.angles.heading * DT_DEGREE, tan_slew = dt_lane_tangent(pose.slew_deg);
    double stretch = sqrt(1 + tan_slew * tan_slew);
    return (dt_lane){
        blade,   pose.at,  {sin(heading_rad), cos(heading_rad)}, blade->size.x / 2 / stretch,
        stretch, tan_slew, dt_lane_tangent(pose.angles.pitch),   dt_lane_tangent(pose.angles.roll)};
}

/* The point of the edge that is nearest to x: y is ahead of the blade's origin. */
static inline dt_station dt_lane_edge(const dt_lane *lane, double *x)
{
    double most = lane->half_width_m;
    *x = *x < -most ? -most : *x > most ? most : *x;
    dt_station station = dt_blade_station(lane->blade, *x * lane->stretch);
    station.y -= *x * lane->tan_slew;
    return station;
}

static inline dt_lane_place dt_lane_locate(const dt_lane *lane, dt_point point)
{
    dt_point away = dt_point_less(point, (dt_point){lane->at.x, lane->at.y});
    double x = away.x * lane->forward.y - away.y * lane->forward.x, edge_x = x;
    dt_station edge = dt_lane_edge(lane, &edge_x);
    double floor_z = lane->at.z + edge.y * lane->tan_pitch - edge_x * lane->tan_roll;
    return (dt_lane_place){x, dt_point_dot(away, lane->forward) - edge.y, floor_z,
                           floor_z + edge.z};
}

static inline dt_point dt_lane_point(const dt_lane *lane, double x, double ahead_m)
{
    double edge_x = x, y = dt_lane_edge(lane, &edge_x).y + ahead_m;
    return (dt_point){lane->at.x + x * lane->forward.y + y * lane->forward.x,
                      lane->at.y - x * lane->forward.x + y * lane->forward.y};
}

#endif
