/* WGS 84, and a dt_placement made ready to convert many points. */
#ifndef DT_UTIL_PLACEMENT_H
#define DT_UTIL_PLACEMENT_H

#include <dt/place.h>

#define DT_PI 3.14159265358979323846
#define DT_DEGREE (DT_PI / 180)

#define DT_WGS84_A 6378137.0
#define DT_WGS84_F (1 / 298.257223563)
#define DT_WGS84_E2 (DT_WGS84_F * (2 - DT_WGS84_F))

typedef struct dt_projection {
    double meridian_deg;
    double radius_m;
    dt_point equator; /* where the central meridian crosses it */
} dt_projection;

dt_projection dt_projection_of(const dt_placement *placement);
dt_point dt_projection_forward(const dt_projection *projection, dt_lat_lon place);
dt_lat_lon dt_projection_inverse(const dt_projection *projection, dt_point point);

/* The regular zone of a finite longitude, without the exceptions around Norway. */
int dt_utm_zone(double lon_deg);

#endif
