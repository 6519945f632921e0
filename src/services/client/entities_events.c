/* The Entity Service's client interface: events. */
#include "services/client/entities.h"

dt_status dt_entities_subscribe(dt_entities *entities, uint32_t kinds, dt_error *error)
{
    uint8_t body[4];
    dt_store_be32(body, kinds);
    return dt_connection_call(entities->client, DT_CONTROL, DT_ASK_EVENTS, body, sizeof body, NULL,
                              error);
}

/* Converts both in place, and returns whether the position is astray. */
static bool localise(const dt_frame *frame, dt_vector *position, dt_vector *velocity)
{
    bool astray = dt_globe_is_astray(*position);
    dt_axes axes = dt_frame_axes(frame, *position);
    *position = dt_frame_position_from_dis(frame, *position);
    *velocity = dt_resolve(&axes, *velocity);
    return astray;
}

static void read_collision(const dt_entities *entities, dt_pdu pdu, dt_collision *collision)
{
    const dt_frame *frame = entities->frame;
    dt_vector near = entities->news.head.near;
    if (dt_length(near) == 0)
        near = frame->centre;
    dt_pdu_get_collision(pdu, collision);
    localise(frame, &near, &collision->velocity);
    collision->contact = dt_frame_swap_body_axes(frame, collision->contact);
}

static void read_body(dt_entities *entities, dt_pdu body, dt_event *event)
{
    const dt_frame *frame = entities->frame;
    const dt_news_head *head = &entities->news.head;
    dt_detonation *detonation = &event->detonation;
    switch (event->kind) {
    case DT_EVENT_FIRE:
        dt_pdu_get_fire(body, &event->fire);
        event->fire.astray = localise(frame, &event->fire.position, &event->fire.velocity);
        break;
    case DT_EVENT_DETONATION:
        dt_pdu_get_detonation(body, detonation, entities->event_parts);
        detonation->astray = localise(frame, &detonation->position, &detonation->velocity);
        detonation->on_target = dt_frame_swap_body_axes(frame, detonation->on_target);
        break;
    case DT_EVENT_COLLISION:
        read_collision(entities, body, &event->collision);
        break;
    case DT_EVENT_CAME:
    case DT_EVENT_WENT:
        memcpy(&event->presence, body.bytes, sizeof event->presence);
        break;
    case DT_EVENT_PDU:
    case DT_EVENT_OTHER_PDU:
        event->pdu = (dt_raw_pdu){body.bytes, body.size, head->sender_address, head->sender_port};
        break;
    case DT_EVENT_DROPPED:
        memcpy(&event->dropped, body.bytes, sizeof event->dropped);
        break;
    case DT_EVENT_FREEZE:
    case DT_EVENT_RESUME:
        break;
    }
}

dt_status dt_entities_event(dt_entities *entities, dt_event *event, dt_error *error)
{
    dt_news *news = &entities->news;
    uint32_t kind;
    size_t size = sizeof *news;
    DT_TRY(dt_connection_news(entities->client, &kind, news, &size, error));
    if (size < sizeof news->head)
        return dt_fail(error, DT_DAMAGED, "the entity service's news is damaged; log on again");
    *event = (dt_event){.kind = kind, .seconds = news->head.seconds, .own = news->head.own};
    read_body(entities, (dt_pdu){news->body, size - sizeof news->head}, event);
    return DT_OK;
}
