/* Ground is smooth, so each word is predicted from its neighbours and only the miss is stored, in
 * an Exp-Golomb code whose order follows the neighbours' misses. */
#include "services/channel/block.h"

enum {
    SIDE = DTDB_TILE_SIDE,
    POSTS = DTDB_TILE_POSTS,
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

/* Two rows and columns of absent posts lie to the south and west, so no edge is special. */
enum {
    PITCH = SIDE + 2,
    CELLS = PITCH * PITCH
};

typedef struct model {
    bool present[CELLS];
    uint32_t values[CELLS], misses[CELLS];
    uint32_t last_value, last_miss;
} model;

static unsigned cell_of(unsigned post)
{
    return (post / SIDE + 2) * PITCH + post % SIDE + 2;
}

static inline uint32_t predict(const model *m, unsigned cell)
{
    const bool *has = m->present;
    const uint32_t *v = m->values;
    unsigned west = cell - 1, south = cell - PITCH;
    if (has[west] && has[south] && has[south - 1])
        return v[west] + v[south] - v[south - 1];
    if (has[west])
        return has[west - 1] ? 2 * v[west] - v[west - 1] : v[west];
    if (has[south])
        return has[south - PITCH] ? 2 * v[south] - v[south - PITCH] : v[south];
    return m->last_value;
}

static inline unsigned order_at(const model *m, unsigned cell)
{
    uint64_t south = m->present[cell - PITCH] ? m->misses[cell - PITCH] : m->last_miss;
    return bit_length((south + m->last_miss) / 4);
}

static inline void learn(model *m, unsigned cell, uint32_t value, uint32_t miss)
{
    m->values[cell] = m->last_value = value;
    m->misses[cell] = m->last_miss = miss;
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

void dt_block_put(dt_buffer *out, const uint32_t words[DTDB_TILE_POSTS], uint32_t absent)
{
    uint8_t bytes[MAX_BLOCK_BYTES];
    bit_writer bits = {.at = bytes};
    model m = {0};

    uint32_t all_bits = UINT32_C(1) << 31;
    bool present = false;
    for (unsigned post = 0; post < POSTS; present = !present) {
        unsigned start = post;
        for (; post < POSTS && (words[post] != absent) == present; post++) {
            m.present[cell_of(post)] = present;
            all_bits |= present ? words[post] : 0;
        }
        put_code(&bits, post - start, RUN_ORDER);
    }

    unsigned shift = (unsigned)__builtin_ctz(all_bits);
    put_bits(&bits, shift, 5);
    for (unsigned post = 0; post < POSTS; post++) {
        unsigned cell = cell_of(post);
        if (!m.present[cell])
            continue;
        uint32_t value = shift_down(words[post], shift), miss = fold(value - predict(&m, cell));
        put_code(&bits, miss, order_at(&m, cell));
        learn(&m, cell, value, miss);
    }
    dt_put(out, bytes, (size_t)(bits.at - bytes) + (bits.count > 0));
}

static void get_runs(bit_reader *bits, model *m)
{
    bool present = false;
    for (unsigned post = 0; post < POSTS && !bits->failed; present = !present) {
        uint32_t run = get_code(bits, RUN_ORDER);
        bits->failed |= run > POSTS - post || (run == 0 && (present || post > 0));
        for (; run > 0 && !bits->failed; run--)
            m->present[cell_of(post++)] = present;
    }
}

void dt_block_get(dt_reader *in, uint32_t words[DTDB_TILE_POSTS], uint32_t absent)
{
    bit_reader bits = {.bytes = in->at, .size = in->left};
    model m = {0};
    get_runs(&bits, &m);

    unsigned shift = (unsigned)get_bits(&bits, 5);
    for (unsigned post = 0; post < POSTS; post++) {
        unsigned cell = cell_of(post);
        words[post] = absent;
        if (!m.present[cell])
            continue;
        uint32_t miss = get_code(&bits, order_at(&m, cell));
        uint32_t value = predict(&m, cell) + unfold(miss);
        learn(&m, cell, value, miss);
        words[post] = value << shift;
    }
    dt_get(in, bits.failed ? SIZE_MAX : (bits.position + 7) / 8);
}
