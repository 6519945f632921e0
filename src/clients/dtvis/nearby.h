/* The features, such as mines and walls, nearest to where one page looks. It keeps a hash of each
 * as the page has it, and sends those that differ. */
#ifndef DTVIS_NEARBY_H
#define DTVIS_NEARBY_H

#include "scene.h"

/* Start from all zero. */
typedef struct nearby {
    dt_point focus;
    bool has_focus, stale;
    int64_t rest_until_ns;
    dt_buffer shown; /* of `feature`s, in the order of their names */
} nearby;

/* Leaves it all zero. */
void nearby_free(nearby *n);

void nearby_look(nearby *n, dt_point focus);
void nearby_hear(nearby *n, const dt_hey_you *change, bool of_water);

/* When nearby_put next has something to do, or DT_NEVER. */
int64_t nearby_due_ns(const nearby *n);

/* Adds one message, if there is anything to tell. */
void nearby_put(nearby *n, const scene *s, dt_buffer *out);

#endif
