/* Where a replica keeps its files: a folder, or the simulation's stand-in for one. */
#ifndef DT_REPLICA_DISK_H
#define DT_REPLICA_DISK_H

#include "util/bytes.h"

#define DT_JOURNAL_FILE "journal"
#define DT_CHECKPOINT_FILE "checkpoint"

typedef struct dt_disk {
    void *context;
    const char *folder; /* for messages */

    /* Returns DT_NOT_FOUND if there is no such file. */
    dt_status (*read)(void *context, const char *name, dt_buffer *contents, dt_error *error);

    /* Whole or not at all, and safe from a power cut when it returns. */
    dt_status (*replace)(void *context, const char *name, const void *bytes, size_t size,
                         dt_error *error);

    /* Writes at `offset` in the journal, and drops whatever lay past it. It is safe from kill -9
     * when it returns, and from a power cut within a second. After a sync has failed it gives
     * DT_DAMAGED, until the journal is replaced. */
    dt_status (*append)(void *context, size_t offset, const void *bytes, size_t size,
                        dt_error *error);
} dt_disk;

/* Makes the folder if need be, and locks it against a second daemon. */
dt_status dt_disk_open(dt_disk *disk, const char *path, dt_error *error);

/* Does nothing to a disk that is all zero. */
void dt_disk_close(dt_disk *disk);

#endif
