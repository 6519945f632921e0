/* The entities that this service's clients write, and when each is worth a PDU. It is handed the
 * time, and sends through a callback. */
#ifndef DT_ENTITY_OWNERS_H
#define DT_ENTITY_OWNERS_H

#include "services/entity/ghosts.h"

typedef struct dt_sending_rules {
    double position_threshold_m, angle_threshold_deg, heartbeat_s;
} dt_sending_rules;

/* Dead reckoning goes by the exercise's time. Heartbeats go on while that stands still. */
typedef struct dt_entity_moment {
    dt_exercise_time exercise;
    int64_t real_ns;
} dt_entity_moment;

/* Fill in the members down to `context`, and leave the rest zero. */
typedef struct dt_owners {
    dt_ghosts *ghosts;
    dt_sending_rules rules;
    dt_dis_id last_id; /* that was given out; its site and application are the service's */
    /* Fills in the exercise and timestamp, and sends. After false the state is sent again soon. */
    bool (*send)(void *context, uint8_t *pdu, size_t size);
    void *context;

    size_t count;
    size_t cursor; /* where a sweep that ran out of its allowance goes on */
} dt_owners;

/* Takes a good Entity State from `owner`. An id of 0 is given a new one, in place. */
dt_status dt_owners_write(dt_owners *owners, const void *owner, uint8_t *pdu, size_t size,
                          dt_entity_moment now, dt_error *error);

/* Deactivates all of an owner's entities. The next sweeps tell the network. */
void dt_owners_release(dt_owners *owners, const void *owner);

/* Has the next sweeps send every entity. */
void dt_owners_resend(dt_owners *owners);

/* Sends what is due, a few hundred PDUs at most, and returns when it should next be called. */
int64_t dt_owners_sweep(dt_owners *owners, dt_entity_moment now);

/* Sends what is left of the released entities, once each. Every owner must have been released. */
void dt_owners_finish(dt_owners *owners, dt_entity_moment now);

#endif
