/* The alphabets of RFC 1951, which inflate.c and deflate.c share. */
#ifndef DT_UTIL_DEFLATE_CODES_H
#define DT_UTIL_DEFLATE_CODES_H

#include <stdint.h>

enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH = 257,
    LITERAL_SYMBOLS = 286, /* literals, the end and lengths */
    DISTANCE_SYMBOLS = 30,
    HEADER_SYMBOLS = 19, /* in which a block gives the lengths of its codes */
    LONGEST_CODE = 15,
    LONGEST_HEADER_CODE = 7,
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 258
};

static const uint8_t header_order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

/* A symbol stands for `base` plus a number of so many extra bits. */
typedef struct symbol_range {
    unsigned base, extra_bits;
} symbol_range;

/* `index` counts from FIRST_LENGTH. */
static inline symbol_range length_range(unsigned index)
{
    if (index < 8 || index == 28)
        return (symbol_range){index < 8 ? SHORTEST_MATCH + index : LONGEST_MATCH, 0};
    return (symbol_range){SHORTEST_MATCH + ((4 + index % 4) << (index / 4 - 1)), index / 4 - 1};
}

static inline symbol_range distance_range(unsigned symbol)
{
    if (symbol < 4)
        return (symbol_range){1 + symbol, 0};
    return (symbol_range){1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1};
}

/* Header symbols 16 to 18 repeat the last length, or 0. */
static inline symbol_range repeat_range(unsigned symbol)
{
    return symbol == 16   ? (symbol_range){3, 2}
           : symbol == 17 ? (symbol_range){3, 3}
                          : (symbol_range){11, 7};
}

/* Gives each symbol its canonical code, with the bits in the order that they are sent. Returns how
 * many codes of the longest length are left unused, which is below 0 if there are too many. */
static inline int32_t assign_codes(const uint8_t *lengths, unsigned count, uint16_t *codes)
{
    int32_t counts[LONGEST_CODE + 1] = {0}, next[LONGEST_CODE + 1] = {0};
    for (unsigned i = 0; i < count; i++)
        counts[lengths[i]]++;
    for (unsigned length = 2; length <= LONGEST_CODE; length++)
        next[length] = (next[length - 1] + counts[length - 1]) * 2;
    for (unsigned i = 0; i < count; i++) {
        uint32_t code = (uint32_t)next[lengths[i]]++;
        code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
        code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
        code = (code & 0x0F0F) << 4 | (code >> 4 & 0x0F0F);
        code = (code & 0x00FF) << 8 | code >> 8;
        codes[i] = (uint16_t)(code >> (16 - lengths[i]));
    }
    return (1 << LONGEST_CODE) - next[LONGEST_CODE];
}

#endif
