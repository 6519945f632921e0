/* The writer's side of the record store. */
#ifndef DTDB_RECORDS_H
#define DTDB_RECORDS_H

#include "dtdb/database.h"

/* DT_OK if the store has room at every step of applying these in order. */
dt_status dtdb_records_check_room(const dtdb *db, const dtdb_record *records, size_t count,
                                  dt_error *error);

void dtdb_record_commit(dtdb *db, const dtdb_record *record);
void dtdb_records_clear(dtdb *db);

#endif
