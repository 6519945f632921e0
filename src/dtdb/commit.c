/* The writer's side of the tile store. The rules are those of README.md. */
#include "dtdb/records.h"
#include "dtdb/tiles.h"

#include <assert.h>

/* ---- What a set of edits does to each stored tile ---- */

/* A stored tile takes from four edits: its own, and those of the three neighbours that it repeats.
 * They are indexed like the corners of a cell. Any may be NULL. */
typedef struct stored_edit {
    dtdb_tile_id id;
    const dtdb_tile_edit *from[4];
} stored_edit;

static dtdb_tile_id neighbour(dtdb_tile_id id, int corner, int direction)
{
    return (dtdb_tile_id){id.layer, id.x + (uint32_t)(direction * (corner & 1)),
                          id.y + (uint32_t)(direction * (corner >> 1))};
}

/* The stored tile that has `edit` at that corner. False if there is none, or if an edit at an
 * earlier corner answers for it: each stored tile is written once (rule 2). */
static bool stored_edit_of(const dtdb_edits *edits, const dtdb_tile_edit *edit, int corner,
                           stored_edit *stored)
{
    stored->id = neighbour(edit->id, corner, -1);
    if (stored->id.x == UINT32_MAX || stored->id.y == UINT32_MAX)
        return false;
    for (int i = 0; i < 4; i++) {
        stored->from[i] = i == corner ? edit : dtdb_edits_find(edits, neighbour(stored->id, i, 1));
        if (i < corner && stored->from[i])
            return false;
    }
    return true;
}

/* What became of some of a tile's words. */
typedef struct outcome {
    uint32_t changed, not_blank; /* 0 for no */
} outcome;

static inline void edit_run(const dtdb_plane *plane, uint32_t *words, size_t word_step,
                            const uint32_t *edits, size_t edit_step, size_t count, outcome *result)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t before = words[i * word_step];
        uint32_t after = edits ? dtdb_word_edited(plane, before, edits[i * edit_step]) : before;
        words[i * word_step] = after;
        result->changed |= before ^ after;
        result->not_blank |= after ^ plane->blank;
    }
}

/* The same for the tile's own posts, in loops that a compiler turns into vectors. */
__attribute__((always_inline)) static inline outcome
edit_rows(uint32_t *restrict words, const uint32_t *restrict edits, bool additive, uint32_t blank)
{
    uint32_t changed[DTDB_TILE_SIDE] = {0}, not_blank[DTDB_TILE_SIDE] = {0};
    for (size_t row = 0; row < DTDB_TILE_SIDE; row++, words += DTDB_STORED_SIDE)
#pragma GCC unroll 4
        for (size_t i = 0; i < DTDB_TILE_SIDE; i++) {
            uint32_t before = words[i], edit = edits[row * DTDB_TILE_SIDE + i];
            uint32_t kept = 0 - (uint32_t)(edit == DTDB_UNTOUCHED);
            uint32_t after = additive ? before + edit : (before & kept) | (edit & ~kept);
            words[i] = after;
            changed[i] |= before ^ after;
            not_blank[i] |= after ^ blank;
        }
    outcome result = {0};
    for (size_t i = 0; i < DTDB_TILE_SIDE; i++) {
        result.changed |= changed[i];
        result.not_blank |= not_blank[i];
    }
    return result;
}

static outcome edit_own(const dtdb_plane *plane, uint32_t *words, const dtdb_tile_edit *edit)
{
    if (!edit) {
        static const uint32_t zeros[DTDB_TILE_POSTS];
        return edit_rows(words, zeros, true, plane->blank);
    }
    return plane->merge == DTDB_ADDITIVE ? edit_rows(words, edit->words, true, 0)
                                         : edit_rows(words, edit->words, false, DTDB_UNWRITTEN);
}

/* A tile as it will be. */
typedef struct draft {
    uint32_t number;
    outcome own, border;
    uint32_t words[DTDB_STORED_POSTS];
} draft;

static const uint32_t *words_of(const dtdb_tile_edit *edit, size_t first)
{
    return edit ? edit->words + first : NULL;
}

static void draft_tile(const dtdb *db, const stored_edit *edit, draft *tile)
{
    enum {
        SIDE = DTDB_TILE_SIDE,
        STORED = DTDB_STORED_SIDE
    };
    const dtdb_plane *plane = &db->planes[edit->id.layer];
    uint32_t *words = tile->words;
    tile->number = dtdb_tile_find(plane, edit->id.x, edit->id.y);
    if (tile->number == DTDB_ABSENT)
        dtdb_words_blank(plane, words, DTDB_STORED_POSTS);
    else
        memcpy(words, (const void *)db->store.words[tile->number], sizeof tile->words);

    outcome own = edit_own(plane, words, edit->from[DTDB_SW]), border = {0};
    edit_run(plane, words + SIDE, STORED, words_of(edit->from[DTDB_SE], 0), SIDE, SIDE, &border);
    words += (size_t)SIDE * STORED;
    edit_run(plane, words, 1, words_of(edit->from[DTDB_NW], 0), 1, SIDE, &border);
    edit_run(plane, words + SIDE, 1, words_of(edit->from[DTDB_NE], 0), 1, 1, &border);
    tile->own = own;
    tile->border = border;
}

/* ---- Writing ---- */

static uint32_t take_tile(dtdb *db)
{
    dtdb_pool *pool = &db->header->tiles;
    uint32_t number = pool->first_free;
    if (number) {
        pool->first_free = DTDB_PEEK(db->store.heads[number].next_free);
    } else {
        number = DTDB_PEEK(pool->highest) + 1;
        assert(number <= db->spec.max_tiles);
        DTDB_RELEASE(pool->highest, number);
    }
    DTDB_POKE(pool->used, DTDB_PEEK(pool->used) + 1);
    return number;
}

static void free_tile(dtdb *db, dtdb_tile_id id, uint32_t number, uint64_t version)
{
    uint32_t bucket = dtdb_tile_bucket(&db->planes[id.layer], id.x, id.y);
    dtdb_tile_head *head = &db->store.heads[number];
    DTDB_POKE(db->store.freed[bucket], version);
    DTDB_POKE(db->header->last_freeing, version);
    dtdb_write_begin(&head->sequence, 2 * version - 1);

    /* Its own link stays, for the readers that stand on it. */
    dtdb_word *link = &db->store.buckets[bucket];
    while (DTDB_PEEK(*link) != number)
        link = &db->store.heads[DTDB_PEEK(*link)].next;
    uint32_t next = DTDB_PEEK(head->next);
    DTDB_RELEASE(*link, link == &db->store.buckets[bucket] && next & DTDB_CHAIN_END ? 0 : next);
    DTDB_POKE(head->key, 0);

    dtdb_pool *pool = &db->header->tiles;
    DTDB_POKE(head->next_free, pool->first_free);
    pool->first_free = number;
    DTDB_POKE(pool->used, DTDB_PEEK(pool->used) - 1);
}

static void store_tile(dtdb *db, dtdb_tile_id id, const draft *tile, uint64_t version)
{
    const dtdb_plane *plane = &db->planes[id.layer];
    uint64_t changed = tile->own.changed ? version : dtdb_tile_changed(db, id, tile->number);
    uint32_t number = tile->number == DTDB_ABSENT ? take_tile(db) : tile->number;
    dtdb_tile_head *head = &db->store.heads[number];
    dtdb_word *words = db->store.words[number];

    dtdb_write_begin(&head->sequence, 2 * version - 1);
#pragma GCC unroll 17
    for (size_t i = 0; i < DTDB_STORED_POSTS; i++)
        DTDB_POKE(words[i], tile->words[i]);
    DTDB_POKE(head->changed, changed);
    DTDB_POKE(head->has_own_posts, tile->own.not_blank != 0);
    if (tile->number == DTDB_ABSENT) {
        uint32_t bucket = dtdb_tile_bucket(plane, id.x, id.y);
        uint32_t first = DTDB_PEEK(db->store.buckets[bucket]);
        DTDB_POKE(head->key, dtdb_tile_key(plane, id.x, id.y));
        DTDB_RELEASE(head->next, first ? first : DTDB_CHAIN_END | bucket);
        DTDB_RELEASE(db->store.buckets[bucket], number);
    }
    dtdb_write_end(&head->sequence);
}

static bool run_is_idle(const uint32_t *edits, size_t step, size_t count, uint32_t idle)
{
    uint32_t busy = 0;
    for (size_t i = 0; edits && i < count; i++)
        busy |= edits[i * step] ^ idle;
    return !busy;
}

/* Most edits stop short of the border that a neighbour repeats, and that need not then be read. */
static bool passes_by(const dtdb *db, const stored_edit *edit)
{
    uint32_t idle = dtdb_idle_word(&db->planes[edit->id.layer]);
    return !edit->from[DTDB_SW] &&
           run_is_idle(words_of(edit->from[DTDB_SE], 0), DTDB_TILE_SIDE, DTDB_TILE_SIDE, idle) &&
           run_is_idle(words_of(edit->from[DTDB_NW], 0), 1, DTDB_TILE_SIDE, idle) &&
           run_is_idle(words_of(edit->from[DTDB_NE], 0), 1, 1, idle);
}

static void commit_tile(dtdb *db, const stored_edit *edit, uint64_t version)
{
    if (passes_by(db, edit))
        return;
    draft tile;
    draft_tile(db, edit, &tile);
    if (!tile.own.changed && !tile.border.changed)
        return;
    if (tile.own.not_blank || tile.border.not_blank)
        store_tile(db, edit->id, &tile, version);
    else
        free_tile(db, edit->id, tile.number, version);
}

void dtdb_commit(dtdb *db, const dtdb_edits *edits)
{
    uint64_t version = DTDB_PEEK(db->header->version) + 1;
    for (size_t i = 0; i < edits->tile_count; i++)
        for (int corner = 0; corner < 4; corner++) {
            stored_edit edit;
            if (stored_edit_of(edits, &edits->tiles[i], corner, &edit))
                commit_tile(db, &edit, version);
        }
    for (size_t i = 0; i < edits->record_count; i++)
        dtdb_record_commit(db, &edits->records[i]);
    DTDB_RELEASE(db->header->version, version);
}

void dtdb_clear(dtdb *db)
{
    uint64_t version = DTDB_PEEK(db->header->version) + 1;
    for (uint32_t number = DTDB_PEEK(db->header->tiles.highest); number > 0; number--) {
        uint64_t key = DTDB_PEEK(db->store.heads[number].key);
        if (key)
            free_tile(db, dtdb_tile_of_key(key), number, version);
    }
    dtdb_records_clear(db);
    DTDB_RELEASE(db->header->version, version);
}

/* ---- Room ---- */

static size_t count_new_tiles(const dtdb *db, const dtdb_edits *edits)
{
    size_t count = 0;
    for (size_t i = 0; i < edits->tile_count; i++)
        for (int corner = 0; corner < 4; corner++) {
            stored_edit edit;
            draft tile;
            if (!stored_edit_of(edits, &edits->tiles[i], corner, &edit))
                continue;
            draft_tile(db, &edit, &tile);
            count += tile.number == DTDB_ABSENT && (tile.own.changed || tile.border.changed);
        }
    return count;
}

dt_status dtdb_check_room(const dtdb *db, const dtdb_edits *edits, dt_error *error)
{
    size_t room = db->spec.max_tiles - DTDB_PEEK(db->header->tiles.used);
    size_t wanted = 4 * edits->tile_count <= room ? 0 : count_new_tiles(db, edits);
    if (wanted > room)
        return dt_fail(error, DT_FULL,
                       "the tile store is full: the update needs %zu more tiles, and %zu of %u are "
                       "free; raise max_tiles in the DTDB configuration file",
                       wanted, room, db->spec.max_tiles);
    return dtdb_records_check_room(db, edits->records, edits->record_count, error);
}
