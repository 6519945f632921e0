/* How a replica stands, as JSON. */
#include "services/replica/internal.h"

static void put_if_any(dt_json_writer *json, const char *name, const char *text)
{
    dt_json_put_text(json, name, text[0] ? text : NULL);
}

static double seconds_since(const dt_replica *replica, int64_t then_ns)
{
    int64_t ms = (replica->now.steady_ns - then_ns) / DT_MS;
    return (double)ms / 1000;
}

static const char *state_of(const dt_replica *replica, const dt_peer *peer)
{
    if (!peer->heard || replica->now.steady_ns - peer->heard_ns >= DT_SILENCE_NS)
        return "silent";
    if (peer->is_us)
        return "this site";
    if (peer->refusal[0])
        return "refused";
    if (dt_peer_is_in_step(replica, peer))
        return "in step";
    if (peer->diverged)
        return "diverged";
    int order = dt_epoch_compare(peer->epoch, replica->journal.epoch);
    uint64_t ours = dt_replica_tally(replica).count;
    /* What is known of a peer is a summary old, so a difference means little at first. */
    bool lately_in_step = replica->now.steady_ns - peer->in_step_ns < DT_SECOND;
    if (order == 0 && (lately_in_step || peer->tally.count == ours))
        return "catching up";
    return order < 0 || (order == 0 && peer->tally.count < ours) ? "behind" : "ahead";
}

static void put_peer(const dt_replica *replica, const dt_peer *peer, dt_json_writer *json)
{
    char address[DT_ADDRESS_BYTES];
    dt_json_begin_object(json, NULL);
    dt_json_put_text(json, "address", dt_address_format(address, peer->address));
    dt_json_put_text(json, "state", state_of(replica, peer));
    put_if_any(json, "reason", peer->refusal);
    if (peer->heard)
        dt_json_put_real(json, "heard_seconds_ago", seconds_since(replica, peer->heard_ns));
    if (peer->writer != 0 && !peer->refusal[0]) {
        dt_json_put_key(json, "writer", peer->writer);
        dt_json_put_text(json, "mode", dt_mode_names[peer->mode]);
        dt_json_put_count(json, "epoch", peer->epoch.number);
        dt_json_put_real(json, "items_behind",
                         (double)dt_replica_tally(replica).count - (double)peer->tally.count);
        dt_json_put_real(
            json, "out_of_step_seconds",
            dt_peer_is_in_step(replica, peer) ? 0 : seconds_since(replica, peer->in_step_ns));
    }
    dt_json_end_object(json);
}

static void put_journal(const dt_replica *replica, dt_json_writer *json)
{
    const dt_journal *journal = &replica->journal;
    dt_json_begin_object(json, "journal");
    dt_json_put_text(json, "folder", journal->disk ? journal->disk->folder : NULL);
    dt_json_put_count(json, "bytes", journal->bytes);
    dt_json_put_count(json, "checkpoint_bytes", journal->checkpoint_bytes);
    put_if_any(json, "trouble", replica->disk_trouble.message);
    put_if_any(json, "damage", journal->damage.message);
    dt_json_end_object(json);
}

static void put_traffic(const dt_replica *replica, dt_json_writer *json)
{
    const dt_traffic *traffic = &replica->traffic;
    dt_json_begin_object(json, "replication");
    put_if_any(json, "diverged", replica->repair.divergence.message);
    dt_json_put_count(json, "labels", replica->ledger.label_count);
    dt_json_put_count(json, "items", dt_replica_tally(replica).count);
    dt_json_put_count(json, "updates", traffic->updates);
    dt_json_put_count(json, "repeats", traffic->repeats);
    dt_json_put_count(json, "items_taken", traffic->items_taken);
    dt_json_put_count(json, "items_repaired", traffic->items_repaired);
    dt_json_put_count(json, "pdus_sent", traffic->pdus_sent);
    dt_json_put_count(json, "bytes_sent", traffic->bytes_sent);
    dt_json_put_count(json, "pdus_heard", traffic->pdus_heard);
    dt_json_put_count(json, "bytes_heard", traffic->bytes_heard);
    dt_json_put_count(json, "from_strangers", traffic->from_strangers);
    dt_json_put_count(json, "damaged", traffic->damaged);
    dt_json_put_count(json, "refused", traffic->refused);
    dt_json_put_count(json, "of_old_epochs", traffic->of_old_epochs);
    dt_json_end_object(json);
}

void dt_replica_status(dt_replica *replica, dt_moment now, dt_json_writer *json)
{
    replica->now = now;
    dt_json_put_text(json, "mode", dt_mode_names[replica->options.mode]);
    dt_json_put_key(json, "writer", replica->options.writer);
    dt_json_put_count(json, "epoch", replica->journal.epoch.number);
    put_journal(replica, json);
    put_traffic(replica, json);
    dt_json_begin_array(json, "peers");
    for (size_t i = 0; i < replica->peer_count; i++) {
        const dt_peer *peer = replica->peers[i];
        if (!(peer->is_us && replica->options.links[peer->link].broadcast))
            put_peer(replica, peer, json);
    }
    dt_json_end_array(json);
    dt_roles_status(replica, json);
}
