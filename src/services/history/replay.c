/* Making a move of a past to a live site too, through the updates that any client may write. */
#include "services/history/internal.h"

#include <stdlib.h>

/* A float holds this many units exactly. A larger offset goes as two, parted at COARSE_UNITS. */
#define EXACT_UNITS (INT64_C(1) << 24)
#define COARSE_UNITS 4096

/* Each tile takes one patch or two. */
typedef struct planes {
    float values[2][DTDB_TILE_POSTS];
    uint8_t masks[2][DTDB_TILE_POSTS];
} planes;

typedef struct replay {
    dt_terrain *terrain;
    const char *cause;
    dtdb_patch *patches;
    size_t patch_count;
} replay;

static void add_patch(replay *r, dtdb_tile_id id, dtdb_operation operation, const float *values,
                      const uint8_t *mask)
{
    dtdb_window window = {(int32_t)id.x * DTDB_TILE_SIDE, (int32_t)id.y * DTDB_TILE_SIDE,
                          DTDB_TILE_SIDE, DTDB_TILE_SIDE};
    r->patches[r->patch_count++] =
        (dtdb_patch){id.layer, operation, window, .values = values, .mask = mask};
}

static void patch_additive(replay *r, const dtdb *db, const dtdb_tile_edit *tile, planes *into)
{
    uint32_t now[DTDB_TILE_POSTS];
    dtdb_tile_words(db, tile->id, now);
    bool two = false;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        int64_t units = (int64_t)(int32_t)(now[post] + tile->words[post]) - (int32_t)now[post];
        int64_t rest = llabs(units) > EXACT_UNITS ? units % COARSE_UNITS : 0;
        into->values[0][post] = (float)((double)(units - rest) * DTDB_UNIT);
        into->values[1][post] = (float)((double)rest * DTDB_UNIT);
        two |= rest != 0;
    }
    add_patch(r, tile->id, DTDB_ADD, into->values[0], NULL);
    if (two)
        add_patch(r, tile->id, DTDB_ADD, into->values[1], NULL);
}

static void patch_latest(replay *r, const dtdb_tile_edit *tile, planes *into)
{
    bool sets = false, reverts = false;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        uint32_t word = tile->words[post];
        bool is_set = word != DTDB_UNTOUCHED && word != DTDB_UNWRITTEN;
        into->values[0][post] = is_set ? dt_bits_float(word) : 0;
        sets |= into->masks[0][post] = is_set;
        reverts |= into->masks[1][post] = word == DTDB_UNWRITTEN;
    }
    if (sets)
        add_patch(r, tile->id, DTDB_SET, into->values[0], into->masks[0]);
    if (reverts)
        add_patch(r, tile->id, DTDB_REVERT, NULL, into->masks[1]);
}

static dt_status write_edits(void *context, const dtdb *db, const dtdb_edits *edits,
                             dt_error *error)
{
    replay *r = context;
    planes *memory = malloc((edits->tile_count + 1) * sizeof *memory);
    r->patches = malloc((2 * edits->tile_count + 1) * sizeof *r->patches);
    r->patch_count = 0;
    dt_status status = memory && r->patches ? DT_OK : dt_fail_memory(error);
    for (size_t i = 0; status == DT_OK && i < edits->tile_count; i++) {
        const dtdb_tile_edit *tile = &edits->tiles[i];
        if (dtdb_describe(db)->layers[tile->id.layer].merge == DTDB_ADDITIVE)
            patch_additive(r, db, tile, &memory[i]);
        else
            patch_latest(r, tile, &memory[i]);
    }
    const dtdb_update update = {r->patches, r->patch_count, edits->records, edits->record_count};
    if (status == DT_OK)
        status = dt_terrain_write(r->terrain, &update, &(dt_write){.cause = r->cause}, error);
    free(r->patches);
    free(memory);
    return status;
}

dt_status dt_past_replay(dt_past *past, int64_t time_us, dt_terrain *terrain, const char *cause,
                         dt_error *error)
{
    DT_TRY(dt_past_check_terrain(past, dt_terrain_ground(terrain), error));
    return dt_past_move_watched(past, time_us, write_edits, &(replay){terrain, cause}, error);
}
