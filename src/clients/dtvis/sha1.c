#include "sha1.h"

#include "util/bytes.h"

#define BLOCK_BYTES 64

static uint32_t rotated(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t mixed(size_t round, uint32_t b, uint32_t c, uint32_t d)
{
    if (round < 20)
        return ((b & c) | (~b & d)) + 0x5A827999;
    if (round >= 40 && round < 60)
        return ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC;
    return (b ^ c ^ d) + (round < 40 ? 0x6ED9EBA1 : 0xCA62C1D6);
}

static void add_block(uint32_t state[5], const uint8_t *block)
{
    uint32_t w[80], v[5];
    memcpy(v, state, sizeof v);
    for (size_t t = 0; t < 80; t++) {
        w[t] = t < 16 ? dt_load_be32(block + 4 * t)
                      : rotated(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
        uint32_t first = rotated(v[0], 5) + mixed(t, v[1], v[2], v[3]) + v[4] + w[t];
        memcpy(v, (uint32_t[]){first, v[0], rotated(v[1], 30), v[2], v[3]}, sizeof v);
    }
    for (size_t i = 0; i < 5; i++)
        state[i] += v[i];
}

void sha1(const void *bytes, size_t size, uint8_t digest[SHA1_BYTES])
{
    uint32_t state[] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
    dt_reader text = dt_reader_over(bytes, size);
    while (text.left >= BLOCK_BYTES)
        add_block(state, dt_get(&text, BLOCK_BYTES));

    uint8_t tail[2 * BLOCK_BYTES] = {0};
    size_t tail_size = text.left + 9 > BLOCK_BYTES ? 2 * BLOCK_BYTES : BLOCK_BYTES;
    memcpy(tail, text.at, text.left);
    tail[text.left] = 0x80;
    dt_store_be64(tail + tail_size - 8, (uint64_t)size * 8);
    for (size_t at = 0; at < tail_size; at += BLOCK_BYTES)
        add_block(state, tail + at);
    for (size_t i = 0; i < 5; i++)
        dt_store_be32(digest + 4 * i, state[i]);
}
