/* What the parts of a replica share. */
#ifndef DT_REPLICA_INTERNAL_H
#define DT_REPLICA_INTERNAL_H

#include "services/replica/assembly.h"
#include "services/replica/journal.h"
#include "util/clock.h"

#define DT_MAX_PEERS 1024

/* A peer unheard for this long is silent. */
#define DT_SILENCE_NS (3 * DT_SECOND)

/* PDUs sent at one go. A default socket buffer holds about 90. */
#define DT_BURST 48

/* The most questions of a walk that are in the air at once. */
#define DT_WIDEST_WINDOW (8 * DT_BURST)

/* Extent, placement, grids, bases. */
#define DT_TERRAIN_ASPECTS 4

/* Whoever is heard at one address. */
typedef struct dt_peer {
    dt_address address;
    size_t link;
    bool heard;
    int64_t heard_ns, in_step_ns;
    char refusal[96]; /* empty for a peer that we talk to */
    bool is_us;

    uint64_t writer;
    dt_mode mode;
    dt_epoch epoch;
    dt_tally tally; /* by its last summary */
    bool has_summary, diverged;

    bool worth_a_walk;
    uint64_t exhausted_sum; /* a root of its own of which we have everything */
    int64_t round_trip_ns;  /* 0 until measured */
    int widening;           /* the questions beyond one burst that may be in the air to it */
} dt_peer;

/* A question to the peer of a walk. */
typedef struct dt_task {
    dt_prefix prefix; /* for a want, the item's key */
    bool is_want;
    uint8_t tries;
    uint16_t part;
    uint64_t hash; /* of the item whose later part is wanted */
    int64_t due_ns;
} dt_task;

/* Lets through so many bytes a second. */
typedef struct dt_budget {
    double bytes;
    int64_t topped_up_ns;
} dt_budget;

typedef struct dt_repair {
    dt_peer *peer; /* NULL between walks */
    uint64_t walks, peers_sum;
    int64_t began_ns, answered_ns, next_walk_ns;
    bool flawed;      /* something was given up, so the walk proves nothing */
    bool making_room; /* it wants only items that it holds, whose later states may free tiles */
    size_t turn;      /* of the peers */
    uint64_t items_before;
    dt_task *waiting, flying[DT_WIDEST_WINDOW];
    size_t waiting_count, waiting_capacity, flying_count;
    dt_budget taking, giving;
    dt_error divergence; /* why a change from a peer could not be taken; empty if none */
} dt_repair;

/* An update on its way to the server. */
typedef struct dt_forwarded {
    uint64_t nonce;
    void *asker;         /* one of this site's; or else */
    dt_peer *downstream; /* the peer that handed it to this relay */
    dt_buffer request;
    size_t next_part;
    uint64_t addressee; /* the writer that it last went to */
    bool readdressed;   /* it went to another before */
    int64_t due_ns, expires_ns;
    bool applied, repeated; /* once applied, it waits for the change to be readable here */
    uint64_t walks_before;
} dt_forwarded;

/* What the server said, so that it says the same when asked again. */
typedef struct dt_verdict {
    uint64_t nonce;
    dt_status status;
    bool repeated;
    char *message;
} dt_verdict;

typedef struct dt_forwarding {
    dt_forwarded *open;
    size_t count, capacity;
    uint64_t nonces;
    dt_verdict *verdicts; /* a ring */
    size_t verdict_count;
    dt_decoded_update decoded;
} dt_forwarding;

/* A role for which this site is a candidate. */
typedef struct dt_candidacy {
    char name[DT_LABEL_BYTES];
    bool held;
    int64_t claimed_ns;
} dt_candidacy;

/* The last sign of life of a writer that holds a role. */
typedef struct dt_pulse {
    uint64_t writer;
    uint32_t beat; /* 0: none heard yet */
    int64_t heard_ns;
} dt_pulse;

typedef struct dt_roles {
    dt_candidacy *wanted;
    size_t count, capacity, turn;
    dt_pulse *pulses;
    size_t pulse_count, pulse_capacity, pulse_turn;
    int64_t looked_ns;
} dt_roles;

/* The horizon that this site means to raise. */
typedef struct dt_forgetting {
    uint64_t stamp; /* 0 for none */
    int64_t due_ns;
} dt_forgetting;

typedef struct dt_traffic {
    uint64_t pdus_sent, bytes_sent, pdus_heard, bytes_heard;
    uint64_t from_strangers, damaged, refused, of_old_epochs;
    uint64_t updates, repeats, items_taken, items_repaired;
} dt_traffic;

struct dt_replica {
    dt_replica_options options;
    dt_moment now;
    int64_t started_ns, due_ns;
    uint32_t aspects[DT_TERRAIN_ASPECTS], terrain;

    dt_ledger ledger;
    dt_journal journal;
    dt_error disk_trouble; /* empty while the disk takes writes */
    int64_t checkpointed_ns, disk_retry_ns;
    dtdb_edits edits;        /* scratch */
    dt_buffer batch, labels; /* scratch */

    dt_peer *peers[DT_MAX_PEERS]; /* never freed before the close */
    size_t peer_count;
    int64_t enlivened_ns, summarised_ns;
    dt_assemblies assemblies;
    dt_repair repair;
    dt_forwarding forwarding;
    dt_roles roles;
    dt_forgetting forgetting;
    dt_traffic traffic;
};

static inline dt_tally dt_replica_tally(const dt_replica *replica)
{
    return replica->ledger.store.root.tally;
}

static inline bool dt_replica_forwards(const dt_replica *replica)
{
    return replica->options.mode == DT_CLIENT || replica->options.mode == DT_RELAY;
}

/* Whether it passes on the changes of other sites. */
static inline bool dt_replica_passes_on(const dt_replica *replica)
{
    return replica->options.mode == DT_SERVER || replica->options.mode == DT_RELAY;
}

/* ---- replica.c ---- */

void dt_replica_wake_by(dt_replica *replica, int64_t due_ns);
void dt_replica_note(dt_replica *replica, const char *format, ...) DT_PRINTF(2, 3);

typedef struct dt_origin {
    void *asker;
    const dt_peer *peer; /* NULL for a change made here */
    bool is_repair;      /* then it is not passed on */
} dt_origin;

/* Takes the staged items through the journal into the database, and tells clients and peers.
 * Rolls them back if that fails. */
dt_status dt_replica_settle(dt_replica *replica, dt_origin origin, dt_error *error);

/* Stages a batch, or rolls back. */
dt_status dt_replica_stage_batch(dt_replica *replica, const dt_buffer *batch, dt_error *error);

/* Applies an update here, with this site as its writer. */
dt_status dt_replica_apply(dt_replica *replica, const dtdb_update *update, const dt_author *author,
                           bool *repeated, dt_error *error);

/* ---- epoch.c ---- */

/* Archives the ground, and follows a peer into a later epoch. */
dt_status dt_epoch_follow(dt_replica *replica, dt_epoch epoch, dt_error *error);

/* ---- horizon.c ---- */

int64_t dt_horizon_due_ns(const dt_replica *replica);
void dt_horizon_tick(dt_replica *replica);

/* ---- peers.c ---- */

dt_status dt_peers_open(dt_replica *replica, dt_error *error);

bool dt_address_is_linked(const dt_replica *replica, dt_address address);

/* The peer at a linked address, added if it is new; NULL if there are too many. */
dt_peer *dt_peer_meet(dt_replica *replica, dt_address address);

/* The way to the server; NULL unless this is a client or a relay. */
dt_peer *dt_upstream(const dt_replica *replica);

/* Notes what the header says of the peer. False if its messages are not for us. */
bool dt_peer_admit(dt_replica *replica, dt_peer *peer, const dt_wire_header *header,
                   dt_reader messages);
bool dt_peer_hear_summary(dt_replica *replica, dt_peer *peer, dt_reader body);
bool dt_peer_is_live(const dt_replica *replica, const dt_peer *peer);
bool dt_peer_is_in_step(const dt_replica *replica, const dt_peer *peer);

/* How long to wait for its reply before asking again. */
int64_t dt_peer_patience_ns(const dt_peer *peer);

/* `to` must last until the packer's flush. */
void dt_packer_begin(dt_packer *packer, dt_replica *replica, const dt_address *to, size_t to_count);

/* Sends the staged items to each link that should have them. */
void dt_peers_push(dt_replica *replica, const dt_peer *source);

/* Something has changed, so for a while summaries go out more often. */
void dt_peers_enliven(dt_replica *replica);
void dt_peers_tick(dt_replica *replica);

/* ---- repair.c: asking ---- */

bool dt_repair_hear_branch(dt_replica *replica, dt_reader body);
bool dt_repair_hear_leaves(dt_replica *replica, dt_reader body);
bool dt_repair_hear_absent(dt_replica *replica, dt_reader body);
void dt_repair_hear_item(dt_replica *replica, uint64_t key);
void dt_repair_hear_part(dt_replica *replica, const dt_item_part *part, const dt_assembly *assembly,
                         bool is_new);

/* Whether a PDU replies to the walk in hand, and if so counts it. */
bool dt_repair_take_reply(dt_replica *replica, dt_peer *peer, const dt_wire_header *header,
                          size_t size);

/* A change from a peer could not be taken. */
void dt_repair_diverge(dt_replica *replica, const dt_error *why);
void dt_repair_abandon(dt_replica *replica);

/* Asks what is due, and begins and ends walks. */
void dt_repair_advance(dt_replica *replica);

/* Returns how long until it has bytes again: 0 if it has them now. */
int64_t dt_budget_wait_ns(dt_budget *budget, const dt_replica *replica);

/* ---- answers.c: being asked ---- */

bool dt_answer_ask(dt_replica *replica, dt_reader body, dt_packer *reply);
bool dt_answer_want(dt_replica *replica, dt_reader body, dt_packer *reply);

/* Whether a want for the first part of the item that starts so draws all of its parts. A fading
 * tile may be rewritten between any two questions, so parts asked for singly would never match. */
bool dt_is_answered_whole(const dt_replica *replica, dt_reader start);

void dt_prefix_put(dt_buffer *out, dt_prefix prefix);
dt_prefix dt_prefix_get(dt_reader *in);

/* ---- forward.c ---- */

dt_status dt_forward_update(dt_replica *replica, const dtdb_update *update, const dt_author *author,
                            dt_error *error);
bool dt_forward_hear_request(dt_replica *replica, dt_peer *peer, uint32_t addressee,
                             dt_reader item);
bool dt_forward_hear_answer(dt_replica *replica, dt_peer *peer, dt_reader body);

/* Whether an applied update waits for a walk that has not begun. */
bool dt_forward_needs_walk(const dt_replica *replica);

/* The walk in hand, of the way up, has ended without a flaw. */
void dt_forward_walked(dt_replica *replica);
void dt_forward_tick(dt_replica *replica);
void dt_forward_free(dt_forwarding *forwarding);

/* ---- roles.c ---- */

/* Whether a pulse has been missed, and is not yet taken for stopped. */
bool dt_roles_miss_a_pulse(const dt_replica *replica);
void dt_roles_put_pulses(dt_replica *replica, dt_buffer *summary);
void dt_roles_hear_pulses(dt_replica *replica, dt_reader *summary);

/* Repeats some of the claims that this site answers for, each in its turn. */
void dt_roles_put_claims(dt_replica *replica, dt_packer *packer);

/* Claims, takes up and gives way, as the store and the pulses now stand. */
void dt_roles_review(dt_replica *replica);
void dt_roles_status(const dt_replica *replica, dt_json_writer *json);

#endif
