/* Writes a site's history, as its replica commits. ../history/README.md has the rules.
 *
 * No trouble with the history stops the ground. The recorder says so, pauses, and tries again;
 * what it missed meanwhile becomes one change. */
#ifndef DT_RECORDER_H
#define DT_RECORDER_H

#include "services/replica/replica.h"

typedef struct dt_recorder dt_recorder;

typedef struct dt_recorder_options {
    const char *folder; /* the replica's own, and so already locked */
    const dtdb *db;
    const dt_replica *replica;
    size_t most_bytes; /* of changes; past this, the oldest fold into the starting state */
    const dt_observer *observer;
} dt_recorder_options;

/* Goes on with the history in the folder, or begins one. It fails only for want of memory. */
dt_status dt_recorder_open(const dt_recorder_options *options, dt_moment now,
                           dt_recorder **recorder, dt_error *error);

/* Waits for a fold that is under way. */
void dt_recorder_close(dt_recorder *recorder);

/* For the replica's `committing` and `replaced`. */
void dt_recorder_step(dt_recorder *recorder, const dt_step *step);
void dt_recorder_replaced(dt_recorder *recorder, dt_moment now);

/* When dt_recorder_tick is next wanted. Any call may bring it forward. */
int64_t dt_recorder_due_ns(const dt_recorder *recorder);
void dt_recorder_tick(dt_recorder *recorder, dt_moment now);

/* Adds "history". */
void dt_recorder_status(dt_recorder *recorder, dt_json_writer *json);

#endif
