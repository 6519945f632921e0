/* PDUs, on their way to the network. */
#include "services/entity/server.h"

#include "util/log.h"

dt_status dt_entity_send(dt_entity_server *server, uint8_t *pdu, size_t size, dt_error *error)
{
    pdu[DT_AT_EXERCISE] = server->exercise.number;
    dt_store_be32(pdu + DT_AT_STAMP, dt_timestamp(server->now.real_ns));
    dt_status status = dt_udp_send_by(&server->network.out, server->network.to, pdu, size,
                                      server->now.real_ns + 50 * DT_MS, error);
    server->counts.sent += status == DT_OK;
    server->counts.not_sent += status != DT_OK;
    return status;
}

bool dt_entity_send_state(void *state, uint8_t *pdu, size_t size)
{
    dt_entity_server *server = state;
    dt_error error;
    bool sent = dt_entity_send(server, pdu, size, &error) == DT_OK;
    if (sent)
        dt_entity_announce_pdu(server, (dt_pdu){pdu, size},
                               (dt_pdu_origin){server->network.out.local, NULL});
    else if (dt_entity_first_warning(server, DT_WARNED_NOT_SENT))
        dt_log("%s", error.message);
    return sent;
}
