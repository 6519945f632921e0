/* A client's end of the channels, on which each service's client interface is built. */
#ifndef DT_CLIENT_CONNECTION_H
#define DT_CLIENT_CONNECTION_H

#include <dt/client.h>

#include "services/channel/layout.h"
#include "util/bytes.h"

typedef struct dt_service_name {
    const char *program;     /* "terrainServ" */
    const char *title;       /* "terrain service" */
    const char *config_file; /* in a site's folder: "tserv.cfg" */
    const char *heading;     /* "TSERV_CONFIG_FILE" */
    int32_t usual_key;
} dt_service_name;

/* `service` must outlive the connection. */
dt_status dt_connection_open(const dt_logon *logon, const dt_service_name *service,
                             dt_client **client, dt_error *error);
void dt_connection_close(dt_client *client);

/* What the daemon made with dt_service_share, read-only, until the close; or NULL. */
const void *dt_connection_shared(const dt_client *client, size_t *bytes);

/* Has `gone` called when the service stops: from another thread, and perhaps twice. */
void dt_connection_on_gone(dt_client *client, void (*gone)(void *), void *context);

/* A request takes four steps, so that it is built in place and other work can go between.
 * Begin gives the mailbox, aligned to a page, once any abandoned request has been answered. */
dt_status dt_connection_begin(dt_client *client, dt_channel channel, dt_buffer *body,
                              dt_error *error);

/* Returns DT_FULL if the body overflowed. */
dt_status dt_connection_send(dt_client *client, dt_channel channel, uint32_t type,
                             const dt_buffer *body, dt_error *error);

/* Waits for the log-on's timeout, or for `at_least_ms` if that is longer. */
dt_status dt_connection_wait(dt_client *client, dt_channel channel, int at_least_ms,
                             dt_error *error);

/* Returns the daemon's status and message. `reply` may be NULL; it lasts until the next begin. */
dt_status dt_connection_read(dt_client *client, dt_channel channel, dt_reader *reply,
                             dt_error *error);

/* Send, wait and read. */
dt_status dt_connection_finish(dt_client *client, dt_channel channel, uint32_t type,
                               const dt_buffer *body, dt_reader *reply, dt_error *error);

/* All four, with a copy of `body`. */
dt_status dt_connection_call(dt_client *client, dt_channel channel, uint32_t type, const void *body,
                             size_t size, dt_reader *reply, dt_error *error);

/* Takes the next news. `*size` is the room at `news`, and then its size. When there is none it
 * returns DT_END, or DT_GONE if the service has stopped. */
dt_status dt_connection_news(dt_client *client, uint32_t *type, void *news, size_t *size,
                             dt_error *error);

#endif
