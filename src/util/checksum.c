#include "util/checksum.h"

#include "util/endian.h"

#include <pthread.h>

/* slices[k][b] is the CRC of the byte b and then k zeros. It is constant once it is made. */
static uint32_t slices[16][256];

static void make_slices(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (size_t k = 0; k < DT_COUNT(slices); k++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
            slices[k][byte] = crc;
        }
    }
}

/* The CRC of four bytes and then `zeros` zeros. */
static inline uint32_t slice(uint32_t word, size_t zeros)
{
    return slices[zeros + 3][word & 0xFF] ^ slices[zeros + 2][word >> 8 & 0xFF] ^
           slices[zeros + 1][word >> 16 & 0xFF] ^ slices[zeros][word >> 24];
}

uint32_t dt_crc32(uint32_t crc, const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_slices);
    const uint8_t *at = bytes;
    crc = ~crc;
    for (; size >= 16; size -= 16, at += 16)
        crc = slice(dt_load_le32(at + 12), 0) ^ slice(dt_load_le32(at + 8), 4) ^
              slice(dt_load_le32(at + 4), 8) ^ slice(dt_load_le32(at) ^ crc, 12);
    for (; size > 0; size--, at++)
        crc = crc >> 8 ^ slices[0][(crc ^ *at) & 0xFF];
    return ~crc;
}

enum {
    MODULUS = 65521,
    LANES = 16,
    ROUNDS = 22 /* 255 * 22 * 23 / 2 is the most that 16 bits hold */
};

/* Each of LANES columns keeps a sum, and a sum of those sums, which compilers make vector code of.
 * Byte j of round r counts LANES * (ROUNDS - r) - j times in b. */
uint32_t dt_adler32(uint32_t adler, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t a = adler & 0xFFFF, b = adler >> 16;
    for (size_t run = (size_t)LANES * ROUNDS; size >= run; size -= run) {
        uint16_t sums[LANES] = {0}, sums_of_sums[LANES] = {0};
        for (int round = 0; round < ROUNDS; round++, at += LANES) {
            for (int j = 0; j < LANES; j++) {
                sums[j] += at[j];
                sums_of_sums[j] += sums[j];
            }
        }
        uint32_t more_a = 0, more_b = 0;
        for (uint32_t j = 0; j < LANES; j++) {
            more_a += sums[j];
            more_b += LANES * sums_of_sums[j] - j * sums[j];
        }
        b = (b + a * run + more_b) % MODULUS;
        a = (a + more_a) % MODULUS;
    }
    for (; size > 0; size--) {
        a += *at++;
        b += a;
    }
    return (uint32_t)(b % MODULUS << 16 | a % MODULUS);
}
