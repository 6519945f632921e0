/* Ground is smooth, so each word is predicted from its neighbours and only the miss is stored, in
 * an Exp-Golomb code whose order follows the neighbours' misses. */
#include "services/channel/block.h"

enum {
    SIDE = DTDB_TILE_SIDE,
    POSTS = DTDB_TILE_POSTS,
    WHOLE_ROW = (1 << SIDE) - 1,
    MAX_BLOCK_BYTES = 2400 /* 256 codes of 65 bits, 257 runs, the shift, and slack for a store */
};

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* ---- Bits, first in the highest place of a byte ---- */

typedef struct bit_writer {
    uint8_t *at;
    uint64_t held;
    unsigned count; /* below 8 between calls */
} bit_writer;

/* From 1 to 56 bits. */
static inline void put_bits(bit_writer *out, uint64_t bits, unsigned count)
{
    out->held = out->held << count | bits;
    out->count += count;
    dt_store_be64(out->at, out->held << (64 - out->count));
    out->at += out->count / 8;
    out->count %= 8;
}

static inline void put_code(bit_writer *out, uint32_t value, unsigned order)
{
    uint64_t raised = value + (UINT64_C(1) << order);
    unsigned length = bit_length(raised), zeros = length - 1 - order;
    if (zeros + length > 56) {
        put_bits(out, 0, zeros);
        zeros = 0;
    }
    put_bits(out, raised, zeros + length);
}

typedef struct bit_reader {
    const uint8_t *bytes;
    size_t size, position; /* the position is in bits */
    bool failed;
} bit_reader;

/* The next 57 bits or more, at the top. Past the end they are 0. */
static inline uint64_t peek(const bit_reader *in)
{
    size_t at = in->position / 8;
    if (at + 8 <= in->size)
        return dt_load_be64(in->bytes + at) << in->position % 8;
    uint8_t last[8] = {0};
    if (at < in->size)
        memcpy(last, in->bytes + at, in->size - at);
    return dt_load_be64(last) << in->position % 8;
}

static inline uint64_t get_bits(bit_reader *in, unsigned count)
{
    uint64_t bits = peek(in) >> (64 - count);
    in->position += count;
    return bits;
}

static inline uint32_t get_code(bit_reader *in, unsigned order)
{
    uint64_t bits = peek(in);
    unsigned zeros = 64 - bit_length(bits), length = 2 * zeros + 1 + order;
    if (length <= 57 && zeros + order <= 32) {
        in->position += length;
        return (uint32_t)((bits >> (64 - length)) - (UINT64_C(1) << order));
    }
    if (zeros + order > 32) {
        in->failed = true;
        return 0;
    }
    in->position += zeros;
    return (uint32_t)(get_bits(in, zeros + 1 + order) - (UINT64_C(1) << order));
}

/* ---- The model, which writer and reader keep alike ---- */

/* A row's posts are bits, from the lowest. Two rows of absent posts lie to the south, so no edge is
 * special. Values and misses are set only where a post is present. */
typedef struct model {
    uint32_t rows[2 + SIDE];
    uint32_t values[POSTS], misses[POSTS];
} model;

/* A place on the way through the present posts of a row, and what the last one taught. */
typedef struct cursor {
    uint32_t west, south, far_south; /* the posts that have such a neighbour */
    uint32_t last_value, last_miss;
} cursor;

static inline uint32_t enter_row(cursor *at, const model *m, unsigned row)
{
    uint32_t present = m->rows[2 + row];
    at->west = present << 1;
    at->south = m->rows[1 + row];
    at->far_south = m->rows[row];
    return present;
}

/* A post to the west was the last one. */
static inline uint32_t predict(const model *m, const cursor *at, unsigned post, uint32_t bit)
{
    const uint32_t *v = m->values;
    if (at->west & at->south & at->south << 1 & bit)
        return at->last_value + v[post - SIDE] - v[post - SIDE - 1];
    if (at->west & at->west << 1 & bit)
        return 2 * at->last_value - v[post - 2];
    if (~at->west & at->south & bit)
        return at->far_south & bit ? 2 * v[post - SIDE] - v[post - 2 * SIDE] : v[post - SIDE];
    return at->last_value;
}

static inline unsigned order_at(const model *m, const cursor *at, unsigned post, uint32_t bit)
{
    uint64_t south = at->south & bit ? m->misses[post - SIDE] : at->last_miss;
    return 63 - (unsigned)__builtin_clzll((south + at->last_miss) / 2 | 1);
}

static inline void learn(model *m, cursor *at, unsigned post, uint32_t value, uint32_t miss)
{
    m->values[post] = at->last_value = value;
    m->misses[post] = at->last_miss = miss;
}

/* Small numbers of either sign become small: 0, -1, 1, -2 give 0, 1, 2, 3. */
static uint32_t fold(uint32_t value)
{
    return value << 1 ^ (0 - (value >> 31));
}

static uint32_t unfold(uint32_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

static uint32_t shift_down(uint32_t word, unsigned shift)
{
    return word >> 31 ? ~(~word >> shift) : word >> shift;
}

enum {
    RUN_ORDER = 2
};

/* Marks the posts that are present, and returns all of their bits together. */
static uint32_t survey(model *m, const uint32_t words[POSTS], uint32_t absent)
{
    static const uint32_t bit_of[SIDE] = {1,   2,   4,    8,    16,   32,   64,    128,
                                          256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t all_bits = 0;
    m->rows[0] = m->rows[1] = 0;
    for (size_t row = 0; row < SIDE; row++, words += SIDE) {
        uint32_t present = 0;
        for (size_t i = 0; i < SIDE; i++) {
            uint32_t kept = 0 - (uint32_t)(words[i] != absent);
            present |= bit_of[i] & kept;
            all_bits |= words[i] & kept;
        }
        m->rows[2 + row] = present;
    }
    return all_bits;
}

/* Of absent and present posts in turn. */
static inline void put_runs(bit_writer *bits, const model *m)
{
    unsigned start = 0;
    for (unsigned row = 0; row < SIDE; row++) {
        uint32_t present = m->rows[2 + row], before = present << 1 | m->rows[1 + row] >> (SIDE - 1);
        for (uint32_t turns = (present ^ before) & WHOLE_ROW; turns; turns &= turns - 1) {
            unsigned post = row * SIDE + (unsigned)__builtin_ctz(turns);
            put_code(bits, post - start, RUN_ORDER);
            start = post;
        }
    }
    put_code(bits, POSTS - start, RUN_ORDER);
}

void dt_block_put(dt_buffer *out, const uint32_t words[DTDB_TILE_POSTS], uint32_t absent)
{
    uint8_t bytes[MAX_BLOCK_BYTES];
    bit_writer bits = {.at = bytes};
    model m;
    unsigned shift = (unsigned)__builtin_ctz(survey(&m, words, absent) | UINT32_C(1) << 31);
    put_runs(&bits, &m);
    put_bits(&bits, shift, 5);

    cursor at = {0};
    for (unsigned row = 0; row < SIDE; row++) {
        for (uint32_t left = enter_row(&at, &m, row); left; left &= left - 1) {
            uint32_t post = row * SIDE + (unsigned)__builtin_ctz(left), bit = left & (0 - left);
            uint32_t value = shift_down(words[post], shift);
            uint32_t miss = fold(value - predict(&m, &at, post, bit));
            put_code(&bits, miss, order_at(&m, &at, post, bit));
            learn(&m, &at, post, value, miss);
        }
    }
    dt_put(out, bytes, (size_t)(bits.at - bytes) + (bits.count > 0));
}

static inline void get_runs(bit_reader *bits, model *m)
{
    uint32_t turns[SIDE + 1] = {0}; /* where one run gives way to the next */
    for (unsigned post = 0, runs = 0; post < POSTS && !bits->failed; runs++) {
        uint32_t run = get_code(bits, RUN_ORDER);
        bits->failed |= run > POSTS - post || (run == 0 && runs > 0);
        post = bits->failed ? POSTS : post + run;
        turns[post / SIDE] |= UINT32_C(1) << post % SIDE;
    }
    m->rows[0] = m->rows[1] = 0;
    for (unsigned row = 0; row < SIDE; row++) {
        uint32_t present = turns[row] ^ m->rows[1 + row] >> (SIDE - 1);
        for (unsigned reach = 1; reach < SIDE; reach *= 2)
            present ^= present << reach;
        m->rows[2 + row] = present & WHOLE_ROW;
    }
}

void dt_block_get(dt_reader *in, uint32_t words[DTDB_TILE_POSTS], uint32_t absent)
{
    bit_reader bits = {.bytes = in->at, .size = in->left};
    model m;
    get_runs(&bits, &m);
    unsigned shift = (unsigned)get_bits(&bits, 5);
    for (size_t post = 0; post < POSTS; post++)
        words[post] = absent;

    cursor at = {0};
    for (unsigned row = 0; row < SIDE; row++) {
        for (uint32_t left = enter_row(&at, &m, row); left; left &= left - 1) {
            uint32_t post = row * SIDE + (unsigned)__builtin_ctz(left), bit = left & (0 - left);
            uint32_t miss = get_code(&bits, order_at(&m, &at, post, bit));
            uint32_t value = predict(&m, &at, post, bit) + unfold(miss);
            learn(&m, &at, post, value, miss);
            words[post] = value << shift;
        }
    }
    dt_get(in, bits.failed ? SIZE_MAX : (bits.position + 7) / 8);
}
