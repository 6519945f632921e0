/* The items, and the database that they add up to. Every change, from a client, a peer or a file,
 * goes in the same way: stage its items, then commit or roll back. */
#ifndef DT_REPLICA_LEDGER_H
#define DT_REPLICA_LEDGER_H

#include "services/replica/item.h"
#include "services/replica/replica.h"

/* An item that brought something new. */
typedef struct dt_staged {
    dt_reader offered;   /* the caller's bytes */
    const dt_item *item; /* what the store holds for it now */
    dt_item *replaced;
} dt_staged;

/* The label of an event that two sites made is new only the first time. */
static inline bool dt_staged_is_new_label(const dt_staged *staged)
{
    return staged->item->bytes[0] == DT_ITEM_LABEL && !staged->replaced;
}

/* Start from all zero but for `db`. */
typedef struct dt_ledger {
    dtdb *db;
    dt_store store;
    uint64_t highest_stamp, highest_label_stamp;

    /* As of the last commit. */
    uint64_t mark;
    uint64_t horizon; /* no label with a lower stamp is held, or taken */
    size_t label_count;

    dt_staged *staged;
    size_t staged_count, staged_capacity;
    dtdb_edits edits; /* what the staged items do to the database */
    bool missed_step; /* a step was offered whose version before is not here */

    dtdb_edits sums; /* scratch */
    dt_buffer bytes; /* scratch */
    dt_buffer changes;
} dt_ledger;

void dt_ledger_free(dt_ledger *ledger);

/* Merges one item into the store; one that brings nothing new is passed over. Its bytes must last
 * until the commit. After a failure, which is DT_DAMAGED or DT_NO_MEMORY, roll back. */
dt_status dt_ledger_stage(dt_ledger *ledger, dt_reader whole, dt_error *error);

dt_status dt_ledger_check_room(dt_ledger *ledger, dt_error *error);

/* Names the ground that does not fade, staged items included: the sum of its items' prints. */
uint64_t dt_ledger_mark(const dt_ledger *ledger);

/* Makes the staged items readable, and lists what changed. The list lasts until the next commit.
 * Then dt_ledger_finish frees what they replaced. */
const dt_change *dt_ledger_commit(dt_ledger *ledger, size_t *change_count);
void dt_ledger_finish(dt_ledger *ledger);

/* All three steps, when there is no one to tell. */
dt_status dt_ledger_commit_quietly(dt_ledger *ledger, dt_error *error);

void dt_ledger_roll_back(dt_ledger *ledger);

/* Rolls back, and empties the store and the database. */
void dt_ledger_clear(dt_ledger *ledger);

/* Whether an item belongs to a layer that fades. */
bool dt_item_fades(const dtdb *db, const dt_head *head);

#endif
