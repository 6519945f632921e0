#include "services/replica/state_file.h"

#include "util/hash.h"

#define MAGIC "DTSTATE\n"

enum {
    MAGIC_BYTES = 8,
    START_BYTES = MAGIC_BYTES + 4,
    BATCH_BYTES = 64 * 1024, /* what one damaged byte can cost a checkpoint */
};

int dt_epoch_compare(dt_epoch a, dt_epoch b)
{
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    return (a.writer > b.writer) - (a.writer < b.writer);
}

void dt_state_begin(dt_buffer *file, const dtdb *db, dt_epoch epoch)
{
    const dtdb_spec *spec = dtdb_describe(db);
    dt_put(file, MAGIC, MAGIC_BYTES);
    dt_put_u32(file, DT_STATE_FORMAT);
    size_t begun = dt_entry_begin(file);
    dt_put_u32(file, epoch.number);
    dt_put_u64(file, epoch.writer);
    dt_put_u64(file, dt_extent_hash(spec));
    dt_put_u64(file, dtdb_base_hash(db, DTDB_ELEVATION));
    for (uint32_t layer = 0; layer < spec->layer_count; layer++)
        dt_put_u64(file, dt_grid_hash(&spec->layers[layer]));
    dt_entry_end(file, begun);
}

typedef struct file_writer {
    dt_buffer *file;
    size_t begun;
} file_writer;

static void write_item(void *context, const dt_item *item)
{
    file_writer *writer = context;
    if (item->bytes[0] == DT_ITEM_ROLE)
        return;
    dt_batch_put(writer->file, item->bytes, item->size);
    if (writer->file->size - writer->begun >= BATCH_BYTES) {
        dt_entry_end(writer->file, writer->begun);
        writer->begun = dt_entry_begin(writer->file);
    }
}

dt_status dt_state_write(dt_buffer *file, const dt_ledger *ledger, dt_epoch epoch, dt_error *error)
{
    dt_state_begin(file, ledger->db, epoch);
    file_writer writer = {file, dt_entry_begin(file)};
    dt_store_visit(&ledger->store, DT_EVERY_KEY, write_item, &writer);
    dt_entry_end(file, writer.begun);
    if (file->size > writer.begun)
        dt_entry_end(file, dt_entry_begin(file));
    return file->failed ? dt_fail_memory(error) : DT_OK;
}

static dt_status entry_at(const dt_state_reader *reader, size_t position, dt_reader *entry)
{
    return dt_entry_open(reader->bytes + position, reader->size - position, entry);
}

/* Layers added since the file was written do no harm. */
static const char *misfit_of(dt_reader *header, const dtdb *db)
{
    const dtdb_spec *spec = dtdb_describe(db);
    if (dt_get_u64(header) != dt_extent_hash(spec))
        return "extent";
    if (dt_get_u64(header) != dtdb_base_hash(db, DTDB_ELEVATION))
        return "set of buildings or the base elevation";
    for (uint32_t layer = 0; header->left > 0; layer++)
        if (layer == spec->layer_count || dt_get_u64(header) != dt_grid_hash(&spec->layers[layer]))
            return "layers or detail spacing";
    return NULL;
}

dt_status dt_state_open(dt_state_reader *reader, const dt_buffer *file, const dtdb *db,
                        dt_error *error)
{
    *reader = (dt_state_reader){.bytes = file->data, .size = file->size};
    if (file->size > 0 &&
        memcmp(file->data, MAGIC, file->size < MAGIC_BYTES ? file->size : MAGIC_BYTES) != 0)
        return dt_fail(error, DT_DAMAGED, "it does not begin as a saved ground does");
    dt_reader header;
    dt_status status = DT_END;
    if (file->size >= START_BYTES) {
        DT_TRY(dt_format_check(dt_load_be32(file->data + MAGIC_BYTES), DT_STATE_FORMAT, error));
        status = entry_at(reader, START_BYTES, &header);
    }
    if (status != DT_OK)
        return dt_fail(error, status, "its header is %s",
                       status == DT_END ? "cut short" : "damaged");

    reader->position = reader->sound_end = START_BYTES + DT_ENTRY_FRAME_BYTES + header.left;
    reader->epoch.number = dt_get_u32(&header);
    reader->epoch.writer = dt_get_u64(&header);
    reader->misfit = misfit_of(&header, db);
    return DT_OK;
}

/* Passes over damage a byte at a time, until an entry is sound again. */
static bool next_entry(dt_state_reader *reader, dt_reader *entry)
{
    for (;; reader->position++) {
        dt_status status = entry_at(reader, reader->position, entry);
        if (status == DT_END)
            return false;
        if (status == DT_OK)
            break;
        if (reader->damaged_bytes++ == 0)
            reader->first_damaged = reader->position;
    }
    reader->position = reader->sound_end = reader->position + DT_ENTRY_FRAME_BYTES + entry->left;
    return true;
}

dt_status dt_state_load(dt_state_reader *reader, dt_ledger *ledger, dt_loading how, dt_error *error)
{
    for (dt_reader batch; next_entry(reader, &batch);) {
        reader->complete = batch.left == 0;
        reader->batches += batch.left > 0;
        if (reader->misfit && batch.left > 0)
            return dt_fail(error, DT_INVALID, "it was made on other terrain: the %s differs",
                           reader->misfit);
        for (dt_reader item; dt_batch_next(&batch, &item);) {
            dt_reader peek = item;
            dt_head head = dt_head_get(&peek);
            if (how != DT_STAGE_ALL_BUT_FADING || !dt_item_fades(ledger->db, &head))
                DT_TRY(dt_ledger_stage(ledger, item, error));
        }
        if (batch.failed)
            return dt_fail(error, DT_DAMAGED, "the entry before byte %zu is malformed",
                           reader->position);
        if (how == DT_COMMIT_EACH_ENTRY)
            DT_TRY(dt_ledger_commit_quietly(ledger, error));
    }
    return DT_OK;
}
