/* Keeps the ground in step with other simulators' craters, ditches and fighting positions.
 * README.md has the rules. */
#ifndef DT_OBJECT_DIGGING_H
#define DT_OBJECT_DIGGING_H

#include "dtr/object/earthwork.h"
#include "util/key_index.h"

/* Start from all zero but the first two. */
typedef struct dt_digging {
    dt_dtr *dtr;
    const dt_object_settings *settings;

    dt_key_index owners; /* an object's place in `boxes` */
    dt_buffer boxes;     /* each holds all that was dug for one object */

    dt_buffer wanted, found; /* of dt_earthwork */
    dt_crater_patches patches;
} dt_digging;

void dt_digging_free(dt_digging *digging);

dt_status dt_digging_take(dt_digging *digging, const dt_object *object, const dt_shape_row *row,
                          dt_error *error);

/* Call it wherever an earthwork, a crater's note or a voice may have come. It learns what linked
 * sites have dug, and takes out what should never have been. */
dt_status dt_digging_review(dt_digging *digging, dt_rect area, dt_error *error);

#endif
