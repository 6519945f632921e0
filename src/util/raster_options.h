/* The options of importing and exporting terrain, which `dtdb` and `dtctl` share. Each macro is a
 * run of entries for a table of dt_field, and takes the structure that they fill:
 *
 *     dtdb_import import = {0};
 *     const dt_field options[] = {{"detail", ...}, DT_IMPORT_OPTIONS(&import), {0}};
 */
#ifndef DT_UTIL_RASTER_OPTIONS_H
#define DT_UTIL_RASTER_OPTIONS_H

#include "util/field.h"

#include <dt/raster.h>

/* A `parse` for X0,Y0,X1,Y1, with the corners in either order. Stores a dt_rect. */
dt_status dt_parse_rect(void *rect, char *value, dt_error *error);

/* A `parse` for LAT,LON. Stores a dt_lat_lon. */
dt_status dt_parse_lat_lon(void *place, char *value, dt_error *error);

/* A `parse` for WxH, in metres. Stores a dt_point. */
dt_status dt_parse_size(void *size, char *value, dt_error *error);

/* Whether any option was given that says how to read a file: all but --origin, --rect and
 * --spacing. */
bool dt_import_describes_files(const dtdb_import *import);

dt_status dt_parse_import_bounds(void *import, char *value, dt_error *error);
dt_status dt_parse_import_epsg(void *import, char *value, dt_error *error);
dt_status dt_parse_export_range(void *options, char *value, dt_error *error);

/* clang-format off */
#define DT_IMPORT_OPTIONS(import)                                                                  \
    {"origin", .argument = "LAT,LON", .help = "put the south-west post there",                     \
     .parse = dt_parse_lat_lon, .context = &(import)->origin, .given = &(import)->has_origin},     \
    {"rect", .argument = "X0,Y0,X1,Y1", .help = "keep this part, in metres",                       \
     .parse = dt_parse_rect, .context = &(import)->crop},                                          \
    {"bounds", .argument = "LAT,LON,LAT,LON", .help = "keep the part between these corners",       \
     .parse = dt_parse_import_bounds, .context = (import)},                                        \
    {"spacing", .argument = "M", .help = "resample to posts this far apart",                       \
     .real = &(import)->spacing_m, .min = 1e-4, .max = 1e6},                                       \
    {"pixel-size", .argument = "M", .help = "the spacing of a picture that gives none",            \
     .real = &(import)->file_spacing_m, .min = 1e-4, .max = 1e6},                                  \
    {"z-scale", .argument = "M", .help = "metres in one of the file's units of height",            \
     .real = &(import)->z_scale, .min = -1e6, .max = 1e6},                                         \
    {"z-offset", .argument = "M", .help = "add this to each height",                               \
     .real = &(import)->z_offset, .min = -1e6, .max = 1e6},                                        \
    {"epsg", .argument = "CODE", .help = "the file's true coordinate system, or \"local\"",        \
     .parse = dt_parse_import_epsg, .context = (import)},                                          \
    {"nodata", .argument = "V", .help = "this value marks a void",                                 \
     .real = &(import)->nodata, .given = &(import)->has_nodata}

#define DT_EXPORT_OPTIONS(options)                                                                 \
    {"height-map", .help = "write .png as 16-bit heights, not as a picture",                       \
     .flag = &(options)->height_map},                                                              \
    {"bare", .help = "draw one pixel a post, with no scale bar or legend",                         \
     .flag = &(options)->bare},                                                                    \
    {"range", .argument = "LOW,HIGH", .help = "the range of a height map or of the colours",       \
     .parse = dt_parse_export_range, .context = (options)},                                        \
    {"mesh-error", .argument = "M", .help = "a mesh's greatest error (spacing / 20)",              \
     .real = &(options)->mesh_error_m, .min = 1e-6, .max = 1e6}
/* clang-format on */

#endif
