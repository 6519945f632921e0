/* What `dtctl export` was asked for, shared by its two forms. */
#ifndef DTCTL_EXPORT_H
#define DTCTL_EXPORT_H

#include "util/when.h"

#include <dt/raster.h>

typedef struct export_request {
    const char *site, *layer_name;
    dtdb_sampling sampling;
    dtdb_export style;
    const char *folder, *ending; /* of --patches */
    bool follow;
    dt_when time;
    bool no_solids;
} export_request;

/* Writes one file. */
dt_status export_file(const dtdb *ground, const dtdb_sampling *sampling, dtdb_export style,
                      const char *path, dt_error *error);

/* Writes a file for each changed area of `ground`; or with `follow`, of the live ground, until
 * SIGINT or SIGTERM. */
dt_status export_patches(const export_request *request, const dtdb *ground, dt_error *error);

#endif
