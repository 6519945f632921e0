/* The half of objectDTR that takes other simulators' objects into the ground. It runs at every
 * site, and takes no role. */
#ifndef DT_OBJECT_LISTENER_H
#define DT_OBJECT_LISTENER_H

#include "dtr/object/digging.h"
#include "dtr/object/mining.h"

typedef struct dt_object_listener {
    dt_dtr *dtr;
    const dt_object_settings *settings;
    dt_digging digging;
    dt_mining mining;
    dt_buffer held; /* craters that wait to see whether a detonation digs them */
    bool watching;  /* it has met an object, and needs hey-yous */
} dt_object_listener;

dt_object_listener dt_object_listener_of(dt_dtr *dtr, const dt_object_settings *settings);
void dt_object_listener_free(dt_object_listener *listener);

dt_status dt_object_listener_start(dt_object_listener *listener, dt_error *error);

/* It passes over the types of PDU that are not its own. */
dt_status dt_object_listener_hear(dt_object_listener *listener, const dt_raw_pdu *pdu,
                                  dt_error *error);
dt_status dt_object_listener_heed(dt_object_listener *listener, const dt_hey_you *news,
                                  dt_error *error);

/* Needed while `held` has anything in it. */
dt_status dt_object_listener_tick(dt_object_listener *listener, dt_error *error);

#endif
