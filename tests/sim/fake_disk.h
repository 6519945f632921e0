/* A disk in memory that can fill up, tear a write, and lose power. */
#ifndef SIM_FAKE_DISK_H
#define SIM_FAKE_DISK_H

#include "services/replica/disk.h"

#include <stdbool.h>

typedef struct fake_file {
    char name[64];
    dt_buffer contents;
} fake_file;

typedef struct fake_disk {
    dt_disk ops;
    uint64_t *random;
    fake_file files[64];
    size_t file_count;
    size_t synced_bytes; /* of the journal */

    bool full;
    bool sync_failed;    /* appends are refused until the journal is replaced */
    int writes_to_crash; /* if above 0: that write is torn, and sets `crashed` */
    bool crashed;        /* nothing more is written */
    bool forgetful;      /* a planted fault: appends succeed, and are not kept */
} fake_disk;

void fake_disk_init(fake_disk *disk, uint64_t *random);
void fake_disk_free(fake_disk *disk);

/* The first file whose name starts so, or NULL. */
dt_buffer *fake_disk_file(fake_disk *disk, const char *start);

/* Loses any amount of the journal that has come since the file was made. */
void fake_disk_cut_power(fake_disk *disk);

#endif
