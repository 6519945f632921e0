/* Resampling rasters onto another grid, which may be in another coordinate system. */
#ifndef DTDB_WARP_H
#define DTDB_WARP_H

#include "dtdb/formats/formats.h"

#include "util/placement.h"

/* Takes points from one raster's coordinates to another's. */
typedef struct dtdb_mapping {
    bool same; /* the numbers stay as they are */
    dtdb_axes from_axes, to_axes;
    dt_projection from, to;
    double to_middle_x; /* longitudes come out within half a turn of this */
} dtdb_mapping;

/* Two planes, of which either is not placed, are taken as the same. Otherwise a plane must be
 * placed. Both are in metres. */
dtdb_mapping dtdb_mapping_between(const dtdb_raster *from, const dtdb_raster *to);

dt_point dtdb_mapping_apply(const dtdb_mapping *mapping, dt_point point);

/* The least rectangle that holds the mapped one. */
dt_rect dtdb_mapping_bounds(const dtdb_mapping *mapping, dt_rect rect);

typedef struct dtdb_warp {
    bool nearest;   /* and not bilinear */
    dt_point shift; /* each post is sampled this far from where it lies */
    const dt_observer *observer;
} dtdb_warp;

/* Fills the target's posts from the sources, of which a later one lies over an earlier. A source
 * reaches half a cell past its outer posts, and where none reaches there is a void. The sources
 * give their memory back as the work goes on, and are then fit only to be freed. */
dt_status dtdb_warp_onto(dtdb_raster *target, dtdb_raster *sources, size_t source_count,
                         const dtdb_warp *warp, dt_error *error);

#endif
