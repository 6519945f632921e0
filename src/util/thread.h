/* The one way that threads are started. */
#ifndef DT_UTIL_THREAD_H
#define DT_UTIL_THREAD_H

#include <dt/status.h>

#include <pthread.h>

/* Starts a thread with every signal blocked, so that signals go to the program's own threads.
 * Its stack is of the same size under every C library. */
dt_status dt_thread_start(pthread_t *thread, void *(*run)(void *), void *context, dt_error *error);

#endif
