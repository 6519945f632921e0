/* Updates in `client` and `relay` mode. One goes up, again and again, until the server answers.
 * The answer comes down one hop at a time, each passing it on only once the change can be read
 * there: at once if its store equals the answerer's, or else after a walk.
 *
 * A refusal must be final, though copies of the request may still be on their way. So each hop
 * remembers its verdicts, and a request names the writer that it is for: a restarted hop, which has
 * forgotten them, passes over the copies meant for the one before it. */
#include "services/replica/internal.h"

#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

/* Within a client's usual timeout, so that the client hears why. */
#define GIVE_UP_NS (8 * DT_SECOND)
#define MAX_OPEN 1024
#define KEPT_VERDICTS 4096
#define MESSAGE_BYTES 512

static void send_answer(dt_replica *replica, const dt_peer *peer, const dt_verdict *verdict)
{
    uint8_t bytes[DT_MESSAGE_BYTES];
    char message[MESSAGE_BYTES];
    dt_text_copy(message, sizeof message, verdict->message ? verdict->message : "");
    dt_buffer body = dt_buffer_over(bytes, sizeof bytes);
    dt_put_u64(&body, verdict->nonce);
    dt_put_u8(&body, (uint8_t)verdict->status);
    dt_put_u8(&body, verdict->repeated);
    dt_put_u64(&body, dt_replica_tally(replica).sum);
    dt_put_string(&body, message);

    dt_packer packer;
    dt_packer_begin(&packer, replica, &peer->address, 1);
    dt_packer_put(&packer, DT_SAY_ANSWER, &body);
    dt_packer_flush(&packer);
}

static const dt_verdict *find_verdict(const dt_forwarding *forwarding, uint64_t nonce)
{
    for (size_t i = 0; i < forwarding->verdict_count && i < KEPT_VERDICTS; i++)
        if (forwarding->verdicts[i].nonce == nonce)
            return &forwarding->verdicts[i];
    return NULL;
}

static void give_verdict(dt_replica *replica, const dt_peer *peer, uint64_t nonce, dt_status status,
                         bool repeated, const dt_error *error)
{
    dt_forwarding *forwarding = &replica->forwarding;
    dt_verdict *kept = &forwarding->verdicts[forwarding->verdict_count++ % KEPT_VERDICTS];
    free(kept->message);
    kept->message = status != DT_OK ? strndup(error->message, MESSAGE_BYTES) : NULL;
    kept->nonce = nonce;
    kept->status = status;
    kept->repeated = repeated;
    send_answer(replica, peer, kept);
}

/* ---- Sending up ---- */

static dt_forwarded *find_open(const dt_forwarding *forwarding, uint64_t nonce)
{
    for (size_t i = 0; i < forwarding->count; i++)
        if (forwarding->open[i].nonce == nonce)
            return &forwarding->open[i];
    return NULL;
}

static void drop(dt_forwarding *forwarding, dt_forwarded *update)
{
    dt_buffer_free(&update->request);
    *update = forwarding->open[--forwarding->count];
}

static void conclude(dt_replica *replica, dt_forwarded *update, dt_status status,
                     const dt_error *error)
{
    const dt_replica_host *host = &replica->options.host;
    if (update->downstream)
        give_verdict(replica, update->downstream, update->nonce, status, update->repeated, error);
    else if (host->answered)
        host->answered(host->context, update->asker, status, update->repeated, error);
    drop(&replica->forwarding, update);
}

/* A request in many parts goes a burst at a time, round and round. */
static void send_up(dt_replica *replica, dt_forwarded *update)
{
    const dt_peer *upstream = dt_upstream(replica);
    dt_packer packer;
    dt_packer_begin(&packer, replica, &upstream->address, 1);
    packer.header.echo = (uint32_t)upstream->writer;
    update->readdressed |= update->addressee != 0 && update->addressee != upstream->writer;
    update->addressee = upstream->writer;
    dt_packer_put_item(&packer, dt_reader_over(update->request.data, update->request.size),
                       update->next_part, DT_BURST);
    dt_packer_flush(&packer);

    update->next_part += DT_BURST;
    bool more = update->next_part < dt_part_count(update->request.size);
    if (!more)
        update->next_part = 0;
    int64_t pause_ns =
        more ? (int64_t)(1e9 * (double)packer.sent_bytes / replica->options.repair_bytes_per_second)
             : dt_peer_patience_ns(upstream);
    if (!dt_peer_is_live(replica, upstream))
        pause_ns += 250 * DT_MS;
    update->due_ns = replica->now.steady_ns + pause_ns;
    dt_replica_wake_by(replica, update->due_ns);
}

/* Takes over `update.request`. */
static dt_status open_forwarded(dt_replica *replica, dt_forwarded update, dt_error *error)
{
    dt_forwarding *forwarding = &replica->forwarding;
    dt_forwarded *grown = NULL;
    dt_status status = DT_OK;
    if (update.request.size > DT_MAX_ITEM_BYTES)
        status = dt_fail(error, DT_FULL,
                         "an update that goes to a server may take %zu bytes, and this one takes "
                         "%zu; send less at a time",
                         DT_MAX_ITEM_BYTES, update.request.size);
    else if (forwarding->count == MAX_OPEN)
        status = dt_fail(error, DT_FULL, "%d updates are waiting for the server already", MAX_OPEN);
    else if (update.request.failed ||
             !(grown = dt_array_grow(forwarding->open, &forwarding->capacity, forwarding->count + 1,
                                     sizeof update)))
        status = dt_fail_memory(error);
    if (!grown) {
        dt_buffer_free(&update.request);
        return status;
    }
    update.expires_ns = replica->now.steady_ns + GIVE_UP_NS;
    forwarding->open = grown;
    grown[forwarding->count] = update;
    send_up(replica, &grown[forwarding->count++]);
    return DT_OK;
}

dt_status dt_forward_update(dt_replica *replica, const dtdb_update *update, const dt_author *author,
                            dt_error *error)
{
    const dt_peer *upstream = dt_upstream(replica);
    if (upstream->refusal[0])
        return dt_fail(error, DT_CONFLICT, "this site refuses its server: %s", upstream->refusal);
    uint64_t writer = replica->options.writer;
    dt_forwarded made = {.nonce = dt_hash_add(writer, replica->forwarding.nonces++),
                         .asker = author->asker};
    dt_head head = {
        DT_ITEM_REQUEST, writer, 0, {made.nonce, author->request_id, author->event_key}};
    dt_head_put(&made.request, &head);
    dt_put_string(&made.request, author->program);
    dt_put_string(&made.request, author->cause);
    dt_update_put(&made.request, update, true);
    return open_forwarded(replica, made, error);
}

void dt_replica_forget_asker(dt_replica *replica, void *asker)
{
    dt_forwarding *forwarding = &replica->forwarding;
    for (size_t i = forwarding->count; i-- > 0;)
        if (!forwarding->open[i].downstream && forwarding->open[i].asker == asker)
            drop(forwarding, &forwarding->open[i]);
}

bool dt_forward_hear_answer(dt_replica *replica, dt_peer *peer, dt_reader body)
{
    dt_forwarded *update = find_open(&replica->forwarding, dt_get_u64(&body));
    dt_status status = dt_get_u8(&body);
    bool repeated = dt_get_u8(&body) & 1;
    uint64_t sum = dt_get_u64(&body);
    dt_error error;
    dt_get_string(&body, error.message, sizeof error.message);
    if (!dt_reader_done(&body))
        return false;
    if (!update || update->applied || peer != dt_upstream(replica))
        return true;

    update->repeated = repeated;
    if (status != DT_OK && update->readdressed) {
        dt_error_prefix(&error, "the way to the server restarted, so the outcome is unknown; ");
        status = DT_TIMEOUT;
    }
    if (status != DT_OK || sum == dt_replica_tally(replica).sum) {
        conclude(replica, update, status, &error);
    } else {
        update->applied = true;
        update->walks_before = replica->repair.walks;
        if (!replica->repair.divergence.message[0])
            replica->repair.next_walk_ns = 0;
    }
    return true;
}

bool dt_forward_needs_walk(const dt_replica *replica)
{
    for (size_t i = 0; i < replica->forwarding.count; i++)
        if (replica->forwarding.open[i].applied)
            return true;
    return false;
}

void dt_forward_walked(dt_replica *replica)
{
    dt_forwarding *forwarding = &replica->forwarding;
    for (size_t i = forwarding->count; i-- > 0;)
        if (forwarding->open[i].applied && forwarding->open[i].walks_before < replica->repair.walks)
            conclude(replica, &forwarding->open[i], DT_OK, &(dt_error){""});
}

static void give_up(dt_replica *replica, dt_forwarded *update)
{
    char address[DT_ADDRESS_BYTES];
    dt_address_format(address, dt_upstream(replica)->address);
    dt_error error;
    if (update->applied)
        dt_error_set(&error,
                     "the server applied the update, but this site could not fetch it from "
                     "%s; `dtctl status` says how the two stand",
                     address);
    else
        dt_error_set(&error,
                     "no answer came from %s, the way to the server, so the outcome is "
                     "unknown; `dtctl status` says how the two stand",
                     address);
    conclude(replica, update, DT_TIMEOUT, &error);
}

void dt_forward_tick(dt_replica *replica)
{
    for (size_t i = replica->forwarding.count; i-- > 0;) {
        dt_forwarded *update = &replica->forwarding.open[i];
        if (replica->now.steady_ns >= update->expires_ns) {
            give_up(replica, update);
            continue;
        }
        if (!update->applied && replica->now.steady_ns >= update->due_ns)
            send_up(replica, update);
        dt_replica_wake_by(replica, update->applied ? update->expires_ns : update->due_ns);
    }
}

/* ---- Hearing from below ---- */

static dt_status judge(dt_replica *replica, const dt_head *head, dt_reader body, bool *repeated,
                       dt_error *error)
{
    if (replica->options.mode == DT_CLIENT)
        return dt_fail(error, DT_INVALID,
                       "the site that this one links up to is a client too; link to a server or a "
                       "relay");
    dt_author author = {.request_id = head->name[1], .event_key = head->name[2]};
    dt_get_string(&body, author.program, sizeof author.program);
    dt_get_string(&body, author.cause, sizeof author.cause);
    dt_decoded_update *decoded = &replica->forwarding.decoded;
    DT_TRY(dt_update_get(&body, true, decoded, error));
    return dt_replica_apply(replica, &decoded->update, &author, repeated, error);
}

static void serve(dt_replica *replica, const dt_peer *peer, const dt_head *head, dt_reader body)
{
    dt_error error;
    bool repeated = false;
    dt_status status = judge(replica, head, body, &repeated, &error);
    if (status != DT_OK)
        dt_error_prefix(&error, "the server: ");
    give_verdict(replica, peer, head->name[0], status, repeated, &error);
}

bool dt_forward_hear_request(dt_replica *replica, dt_peer *peer, uint32_t addressee, dt_reader item)
{
    dt_forwarding *forwarding = &replica->forwarding;
    dt_reader body = item;
    dt_head head = dt_head_get(&body);
    if (body.failed || head.name[1] == 0)
        return false;
    if (!forwarding->verdicts)
        forwarding->verdicts = calloc(KEPT_VERDICTS, sizeof *forwarding->verdicts);
    if (!forwarding->verdicts || addressee != (uint32_t)replica->options.writer)
        return true;

    const dt_verdict *verdict = find_verdict(forwarding, head.name[0]);
    if (verdict) {
        send_answer(replica, peer, verdict);
    } else if (replica->options.mode != DT_RELAY) {
        serve(replica, peer, &head, body);
    } else if (!find_open(forwarding, head.name[0])) {
        dt_forwarded relayed = {.nonce = head.name[0], .downstream = peer};
        dt_put(&relayed.request, item.at, item.left);
        open_forwarded(replica, relayed, NULL); /* or else it will come again */
    }
    return true;
}

void dt_forward_free(dt_forwarding *forwarding)
{
    for (size_t i = 0; i < forwarding->count; i++)
        dt_buffer_free(&forwarding->open[i].request);
    free(forwarding->open);
    for (size_t i = 0; forwarding->verdicts && i < KEPT_VERDICTS; i++)
        free(forwarding->verdicts[i].message);
    free(forwarding->verdicts);
    dt_decoded_update_free(&forwarding->decoded);
}
