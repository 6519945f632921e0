/* What connection.c, which logs on and off, shares with connection_traffic.c. */
#ifndef DT_CLIENT_CONNECTION_STATE_H
#define DT_CLIENT_CONNECTION_STATE_H

#include "services/client/connection.h"
#include "util/wake.h"

#include <pthread.h>

struct dt_client {
    const dt_service_name *service;
    int32_t key;
    int timeout_ms;
    dt_segment control, channels, shared;
    int semaphores_id;
    int slot; /* -1 until its token is ours */
    dt_ring news;

    /* The listener sleeps on the news bell, and passes each ring on to the waker, since a
     * semaphore cannot be polled. It is also what notices the daemon's death. */
    pthread_t listener;
    bool listening;
    dt_waker waker;
    atomic_bool closing, gone;
    void (*_Atomic on_gone)(void *);
    void *on_gone_context;
};

/* Asks the daemon to look at our slot. */
void dt_connection_ring(dt_client *client);

/* Sleeps until the daemon has set `*word` to `value`. */
dt_status dt_connection_await(dt_client *client, const _Atomic uint64_t *word, uint64_t value,
                              int timeout_ms, dt_error *error);

/* Whether the daemon has stopped, by asking the kernel. If so, everyone is told. */
bool dt_connection_check_gone(dt_client *client);

#endif
