/* What the files of the recorder share. */
#ifndef DT_RECORDER_INTERNAL_H
#define DT_RECORDER_INTERNAL_H

#include "services/history/internal.h"
#include "services/recorder/recorder.h"

#include <pthread.h>
#include <stdatomic.h>

/* A history file that is being added to. */
typedef struct dt_tape {
    const char *path; /* for messages */
    int fd;           /* or -1 */
    size_t end;
    size_t changes_at; /* the end of the starting state */
} dt_tape;

struct dt_recorder {
    dt_recorder_options options;
    char path[DT_PATH_BYTES];
    int64_t last_us; /* the time of the last step */
    int64_t due_ns, next_look_ns;
    dt_error trouble; /* empty unless it pauses */
    uint64_t random;
    dt_buffer step; /* scratch */

    pthread_mutex_t lock; /* guards the tape, which a fold replaces from its own thread */
    dt_tape tape;

    pthread_t folder;
    bool folding;
    int64_t next_fold_ns;
    atomic_bool fold_is_over;
    dt_status fold_status; /* these two are the thread's until it is joined */
    dt_error fold_error;
};

/* ---- tape.c ---- */

dt_status dt_tape_append(dt_tape *tape, const void *bytes, size_t size, dt_error *error);

/* Appends the buffer, unless it has failed, and empties it. */
dt_status dt_tape_take(dt_tape *tape, dt_buffer *bytes, dt_error *error);

/* Starts a file that is to replace the one at `path`, and writes its header. The tape has a
 * descriptor of its own, which outlasts dt_outfile_close. After a failure nothing is open. */
dt_status dt_tape_begin(dt_tape *tape, dt_outfile *file, const char *path,
                        const dt_history_header *header, dt_error *error);

void dt_tape_close(dt_tape *tape);

/* Returns DT_NOT_FOUND if its path no longer leads to it. */
dt_status dt_tape_check_place(const dt_tape *tape, dt_error *error);

/* Writes any number of pieces under one time, as steps of a modest size. Put each in `pieces`, and
 * then call dt_spool_turn. Only the last step has the head's mark and labels. */
typedef struct dt_spool {
    dt_tape *tape;
    dt_step_head head;
    dt_buffer pieces, step;
    bool used;
} dt_spool;

dt_status dt_spool_turn(dt_spool *spool, dt_error *error);

/* Writes the last step if `status` is DT_OK, and frees the spool. Returns the first failure. */
dt_status dt_spool_end(dt_spool *spool, dt_status status, dt_error *error);

/* ---- resume.c ---- */

/* Opens the tape at the end of a history of this epoch that ends with the ground as it is now. */
dt_status dt_recorder_resume(dt_recorder *recorder, int64_t now_us, dt_error *error);

/* ---- fold.c ---- */

/* Replaces the file and the tape with ones in which the oldest changes are part of the starting
 * state. Steps may be added meanwhile. */
dt_status dt_recorder_fold(dt_recorder *recorder, dt_error *error);

/* ---- recorder.c ---- */

/* The time for the next step: the clock's, or just after the last if the clock has gone back. */
int64_t dt_recorder_next_us(dt_recorder *recorder, int64_t now_us);

#endif
