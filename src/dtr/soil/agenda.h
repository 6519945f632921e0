/* The places where soil may be moving. Its size follows what has changed, never the terrain. */
#ifndef DT_SOIL_AGENDA_H
#define DT_SOIL_AGENDA_H

#include "dtr/common/box.h"
#include "util/bytes.h"

/* Each buffer is an array of dt_box, in the elevation's posts. Start with dt_agenda_clear. */
typedef struct dt_agenda {
    dt_buffer next, due;
    dt_box vast;     /* an area too large to read, whose changed tiles are still to be listed */
    dt_buffer tiles; /* such a list, which is looked over a little at a time */
} dt_agenda;

void dt_agenda_clear(dt_agenda *agenda);
void dt_agenda_free(dt_agenda *agenda);
bool dt_agenda_is_empty(const dt_agenda *agenda);

/* For posts that have changed, or whose soil has. It may be the whole terrain. */
void dt_agenda_wake(dt_agenda *agenda, dt_box posts);

/* For a slide that goes on. Places that touch become one, so that a pile spreads evenly. */
void dt_agenda_keep(dt_agenda *agenda, dt_box posts);

/* Takes the places to step now, which last until the next call. `loose` may be DT_NO_LAYER. */
dt_status dt_agenda_take(dt_agenda *agenda, const dtdb *ground, dtdb_layer_id loose,
                         const dt_box **places, size_t *count, dt_error *error);

#endif
