/* The small files that lie beside a grid and say what it does not: a world file, a .prj, and
 * GDAL's .aux.xml. */
#ifndef DTDB_SIDECARS_H
#define DTDB_SIDECARS_H

#include "dtdb/formats/formats.h"

/* The ending of a path's last part, with its dot; or the end of the path. */
const char *dtdb_path_ending(const char *path);

/* Looks for a file named with `ending` after the path's own ending, or in its place, in small
 * letters or capitals. */
bool dtdb_sidecar_find(const char *path, const char *ending, char found[DT_PATH_BYTES]);

/* Adds what the files beside this one say. */
dt_status dtdb_sidecars_read(dtdb_source *source, dtdb_raster *raster, dt_error *error);

/* Copies what stands between the first `opening` in some XML and the next element. */
bool dtdb_xml_value(const char *xml, const char *opening, char *value, size_t size);

/* Writes `text` to the sink's path with `ending` added, and frees it. */
dt_status dtdb_sidecar_write(const dtdb_sink *sink, const char *ending, dt_buffer *text,
                             dt_error *error);

/* Removes those that described the file that had this path before, and no other. */
void dtdb_sidecars_remove(const char *path);

/* Writes a .prj if the raster is placed, and removes an old one if it is not. */
dt_status dtdb_sidecar_write_prj(const dtdb_sink *sink, dt_error *error);

/* How whole numbers stand for values: offset + scale * the number. */
typedef struct dtdb_scaling {
    double scale, offset;
    int nodata; /* the number of a void; -1 if there are none */
} dtdb_scaling;

/* Writes an .aux.xml with the position, the system and the scaling, which may be NULL. */
dt_status dtdb_sidecar_write_aux(const dtdb_sink *sink, const dtdb_scaling *scaling,
                                 dt_error *error);

#endif
