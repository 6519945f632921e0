#include "dtr/vehicle/trial.h"

#include "util/error.h"
#include "util/pose.h"

static dt_status try_leg(const dt_vehicle_spec *spec, const dt_vehicle_world *world, dt_leg *leg,
                         dt_vehicle *vehicle, double *seconds, dt_error *error)
{
    dt_vehicle_controls controls = {0};
    dt_leg_outcome outcome;
    while ((outcome = dt_leg_drive(leg, spec, vehicle, DT_VEHICLE_STEP_S, &controls)) ==
           DT_LEG_UNDER_WAY) {
        DT_TRY(dt_vehicle_step(spec, world, &controls, NULL, DT_VEHICLE_STEP_S, vehicle, error));
        *seconds += DT_VEHICLE_STEP_S;
        if (dt_vehicle_mine_struck(spec, vehicle, world->ground))
            vehicle->damage = DT_DAMAGE_IMMOBILE;
    }
    vehicle->hindrance = outcome == DT_LEG_STUCK ? leg->hindrance : DT_UNHINDERED;
    return DT_OK;
}

dt_status dt_vehicle_try_route(const dt_vehicle_spec *spec, const dt_vehicle_world *world,
                               const dt_point *points, size_t count, double speed_m_s,
                               dt_vehicle *vehicle, double *seconds, dt_error *error)
{
    if (count < 2)
        return dt_fail(error, DT_INVALID, "a route needs at least two points");
    for (size_t i = 0; i < count; i++)
        DT_TRY(dt_vehicle_check_place(world, points[i], error));
    dt_point way = dt_point_less(points[1], points[0]);
    DT_TRY(
        dt_vehicle_place(spec, world, points[0], atan2(way.x, way.y) / DT_DEGREE, vehicle, error));

    double taken_s = 0;
    for (size_t i = 1; i < count && vehicle->hindrance == DT_UNHINDERED; i++) {
        dt_leg leg = {points[i - 1], points[i], .speed_m_s = speed_m_s};
        DT_TRY(try_leg(spec, world, &leg, vehicle, &taken_s, error));
    }
    if (seconds)
        *seconds = taken_s;
    return DT_OK;
}
