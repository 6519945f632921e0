/* A step for each commit; and when to fold, to pause and to try again. */
#include "services/recorder/internal.h"

#include "dtdb/tiles.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/thread.h"

#include <stdlib.h>

#define RETRY_NS (10 * DT_SECOND)
#define LOOK_NS DT_SECOND /* between looks at whether the file is still there */
#define FOLD_WATCH_NS (100 * DT_MS)

/* One change of a tile in so many is stored whole, so that a reader need go back no further. */
#define WHOLE_ONE_IN 8

/* What one large step made the scratch grow to is given back. */
#define KEPT_BYTES ((size_t)4 << 20)

static int64_t microseconds(dt_moment now)
{
    return now.wall_ns > 0 ? now.wall_ns / DT_US : 0;
}

int64_t dt_recorder_next_us(dt_recorder *recorder, int64_t now_us)
{
    recorder->last_us = now_us > recorder->last_us ? now_us : recorder->last_us + 1;
    return recorder->last_us;
}

static void pause_for(dt_recorder *recorder, const dt_error *why, dt_moment now)
{
    if (!recorder->trouble.message[0])
        dt_warn(recorder->options.observer, "the history pauses: %s", why->message);
    recorder->trouble = *why;
    recorder->due_ns = now.steady_ns + RETRY_NS;
}

static void *fold_aside(void *context)
{
    dt_recorder *recorder = context;
    recorder->fold_status = dt_recorder_fold(recorder, &recorder->fold_error);
    atomic_store(&recorder->fold_is_over, true);
    return NULL;
}

/* Returns whether all went well. */
static bool finish_fold(dt_recorder *recorder)
{
    if (!recorder->folding)
        return true;
    pthread_join(recorder->folder, NULL);
    recorder->folding = false;
    if (recorder->fold_status != DT_OK)
        dt_warn(recorder->options.observer, "the history cannot be folded: %s",
                recorder->fold_error.message);
    return recorder->fold_status == DT_OK;
}

static void fold_if_due(dt_recorder *recorder, dt_moment now)
{
    const dt_tape *tape = &recorder->tape;
    if (recorder->folding || now.steady_ns < recorder->next_fold_ns || tape->fd < 0 ||
        tape->end - tape->changes_at <= recorder->options.most_bytes)
        return;
    atomic_store(&recorder->fold_is_over, false);
    recorder->folding = dt_thread_start(&recorder->folder, fold_aside, recorder, NULL) == DT_OK;
    recorder->due_ns = now.steady_ns + FOLD_WATCH_NS;
}

static void resume(dt_recorder *recorder, dt_moment now)
{
    finish_fold(recorder);
    dt_tape_close(&recorder->tape);
    recorder->due_ns = DT_NEVER;
    dt_error why;
    if (dt_recorder_resume(recorder, microseconds(now), &why) != DT_OK) {
        pause_for(recorder, &why, now);
        return;
    }
    if (recorder->trouble.message[0])
        dt_warn(recorder->options.observer, "the history goes on");
    recorder->trouble.message[0] = '\0';
    fold_if_due(recorder, now);
}

dt_status dt_recorder_open(const dt_recorder_options *options, dt_moment now,
                           dt_recorder **recorder, dt_error *error)
{
    char path[DT_PATH_BYTES];
    *recorder = NULL;
    DT_TRY(dt_path_join(path, options->folder, DT_HISTORY_FILE, error));
    dt_recorder *made = calloc(1, sizeof *made);
    if (!made)
        return dt_fail_memory(error);
    made->options = *options;
    memcpy(made->path, path, sizeof path);
    made->tape.fd = -1;
    made->random = (uint64_t)now.wall_ns;
    pthread_mutex_init(&made->lock, NULL);
    resume(made, now);
    *recorder = made;
    return DT_OK;
}

void dt_recorder_close(dt_recorder *recorder)
{
    if (!recorder)
        return;
    finish_fold(recorder);
    dt_tape_close(&recorder->tape);
    pthread_mutex_destroy(&recorder->lock);
    dt_buffer_free(&recorder->step);
    free(recorder);
}

static void put_tile(dt_recorder *recorder, const dtdb_tile_edit *edit)
{
    const dtdb *db = recorder->options.db;
    uint32_t blank = dt_blank_word(db, edit->id.layer), words[DTDB_TILE_POSTS];
    bool whole = dt_random_below(&recorder->random, WHOLE_ONE_IN) == 0;
    bool as_it_is = blank == 0 && !whole;
    if (!as_it_is) {
        const dtdb_plane *plane = &db->planes[edit->id.layer];
        dtdb_tile_words(db, edit->id, words);
        for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
            words[post] =
                dtdb_word_edited(plane, words[post], edit->words[post]) - (whole ? 0 : words[post]);
    }
    dt_twists twists;
    dt_twists_of(as_it_is ? edit->words : words, whole ? blank : 0, &twists);
    if (whole || !dt_twists_are_zero(&twists))
        dt_piece_put_tile(&recorder->step, whole ? DT_PIECE_TILE : DT_PIECE_OFFSETS, edit->id,
                          &twists);
}

static void put_step(dt_recorder *recorder, const dt_step *step)
{
    const dt_step_head head = {dt_recorder_next_us(recorder, microseconds(step->now)), step->mark,
                               step->remote, step->labels};
    size_t begun = dt_step_begin(&recorder->step, &head);
    const dtdb_edits *edits = step->edits;
    const dtdb_layer *layers = dtdb_describe(recorder->options.db)->layers;
    for (size_t i = 0; i < edits->tile_count; i++)
        if (!layers[edits->tiles[i].id.layer].fades)
            put_tile(recorder, &edits->tiles[i]);
    for (size_t i = 0; i < edits->record_count; i++)
        dt_piece_put_record(&recorder->step, &edits->records[i]);
    dt_entry_end(&recorder->step, begun);
}

/* Someone who is short of disk may remove the file, and the rest would then be written to no one.
 * During a fold the tape is that thread's to look at. */
static void pause_if_misplaced(dt_recorder *recorder, dt_moment now)
{
    if (recorder->folding || now.steady_ns < recorder->next_look_ns)
        return;
    recorder->next_look_ns = now.steady_ns + LOOK_NS;
    dt_error why;
    if (dt_tape_check_place(&recorder->tape, &why) != DT_OK) {
        pause_for(recorder, &why, now);
        recorder->due_ns = now.steady_ns;
    }
}

void dt_recorder_step(dt_recorder *recorder, const dt_step *step)
{
    if (!recorder->trouble.message[0])
        pause_if_misplaced(recorder, step->now);
    if (recorder->trouble.message[0])
        return;
    put_step(recorder, step);
    dt_error why;
    pthread_mutex_lock(&recorder->lock);
    dt_status status = dt_tape_take(&recorder->tape, &recorder->step, &why);
    pthread_mutex_unlock(&recorder->lock);
    if (recorder->step.capacity > KEPT_BYTES)
        dt_buffer_free(&recorder->step);
    if (status == DT_OK)
        fold_if_due(recorder, step->now);
    else
        pause_for(recorder, &why, step->now);
}

void dt_recorder_replaced(dt_recorder *recorder, dt_moment now)
{
    resume(recorder, now);
}

int64_t dt_recorder_due_ns(const dt_recorder *recorder)
{
    return recorder->due_ns;
}

void dt_recorder_tick(dt_recorder *recorder, dt_moment now)
{
    if (now.steady_ns < recorder->due_ns)
        return;
    recorder->due_ns = DT_NEVER;
    if (recorder->folding && !atomic_load(&recorder->fold_is_over)) {
        recorder->due_ns = now.steady_ns + FOLD_WATCH_NS;
        return;
    }
    /* A fold fails on a file that has been removed or damaged, and resuming mends both. */
    bool failed = !finish_fold(recorder);
    if (failed)
        recorder->next_fold_ns = now.steady_ns + RETRY_NS;
    if (failed || recorder->trouble.message[0])
        resume(recorder, now);
    else
        fold_if_due(recorder, now);
}

void dt_recorder_status(dt_recorder *recorder, dt_json_writer *json)
{
    pthread_mutex_lock(&recorder->lock);
    dt_tape tape = recorder->tape;
    pthread_mutex_unlock(&recorder->lock);
    dt_json_begin_object(json, "history");
    dt_json_put_count(json, "bytes", tape.end - tape.changes_at);
    dt_json_put_count(json, "max_bytes", recorder->options.most_bytes);
    dt_json_put_count(json, "starting_state_bytes", tape.changes_at);
    dt_json_put_text(json, "trouble",
                     recorder->trouble.message[0] ? recorder->trouble.message : NULL);
    dt_json_end_object(json);
}
