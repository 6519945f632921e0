/* Orders to freeze the exercise and to resume it. */
#include "services/entity/server.h"

#include "util/log.h"

void dt_entity_obey(dt_entity_server *server)
{
    int64_t now_ns = server->now.real_ns, clock = server->board->clock;
    if (now_ns < server->order.at_ns)
        return;
    server->order.at_ns = DT_NEVER;
    if (server->order.freeze == server->now.exercise.frozen)
        return;
    /* The clock is read anew, so that no client has seen a later time than the one that stands. */
    now_ns = dt_clock_ns();
    server->board->clock = server->order.freeze ? ~(now_ns - clock) : now_ns - ~clock;
    dt_entity_set_time(server, now_ns);
    dt_log(server->order.freeze ? "the exercise is frozen" : "the exercise has resumed");
    dt_entity_announce(server, server->order.freeze ? DT_EVENT_FREEZE : DT_EVENT_RESUME, NULL, 0,
                       (dt_pdu_origin){0});
    dt_owners_resend(&server->owners);
    dt_service_tick_by(server->service, now_ns);
}

static bool includes(uint16_t addressed, uint16_t ours)
{
    return addressed == ours || addressed == 0 || addressed == UINT16_MAX;
}

/* An order names the real time at which it takes effect. Many senders put in 0, or a clock of their
 * own, so one that is not for the next few minutes is for now. */
static int64_t delay_of_order(dt_pdu pdu)
{
    double hours =
        dt_load_be32(pdu.bytes + DT_AT_WHEN) + 0x1p-32 * dt_load_be32(pdu.bytes + DT_AT_WHEN + 4);
    double delay_ns = hours * 3600e9 - (double)dt_clock_wall_ns();
    return delay_ns > 0 && delay_ns < 600e9 ? (int64_t)delay_ns : 0;
}

void dt_entity_take_order(dt_entity_server *server, dt_pdu pdu, bool freeze)
{
    dt_dis_id to = dt_load_id(pdu.bytes + DT_AT_RECEIVER);
    if (!includes(to.site, server->exercise.site) ||
        !includes(to.application, server->exercise.application) || !includes(to.number, 0))
        return;
    server->order.at_ns = server->now.real_ns + delay_of_order(pdu);
    server->order.freeze = freeze;
    dt_entity_obey(server);
    dt_service_tick_by(server->service, server->order.at_ns);
}
