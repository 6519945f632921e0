/* Keeping the ledger on disk: a checkpoint, and a journal of what has come since. */
#ifndef DT_REPLICA_JOURNAL_H
#define DT_REPLICA_JOURNAL_H

#include "services/replica/state_file.h"

/* Start from all zero but for `disk`, which may be NULL. */
typedef struct dt_journal {
    const dt_disk *disk;
    dt_epoch epoch;
    size_t bytes; /* 0 while the journal on disk is not one to append to */
    size_t checkpoint_bytes;
    bool spoilt;         /* a sync failed, and only a checkpoint mends that */
    bool fading_unsaved; /* a fading layer has changed since the checkpoint */
    dt_error damage;     /* what the recovery found; empty if nothing */
    dt_buffer entry;
} dt_journal;

/* Loads the disk into an empty ledger. What is damaged is copied aside, described in `damage`, and
 * passed over. It succeeds on a disk that takes no writes. */
dt_status dt_journal_recover(dt_journal *journal, dt_ledger *ledger, dt_error *error);

/* Writes the ledger's staged items, but for those that fade, as one entry. */
dt_status dt_journal_append(dt_journal *journal, const dt_ledger *ledger, dt_error *error);

/* Writes the whole ledger as of `epoch`, and starts the journal afresh. */
dt_status dt_journal_checkpoint(dt_journal *journal, const dt_ledger *ledger, dt_epoch epoch,
                                dt_error *error);

/* Keeps a state file under the present epoch's name. */
dt_status dt_journal_archive(const dt_journal *journal, const dt_buffer *file, dt_error *error);

#endif
