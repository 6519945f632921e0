/* Coordinate systems, as far as a dtdb_raster holds one: its axes, units, code and placement.
 * While a file is being read, an xy_unit_m of 0 means that nothing has named its system yet. */
#ifndef DTDB_CRS_H
#define DTDB_CRS_H

#include "dtdb/formats/formats.h"
#include "util/epsg.h"

/* Sets all four. */
void dtdb_crs_from_epsg(dtdb_raster *raster, int32_t code);

/* Whether an ellipsoid is that of WGS 84 or GRS 80. */
bool dtdb_crs_is_our_ellipsoid(double semi_major_m, double inverse_flattening);

/* Metres in a unit such as "ft" or "US survey foot"; or 0. */
double dtdb_crs_unit_named(const char *name);

/* The raster's own code if that agrees with its placement; or else that of its UTM zone; or 0. */
int32_t dtdb_crs_code(const dtdb_raster *raster);

bool dtdb_placements_equal(const dt_placement *a, const dt_placement *b);

/* Whether it is set, and its numbers could be a grid's. */
bool dtdb_placement_is_sound(const dt_placement *placement);

/* Takes the system from well-known text (version 1, ESRI's or 2), or from Arc/Info's keywords. */
dt_status dtdb_crs_from_text(const dtdb_source *source, const char *text, dtdb_raster *raster,
                             dt_error *error);

/* Adds well-known text for the raster's system, or nothing if there is none to give. */
void dtdb_crs_put_text(const dtdb_raster *raster, dt_buffer *text);

/* Refuses longitude and latitude that are not in degrees from Greenwich. */
dt_status dtdb_crs_refuse_angles(const dtdb_source *source, dt_error *error);

/* Warns that degrees on an old datum are taken as WGS 84. */
void dtdb_crs_warn_of_datum(const dtdb_source *source);

#endif
