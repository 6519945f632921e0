/* A replica's start and end, its local updates, and its housekeeping. */
#include "services/replica/draft.h"
#include "services/replica/internal.h"

#include <stdarg.h>
#include <stdlib.h>

#define DISK_RETRY_NS (5 * DT_SECOND)

/* Fading layers are saved this often, or less often if the checkpoint is large. */
#define FADING_PERIOD_NS (60 * DT_SECOND)
#define FADING_NS_PER_BYTE 1000

const char *const dt_mode_names[] = {"distributed", "server", "client", "relay", NULL};

dt_replica_options dt_replica_options_default(void)
{
    return (dt_replica_options){.period_ns = 25 * DT_MS,
                                .role_timeout_ns = 3 * DT_SECOND,
                                .repair_bytes_per_second = 32e6,
                                .journal_bytes = (size_t)16 << 20,
                                .most_labels = 200000};
}

void dt_replica_wake_by(dt_replica *replica, int64_t due_ns)
{
    replica->due_ns = dt_earlier(replica->due_ns, due_ns);
}

int64_t dt_replica_due_ns(const dt_replica *replica)
{
    return replica->due_ns;
}

uint64_t dt_replica_mark(const dt_replica *replica)
{
    return replica->ledger.mark;
}

dt_epoch dt_replica_epoch(const dt_replica *replica)
{
    return replica->journal.epoch;
}

void dt_replica_note(dt_replica *replica, const char *format, ...)
{
    dt_error note;
    va_list values;
    va_start(values, format);
    vsnprintf(note.message, sizeof note.message, format, values);
    va_end(values);
    if (replica->options.host.note)
        replica->options.host.note(replica->options.host.context, note.message);
}

dt_status dt_replica_open(const dt_replica_options *options, dt_moment now, dt_replica **replica,
                          dt_error *error)
{
    dt_replica *made = calloc(1, sizeof *made);
    *replica = NULL;
    if (!made)
        return dt_fail_memory(error);
    made->options = *options;
    made->now = now;
    made->started_ns = made->due_ns = made->checkpointed_ns = made->enlivened_ns = now.steady_ns;
    made->roles.looked_ns = now.steady_ns;
    made->summarised_ns = now.steady_ns - DT_SECOND;
    made->ledger.db = options->db;
    made->journal.disk = options->disk;

    dt_status status = dt_peers_open(made, error);
    if (status == DT_OK)
        status = dt_journal_recover(&made->journal, &made->ledger, error);
    if (status != DT_OK) {
        dt_replica_close(made);
        return status;
    }
    if (made->journal.damage.message[0])
        dt_replica_note(made, "warning: %s", made->journal.damage.message);
    *replica = made;
    return DT_OK;
}

void dt_replica_close(dt_replica *replica)
{
    if (!replica)
        return;
    dt_ledger_free(&replica->ledger);
    dt_buffer_free(&replica->journal.entry);
    dtdb_edits_free(&replica->edits);
    dt_buffer_free(&replica->batch);
    dt_buffer_free(&replica->labels);
    for (size_t i = 0; i < replica->peer_count; i++)
        free(replica->peers[i]);
    dt_assemblies_clear(&replica->assemblies);
    free(replica->repair.waiting);
    dt_forward_free(&replica->forwarding);
    free(replica->roles.wanted);
    free(replica->roles.pulses);
    free(replica);
}

/* Says so once when the disk fails, and once when it works again. */
static dt_status watch_disk(dt_replica *replica, dt_status status, const dt_error *failure,
                            dt_error *error)
{
    bool was_failing = replica->disk_trouble.message[0] != '\0';
    if (status == DT_OK) {
        if (was_failing)
            dt_replica_note(replica, "the disk takes writes again");
        replica->disk_trouble.message[0] = '\0';
        return DT_OK;
    }
    if (!was_failing)
        dt_replica_note(replica, "warning: %s", failure->message);
    replica->disk_trouble = *failure;
    return dt_fail(error, status, "%s; updates are refused until that is mended", failure->message);
}

dt_status dt_replica_checkpoint(dt_replica *replica, dt_moment now, dt_error *error)
{
    replica->now = now;
    dt_error failure;
    dt_status status = dt_journal_checkpoint(&replica->journal, &replica->ledger,
                                             replica->journal.epoch, &failure);
    if (status == DT_OK)
        replica->checkpointed_ns = now.steady_ns;
    else
        replica->disk_retry_ns = now.steady_ns + DISK_RETRY_NS;
    return watch_disk(replica, status, &failure, error);
}

/* Waiting until the journal outgrows the checkpoint keeps the cost of each update constant. */
static int64_t checkpoint_due_ns(const dt_replica *replica)
{
    const dt_journal *journal = &replica->journal;
    int64_t due_ns = DT_NEVER;
    if (journal->spoilt || (journal->bytes > replica->options.journal_bytes &&
                            journal->bytes > journal->checkpoint_bytes))
        due_ns = replica->now.steady_ns;
    else if (journal->fading_unsaved)
        due_ns = replica->checkpointed_ns + FADING_PERIOD_NS +
                 (int64_t)journal->checkpoint_bytes * FADING_NS_PER_BYTE;
    return due_ns > replica->disk_retry_ns ? due_ns : replica->disk_retry_ns;
}

void dt_replica_tick(dt_replica *replica, dt_moment now)
{
    replica->now = now;
    replica->due_ns = DT_NEVER;
    dt_roles_review(replica);
    dt_forward_tick(replica);
    dt_horizon_tick(replica);
    dt_repair_advance(replica);
    dt_peers_tick(replica);
    if (checkpoint_due_ns(replica) <= now.steady_ns)
        dt_replica_checkpoint(replica, now, NULL);
    dt_replica_wake_by(replica, checkpoint_due_ns(replica));
}

static dt_status make_safe(dt_replica *replica, dt_error *error)
{
    DT_TRY(dt_ledger_check_room(&replica->ledger, error));
    size_t bytes_before = replica->journal.bytes;
    dt_error failure;
    dt_status status = dt_journal_append(&replica->journal, &replica->ledger, &failure);
    dt_replica_wake_by(replica, checkpoint_due_ns(replica));
    if (status == DT_OK && replica->journal.bytes == bytes_before)
        return DT_OK; /* nothing was written, so nothing is known of the disk */
    return watch_disk(replica, status, &failure, error);
}

static void announce_step(dt_replica *replica, bool remote)
{
    const dt_ledger *ledger = &replica->ledger;
    dt_buffer *labels = &replica->labels;
    dt_buffer_clear(labels);
    for (size_t i = 0; i < ledger->staged_count; i++) {
        if (!dt_staged_is_new_label(&ledger->staged[i]))
            continue;
        dt_reader label;
        dt_item_open(ledger->staged[i].item, &label);
        dt_put(labels, label.at, label.left);
    }
    dt_step step = {replica->now, &ledger->edits, dt_reader_over(labels->data, labels->size),
                    dt_ledger_mark(ledger), remote};
    if (step.mark != ledger->mark || labels->size > 0)
        replica->options.host.committing(replica->options.host.context, &step);
}

dt_status dt_replica_settle(dt_replica *replica, dt_origin origin, dt_error *error)
{
    dt_ledger *ledger = &replica->ledger;
    dt_status status = ledger->staged_count > 0 ? make_safe(replica, error) : DT_OK;
    if (status != DT_OK || ledger->staged_count == 0) {
        dt_ledger_roll_back(ledger);
        return status;
    }

    /* Peers first: their work then overlaps ours. */
    if (!origin.is_repair)
        dt_peers_push(replica, origin.peer);
    const dt_replica_host *host = &replica->options.host;
    if (host->committing)
        announce_step(replica, origin.peer != NULL);
    size_t count;
    const dt_change *changes = dt_ledger_commit(ledger, &count);
    for (size_t i = 0; i < count && host->changed; i++)
        host->changed(host->context, &changes[i], origin.asker);

    if (origin.peer)
        *(origin.is_repair ? &replica->traffic.items_repaired : &replica->traffic.items_taken) +=
            ledger->staged_count;
    dt_ledger_finish(ledger);
    dt_peers_enliven(replica);
    dt_replica_wake_by(replica, dt_horizon_due_ns(replica));
    return DT_OK;
}

dt_status dt_replica_stage_batch(dt_replica *replica, const dt_buffer *batch, dt_error *error)
{
    dt_reader items = dt_reader_over(batch->data, batch->size);
    dt_status status = DT_OK;
    for (dt_reader item; status == DT_OK && dt_batch_next(&items, &item);)
        status = dt_ledger_stage(&replica->ledger, item, error);
    if (status != DT_OK)
        dt_ledger_roll_back(&replica->ledger);
    return status;
}

static bool is_only_fading(const dtdb *db, const dtdb_update *update)
{
    for (size_t i = 0; i < update->patch_count; i++)
        if (!dtdb_describe(db)->layers[update->patches[i].layer].fades)
            return false;
    return update->patch_count > 0 && update->record_count == 0;
}

static dt_status resolve_and_settle(dt_replica *replica, const dtdb_update *update,
                                    const dt_author *author, dt_error *error)
{
    DT_TRY(dtdb_resolve(replica->ledger.db, update, &replica->edits, error));
    dt_signature signature =
        dt_signature_now(&replica->ledger, &replica->options, replica->now.wall_ns);
    signature.only_fading = is_only_fading(replica->ledger.db, update);
    DT_TRY(dt_draft(&replica->ledger, &replica->edits, author, signature, &replica->batch, error));
    DT_TRY(dt_replica_stage_batch(replica, &replica->batch, error));
    return dt_replica_settle(replica, (dt_origin){.asker = author->asker}, error);
}

/* What one large update made them grow to is given back. */
static void trim_scratch(dt_replica *replica)
{
    if (replica->edits.tile_capacity > 4096) {
        dtdb_edits_free(&replica->edits);
        dt_buffer_free(&replica->batch);
    }
}

dt_status dt_replica_apply(dt_replica *replica, const dtdb_update *update, const dt_author *author,
                           bool *repeated, dt_error *error)
{
    *repeated = dt_draft_is_repeat(&replica->ledger, author);
    if (*repeated) {
        replica->traffic.repeats++;
        return DT_OK;
    }
    dt_status status = resolve_and_settle(replica, update, author, error);
    replica->traffic.updates += status == DT_OK;
    trim_scratch(replica);
    return status;
}

dt_status dt_replica_write(dt_replica *replica, dt_moment now, const dtdb_update *update,
                           const dt_author *author, dt_outcome *outcome, dt_error *error)
{
    replica->now = now;
    if (!dt_replica_forwards(replica) || (replica->options.is_field && update->record_count == 0)) {
        bool repeated;
        dt_status status = dt_replica_apply(replica, update, author, &repeated, error);
        *outcome = repeated ? DT_REPEATED : DT_APPLIED;
        return status;
    }

    /* What is wrong, or in conflict with what this site has seen, need not travel. A repeat must
     * not be judged so, since it conflicts with itself. */
    *outcome = DT_FORWARDED;
    if (!dt_draft_is_repeat(&replica->ledger, author)) {
        dt_status status = dtdb_resolve(replica->ledger.db, update, &replica->edits, error);
        trim_scratch(replica);
        DT_TRY(status);
    }
    return dt_forward_update(replica, update, author, error);
}
