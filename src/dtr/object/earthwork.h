/* An earthwork: a crater, or a short stretch of trench, that another simulator's object asks for.
 * Its offsets follow from its own numbers alone and add up to 0. So any site can dig it, and any
 * other can take it out again, bit for bit. */
#ifndef DT_OBJECT_EARTHWORK_H
#define DT_OBJECT_EARTHWORK_H

#include "dtr/crater/patches.h"
#include "dtr/object/records.h"
#include "dtr/object/strip.h"

typedef struct dt_earthwork {
    dt_dis_id owner;
    bool is_crater;         /* `strip` then has no length, and its width is the diameter */
    dt_strip strip;         /* in whole millimetres, like the next two */
    dt_strip before, after; /* the segments that it meets at a bend; or all zero */

    /* These are no part of its key. */
    uint16_t update;    /* the object's, when this was dug */
    uint8_t generation; /* how often the same was dug and taken out before */
    bool disowned;      /* the owner's id has passed to another object */
} dt_earthwork;

/* Puts the object's earthworks in `list`. Returns whether a size was cut down to a limit. */
bool dt_earthworks_of(const dt_object *object, const dt_shape_row *row,
                      const dt_object_settings *limits, dt_buffer *list);

uint64_t dt_earthwork_key(const dt_earthwork *work);

/* Holds all that it moves. */
dt_rect dt_earthwork_box(const dt_earthwork *work);

dtdb_record dt_earthwork_record(const dt_earthwork *work);
bool dt_earthwork_read(const dtdb_record *record, dt_earthwork *work);

/* The patches that dig it or, with `undo`, take it out. They dig 0 cubic metres if it is off the
 * terrain or too small for the grid. Returns DT_FULL if it spans too many posts. */
dt_status dt_earthwork_patches(const dt_earthwork *work, bool undo, const dtdb *ground,
                               dt_crater_patches *made, dt_error *error);

#endif
