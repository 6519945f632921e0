#include "services/history/twists.h"

enum {
    SIDE = DTDB_TILE_SIDE,
    WEST = SIDE, /* the line that holds the west column */
    LINE_HEAD_BYTES = 3,
    SLACK_BYTES = 8, /* bits are moved eight bytes at a time */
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
    uint32_t south[SIDE];
    for (size_t column = 0; column < SIDE; column++)
        south[column] = blank;
    for (size_t row = 0; row < SIDE; row++) {
        uint32_t rise = twists->lines[WEST][row];
        for (size_t column = 0; column < SIDE; column++) {
            rise += twists->lines[row][column];
            words[row * SIDE + column] = south[column] += rise;
        }
    }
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
static const uint8_t *add_line(const uint8_t *at, uint32_t line[SIDE])
{
    unsigned present = dt_load_be16(at), width = at[2], bit = 0;
    if (width < 1 || width > 32)
        return NULL;
    at += LINE_HEAD_BYTES;
    uint32_t sign = UINT32_C(1) << (width - 1);
    for (; present; present &= present - 1, bit += width) {
        uint32_t twist = (uint32_t)(dt_load_be64(at + bit / 8) << bit % 8 >> (64 - width));
        line[__builtin_ctz(present)] += (twist ^ sign) - sign;
    }
    return at + (bit + 7) / 8;
}

bool dt_twists_add(dt_twists *sum, dt_reader stored)
{
    /* In a copy with room for the longest, no read needs a check of its own. */
    uint8_t bytes[MOST_BYTES + SLACK_BYTES];
    if (stored.left < 3 || stored.left > MOST_BYTES || stored.at[0] > 1)
        return false;
    memcpy(bytes, stored.at, stored.left);
    memset(bytes + stored.left, 0, SLACK_BYTES);
    const uint8_t *at = bytes + 3, *end = bytes + stored.left;
    uint32_t lines = (uint32_t)bytes[0] << 16 | dt_load_be16(bytes + 1);
    for (; lines && at && at < end; lines &= lines - 1)
        at = add_line(at, sum->lines[__builtin_ctz(lines)]);
    return !lines && at == end;
}
