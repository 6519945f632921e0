/* Epochs: leaving one ground for another. */
#include "services/replica/draft.h"
#include "services/replica/internal.h"

dt_status dt_replica_save(dt_replica *replica, dt_buffer *file, dt_error *error)
{
    return dt_state_write(file, &replica->ledger, replica->journal.epoch, error);
}

static dt_status stage_file(dt_ledger *ledger, const dt_buffer *file, dt_error *error)
{
    dt_state_reader reader;
    dt_status status = dt_state_open(&reader, file, ledger->db, error);
    if (status != DT_OK)
        return status == DT_END ? DT_DAMAGED : status;
    DT_TRY(dt_state_load(&reader, ledger, DT_STAGE_ALL, error));
    if (reader.damaged_bytes)
        return dt_fail(error, DT_DAMAGED, "it is damaged at byte %zu", reader.first_damaged);
    if (!reader.complete || reader.sound_end != file->size)
        return dt_fail(error, DT_DAMAGED, "it is cut short at byte %zu", file->size);
    return DT_OK;
}

static dt_status replace_ground(dt_replica *replica, dt_epoch epoch, const dt_buffer *seed,
                                dt_error *error)
{
    dt_ledger_clear(&replica->ledger);
    DT_TRY(dt_replica_stage_batch(replica, seed, error));
    DT_TRY(dt_ledger_commit_quietly(&replica->ledger, error));
    return dt_journal_checkpoint(&replica->journal, &replica->ledger, epoch, error);
}

static void announce(dt_replica *replica)
{
    dt_repair_abandon(replica);
    dt_assemblies_clear(&replica->assemblies);
    replica->forgetting.stamp = 0;
    for (size_t i = 0; i < replica->peer_count; i++) {
        replica->peers[i]->has_summary = replica->peers[i]->worth_a_walk = false;
        replica->peers[i]->exhausted_sum = 0;
    }
    replica->enlivened_ns = replica->checkpointed_ns = replica->now.steady_ns;
    replica->summarised_ns = replica->now.steady_ns - DT_SECOND;
    dt_replica_wake_by(replica, replica->now.steady_ns);
    if (replica->options.host.replaced)
        replica->options.host.replaced(replica->options.host.context);
}

/* The checkpoint is what commits the new epoch. If it cannot be written, the old ground is back. */
static dt_status enter(dt_replica *replica, dt_epoch epoch, const dt_buffer *seed, dt_error *error)
{
    dt_buffer old = {0};
    dt_status status = dt_replica_save(replica, &old, error);
    if (status == DT_OK && dt_replica_tally(replica).count > 0)
        status = dt_journal_archive(&replica->journal, &old, error);
    if (status == DT_OK) {
        status = replace_ground(replica, epoch, seed, error);
        if (status != DT_OK) {
            dt_ledger_clear(&replica->ledger);
            if (stage_file(&replica->ledger, &old, NULL) != DT_OK ||
                dt_ledger_commit_quietly(&replica->ledger, NULL) != DT_OK)
                dt_ledger_roll_back(&replica->ledger);
        }
        announce(replica);
    }
    dt_buffer_free(&old);
    return status;
}

dt_status dt_epoch_follow(dt_replica *replica, dt_epoch epoch, dt_error *error)
{
    DT_TRY(enter(replica, epoch, &(dt_buffer){0}, error));
    dt_replica_note(replica, "followed another site into epoch %u", (unsigned)epoch.number);
    return DT_OK;
}

/* Leaves out what is only there to say that something has gone. */
static dt_status copy_living(const dtdb *db, const dtdb_edits *all, dtdb_edits *living,
                             dt_error *error)
{
    for (size_t i = 0; i < all->tile_count; i++) {
        dtdb_tile_edit tile = all->tiles[i];
        bool latest = dtdb_describe(db)->layers[tile.id.layer].merge == DTDB_LATEST, any = false;
        for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
            if (latest && tile.words[post] == DTDB_UNWRITTEN)
                tile.words[post] = DTDB_UNTOUCHED;
            any |= tile.words[post] != (latest ? DTDB_UNTOUCHED : 0);
        }
        dtdb_tile_edit *copy = any ? dtdb_edits_tile(living, db, tile.id) : NULL;
        if (any && !copy)
            return dt_fail_memory(error);
        if (copy)
            *copy = tile;
    }
    for (size_t i = 0; i < all->record_count; i++)
        if (!all->records[i].deleted && !dtdb_edits_add_record(living, &all->records[i]))
            return dt_fail_memory(error);
    return DT_OK;
}

/* The file's ground as one update of ours. Its own items will not do: their writers may still be
 * writing, from version 1 again, and its events must be free to happen again. */
static dt_status draft_seed(dt_replica *replica, const dt_buffer *file, uint64_t id,
                            dt_buffer *seed, dt_error *error)
{
    dt_ledger scratch = {.db = replica->ledger.db};
    dtdb_edits living = {0};
    dt_status status = stage_file(&scratch, file, error);
    if (status == DT_OK)
        status = copy_living(scratch.db, &scratch.edits, &living, error);
    dt_ledger_roll_back(&scratch);
    if (status == DT_OK) {
        dt_author author = {.request_id = id, .cause = "the epoch's starting ground"};
        dt_signature signature =
            dt_signature_now(&scratch, &replica->options, replica->now.wall_ns);
        signature.stamp =
            1; /* so that any write of the epoch beats it, even one made before it came */
        status = dt_draft(&scratch, &living, &author, signature, seed, error);
    }
    dtdb_edits_free(&living);
    dt_ledger_free(&scratch);
    return status;
}

dt_status dt_replica_restart(dt_replica *replica, dt_moment now, const dt_buffer *file,
                             dt_error *error)
{
    replica->now = now;
    if (replica->journal.epoch.number == UINT32_MAX)
        return dt_fail(error, DT_FULL, "the epochs are used up; save, and restore at a new site");
    dt_epoch epoch = {replica->journal.epoch.number + 1, replica->options.writer};
    dt_buffer seed = {0};
    /* The writer is random, so as the seed's request id it is no client's. */
    dt_status status = file ? draft_seed(replica, file, epoch.writer, &seed, error) : DT_OK;
    if (status == DT_OK)
        status = enter(replica, epoch, &seed, error);
    if (status == DT_OK)
        dt_replica_note(replica, "began epoch %u", (unsigned)epoch.number);
    dt_buffer_free(&seed);
    return status;
}
