/* Reading GeoJSON (RFC 7946, its sequences, and the older "crs" member) into a terrain's metres.
 * Each part of a multi-part geometry or a collection is a shape of its own. Heights are dropped. */
#ifndef DT_UTIL_GEOJSON_H
#define DT_UTIL_GEOJSON_H

#include "util/json_reader.h"

#include <dt/place.h>

typedef enum dt_shape_kind {
    DT_SHAPE_POINT,
    DT_SHAPE_LINE,
    DT_SHAPE_AREA
} dt_shape_kind;

typedef struct dt_shape {
    dt_shape_kind kind;
    size_t feature; /* its number in the file, from 1 */
    unsigned line;
    const dt_json *properties; /* may be NULL */
    /* A point or a line is one ring. An area's first ring is its outline and the rest are holes;
     * their first points are not repeated at their ends. The rings lie end to end in `points`. */
    const dt_point *points;
    const size_t *ring_sizes;
    size_t ring_count;
} dt_shape;

typedef struct dt_geojson {
    const char *path;
    dt_shape *shapes;
    size_t shape_count;

    /* What the shapes point into. */
    dt_json_document document;
    dt_point *points;
    size_t *ring_sizes;
} dt_geojson;

/* Reads shapes for the terrain that has this extent and placement, which may be unset. Longitude
 * and latitude are projected, as are Web Mercator and the grids that epsg.c knows. The observer
 * hears of what was assumed or passed over. After a failure there is nothing to free. */
dt_status dt_geojson_read(dt_geojson *file, const char *path, dt_rect extent,
                          const dt_placement *placement, const dt_observer *observer,
                          dt_error *error);
void dt_geojson_free(dt_geojson *file);

/* By its name in any letter case; NULL if it is missing, null or empty. */
const dt_json *dt_shape_property(const dt_shape *shape, const char *name);

/* A number, or text that is one. Leaves `value` as it is if the shape has no such property. */
dt_status dt_shape_number(const dt_shape *shape, const char *name, double *value, dt_error *error);

/* Puts "path:line: feature N: " before the message, and returns `status`. */
dt_status dt_shape_blame(const dt_geojson *file, const dt_shape *shape, dt_status status,
                         dt_error *error);

#endif
