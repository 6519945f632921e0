#include "services/history/twists.h"

#include "util/cpu.h"

#if DT_AVX2
#include <immintrin.h>
#endif

enum {
    SIDE = DTDB_TILE_SIDE,
    WEST = SIDE, /* the line that holds the west column */
    LINE_HEAD_BYTES = 3,
    SLACK_BYTES = 16, /* bits are moved up to so many bytes at a time */
    MOST_BYTES = 3 + DT_TWIST_LINES * (LINE_HEAD_BYTES + 4 * SIDE)
};

void dt_twists_of(const uint32_t words[DTDB_TILE_POSTS], uint32_t blank, dt_twists *twists)
{
    uint32_t rises[1 + DTDB_TILE_POSTS]; /* from the post to the south */
    rises[0] = 0;
    for (size_t post = 0; post < SIDE; post++)
        rises[1 + post] = words[post] - blank;
    for (size_t post = SIDE; post < DTDB_TILE_POSTS; post++)
        rises[1 + post] = words[post] - words[post - SIDE];
    for (size_t row = 0; row < SIDE; row++) {
        const uint32_t *rise = rises + row * SIDE;
        for (size_t column = 0; column < SIDE; column++)
            twists->lines[row][column] = rise[column + 1] - rise[column];
        twists->lines[row][0] = 0;
        twists->lines[WEST][row] = rise[1];
    }
}

void dt_twists_to_words(const dt_twists *twists, uint32_t blank, uint32_t words[DTDB_TILE_POSTS])
{
    for (size_t row = 0; row < SIDE; row++) {
        uint32_t rise = twists->lines[WEST][row] + (row == 0 ? blank : 0);
#pragma GCC unroll 16
        for (size_t column = 0; column < SIDE; column++)
            words[row * SIDE + column] = rise += twists->lines[row][column];
    }
    for (size_t post = SIDE; post < DTDB_TILE_POSTS; post++)
        words[post] += words[post - SIDE];
}

bool dt_twists_are_zero(const dt_twists *twists)
{
    static const dt_twists zero;
    return memcmp(twists, &zero, sizeof zero) == 0;
}

/* Writes a line that has any twist, and returns where it ends. */
static uint8_t *put_line(uint8_t *at, const uint32_t line[SIDE])
{
    static const uint32_t bit_of[SIDE] = {1,   2,   4,    8,    16,   32,   64,    128,
                                          256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t present = 0, magnitudes = 0;
    for (size_t i = 0; i < SIDE; i++) {
        present |= bit_of[i] & (0 - (uint32_t)(line[i] != 0));
        magnitudes |= line[i] ^ (0 - (line[i] >> 31));
    }
    if (!present)
        return at;
    unsigned width = 32 - (unsigned)__builtin_clz(magnitudes << 1 | 1), held_bits = 0;
    dt_store_be16(at, (uint16_t)present);
    at[2] = (uint8_t)width;
    at += LINE_HEAD_BYTES;
    uint64_t held = 0, mask = (UINT64_C(1) << width) - 1;
    for (; present; present &= present - 1) {
        held = held << width | (line[__builtin_ctz(present)] & mask);
        held_bits += width;
        dt_store_be64(at, held << (64 - held_bits));
        at += held_bits / 8;
        held_bits %= 8;
    }
    return at + (held_bits > 0);
}

void dt_twists_put(dt_buffer *out, const dt_twists *twists)
{
    if (!dt_buffer_reserve(out, MOST_BYTES + SLACK_BYTES))
        return;
    uint8_t *start = out->data + out->size, *at = start + 3;
    uint32_t lines = 0;
    for (size_t line = 0; line < DT_TWIST_LINES; line++) {
        uint8_t *end = put_line(at, twists->lines[line]);
        lines |= (uint32_t)(end != at) << line;
        at = end;
    }
    start[0] = (uint8_t)(lines >> 16);
    dt_store_be16(start + 1, (uint16_t)lines);
    out->size += (size_t)(at - start);
}

/* Returns where the line ends, or NULL. */
static inline const uint8_t *add_line(const uint8_t *at, uint32_t line[SIDE])
{
    size_t present = dt_load_be16(at), width = at[2], bit = 0;
    if (width < 1 || width > 32)
        return NULL;
    at += LINE_HEAD_BYTES;
    for (; present; present &= present - 1, bit += width) {
        int64_t at_the_top = (int64_t)(dt_load_be64(at + bit / 8) << bit % 8);
        line[__builtin_ctzll(present)] += (uint32_t)(at_the_top >> (64 - width));
    }
    return at + (bit + 7) / 8;
}

#if DT_AVX2

/* Eight twists of this width fit 16 bytes, wherever in a byte they start. Nine lines in ten do. */
#define WIDEST_IN_LANES 15

/* Adds those of eight twists that are `present`, which start at `bit` of the first byte. */
DT_FOR_AVX2 DT_INLINE void add_eight(const uint8_t *at, uint64_t bit, uint64_t present,
                                     uint64_t width, uint32_t sums[8])
{
    /* Each twist has a byte in these: 1 if it is present; and the bit at which it starts. */
    const uint64_t ones = UINT64_C(0x0101010101010101), own_bit = UINT64_C(0x8040201008040201);
    uint64_t flags = ((present * ones & own_bit) + 0x7F * ones) >> 7 & ones;
    uint64_t starts = ((flags << 8) * width + bit) * ones;

    /* An absent one is shifted left by 128 or more, which leaves 0. */
    __m256i start =
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)(starts | (flags ^ ones) << 7)));
    __m256i left = start & _mm256_set1_epi32(0x87);
    __m256i first_byte = _mm256_srli_epi32(start ^ left, 3);
    __m256i four_bytes =
        _mm256_add_epi32(_mm256_mullo_epi32(first_byte, _mm256_set1_epi32(0x01010101)),
                         _mm256_set1_epi32(0x00010203));
    __m256i bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)at));
    __m256i at_the_top = _mm256_sllv_epi32(_mm256_shuffle_epi8(bytes, four_bytes), left);
    __m256i twists = _mm256_sra_epi32(at_the_top, _mm_cvtsi32_si128((int)(32 - width)));
    _mm256_storeu_si256((void *)sums, _mm256_add_epi32(_mm256_loadu_si256((void *)sums), twists));
}

/* add_line with no loop, whose end the processor could not foresee. */
DT_FOR_AVX2 static inline const uint8_t *add_line_in_lanes(const uint8_t *at, uint32_t line[SIDE])
{
    size_t high = at[0], low = at[1], width = at[2];
    if (width < 1 || width > WIDEST_IN_LANES)
        return add_line(at, line);
    size_t middle = width * (size_t)__builtin_popcountll(low);
    size_t end = middle + width * (size_t)__builtin_popcountll(high);
    at += LINE_HEAD_BYTES;
    add_eight(at, 0, low, width, line);
    add_eight(at + middle / 8, middle % 8, high, width, line + 8);
    return at + (end + 7) / 8;
}

#else
#define add_line_in_lanes add_line
#endif

typedef const uint8_t *line_adder(const uint8_t *at, uint32_t line[SIDE]);

DT_INLINE bool add_lines(line_adder *add, dt_twists *sum, const uint8_t *at, const uint8_t *end)
{
    uint32_t lines = (uint32_t)at[0] << 16 | dt_load_be16(at + 1);
    for (at += 3; lines && at && at < end; lines &= lines - 1)
        at = add(at, sum->lines[__builtin_ctz(lines)]);
    return !lines && at == end;
}

DT_FOR_AVX2 static bool add_lines_with_avx2(dt_twists *sum, const uint8_t *at, const uint8_t *end)
{
    return add_lines(add_line_in_lanes, sum, at, end);
}

bool dt_twists_add(dt_twists *sum, dt_reader stored)
{
    /* In a copy with room for the longest, no read needs a check of its own. */
    uint8_t bytes[MOST_BYTES + SLACK_BYTES];
    if (stored.left < 3 || stored.left > MOST_BYTES || stored.at[0] > 1)
        return false;
    memcpy(bytes, stored.at, stored.left);
    memset(bytes + stored.left, 0, SLACK_BYTES);
    const uint8_t *end = bytes + stored.left;
    return dt_cpu_has_avx2() ? add_lines_with_avx2(sum, bytes, end)
                             : add_lines(add_line, sum, bytes, end);
}
