/* Roles: which site acts for a name.
 *
 * A claim is an item, so all sites come to agree on it: the highest version, then the lowest
 * writer. Whether its writer lives is told apart from it, by pulses that ride on the summaries, so
 * that an idle store stays unchanged. A candidate outbids a claim whose pulse has stopped. */
#include "services/replica/internal.h"

#include "util/hash.h"
#include "util/text.h"

#include <inttypes.h>

#define MAX_CANDIDACIES 4096
#define MAX_PULSES 4096
#define PULSES_IN_A_SUMMARY 100
#define CLAIMS_WITH_A_SUMMARY 32

/* A new claim waits this long for a better one to turn up, before its site acts on it. */
#define SETTLE_NS (300 * DT_MS)

/* A site that has just started first listens this long for the claims that there are. */
#define GRACE_NS DT_SECOND

/* Longer than the pause between two summaries, with some delay on top. */
#define MISSED_NS (800 * DT_MS)

#define REVIEW_NS (100 * DT_MS)

static dt_head head_of(const char *role)
{
    return (dt_head){DT_ITEM_ROLE, .name = {dt_hash_bytes(0, role, strlen(role))}};
}

static const dt_item *item_of(const dt_replica *replica, const char *role)
{
    dt_head head = head_of(role);
    return dt_store_find(&replica->ledger.store, dt_head_key(&head));
}

/* A role that no one has claimed reads as given up. */
static dt_head claim_on(const dt_replica *replica, const char *role)
{
    const dt_item *item = item_of(replica, role);
    return item ? dt_item_open(item, NULL) : (dt_head){DT_ITEM_ROLE, .version = 1};
}

static bool is_given_up(const dt_head *claim)
{
    return claim->version % 2 == 1;
}

static bool is_ours(const dt_replica *replica, const dt_head *claim)
{
    return claim->writer == replica->options.writer && !is_given_up(claim);
}

static void publish(dt_replica *replica, const char *role, uint64_t version)
{
    uint8_t bytes[2 * DT_LABEL_BYTES];
    dt_buffer item = dt_buffer_over(bytes, sizeof bytes);
    dt_head head = head_of(role);
    head.writer = replica->options.writer;
    head.version = version;
    dt_head_put(&item, &head);
    dt_put_string(&item, role);
    if (dt_ledger_stage(&replica->ledger, dt_reader_over(bytes, item.size), NULL) == DT_OK)
        dt_replica_settle(replica, (dt_origin){0}, NULL);
}

void dt_roles_put_claims(dt_replica *replica, dt_packer *packer)
{
    dt_roles *roles = &replica->roles;
    for (size_t i = 0, put = 0; i < roles->count && put < CLAIMS_WITH_A_SUMMARY; i++) {
        const dt_item *item = item_of(replica, roles->wanted[roles->turn++ % roles->count].name);
        if (item && (dt_replica_passes_on(replica) ||
                     dt_item_open(item, NULL).writer == replica->options.writer)) {
            dt_packer_put_item(packer, dt_reader_over(item->bytes, item->size), 0, 1);
            put++;
        }
    }
}

/* ---- Pulses ---- */

/* A writer that is new to us gets the benefit of the doubt. NULL if there is no room. */
static dt_pulse *pulse_of(dt_replica *replica, uint64_t writer)
{
    dt_roles *roles = &replica->roles;
    size_t oldest = 0;
    for (size_t i = 0; i < roles->pulse_count; i++) {
        if (roles->pulses[i].writer == writer)
            return &roles->pulses[i];
        if (roles->pulses[i].heard_ns < roles->pulses[oldest].heard_ns)
            oldest = i;
    }
    if (roles->pulse_count < MAX_PULSES) {
        dt_pulse *grown = dt_array_grow(roles->pulses, &roles->pulse_capacity,
                                        roles->pulse_count + 1, sizeof *grown);
        if (!grown)
            return NULL;
        roles->pulses = grown;
        oldest = roles->pulse_count++;
    }
    roles->pulses[oldest] = (dt_pulse){.writer = writer, .heard_ns = replica->now.steady_ns};
    return &roles->pulses[oldest];
}

static bool beats(const dt_replica *replica, const dt_pulse *pulse)
{
    return !pulse || replica->now.steady_ns - pulse->heard_ns < replica->options.role_timeout_ns;
}

bool dt_roles_miss_a_pulse(const dt_replica *replica)
{
    for (size_t i = 0; i < replica->roles.pulse_count; i++) {
        const dt_pulse *pulse = &replica->roles.pulses[i];
        if (replica->now.steady_ns - pulse->heard_ns > MISSED_NS && beats(replica, pulse))
            return true;
    }
    return false;
}

static bool claims_any(const dt_replica *replica)
{
    for (size_t i = 0; i < replica->roles.count; i++) {
        dt_head claim = claim_on(replica, replica->roles.wanted[i].name);
        if (is_ours(replica, &claim))
            return true;
    }
    return false;
}

/* Our own, and those that we have heard lately, so that they cross relays and chains of sites. */
void dt_roles_put_pulses(dt_replica *replica, dt_buffer *summary)
{
    dt_roles *roles = &replica->roles;
    if (claims_any(replica)) {
        dt_put_u64(summary, replica->options.writer);
        dt_put_u32(summary,
                   1 + (uint32_t)((replica->now.steady_ns - replica->started_ns) / REVIEW_NS));
    }
    for (size_t i = 0, put = 0; i < roles->pulse_count && put < PULSES_IN_A_SUMMARY; i++) {
        const dt_pulse *pulse = &roles->pulses[roles->pulse_turn++ % roles->pulse_count];
        if (pulse->beat != 0 && beats(replica, pulse)) {
            dt_put_u64(summary, pulse->writer);
            dt_put_u32(summary, pulse->beat);
            put++;
        }
    }
}

void dt_roles_hear_pulses(dt_replica *replica, dt_reader *summary)
{
    summary->failed |= summary->left % 12 != 0;
    while (summary->left > 0 && !summary->failed) {
        uint64_t writer = dt_get_u64(summary);
        uint32_t beat = dt_get_u32(summary);
        dt_pulse *pulse = writer != replica->options.writer ? pulse_of(replica, writer) : NULL;
        if (pulse && beat > pulse->beat)
            *pulse = (dt_pulse){writer, beat, replica->now.steady_ns};
    }
}

/* ---- Candidacies ---- */

static void review(dt_replica *replica, dt_candidacy *role)
{
    int64_t now_ns = replica->now.steady_ns;
    bool alone = replica->options.link_count == 0;
    dt_head claim = claim_on(replica, role->name);
    if (!is_ours(replica, &claim) && (alone || now_ns >= replica->started_ns + GRACE_NS) &&
        (is_given_up(&claim) || !beats(replica, pulse_of(replica, claim.writer)))) {
        publish(replica, role->name, (claim.version | 1) + 1);
        role->claimed_ns = now_ns;
        claim = claim_on(replica, role->name);
    }

    bool held = is_ours(replica, &claim) && (alone || now_ns >= role->claimed_ns + SETTLE_NS);
    const dt_replica_host *host = &replica->options.host;
    if (held != role->held && host->role_changed)
        host->role_changed(host->context, role->name, held);
    role->held = held;
    if (!alone)
        dt_replica_wake_by(replica, now_ns + REVIEW_NS);
}

void dt_roles_review(dt_replica *replica)
{
    /* After a pause of our own, it is we who have not been listening. */
    dt_roles *roles = &replica->roles;
    int64_t unwatched_ns = replica->now.steady_ns - roles->looked_ns;
    for (size_t i = 0; i < roles->pulse_count && unwatched_ns > DT_SECOND; i++)
        roles->pulses[i].heard_ns =
            dt_earlier(roles->pulses[i].heard_ns + unwatched_ns, replica->now.steady_ns);
    roles->looked_ns = replica->now.steady_ns;
    for (size_t i = 0; i < roles->count; i++)
        review(replica, &roles->wanted[i]);
}

static void withdraw(dt_replica *replica, dt_candidacy *role)
{
    dt_head claim = claim_on(replica, role->name);
    if (is_ours(replica, &claim))
        publish(replica, role->name, claim.version + 1);
    *role = replica->roles.wanted[--replica->roles.count];
}

dt_status dt_replica_want_role(dt_replica *replica, dt_moment now, const char *role, bool want,
                               dt_error *error)
{
    replica->now = now;
    dt_roles *roles = &replica->roles;
    for (size_t i = 0; i < roles->count; i++) {
        if (strcmp(roles->wanted[i].name, role) == 0) {
            if (!want)
                withdraw(replica, &roles->wanted[i]);
            return DT_OK;
        }
    }
    if (!want)
        return DT_OK;
    if (roles->count == MAX_CANDIDACIES)
        return dt_fail(error, DT_FULL, "this site's clients claim %d roles already",
                       MAX_CANDIDACIES);
    dt_candidacy *grown =
        dt_array_grow(roles->wanted, &roles->capacity, roles->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    roles->wanted = grown;
    dt_candidacy *added = &grown[roles->count++];
    *added = (dt_candidacy){0};
    dt_text_copy(added->name, sizeof added->name, role);
    review(replica, added);
    return DT_OK;
}

void dt_roles_status(const dt_replica *replica, dt_json_writer *json)
{
    dt_json_begin_array(json, "roles");
    for (size_t i = 0; i < replica->roles.count; i++) {
        const dt_candidacy *role = &replica->roles.wanted[i];
        dt_head claim = claim_on(replica, role->name);
        char writer[17];
        snprintf(writer, sizeof writer, "%016" PRIx64, claim.writer);
        dt_json_begin_object(json, NULL);
        dt_json_put_text(json, "name", role->name);
        dt_json_put_bool(json, "held", role->held);
        dt_json_put_text(json, "holder", is_given_up(&claim) ? NULL : writer);
        dt_json_end_object(json);
    }
    dt_json_end_array(json);
}
