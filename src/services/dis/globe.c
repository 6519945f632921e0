#include "services/dis/globe.h"

#define POLAR_RADIUS_M (DT_WGS84_A * (1 - DT_WGS84_F))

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

/* One step of Bowring's method (1976): the latitude, from a guess at the reduced latitude. */
static dt_turn bowring_step(dt_turn reduced, double across_m, double z_m)
{
    double x = across_m - DT_WGS84_E2 * DT_WGS84_A * reduced.cos * reduced.cos * reduced.cos;
    double y = z_m + DT_WGS84_E2 / (1 - DT_WGS84_E2) * POLAR_RADIUS_M * reduced.sin * reduced.sin *
                         reduced.sin;
    return dt_turn_towards(fabs(x), y);
}

dt_geodetic dt_geodetic_of(dt_vector p)
{
    dt_turn lon = dt_turn_towards(p.x, p.y);
    double across_m = p.x * lon.cos + p.y * lon.sin;
    dt_turn lat = bowring_step(dt_turn_towards((1 - DT_WGS84_F) * across_m, p.z), across_m, p.z);
    /* One step is good to a tenth of a millimetre near the surface. */
    for (int more = dt_globe_is_astray(p) ? 2 : 0; more > 0; more--)
        lat = bowring_step(dt_turn_towards(lat.cos, (1 - DT_WGS84_F) * lat.sin), across_m, p.z);
    double surface_m = DT_WGS84_A * sqrt(1 - DT_WGS84_E2 * lat.sin * lat.sin);
    return (dt_geodetic){lat, lon, across_m * lat.cos + p.z * lat.sin - surface_m};
}

dt_vector dt_geocentric_of(const dt_geodetic *g)
{
    double normal_m = DT_WGS84_A / sqrt(1 - DT_WGS84_E2 * g->lat.sin * g->lat.sin);
    double across_m = (normal_m + g->height_m) * g->lat.cos;
    return (dt_vector){across_m * g->lon.cos, across_m * g->lon.sin,
                       (normal_m * (1 - DT_WGS84_E2) + g->height_m) * g->lat.sin};
}
