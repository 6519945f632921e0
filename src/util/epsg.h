/* What an EPSG code says of a coordinate system. */
#ifndef DT_UTIL_EPSG_H
#define DT_UTIL_EPSG_H

#include <dt/place.h>

#include <stdbool.h>
#include <stdint.h>

#define DT_FOOT_M 0.3048
#define DT_US_FOOT_M (1200.0 / 3937)
#define DT_EPSG_WGS84 4326

typedef struct dt_epsg {
    bool in_degrees;
    bool modern; /* in degrees that are within a few metres of WGS 84's */
    bool web_mercator;
    double unit_m;          /* of a projected or a vertical system */
    dt_placement placement; /* set for a transverse Mercator grid on a modern datum */
} dt_epsg;

/* A code that epsg.c does not list is taken as a plane in metres. */
dt_epsg dt_epsg_of(int32_t code);

#endif
