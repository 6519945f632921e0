/* What the files of a ground service share. */
#ifndef DT_GROUND_INTERNAL_H
#define DT_GROUND_INTERNAL_H

#include "services/channel/ground_protocol.h"
#include "services/channel/update_codec.h"
#include "services/ground/ground.h"
#include "services/ground/links.h"
#include "services/ground/pager.h"
#include "services/recorder/recorder.h"

/* One client's claim on one role. Of several on one name, the earliest in the list holds it. */
typedef struct dt_claim {
    char role[DT_LABEL_BYTES];
    dt_session *session;
    bool held;
} dt_claim;

typedef struct dt_ground {
    const dt_ground_kind *kind;
    char dtdb_path[DT_PATH_BYTES], state_path[DT_PATH_BYTES];
    double role_timeout_s;
    int journal_bytes, history_entries;
    double history_bytes;
    dt_links links;
    dt_replica_options options;

    dt_service *service;
    dtdb *db;
    dt_pager *pager;
    dt_disk disk;
    dt_replica *replica;
    dt_recorder *recorder;     /* NULL if it keeps no history */
    dt_decoded_update decoded; /* scratch */
    dt_buffer outputs;         /* scratch */
    dt_claim *claims;
    size_t claim_count, claim_capacity;
} dt_ground;

/* A session's data. */
typedef struct dt_listener {
    bool subscribed;

    /* What did not fit in its ring: an area for each layer, and one for all records. */
    bool behind, owes_role;
    dt_rect *owed;
} dt_listener;

dt_moment dt_moment_now(void);

/* ---- requests.c ---- */

dt_status dt_ground_request(void *context, dt_request *request);
void dt_ground_answered(void *ground, void *session, dt_status status, bool repeated,
                        const dt_error *error);

/* ---- hey_yous.c ---- */

dt_status dt_hey_yous_subscribe(dt_ground *ground, dt_session *session, bool on, dt_error *error);
void dt_hey_yous_changed(void *ground, const dt_change *change, void *author);
void dt_hey_yous_replaced(void *context);
void dt_hey_yous_role(dt_session *session);
void dt_hey_yous_caught_up(void *context, dt_session *session);

/* ---- claims.c ---- */

dt_status dt_claims_add(dt_ground *ground, dt_session *session, const char *role, bool *held,
                        dt_error *error);

bool dt_claims_holds(const dt_ground *ground, const dt_session *session, const char *role);

/* A NULL role releases all of the session's. */
void dt_claims_release(dt_ground *ground, dt_session *session, const char *role);
void dt_claims_role_changed(void *ground, const char *role, bool held);

#endif
