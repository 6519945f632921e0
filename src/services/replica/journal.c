#include "services/replica/journal.h"

#include "util/hash.h"

#include <inttypes.h>
#include <stdarg.h>

static dt_status start_afresh(dt_journal *journal, const dtdb *db, dt_error *error)
{
    dt_buffer start = {0};
    dt_state_begin(&start, db, journal->epoch);
    const dt_disk *disk = journal->disk;
    dt_status status =
        start.failed ? dt_fail_memory(error)
                     : disk->replace(disk->context, DT_JOURNAL_FILE, start.data, start.size, error);
    if (status == DT_OK)
        journal->bytes = start.size;
    dt_buffer_free(&start);
    return status;
}

dt_status dt_journal_append(dt_journal *journal, const dt_ledger *ledger, dt_error *error)
{
    if (!journal->disk)
        return DT_OK;
    dt_buffer *entry = &journal->entry;
    dt_buffer_clear(entry);
    size_t begun = dt_entry_begin(entry);
    for (size_t i = 0; i < ledger->staged_count; i++) {
        /* Whole contributions, never steps: then no entry depends on another. */
        const dt_staged *staged = &ledger->staged[i];
        dt_head head = dt_item_open(staged->item, NULL);
        if (dt_item_fades(ledger->db, &head))
            journal->fading_unsaved = true;
        else if (head.kind == DT_ITEM_WRITES)
            dt_batch_put(entry, staged->offered.at, staged->offered.left);
        else if (head.kind != DT_ITEM_ROLE)
            dt_batch_put(entry, staged->item->bytes, staged->item->size);
    }
    dt_entry_end(entry, begun);
    if (entry->failed)
        return dt_fail_memory(error);
    if (entry->size == begun)
        return DT_OK;

    if (journal->bytes == 0)
        DT_TRY(start_afresh(journal, ledger->db, error));
    dt_status status = journal->disk->append(journal->disk->context, journal->bytes, entry->data,
                                             entry->size, error);
    journal->spoilt = status == DT_DAMAGED;
    DT_TRY(journal->spoilt ? DT_SYSTEM : status);
    journal->bytes += entry->size;
    return DT_OK;
}

dt_status dt_journal_checkpoint(dt_journal *journal, const dt_ledger *ledger, dt_epoch epoch,
                                dt_error *error)
{
    const dt_disk *disk = journal->disk;
    if (!disk) {
        journal->epoch = epoch;
        return DT_OK;
    }
    /* A buffer that grew by doubling would leave its smaller selves in the heap, for good. */
    dt_buffer file = {0};
    if (!dt_buffer_reserve(&file, journal->checkpoint_bytes + journal->bytes))
        dt_buffer_free(&file);
    dt_status status = dt_state_write(&file, ledger, epoch, error);
    if (status == DT_OK)
        status = disk->replace(disk->context, DT_CHECKPOINT_FILE, file.data, file.size, error);
    if (status == DT_OK) {
        /* Until it is replaced the old journal does no harm: its items merge again to no effect,
         * or it is of an older epoch and is ignored. */
        journal->epoch = epoch;
        journal->checkpoint_bytes = file.size;
        journal->fading_unsaved = journal->spoilt = false;
        journal->bytes = 0;
        start_afresh(journal, ledger->db, NULL); /* or else the next append tries again */
    }
    dt_buffer_free(&file);
    dt_buffer_free(&journal->entry);
    return status;
}

dt_status dt_journal_archive(const dt_journal *journal, const dt_buffer *file, dt_error *error)
{
    if (!journal->disk)
        return DT_OK;
    char name[64];
    snprintf(name, sizeof name, "archive/epoch-%u-%016" PRIx64 ".dts",
             (unsigned)journal->epoch.number, journal->epoch.writer);
    return journal->disk->replace(journal->disk->context, name, file->data, file->size, error);
}

/* ---- Recovery ---- */

typedef struct stored {
    const char *name;
    dt_buffer contents;
    bool exists, is_open;
    dt_state_reader reader;
} stored;

DT_PRINTF(2, 3) static void report(dt_journal *journal, const char *format, ...)
{
    char *damage = journal->damage.message;
    size_t used = strlen(damage), room = sizeof journal->damage.message;
    if (used > 0 && used + 2 < room)
        used += (size_t)snprintf(damage + used, room - used, "; ");
    va_list values;
    va_start(values, format);
    vsnprintf(damage + used, room - used, format, values);
    va_end(values);
}

static dt_status blame(const dt_journal *journal, const stored *file, dt_status status,
                       dt_error *error)
{
    dt_error_prefix(error, "%s/%s: ", journal->disk->folder, file->name);
    if (status == DT_NO_MEMORY || status == DT_UNSUPPORTED || status == DT_FULL || !error)
        return status;
    return dt_fail(error, status == DT_END ? DT_DAMAGED : status,
                   "%s; put back what was there, or move %s aside to start from the base terrain",
                   error->message, journal->disk->folder);
}

static dt_status read_stored(const dt_journal *journal, stored *file, dt_error *error)
{
    dt_status status =
        journal->disk->read(journal->disk->context, file->name, &file->contents, error);
    file->exists = status == DT_OK;
    return status == DT_NOT_FOUND ? DT_OK : status;
}

static dt_status load_both(dt_journal *journal, dt_ledger *ledger, stored *checkpoint, stored *log,
                           dt_loading how, dt_error *error)
{
    stored *files[] = {checkpoint, log};
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        stored *file = files[i];
        if (!file->exists)
            continue;
        dt_status status = dt_state_open(&file->reader, &file->contents, ledger->db, error);
        if (status == DT_END && file == log)
            continue;
        if (status == DT_OK && file == log && checkpoint->is_open) {
            int order = dt_epoch_compare(log->reader.epoch, journal->epoch);
            if (order < 0)
                continue; /* a new epoch's checkpoint was written, and its journal not yet */
            if (order > 0)
                status = dt_fail(error, DT_DAMAGED, "it is of a later epoch than the checkpoint");
        }
        if (status == DT_OK)
            status = dt_state_load(&file->reader, ledger, how, error);
        if (status != DT_OK)
            return blame(journal, file, status, error);
        file->is_open = true;
        journal->epoch = file->reader.epoch;
    }
    return dt_ledger_commit_quietly(ledger, error);
}

/* Returns whether a copy was kept, so that the file may be replaced. */
static bool set_aside(dt_journal *journal, const stored *file)
{
    char name[64];
    snprintf(name, sizeof name, "%s.damaged-%08x", file->name,
             (unsigned)dt_hash_bytes(0, file->contents.data, file->contents.size));
    bool kept = journal->disk->replace(journal->disk->context, name, file->contents.data,
                                       file->contents.size, NULL) == DT_OK;
    if (kept)
        report(journal, "a copy is kept as %s", name);
    return kept;
}

/* Returns whether the files should be written anew. */
static bool report_damage(dt_journal *journal, const stored *checkpoint, const stored *log)
{
    const char *folder = journal->disk->folder;
    bool may_replace = true;
    if (checkpoint->exists && (checkpoint->reader.damaged_bytes || !checkpoint->reader.complete)) {
        report(journal, "%s/checkpoint is %s at byte %zu, and the changes stored there are lost",
               folder, checkpoint->reader.damaged_bytes ? "damaged" : "cut short",
               checkpoint->reader.damaged_bytes ? checkpoint->reader.first_damaged
                                                : checkpoint->reader.sound_end);
        may_replace &= set_aside(journal, checkpoint);
    }
    if (!checkpoint->exists && log->reader.batches > 0)
        report(journal, "%s/checkpoint is missing, so only the journal's changes were loaded",
               folder);
    if (checkpoint->exists && !log->exists)
        report(journal, "%s/journal is missing, so any changes since the checkpoint are lost",
               folder);
    if (log->reader.damaged_bytes) {
        report(journal, "%s/journal is damaged at byte %zu, and the changes stored there are lost",
               folder, log->reader.first_damaged);
        may_replace &= set_aside(journal, log);
    } else if (log->exists && (log->reader.sound_end == 0 ||
                               (log->is_open && log->reader.sound_end < log->contents.size))) {
        report(journal, "%s/journal is cut short at byte %zu, so its last entry is left out",
               folder, log->contents.size);
    }
    return may_replace && journal->damage.message[0] != '\0';
}

static dt_status load(dt_journal *journal, dt_ledger *ledger, stored *checkpoint, stored *log,
                      dt_error *error)
{
    DT_TRY(read_stored(journal, checkpoint, error));
    DT_TRY(read_stored(journal, log, error));
    /* In a store that was nearly full, two changes that cancel may not fit one at a time; and the
     * checkpoint may hold heat that had faded, and made room, by the journal's end. */
    dt_status status = load_both(journal, ledger, checkpoint, log, DT_COMMIT_EACH_ENTRY, error);
    for (dt_loading how = DT_STAGE_ALL; status == DT_FULL && how <= DT_STAGE_ALL_BUT_FADING;
         how++) {
        dt_ledger_clear(ledger);
        status = load_both(journal, ledger, checkpoint, log, how, error);
        if (status == DT_OK && how == DT_STAGE_ALL_BUT_FADING)
            report(journal, "the fading layers did not fit, and were left out");
    }
    DT_TRY(status);

    journal->checkpoint_bytes = checkpoint->contents.size;
    journal->bytes = log->is_open && !log->reader.misfit ? log->reader.sound_end : 0;
    bool rewrite = report_damage(journal, checkpoint, log);
    if (!log->exists && !checkpoint->exists)
        start_afresh(journal, ledger->db, NULL);
    if (rewrite || !checkpoint->exists || checkpoint->reader.misfit)
        dt_journal_checkpoint(journal, ledger, journal->epoch, NULL);
    return DT_OK;
}

dt_status dt_journal_recover(dt_journal *journal, dt_ledger *ledger, dt_error *error)
{
    if (!journal->disk)
        return DT_OK;
    stored checkpoint = {.name = DT_CHECKPOINT_FILE}, log = {.name = DT_JOURNAL_FILE};
    dt_status status = load(journal, ledger, &checkpoint, &log, error);
    dt_buffer_free(&checkpoint.contents);
    dt_buffer_free(&log.contents);
    return status;
}
