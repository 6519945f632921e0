/* The viewers' threads. Only the main thread calls these. */
#ifndef DTVIS_AUDIENCE_H
#define DTVIS_AUDIENCE_H

#include "board.h"

#include <pthread.h>
#include <stdatomic.h>

#define MAX_VIEWERS 24

typedef struct seat {
    struct audience *audience;
    pthread_t thread;
    bool taken;
    atomic_bool over; /* set by the thread as it ends */
    int socket;
    dt_buffer greeting;
} seat;

/* Set the first three, with the board's mutex initialised. */
typedef struct audience {
    const settings *settings;
    int stop_fd;
    board board;
    seat seats[MAX_VIEWERS];
} audience;

/* Starts a viewer, which takes the socket and the greeting, and sends that first. */
dt_status audience_admit(audience *a, int socket, dt_buffer *greeting, dt_error *error);

/* Waits for them to end, as each does once `stop_fd` is readable. */
void audience_dismiss(audience *a);

#endif
