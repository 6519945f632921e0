/* Making a zlib stream: greedy matches from short hash chains, and Huffman codes for each block. */
#include "util/compress.h"

#include "util/checksum.h"
#include "util/deflate_codes.h"
#include "util/endian.h"

#include <stdlib.h>

enum {
    WINDOW = 32768,
    HASH_BITS = 15,
    HASHED_BYTES = 4,
    CHAIN_TRIES = 8,
    BLOCK_TOKENS = 32768
};

/* A literal has a distance of 0, and its byte for a length. */
typedef struct token {
    uint16_t length, distance;
} token;

typedef struct alphabet {
    uint32_t counts[LITERAL_SYMBOLS];
    uint8_t lengths[LITERAL_SYMBOLS];
    uint16_t codes[LITERAL_SYMBOLS];
} alphabet;

typedef struct workspace {
    uint32_t newest[1 << HASH_BITS], older[WINDOW]; /* positions plus 1 */
    token tokens[BLOCK_TOKENS];
} workspace;

static void put_bits(dt_deflater *to, uint32_t value, unsigned count)
{
    to->bits |= (uint64_t)value << to->bit_count;
    to->bit_count += count;
    if (to->bit_count >= 32) {
        dt_put_le(&to->out, to->bits, 4);
        to->bits >>= 32;
        to->bit_count -= 32;
    }
}

static void put_symbol(dt_deflater *to, const alphabet *of, unsigned symbol)
{
    put_bits(to, of->codes[symbol], of->lengths[symbol]);
}

static unsigned top_bit(unsigned value)
{
    return 31 - (unsigned)__builtin_clz(value);
}

static unsigned length_index(unsigned length)
{
    unsigned over = length - SHORTEST_MATCH;
    if (over < 8 || length == LONGEST_MATCH)
        return over < 8 ? over : 28;
    return 4 * (top_bit(over) - 1) + (over >> (top_bit(over) - 2) & 3);
}

static unsigned distance_symbol(unsigned distance)
{
    unsigned over = distance - 1;
    return over < 4 ? over : 2 * top_bit(over) + (over >> (top_bit(over) - 1) & 1);
}

static int compare_words(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Huffman's method with two queues: the sorted leaves, and the joined nodes, which come out sorted.
 * No count is taken as less than `floor`. Returns the longest length. */
static unsigned find_lengths(alphabet *of, unsigned symbols, uint32_t floor)
{
    uint32_t leaves[LITERAL_SYMBOLS], weights[2 * LITERAL_SYMBOLS] = {0};
    uint16_t parents[2 * LITERAL_SYMBOLS] = {0}, depths[2 * LITERAL_SYMBOLS] = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < symbols; i++)
        if (of->counts[i] > 0 || i < 2) /* a whole code needs two symbols */
            leaves[count++] = (of->counts[i] > floor ? of->counts[i] : floor) << 9 | i;
    qsort(leaves, count, sizeof *leaves, compare_words);
    for (unsigned i = 0; i < count; i++)
        weights[i] = leaves[i] >> 9;

    unsigned root = 2 * count - 2, longest = 0;
    for (unsigned node = count, leaf = 0, joined = count; node <= root; node++) {
        for (int side = 0; side < 2; side++) {
            bool use_leaf = leaf < count && (joined == node || weights[leaf] <= weights[joined]);
            unsigned child = use_leaf ? leaf++ : joined++;
            weights[node] += weights[child];
            parents[child] = (uint16_t)node;
        }
    }
    for (unsigned node = root; node-- > 0;)
        depths[node] = depths[parents[node]] + 1;
    for (unsigned i = 0; i < count; i++) {
        of->lengths[leaves[i] & 511] = (uint8_t)depths[i];
        longest = depths[i] > longest ? depths[i] : longest;
    }
    return longest;
}

static void make_codes(alphabet *of, unsigned symbols, unsigned longest)
{
    for (uint32_t floor = 1; find_lengths(of, symbols, floor) > longest;)
        floor *= 2;
    assign_codes(of->lengths, symbols, of->codes);
}

/* The header symbol for the lengths from `at` on, and how many of them it stands for. */
static unsigned header_symbol(const uint8_t *lengths, unsigned at, unsigned count, unsigned *run)
{
    unsigned same = 1, most = lengths[at] == 0 ? 138 : 6;
    while (at + same < count && same < most && lengths[at + same] == lengths[at])
        same++;
    bool repeats = same >= 3 && (lengths[at] == 0 || (at > 0 && lengths[at - 1] == lengths[at]));
    *run = repeats ? same : 1;
    return !repeats ? lengths[at] : lengths[at] != 0 ? 16 : same < 11 ? 17 : 18;
}

static void put_header(dt_deflater *to, const alphabet *literals, const alphabet *distances)
{
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS];
    memcpy(lengths, literals->lengths, LITERAL_SYMBOLS);
    memcpy(lengths + LITERAL_SYMBOLS, distances->lengths, DISTANCE_SYMBOLS);
    alphabet header = {0};
    for (unsigned at = 0, run; at < sizeof lengths; at += run)
        header.counts[header_symbol(lengths, at, sizeof lengths, &run)]++;
    make_codes(&header, HEADER_SYMBOLS, LONGEST_HEADER_CODE);

    put_bits(to, LITERAL_SYMBOLS - FIRST_LENGTH, 5);
    put_bits(to, DISTANCE_SYMBOLS - 1, 5);
    put_bits(to, HEADER_SYMBOLS - 4, 4);
    for (unsigned i = 0; i < HEADER_SYMBOLS; i++)
        put_bits(to, header.lengths[header_order[i]], 3);
    for (unsigned at = 0, run; at < sizeof lengths; at += run) {
        unsigned symbol = header_symbol(lengths, at, sizeof lengths, &run);
        put_symbol(to, &header, symbol);
        if (symbol >= 16)
            put_bits(to, run - repeat_range(symbol).base, repeat_range(symbol).extra_bits);
    }
}

static void put_block(dt_deflater *to, const token *tokens, size_t count, bool last)
{
    alphabet literals = {.counts[END_OF_BLOCK] = 1}, distances = {0};
    for (const token *t = tokens; t < tokens + count; t++) {
        literals.counts[t->distance ? FIRST_LENGTH + length_index(t->length) : t->length]++;
        if (t->distance)
            distances.counts[distance_symbol(t->distance)]++;
    }
    make_codes(&literals, LITERAL_SYMBOLS, LONGEST_CODE);
    make_codes(&distances, DISTANCE_SYMBOLS, LONGEST_CODE);

    put_bits(to, last, 1);
    put_bits(to, 2, 2); /* it has codes of its own */
    put_header(to, &literals, &distances);
    for (const token *t = tokens; t < tokens + count; t++) {
        if (!t->distance) {
            put_symbol(to, &literals, t->length);
            continue;
        }
        unsigned index = length_index(t->length), symbol = distance_symbol(t->distance);
        put_symbol(to, &literals, FIRST_LENGTH + index);
        put_bits(to, t->length - length_range(index).base, length_range(index).extra_bits);
        put_symbol(to, &distances, symbol);
        put_bits(to, t->distance - distance_range(symbol).base, distance_range(symbol).extra_bits);
    }
    put_symbol(to, &literals, END_OF_BLOCK);
}

/* Notes the position, and returns the last one, plus 1, that began as it does. */
static uint32_t remember(workspace *work, const uint8_t *piece, size_t at)
{
    uint32_t *newest = &work->newest[dt_load_le32(piece + at) * 0x9E3779B1U >> (32 - HASH_BITS)];
    uint32_t before = *newest;
    work->older[at % WINDOW] = before;
    *newest = (uint32_t)at + 1;
    return before;
}

static size_t common_length(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t length = 0;
    for (; length + 8 <= most; length += 8) {
        uint64_t difference = dt_load_le64(a + length) ^ dt_load_le64(b + length);
        if (difference)
            return length + (size_t)__builtin_ctzll(difference) / 8;
    }
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

static token next_token(workspace *work, const uint8_t *piece, size_t at, size_t size)
{
    token best = {piece[at], 0};
    if (size - at < HASHED_BYTES)
        return best;
    size_t most = size - at < LONGEST_MATCH ? size - at : LONGEST_MATCH, longest = HASHED_BYTES;
    uint32_t candidate = remember(work, piece, at);
    for (int tries = 0;
         tries < CHAIN_TRIES && candidate && at - candidate < WINDOW - 1 && longest < most;
         tries++) {
        size_t from = candidate - 1, length = common_length(piece + from, piece + at, most);
        if (length > longest) {
            longest = length;
            best = (token){(uint16_t)length, (uint16_t)(at - from)};
        }
        candidate = work->older[from % WINDOW];
    }
    for (size_t i = at + 1; best.distance && i < at + longest && i + HASHED_BYTES <= size; i++)
        remember(work, piece, i);
    return best;
}

void dt_deflate(dt_deflater *deflater, const uint8_t *piece, size_t size, bool last)
{
    workspace *work = calloc(1, sizeof *work);
    if (!work) {
        deflater->out.failed = true;
        return;
    }
    if (!deflater->started) {
        dt_put_u16(&deflater->out, 0x785E);
        deflater->adler = 1;
        deflater->started = true;
    }
    deflater->adler = dt_adler32(deflater->adler, piece, size);

    size_t at = 0;
    do {
        size_t count = 0;
        for (; at < size && count < BLOCK_TOKENS; count++) {
            token next = work->tokens[count] = next_token(work, piece, at, size);
            at += next.distance ? next.length : 1;
        }
        put_block(deflater, work->tokens, count, last && at == size);
    } while (at < size);
    free(work);

    if (last) {
        dt_put_le(&deflater->out, deflater->bits, (deflater->bit_count + 7) / 8);
        dt_put_u32(&deflater->out, deflater->adler);
    }
}
