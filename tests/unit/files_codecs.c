/* Compression and checksums. */
#include "support/specimens.h"

#include "util/checksum.h"
#include "util/compress.h"
#include "util/hash.h"

#include <stdlib.h>

/* Exactly as much memory as it needs, so that the sanitizer sees any step past either end. */
static dt_status expand(dt_expander *expander, const uint8_t *packed, size_t packed_size,
                        const void *expected, size_t size)
{
    uint8_t *in = malloc(packed_size + !packed_size), *memory = malloc(size + !size);
    CHECK(in && memory);
    memcpy(in, packed, packed_size);
    dt_buffer out = dt_buffer_over(memory, size);
    dt_status status = expander(in, packed_size, &out, &test_error);
    if (status == DT_OK && (out.size != size || memcmp(memory, expected, size) != 0))
        status = DT_CONFLICT;
    free(in);
    free(memory);
    return status;
}

static dt_status expand_hex(dt_expander *expander, const char *hex, const void *expected,
                            size_t size)
{
    uint8_t packed[256];
    for (size_t i = 0; hex[2 * i]; i++)
        packed[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return expand(expander, packed, strlen(hex) / 2, expected, size);
}

TEST(checksums_give_their_published_check_values)
{
    static uint8_t ones[100000];
    memset(ones, 0xFF, sizeof ones);
    CHECK_EQ(dt_crc32(dt_crc32(0, "1234", 4), "56789", 5), 0xCBF43926);
    CHECK_EQ(dt_crc32(0, "The quick brown fox jumps over the lazy dog", 43), 0x414FA339);
    CHECK_EQ(dt_adler32(1, "Wikipedia", 9), 0x11E60398);
    CHECK_EQ(dt_adler32(1, ones, sizeof ones), 345649196); /* from zlib */
}

TEST(inflate_reads_zlibs_stored_fixed_and_dynamic_blocks)
{
    static const char text[] = "dig a ditch, dig a ditch, dig a deep ditch";
    CHECK_OK(expand_hex(dt_inflate,
                        "7801012a00d5ff64696720612064697463682c2064696720612064697463682c2064696720"
                        "61206465657020646974636827d60dfa",
                        text, strlen(text)));
    CHECK_OK(expand_hex(dt_inflate, "78da4bc94c57485448c92c49ced00152989cd4d40288080027d60dfa",
                        text, strlen(text)));
    uint8_t squares[400];
    for (size_t i = 0; i < sizeof squares; i++)
        squares[i] = (uint8_t)((i * i >> 7) % 11 * 3);
    CHECK_OK(expand_hex(dt_inflate,
                        "78da5d8a8106c6300c064b282194124ac8fb3fe6ffdd98d5df6dcddd65637cc774a68ebb47"
                        "c45a7b679e53d5ad9db21a053799447c210428a930717a2c86ecf49834eea3b26ee482a46a"
                        "35b019591464ccebf35d16d9373230c587228767e3bbde574cf11c716c113e64e212452e5b"
                        "edb4385341fc0ccc36507e23822a28fd3d6ada683ff59f57b492211f023fda8e15e2",
                        squares, sizeof squares));
}

TEST(lzw_and_packbits_read_the_examples_of_the_tiff_specification)
{
    /* The codes 256 7 258 8 8 258 6 6 257, of nine bits each. */
    CHECK_OK(expand_hex(dt_expand_lzw, "8001e0408044080c068080", "\7\7\7\10\10\7\7\6\6", 9));
    CHECK_OK(expand_hex(dt_expand_packbits, "feaa0280002afdaa0380002a22f7aa",
                        "\xAA\xAA\xAA\x80\0\x2A\xAA\xAA\xAA\xAA\x80\0\x2A\x22\xAA\xAA\xAA\xAA\xAA"
                        "\xAA\xAA\xAA\xAA\xAA",
                        24));
}

/* Runs, repeats near and far, and bytes so unevenly common that some get the longest codes. */
static void make_up(uint8_t *bytes, size_t size, uint64_t *random)
{
    uint32_t repeat_one_in = 1 + dt_random_below(random, 200);
    for (size_t at = 0; at < size;) {
        size_t distance = 1 + dt_random_below(random, 1U << dt_random_below(random, 16));
        if (distance > at || dt_random_below(random, repeat_one_in) != 0) {
            bytes[at++] = (uint8_t)(__builtin_ctzll(dt_random(random) | 1U << 20) * 12 +
                                    (int)dt_random_below(random, 12));
            continue;
        }
        for (size_t length = dt_random_below(random, 400); length > 0 && at < size; length--, at++)
            bytes[at] = bytes[at - distance];
    }
}

TEST(compressed_bytes_come_back_and_damaged_deflate_never_passes_for_sound)
{
    static uint8_t bytes[1 << 17];
    uint64_t random = test_seed();
    for (int round = 0; round < 120; round++) {
        test_context("round %d", round);
        size_t size = 1 + dt_random_below(&random, 1U << round % 18),
               first = dt_random_below(&random, (uint32_t)size);
        make_up(bytes, size, &random);
        dt_deflater deflater = {0};
        dt_buffer lzw = {0}, *zlib = &deflater.out;
        dt_deflate(&deflater, bytes, first, false);
        dt_deflate(&deflater, bytes + first, size - first, true);
        pack_lzw(bytes, size, &lzw);
        CHECK_OK(expand(dt_inflate, zlib->data, zlib->size, bytes, size));
        CHECK_OK(expand(dt_expand_lzw, lzw.data, lzw.size, bytes, size));
        CHECK(size < 4096 || zlib->size < size * 0.8);

        CHECK_STATUS(expand(dt_inflate, zlib->data, zlib->size, bytes, size - 1), DT_DAMAGED);
        CHECK_STATUS(expand(dt_inflate, zlib->data, dt_random_below(&random, (uint32_t)zlib->size),
                            bytes, size),
                     DT_DAMAGED);
        for (int i = 0; i < 8; i++) {
            zlib->data[dt_random_below(&random, (uint32_t)zlib->size)] ^= 1 << i;
            lzw.data[dt_random_below(&random, (uint32_t)lzw.size)] ^= 1 << i;
            CHECK(expand(dt_inflate, zlib->data, zlib->size, bytes, size) != DT_CONFLICT);
            expand(dt_expand_lzw, lzw.data, lzw.size, bytes, size); /* it has no checksum */
        }
        dt_buffer_free(zlib);
        dt_buffer_free(&lzw);
    }
}
