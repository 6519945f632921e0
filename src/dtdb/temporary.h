/* The report's temporary surface: an area's samples, read at each detail post that they cover. */
#ifndef DTDB_TEMPORARY_H
#define DTDB_TEMPORARY_H

#include "dtdb/database.h"

/* Fills `covered`, which starts empty, with the bits of the surface's value at each post that it
 * covers, and DTDB_UNTOUCHED at the other posts of those tiles. `meets` tells whether the area
 * comes within the extent. */
dt_status dtdb_temporary_read(const dtdb *db, const dtdb_patch *patch, dtdb_edits *covered,
                              bool *meets, dt_error *error);

/* Returns DT_FULL for an update that covers more tiles than there can be. */
dt_status dtdb_fail_too_large(const dtdb *db, dt_error *error);

/* DT_INVALID unless the number is one that a layer can hold. */
dt_status dtdb_check_value(float value, dt_error *error);

#endif
