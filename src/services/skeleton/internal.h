/* What the skeleton's own files share. */
#ifndef DT_SKELETON_INTERNAL_H
#define DT_SKELETON_INTERNAL_H

#include "services/skeleton/keys.h"
#include "services/skeleton/service.h"
#include "util/wake.h"

#include <poll.h>
#include <pthread.h>

#define DT_MAX_WATCHED 64
#define DT_MAX_COUNTERS 64

enum {
    DT_POLLED_STOP,
    DT_POLLED_WAKER,
    DT_POLLED_FIRST_WATCHED
};

typedef struct dt_counter {
    char name[DT_NAME_BYTES];
    uint64_t count;
} dt_counter;

/* The daemon's own record of a mailbox. */
typedef struct dt_inbox {
    uint8_t *body;
    size_t capacity;
    uint64_t taken; /* the last `asked` that it took up */
    bool deferred;
} dt_inbox;

struct dt_session {
    dt_service *service;
    unsigned slot;
    int32_t pid;
    char name[DT_NAME_BYTES];
    dt_segment segment;
    dt_inbox inboxes[DT_CHANNELS];
    dt_ring news;
    bool starved;
    dt_counter counters[DT_MAX_COUNTERS + 1]; /* the last takes the names that do not fit */
    size_t counter_count;
    max_align_t data[];
};

struct dt_service {
    const dt_service_kind *kind;
    const char *config_path;
    double hz;
    int max_clients;
    dt_keys keys;
    dt_control *control;
    dt_segment shared;

    pthread_mutex_t lock;
    atomic_bool stopping;
    dt_waker waker;
    int64_t tick_due_ns;
    int64_t asleep_until_ns; /* the poll thread's; 0 while it is awake */
    int64_t rest_ns;         /* only the sockets' thread touches it */
    struct pollfd polled[DT_POLLED_FIRST_WATCHED + DT_MAX_WATCHED];
    size_t polled_count;

    dt_session *sessions[DT_MAX_CLIENTS];
    uint64_t tickets[DT_MAX_CLIENTS]; /* the last that each slot showed */
    size_t session_count;
    uint64_t to_wake[DT_MAX_CLIENTS / 64]; /* a bit for each sleeper that has news */
    dt_buffer request_copy;
    struct {
        uint64_t served, refused, log_ons, clients_died;
    } counts;
};

/* Runs the two threads until a stop is asked for, or the semaphores are removed. */
dt_status dt_service_run(dt_service *service, dt_error *error);

/* Does whatever the slot's client rang for. */
void dt_slot_serve(dt_service *service, unsigned slot);

/* Closes the sessions of dead clients, and looks after the starved. */
void dt_sessions_tend(dt_service *service);

/* Rings for the news of a whole request or batch, so that a client wakes once for all of it. Call
 * it before giving up the lock. */
void dt_sessions_wake(dt_service *service);

void dt_sessions_close(dt_service *service);

/* Answers the requests below DT_ASK_SERVICE. */
dt_status dt_common_request(dt_service *service, dt_request *request);

#endif
