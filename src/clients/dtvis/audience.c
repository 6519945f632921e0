#include "audience.h"

#include "viewer.h"

#include "util/thread.h"

#include <unistd.h>

static void *run_seat(void *context)
{
    seat *s = context;
    viewer_run(s->audience->settings, &s->audience->board, s->socket, s->greeting,
               s->audience->stop_fd);
    s->over = true;
    close(s->socket);
    return NULL;
}

static void vacate(seat *s)
{
    if (s->taken)
        pthread_join(s->thread, NULL);
    s->taken = false;
    s->over = false;
}

dt_status audience_admit(audience *a, int socket, dt_buffer *greeting, dt_error *error)
{
    for (seat *s = a->seats; s < a->seats + MAX_VIEWERS; s++) {
        if (s->taken && !s->over)
            continue;
        vacate(s);
        s->audience = a;
        s->socket = socket;
        s->greeting = *greeting;
        DT_TRY(dt_thread_start(&s->thread, run_seat, s, error));
        s->taken = true;
        *greeting = (dt_buffer){0};
        return DT_OK;
    }
    return dt_fail(error, DT_FULL,
                   "dtvis has %d viewers already; close one, or start another dtvis", MAX_VIEWERS);
}

void audience_dismiss(audience *a)
{
    for (seat *s = a->seats; s < a->seats + MAX_VIEWERS; s++)
        vacate(s);
    board_free(&a->board);
}
