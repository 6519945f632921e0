/* Open addressing, never more than half full. */
#include "util/key_index.h"

#include "util/hash.h"

#include <stdlib.h>
#include <string.h>

struct dt_key_slot {
    uint64_t key;
    size_t number; /* one more than the place, so that 0 is an empty slot */
};

static struct dt_key_slot *slot_for(const dt_key_index *index, uint64_t key)
{
    size_t mask = index->capacity - 1, at = dt_hash_mix(key) & mask;
    while (index->slots[at].number != 0 && index->slots[at].key != key)
        at = (at + 1) & mask;
    return &index->slots[at];
}

size_t dt_key_index_find(const dt_key_index *index, uint64_t key)
{
    return index->count > 0 ? slot_for(index, key)->number - 1 : DT_NO_PLACE;
}

void dt_key_index_expect(const dt_key_index *index, uint64_t key)
{
    if (index->count > 0)
        __builtin_prefetch(&index->slots[dt_hash_mix(key) & (index->capacity - 1)]);
}

static bool grow(dt_key_index *index)
{
    dt_key_index grown = {NULL, index->count, index->capacity ? 2 * index->capacity : 64};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].number != 0)
            *slot_for(&grown, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = grown;
    return true;
}

bool dt_key_index_put(dt_key_index *index, uint64_t key, size_t place)
{
    if (2 * index->count >= index->capacity && !grow(index))
        return false;
    *slot_for(index, key) = (struct dt_key_slot){key, place + 1};
    index->count++;
    return true;
}

void dt_key_index_clear(dt_key_index *index)
{
    if (index->count > 0)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void dt_key_index_free(dt_key_index *index)
{
    free(index->slots);
    *index = (dt_key_index){0};
}
