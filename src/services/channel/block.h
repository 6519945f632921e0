/* A tile's 256 words, compressed without loss. docs/formats/wire.md describes the bits. */
#ifndef DT_CHANNEL_BLOCK_H
#define DT_CHANNEL_BLOCK_H

#include "dtdb/edits.h"
#include "util/bytes.h"

/* Words that equal `absent` cost almost nothing. */
void dt_block_put(dt_buffer *out, const uint32_t words[DTDB_TILE_POSTS], uint32_t absent);

/* Fails the reader on a block that is not well formed. */
void dt_block_get(dt_reader *in, uint32_t words[DTDB_TILE_POSTS], uint32_t absent);

/* Whether a latest layer can hold it. */
static inline bool dt_word_is_sound(uint32_t word)
{
    return ((word & 0x7F800000) != 0x7F800000) | (word == DTDB_UNWRITTEN);
}

#endif
