/* Blocks of one size at scattered places of an endless grid, such as the tiles that are wet.
 * A block begins with its dt_place_key, and stays where it is in memory until it is dropped. */
#ifndef DT_UTIL_SPARSE_H
#define DT_UTIL_SPARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dt_place_key {
    int32_t x, y;
} dt_place_key;

/* Start from all zero but `block_bytes`. */
typedef struct dt_sparse {
    size_t block_bytes;
    void **blocks; /* in the order of their making */
    size_t count;
    void **slots; /* a hash table over them, at most half full */
    size_t slot_count;
} dt_sparse;

/* NULL if there is none. */
void *dt_sparse_find(const dt_sparse *sparse, dt_place_key key);

/* The block that is there, or else a new one of zeros. NULL if memory ran out. */
void *dt_sparse_make(dt_sparse *sparse, dt_place_key key);

/* Drops each block that `keep` turns down. */
void dt_sparse_sift(dt_sparse *sparse, bool (*keep)(const void *block));

/* Drops every block. It may be used again. */
void dt_sparse_clear(dt_sparse *sparse);

#endif
