/* Waking a poll loop: from another thread, or on SIGINT and SIGTERM. */
#ifndef DT_UTIL_WAKE_H
#define DT_UTIL_WAKE_H

#include <dt/status.h>

#include <stdbool.h>

/* A pipe that never blocks. Poll `fd`. */
typedef struct dt_waker {
    int fd, write_fd;
} dt_waker;

#define DT_NO_WAKER ((dt_waker){-1, -1})

dt_status dt_waker_open(dt_waker *waker, dt_error *error);
void dt_waker_close(dt_waker *waker);
void dt_waker_wake(const dt_waker *waker);
void dt_waker_quiet(const dt_waker *waker);

/* For programs. From now on SIGINT and SIGTERM ask for a stop: they interrupt system calls, and
 * make `*fd` readable. `fd` may be NULL. */
dt_status dt_stop_signals_catch(int *fd, dt_error *error);
bool dt_stop_requested(void);

#endif
