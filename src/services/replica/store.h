/* The items that a site holds, in a trie on the hexadecimal digits of their keys. Each branch knows
 * the sum of the prints below it, so two sites find where they differ by comparing branches. */
#ifndef DT_REPLICA_STORE_H
#define DT_REPLICA_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dt_item {
    uint64_t key;   /* which item it is */
    uint64_t print; /* which state of it */
    uint32_t size;
    uint8_t bytes[]; /* as on the wire */
} dt_item;

typedef struct dt_tally {
    uint64_t sum, count;
} dt_tally;

typedef struct dt_branch {
    dt_tally tally;
    uint16_t is_branch; /* a bit for each child */
    void *children[16]; /* NULL, a dt_item or a dt_branch */
} dt_branch;

/* All zero is an empty store. */
typedef struct dt_store {
    dt_branch root;
} dt_store;

/* The keys whose first `digits` are those of `key`. */
typedef struct dt_prefix {
    uint64_t key;
    unsigned digits;
} dt_prefix;

#define DT_EVERY_KEY ((dt_prefix){0, 0})
#define DT_KEY_DIGITS 16

/* One digit longer. */
dt_prefix dt_prefix_child(dt_prefix prefix, unsigned digit);

/* Frees every item. */
void dt_store_clear(dt_store *store);

const dt_item *dt_store_find(const dt_store *store, uint64_t key);

/* Takes `*item` (from malloc) under `key`, or with NULL removes what is there, and leaves the old
 * item or NULL in its place. False when out of memory, which the undoing of a swap never is. */
bool dt_store_swap(dt_store *store, uint64_t key, dt_item **item);

/* Frees each item that `is_done` picks, and the branches that are then of no use. */
void dt_store_sweep(dt_store *store, bool (*is_done)(void *context, const dt_item *item),
                    void *context);

dt_tally dt_store_tally(const dt_store *store, dt_prefix prefix);

/* Visits the items in the order of their keys. */
void dt_store_visit(const dt_store *store, dt_prefix prefix,
                    void (*visit)(void *context, const dt_item *item), void *context);

#endif
