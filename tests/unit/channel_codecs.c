/* Tiles and updates as bytes. */
#include "support/check.h"

#include "services/channel/block.h"
#include "services/channel/update_codec.h"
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

/* Worked by hand from docs/formats/wire.md: runs of 1, 2 and 253 are 101 110 000000100000001, the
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

TEST(an_update_comes_back_the_same_plain_or_packed)
{
    enum {
        COLUMNS = 21,
        ROWS = 35,
        SAMPLES = COLUMNS * ROWS
    };
    static float interlaced[SAMPLES][3];
    uint8_t mask[SAMPLES];
    uint64_t random = test_seed();
    for (size_t i = 0; i < SAMPLES; i++) {
        interlaced[i][0] = (float)dt_random_between(&random, -1e6, 1e6);
        interlaced[i][1] = (float)dt_random_between(&random, 0, 1e-9);
        interlaced[i][2] = (float)(((double)dt_random_below(&random, 99999) - 50000) * DTDB_UNIT);
        mask[i] = (uint8_t)dt_random_below(&random, 2);
    }
    const dtdb_patch patches[] = {
        {1,
         DTDB_SET,
         {-4, 7, COLUMNS, ROWS},
         .values = &interlaced[0][2],
         .stride = 3,
         .mask = mask},
        {2, DTDB_ADD, .area = {{{1, 2}, {3, 4}, {5, 6}, {7, 8}}, ROWS, COLUMNS}, .constant = 9,
         .stride = 3, .x = &interlaced[0][0], .y = &interlaced[0][1], .origin = {5e5, 4e6}},
    };
    const dtdb_record record = {2000, 8, .box = {1, 2, 3, 4}, .size = 3, .data = "abc"};
    for (int packed = 0; packed < 2; packed++) {
        dt_buffer bytes = {0};
        dt_update_put(&bytes, &(dtdb_update){patches, 2, &record, 1, 0}, packed);
        dt_decoded_update back = {0};
        dt_reader in = dt_reader_over(bytes.data, bytes.size);
        CHECK_OK(dt_update_get(&in, packed, &back, &test_error));
        const dtdb_patch *got = back.update.patches;
        CHECK(got[0].window.column == -4 && got[1].area.corners[3].y == 8 && !got[1].values);
        CHECK(got[1].constant == 9 && got[1].origin.y == 4e6 &&
              back.update.records->data[2] == 'c');
        for (size_t i = 0; i < SAMPLES; i++)
            CHECK(got[0].values[i] == interlaced[i][2] && got[0].mask[i] == mask[i] &&
                  got[1].x[i] == interlaced[i][0] && got[1].y[i] == interlaced[i][1]);
        dt_decoded_update_free(&back);
        dt_buffer_free(&bytes);
    }
}
