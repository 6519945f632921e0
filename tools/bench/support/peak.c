/* Chains that do not wait for one another, in registers. Some cores have adders beside their
 * multiply-add units, so the peak is the best of several mixes of the two. */
#include "peak.h"

#include "util/clock.h"

#include <math.h>

/* NOLINTBEGIN(portability-simd-intrinsics, bugprone-macro-parentheses) */
enum {
    CHAINS = 14,
    TURNS = 20000,
    TRIES = 200
};

#define PEAK(name, attributes, type, fused, fused_chains)                                          \
    attributes static float name(float seed)                                                       \
    {                                                                                              \
        type step = (type){0} + seed, chain[CHAINS];                                               \
        _Pragma("GCC unroll 16") for (int i = 0; i < CHAINS; i++) chain[i] = step * (float)i;      \
        for (int turn = 0; turn < TURNS; turn++) {                                                 \
            _Pragma("GCC unroll 16") for (int i = 0; i < CHAINS; i++) chain[i] =                   \
                i < fused_chains ? (type)fused(step, step, chain[i]) : (type)(chain[i] + step);    \
        }                                                                                          \
        _Pragma("GCC unroll 16") for (int i = 0; i < CHAINS; i++) step += chain[i];                \
        return step[0];                                                                            \
    }

#if defined(__x86_64__)
#include <immintrin.h>
PEAK(fused_16, __attribute__((target("avx512f"))), __m512, _mm512_fmadd_ps, CHAINS)
PEAK(mixed_16, __attribute__((target("avx512f"))), __m512, _mm512_fmadd_ps, CHAINS / 2)
PEAK(fused_8, __attribute__((target("avx2,fma"))), __m256, _mm256_fmadd_ps, CHAINS)
PEAK(mixed_8, __attribute__((target("avx2,fma"))), __m256, _mm256_fmadd_ps, CHAINS / 2)
#define LOOPS {16, fused_16}, {16, mixed_16}, {8, fused_8}, {8, mixed_8},
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#define NEON_FUSED(a, b, c) vfmaq_f32(c, a, b)
PEAK(fused_4, , float32x4_t, NEON_FUSED, CHAINS)
PEAK(mixed_4, , float32x4_t, NEON_FUSED, CHAINS / 2)
#define LOOPS {4, fused_4}, {4, mixed_4},
#else
#define LOOPS
#endif
/* NOLINTEND(portability-simd-intrinsics, bugprone-macro-parentheses) */

double bench_peak_operations(uint32_t lanes)
{
    static const struct loop {
        uint32_t lanes;
        float (*run)(float seed);
    } loops[] = {LOOPS{0}};
    volatile float kept = 1;
    double best = 0;
    for (const struct loop *loop = loops; loop->run; loop++)
        for (int i = 0; i < TRIES && loop->lanes == lanes; i++) {
            int64_t began_ns = dt_clock_ns();
            kept = fminf(loop->run(kept), 1);
            best = fmax(best, 1e9 * CHAINS * TURNS * lanes / (double)(dt_clock_ns() - began_ns));
        }
    return best;
}
