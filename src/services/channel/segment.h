/* System V shared memory segments that say whose they are. */
#ifndef DT_CHANNEL_SEGMENT_H
#define DT_CHANNEL_SEGMENT_H

#include <dt/status.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Of everything in layout.h, and of the requests and news that pass through it. */
#define DT_CHANNEL_FORMAT 1

/* Starts every segment, in every format. Written once, by the daemon, `magic` last. */
typedef struct dt_stamp {
    _Atomic uint64_t magic;
    uint32_t format;
    int32_t owner_key; /* the daemon's controlShmkey */
    uint8_t unused[48];
} dt_stamp;

typedef struct dt_segment {
    int id;
    void *memory; /* NULL when it is not attached */
    size_t bytes;
} dt_segment;

typedef struct dt_access {
    gid_t group;
    unsigned mode;
} dt_access;

/* Makes, attaches and stamps a zeroed segment. Returns DT_CONFLICT if the key is taken. */
dt_status dt_segment_create(dt_segment *segment, int32_t key, int32_t owner_key, size_t bytes,
                            dt_access access, dt_error *error);

/* Returns DT_GONE if there is no such segment. */
dt_status dt_segment_attach(dt_segment *segment, int id, bool read_only, dt_error *error);

/* Each does nothing to a segment that is not attached. */
void dt_segment_detach(dt_segment *segment);
void dt_segment_remove(dt_segment *segment);

bool dt_segment_is_stamped(const dt_segment *segment, int32_t owner_key);

/* Attaches, read-only, what a daemon of `owner_key` made under `key`, stamped or not yet.
 * Returns DT_NOT_FOUND if the key is free, and DT_CONFLICT if what is there is someone else's. */
dt_status dt_segment_recognise(dt_segment *segment, int32_t key, int32_t owner_key);

#endif
