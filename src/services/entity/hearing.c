/* PDUs from the network: checking, counting and dispatching them. */
#include "services/entity/server.h"

#include "util/log.h"

static void note_underground(dt_entity_server *server, dt_vector p, dt_dis_id id,
                             dt_pdu_origin origin)
{
    dt_entity_warning warning = DT_WARNED_LOCAL_COORDINATES;
    const char *cause = "it may be sending map or local coordinates";
    if (p.x == 0 && p.y == 0 && p.z == 0) {
        warning = DT_WARNED_UNSET;
        cause = "it has probably left the position unset";
    } else if (fabs(p.x) <= 360 && fabs(p.y) <= 360) {
        warning = DT_WARNED_DEGREES;
        cause = "it is probably sending degrees of latitude and longitude";
    }
    server->counts.astray++;
    server->counts.astray_cause = cause;
    char who[DT_DIS_TEXT_BYTES], from[DT_ADDRESS_BYTES];
    if (dt_entity_first_warning(server, warning))
        dt_log(
            "%s at %s gives the position (%g, %g, %g), deep inside the Earth: %s, where DIS wants "
            "geocentric metres",
            dt_dis_id_format(who, id), dt_address_format(from, origin.address), p.x, p.y, p.z,
            cause);
}

static void note_position(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin)
{
    dt_vector position = dt_pdu_position(pdu);
    dt_dis_id id = dt_load_id(pdu.bytes + DT_AT_ID);
    if (dt_globe_is_astray(position) && dt_globe_radii_squared(position) < 1)
        note_underground(server, position, id, origin);
    else
        dt_survey_note(&server->survey, position, id);
}

static void take_state(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin)
{
    dt_hearing hearing = dt_ghosts_hear(&server->ghosts, pdu, server->now.exercise);
    server->counts.hearings[hearing]++;
    char who[DT_DIS_TEXT_BYTES], from[DT_ADDRESS_BYTES];
    if (hearing == DT_HEARD_NO_ROOM && dt_entity_first_warning(server, DT_WARNED_NO_ROOM))
        dt_log("there are %zu entities, so new ones are ignored; raise maxEntities",
               server->ghosts.count);
    if (hearing == DT_HEARD_OURS && dt_entity_first_warning(server, DT_WARNED_SAME_ID))
        dt_log("%s sends entity %s, which is one of ours; give this site a siteId and "
               "applicationId of its own",
               dt_address_format(from, origin.address),
               dt_dis_id_format(who, dt_load_id(pdu.bytes + DT_AT_ID)));
    if (server->expire_ns == DT_NEVER) {
        server->expire_ns = server->now.real_ns;
        dt_service_tick_by(server->service, server->expire_ns);
    }
}

void dt_entity_take(dt_entity_server *server, dt_pdu pdu, dt_pdu_origin origin)
{
    switch (pdu.bytes[DT_AT_TYPE]) {
    case DT_PDU_STATE:
    case DT_PDU_UPDATE:
        take_state(server, pdu, origin);
        note_position(server, pdu, origin);
        break;
    case DT_PDU_FIRE:
        dt_entity_announce(server, DT_EVENT_FIRE, pdu.bytes, pdu.size, origin);
        note_position(server, pdu, origin);
        break;
    case DT_PDU_DETONATION:
        dt_entity_announce(server, DT_EVENT_DETONATION, pdu.bytes, pdu.size, origin);
        note_position(server, pdu, origin);
        break;
    case DT_PDU_COLLISION:
        dt_entity_announce(server, DT_EVENT_COLLISION, pdu.bytes, pdu.size, origin);
        break;
    case DT_PDU_FREEZE:
    case DT_PDU_FREEZE_RELIABLY:
        dt_entity_take_order(server, pdu, true);
        break;
    case DT_PDU_RESUME:
    case DT_PDU_RESUME_RELIABLY:
        dt_entity_take_order(server, pdu, false);
        break;
    default:
        break;
    }
    dt_entity_announce_pdu(server, pdu, origin);
}

static void note_malformed(dt_entity_counts *counts, dt_address from)
{
    counts->malformed++;
    counts->last_malformed = from;
}

static void take_datagram(dt_entity_server *server, const dt_datagram *datagram)
{
    dt_entity_counts *counts = &server->counts;
    counts->datagrams++;
    if (datagram->size == 0)
        note_malformed(counts, datagram->from);
    for (dt_pdu rest = {datagram->bytes, datagram->size}, pdu; rest.size > 0;) {
        dt_pdu_verdict verdict = dt_pdu_next(&rest, &pdu);
        if (verdict == DT_PDU_OTHER_VERSION) {
            counts->other_version++;
        } else if (verdict != DT_PDU_GOOD) {
            note_malformed(counts, datagram->from);
        } else if (pdu.bytes[DT_AT_EXERCISE] != server->exercise.number) {
            counts->by_exercise[pdu.bytes[DT_AT_EXERCISE]]++;
        } else {
            counts->by_type[pdu.bytes[DT_AT_TYPE]]++;
            dt_entity_take(server, pdu, (dt_pdu_origin){datagram->from, NULL});
        }
    }
}

/* A wake-up costs many times what a PDU does. In heavy traffic, let a batch gather between two;
 * in light traffic, answer each datagram at once. */
static void pace(dt_entity_server *server, const dt_udp *ear, size_t count)
{
    const int64_t window_ns = 20 * DT_MS, longest_rest_ns = 500 * DT_US, heavy_gap_ns = 200 * DT_US;
    int64_t elapsed_ns = server->now.real_ns - server->pace.since_ns;
    server->pace.datagrams += count;
    if (elapsed_ns >= window_ns && count > 0) {
        int64_t gap_ns = elapsed_ns / (int64_t)server->pace.datagrams;
        int64_t safe = (int64_t)ear->receive_bytes / 4096; /* datagrams: a quarter of the buffer */
        server->pace.rest_ns =
            gap_ns < heavy_gap_ns ? dt_earlier(gap_ns * safe, longest_rest_ns) : 0;
        server->pace.since_ns = server->now.real_ns;
        server->pace.datagrams = 0;
    }
    dt_service_rest(server->service, count < DT_ENTITY_BATCH ? server->pace.rest_ns : 0);
}

static size_t take_batch(dt_entity_server *server, const dt_udp *ear)
{
    const dt_datagram *datagrams;
    size_t count = dt_udp_receive(ear, server->inbox, &datagrams), states = 0;
    dt_dis_id ids[DT_ENTITY_BATCH];
    for (size_t i = 0; i < count; i++)
        if (datagrams[i].size >= DT_UPDATE_BYTES)
            ids[states++] = dt_load_id(datagrams[i].bytes + DT_AT_ID);
    if (states > 1)
        dt_ghosts_prefetch(&server->ghosts, ids, states);

    for (size_t i = 0; i < count; i++)
        if (!dt_address_equal(datagrams[i].from, server->network.out.local))
            take_datagram(server, &datagrams[i]);
    return count;
}

void dt_entity_readable(void *state, int fd, int64_t now_ns)
{
    dt_entity_server *server = state;
    const dt_udp *ear = server->network.ears;
    while (ear->fd != fd)
        ear++;
    dt_entity_set_time(server, now_ns);
    /* Enough that a long query between two turns cannot make the socket fall behind. */
    for (int batches = 0; batches < 64; batches++) {
        size_t count = take_batch(server, ear);
        pace(server, ear, count);
        if (count < DT_ENTITY_BATCH)
            break;
    }
}
