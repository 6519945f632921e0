/* Where each version of each tile and record lies. It is built only once a ground is wanted. */
#include "services/history/internal.h"

#include <stdlib.h>

#define CACHE_LINE_BYTES 64
#define READ_AHEAD_BYTES 4096

/* Pieces that are indexed together, so that their waits for the memory overlap. */
#define BATCH 128

typedef struct batch {
    size_t count;
    uint64_t names[BATCH]; /* of the index's last versions, which are not linked yet */
} batch;

/* DT_NO_PLACE when out of memory. */
static size_t thing_named(dt_piece_index *index, uint64_t name)
{
    size_t number = dt_key_index_find(&index->names, name);
    if (number != DT_NO_PLACE)
        return number;
    dt_thing *grown =
        dt_array_grow(index->things, &index->thing_capacity, index->thing_count + 1, sizeof *grown);
    if (!grown)
        return DT_NO_PLACE;
    index->things = grown;
    if (!dt_key_index_put(&index->names, name, index->thing_count))
        return DT_NO_PLACE;
    grown[index->thing_count] = (dt_thing){name, 0};
    return index->thing_count++;
}

static uint64_t name_of(const dt_piece *piece)
{
    return piece->form == DT_PIECE_RECORD ? dt_record_name(piece->record_kind, piece->record_key)
                                          : dt_tile_name(piece->tile);
}

static bool link_versions(dt_piece_index *index, batch *waiting)
{
    size_t things[BATCH], first = index->version_count + 1 - waiting->count;
    for (size_t i = 0; i < waiting->count; i++) {
        things[i] = thing_named(index, waiting->names[i]);
        if (things[i] == DT_NO_PLACE)
            return false;
        __builtin_prefetch(&index->things[things[i]]);
    }
    for (size_t i = 0; i < waiting->count; i++) {
        dt_thing *thing = &index->things[things[i]];
        index->versions[first + i].before = thing->latest;
        index->versions[first + i].thing = (uint32_t)things[i];
        thing->latest = (uint32_t)(first + i);
    }
    waiting->count = 0;
    return true;
}

static bool add_version(dt_piece_index *index, batch *waiting, const dt_piece *piece, size_t at)
{
    dt_version *grown = dt_array_grow(index->versions, &index->version_capacity,
                                      index->version_count + 2, sizeof *grown);
    if (!grown || index->version_count == INT32_MAX)
        return false;
    index->versions = grown;
    grown[++index->version_count] = (dt_version){at, .is_offsets = piece->form == DT_PIECE_OFFSETS};
    uint64_t name = waiting->names[waiting->count++] = name_of(piece);
    dt_key_index_expect(&index->names, name);
    return waiting->count < BATCH || link_versions(index, waiting);
}

static void prefetch(const dt_history *history, size_t at, size_t bytes)
{
    for (size_t end = at + bytes < history->sound_end ? at + bytes : history->sound_end; at < end;
         at += CACHE_LINE_BYTES)
        __builtin_prefetch(history->bytes + at);
}

static dt_status index_step(dt_history *history, batch *waiting, dt_step_place *step,
                            dt_error *error)
{
    size_t at = step->pieces_at;
    dt_reader pieces = dt_reader_over(history->bytes + at, step->end_at - at);
    for (dt_piece piece; dt_piece_next(&pieces, &piece); at = step->end_at - pieces.left) {
        prefetch(history, at + READ_AHEAD_BYTES, piece.body.left + CACHE_LINE_BYTES);
        if (!add_version(&history->index, waiting, &piece, at))
            return dt_fail_memory(error);
    }
    step->versions_after = (uint32_t)history->index.version_count;
    return pieces.failed ? dt_history_malformed(history, at, error) : DT_OK;
}

static dt_status index_steps(dt_history *history, size_t steps, dt_error *error)
{
    dt_piece_index *index = &history->index;
    batch waiting = {0};
    for (; index->steps < steps; index->steps++)
        DT_TRY(index_step(history, &waiting, &history->steps[index->steps], error));
    return link_versions(index, &waiting) ? DT_OK : dt_fail_memory(error);
}

dt_status dt_history_index(dt_history *history, size_t steps, dt_error *error)
{
    dt_status status = index_steps(history, steps, error);
    if (status != DT_OK) {
        dt_piece_index_free(&history->index);
        history->generation++;
    }
    return status;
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

/* Or somewhat more, without a look at the file. */
static size_t piece_bytes(const dt_piece_index *index, uint32_t version)
{
    const dt_version *piece = &index->versions[version];
    size_t bytes = version < index->version_count ? piece[1].at - piece->at : 0;
    return CACHE_LINE_BYTES + (bytes < sizeof(dt_twists) ? bytes : sizeof(dt_twists));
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
            prefetch(history, all[walks[i]].at, piece_bytes(&history->index, walks[i]));
            walks[i] = all[walks[i]].is_offsets ? all[walks[i]].before : 0;
            __builtin_prefetch(&all[walks[i]]);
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
