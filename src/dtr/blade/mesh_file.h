/* The IST report's geometry file of a digging tool (24.3.2.3). */
#ifndef DT_BLADE_MESH_FILE_H
#define DT_BLADE_MESH_FILE_H

#include "dtr/blade/shape.h"
#include "util/lines.h"

/* Appends its faces to `facets`, as dt_facets in the file's own axes. */
dt_status dt_blade_mesh_read(dt_lines *lines, dt_buffer *facets, dt_error *error);

#endif
