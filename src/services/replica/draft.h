/* Turning a local update into items. */
#ifndef DT_REPLICA_DRAFT_H
#define DT_REPLICA_DRAFT_H

#include "services/replica/ledger.h"

/* Whether the ledger holds the author's event or request already. */
bool dt_draft_is_repeat(const dt_ledger *ledger, const dt_author *author);

/* Replaces `batch` with the items by which `writer` makes these edits. */
dt_status dt_draft(const dt_ledger *ledger, const dtdb_edits *edits, const dt_author *author,
                   uint64_t writer, int64_t wall_ns, dt_buffer *batch, dt_error *error);

#endif
