/* The history's form of a tile. */
#include "services/history/twists.h"

#include "support/check.h"
#include "util/hash.h"

/* Of any density and any width, up to every bit. */
static void fill(uint32_t words[DTDB_TILE_POSTS], uint64_t *random)
{
    uint32_t one_in = 1U << dt_random_below(random, 10), shift = dt_random_below(random, 32);
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
        words[post] = dt_random_below(random, one_in) ? 0 : (uint32_t)dt_random(random) >> shift;
}

TEST(history_tiles_that_are_added_as_stored_give_the_sum_of_their_words)
{
    uint64_t random = test_seed();
    dt_buffer stored = {0};
    for (int round = 0; round < 2000; round++) {
        uint32_t blank = round % 2 ? DTDB_UNWRITTEN : 0, expected[DTDB_TILE_POSTS] = {0};
        uint32_t words[DTDB_TILE_POSTS];
        dt_twists sum = {0}, one;
        for (int part = 0; part <= round % 3; part++) {
            fill(words, &random);
            for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
                expected[post] += words[post];
            dt_twists_of(words, part == 0 ? blank : 0, &one);
            dt_buffer_clear(&stored);
            dt_twists_put(&stored, &one);
            CHECK(dt_twists_add(&sum, dt_reader_over(stored.data, stored.size)));
        }
        dt_twists_to_words(&sum, blank, words);
        CHECK(memcmp(words, expected, sizeof words) == 0);
        CHECK(!dt_twists_add(&sum, dt_reader_over(stored.data, stored.size - 1)));
    }
    dt_buffer_free(&stored);
}

TEST(history_stores_one_raised_post_as_the_wire_format_says)
{
    uint32_t words[DTDB_TILE_POSTS] = {[1 * 16 + 2] = 3};
    dt_twists twists;
    dt_buffer stored = {0};
    dt_twists_of(words, 0, &twists);
    dt_twists_put(&stored, &twists);
    /* Rows 1 and 2, each with columns 2 and 3, three bits wide: 3, -3 and then -3, 3. */
    const uint8_t expected[] = {0, 0, 6, 0, 12, 3, 0x74, 0, 12, 3, 0xAC};
    CHECK_EQ(stored.size, sizeof expected);
    CHECK(memcmp(stored.data, expected, sizeof expected) == 0);
    dt_buffer_free(&stored);
}
