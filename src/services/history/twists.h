/* A tile's words as a history stores them. A post's twist is its word, less its neighbours' to the
 * west and south, plus its neighbour's to the south-west. On smooth ground that is small, and off
 * the changed posts it is 0.
 *
 * The twists of a sum are the sum of the twists. So many changes to a tile are added up as they are
 * stored, at the cost of their own posts alone, and turned into words once. The wire's blocks are
 * smaller, but take several times as long to read, and a history reads millions. */
#ifndef DT_HISTORY_TWISTS_H
#define DT_HISTORY_TWISTS_H

#include "dtdb/edits.h"
#include "util/bytes.h"

/* The rows, and then the west column. That has no neighbours to the west, so its numbers are
 * larger, and would widen every row; there it reads 0. */
#define DT_TWIST_LINES (DTDB_TILE_SIDE + 1)

typedef struct dt_twists {
    uint32_t lines[DT_TWIST_LINES][DTDB_TILE_SIDE];
} dt_twists;

/* `blank` is taken from each word first, and added to each afterwards. */
void dt_twists_of(const uint32_t words[DTDB_TILE_POSTS], uint32_t blank, dt_twists *twists);
void dt_twists_to_words(const dt_twists *twists, uint32_t blank, uint32_t words[DTDB_TILE_POSTS]);

bool dt_twists_are_zero(const dt_twists *twists);

void dt_twists_put(dt_buffer *out, const dt_twists *twists);

/* Adds stored twists to `sum`. False if they are malformed. */
bool dt_twists_add(dt_twists *sum, dt_reader stored);

#endif
