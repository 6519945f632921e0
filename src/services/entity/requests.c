/* What clients ask of entityServ. */
#include "services/entity/server.h"

static void gather_subscriptions(dt_entity_server *server)
{
    server->subscribed = 0;
    for (dt_session *s = NULL; (s = dt_service_next_session(server->service, s));)
        server->subscribed |= ((const dt_subscriber *)dt_session_data(s))->kinds;
}

static dt_status subscribe(dt_entity_server *server, dt_request *request)
{
    dt_subscriber *subscriber = dt_session_data(request->session);
    subscriber->kinds = dt_get_u32(&request->body);
    gather_subscriptions(server);
    return DT_OK;
}

static dt_status answer(dt_entity_server *server, dt_request *request)
{
    dt_entity_question question;
    if (request->body.left != sizeof question)
        return dt_fail(&request->error, DT_INVALID, "the query is malformed");
    memcpy(&question, request->body.at, sizeof question);
    dt_ghosts_answer(&server->ghosts, &question, server->now.exercise.seconds, &request->reply);
    return DT_OK;
}

static dt_status refuse_numbers(dt_request *request)
{
    return dt_fail(&request->error, DT_INVALID,
                   "the PDU is too short for its type, or a position, velocity or angle in it is "
                   "not finite or is absurdly large");
}

static dt_status write_states(dt_entity_server *server, dt_request *request)
{
    dt_service_tick_by(server->service,
                       server->now.real_ns + dt_service_period_ns(server->service));
    for (dt_pdu rest = {request->body.at, request->body.left}, pdu; rest.size > 0;) {
        uint8_t copy[DT_PDU_MAX_BYTES];
        if (dt_pdu_next(&rest, &pdu) != DT_PDU_GOOD || pdu.bytes[DT_AT_TYPE] != DT_PDU_STATE ||
            pdu.size > sizeof copy)
            return refuse_numbers(request);
        memcpy(copy, pdu.bytes, pdu.size);
        DT_TRY(dt_owners_write(&server->owners, request->session, copy, pdu.size, server->now,
                               &request->error));
        dt_put(&request->reply, copy + DT_AT_ID, sizeof(dt_dis_id));
    }
    return DT_OK;
}

static void give_event_id(dt_entity_server *server, uint8_t *pdu)
{
    bool has_one = pdu[DT_AT_TYPE] == DT_PDU_FIRE || pdu[DT_AT_TYPE] == DT_PDU_DETONATION;
    if (!has_one || dt_dis_id_key(dt_load_id(pdu + DT_AT_EVENT)) != 0)
        return;
    server->last_event = server->last_event % (UINT16_MAX - 1) + 1;
    dt_store_id(pdu + DT_AT_EVENT, (dt_dis_id){server->exercise.site, server->exercise.application,
                                               server->last_event});
}

static dt_status send_pdu(dt_entity_server *server, dt_request *request)
{
    uint8_t bytes[DT_PDU_MAX_BYTES];
    dt_pdu rest = {bytes, request->body.left}, pdu;
    if (rest.size < DT_HEADER_BYTES || rest.size > sizeof bytes)
        return dt_fail(&request->error, DT_INVALID, "a PDU has %d to %d bytes, not %zu",
                       DT_HEADER_BYTES, DT_PDU_MAX_BYTES, rest.size);
    memcpy(bytes, request->body.at, rest.size);
    bytes[DT_AT_VERSION] = server->exercise.dis_version;
    dt_store_be16(bytes + DT_AT_LENGTH, (uint16_t)rest.size);
    if (dt_pdu_next(&rest, &pdu) != DT_PDU_GOOD)
        return refuse_numbers(request);

    give_event_id(server, bytes);
    DT_TRY(dt_entity_send(server, bytes, pdu.size, &request->error));
    dt_entity_take(server, pdu, (dt_pdu_origin){server->network.out.local, request->session});
    dt_put(&request->reply, bytes, pdu.size);
    return DT_OK;
}

dt_status dt_entity_request(void *state, dt_request *request)
{
    dt_entity_server *server = state;
    dt_entity_set_time(server, dt_clock_ns());
    switch (request->type) {
    case DT_ASK_EVENTS:
        return subscribe(server, request);
    case DT_ASK_ENTITIES:
        return answer(server, request);
    case DT_ASK_WRITE_STATES:
        return write_states(server, request);
    case DT_ASK_SEND:
        return send_pdu(server, request);
    default:
        return dt_fail(&request->error, DT_INVALID, "entityServ has no request of type %u",
                       (unsigned)request->type);
    }
}

void dt_entity_logged_off(void *state, dt_session *session)
{
    dt_entity_server *server = state;
    dt_entity_set_time(server, dt_clock_ns());
    gather_subscriptions(server);
    dt_owners_release(&server->owners, session);
    dt_service_tick_by(server->service, server->now.real_ns);
}
