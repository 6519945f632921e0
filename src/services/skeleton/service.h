/* The skeleton that every daemon shares: its command line, common settings, key, channels and loop.
 * A daemon is a dt_service_kind handed to dt_service_main.
 *
 * Two threads take turns under one lock: one sleeps on the daemon's bell and serves clients, and
 * one sleeps in poll and serves sockets and time. Every handler runs under that lock. */
#ifndef DT_SKELETON_SERVICE_H
#define DT_SKELETON_SERVICE_H

#include "services/channel/layout.h"
#include "util/config.h"
#include "util/json_writer.h"

typedef struct dt_service dt_service;

/* One client, from its log-on to its log-off or death. */
typedef struct dt_session dt_session;

typedef struct dt_request {
    dt_session *session;
    dt_channel channel;
    uint32_t type;
    dt_reader body;  /* a private copy, aligned as by malloc, and not yet checked */
    dt_buffer reply; /* over the client's mailbox; if it overflows the client gets DT_FULL */
    dt_error error;  /* goes to the client with any status but DT_OK */
    bool deferred;   /* set it to answer later, with dt_session_answer */
} dt_request;

/* Each handler is given `state` first. Any but `request` may be NULL. */
typedef struct dt_service_kind {
    const char *program; /* "terrainServ" */
    const char *summary;
    const char *heading;    /* "TSERV_CONFIG_FILE" */
    const char *hz_setting; /* "tservHz" */
    const dt_field
        *settings; /* beyond the common ones, with their defaults in place; ends in {0} */
    int32_t control_key, next_key; /* the defaults */
    size_t news_bytes;             /* of each client's ring; a power of two */
    size_t session_bytes;          /* of dt_session_data */
    void *state;

    /* For defaults and `parse` functions that need the file's path or line. */
    void (*before_reading)(void *state, const dt_config *config);

    /* Adds the faults that the table cannot express. `thorough` is for --check, which should look
     * into the files that the settings name as well. */
    void (*check)(void *state, dt_config *config, bool thorough);

    /* The key is ours, and no client is served yet. `stop` is called even if this fails, and
     * otherwise after the last `logged_off`. */
    dt_status (*start)(void *state, dt_service *service, dt_error *error);
    void (*stop)(void *state);

    dt_status (*request)(void *state, dt_request *request);
    void (*logged_off)(void *state, dt_session *session);

    /* The client has caught up since a dt_session_post failed. */
    void (*caught_up)(void *state, dt_session *session);

    /* A descriptor of dt_service_watch may be readable. Take a bounded batch, without blocking. */
    void (*readable)(void *state, int fd, int64_t now_ns);

    /* Returns when it next wants to be called, or DT_NEVER. It is first called at the start. */
    int64_t (*tick)(void *state, int64_t now_ns);

    /* Adds members to the status object, after "service", "pid", "key", "requests", "clients". */
    void (*status)(void *state, dt_json_writer *json);
} dt_service_kind;

/* Parses the command line, runs until SIGINT or SIGTERM, and returns the exit status. */
int dt_service_main(const dt_service_kind *kind, int argc, char **argv);

/* The period of tservHz or its kin. */
int64_t dt_service_period_ns(const dt_service *service);

const char *dt_service_config_path(const dt_service *service);

/* For `start`: has `readable` called for a descriptor. There may be 64. */
dt_status dt_service_watch(dt_service *service, int fd, dt_error *error);

/* For `start`: makes the one zeroed segment that clients attach read-only, aligned to 64 bytes. */
dt_status dt_service_share(dt_service *service, size_t bytes, void **memory, dt_error *error);

/* Has `tick` called no later than this. */
void dt_service_tick_by(dt_service *service, int64_t deadline_ns);

/* For `readable`: leaves the sockets alone this long, so that a flood is taken in batches and not
 * with a wake-up for each datagram. Clients are served meanwhile. */
void dt_service_rest(dt_service *service, int64_t duration_ns);

/* For `for (dt_session *s = NULL; (s = dt_service_next_session(service, s));)`. */
dt_session *dt_service_next_session(dt_service *service, dt_session *after);

/* The daemon's own bytes for this client, zeroed at the log-on. */
void *dt_session_data(dt_session *session);

const char *dt_session_name(const dt_session *session);

/* Puts news in the client's ring, and wakes it. False if there is no room. */
bool dt_session_post(dt_session *session, uint32_t type, const void *news, size_t size);

/* The largest news that would fit now: to keep room for what matters most. */
size_t dt_session_room(const dt_session *session);

/* Answers a deferred request. */
void dt_session_answer(dt_session *session, dt_channel channel, dt_status status, const void *reply,
                       size_t size, const dt_error *error);

#endif
