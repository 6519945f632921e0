#include "util/raster_options.h"

#include "util/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_SIDE_M 2e7 /* half way round the globe */

dt_status dt_parse_rect(void *rect, char *value, dt_error *error)
{
    double v[4];
    if (!dt_parse_reals(value, v, 4))
        return dt_fail(error, DT_INVALID, "\"%s\" is not 4 numbers; write X0,Y0,X1,Y1", value);
    *(dt_rect *)rect =
        (dt_rect){fmin(v[0], v[2]), fmin(v[1], v[3]), fmax(v[0], v[2]), fmax(v[1], v[3])};
    return DT_OK;
}

dt_status dt_parse_size(void *size, char *value, dt_error *error)
{
    dt_point *sides = size;
    const char *end = value + strlen(value), *cross = dt_scan_real(value, end, &sides->x);
    if (!cross || !*cross || !strchr("xX,", *cross) || !dt_parse_real(cross + 1, &sides->y) ||
        !(sides->x > 0 && sides->x <= MAX_SIDE_M && sides->y > 0 && sides->y <= MAX_SIDE_M))
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not a size; write metres, such as 1000x500, up to %.0f each way",
                       value, MAX_SIDE_M);
    return DT_OK;
}

bool dt_import_describes_files(const dtdb_import *import)
{
    return import->crop_south_west.lat != import->crop_north_east.lat || import->z_scale != 0 ||
           import->z_offset != 0 || import->file_spacing_m != 0 || import->epsg != 0 ||
           import->has_nodata;
}

static dt_status check_place(double lat, double lon, dt_error *error)
{
    if (fabs(lat) < 90 && fabs(lon) <= 180)
        return DT_OK;
    return dt_fail(error, DT_INVALID,
                   "%.10g,%.10g is not on the globe; the latitude comes first, between -90 and "
                   "90, then the longitude, from -180 to 180",
                   lat, lon);
}

dt_status dt_parse_lat_lon(void *place, char *value, dt_error *error)
{
    double v[2];
    if (!dt_parse_reals(value, v, 2))
        return dt_fail(error, DT_INVALID, "\"%s\" is not 2 numbers; write LAT,LON in degrees",
                       value);
    DT_TRY(check_place(v[0], v[1], error));
    *(dt_lat_lon *)place = (dt_lat_lon){v[0], v[1]};
    return DT_OK;
}

dt_status dt_parse_import_bounds(void *import, char *value, dt_error *error)
{
    double v[4];
    if (!dt_parse_reals(value, v, 4))
        return dt_fail(error, DT_INVALID, "\"%s\" is not 4 numbers; write LAT,LON,LAT,LON", value);
    DT_TRY(check_place(v[0], v[1], error));
    DT_TRY(check_place(v[2], v[3], error));
    if (v[0] == v[2] || v[1] == v[3])
        return dt_fail(error, DT_INVALID, "\"%s\" has no area; give two opposite corners", value);

    /* The short way round, which may cross the antimeridian. */
    bool eastward = remainder(v[3] - v[1], 360) > 0;
    dtdb_import *to = import;
    to->crop_south_west = (dt_lat_lon){fmin(v[0], v[2]), eastward ? v[1] : v[3]};
    to->crop_north_east = (dt_lat_lon){fmax(v[0], v[2]), eastward ? v[3] : v[1]};
    return DT_OK;
}

dt_status dt_parse_import_epsg(void *import, char *value, dt_error *error)
{
    int64_t code = DTDB_EPSG_LOCAL;
    if (!dt_name_equal(value, "local") &&
        (!dt_parse_integer(value + (strncasecmp(value, "EPSG:", 5) == 0 ? 5 : 0), &code) ||
         code < 1024 || code > 32766))
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is neither an EPSG code, such as 32633, nor \"local\"", value);
    ((dtdb_import *)import)->epsg = (int32_t)code;
    return DT_OK;
}

dt_status dt_parse_export_range(void *options, char *value, dt_error *error)
{
    double v[2];
    if (!dt_parse_reals(value, v, 2) || !(v[0] < v[1]) || v[0] < -1e30 || v[1] > 1e30)
        return dt_fail(error, DT_INVALID, "\"%s\" is not a range; write LOW,HIGH", value);
    dtdb_export *to = options;
    to->low = v[0];
    to->high = v[1];
    return DT_OK;
}
