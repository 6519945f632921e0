/* entityServ's state, and its handlers. main.c has its settings, its start and its stop. */
#ifndef DT_ENTITY_SERVER_H
#define DT_ENTITY_SERVER_H

#include "services/entity/network.h"
#include "services/entity/owners.h"
#include "services/entity/survey.h"
#include "services/skeleton/service.h"

#define DT_ENTITY_BATCH 64 /* datagrams */
#define DT_ENTITY_NEWS_BYTES ((size_t)4 << 20)

/* A session's data. */
typedef struct dt_subscriber {
    uint32_t kinds;
    uint64_t dropped; /* and not yet told */
} dt_subscriber;

/* Where a PDU came from. */
typedef struct dt_pdu_origin {
    dt_address address;
    const dt_session *writer; /* NULL: the network */
} dt_pdu_origin;

typedef struct dt_entity_counts {
    uint64_t datagrams, malformed, other_version, astray;
    uint64_t by_type[256];     /* in our exercise */
    uint64_t by_exercise[256]; /* in the others */
    uint64_t hearings[DT_HEARINGS];
    uint64_t sent, not_sent, events_dropped;
    dt_address last_malformed;
    const char *astray_cause; /* the latest */
} dt_entity_counts;

/* The warnings that are given only once. */
typedef enum dt_entity_warning {
    DT_WARNED_DEGREES = 1,
    DT_WARNED_UNSET = 2,
    DT_WARNED_LOCAL_COORDINATES = 4,
    DT_WARNED_NO_ROOM = 8,
    DT_WARNED_SAME_ID = 16,
    DT_WARNED_NOT_SENT = 32
} dt_entity_warning;

typedef struct dt_entity_server {
    dt_service *service;
    dt_entity_board *board;
    dt_exercise exercise;
    dt_entity_moment now; /* of the handler that is running */

    dt_dis_network network;
    dt_udp_inbox *inbox;
    struct {
        int64_t since_ns, rest_ns;
        uint64_t datagrams;
    } pace;

    dt_ghosts ghosts;
    dt_owners owners;
    int64_t expire_ns;
    uint16_t last_event;
    struct {
        int64_t at_ns; /* DT_NEVER: there is none */
        bool freeze;
    } order; /* a freeze or resume that is for later */

    uint32_t subscribed; /* the kinds of event that anyone wants */
    dt_news news;

    dt_survey survey;
    dt_entity_counts counts;
    uint32_t warned; /* of dt_entity_warning */
} dt_entity_server;

static inline void dt_entity_set_time(dt_entity_server *server, int64_t now_ns)
{
    server->now = (dt_entity_moment){dt_board_time(server->board, now_ns), now_ns};
}

/* ---- server.c ---- */

/* Runs it, as dt_service_main does. */
int dt_entity_main(int argc, char **argv);

static inline bool dt_entity_first_warning(dt_entity_server *server, dt_entity_warning warning)
{
    bool first = !(server->warned & warning);
    server->warned |= warning;
    return first;
}

/* ---- hearing.c ---- */

void dt_entity_readable(void *state, int fd, int64_t now_ns);

/* Acts on a good PDU of our exercise. */
void dt_entity_take(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin);

/* ---- sending.c ---- */

/* Fills in a PDU's exercise and timestamp, and sends it. */
dt_status dt_entity_send(dt_entity_server *server, uint8_t *pdu, size_t size, dt_error *error);

/* dt_owners's `send`. */
bool dt_entity_send_state(void *state, uint8_t *pdu, size_t size);

/* ---- freeze.c ---- */

/* Takes a good Stop/Freeze or Start/Resume PDU, which may be for another site or for later. */
void dt_entity_take_order(dt_entity_server *server, dt_pdu pdu, bool freeze);

/* Freezes or resumes, if an order's time has come. */
void dt_entity_obey(dt_entity_server *server);

/* ---- requests.c ---- */

dt_status dt_entity_request(void *state, dt_request *request);
void dt_entity_logged_off(void *state, dt_session *session);

/* ---- news.c ---- */

void dt_entity_announce(dt_entity_server *server, dt_event_kind kind, const void *body, size_t size,
                        dt_pdu_origin origin);

/* To those who asked for PDUs as they are. */
void dt_entity_announce_pdu(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin);

/* dt_ghosts's `notice`. */
void dt_entity_notice(void *state, dt_event_kind came_or_went, const dt_presence *entity);

/* Tells readers who have caught up what they lost. Returns when to try the rest again. */
int64_t dt_entity_tell_losses(dt_entity_server *server);

/* ---- status.c ---- */

void dt_entity_status(void *state, dt_json_writer *json);

#endif
