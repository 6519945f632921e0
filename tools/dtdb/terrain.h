/* What the commands share: a terrain that an operand names, and the file that they write. */
#ifndef DTDB_TOOL_TERRAIN_H
#define DTDB_TOOL_TERRAIN_H

#include "util/options.h"

#include <dt/raster.h>
#include <dt/terrain.h>

#define TERRAIN_HELP                                                                               \
    "A terrain is any file that `dtdb convert` reads, a DTDB configuration, or the folder of\n"    \
    "a running site."

typedef struct terrain {
    const dtdb *db;
    dtdb *own;
    dt_terrain *service;
} terrain;

/* A file is read through `surface`. Close the terrain even after a failure. */
dt_status terrain_open(terrain *t, const char *path, const dtdb_import *import,
                       dtdb_surface surface, dt_error *error);
void terrain_close(terrain *t);

/* By its name, or by its key; NULL is the elevation. */
dt_status terrain_layer(const terrain *t, const char *name, dtdb_layer_id *layer, dt_error *error);

/* The posts of one layer, with the import's crop and spacing. */
dt_status terrain_posts(const char *path, const dtdb_import *import, const char *layer,
                        dtdb_raster *raster, dt_error *error);

/* The same, but a database that they came from stays open in `t`. Close it even after a failure. */
dt_status terrain_open_posts(terrain *t, const char *path, const dtdb_import *import,
                             const char *layer, dtdb_raster *raster, dt_error *error);

/* Ends the call as a wrong one unless `out` names a format, and none of the inputs. */
void check_output(const dt_usage *usage, const char *out, char *const *inputs, size_t count);

/* Writes the raster if all has gone well, frees it, and returns the exit status. */
int finish_with(dt_status status, dtdb_raster *raster, const char *out, const dtdb_export *export,
                dt_error *error);

#endif
