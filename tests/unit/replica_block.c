/* The compression of tiles. */
#include "support/check.h"

#include "services/replica/block.h"
#include "util/hash.h"

static size_t round_trip(const uint32_t *words, uint32_t absent)
{
    dt_buffer bytes = {0};
    dt_block_put(&bytes, words, absent);
    uint32_t back[DTDB_TILE_POSTS];
    dt_reader in = dt_reader_over(bytes.data, bytes.size);
    dt_block_get(&in, back, absent);
    CHECK(dt_reader_done(&in) && memcmp(words, back, sizeof back) == 0);

    in = dt_reader_over(bytes.data, bytes.size - 1);
    dt_block_get(&in, back, absent);
    CHECK(in.failed);
    size_t size = bytes.size;
    dt_buffer_free(&bytes);
    return size;
}

TEST(any_tile_comes_back_from_its_block_and_a_cut_block_fails)
{
    uint64_t random = test_seed();
    for (int i = 0; i < 5000; i++) {
        uint32_t words[DTDB_TILE_POSTS], absent = i % 2 ? 0 : DTDB_UNTOUCHED;
        unsigned bits = dt_random_below(&random, 33), shift = dt_random_below(&random, 32);
        uint32_t share = dt_random_below(&random, 9), level = (uint32_t)dt_random(&random);
        for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
            uint32_t noise = (uint32_t)(dt_random(&random) & ((UINT64_C(1) << bits) - 1));
            uint32_t spike = dt_random_below(&random, 8) ? 0 : UINT32_C(1) << 31;
            words[post] = dt_random_below(&random, 8) < share
                              ? (level + noise + (i % 5 ? 0 : spike)) << (i % 3 ? 0 : shift)
                              : absent;
        }
        round_trip(words, absent);
    }
}

/* Worked by hand from docs/wire-format.md: runs of 1, 2 and 253 are 101 110 000000100000001, the
 * shift 00001, the miss 6 at order 0 is 00111, and the miss 3 at order 2 is 111. */
TEST(a_block_has_the_documented_bits)
{
    const uint32_t words[DTDB_TILE_POSTS] = {0, 6, 2};
    dt_buffer bytes = {0};
    dt_block_put(&bytes, words, 0);
    const uint8_t expected[] = {0xB8, 0x08, 0x08, 0x4F, 0xC0};
    CHECK(bytes.size == sizeof expected && memcmp(bytes.data, expected, sizeof expected) == 0);
    dt_buffer_free(&bytes);
}

TEST(a_sloping_plane_takes_a_fifteenth_of_its_size)
{
    uint32_t words[DTDB_TILE_POSTS];
    for (uint32_t post = 0; post < DTDB_TILE_POSTS; post++)
        words[post] = 100001 + 37 * (post % 16) - 11 * (post / 16);
    CHECK(round_trip(words, 0) < sizeof words / 15);
}
