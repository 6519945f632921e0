/* Finding and reading tiles. commit.c writes them. The rules are those of README.md. */
#ifndef DTDB_TILES_H
#define DTDB_TILES_H

#include "dtdb/database.h"
#include "util/hash.h"

#include <string.h>

/* What a search gives in place of a tile's number. */
#define DTDB_ABSENT 0
#define DTDB_ASTRAY UINT32_MAX /* the chain changed underfoot; search again */

/* A key has x in its low half and y in its high half, 24 bits each. The layer is shared between the
 * bytes above them, and the top bit is set so that no key is 0. */
#define DTDB_KEY_PLACE UINT64_C(0x00FFFFFF00FFFFFF)

static inline uint64_t dtdb_layer_key(dtdb_layer_id layer)
{
    return UINT64_C(1) << 63 | (uint64_t)(layer >> 8) << 56 | (uint64_t)(layer & 0xFF) << 24;
}

static inline uint64_t dtdb_tile_key(const dtdb_plane *plane, uint32_t x, uint32_t y)
{
    return plane->key | (uint64_t)y << 32 | x;
}

static inline dtdb_tile_id dtdb_tile_of_key(uint64_t key)
{
    return (dtdb_tile_id){(key >> 56 & 0x7F) << 8 | (key >> 24 & 0xFF), key & 0xFFFFFF,
                          key >> 32 & 0xFFFFFF};
}

/* One multiplication by this leaves x + step * y in the high half. So neighbours along x share a
 * cache line of buckets, and rows step round the table by the golden ratio, which keeps them
 * furthest apart. */
static inline uint64_t dtdb_hash_factor(uint32_t bucket_count)
{
    uint64_t step = (DT_GOLDEN >> 32) * bucket_count >> 32 | 1;
    return UINT64_C(1) << 32 | step;
}

static inline uint32_t dtdb_key_bucket(const dtdb_plane *plane, uint64_t key)
{
    return ((uint32_t)(key * plane->store.hash_factor >> 32) + plane->salt) &
           plane->store.bucket_mask;
}

static inline uint32_t dtdb_tile_bucket(const dtdb_plane *plane, uint32_t x, uint32_t y)
{
    return dtdb_key_bucket(plane, dtdb_tile_key(plane, x, y));
}

/* Steps past a tile whose key was not the one wanted. The key may be gone because that very tile
 * is being freed, and then the fence makes its bucket's stamp visible (rule 5). */
static inline uint32_t dtdb_chain_next(const dtdb_tile_head *head)
{
    atomic_thread_fence(memory_order_acquire);
    return DTDB_ACQUIRE(head->next);
}

uint32_t dtdb_chain_search(const dtdb_store *store, uint32_t bucket, uint64_t key);

/* The number of a tile. A reader must check afterwards that it still is that tile. */
static inline uint32_t dtdb_tile_find(const dtdb_plane *plane, uint32_t x, uint32_t y)
{
    uint32_t bucket = dtdb_tile_bucket(plane, x, y);
    uint32_t first = DTDB_ACQUIRE(plane->store.buckets[bucket]);
    if (first == 0)
        return DTDB_ABSENT;
    uint64_t key = dtdb_tile_key(plane, x, y);
    if (first <= plane->store.max_tiles && DTDB_PEEK(plane->store.heads[first].key) == key)
        return first;
    return dtdb_chain_search(&plane->store, bucket, key);
}

/* Whether a tile that was found absent may have existed at `version` (rule 5). */
static inline bool dtdb_freed_since(const dtdb_plane *plane, uint32_t bucket, uint64_t version)
{
    return DTDB_PEEK(*plane->store.last_freeing) > version &&
           DTDB_PEEK(plane->store.freed[bucket]) > version;
}

/* Whether what has been read of a tile, or its absence, is as it was at `version` (rule 4). */
static inline bool dtdb_tile_held(const dtdb_plane *plane, uint32_t x, uint32_t y, uint32_t number,
                                  uint64_t version)
{
    if (number == DTDB_ABSENT)
        return !dtdb_freed_since(plane, dtdb_tile_bucket(plane, x, y), version);
    return number != DTDB_ASTRAY &&
           dtdb_sequence_after(&plane->store.heads[number].sequence) <= 2 * version;
}

/* Where a detail post lies among its tile's stored words. */
static inline size_t dtdb_stored_index(uint32_t column, uint32_t row)
{
    return (size_t)(row % DTDB_TILE_SIDE) * DTDB_STORED_SIDE + column % DTDB_TILE_SIDE;
}

/* The words at the corners of the cell whose south-west post is given; unchecked. */
static inline void dtdb_tile_cell(const dtdb_plane *plane, uint32_t number, uint32_t column,
                                  uint32_t row, uint32_t cell[4])
{
    if (number == DTDB_ABSENT || number == DTDB_ASTRAY) {
        cell[0] = cell[1] = cell[2] = cell[3] = plane->blank;
        return;
    }
    const dtdb_word *at = &plane->store.words[number][dtdb_stored_index(column, row)];
    cell[DTDB_SW] = DTDB_PEEK(at[0]);
    cell[DTDB_SE] = DTDB_PEEK(at[1]);
    cell[DTDB_NW] = DTDB_PEEK(at[DTDB_STORED_SIDE]);
    cell[DTDB_NE] = DTDB_PEEK(at[DTDB_STORED_SIDE + 1]);
}

/* The same, checked. */
dt_status dtdb_cell_read(const dtdb_plane *plane, uint32_t column, uint32_t row, uint32_t cell[4]);

/* The four bytes of a blank word are alike. */
static inline void dtdb_words_blank(const dtdb_plane *plane, uint32_t *words, size_t count)
{
    memset(words, (int)(plane->blank & 0xFF), count * sizeof *words);
}

/* A private copy of a tile at one moment. An absent tile is blank. */
typedef struct dtdb_tile_copy {
    uint32_t words[DTDB_STORED_POSTS];
} dtdb_tile_copy;

dt_status dtdb_tile_read(const dtdb *db, dtdb_tile_id id, dtdb_tile_copy *copy, dt_error *error);

static inline void dtdb_copy_cell(const dtdb_tile_copy *copy, uint32_t column, uint32_t row,
                                  uint32_t cell[4])
{
    const uint32_t *at = &copy->words[dtdb_stored_index(column, row)];
    cell[DTDB_SW] = at[0];
    cell[DTDB_SE] = at[1];
    cell[DTDB_NW] = at[DTDB_STORED_SIDE];
    cell[DTDB_NE] = at[DTDB_STORED_SIDE + 1];
}

/* The last version that may have changed a tile's own posts, given the result of a search. */
static inline uint64_t dtdb_tile_changed(const dtdb *db, dtdb_tile_id id, uint32_t number)
{
    if (number != DTDB_ABSENT)
        return DTDB_PEEK(db->store.heads[number].changed);
    if (DTDB_PEEK(db->header->last_freeing) == 0)
        return 0;
    return DTDB_PEEK(db->store.freed[dtdb_tile_bucket(&db->planes[id.layer], id.x, id.y)]);
}

/* Calls `visit` with each tile, of any layer, that has changed posts of its own, while it returns
 * DT_OK. Returns the first other status. */
dt_status dtdb_tiles_each(const dtdb *db, dt_status (*visit)(void *context, dtdb_tile_id id),
                          void *context);

/* The edit of a tile, or NULL. */
const dtdb_tile_edit *dtdb_edits_find(const dtdb_edits *edits, dtdb_tile_id id);

/* dtdb_edits_tile, with a new edit's words set to `fill`. */
dtdb_tile_edit *dtdb_edits_filled(dtdb_edits *edits, dtdb_tile_id id, uint32_t fill);

/* The word of an edit that leaves a post alone. */
static inline uint32_t dtdb_idle_word(const dtdb_plane *plane)
{
    return plane->merge == DTDB_LATEST ? DTDB_UNTOUCHED : 0;
}

static inline uint32_t dtdb_word_edited(const dtdb_plane *plane, uint32_t word, uint32_t edit)
{
    if (plane->merge == DTDB_ADDITIVE)
        return word + edit;
    return edit == DTDB_UNTOUCHED ? word : edit;
}

#endif
