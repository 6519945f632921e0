/* libdtclient: what is common to a log-on to any service. See terrain.h and entity.h.
 *
 * Caveats:
 * - A log-on belongs to one thread at a time, and does not survive fork.
 * - Each log-on keeps a thread of its own, asleep and with all signals blocked.
 * - Once the service stops, every call returns DT_GONE. Log off, and log on again.
 */
#ifndef DT_CLIENT_H
#define DT_CLIENT_H

#include <dt/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_client dt_client;

typedef struct dt_logon {
    const char *name;     /* shown by `dtctl status`, and in the history */
    const char *site;     /* a site's folder, or NULL to go by `key` */
    int32_t key;          /* the service's controlShmkey; 0 for the report's usual one */
    int timeout_ms;       /* the longest that any call waits for the service */
    int start_wait_ms;    /* how long to wait for a service that is not running yet */
    size_t channel_bytes; /* the largest query or update; only what is used takes memory */
    uint64_t reserved[4];
} dt_logon;

dt_logon dt_logon_default(const char *name);

/* Sleeps until one of the clients has news to read. Entries may be NULL.
 * Returns DT_TIMEOUT when the time ran out or a signal was caught, and DT_GONE when one of the
 * services has stopped. */
dt_status dt_client_wait(dt_client *const *clients, size_t count, int timeout_ms, dt_error *error);

/* For your own poll loop: a descriptor that turns readable when there is news or the service has
 * stopped. Never read or close it; read the news until DT_END, which quiets it. */
int dt_client_fd(const dt_client *client);

/* The service's clients, peers, roles and counters, as one JSON object. Free it with free(). */
dt_status dt_client_status(dt_client *client, char **json, dt_error *error);

/* Adds to a counter of this client's that `dtctl status` shows, such as "impacts outside".
 * A name has at most 63 bytes. A client has at most 64; later names count as "others". */
dt_status dt_client_count(dt_client *client, const char *name, uint64_t amount, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
