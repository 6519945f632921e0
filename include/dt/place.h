/* Places on the terrain, and the terrain's place on the globe.
 * x is east, y north and z up, in metres. Latitude and longitude are degrees on WGS 84. */
#ifndef DT_PLACE_H
#define DT_PLACE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_point {
    double x, y;
} dt_point;

typedef struct dt_vector {
    double x, y, z;
} dt_vector;

/* Upright, with x0 <= x1 and y0 <= y1. Its edges belong to it. */
typedef struct dt_rect {
    double x0, y0, x1, y1;
} dt_rect;

/* Posts in squares. An array over them runs west to east within a row, and rows south to north. */
typedef struct dt_grid {
    dt_point south_west; /* the first post */
    double spacing_m;
    uint32_t columns, rows;
} dt_grid;

typedef struct dt_lat_lon {
    double lat, lon;
} dt_lat_lon;

/* A transverse Mercator grid on WGS 84. All zero means "not tied to the globe". */
typedef struct dt_placement {
    dt_lat_lon origin;     /* on the central meridian */
    dt_point at;           /* the origin's x and y: the false easting and northing */
    double scale;          /* on the central meridian */
    double geoid_offset_m; /* ellipsoid height minus terrain height */
} dt_placement;

/* Zones run from 1 to 60. */
dt_placement dt_placement_utm(int zone, bool south);

/* The grid of scale 1 that puts the point `at` on `origin`. */
dt_placement dt_placement_origin(dt_lat_lon origin, dt_point at);

bool dt_placement_is_set(const dt_placement *placement);

/* Both are good to a micrometre within 3,900 km of the central meridian. More than 64 degrees from
 * it they only undo each other, and match no map. The placement must be set. */
dt_point dt_placement_project(const dt_placement *placement, dt_lat_lon place);
dt_lat_lon dt_placement_unproject(const dt_placement *placement, dt_point point);

#ifdef __cplusplus
}
#endif
#endif
