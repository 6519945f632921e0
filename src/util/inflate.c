/* Expanding a zlib stream. One look in a table gives a symbol's meaning and all of its bits, and
 * one load of eight bytes gives bits enough for four literals or a whole match. */
#include "util/compress.h"

#include "util/checksum.h"
#include "util/deflate_codes.h"
#include "util/endian.h"

enum {
    LITERAL_BITS = 11, /* that index each table; a longer code goes on in a second table */
    DISTANCE_BITS = 8,
    FIXED_LITERALS = 288,
    FIXED_DISTANCES = 32
};

/* An entry has a value in its top half, then a kind, its code's length, and in its low byte the
 * bits to take, extra bits included. With no kind it is a length or a distance. */
enum {
    LITERAL = 0x8000,
    LINK = 0x4000, /* the value is where its second table starts */
    END = 0x2000,
    UNUSED = 0x1000
};

typedef struct tables {
    /* Each second table is of full depth, and serves at least one code. */
    uint32_t literals[(1 << LITERAL_BITS) + (FIXED_LITERALS << (LONGEST_CODE - LITERAL_BITS))];
    uint32_t distances[(1 << DISTANCE_BITS) + (FIXED_DISTANCES << (LONGEST_CODE - DISTANCE_BITS))];
} tables;

/* Past the end it reads zeros, and `at` goes on counting. */
typedef struct bit_reader {
    const uint8_t *bytes;
    size_t at, size;
    uint64_t bits;
    uint32_t count; /* only its low byte means anything, so that a whole entry can be taken off */
} bit_reader;

static uint64_t load_tail(const uint8_t *bytes, size_t at, size_t size)
{
    uint8_t tail[8] = {0};
    if (at < size)
        memcpy(tail, bytes + at, size - at);
    return dt_load_le64(tail);
}

/* Leaves at least 56 bits at hand. */
static inline void refill(bit_reader *in)
{
    uint64_t word = __builtin_expect(in->at + 8 <= in->size, 1)
                        ? dt_load_le64(in->bytes + in->at)
                        : load_tail(in->bytes, in->at, in->size);
    in->bits |= word << (in->count & 63);
    in->at += 7 - (in->count >> 3 & 7);
    in->count |= 56;
}

static inline void drop(bit_reader *in, uint32_t entry)
{
    in->bits >>= entry & 63;
    in->count -= entry;
}

static inline uint32_t peek(const bit_reader *in, unsigned count)
{
    return (uint32_t)in->bits & ((1U << count) - 1);
}

static uint32_t take(bit_reader *in, unsigned count)
{
    refill(in);
    uint32_t value = peek(in, count);
    drop(in, count);
    return value;
}

/* Goes to the start of the next byte, and returns how many are left. */
static size_t align(bit_reader *in)
{
    in->at -= (in->count & 63) / 8;
    in->bits = in->count = 0;
    return in->at < in->size ? in->size - in->at : 0;
}

static inline uint32_t follow_link(bit_reader *in, const uint32_t *table, uint32_t link,
                                   unsigned first_bits)
{
    drop(in, first_bits);
    return table[(link >> 16) + peek(in, LONGEST_CODE - first_bits)];
}

/* A length or a distance, with its extra bits. */
static inline size_t take_number(bit_reader *in, uint32_t entry)
{
    uint32_t extra = peek(in, entry & 31) >> (entry >> 8 & 15);
    drop(in, entry);
    return (entry >> 16) + extra;
}

static inline uint32_t literal_meaning(unsigned symbol)
{
    if (symbol < END_OF_BLOCK)
        return symbol << 16 | LITERAL;
    if (symbol == END_OF_BLOCK || symbol >= LITERAL_SYMBOLS)
        return symbol == END_OF_BLOCK ? END : UNUSED;
    symbol_range range = length_range(symbol - FIRST_LENGTH);
    return range.base << 16 | range.extra_bits;
}

static uint32_t distance_meaning(unsigned symbol)
{
    symbol_range range = distance_range(symbol);
    return symbol < DISTANCE_SYMBOLS ? range.base << 16 | range.extra_bits : UNUSED;
}

static void fill(uint32_t *table, unsigned table_bits, unsigned code, unsigned length,
                 uint32_t entry)
{
    for (; code < 1U << table_bits; code += 1U << length)
        table[code] = entry;
}

/* Chains the symbols of each length: from firsts[length], by `nexts`, to `count`. */
static void chain(const uint8_t *lengths, unsigned count, uint16_t *firsts, uint16_t *nexts)
{
    for (unsigned length = 0; length <= LONGEST_CODE; length++)
        firsts[length] = (uint16_t)count;
    for (unsigned symbol = 0; symbol < count; symbol++) {
        nexts[symbol] = firsts[lengths[symbol]];
        firsts[lengths[symbol]] = (uint16_t)symbol;
    }
}

/* A file may have new codes every few kilobytes, so this must be quick too. The table doubles for
 * each length, which repeats the shorter codes in all of their places. */
static inline __attribute__((always_inline)) bool build(uint32_t *table, unsigned bits,
                                                        const uint8_t *lengths, unsigned count,
                                                        uint32_t (*meaning)(unsigned))
{
    uint16_t codes[FIXED_LITERALS], firsts[LONGEST_CODE + 1], nexts[FIXED_LITERALS];
    if (assign_codes(lengths, count, codes) < 0)
        return false;
    chain(lengths, count, firsts, nexts);
    table[0] = UNUSED;
    for (unsigned length = 1; length <= bits; length++) {
        memcpy(table + (1U << (length - 1)), table, sizeof *table << (length - 1));
        for (unsigned symbol = firsts[length]; symbol < count; symbol = nexts[symbol])
            table[codes[symbol]] = meaning(symbol) + length * 0x101;
    }

    unsigned more_bits = LONGEST_CODE - bits, used = 1U << bits;
    for (unsigned rest = 1; rest <= more_bits; rest++) {
        for (unsigned symbol = firsts[bits + rest]; symbol < count; symbol = nexts[symbol]) {
            uint32_t *link = &table[codes[symbol] & ((1U << bits) - 1)];
            if (!(*link & LINK)) {
                *link = used << 16 | LINK;
                fill(table + used, more_bits, 0, 0, UNUSED);
                used += 1U << more_bits;
            }
            fill(table + (*link >> 16), more_bits, codes[symbol] >> bits, rest,
                 meaning(symbol) + rest * 0x101);
        }
    }
    return true;
}

static bool build_both(tables *codes, const uint8_t *lengths, unsigned literals, unsigned distances)
{
    return build(codes->literals, LITERAL_BITS, lengths, literals, literal_meaning) &&
           build(codes->distances, DISTANCE_BITS, lengths + literals, distances, distance_meaning);
}

static bool use_fixed_codes(tables *codes)
{
    uint8_t lengths[FIXED_LITERALS + FIXED_DISTANCES];
    for (unsigned i = 0; i < sizeof lengths; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < FIXED_LITERALS ? 8 : 5;
    return build_both(codes, lengths, FIXED_LITERALS, FIXED_DISTANCES);
}

static bool read_codes(bit_reader *in, tables *codes)
{
    unsigned literals = FIRST_LENGTH + take(in, 5), distances = 1 + take(in, 5);
    uint8_t lengths[FIXED_LITERALS + FIXED_DISTANCES] = {0};
    for (unsigned i = 0, given = 4 + take(in, 4); i < given; i++)
        lengths[header_order[i]] = (uint8_t)take(in, 3);
    if (!build(codes->literals, LONGEST_HEADER_CODE, lengths, HEADER_SYMBOLS, literal_meaning))
        return false;

    for (unsigned done = 0; done < literals + distances;) {
        refill(in);
        uint32_t entry = codes->literals[peek(in, LONGEST_HEADER_CODE)], symbol = entry >> 16;
        drop(in, entry);
        if ((entry & UNUSED) || (symbol == 16 && done == 0))
            return false;
        if (symbol < 16) {
            lengths[done++] = (uint8_t)symbol;
            continue;
        }
        unsigned run = repeat_range(symbol).base + take(in, repeat_range(symbol).extra_bits);
        if (run > literals + distances - done)
            return false;
        memset(lengths + done, symbol == 16 ? lengths[done - 1] : 0, run);
        done += run;
    }
    return build_both(codes, lengths, literals, distances);
}

/* With room to spare it copies whole words, and may write past the match. */
static inline void copy_match(uint8_t *to, size_t distance, size_t length, size_t room)
{
    const uint8_t *from = to - distance, *end = to + length;
    if (room < length + 16) {
        while (to < end)
            *to++ = *from++;
    } else if (distance >= 8) {
        do {
            memcpy(to, from, 8);
            memcpy(to + 8, from + 8, 8);
            from += 16;
        } while ((to += 16) < end);
    } else {
        /* Repeat the short pattern through a word, and step by as many whole patterns as fit. */
        static const uint8_t steps[8] = {0, 8, 8, 6, 8, 5, 6, 7};
        static const uint64_t repeats[8] = {0,
                                            0x0101010101010101,
                                            0x0001000100010001,
                                            0x0001000001000001,
                                            0x0000000100000001,
                                            0x0000010000000001,
                                            0x0001000000000001,
                                            0x0100000000000001};
        uint64_t word =
            (dt_load_le64(from) & ((UINT64_C(1) << 8 * distance) - 1)) * repeats[distance];
        do
            dt_store_le(to, word, 8);
        while ((to += steps[distance]) < end);
    }
}

static bool expand_block(bit_reader *reader, const tables *codes, dt_buffer *out)
{
    bit_reader in = *reader; /* in registers, where no store of a byte can reach it */
    uint8_t *const start = out->data, *const end = start + out->capacity, *to = start + out->size;
    const uint32_t *literals = codes->literals;
    refill(&in);
    uint32_t entry = literals[peek(&in, LITERAL_BITS)];
    for (;;) {
        /* Each entry is fetched before the refill, which then costs no time. */
        if ((entry & LITERAL) && end - to >= 4) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                drop(&in, entry);
                *to++ = (uint8_t)(entry >> 16);
                entry = literals[peek(&in, LITERAL_BITS)];
                if (!(entry & LITERAL))
                    break;
            }
            refill(&in);
            if (entry & LITERAL)
                continue;
        }
        if (entry & (LITERAL | LINK | END | UNUSED)) {
            if (entry & LINK)
                entry = follow_link(&in, literals, entry, LITERAL_BITS);
            if (entry & (END | UNUSED))
                break;
            if (entry & LITERAL) {
                if (to == end)
                    break;
                drop(&in, entry);
                *to++ = (uint8_t)(entry >> 16);
                refill(&in);
                entry = literals[peek(&in, LITERAL_BITS)];
                continue;
            }
        }
        size_t length = take_number(&in, entry);
        entry = codes->distances[peek(&in, DISTANCE_BITS)];
        if (entry & LINK)
            entry = follow_link(&in, codes->distances, entry, DISTANCE_BITS);
        size_t distance = take_number(&in, entry);
        /* An unused code gives a distance of 0. */
        if (distance - 1 >= (size_t)(to - start) || length > (size_t)(end - to))
            break;
        /* A refill leaves 64 true bits, though it counts fewer, and a match takes 48 at most. */
        entry = literals[peek(&in, LITERAL_BITS)];
        refill(&in);
        copy_match(to, distance, length, (size_t)(end - to));
        to += length;
    }
    drop(&in, entry);
    *reader = in;
    out->size = (size_t)(to - start);
    return entry & END;
}

static bool copy_block(bit_reader *in, dt_buffer *out)
{
    size_t left = align(in);
    if (left < 4)
        return false;
    const uint8_t *at = in->bytes + in->at;
    size_t size = dt_load_le16(at);
    in->at += 4 + size;
    if ((size ^ dt_load_le16(at + 2)) != 0xFFFF || size > left - 4)
        return false;
    dt_put(out, at + 4, size);
    return !out->failed;
}

dt_status dt_inflate(const uint8_t *in, size_t size, dt_buffer *out, dt_error *error)
{
    if (size < 2 || (in[0] & 0x8F) != 8 || (in[1] & 0x20) || dt_load_be16(in) % 31 != 0)
        return dt_fail(error, DT_DAMAGED, "its Deflate data has no zlib header");
    bit_reader reader = {.bytes = in, .at = 2, .size = size};
    tables codes;
    dt_buffer_clear(out);
    bool sound = true;
    for (bool last = false; sound && !last;) {
        last = take(&reader, 1);
        unsigned kind = take(&reader, 2);
        if (kind == 0)
            sound = copy_block(&reader, out);
        else
            sound = kind != 3 &&
                    (kind == 1 ? use_fixed_codes(&codes) : read_codes(&reader, &codes)) &&
                    expand_block(&reader, &codes, out);
    }
    if (align(&reader) < 4)
        return dt_fail(error, DT_DAMAGED, "its Deflate data is cut short");
    if (!sound)
        return dt_fail(error, DT_DAMAGED, "its Deflate data is damaged");
    if (dt_load_be32(in + reader.at) != dt_adler32(1, out->data, out->size))
        return dt_fail(error, DT_DAMAGED, "its Deflate data is damaged: the checksum is wrong");
    return DT_OK;
}
