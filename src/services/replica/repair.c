/* The asking side of a walk: down one peer's store to the items that differ, pulling those.
 * Loss, a partition, a restart and a late join are all mended here. A walk that ends without a flaw
 * proves that this site holds all that the peer held when it began. */
#include "services/replica/internal.h"

#define MAX_TRIES 40
#define DIVERGED_PAUSE_NS (5 * DT_SECOND)

/* How long a walk outlasts silence, round trips aside. A peer that has answered it once may only be
 * keeping to its pace. */
#define FIRST_SILENCE_NS (200 * DT_MS)
#define PACED_SILENCE_NS (800 * DT_MS)

/* Between these round trips a walk is held back by waiting, and asks more at once. A nearer peer
 * keeps it busy with one burst; and with a farther one, its own answers may be what is queueing. */
#define NEAR_NS (10 * DT_MS)
#define CLOGGED_NS (300 * DT_MS)

/* The window narrows once a quarter of the questions go unanswered, which chance seldom does. */
#define NARROWING 3

/* A budget saves up this long. */
#define BUDGET_SECONDS 0.02

int64_t dt_budget_wait_ns(dt_budget *budget, const dt_replica *replica)
{
    double rate = replica->options.repair_bytes_per_second;
    budget->bytes += rate * (double)(replica->now.steady_ns - budget->topped_up_ns) / 1e9;
    budget->topped_up_ns = replica->now.steady_ns;
    if (budget->bytes > rate * BUDGET_SECONDS)
        budget->bytes = rate * BUDGET_SECONDS;
    return budget->bytes > 0 ? 0 : 1 + (int64_t)(-budget->bytes / rate * 1e9);
}

/* Last in, first out: going deep first keeps the list short. */
static void add_task(dt_repair *repair, dt_task task)
{
    dt_task *grown = dt_array_grow(repair->waiting, &repair->waiting_capacity,
                                   repair->waiting_count + 1, sizeof task);
    if (!grown) {
        repair->flawed = true;
        return;
    }
    repair->waiting = grown;
    repair->waiting[repair->waiting_count++] = task;
}

static void widen(dt_peer *peer, int by)
{
    int most = DT_WIDEST_WINDOW - DT_BURST, wanted = peer->widening + by;
    peer->widening = wanted < 0 ? 0 : wanted > most ? most : wanted;
}

/* Takes the question that a reply answers out of the air. False if it is not there. */
static bool land(dt_repair *repair, dt_task *answered)
{
    for (dt_task *task = repair->flying; task < repair->flying + repair->flying_count; task++) {
        if (task->prefix.key == answered->prefix.key && task->is_want == answered->is_want &&
            task->prefix.digits == answered->prefix.digits && task->part == answered->part) {
            *answered = *task;
            *task = repair->flying[--repair->flying_count];
            int64_t trip_ns = repair->peer->round_trip_ns;
            widen(repair->peer, trip_ns > NEAR_NS && trip_ns < CLOGGED_NS ? 1 : -1);
            return true;
        }
    }
    return false;
}

static dt_task want(uint64_t key, size_t part)
{
    return (dt_task){.prefix = {key, DT_KEY_DIGITS}, .is_want = true, .part = (uint16_t)part};
}

bool dt_repair_hear_branch(dt_replica *replica, dt_reader body)
{
    dt_task ask = {.prefix = dt_prefix_get(&body)};
    if (body.failed || body.left != 16 * sizeof(uint64_t))
        return false;
    if (!land(&replica->repair, &ask))
        return true;
    /* Each walk starts elsewhere, so that walks which are cut short starve no part of the tree. */
    for (unsigned i = 0; i < 16; i++) {
        unsigned digit = (i + replica->repair.walks) % 16;
        dt_prefix child = dt_prefix_child(ask.prefix, digit);
        uint64_t sum = dt_load_be64(body.at + digit * sizeof sum);
        if (sum != 0 && sum != dt_store_tally(&replica->ledger.store, child).sum)
            add_task(&replica->repair, (dt_task){.prefix = child});
    }
    return true;
}

bool dt_repair_hear_leaves(dt_replica *replica, dt_reader body)
{
    dt_task ask = {.prefix = dt_prefix_get(&body)};
    if (body.failed || !land(&replica->repair, &ask))
        return !body.failed;
    while (body.left > 0) {
        uint64_t key = dt_get_u64(&body), print = dt_get_u64(&body), version = dt_get_varint(&body);
        const dt_item *ours = dt_store_find(&replica->ledger.store, key);
        if (ours ? ours->print != print && dt_item_open(ours, NULL).version <= version
                 : !replica->repair.making_room)
            add_task(&replica->repair, want(key, 0));
    }
    return !body.failed;
}

bool dt_repair_hear_absent(dt_replica *replica, dt_reader body)
{
    uint64_t key = dt_get_u64(&body);
    dt_task task = want(key, dt_get_u16(&body));
    if (!dt_reader_done(&body))
        return false;
    replica->repair.flawed |= land(&replica->repair, &task);
    return true;
}

void dt_repair_hear_item(dt_replica *replica, uint64_t key)
{
    dt_task task = want(key, 0);
    land(&replica->repair, &task);
}

void dt_repair_hear_part(dt_replica *replica, const dt_item_part *part, const dt_assembly *assembly,
                         bool is_new)
{
    dt_repair *repair = &replica->repair;
    if (part->index == 0 && dt_is_answered_whole(replica, part->bytes))
        return; /* the want stands until the item is complete */
    dt_task task = want(part->key, part->index);
    if (!land(repair, &task))
        return;
    if (part->index > 0) {
        /* Its item has changed at the peer, or its earlier parts have been dropped here. */
        repair->flawed |= task.hash != part->hash || is_new;
        return;
    }
    for (size_t index = dt_part_count(part->item_bytes) - 1; index > 0; index--) {
        task = want(part->key, index);
        task.hash = part->hash;
        if (!dt_assembly_has(assembly, index))
            add_task(repair, task);
    }
}

bool dt_repair_take_reply(dt_replica *replica, dt_peer *peer, const dt_wire_header *header,
                          size_t size)
{
    if (!header->is_reply)
        return false;
    dt_repair *repair = &replica->repair;
    int64_t now_ns = replica->now.steady_ns, age_ns = dt_timestamp_age_ns(header->echo, now_ns);
    if (age_ns < DT_SILENCE_NS)
        peer->round_trip_ns =
            peer->round_trip_ns ? (7 * peer->round_trip_ns + age_ns) / 8 + 1 : age_ns + 1;
    repair->taking.bytes -= (double)size;

    /* A late reply to an earlier walk may be out of date. */
    if (peer != repair->peer ||
        age_ns > dt_timestamp_age_ns(dt_timestamp(repair->began_ns), now_ns))
        return false;
    repair->answered_ns = now_ns;
    return true;
}

void dt_repair_abandon(dt_replica *replica)
{
    replica->repair.peer = NULL;
    replica->repair.waiting_count = replica->repair.flying_count = 0;
}

void dt_repair_diverge(dt_replica *replica, const dt_error *why)
{
    dt_repair *repair = &replica->repair;
    if (!repair->divergence.message[0])
        dt_replica_note(replica, "warning: this site has diverged from its peers: %s",
                        why->message);
    repair->divergence = *why;
    repair->next_walk_ns = replica->now.steady_ns + DIVERGED_PAUSE_NS;
    dt_repair_abandon(replica);
}

/* A site that has diverged walks even an equal store: ending without a flaw is how it recovers.
 * Before each try it makes what room it can. */
static dt_peer *choose_peer(dt_replica *replica)
{
    dt_repair *repair = &replica->repair;
    if (dt_forward_needs_walk(replica))
        return dt_upstream(replica);
    for (size_t i = 0; i < replica->peer_count; i++) {
        dt_peer *peer = replica->peers[repair->turn++ % replica->peer_count];
        bool differs = peer->worth_a_walk &&
                       (!peer->has_summary || peer->tally.sum != dt_replica_tally(replica).sum);
        peer->worth_a_walk = false;
        if ((differs || repair->divergence.message[0]) && dt_peer_is_live(replica, peer) &&
            dt_epoch_compare(peer->epoch, replica->journal.epoch) == 0)
            return peer;
    }
    return NULL;
}

static void begin_walk(dt_replica *replica)
{
    dt_repair *repair = &replica->repair;
    if (replica->now.steady_ns < repair->next_walk_ns) {
        dt_replica_wake_by(replica, repair->next_walk_ns);
        return;
    }
    repair->peer = choose_peer(replica);
    if (!repair->peer)
        return;
    repair->walks++;
    repair->making_room = repair->divergence.message[0] && !repair->making_room;
    repair->flawed = repair->making_room;
    repair->began_ns = repair->answered_ns = replica->now.steady_ns;
    repair->peers_sum = repair->peer->has_summary ? repair->peer->tally.sum : 0;
    repair->items_before = replica->traffic.items_repaired;
    add_task(repair, (dt_task){.prefix = DT_EVERY_KEY});
}

static void end_walk(dt_replica *replica)
{
    dt_repair *repair = &replica->repair;
    if (!repair->flawed) {
        repair->peer->exhausted_sum = repair->peers_sum;
        if (repair->divergence.message[0])
            dt_replica_note(replica, "this site takes its peers' changes again");
        repair->divergence.message[0] = '\0';
        if (repair->peer == dt_upstream(replica))
            dt_forward_walked(replica);
    }
    /* While changes are in the air stores always differ, and walks find nothing: pace those. */
    if (replica->traffic.items_repaired == repair->items_before)
        repair->next_walk_ns =
            replica->now.steady_ns + dt_earlier(replica->options.period_ns, 100 * DT_MS);
    dt_repair_abandon(replica);
}

static void ask(dt_replica *replica, dt_task *task, dt_packer *packer)
{
    uint8_t bytes[16];
    dt_buffer body = dt_buffer_over(bytes, sizeof bytes);
    if (task->is_want) {
        dt_put_u64(&body, task->prefix.key);
        dt_put_u16(&body, task->part);
    } else {
        dt_prefix_put(&body, task->prefix);
    }
    dt_packer_put(packer, task->is_want ? DT_SAY_WANT : DT_SAY_ASK, &body);
    task->due_ns =
        replica->now.steady_ns + dt_peer_patience_ns(replica->repair.peer) * (1 + task->tries / 8);
    widen(replica->repair.peer, task->tries > 0 ? -NARROWING : 0);
    task->tries++;
}

static void ask_what_is_due(dt_replica *replica)
{
    dt_repair *repair = &replica->repair;
    int64_t now_ns = replica->now.steady_ns;
    int64_t wait_ns = dt_budget_wait_ns(&repair->taking, replica);
    if (wait_ns > 0) {
        repair->answered_ns = now_ns; /* the silence is our own doing */
        dt_replica_wake_by(replica, now_ns + wait_ns);
        return;
    }
    /* Topping up by half a burst or more asks many questions in one PDU. */
    size_t window = DT_BURST + (size_t)repair->peer->widening, asked = 0;
    if (repair->flying_count + DT_BURST / 2 <= window)
        while (repair->flying_count < window && repair->waiting_count > 0)
            repair->flying[repair->flying_count++] = repair->waiting[--repair->waiting_count];

    dt_packer packer;
    dt_packer_begin(&packer, replica, &repair->peer->address, 1);
    for (size_t i = repair->flying_count; i-- > 0;) {
        dt_task *task = &repair->flying[i];
        if (task->due_ns <= now_ns && task->tries < MAX_TRIES) {
            ask(replica, task, &packer);
            if (++asked % DT_BURST == 0)
                dt_packer_flush(&packer); /* no more of one PDU's would be answered */
        }
        dt_replica_wake_by(replica, task->due_ns);
        if (task->due_ns <= now_ns) {
            repair->flawed = true;
            *task = repair->flying[--repair->flying_count];
        }
    }
    dt_packer_flush(&packer);
}

void dt_repair_advance(dt_replica *replica)
{
    dt_repair *repair = &replica->repair;
    if (repair->peer) {
        int64_t silent_ns = replica->now.steady_ns - repair->answered_ns;
        int64_t borne_ns =
            repair->answered_ns > repair->began_ns ? PACED_SILENCE_NS : FIRST_SILENCE_NS;
        bool unanswered = silent_ns > borne_ns + 6 * dt_peer_patience_ns(repair->peer);
        repair->flawed |= unanswered;
        if (unanswered || repair->flying_count + repair->waiting_count == 0)
            end_walk(replica);
    }
    if (!repair->peer)
        begin_walk(replica);
    if (repair->peer)
        ask_what_is_due(replica);
}
