/* From an update to edits of whole tiles. */
#include "dtdb/strip.h"
#include "dtdb/temporary.h"
#include "dtdb/window.h"

#include <math.h>

typedef struct resolving {
    const dtdb *db;
    uint64_t unchanged_since;
    dtdb_edits *edits;
    dt_error *error;
    bool meets_extent;

    const dtdb_patch *patch; /* the one in hand */
    const dtdb_plane *plane;
    dtdb_span posts;
} resolving;

dt_status dtdb_fail_too_large(const dtdb *db, dt_error *error)
{
    return dt_fail(error, DT_FULL,
                   "the update covers more than the %u tiles that the store holds; change a "
                   "smaller area, or raise max_tiles or detail_spacing in the DTDB configuration "
                   "file",
                   db->spec.max_tiles);
}

dt_status dtdb_check_value(float value, dt_error *error)
{
    if (!isfinite(value))
        return dt_fail(error, DT_INVALID, "the update holds %g, which is not finite", value);
    if (fabsf(value) > DTDB_MAX_VALUE)
        return dt_fail(error, DT_INVALID, "the update holds %g, which is out of range", value);
    return DT_OK;
}

static dt_status fail_conflict(const resolving *r)
{
    return dt_fail(r->error, DT_CONFLICT,
                   "the ground has changed since it was read; read it again");
}

static dt_status check_unchanged(const resolving *r, dtdb_tile_id id)
{
    if (r->unchanged_since &&
        dtdb_tile_changed(r->db, id, dtdb_tile_find(r->plane, id.x, id.y)) > r->unchanged_since)
        return fail_conflict(r);
    return DT_OK;
}

/* ---- One post ---- */

/* Adds to `edit` what the operation does to a post whose word is `now`. */
static dt_status edit_additive(const resolving *r, float number, float base, uint32_t now,
                               uint32_t *edit)
{
    double units = (int32_t)now;
    if (r->patch->operation == DTDB_REVERT)
        units = 0;
    else if (r->patch->operation == DTDB_ADD)
        units += rint(number / DTDB_UNIT);
    else if (number != base + dtdb_word_offset(now)) /* writing back what was read moves no soil */
        units = rint(((double)number - base) / DTDB_UNIT);
    if (!(units >= INT32_MIN && units <= INT32_MAX))
        return dt_fail(r->error, DT_INVALID,
                       "a change of %g is out of range: layer \"%s\" stays within 32768 of its "
                       "base",
                       units * DTDB_UNIT, r->db->layers[r->patch->layer].name);
    *edit += (uint32_t)(int32_t)units - now;
    return DT_OK;
}

static dt_status edit_latest(const resolving *r, float number, float base, uint32_t now,
                             uint32_t *edit)
{
    if (r->patch->operation == DTDB_REVERT) {
        if (now != DTDB_UNWRITTEN)
            *edit = DTDB_UNWRITTEN;
        return DT_OK;
    }
    if (r->patch->operation == DTDB_ADD) {
        number += dtdb_post_value(r->plane->merge, DTDB_VALUE, base, now);
        DT_TRY(dtdb_check_value(number, r->error));
    }
    *edit = dt_float_bits(number + 0.0f); /* no negative zero */
    return DT_OK;
}

/* ---- One tile ---- */

static void read_base(const resolving *r, dtdb_tile_id id, float base[DTDB_TILE_POSTS])
{
    dtdb_operation needs_it = r->plane->merge == DTDB_ADDITIVE ? DTDB_SET : DTDB_ADD;
    if (r->patch->operation != needs_it) {
        memset(base, 0, DTDB_TILE_POSTS * sizeof *base);
        return;
    }
    dtdb_strip strip;
    dtdb_strip_of_posts(&strip, r->plane, id.x * DTDB_TILE_SIDE, DTDB_TILE_SIDE);
    for (uint32_t row = 0; row < DTDB_TILE_SIDE; row++)
        dtdb_strip_base(&strip, &r->plane->base,
                        dtdb_post_in_base(r->plane, DTDB_Y, id.y * DTDB_TILE_SIDE + row),
                        base + (size_t)row * DTDB_TILE_SIDE);
}

/* `numbers` holds the bits of the patch's number for each post, or DTDB_UNTOUCHED. */
static dt_status edit_tile(resolving *r, dtdb_tile_id id, const uint32_t numbers[DTDB_TILE_POSTS])
{
    DT_TRY(check_unchanged(r, id));
    uint32_t stored[DTDB_TILE_POSTS], words[DTDB_TILE_POSTS];
    float base[DTDB_TILE_POSTS];
    dtdb_tile_words(r->db, id, stored);
    read_base(r, id, base);

    const dtdb_tile_edit *earlier = dtdb_edits_find(r->edits, id);
    uint32_t idle = dtdb_idle_word(r->plane);
    bool does_something = earlier != NULL;
    for (size_t i = 0; i < DTDB_TILE_POSTS; i++) {
        words[i] = earlier ? earlier->words[i] : idle;
        if (numbers[i] == DTDB_UNTOUCHED)
            continue;
        uint32_t now = dtdb_word_edited(r->plane, stored[i], words[i]);
        float number = dt_bits_float(numbers[i]);
        DT_TRY(r->plane->merge == DTDB_ADDITIVE ? edit_additive(r, number, base[i], now, &words[i])
                                                : edit_latest(r, number, base[i], now, &words[i]));
        does_something |= words[i] != idle;
    }
    if (!does_something)
        return DT_OK;

    if (!earlier && r->edits->tile_count >= r->db->spec.max_tiles)
        return dtdb_fail_too_large(r->db, r->error);
    dtdb_tile_edit *edit = dtdb_edits_filled(r->edits, id, idle);
    if (!edit)
        return dt_fail_memory(r->error);
    memcpy(edit->words, words, sizeof words);
    return DT_OK;
}

/* ---- Windows ---- */

static dt_status resolve_window_tile(void *context, dtdb_tile_id id)
{
    resolving *r = context;
    const dtdb_patch *patch = r->patch;
    dtdb_span posts = dtdb_span_in_tile(r->posts, id);
    if (id.layer != patch->layer || dtdb_span_is_empty(posts))
        return DT_OK;

    const float *values = patch->operation == DTDB_REVERT ? NULL : patch->values;
    float constant = patch->operation == DTDB_REVERT ? 0 : patch->constant;
    size_t stride = patch->stride ? patch->stride : 1;
    uint32_t numbers[DTDB_TILE_POSTS];
    for (size_t i = 0; i < DTDB_TILE_POSTS; i++)
        numbers[i] = DTDB_UNTOUCHED;
    for (uint32_t row = posts.y0; row < posts.y1; row++) {
        size_t at = dtdb_window_index(patch->window, posts.x0, row);
        uint32_t *to = numbers + (size_t)(row % DTDB_TILE_SIDE) * DTDB_TILE_SIDE;
        for (uint32_t column = posts.x0; column < posts.x1; column++, at++) {
            if (patch->mask && !patch->mask[at])
                continue;
            float number = values ? values[at * stride] : constant;
            if (!(fabsf(number) <= DTDB_MAX_VALUE))
                return dtdb_check_value(number, r->error);
            to[column % DTDB_TILE_SIDE] = dt_float_bits(number);
        }
    }
    return edit_tile(r, id, numbers);
}

/* A window with more tiles than the store, by way of the tiles that there are. */
static dt_status revert_vast_window(resolving *r)
{
    if (r->unchanged_since && DTDB_PEEK(r->db->header->last_freeing) > r->unchanged_since)
        return fail_conflict(r);
    for (size_t i = 0, count = r->edits->tile_count; i < count; i++)
        DT_TRY(resolve_window_tile(r, r->edits->tiles[i].id));
    return dtdb_tiles_each(r->db, resolve_window_tile, r);
}

static dt_status resolve_window(resolving *r)
{
    const dtdb_patch *patch = r->patch;
    bool has_array = patch->mask || (patch->values && patch->operation != DTDB_REVERT);
    if (has_array)
        DT_TRY(dtdb_check_shape(patch->window.columns, patch->window.rows, r->error));
    r->posts = dtdb_span_of(r->plane, patch->window);
    r->meets_extent |= !dtdb_span_is_empty(r->posts);

    dtdb_span tiles = dtdb_span_tiles(r->posts);
    if (!has_array &&
        (uint64_t)(tiles.x1 - tiles.x0) * (tiles.y1 - tiles.y0) > r->db->spec.max_tiles)
        return patch->operation == DTDB_REVERT ? revert_vast_window(r)
                                               : dtdb_fail_too_large(r->db, r->error);
    for (dtdb_tile_id id = {patch->layer, 0, tiles.y0}; id.y < tiles.y1; id.y++)
        for (id.x = tiles.x0; id.x < tiles.x1; id.x++)
            DT_TRY(resolve_window_tile(r, id));
    return DT_OK;
}

/* ---- Updates ---- */

static dt_status resolve_area(resolving *r)
{
    dtdb_edits covered = {0};
    dt_status status = dtdb_temporary_read(r->db, r->patch, &covered, &r->meets_extent, r->error);
    for (size_t i = 0; i < covered.tile_count && status == DT_OK; i++)
        status = edit_tile(r, covered.tiles[i].id, covered.tiles[i].words);
    dtdb_edits_free(&covered);
    return status;
}

static dt_status resolve_patch(resolving *r, const dtdb_patch *patch)
{
    DT_TRY(dtdb_check_layer(r->db, patch->layer, r->error));
    if ((unsigned)patch->operation > DTDB_REVERT)
        return dt_fail(r->error, DT_INVALID, "a patch sets, adds or reverts");
    if (!patch->values && patch->operation != DTDB_REVERT)
        DT_TRY(dtdb_check_value(patch->constant, r->error));
    r->patch = patch;
    r->plane = &r->db->planes[patch->layer];
    return patch->area.rows > 0 ? resolve_area(r) : resolve_window(r);
}

static dt_status resolve_update(resolving *r, const dtdb_update *update)
{
    if ((update->patch_count > 0 && !update->patches) ||
        (update->record_count > 0 && !update->records))
        return dt_fail(r->error, DT_INVALID, "the update counts patches or records that it lacks");
    if (update->unchanged_since > DTDB_PEEK(r->db->header->version))
        return fail_conflict(r);
    for (size_t i = 0; i < update->patch_count; i++)
        DT_TRY(resolve_patch(r, &update->patches[i]));
    for (size_t i = 0; i < update->record_count; i++) {
        DT_TRY(dtdb_record_check(&update->records[i], r->error));
        if (!dtdb_edits_add_record(r->edits, &update->records[i]))
            return dt_fail_memory(r->error);
    }
    if (update->patch_count > 0 && update->record_count == 0 && !r->meets_extent)
        return dtdb_fail_outside(r->db, "the update covers no post, or lies", r->error);
    return DT_OK;
}

dt_status dtdb_resolve(const dtdb *db, const dtdb_update *update, dtdb_edits *edits,
                       dt_error *error)
{
    dtdb_edits_clear(edits);
    resolving r = {db, update->unchanged_since, edits, .error = error};
    dt_status status = resolve_update(&r, update);
    if (status != DT_OK)
        dtdb_edits_clear(edits);
    return status;
}

dt_status dtdb_apply(dtdb *db, const dtdb_update *update, dt_error *error)
{
    if (!db->writable)
        return dt_fail(error, DT_INVALID,
                       "this view of the ground is read-only; write through its service");
    dt_status status = dtdb_resolve(db, update, &db->edits, error);
    if (status == DT_OK)
        status = dtdb_check_room(db, &db->edits, error);
    if (status == DT_OK)
        dtdb_commit(db, &db->edits);
    if (db->edits.tile_capacity + db->edits.record_capacity > 4096)
        dtdb_edits_free(&db->edits);
    return status;
}
