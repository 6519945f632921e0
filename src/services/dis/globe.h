/* Geocentric and geodetic places on WGS 84. */
#ifndef DT_DIS_GLOBE_H
#define DT_DIS_GLOBE_H

#include "util/rotation.h"

typedef struct dt_geodetic {
    dt_turn lat, lon;
    double height_m; /* above the ellipsoid */
} dt_geodetic;

dt_geodetic dt_geodetic_at(dt_lat_lon place, double height_m);
dt_lat_lon dt_geodetic_place(const dt_geodetic *geodetic);

/* Finite for any finite place, the poles and the Earth's centre included. */
dt_geodetic dt_geodetic_of(dt_vector p);
dt_vector dt_geocentric_of(const dt_geodetic *geodetic);

/* One step of Bowring's method (1976), from the longitude and a guess at the reduced latitude. */
DT_INLINE dt_geodetic dt_bowring_step(dt_vector p, dt_turn lon, dt_turn reduced)
{
    const double a = DT_WGS84_A, b = a * (1 - DT_WGS84_F), e2 = DT_WGS84_E2;
    double across_m = p.x * lon.cos + p.y * lon.sin;
    double x = across_m - e2 * a * reduced.cos * reduced.cos * reduced.cos;
    double y = p.z + e2 / (1 - e2) * b * reduced.sin * reduced.sin * reduced.sin;
    dt_turn lat = dt_turn_towards(fabs(x), y);
    double surface_m = a * sqrt(1 - e2 * lat.sin * lat.sin);
    return (dt_geodetic){lat, lon, across_m * lat.cos + p.z * lat.sin - surface_m};
}

/* dt_geodetic_of for a place that is not astray, where one step is good to a tenth of a millimetre.
 */
DT_INLINE dt_geodetic dt_geodetic_near(dt_vector p)
{
    dt_turn lon = dt_turn_towards(p.x, p.y);
    double across_m = p.x * lon.cos + p.y * lon.sin;
    return dt_bowring_step(p, lon, dt_turn_towards((1 - DT_WGS84_F) * across_m, p.z));
}

/* East, north and up there, turned clockwise by `bearing`. */
DT_INLINE dt_axes dt_level_axes(const dt_geodetic *at, dt_turn bearing)
{
    dt_vector east = {-at->lon.sin, at->lon.cos, 0};
    dt_vector north = {-at->lat.sin * at->lon.cos, -at->lat.sin * at->lon.sin, at->lat.cos};
    return (dt_axes){dt_plus(dt_scaled(east, bearing.cos), -bearing.sin, north),
                     dt_plus(dt_scaled(north, bearing.cos), bearing.sin, east),
                     {at->lat.cos * at->lon.cos, at->lat.cos * at->lon.sin, at->lat.sin}};
}

/* The square of the distance from the Earth's centre, where the surface is at 1. */
static inline double dt_globe_radii_squared(dt_vector p)
{
    const double a2 = DT_WGS84_A * DT_WGS84_A, b2 = a2 * (1 - DT_WGS84_E2);
    return (p.x * p.x + p.y * p.y) * (1 / a2) + p.z * p.z * (1 / b2);
}

/* Over 100 km from the surface, give or take a few hundred metres. */
static inline bool dt_globe_is_astray(dt_vector geocentric)
{
    const double low = 1 - 100e3 / DT_WGS84_A, high = 1 + 100e3 / DT_WGS84_A;
    double radii_squared = dt_globe_radii_squared(geocentric);
    return radii_squared < low * low || radii_squared > high * high;
}

#endif
