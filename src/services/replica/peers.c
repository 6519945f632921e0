/* Who is heard, who is refused, and what goes out unasked: news and summaries. */
#include "services/replica/internal.h"

#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

/* Summaries go out at four periods while anything moves, and at this while nothing does. */
#define CALM_SUMMARY_NS (500 * DT_MS)
#define LIVELY_FOR_NS DT_SECOND

/* A summary's flags. */
enum {
    DIVERGED = 1,
    HURRY = 2 /* asks for lively summaries, so that lost ones are not taken for a role's death */
};

static const char *const aspect_names[DT_TERRAIN_ASPECTS] = {
    "extent", "place on the globe", "set of layers or detail spacing", "base terrain"};

static void describe_terrain(dt_replica *replica)
{
    const dtdb_spec *spec = dtdb_describe(replica->ledger.db);
    const dt_placement *place = &spec->placement;
    const double place_numbers[] = {place->origin.lat, place->origin.lon, place->at.x, place->at.y,
                                    place->scale};
    uint64_t placement = 0, grids = 0, bases = replica->options.depends_on;
    for (size_t i = 0; i < DT_COUNT(place_numbers); i++)
        placement = dt_hash_add(placement, dt_double_bits(place_numbers[i] + 0.0));
    for (uint32_t layer = 0; layer < spec->layer_count; layer++) {
        grids = dt_hash_add(grids, dt_grid_hash(&spec->layers[layer]));
        bases = dt_hash_add(bases, dtdb_base_hash(replica->ledger.db, layer));
        bases = dt_hash_add(bases, spec->layers[layer].surface);
    }
    const uint64_t aspects[DT_TERRAIN_ASPECTS] = {dt_extent_hash(spec), placement, grids, bases};
    uint64_t terrain = 0;
    for (size_t i = 0; i < DT_TERRAIN_ASPECTS; i++) {
        replica->aspects[i] = (uint32_t)aspects[i];
        terrain = dt_hash_add(terrain, replica->aspects[i]);
    }
    replica->terrain = (uint32_t)terrain;
}

static dt_peer *add_peer(dt_replica *replica, dt_address address, size_t link)
{
    dt_peer *peer = replica->peer_count < DT_MAX_PEERS ? calloc(1, sizeof *peer) : NULL;
    if (peer) {
        *peer = (dt_peer){.address = address, .link = link, .in_step_ns = replica->now.steady_ns};
        replica->peers[replica->peer_count++] = peer;
    }
    return peer;
}

dt_status dt_peers_open(dt_replica *replica, dt_error *error)
{
    describe_terrain(replica);
    for (size_t i = 0; i < replica->options.link_count; i++) {
        const dt_link *link = &replica->options.links[i];
        if (!link->broadcast && !add_peer(replica, link->address, i))
            return dt_fail_memory(error);
    }
    return DT_OK;
}

/* The broadcast link that covers an address, or link_count. */
static size_t broadcast_link_of(const dt_replica *replica, dt_address address)
{
    const dt_link *links = replica->options.links;
    size_t i = 0;
    while (
        i < replica->options.link_count &&
        !(links[i].broadcast && ((links[i].address.host ^ address.host) & links[i].netmask) == 0))
        i++;
    return i;
}

static dt_peer *peer_at(const dt_replica *replica, dt_address address)
{
    for (size_t i = 0; i < replica->peer_count; i++)
        if (dt_address_equal(replica->peers[i]->address, address))
            return replica->peers[i];
    return NULL;
}

bool dt_address_is_linked(const dt_replica *replica, dt_address address)
{
    return peer_at(replica, address) ||
           broadcast_link_of(replica, address) < replica->options.link_count;
}

dt_peer *dt_peer_meet(dt_replica *replica, dt_address address)
{
    dt_peer *peer = peer_at(replica, address);
    return peer ? peer : add_peer(replica, address, broadcast_link_of(replica, address));
}

dt_peer *dt_upstream(const dt_replica *replica)
{
    if (!dt_replica_forwards(replica))
        return NULL;
    return peer_at(replica, replica->options.links[replica->options.up_link].address);
}

bool dt_peer_is_live(const dt_replica *replica, const dt_peer *peer)
{
    return peer->heard && !peer->is_us && !peer->refusal[0] &&
           replica->now.steady_ns - peer->heard_ns < DT_SILENCE_NS;
}

bool dt_peer_is_in_step(const dt_replica *replica, const dt_peer *peer)
{
    return dt_peer_is_live(replica, peer) && peer->has_summary &&
           dt_epoch_compare(peer->epoch, replica->journal.epoch) == 0 &&
           peer->tally.sum == dt_replica_tally(replica).sum;
}

int64_t dt_peer_patience_ns(const dt_peer *peer)
{
    return peer->round_trip_ns ? 2 * peer->round_trip_ns + 10 * DT_MS : 30 * DT_MS;
}

/* Only a summary says which aspect differs; until one comes, a reason that is there stands. */
static void explain_terrain(const dt_replica *replica, dt_reader messages, char *reason,
                            size_t size)
{
    dt_message_type type;
    dt_reader body;
    if (dt_message_next(&messages, &type, &body) && type == DT_SAY_SUMMARY) {
        for (size_t i = 0; i < DT_TERRAIN_ASPECTS; i++) {
            if (dt_get_u32(&body) != replica->aspects[i]) {
                snprintf(reason, size, "its %s differs from ours%s", aspect_names[i],
                         i + 1 == DT_TERRAIN_ASPECTS ? ", or its buildings do" : "");
                return;
            }
        }
    }
    if (!reason[0])
        dt_text_copy(reason, size, "its terrain differs from ours");
}

static bool is_refused(dt_replica *replica, dt_peer *peer, const dt_wire_header *header,
                       dt_reader messages)
{
    char reason[sizeof peer->refusal] = "";
    if (header->protocol != DT_PROTOCOL) {
        snprintf(reason, sizeof reason, "it speaks %s protocol, %u, and this release speaks %d",
                 header->protocol > DT_PROTOCOL ? "a newer" : "an unknown", header->protocol,
                 DT_PROTOCOL);
    } else if (header->service != replica->options.service) {
        dt_text_copy(reason, sizeof reason, "it is another kind of service; check the link's port");
    } else if (header->terrain != replica->terrain) {
        dt_text_copy(reason, sizeof reason, peer->refusal);
        explain_terrain(replica, messages, reason, sizeof reason);
    }
    if (reason[0] && strcmp(reason, peer->refusal) != 0) {
        char address[DT_ADDRESS_BYTES];
        dt_replica_note(replica, "warning: refusing the site at %s: %s",
                        dt_address_format(address, peer->address), reason);
    }
    memcpy(peer->refusal, reason, sizeof reason);
    return reason[0] != '\0';
}

/* A failure is tried again only after a pause, since it may cost a whole checkpoint. */
static bool follow(dt_replica *replica, dt_epoch epoch)
{
    if (replica->now.steady_ns < replica->disk_retry_ns)
        return false;
    dt_error error;
    if (dt_epoch_follow(replica, epoch, &error) == DT_OK)
        return true;
    replica->disk_retry_ns = replica->now.steady_ns + 2 * DT_SECOND;
    dt_error_prefix(&error, "cannot follow into epoch %u: ", (unsigned)epoch.number);
    dt_repair_diverge(replica, &error);
    return false;
}

bool dt_peer_admit(dt_replica *replica, dt_peer *peer, const dt_wire_header *header,
                   dt_reader messages)
{
    bool was_live = dt_peer_is_live(replica, peer);
    peer->heard = true;
    peer->heard_ns = replica->now.steady_ns;
    peer->is_us = header->writer == replica->options.writer;
    if (peer->is_us)
        return false;
    if (is_refused(replica, peer, header, messages)) {
        replica->traffic.refused++;
        return false;
    }
    if (!was_live || peer->writer != header->writer)
        dt_peers_enliven(replica);
    if (peer->writer != header->writer) {
        /* A restart may have lost items, so the old summary no longer says what a walk finds. */
        peer->has_summary = false;
        if (replica->repair.peer == peer)
            replica->repair.peers_sum = 0;
    }
    peer->writer = header->writer;
    peer->mode = header->mode;
    peer->epoch = header->epoch;

    int order = dt_epoch_compare(header->epoch, replica->journal.epoch);
    replica->traffic.of_old_epochs += order < 0;
    return order == 0 || (order > 0 && follow(replica, header->epoch));
}

bool dt_peer_hear_summary(dt_replica *replica, dt_peer *peer, dt_reader body)
{
    dt_get(&body, sizeof replica->aspects);
    dt_tally tally = {.sum = dt_get_u64(&body)};
    tally.count = dt_get_u64(&body);
    unsigned flags = dt_get_u8(&body);
    dt_roles_hear_pulses(replica, &body);
    if (body.failed)
        return false;
    peer->tally = tally;
    peer->diverged = flags & DIVERGED;
    if (flags & HURRY)
        dt_peers_enliven(replica);
    peer->has_summary = true;
    if (tally.sum == dt_replica_tally(replica).sum)
        peer->in_step_ns = replica->now.steady_ns;
    else
        peer->worth_a_walk |= tally.count > 0 && tally.sum != peer->exhausted_sum;
    return true;
}

static void send_to_all(dt_packer *packer, const uint8_t *datagram, size_t size)
{
    dt_replica *replica = packer->context;
    for (size_t i = 0; i < packer->to_count; i++) {
        replica->options.host.send(replica->options.host.context, packer->to[i], datagram, size);
        replica->traffic.pdus_sent++;
        replica->traffic.bytes_sent += size;
    }
}

void dt_packer_begin(dt_packer *packer, dt_replica *replica, const dt_address *to, size_t to_count)
{
    memset(packer, 0, offsetof(dt_packer, bytes));
    packer->header = (dt_wire_header){.timestamp = dt_timestamp(replica->now.steady_ns),
                                      .protocol = DT_PROTOCOL,
                                      .service = replica->options.service,
                                      .mode = (uint8_t)replica->options.mode,
                                      .writer = replica->options.writer,
                                      .epoch = replica->journal.epoch,
                                      .terrain = replica->terrain};
    packer->send = send_to_all;
    packer->context = replica;
    packer->to = to;
    packer->to_count = to_count;
}

/* A site's own changes go to every link. Only servers and relays pass on those of others, and
 * servers do not to each other. Repair makes up for whatever this leaves out. */
static size_t choose_links(const dt_replica *replica, const dt_peer *source, dt_address *to)
{
    const dt_replica_options *options = &replica->options;
    if (source && !dt_replica_passes_on(replica))
        return 0;
    bool among_servers = source && options->mode == DT_SERVER && source->mode == DT_SERVER;
    size_t count = 0;
    for (size_t i = 0; i < replica->peer_count; i++) {
        const dt_peer *peer = replica->peers[i];
        if (!options->links[peer->link].broadcast && peer != source && !peer->is_us &&
            !peer->refusal[0] && !(among_servers && peer->mode == DT_SERVER))
            to[count++] = peer->address;
    }
    for (size_t i = 0; i < options->link_count; i++)
        if (options->links[i].broadcast && !(source && source->link == i))
            to[count++] = options->links[i].address;
    return count;
}

/* A field's tiles go at once only if the budget has room for them all. Otherwise walks fetch them,
 * which treats every tile alike and skips the versions in between. */
static bool afford_fields(dt_replica *replica, size_t copies)
{
    const dt_ledger *ledger = &replica->ledger;
    double bytes = 0;
    for (size_t i = 0; i < ledger->staged_count; i++)
        if (ledger->staged[i].item->bytes[0] == DT_ITEM_FIELD)
            bytes += (double)((ledger->staged[i].item->size + DT_WIRE_OVERHEAD_BYTES) * copies);
    dt_budget *budget = &replica->repair.giving;
    if (bytes > 0 && (dt_budget_wait_ns(budget, replica) > 0 || bytes > budget->bytes))
        return false;
    budget->bytes -= bytes;
    return true;
}

/* Past one burst the rest is left to repair, which is paced. */
void dt_peers_push(dt_replica *replica, const dt_peer *source)
{
    dt_address to[DT_MAX_LINKS];
    size_t to_count = choose_links(replica, source, to);
    if (to_count == 0)
        return;
    bool with_fields = afford_fields(replica, to_count);
    dt_packer packer;
    dt_packer_begin(&packer, replica, to, to_count);
    for (size_t i = 0; i < replica->ledger.staged_count && packer.sent_pdus < DT_BURST; i++) {
        const dt_staged *staged = &replica->ledger.staged[i];
        if (with_fields || staged->item->bytes[0] != DT_ITEM_FIELD)
            dt_packer_put_item(&packer, staged->offered, 0, DT_BURST - packer.sent_pdus);
    }
    dt_packer_flush(&packer);
}

static int64_t summary_due_ns(const dt_replica *replica)
{
    if (replica->options.link_count == 0)
        return DT_NEVER;
    bool lively = replica->now.steady_ns - replica->enlivened_ns < LIVELY_FOR_NS;
    return replica->summarised_ns +
           (lively ? dt_earlier(4 * replica->options.period_ns, CALM_SUMMARY_NS) : CALM_SUMMARY_NS);
}

void dt_peers_enliven(dt_replica *replica)
{
    replica->enlivened_ns = replica->now.steady_ns;
    dt_replica_wake_by(replica, summary_due_ns(replica));
}

static bool is_any_out_of_step(const dt_replica *replica)
{
    for (size_t i = 0; i < replica->peer_count; i++)
        if (dt_peer_is_live(replica, replica->peers[i]) &&
            !dt_peer_is_in_step(replica, replica->peers[i]))
            return true;
    return false;
}

static void send_summary(dt_replica *replica)
{
    uint8_t bytes[DT_MESSAGE_BYTES];
    dt_buffer body = dt_buffer_over(bytes, sizeof bytes);
    for (size_t i = 0; i < DT_TERRAIN_ASPECTS; i++)
        dt_put_u32(&body, replica->aspects[i]);
    dt_put_u64(&body, dt_replica_tally(replica).sum);
    dt_put_u64(&body, dt_replica_tally(replica).count);
    bool hurry = dt_roles_miss_a_pulse(replica);
    if (hurry)
        replica->enlivened_ns = replica->now.steady_ns;
    dt_put_u8(&body, (replica->repair.divergence.message[0] ? DIVERGED : 0) | (hurry ? HURRY : 0));
    dt_roles_put_pulses(replica, &body);

    dt_address to[DT_MAX_LINKS];
    for (size_t i = 0; i < replica->options.link_count; i++)
        to[i] = replica->options.links[i].address;
    dt_packer packer;
    dt_packer_begin(&packer, replica, to, replica->options.link_count);
    dt_packer_put(&packer, DT_SAY_SUMMARY, &body);
    /* A walk may be long in coming to a claim, and meanwhile two sites would act. */
    if (is_any_out_of_step(replica))
        dt_roles_put_claims(replica, &packer);
    dt_packer_flush(&packer);
    replica->summarised_ns = replica->now.steady_ns;
}

void dt_peers_tick(dt_replica *replica)
{
    if (replica->now.steady_ns >= summary_due_ns(replica))
        send_summary(replica);
    dt_replica_wake_by(replica, summary_due_ns(replica));
}
