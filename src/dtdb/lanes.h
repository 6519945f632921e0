/* Sixteen-byte vectors, which every x86-64 and aarch64 has. Where DTDB_LANES is 0 the plain code
 * alone is built. */
#ifndef DTDB_LANES_H
#define DTDB_LANES_H

#include "dtdb/memory.h"

#include <string.h>

#if !defined(DT_PORTABLE) && (defined(__x86_64__) || defined(__AARCH64EL__))
#define DTDB_LANES 1

typedef float dtdb_floats __attribute__((vector_size(16)));
typedef int32_t dtdb_ints __attribute__((vector_size(16)));
typedef double dtdb_doubles __attribute__((vector_size(16)));
typedef uint64_t dtdb_longs __attribute__((vector_size(16)));

/* Lanes 0 to 3 are a's, and 4 to 7 are b's. */
#ifdef __clang__
#define DTDB_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#else
#define DTDB_PICK(a, b, i, j, k, l) __builtin_shuffle(a, b, (dtdb_ints){i, j, k, l})
#endif

static inline dtdb_floats dtdb_lanes_load(const float *at)
{
    dtdb_floats lanes;
    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

static inline void dtdb_lanes_store(float *at, dtdb_floats lanes)
{
    memcpy(at, &lanes, sizeof lanes);
}

/* Two neighbouring posts or words from each of two places, as they are stored (rule 6). */
static inline dtdb_floats dtdb_lanes_pairs(const void *first, const void *second)
{
    typedef double pair __attribute__((aligned(4), may_alias));
    return (dtdb_floats)(dtdb_doubles){*(const pair *)first, *(const pair *)second};
}

static inline dtdb_floats dtdb_lanes_from_words(dtdb_floats words)
{
    return __builtin_convertvector((dtdb_ints)words, dtdb_floats);
}

#else
#define DTDB_LANES 0
#endif

#endif
