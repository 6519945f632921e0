/* A datagram, from its sender's address to the handlers of its messages. */
#include "services/replica/internal.h"

#include "util/hash.h"

#include <stdlib.h>

/* Answers may overdraw the budget by this long. The silence that repays it must be shorter than
 * what an asker bears, which is PACED_SILENCE_NS in repair.c. */
#define CREDIT_SECONDS 0.25

/* One PDU being read. Its items are staged as they come, and settled together. */
typedef struct reception {
    dt_replica *replica;
    dt_peer *peer;
    const dt_wire_header *header;
    bool for_walk;
    bool has_roles;
    size_t answers; /* given so far */
    dt_packer reply;
} reception;

static void settle(reception *pdu)
{
    dt_replica *replica = pdu->replica;
    pdu->peer->worth_a_walk |= replica->ledger.missed_step;
    dt_error error;
    dt_origin origin = {.peer = pdu->peer, .is_repair = pdu->header->is_reply};
    if (dt_replica_settle(replica, origin, &error) != DT_OK) {
        dt_repair_diverge(replica, &error);
        pdu->for_walk = false;
    }
}

static bool hear_item(reception *pdu, dt_reader item)
{
    dt_reader start = item;
    dt_head head = dt_head_get(&start);
    if (head.kind == DT_ITEM_REQUEST) {
        settle(pdu);
        return dt_forward_hear_request(pdu->replica, pdu->peer, pdu->header->echo, item);
    }
    if (dt_ledger_stage(&pdu->replica->ledger, item, NULL) != DT_OK)
        return false;
    pdu->has_roles |= head.kind == DT_ITEM_ROLE;
    if (pdu->for_walk)
        dt_repair_hear_item(pdu->replica, dt_head_key(&head));
    return true;
}

static bool hear_part(reception *pdu, dt_reader body)
{
    dt_item_part part;
    bool is_new;
    dt_assembly *assembly = NULL;
    if (!dt_part_get(body, &part) ||
        !(assembly = dt_assemblies_add(&pdu->replica->assemblies, &part, &is_new)))
        return false;
    if (pdu->for_walk)
        dt_repair_hear_part(pdu->replica, &part, assembly, is_new);
    if (assembly->missing > 0)
        return true;

    dt_reader item = dt_reader_over(assembly->bytes, assembly->item_bytes);
    bool sound = dt_hash_bytes(0, item.at, item.left) == assembly->hash && hear_item(pdu, item);
    if (sound)
        settle(pdu);
    else
        dt_ledger_roll_back(&pdu->replica->ledger);
    free(assembly);
    return sound;
}

/* What a question can draw is bounded for each PDU and for each second. The asker asks again. */
static bool may_answer(reception *pdu)
{
    settle(pdu);
    dt_budget *budget = &pdu->replica->repair.giving;
    double credit = pdu->replica->options.repair_bytes_per_second * CREDIT_SECONDS;
    return pdu->answers++ < DT_BURST && dt_budget_wait_ns(budget, pdu->replica) == 0 &&
           (double)(pdu->reply.sent_bytes + pdu->reply.size) < budget->bytes + credit;
}

/* False for a message that is not well formed. Types that are not known are passed over. */
static bool hear_message(reception *pdu, dt_message_type type, dt_reader body)
{
    dt_replica *replica = pdu->replica;
    switch (type) {
    case DT_SAY_SUMMARY:
        return dt_peer_hear_summary(replica, pdu->peer, body);
    case DT_SAY_ITEM:
        return hear_item(pdu, body);
    case DT_SAY_PART:
        return hear_part(pdu, body);
    case DT_SAY_ASK:
        return !may_answer(pdu) || dt_answer_ask(replica, body, &pdu->reply);
    case DT_SAY_WANT:
        return !may_answer(pdu) || dt_answer_want(replica, body, &pdu->reply);
    case DT_SAY_BRANCH:
        return !pdu->for_walk || dt_repair_hear_branch(replica, body);
    case DT_SAY_LEAVES:
        return !pdu->for_walk || dt_repair_hear_leaves(replica, body);
    case DT_SAY_ABSENT:
        return !pdu->for_walk || dt_repair_hear_absent(replica, body);
    case DT_SAY_ANSWER:
        settle(pdu);
        return dt_forward_hear_answer(replica, pdu->peer, body);
    }
    return true;
}

static void hear_messages(reception *pdu, dt_reader messages)
{
    dt_replica *replica = pdu->replica;
    dt_packer_begin(&pdu->reply, replica, &pdu->peer->address, 1);
    pdu->reply.header.is_reply = true;
    pdu->reply.header.echo = pdu->header->timestamp;

    bool sound = true;
    dt_message_type type;
    for (dt_reader body; sound && dt_message_next(&messages, &type, &body);)
        sound = hear_message(pdu, type, body);
    if (sound) {
        settle(pdu);
        dt_packer_flush(&pdu->reply);
    } else {
        dt_ledger_roll_back(&replica->ledger);
        replica->repair.flawed |= pdu->for_walk;
        replica->traffic.damaged++;
    }
    replica->repair.giving.bytes -= (double)pdu->reply.sent_bytes;
}

void dt_replica_receive(dt_replica *replica, dt_moment now, dt_address from,
                        const uint8_t *datagram, size_t size)
{
    replica->now = now;
    replica->traffic.pdus_heard++;
    replica->traffic.bytes_heard += size;
    if (!dt_address_is_linked(replica, from)) {
        replica->traffic.from_strangers++;
        return;
    }
    dt_wire_header header;
    dt_reader messages = {0};
    if (!dt_wire_open(datagram, size, &header, &messages)) {
        replica->traffic.damaged++;
        return;
    }
    dt_peer *peer = dt_peer_meet(replica, from);
    replica->traffic.from_strangers += !peer;
    if (!peer || !dt_peer_admit(replica, peer, &header, messages))
        return;

    reception pdu = {.replica = replica, .peer = peer, .header = &header};
    pdu.for_walk = dt_repair_take_reply(replica, peer, &header, size);
    hear_messages(&pdu, messages);
    if (pdu.has_roles)
        dt_roles_review(replica);
    dt_repair_advance(replica);
}
