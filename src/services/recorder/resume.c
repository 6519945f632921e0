/* Taking up a history, whatever was left of it: at the start, in a new epoch, and after trouble. */
#include "services/recorder/internal.h"

#include "dtdb/tiles.h"
#include "services/replica/state_file.h"
#include "util/rect.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* ---- Catching up: writing whatever differs between the history's end and the ground ---- */

typedef struct catching {
    const dtdb *db;
    const dt_history *history; /* NULL for one that is only beginning */
    dt_spool spool;
    dt_status status;
    dt_error *error;
} catching;

static bool is_known(const catching *c, uint64_t name)
{
    return c->history && dt_key_index_find(&c->history->index.names, name) != DT_NO_PLACE;
}

static dt_status catch_tile(catching *c, dtdb_tile_id id, const dt_twists *recorded)
{
    uint32_t words[DTDB_TILE_POSTS];
    dt_twists now;
    dtdb_tile_words(c->db, id, words);
    dt_twists_of(words, dt_blank_word(c->db, id.layer), &now);
    if (memcmp(&now, recorded, sizeof now) == 0)
        return DT_OK;
    dt_piece_put_tile(&c->spool.pieces, DT_PIECE_TILE, id, &now);
    return dt_spool_turn(&c->spool, c->error);
}

static bool is_same_record(const dtdb_record *a, const dtdb_record *b)
{
    if (a->deleted || b->deleted)
        return a->deleted == b->deleted;
    return a->box.x0 == b->box.x0 && a->box.y0 == b->box.y0 && a->box.x1 == b->box.x1 &&
           a->box.y1 == b->box.y1 && a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

static dt_status catch_record(catching *c, const dtdb_record *recorded)
{
    dtdb_record now;
    if (dtdb_record_get(c->db, recorded->kind, recorded->key, &now) != DT_OK)
        now = (dtdb_record){recorded->kind, recorded->key, .deleted = true};
    if (is_same_record(&now, recorded))
        return DT_OK;
    dt_piece_put_record(&c->spool.pieces, &now);
    return dt_spool_turn(&c->spool, c->error);
}

static dt_status catch_known(catching *c, uint32_t version)
{
    dt_piece piece = dt_history_piece(c->history, version);
    if (piece.form == DT_PIECE_RECORD) {
        dtdb_record record;
        DT_TRY(dt_history_record(c->history, version, &record, c->error));
        return catch_record(c, &record);
    }
    dt_twists tile;
    DT_TRY(dt_history_tile(c->history, version, &tile, c->error));
    if (!dtdb_tile_is_valid(c->db, piece.tile))
        return dt_history_malformed(c->history, c->history->index.versions[version].at, c->error);
    return catch_tile(c, piece.tile, &tile);
}

static dt_status catch_new_tile(void *context, dtdb_tile_id id)
{
    catching *c = context;
    if (dtdb_describe(c->db)->layers[id.layer].fades || is_known(c, dt_tile_name(id)))
        return DT_OK;
    return catch_tile(c, id, &(dt_twists){0});
}

static bool catch_new_record(void *context, const dtdb_record *record)
{
    catching *c = context;
    if (!is_known(c, dt_record_name(record->kind, record->key)))
        c->status = catch_record(c, &(dtdb_record){record->kind, record->key, .deleted = true});
    return c->status == DT_OK;
}

static dt_status catch_up(const dtdb *db, const dt_history *history, dt_tape *tape,
                          dt_step_head head, dt_error *error)
{
    catching c = {db, history, {tape, head}, DT_OK, error};
    for (size_t i = 0; c.status == DT_OK && history && i < history->index.thing_count; i++)
        c.status = catch_known(&c, history->index.things[i].latest);
    if (c.status == DT_OK)
        c.status = dtdb_tiles_each(db, catch_new_tile, &c);
    if (c.status == DT_OK)
        dtdb_records(db, 0, DT_EVERYWHERE, catch_new_record, &c);
    return dt_spool_end(&c.spool, c.status, error);
}

/* ---- Beginning one, and going on with one ---- */

static dt_status begin(dt_recorder *recorder, int64_t now_us, dt_error *error)
{
    const dt_recorder_options *options = &recorder->options;
    dt_buffer hashes = {0};
    dt_terrain_hashes_put(&hashes, options->db);
    const dt_history_header header = {.epoch = dt_replica_epoch(options->replica),
                                      .start_us = now_us,
                                      .placement = dtdb_describe(options->db)->placement,
                                      .terrain = dt_reader_over(hashes.data, hashes.size)};
    dt_outfile file;
    dt_tape *tape = &recorder->tape;
    dt_status status = hashes.failed ? dt_fail_memory(error)
                                     : dt_tape_begin(tape, &file, recorder->path, &header, error);
    dt_buffer_free(&hashes);
    DT_TRY(status);
    status = catch_up(options->db, NULL, tape,
                      (dt_step_head){now_us, dt_replica_mark(options->replica)}, error);
    tape->changes_at = tape->end;
    recorder->last_us = now_us;
    return dt_outfile_close_durably(&file, status, error);
}

static dt_status open_tape(dt_tape *tape, const char *path, const dt_history *history,
                           dt_error *error)
{
    size_t start_steps = dt_history_steps_until(history, history->header.start_us);
    *tape = (dt_tape){path, open(path, O_WRONLY | O_CLOEXEC), history->sound_end,
                      dt_history_end_of(history, start_steps)};
    return tape->fd >= 0 ? DT_OK : dt_fail_errno(error, "cannot write %s", path);
}

static dt_status go_on(dt_recorder *recorder, dt_history *history, int64_t now_us, dt_error *error)
{
    const dt_step_place *last = &history->steps[history->step_count - 1];
    DT_TRY(open_tape(&recorder->tape, recorder->path, history, error));
    recorder->last_us = last->time_us;
    uint64_t mark = dt_replica_mark(recorder->options.replica);
    if (last->mark == mark)
        return DT_OK;

    const dtdb *db = recorder->options.db;
    uint64_t time_us = (uint64_t)dt_recorder_next_us(recorder, now_us);
    uint8_t bytes[256];
    dt_buffer label = dt_buffer_over(bytes, sizeof bytes);
    dt_label_put(&label, &(dt_label){time_us, time_us, dtdb_describe(db)->extent, "terrainServ",
                                     "changes that the history had missed"});
    DT_TRY(dt_history_index(history, history->step_count, error));
    dt_step_head head = {(int64_t)time_us, mark, .labels = dt_reader_over(bytes, label.size)};
    return catch_up(db, history, &recorder->tape, head, error);
}

/* ---- Putting one away ---- */

static dt_status move_to(const dt_recorder *recorder, const char *name, char path[DT_PATH_BYTES],
                         dt_error *error)
{
    char folder[DT_PATH_BYTES];
    DT_TRY(dt_path_join(path, recorder->options.folder, name, error));
    DT_TRY(dt_path_beside(folder, path, "", error));
    DT_TRY(dt_folder_make(folder, error));
    if (rename(recorder->path, path) != 0)
        return dt_fail_errno(error, "cannot move %s to %s", recorder->path, path);
    return DT_OK;
}

/* A file that cannot be sealed is whole all the same; only a later cut would not show. */
static void seal(const char *path, const dt_history *history)
{
    dt_tape tape;
    dt_buffer last = {0};
    dt_entry_end(&last, dt_entry_begin(&last));
    if (open_tape(&tape, path, history, NULL) == DT_OK &&
        dt_tape_take(&tape, &last, NULL) == DT_OK) {
        tape.end = DT_SEAL_AT;
        dt_tape_append(&tape, &(uint8_t){DT_SEALED}, 1, NULL);
    }
    dt_tape_close(&tape);
    dt_buffer_free(&last);
}

static dt_status archive(const dt_recorder *recorder, const dt_history *history, dt_error *error)
{
    const dt_history_header *header = &history->header;
    if (history->end_us == header->start_us && !header->folded)
        return DT_OK; /* nothing happened in it */
    char name[64], path[DT_PATH_BYTES];
    snprintf(name, sizeof name, "archive/epoch-%u-%016" PRIx64 ".dth",
             (unsigned)header->epoch.number, header->epoch.writer);
    DT_TRY(move_to(recorder, name, path, error));
    seal(path, history);
    return DT_OK;
}

static dt_status set_aside(const dt_recorder *recorder, const char *why, int64_t now_us,
                           dt_error *error)
{
    char name[64], path[DT_PATH_BYTES];
    snprintf(name, sizeof name, DT_HISTORY_FILE ".aside-%" PRId64, now_us);
    DT_TRY(move_to(recorder, name, path, error));
    dt_warn(recorder->options.observer,
            "the history could not go on as it was, and is kept as %s: %s", path, why);
    return DT_OK;
}

/* Leaves a copy of the steps before the damage in the damaged file's place. */
static dt_status keep_sound_part(const dt_recorder *recorder, const dt_history *history,
                                 int64_t now_us, dt_error *error)
{
    dt_history_header header = history->header;
    header.sealed = false;
    dt_outfile file;
    dt_tape tape;
    DT_TRY(dt_tape_begin(&tape, &file, recorder->path, &header, error));
    dt_status status = dt_tape_append(&tape, history->bytes + history->steps_at,
                                      history->sound_end - history->steps_at, error);
    dt_tape_close(&tape);
    char why[128];
    snprintf(why, sizeof why, "it breaks off at byte %zu, and goes on from there",
             history->sound_end);
    if (status == DT_OK)
        status = set_aside(recorder, why, now_us, error);
    return dt_outfile_close_durably(&file, status, error);
}

static dt_status take_up(dt_recorder *recorder, dt_history *history, bool damaged, int64_t now_us,
                         dt_error *error)
{
    const dt_recorder_options *options = &recorder->options;
    dt_error why;
    if (dt_epoch_compare(history->header.epoch, dt_replica_epoch(options->replica)) != 0) {
        DT_TRY(damaged ? set_aside(recorder, "it is damaged", now_us, error)
                       : archive(recorder, history, error));
        return begin(recorder, now_us, error);
    }
    if (dt_terrain_hashes_check(history->header.terrain, options->db, &why) != DT_OK) {
        if (history->end_us > history->header.start_us)
            DT_TRY(set_aside(recorder, why.message, now_us, error));
        return begin(recorder, now_us, error);
    }
    if (damaged || history->header.sealed)
        DT_TRY(keep_sound_part(recorder, history, now_us, error));
    dt_status status = go_on(recorder, history, now_us, error);
    if (status != DT_DAMAGED)
        return status;
    dt_tape_close(&recorder->tape);
    DT_TRY(set_aside(recorder, "it is malformed", now_us, error));
    return begin(recorder, now_us, error);
}

dt_status dt_recorder_resume(dt_recorder *recorder, int64_t now_us, dt_error *error)
{
    dt_history *history;
    dt_error why;
    dt_status status = dt_history_salvage(recorder->path, &history, &why);
    if (history && history->step_count > 0 && (status == DT_OK || status == DT_DAMAGED)) {
        status = take_up(recorder, history, status == DT_DAMAGED, now_us, error);
    } else if (status == DT_SYSTEM || status == DT_NO_MEMORY) {
        *error = why;
    } else {
        const char *reason = status == DT_OK ? "it has no starting state" : why.message;
        status = status == DT_NOT_FOUND ? DT_OK : set_aside(recorder, reason, now_us, error);
        if (status == DT_OK)
            status = begin(recorder, now_us, error);
    }
    dt_history_close(history);
    if (status != DT_OK)
        dt_tape_close(&recorder->tape);
    return status;
}
