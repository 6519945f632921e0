#include "dtdb/tiles.h"

/* Rule 3. */
uint32_t dtdb_chain_search(const dtdb_store *store, uint32_t bucket, uint64_t key)
{
    uint32_t number = DTDB_ACQUIRE(store->buckets[bucket]);
    if (number == 0)
        return DTDB_ABSENT;
    for (uint32_t steps = 0; steps < store->max_tiles && number - 1 < store->max_tiles; steps++) {
        if (DTDB_PEEK(store->heads[number].key) == key)
            return number;
        number = dtdb_chain_next(&store->heads[number]);
    }
    return number == (DTDB_CHAIN_END | bucket) ? DTDB_ABSENT : DTDB_ASTRAY;
}

/* Whether what was read since `sequence` was all of one state of this very tile. */
static bool still_that_tile(const dtdb_tile_head *head, uint64_t sequence, uint64_t key)
{
    return DTDB_PEEK(head->key) == key && dtdb_read_held(&head->sequence, sequence);
}

dt_status dtdb_cell_read(const dtdb_plane *plane, uint32_t column, uint32_t row, uint32_t cell[4])
{
    uint32_t x = column / DTDB_TILE_SIDE, y = row / DTDB_TILE_SIDE;
    for (dtdb_patience patience = {0};;) {
        uint32_t number = dtdb_tile_find(plane, x, y);
        if (number != DTDB_ASTRAY) {
            const dtdb_tile_head *head = &plane->store.heads[number];
            uint64_t sequence = DTDB_ACQUIRE(head->sequence);
            dtdb_tile_cell(plane, number, column, row, cell);
            if (number == DTDB_ABSENT ||
                still_that_tile(head, sequence, dtdb_tile_key(plane, x, y)))
                return DT_OK;
        }
        DT_TRY(dtdb_wait(plane->db, &patience, NULL));
    }
}

dt_status dtdb_tile_read(const dtdb *db, dtdb_tile_id id, dtdb_tile_copy *copy, dt_error *error)
{
    const dtdb_plane *plane = &db->planes[id.layer];
    for (dtdb_patience patience = {0};;) {
        uint32_t number = dtdb_tile_find(plane, id.x, id.y);
        if (number == DTDB_ABSENT) {
            dtdb_words_blank(plane, copy->words, DTDB_STORED_POSTS);
            return DT_OK;
        }
        if (number != DTDB_ASTRAY) {
            const dtdb_word *words = db->store.words[number];
            uint64_t sequence = DTDB_ACQUIRE(db->store.heads[number].sequence);
            for (size_t i = 0; i < DTDB_STORED_POSTS; i++)
                copy->words[i] = DTDB_PEEK(words[i]);
            if (still_that_tile(&db->store.heads[number], sequence,
                                dtdb_tile_key(plane, id.x, id.y)))
                return DT_OK;
        }
        DT_TRY(dtdb_wait(db, &patience, error));
    }
}

void dtdb_tile_words(const dtdb *db, dtdb_tile_id id, uint32_t words[DTDB_TILE_POSTS])
{
    const dtdb_plane *plane = &db->planes[id.layer];
    uint32_t number = dtdb_tile_find(plane, id.x, id.y);
    if (number == DTDB_ABSENT) {
        dtdb_words_blank(plane, words, DTDB_TILE_POSTS);
        return;
    }
    /* No one else writes, so this is no race. */
    for (size_t row = 0; row < DTDB_TILE_SIDE; row++)
        memcpy(words + row * DTDB_TILE_SIDE,
               (const void *)&db->store.words[number][row * DTDB_STORED_SIDE],
               DTDB_TILE_SIDE * sizeof *words);
}

bool dtdb_tile_is_valid(const dtdb *db, dtdb_tile_id id)
{
    if (id.layer >= db->spec.layer_count)
        return false;
    const uint32_t *posts = db->planes[id.layer].detail_posts;
    return id.x <= (posts[DTDB_X] - 1) / DTDB_TILE_SIDE &&
           id.y <= (posts[DTDB_Y] - 1) / DTDB_TILE_SIDE;
}

/* The key of the tile with that number if it has posts of its own, or else 0. */
static dt_status read_key(const dtdb *db, uint32_t number, uint64_t *key)
{
    const dtdb_tile_head *head = &db->store.heads[number];
    for (dtdb_patience patience = {0};;) {
        uint64_t sequence = DTDB_ACQUIRE(head->sequence);
        uint64_t found = DTDB_PEEK(head->key);
        *key = DTDB_PEEK(head->has_own_posts) ? found : 0;
        if (found == 0 || dtdb_read_held(&head->sequence, sequence))
            return DT_OK;
        DT_TRY(dtdb_wait(db, &patience, NULL));
    }
}

dt_status dtdb_tiles_each(const dtdb *db, dt_status (*visit)(void *context, dtdb_tile_id id),
                          void *context)
{
    uint32_t highest = DTDB_ACQUIRE(db->header->tiles.highest);
    for (uint32_t number = 1; number <= highest && number <= db->spec.max_tiles; number++) {
        uint64_t key;
        DT_TRY(read_key(db, number, &key));
        if (key != 0 && dtdb_tile_is_valid(db, dtdb_tile_of_key(key)))
            DT_TRY(visit(context, dtdb_tile_of_key(key)));
    }
    return DT_OK;
}

typedef struct listing {
    const dtdb_plane *plane;
    dtdb_layer_id layer;
    bool (*visit)(void *context, dtdb_window tile);
    void *context;
} listing;

static uint32_t posts_in_tile(uint32_t first, uint32_t posts)
{
    return posts - first < DTDB_TILE_SIDE ? posts - first : DTDB_TILE_SIDE;
}

static dt_status list_tile(void *context, dtdb_tile_id id)
{
    const listing *list = context;
    if (id.layer != list->layer)
        return DT_OK;
    uint32_t column = id.x * DTDB_TILE_SIDE, row = id.y * DTDB_TILE_SIDE;
    dtdb_window tile = {(int32_t)column, (int32_t)row,
                        posts_in_tile(column, list->plane->detail_posts[DTDB_X]),
                        posts_in_tile(row, list->plane->detail_posts[DTDB_Y])};
    return list->visit(list->context, tile) ? DT_OK : DT_END;
}

dt_status dtdb_tiles(const dtdb *db, dtdb_layer_id layer,
                     bool (*visit)(void *context, dtdb_window tile), void *context)
{
    DT_TRY(dtdb_check_layer(db, layer, NULL));
    dt_status status =
        dtdb_tiles_each(db, list_tile, &(listing){&db->planes[layer], layer, visit, context});
    return status == DT_END ? DT_OK : status;
}
