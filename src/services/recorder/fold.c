/* Folding the oldest changes into the starting state. It reads only the file, so it runs beside the
 * service, which waits for no more than the last few steps to be copied. */
#include "services/recorder/internal.h"

#include <unistd.h>

/* The steps that came during the fold are copied until no more than this is left. */
#define LAST_LAP_BYTES ((size_t)256 << 10)
#define MOST_LAPS 16

/* The fewest steps that leave two thirds of the limit. Steps of one time stay together. */
static size_t steps_to_fold(const dt_history *history, size_t most_bytes)
{
    size_t steps = 0;
    while (history->sound_end - dt_history_end_of(history, steps) > most_bytes / 3 * 2)
        steps++;
    return steps > 0 ? dt_history_steps_until(history, history->steps[steps - 1].time_us) : 0;
}

static dt_status put_thing(const dt_history *history, uint32_t version, dt_buffer *pieces,
                           dt_error *error)
{
    dt_piece piece = dt_history_piece(history, version);
    if (piece.form == DT_PIECE_RECORD) {
        dtdb_record record;
        DT_TRY(dt_history_record(history, version, &record, error));
        if (!record.deleted)
            dt_piece_put_record(pieces, &record);
        return DT_OK;
    }
    dt_twists tile;
    DT_TRY(dt_history_tile(history, version, &tile, error));
    if (!dt_twists_are_zero(&tile))
        dt_piece_put_tile(pieces, DT_PIECE_TILE, piece.tile, &tile);
    return DT_OK;
}

static dt_status write_start(dt_history *history, size_t steps, dt_tape *tape, dt_error *error)
{
    DT_TRY(dt_history_index(history, steps, error));
    const dt_step_place *last = &history->steps[steps - 1];
    dt_spool spool = {tape, {last->time_us, last->mark}};
    dt_status status = DT_OK;
    for (size_t i = 0; status == DT_OK && i < history->index.thing_count; i++) {
        status = put_thing(history, history->index.things[i].latest, &spool.pieces, error);
        if (status == DT_OK)
            status = dt_spool_turn(&spool, error);
    }
    status = dt_spool_end(&spool, status, error);
    tape->changes_at = tape->end;
    return status;
}

/* Copies from `*at` in the old file, up to `end`. */
static dt_status copy(const dt_history *from, size_t *at, size_t end, dt_tape *tape,
                      dt_error *error)
{
    while (*at < end) {
        uint8_t bytes[32768];
        size_t wanted = end - *at < sizeof bytes ? end - *at : sizeof bytes;
        ssize_t got = pread(from->fd, bytes, wanted, (off_t)*at);
        if (got <= 0)
            return dt_fail(error, DT_SYSTEM, "cannot read %s at byte %zu", from->path, *at);
        DT_TRY(dt_tape_append(tape, bytes, (size_t)got, error));
        *at += (size_t)got;
    }
    return DT_OK;
}

static size_t end_now(dt_recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    size_t end = recorder->tape.end;
    pthread_mutex_unlock(&recorder->lock);
    return end;
}

static dt_status copy_nearly_all(dt_recorder *recorder, const dt_history *history, size_t *at,
                                 dt_tape *tape, dt_error *error)
{
    for (int lap = 0; lap == 0 || (lap < MOST_LAPS && end_now(recorder) - *at > LAST_LAP_BYTES);
         lap++) {
        DT_TRY(copy(history, at, end_now(recorder), tape, error));
        if (fdatasync(tape->fd) != 0)
            return dt_fail_errno(error, "cannot write %s", tape->path);
    }
    return DT_OK;
}

static dt_status fold(dt_recorder *recorder, dt_history *history, size_t steps, dt_error *error)
{
    dt_history_header header = history->header;
    header.start_us = history->steps[steps - 1].time_us;
    header.folded = true;
    dt_outfile file;
    dt_tape tape;
    DT_TRY(dt_tape_begin(&tape, &file, recorder->path, &header, error));
    size_t at = dt_history_end_of(history, steps);
    dt_status status = write_start(history, steps, &tape, error);
    if (status == DT_OK)
        status = copy_nearly_all(recorder, history, &at, &tape, error);

    pthread_mutex_lock(&recorder->lock);
    if (status == DT_OK)
        status = copy(history, &at, recorder->tape.end, &tape, error);
    status = dt_outfile_close(&file, status, error);
    if (status == DT_OK) {
        dt_tape old = recorder->tape;
        recorder->tape = tape;
        tape = old;
    }
    pthread_mutex_unlock(&recorder->lock);
    dt_tape_close(&tape);
    return status;
}

dt_status dt_recorder_fold(dt_recorder *recorder, dt_error *error)
{
    dt_history *history;
    DT_TRY(dt_history_open(recorder->path, &history, error));
    size_t steps = steps_to_fold(history, recorder->options.most_bytes);
    dt_status status = steps > 0 ? fold(recorder, history, steps, error) : DT_OK;
    dt_history_close(history);
    return status;
}
