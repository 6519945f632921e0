/* Finds the place of a 64-bit key in an array of the caller's. Start from all zero. To take keys
 * out, clear it and put back those that stay. */
#ifndef DT_UTIL_KEY_INDEX_H
#define DT_UTIL_KEY_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DT_NO_PLACE SIZE_MAX

typedef struct dt_key_index {
    struct dt_key_slot *slots;
    size_t count, capacity;
} dt_key_index;

/* DT_NO_PLACE if it is not there. */
size_t dt_key_index_find(const dt_key_index *index, uint64_t key);

/* Asks the memory for where the key would be, some time ahead of a search in a large index. */
void dt_key_index_expect(const dt_key_index *index, uint64_t key);

/* The key must be new. Returns false if there is no memory, which cannot happen while the index
 * holds fewer keys than it once did. */
bool dt_key_index_put(dt_key_index *index, uint64_t key, size_t place);

/* Empties it and keeps its memory. */
void dt_key_index_clear(dt_key_index *index);

void dt_key_index_free(dt_key_index *index);

#endif
