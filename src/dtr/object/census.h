/* Lists the things in the ground that other simulators should hear of. */
#ifndef DT_OBJECT_CENSUS_H
#define DT_OBJECT_CENSUS_H

#include "dtr/object/records.h"

#include <dt/mine.h>

typedef struct dt_thing {
    dt_thing_kind kind;
    uint64_t source; /* its record's key, or a minefield's number */
    uint64_t print;  /* changes when it does */
    dt_rect box;
    bool said_once; /* it is never repeated, since another thing's PDUs hold it too */

    /* The roll's. */
    dt_dis_id id;
    uint16_t update;
    bool gone;

    /* The speaker's. */
    bool fresh; /* it has changed since it was said */
    int farewells;
    double said_s;
} dt_thing;

/* Start from all zero. */
typedef struct dt_census {
    dt_buffer things; /* the rarer kinds first */
    dt_buffer mines;  /* our own, by field, munition and key */
} dt_census;

dt_status dt_census_take(dt_census *census, const dtdb *ground, const dt_object_settings *settings,
                         dt_error *error);
void dt_census_free(dt_census *census);

/* Whether a change of that kind of record calls for a new census. */
bool dt_census_heeds(uint32_t record_kind);

typedef struct dt_mine_list {
    const dt_mine *mines;
    size_t count;
} dt_mine_list;

/* They last until the next census. */
dt_mine_list dt_census_field(const dt_census *census, uint64_t number);

#endif
