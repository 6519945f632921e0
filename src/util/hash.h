/* Hashes and seeded random numbers. They are the same on every machine, and are part of the stored
 * and wire formats, so they never change. None is cryptographic. */
#ifndef DT_UTIL_HASH_H
#define DT_UTIL_HASH_H

#include <stddef.h>
#include <stdint.h>

/* SplitMix64's finaliser: a one-to-one scramble. */
static inline uint64_t dt_hash_mix(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

#define DT_GOLDEN UINT64_C(0x9E3779B97F4A7C15)

/* Folds one more number into a hash. */
static inline uint64_t dt_hash_add(uint64_t hash, uint64_t value)
{
    return dt_hash_mix((hash + DT_GOLDEN) ^ value);
}

/* Folds in the size, then the bytes as big-endian 64-bit words, the last padded with zeros. */
uint64_t dt_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* SplitMix64. The state starts as the seed. */
static inline uint64_t dt_random(uint64_t *state)
{
    return dt_hash_mix(*state += DT_GOLDEN);
}

/* From 0 up to, but not including, `limit`. */
static inline uint32_t dt_random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((dt_random(state) >> 32) * limit >> 32);
}

static inline double dt_random_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(dt_random(state) >> 11);
}

/* A number from the system that no other call, here or elsewhere, will give. Never 0. */
uint64_t dt_random_id(void);

#endif
