/* One open page: its connection, its log-ons, and what it has been shown.
 *
 * It writes nothing new for the page while something older waits to be sent, except the answers to
 * the page's own requests, and it stops reading those when the answers pile up. So a page that
 * stalls costs no more memory as time passes. */
#ifndef DTVIS_VIEWER_H
#define DTVIS_VIEWER_H

#include "board.h"
#include "logons.h"
#include "nearby.h"
#include "patches.h"
#include "review.h"
#include "tcp.h"
#include "websocket.h"

typedef struct viewer {
    const settings *settings;
    int socket;
    websocket_inbox inbox;
    tcp_outbox outbox;

    logons logons;
    int64_t listen_ns[SERVICES]; /* news gathers until then */
    int told_services;           /* a bit for each that the page knows to be running; or -1 */
    uint64_t told_ground;        /* a hash of that message */

    review review;
    scene scene;
    patches patches;
    nearby nearby;
    board *board;
    board_reader entities;
} viewer;

/* Returns once the page has gone or `stop_fd` is readable. It frees the greeting. */
void viewer_run(const settings *chosen, board *b, int socket, dt_buffer greeting, int stop_fd);

/* ---- news.c: from the services to the page ---- */

void news_greet(viewer *v);

/* Takes in what the services have to tell, and logs on again to any that was away. */
dt_status news_gather(viewer *v, dt_error *error);

/* Shows the ground of that moment, in seconds since 1970; or, with NAN, the live one. */
void news_show_time(viewer *v, double seconds);

/* Adds some of what the page has not had. */
void news_tell(viewer *v);

/* When news_tell next has something to add, or DT_NEVER. */
int64_t news_due_ns(const viewer *v);

/* ---- requests.c: from the page ---- */

/* A failure means that the page has broken the protocol. */
dt_status request_serve(viewer *v, const dt_buffer *text, dt_error *error);

#endif
