/* Where each version of each tile and record lies. It is built only once a ground is wanted. */
#include "services/history/internal.h"

#include <stdlib.h>

#define CACHE_LINE_BYTES 64
#define READ_AHEAD_BYTES 4096
#define USUAL_PIECE_BYTES 256

static dt_thing *thing_named(dt_piece_index *index, uint64_t name)
{
    size_t number = dt_key_index_find(&index->names, name);
    if (number != DT_NO_PLACE)
        return &index->things[number];
    dt_thing *grown =
        dt_array_grow(index->things, &index->thing_capacity, index->thing_count + 1, sizeof *grown);
    if (!grown)
        return NULL;
    index->things = grown;
    if (!dt_key_index_put(&index->names, name, index->thing_count))
        return NULL;
    grown[index->thing_count] = (dt_thing){name, 0};
    return &grown[index->thing_count++];
}

static uint64_t name_of(const dt_piece *piece)
{
    return piece->form == DT_PIECE_RECORD ? dt_record_name(piece->record_kind, piece->record_key)
                                          : dt_tile_name(piece->tile);
}

static bool add_version(dt_piece_index *index, const dt_piece *piece, size_t at)
{
    dt_version *grown = dt_array_grow(index->versions, &index->version_capacity,
                                      index->version_count + 2, sizeof *grown);
    if (!grown || index->version_count == INT32_MAX)
        return false;
    index->versions = grown;
    dt_thing *thing = thing_named(index, name_of(piece));
    if (!thing)
        return false;
    grown[++index->version_count] = (dt_version){
        at, thing->latest, (uint32_t)(thing - index->things), piece->form == DT_PIECE_OFFSETS};
    thing->latest = (uint32_t)index->version_count;
    return true;
}

static void prefetch(const dt_history *history, size_t at, size_t bytes)
{
    for (size_t end = at + bytes < history->sound_end ? at + bytes : history->sound_end; at < end;
         at += CACHE_LINE_BYTES)
        __builtin_prefetch(history->bytes + at);
}

static dt_reader pieces_of(const dt_history *history, const dt_step_place *step)
{
    return dt_reader_over(history->bytes + step->pieces_at, step->end_at - step->pieces_at);
}

/* Asks the memory for the names that a step will look up, and for the file beyond it. */
static void expect_step(const dt_history *history, const dt_step_place *step)
{
    dt_reader pieces = pieces_of(history, step);
    for (dt_piece piece; dt_piece_next(&pieces, &piece);) {
        dt_key_index_expect(&history->index.names, name_of(&piece));
        prefetch(history, (size_t)(piece.body.at - history->bytes) + READ_AHEAD_BYTES,
                 piece.body.left + CACHE_LINE_BYTES);
    }
}

static dt_status index_step(dt_history *history, dt_step_place *step, dt_error *error)
{
    size_t at = step->pieces_at;
    dt_reader pieces = pieces_of(history, step);
    for (dt_piece piece; dt_piece_next(&pieces, &piece); at = step->end_at - pieces.left)
        if (!add_version(&history->index, &piece, at))
            return dt_fail_memory(error);
    step->versions_after = (uint32_t)history->index.version_count;
    return pieces.failed ? dt_history_malformed(history, at, error) : DT_OK;
}

dt_status dt_history_index(dt_history *history, size_t steps, dt_error *error)
{
    dt_piece_index *index = &history->index;
    for (; index->steps < steps; index->steps++) {
        if (index->steps + 1 < steps)
            expect_step(history, &history->steps[index->steps + 1]);
        dt_status status = index_step(history, &history->steps[index->steps], error);
        if (status != DT_OK) {
            dt_piece_index_free(index);
            history->generation++;
            return status;
        }
    }
    return DT_OK;
}

void dt_piece_index_free(dt_piece_index *index)
{
    dt_key_index_free(&index->names);
    free(index->things);
    free(index->versions);
    *index = (dt_piece_index){0};
}

dt_piece dt_history_piece(const dt_history *history, uint32_t version)
{
    size_t at = history->index.versions[version].at;
    dt_reader pieces = dt_reader_over(history->bytes + at, history->sound_end - at);
    dt_piece piece = {0};
    dt_piece_next(&pieces, &piece);
    return piece;
}

void dt_history_expect(const dt_history *history, const uint32_t *versions, size_t count)
{
    const dt_version *all = history->index.versions;
    uint32_t walks[DT_MOST_EXPECTED];
    memcpy(walks, versions, count * sizeof *walks);
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < count; i++) {
            if (walks[i] == 0)
                continue;
            prefetch(history, all[walks[i]].at, USUAL_PIECE_BYTES);
            walks[i] = all[walks[i]].is_offsets ? all[walks[i]].before : 0;
            more = true;
        }
    }
}

dt_status dt_history_tile(const dt_history *history, uint32_t version, dt_twists *tile,
                          dt_error *error)
{
    *tile = (dt_twists){0};
    while (version != 0) {
        const dt_version *place = &history->index.versions[version];
        if (!dt_twists_add(tile, dt_history_piece(history, version).body))
            return dt_history_malformed(history, place->at, error);
        version = place->is_offsets ? place->before : 0;
    }
    return DT_OK;
}

dt_status dt_history_record(const dt_history *history, uint32_t version, dtdb_record *record,
                            dt_error *error)
{
    dt_piece piece = dt_history_piece(history, version);
    return dt_piece_record(&piece, record)
               ? DT_OK
               : dt_history_malformed(history, history->index.versions[version].at, error);
}
