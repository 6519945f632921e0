/* Fires and detonations, for the page to flash. */
#ifndef DTVIS_EVENTS_H
#define DTVIS_EVENTS_H

#include "util/bytes.h"

#include <dt/entity.h>

/* Takes all that are waiting, and adds a message with the first of them to `out`, unless that is
 * NULL. Returns DT_END if there were none, and DT_GONE if the service has stopped. */
dt_status events_put(dt_entities *entities, dt_buffer *out);

#endif
