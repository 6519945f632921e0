/* The roll gives each thing its DIS id and its update number. They are records of the ground, so
 * whoever speaks next goes on with the same. */
#ifndef DT_OBJECT_ROLL_H
#define DT_OBJECT_ROLL_H

#include "dtr/object/census.h"

#define DT_FAREWELLS 3 /* how often a thing is said to be gone */

/* Start from all zero. */
typedef struct dt_roll {
    dt_thing *things; /* with those that have lately gone */
    size_t count;
    size_t left_out; /* for want of numbers or records */
    uint16_t last_number;
} dt_roll;

/* Brings the roll up to date with a census, and puts in `records` what must be written before any
 * of it is said. If that cannot be done, call again. */
dt_status dt_roll_call(dt_roll *roll, const dt_census *census, const dtdb *ground, dt_dis_id voice,
                       size_t max_things, dt_buffer *records, dt_error *error);
void dt_roll_free(dt_roll *roll);

#endif
