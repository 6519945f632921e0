/* Events, on their way into the clients' rings. */
#include "services/entity/server.h"

#define RETRY_NS (50 * DT_MS)

/* The room that an event must leave in a ring for those that matter more. */
static size_t reserve_behind(dt_event_kind kind)
{
    switch (kind) {
    case DT_EVENT_DETONATION:
    case DT_EVENT_FREEZE:
    case DT_EVENT_RESUME:
        return 0;
    case DT_EVENT_FIRE:
    case DT_EVENT_COLLISION:
        return DT_ENTITY_NEWS_BYTES / 4;
    default:
        return DT_ENTITY_NEWS_BYTES / 2;
    }
}

typedef struct loss_news {
    dt_news_head head;
    uint64_t dropped;
} loss_news;

static void tell_loss(const dt_entity_server *server, dt_session *session)
{
    dt_subscriber *subscriber = dt_session_data(session);
    loss_news news = {{.seconds = server->now.exercise.seconds}, subscriber->dropped};
    if (news.dropped > 0 && dt_session_post(session, DT_EVENT_DROPPED, &news, sizeof news))
        subscriber->dropped = 0;
}

static void post(dt_entity_server *server, dt_session *session, dt_event_kind kind, size_t size)
{
    if (dt_session_room(session) >= reserve_behind(kind) + size + 2 * sizeof(loss_news)) {
        tell_loss(server, session);
        if (dt_session_post(session, kind, &server->news, size))
            return;
    }
    dt_subscriber *subscriber = dt_session_data(session);
    subscriber->dropped++;
    server->counts.events_dropped++;
    dt_service_tick_by(server->service, server->now.real_ns + RETRY_NS);
}

static dt_vector where_issuer_is(dt_entity_server *server, const uint8_t *collision)
{
    const dt_ghost *ghost = dt_ghosts_find(&server->ghosts, dt_load_id(collision + DT_AT_ID));
    return ghost ? dt_load_position(ghost->pdu + DT_AT_POSITION) : (dt_vector){0};
}

void dt_entity_announce(dt_entity_server *server, dt_event_kind kind, const void *body, size_t size,
                        dt_pdu_origin origin)
{
    if (!(server->subscribed & kind))
        return;
    dt_news *news = &server->news;
    news->head = (dt_news_head){.seconds = server->now.exercise.seconds,
                                .sender_address = origin.address.host,
                                .sender_port = origin.address.port};
    if (size > 0)
        memcpy(news->body, body, size);
    if (kind == DT_EVENT_COLLISION)
        news->head.near = where_issuer_is(server, news->body);

    for (dt_session *s = NULL; (s = dt_service_next_session(server->service, s));) {
        const dt_subscriber *subscriber = dt_session_data(s);
        news->head.own = s == origin.writer;
        if (subscriber->kinds & kind)
            post(server, s, kind, sizeof news->head + size);
    }
}

void dt_entity_notice(void *state, dt_event_kind came_or_went, const dt_presence *entity)
{
    dt_entity_announce(state, came_or_went, entity, sizeof *entity, (dt_pdu_origin){0});
}

int64_t dt_entity_tell_losses(dt_entity_server *server)
{
    int64_t again_ns = DT_NEVER;
    for (dt_session *s = NULL; (s = dt_service_next_session(server->service, s));) {
        const dt_subscriber *subscriber = dt_session_data(s);
        if (dt_session_room(s) > DT_ENTITY_NEWS_BYTES / 4 * 3)
            tell_loss(server, s);
        if (subscriber->dropped > 0)
            again_ns = server->now.real_ns + RETRY_NS;
    }
    return again_ns;
}

void dt_entity_announce_pdu(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin)
{
    if (server->subscribed & (DT_EVENT_PDU | DT_EVENT_OTHER_PDU))
        dt_entity_announce(
            server, dt_pdu_type_is_read(pdu.bytes[DT_AT_TYPE]) ? DT_EVENT_PDU : DT_EVENT_OTHER_PDU,
            pdu.bytes, pdu.size, origin);
}
