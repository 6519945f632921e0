/* The steps of an import, which import.c takes in turn. */
#ifndef DTDB_IMPORT_H
#define DTDB_IMPORT_H

#include "dtdb/formats/formats.h"

#include <math.h>

typedef struct dtdb_import_job {
    const dtdb_import *import;
    const dt_observer *observer;
    char name[300]; /* of the files, for messages */
    dtdb_raster *sources;
    size_t count;
    uint64_t voids; /* in the files */
} dtdb_import_job;

/* The crop by latitude and longitude, as x and y. */
static inline dt_rect dtdb_import_bounds(const dtdb_import *import)
{
    dt_lat_lon low = import->crop_south_west, high = import->crop_north_east;
    return (dt_rect){low.lon, low.lat, high.lon < low.lon ? high.lon + 360 : high.lon, high.lat};
}

static inline bool dtdb_is_on_globe(const dtdb_raster *raster)
{
    return raster->axes != DTDB_MAP || dt_placement_is_set(&raster->placement);
}

/* Puts its outer posts on the edges of `over`. */
static inline void dtdb_raster_stretch(dtdb_raster *raster, dt_rect over)
{
    raster->south_west = (dt_point){over.x0, over.y0};
    raster->spacing_x = (over.x1 - over.x0) / fmax(raster->columns - 1, 1);
    raster->spacing_y = (over.y1 - over.y0) / fmax(raster->rows - 1, 1);
}

/* Reads one of the sources, and brings its heights and its plane into metres. */
dt_status dtdb_import_load(dtdb_import_job *job, const char *path, dtdb_raster *raster,
                           dt_error *error);

/* Chooses the result's coordinate system. */
dt_status dtdb_import_choose_frame(dtdb_import_job *job, dtdb_raster *frame, dt_error *error);

/* Chooses the position of its posts in that system, and allocates them. */
dt_status dtdb_import_choose_grid(const dtdb_import_job *job, dtdb_raster *target, dt_error *error);

#endif
