#include "util/sparse.h"

#include "util/hash.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLOTS 64

/* The slot that holds the key's block, or the empty one where it would go. */
static void **slot_of(const dt_sparse *sparse, dt_place_key key)
{
    for (size_t at = dt_hash_mix((uint64_t)(uint32_t)key.y << 32 | (uint32_t)key.x);; at++) {
        void **slot = &sparse->slots[at & (sparse->slot_count - 1)];
        const dt_place_key *there = *slot;
        if (!there || (there->x == key.x && there->y == key.y))
            return slot;
    }
}

static void index_blocks(dt_sparse *sparse)
{
    memset(sparse->slots, 0, sparse->slot_count * sizeof *sparse->slots);
    for (size_t i = 0; i < sparse->count; i++)
        *slot_of(sparse, *(dt_place_key *)sparse->blocks[i]) = sparse->blocks[i];
}

static bool grow(dt_sparse *sparse)
{
    size_t slot_count = sparse->slot_count ? 2 * sparse->slot_count : FIRST_SLOTS;
    void **blocks = realloc(sparse->blocks, slot_count / 2 * sizeof *blocks);
    if (!blocks)
        return false;
    sparse->blocks = blocks;
    void **slots = realloc(sparse->slots, slot_count * sizeof *slots);
    if (!slots)
        return false;
    sparse->slots = slots;
    sparse->slot_count = slot_count;
    index_blocks(sparse);
    return true;
}

void *dt_sparse_find(const dt_sparse *sparse, dt_place_key key)
{
    return sparse->count > 0 ? *slot_of(sparse, key) : NULL;
}

void *dt_sparse_make(dt_sparse *sparse, dt_place_key key)
{
    dt_place_key *block = dt_sparse_find(sparse, key);
    if (block || (sparse->count == sparse->slot_count / 2 && !grow(sparse)))
        return block;
    block = calloc(1, sparse->block_bytes);
    if (block) {
        *block = key;
        *slot_of(sparse, key) = block;
        sparse->blocks[sparse->count++] = block;
    }
    return block;
}

void dt_sparse_sift(dt_sparse *sparse, bool (*keep)(const void *block))
{
    size_t before = sparse->count;
    sparse->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (keep(sparse->blocks[i]))
            sparse->blocks[sparse->count++] = sparse->blocks[i];
        else
            free(sparse->blocks[i]);
    }
    if (sparse->count < before)
        index_blocks(sparse);
}

void dt_sparse_clear(dt_sparse *sparse)
{
    for (size_t i = 0; i < sparse->count; i++)
        free(sparse->blocks[i]);
    free(sparse->blocks);
    free(sparse->slots);
    *sparse = (dt_sparse){.block_bytes = sparse->block_bytes};
}
