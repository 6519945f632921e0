/* Where ghosts are kept: a dense array, for sweeping, and an open hash table that points into it.
 */
#include "services/entity/ghosts.h"

#include "util/hash.h"
#include "util/os_pages.h"

#include <stdlib.h>

typedef struct dt_ghost_slot slot;

static uint32_t hash_of(const dt_ghosts *ghosts, uint64_t key)
{
    return (uint32_t)dt_hash_mix(key ^ ghosts->seed);
}

/* The slot that holds the key, or else the empty one where it would go. */
static slot *slot_of(const dt_ghosts *ghosts, uint64_t key)
{
    uint32_t hash = hash_of(ghosts, key);
    for (size_t i = hash;; i++) {
        slot *at = &ghosts->slots[i & ghosts->slot_mask];
        if (!at->index || (at->hash == hash && ghosts->all[at->index - 1].key == key))
            return at;
    }
}

dt_ghost *dt_ghosts_find(const dt_ghosts *ghosts, dt_dis_id id)
{
    uint32_t index = ghosts->slots ? slot_of(ghosts, dt_dis_id_key(id))->index : 0;
    return index ? &ghosts->all[index - 1] : NULL;
}

static const slot *first_slot(const dt_ghosts *ghosts, dt_dis_id id)
{
    return &ghosts->slots[hash_of(ghosts, dt_dis_id_key(id)) & ghosts->slot_mask];
}

/* The id's ghost, or very rarely another, found without touching any. */
static const dt_ghost *likely_ghost(const dt_ghosts *ghosts, dt_dis_id id)
{
    uint32_t hash = hash_of(ghosts, dt_dis_id_key(id));
    for (size_t i = hash;; i++) {
        slot at = ghosts->slots[i & ghosts->slot_mask];
        if (!at.index || at.hash == hash)
            return at.index ? &ghosts->all[at.index - 1] : NULL;
    }
}

void dt_ghosts_prefetch(const dt_ghosts *ghosts, const dt_dis_id *ids, size_t count)
{
    if (!ghosts->slots)
        return;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(first_slot(ghosts, ids[i]));
    for (size_t i = 0; i < count; i++) {
        const char *ghost = (const char *)likely_ghost(ghosts, ids[i]);
        for (size_t at = 0; ghost && at < offsetof(dt_ghost, track) + 56; at += 64)
            __builtin_prefetch(ghost + at, 1);
    }
    for (size_t i = 0; i < count; i++) {
        const dt_ghost *ghost = likely_ghost(ghosts, ids[i]);
        if (ghost)
            __builtin_prefetch(ghost->records, 1);
    }
}

/* Doubles the array, and the table with it, which is thus at most half full. */
static bool grow(dt_ghosts *ghosts)
{
    size_t capacity = ghosts->capacity ? 2 * ghosts->capacity : 64;
    dt_ghost *all = dt_pages_alloc(capacity * sizeof *all);
    slot *slots = calloc(2 * capacity, sizeof *slots);
    if (!all || !slots) {
        free(all);
        free(slots);
        return false;
    }
    if (ghosts->count > 0)
        memcpy(all, ghosts->all, ghosts->count * sizeof *all);
    free(ghosts->all);
    free(ghosts->slots);
    ghosts->all = all;
    ghosts->capacity = capacity;
    ghosts->slots = slots;
    ghosts->slot_mask = 2 * capacity - 1;
    for (size_t i = 0; i < ghosts->count; i++)
        *slot_of(ghosts, all[i].key) = (slot){hash_of(ghosts, all[i].key), (uint32_t)i + 1};
    return true;
}

dt_ghost *dt_ghosts_add(dt_ghosts *ghosts, dt_dis_id id)
{
    if (ghosts->count >= (size_t)ghosts->rules.max_entities ||
        (ghosts->count == ghosts->capacity && !grow(ghosts)))
        return NULL;
    uint64_t key = dt_dis_id_key(id);
    slot *empty = slot_of(ghosts, key);
    dt_ghost *ghost = &ghosts->all[ghosts->count++];
    *ghost = (dt_ghost){.key = key, .gone = true};
    *empty = (slot){hash_of(ghosts, key), (uint32_t)ghosts->count};
    return ghost;
}

/* Closes the gap by moving up each later slot of the run that may stand earlier. */
static void empty_slot(dt_ghosts *ghosts, size_t gap)
{
    size_t mask = ghosts->slot_mask;
    for (size_t i = (gap + 1) & mask; ghosts->slots[i].index; i = (i + 1) & mask)
        if (((i - ghosts->slots[i].hash) & mask) >= ((i - gap) & mask)) {
            ghosts->slots[gap] = ghosts->slots[i];
            gap = i;
        }
    ghosts->slots[gap].index = 0;
}

static void free_ghost(dt_ghost *ghost)
{
    free(ghost->records);
    dt_track_free(&ghost->track);
}

void dt_ghosts_remove(dt_ghosts *ghosts, size_t index)
{
    dt_ghost *ghost = &ghosts->all[index], *last = &ghosts->all[--ghosts->count];
    empty_slot(ghosts, (size_t)(slot_of(ghosts, ghost->key) - ghosts->slots));
    free_ghost(ghost);
    if (ghost != last) {
        slot_of(ghosts, last->key)->index = (uint32_t)index + 1;
        *ghost = *last;
    }
}

void dt_ghosts_free(dt_ghosts *ghosts)
{
    for (size_t i = 0; i < ghosts->count; i++)
        free_ghost(&ghosts->all[i]);
    free(ghosts->all);
    free(ghosts->slots);
    *ghosts = (dt_ghosts){0};
}
