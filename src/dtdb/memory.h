/* What a database keeps in its memory, which other processes may have mapped at other addresses.
 * The one writer writes every field. README.md has the rules for those that are atomic.
 *
 * The parts lie in this order, each on a 64-byte boundary: the header, the layers, their bases, the
 * walls, the tiles' buckets, freeing times, heads and words, and the records' two tables of
 * buckets, heads and data. Their offsets follow from the header and the layers, so none is stored.
 */
#ifndef DTDB_MEMORY_H
#define DTDB_MEMORY_H

#include "dtdb/edits.h"

#include <stdatomic.h>

#define DTDB_MAGIC UINT64_C(0x4454444247524E44) /* "DTDBGRND" */
#define DTDB_FORMAT 1

/* A stored tile repeats the first column and row of its neighbours to the east and north, so that
 * every cell lies within one tile. */
#define DTDB_STORED_SIDE 17
#define DTDB_STORED_POSTS 289

#define DTDB_RECORD_LEVELS 16

typedef _Atomic uint32_t dtdb_word;

/* Tiles and records are numbered from 1, so that zeroed memory links to nothing. */
typedef struct dtdb_pool {
    _Atomic uint32_t used;
    _Atomic uint32_t highest; /* no later one has been touched */
    uint32_t first_free;      /* the writer's alone */
    uint32_t reserved;
} dtdb_pool;

typedef struct dtdb_header {
    /* Constant once the magic is there. */
    _Atomic uint64_t magic;
    uint32_t format, layer_count;
    dt_rect extent;
    dt_placement placement;
    double texture_scale_s, texture_scale_t;
    uint32_t temporary_surface, max_tiles, max_records;
    int32_t epsg;

    /* The gaps keep what changes at different rates on different cache lines. */
    _Atomic uint64_t version; /* of the last update that is complete */
    dtdb_pool tiles, records;
    char gap_1[24];

    _Atomic uint64_t last_freeing; /* the version that last freed any tile */
    char gap_2[56];

    _Atomic uint64_t record_links; /* a sequence for all the records' chains */
    _Atomic uint32_t records_at_level[DTDB_RECORD_LEVELS];
    char gap_3[52];

    uint32_t wall_count; /* constant */
} dtdb_header;

typedef struct dtdb_stored_layer {
    char name[DTDB_NAME_BYTES];
    uint32_t surface, merge, fades, has_posts;
    uint32_t columns, rows;
    float constant;
    uint32_t reserved;
    double detail_spacing_m;
    uint64_t base_hash;
} dtdb_stored_layer;

/* A chain ends with this bit and the number of its bucket. */
#define DTDB_CHAIN_END UINT32_C(0x80000000)

typedef struct dtdb_tile_head {
    _Atomic uint64_t key;      /* 0 while free */
    _Atomic uint64_t sequence; /* twice the version that last wrote it; odd meanwhile, or if free */
    _Atomic uint64_t changed;  /* the version that last changed its own posts, borders apart */
    _Atomic uint32_t next;
    union {
        _Atomic uint32_t has_own_posts; /* else it is kept for its borders alone */
        _Atomic uint32_t next_free;
    };
} dtdb_tile_head;

typedef struct dtdb_record_head {
    _Atomic uint64_t sequence;
    _Atomic uint64_t key;
    _Atomic uint64_t box[4]; /* the bits of x0, y0, x1, y1 */
    _Atomic uint64_t cell;
    _Atomic uint32_t kind; /* 0 while free */
    _Atomic uint32_t size;
    _Atomic uint32_t next_by_name, next_in_cell;
    uint32_t previous_in_cell, next_free; /* the writer's alone */
} dtdb_record_head;

typedef struct dtdb_record_data {
    _Atomic uint64_t words[DTDB_RECORD_BYTES / 8];
} dtdb_record_data;

_Static_assert(ATOMIC_INT_LOCK_FREE == 2 && ATOMIC_LLONG_LOCK_FREE == 2,
               "atomics that take a lock do not work between processes");
_Static_assert(sizeof(dtdb_header) == 384 && offsetof(dtdb_header, version) == 128, "DTDB_FORMAT");
_Static_assert(sizeof(dtdb_stored_layer) == 96, "DTDB_FORMAT");
_Static_assert(sizeof(dtdb_tile_head) == 32 && sizeof(dtdb_word) == 4, "DTDB_FORMAT");
_Static_assert(sizeof(dtdb_record_head) == 80 && sizeof(dtdb_record_data) == 256, "DTDB_FORMAT");

#define DTDB_PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define DTDB_POKE(field, value) atomic_store_explicit(&(field), (value), memory_order_relaxed)
#define DTDB_ACQUIRE(field) atomic_load_explicit(&(field), memory_order_acquire)
#define DTDB_RELEASE(field, value) atomic_store_explicit(&(field), (value), memory_order_release)

/* The two sides of a sequence lock (rule 1). */

static inline void dtdb_write_begin(_Atomic uint64_t *sequence, uint64_t odd)
{
    DTDB_POKE(*sequence, odd);
    atomic_thread_fence(memory_order_release);
}

static inline void dtdb_write_end(_Atomic uint64_t *sequence)
{
    DTDB_RELEASE(*sequence, DTDB_PEEK(*sequence) + 1);
}

static inline uint64_t dtdb_sequence_after(const _Atomic uint64_t *sequence)
{
    atomic_thread_fence(memory_order_acquire);
    return DTDB_PEEK(*sequence);
}

static inline bool dtdb_read_held(const _Atomic uint64_t *sequence, uint64_t before)
{
    return dtdb_sequence_after(sequence) == (before & ~UINT64_C(1));
}

#endif
