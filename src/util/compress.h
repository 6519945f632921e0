/* The compression of PNG and TIFF: zlib streams (RFC 1950 and 1951), LZW and PackBits. */
#ifndef DT_UTIL_COMPRESS_H
#define DT_UTIL_COMPRESS_H

#include "util/bytes.h"

/* Each expands one stream into `out`, a buffer over fixed memory, and sets its size. The bytes past
 * that size may be overwritten. Returns DT_DAMAGED for a stream that is wrong or does not fit. */
typedef dt_status dt_expander(const uint8_t *in, size_t size, dt_buffer *out, dt_error *error);
dt_expander dt_inflate, dt_expand_lzw, dt_expand_packbits;

/* The most that each can make of one byte. */
#define DT_INFLATE_MOST 1032
#define DT_LZW_MOST 2731
#define DT_PACKBITS_MOST 64

/* A zlib stream being made. Start from all zero. */
typedef struct dt_deflater {
    dt_buffer out; /* yours to empty between pieces, and to free */
    bool started;
    uint32_t adler;
    uint64_t bits; /* that do not yet fill a byte */
    unsigned bit_count;
} dt_deflater;

/* Adds a piece, of under 2 GB. No match reaches into the piece before, so 256 KB is a good size.
 * Want of memory shows as out.failed. */
void dt_deflate(dt_deflater *deflater, const uint8_t *piece, size_t size, bool last);

#endif
