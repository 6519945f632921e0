#include "services/dis/globe.h"

dt_geodetic dt_geodetic_at(dt_lat_lon place, double height_m)
{
    return (dt_geodetic){dt_turn_of(place.lat * DT_DEGREE), dt_turn_of(place.lon * DT_DEGREE),
                         height_m};
}

dt_lat_lon dt_geodetic_place(const dt_geodetic *geodetic)
{
    return (dt_lat_lon){atan2(geodetic->lat.sin, geodetic->lat.cos) * (1 / DT_DEGREE),
                        atan2(geodetic->lon.sin, geodetic->lon.cos) * (1 / DT_DEGREE)};
}

dt_geodetic dt_geodetic_of(dt_vector p)
{
    dt_geodetic at = dt_geodetic_near(p);
    for (int more = dt_globe_is_astray(p) ? 2 : 0; more > 0; more--)
        at = dt_bowring_step(p, at.lon, dt_turn_towards(at.lat.cos, (1 - DT_WGS84_F) * at.lat.sin));
    return at;
}

dt_vector dt_geocentric_of(const dt_geodetic *g)
{
    double normal_m = DT_WGS84_A / sqrt(1 - DT_WGS84_E2 * g->lat.sin * g->lat.sin);
    double across_m = (normal_m + g->height_m) * g->lat.cos;
    return (dt_vector){across_m * g->lon.cos, across_m * g->lon.sin,
                       (normal_m * (1 - DT_WGS84_E2) + g->height_m) * g->lat.sin};
}
