/* The record that goes with each crater, so that it can be told of later. docs/formats/records.md
 * gives its layout. */
#ifndef DT_CRATER_NOTE_H
#define DT_CRATER_NOTE_H

#include <dt/crater.h>
#include <dt/dtdb.h>

#define DT_CRATER_NOTE_KIND 2

/* Notes take no more than half of the record store, so that a long shelling stops nothing else. */
bool dt_crater_note_fits(const dtdb *ground);

/* Its key is the detonation's event key. */
dtdb_record dt_crater_note(const dt_crater *crater, uint64_t key);

/* Gives the centre, the radius and the depth. */
bool dt_crater_note_read(const dtdb_record *record, dt_crater *crater);

#endif
