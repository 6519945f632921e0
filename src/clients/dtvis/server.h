/* The main thread. It answers requests for the page's files, and starts a viewer for each
 * WebSocket. It never waits for one connection, and never calls a service. */
#ifndef DTVIS_SERVER_H
#define DTVIS_SERVER_H

#include "guard.h"
#include "settings.h"

/* Returns once `stop_fd` is readable and the viewers have ended. */
dt_status server_run(const settings *chosen, const guard *g, int listener, int stop_fd,
                     dt_error *error);

#endif
