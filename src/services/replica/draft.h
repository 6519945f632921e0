/* Turning a local update into items. */
#ifndef DT_REPLICA_DRAFT_H
#define DT_REPLICA_DRAFT_H

#include "services/replica/ledger.h"

/* Whether the ledger holds the author's event or request already. */
bool dt_draft_is_repeat(const dt_ledger *ledger, const dt_author *author);

typedef struct dt_signature {
    uint64_t writer;
    uint64_t time_us; /* for the label */
    uint64_t stamp;   /* orders writes to latest layers and records */
    bool is_field;    /* as in dt_replica_options */
    bool only_fading; /* the update is of fading layers alone, though it may come to no edits */
} dt_signature;

/* Its stamp is the wall clock's, or above every stamp seen, so a wrong clock blocks no write. */
dt_signature dt_signature_now(const dt_ledger *ledger, const dt_replica_options *options,
                              int64_t wall_ns);

/* Replaces `batch` with the items that make these edits. */
dt_status dt_draft(const dt_ledger *ledger, const dtdb_edits *edits, const dt_author *author,
                   dt_signature signature, dt_buffer *batch, dt_error *error);

#endif
