/* The one format of checkpoints, journals, archives and saved grounds: a magic, a format version,
 * and checksummed entries. The first entry is a header, and each of the others a batch of items.
 * A file that is written whole ends with an empty entry, so that a cut shows. */
#ifndef DT_REPLICA_STATE_FILE_H
#define DT_REPLICA_STATE_FILE_H

#include "services/history/format.h"
#include "services/replica/ledger.h"

#define DT_STATE_FORMAT 1

int dt_epoch_compare(dt_epoch a, dt_epoch b);

/* The start of a file, up to the end of its header. */
void dt_state_begin(dt_buffer *file, const dtdb *db, dt_epoch epoch);

/* A whole file of the ledger's items, roles left out. */
dt_status dt_state_write(dt_buffer *file, const dt_ledger *ledger, dt_epoch epoch, dt_error *error);

/* A file being read, and what was wrong with it. */
typedef struct dt_state_reader {
    const uint8_t *bytes;
    size_t size, position;
    dt_epoch epoch;
    const char *misfit; /* what differs from this site's terrain, or NULL */

    size_t batches;
    size_t sound_end;                    /* of the last sound entry */
    size_t damaged_bytes, first_damaged; /* passed over; a cut end is not counted */
    bool complete;                       /* its last entry was the empty one */
} dt_state_reader;

/* Reads the header. Returns DT_END if the file is cut short within it. */
dt_status dt_state_open(dt_state_reader *reader, const dt_buffer *file, const dtdb *db,
                        dt_error *error);

typedef enum dt_loading {
    DT_COMMIT_EACH_ENTRY, /* takes the least memory, but every ground on the way has to fit */
    DT_STAGE_ALL,
    DT_STAGE_ALL_BUT_FADING
} dt_loading;

/* Takes the items of every sound entry. */
dt_status dt_state_load(dt_state_reader *reader, dt_ledger *ledger, dt_loading how,
                        dt_error *error);

#endif
