/* objectDTR's records of the shared ground, and what they have in common. docs/formats/records.md
 * lists them. */
#ifndef DT_OBJECT_RECORDS_H
#define DT_OBJECT_RECORDS_H

#include "dtr/common/records.h"
#include "dtr/object/settings.h"

#include <dt/dtr.h>

enum dt_object_record_kind {
    DT_NAME_KIND = 50,      /* the id under which we tell of a thing */
    DT_CUT_KIND = 51,       /* a ditch or a lane that was found in the ground */
    DT_EARTHWORK_KIND = 52, /* what we dug for another simulator's object */
    DT_VOICE_KIND = 53,     /* an address under which a linked site has spoken */
    DT_FOREIGN_FIELD_KIND = 54
};

#define DT_OBJECT_FORMAT 1 /* of each */

/* Our objects' numbers lie clear of the first that the Entity Service gives to entities. */
#define DT_FIRST_NUMBER 32768
#define DT_NUMBERS 32766

dt_status dt_object_records_write(dt_dtr *dtr, const dtdb_record *records, size_t count,
                                  const char *cause, dt_error *error);

/* How many more records objectDTR may add. The last eighth of the store is left to the others. */
size_t dt_object_records_room(const dtdb *ground);

/* Whether an update number comes before another, across the wrap. */
static inline bool dt_update_is_older(uint16_t a, uint16_t b)
{
    return (uint16_t)(a - b) > INT16_MAX;
}

/* ---- Voices ---- */

/* The address under which this site names new things. */
dt_dis_id dt_voice_of(const dt_dtr *dtr, const dt_object_settings *settings);

/* Tells the linked sites that objects under that address are ours, unless they know. */
dt_status dt_voice_declare(dt_dtr *dtr, dt_dis_id voice, dt_error *error);

/* Whether this site or a linked one gave out that id. */
bool dt_id_is_ours(const dt_dtr *dtr, const dt_object_settings *settings, dt_dis_id id);

#endif
