/* One wide-float type, so that the kernel is written once. Define WIDE_LANES first: 16 for AVX-512,
 * 8 for AVX2, 4 for NEON, 1 for plain C. The operators + - * / work on it, with floats too.
 *
 * Nothing here is an estimate that differs between processors, so the vector forms agree to the
 * bit. Plain C differs from them by rounding, as it does not fuse wide_fma (c + a b) and wide_fms
 * (c - a b). wide_bits gives the bits of a float as a number, and wide_from_bits undoes it. */
#ifndef DT_WATER_WIDE_H
#define DT_WATER_WIDE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(portability-simd-intrinsics) */
/* clang-format off */
#define WIDE static inline __attribute__((always_inline)) WIDE_TARGET

#if WIDE_LANES == 16
#include <immintrin.h>
#define WIDE_TARGET __attribute__((target("avx512f")))
typedef __m512 wide;
WIDE wide wide_of(float a)                 { return _mm512_set1_ps(a); }
WIDE wide wide_min(wide a, wide b)         { return _mm512_min_ps(a, b); }
WIDE wide wide_max(wide a, wide b)         { return _mm512_max_ps(a, b); }
WIDE wide wide_abs(wide a)                 { return _mm512_abs_ps(a); }
WIDE wide wide_sqrt(wide a)                { return _mm512_sqrt_ps(a); }
WIDE wide wide_fma(wide a, wide b, wide c) { return _mm512_fmadd_ps(a, b, c); }
WIDE wide wide_fms(wide a, wide b, wide c) { return _mm512_fnmadd_ps(a, b, c); }
WIDE wide wide_bits(wide a)                { return _mm512_cvtepi32_ps(_mm512_castps_si512(a)); }
WIDE wide wide_from_bits(wide a)           { return _mm512_castsi512_ps(_mm512_cvttps_epi32(a)); }
WIDE float wide_greatest(wide a)           { return _mm512_reduce_max_ps(a); }
WIDE bool wide_any_positive(wide a)        { return _mm512_cmp_ps_mask(a, wide_of(0), _CMP_GT_OQ); }
WIDE wide wide_if_above(wide a, wide b, wide yes, wide no)
{
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ), no, yes);
}

#elif WIDE_LANES == 8
#include <immintrin.h>
#define WIDE_TARGET __attribute__((target("avx2,fma")))
typedef __m256 wide;
WIDE wide wide_of(float a)                 { return _mm256_set1_ps(a); }
WIDE wide wide_min(wide a, wide b)         { return _mm256_min_ps(a, b); }
WIDE wide wide_max(wide a, wide b)         { return _mm256_max_ps(a, b); }
WIDE wide wide_abs(wide a)                 { return _mm256_andnot_ps(wide_of(-0.0F), a); }
WIDE wide wide_sqrt(wide a)                { return _mm256_sqrt_ps(a); }
WIDE wide wide_fma(wide a, wide b, wide c) { return _mm256_fmadd_ps(a, b, c); }
WIDE wide wide_fms(wide a, wide b, wide c) { return _mm256_fnmadd_ps(a, b, c); }
WIDE wide wide_bits(wide a)                { return _mm256_cvtepi32_ps(_mm256_castps_si256(a)); }
WIDE wide wide_from_bits(wide a)           { return _mm256_castsi256_ps(_mm256_cvttps_epi32(a)); }
WIDE bool wide_any_positive(wide a)
{
    return _mm256_movemask_ps(_mm256_cmp_ps(a, wide_of(0), _CMP_GT_OQ));
}
WIDE float wide_greatest(wide a)
{
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}
WIDE wide wide_if_above(wide a, wide b, wide yes, wide no)
{
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

#elif WIDE_LANES == 4
#include <arm_neon.h>
#define WIDE_TARGET
typedef float32x4_t wide;
WIDE wide wide_of(float a)                 { return vdupq_n_f32(a); }
WIDE wide wide_min(wide a, wide b)         { return vminq_f32(a, b); }
WIDE wide wide_max(wide a, wide b)         { return vmaxq_f32(a, b); }
WIDE wide wide_abs(wide a)                 { return vabsq_f32(a); }
WIDE wide wide_sqrt(wide a)                { return vsqrtq_f32(a); }
WIDE wide wide_fma(wide a, wide b, wide c) { return vfmaq_f32(c, a, b); }
WIDE wide wide_fms(wide a, wide b, wide c) { return vfmsq_f32(c, a, b); }
WIDE wide wide_bits(wide a)                { return vcvtq_f32_s32(vreinterpretq_s32_f32(a)); }
WIDE wide wide_from_bits(wide a)           { return vreinterpretq_f32_s32(vcvtq_s32_f32(a)); }
WIDE float wide_greatest(wide a)           { return vmaxvq_f32(a); }
WIDE bool wide_any_positive(wide a)        { return vmaxvq_f32(a) > 0; }
WIDE wide wide_if_above(wide a, wide b, wide yes, wide no)
{
    return vbslq_f32(vcgtq_f32(a, b), yes, no);
}

#else
#define WIDE_TARGET
typedef float wide;
typedef union wide_word { float real; int32_t bits; } wide_word;
WIDE wide wide_of(float a)                 { return a; }
WIDE wide wide_min(wide a, wide b)         { return a < b ? a : b; }
WIDE wide wide_max(wide a, wide b)         { return a > b ? a : b; }
WIDE wide wide_abs(wide a)                 { return fabsf(a); }
WIDE wide wide_sqrt(wide a)                { return sqrtf(a); }
WIDE wide wide_fma(wide a, wide b, wide c) { return c + a * b; }
WIDE wide wide_fms(wide a, wide b, wide c) { return c - a * b; }
WIDE wide wide_bits(wide a)                { return (float)(wide_word){.real = a}.bits; }
WIDE wide wide_from_bits(wide a)           { return (wide_word){.bits = (int32_t)a}.real; }
WIDE float wide_greatest(wide a)           { return a; }
WIDE bool wide_any_positive(wide a)        { return a > 0; }
WIDE wide wide_if_above(wide a, wide b, wide yes, wide no) { return a > b ? yes : no; }
#endif
/* clang-format on */
/* NOLINTEND(portability-simd-intrinsics) */

WIDE wide wide_load(const float *at)
{
    wide value;
    memcpy(&value, at, sizeof value);
    return value;
}

WIDE void wide_store(float *at, wide value)
{
    memcpy(at, &value, sizeof value);
}

WIDE wide wide_positive(wide a)
{
    return wide_max(a, wide_of(0));
}

WIDE wide wide_negative(wide a)
{
    return wide_min(a, wide_of(0));
}

WIDE wide wide_clamp(wide a, wide low, wide high)
{
    return wide_min(wide_max(a, low), high);
}

/* a^(-1/3), to 2 parts in 100,000. A float's bits are nearly its logarithm, which gives a guess for
 * two steps of Newton's method. */
WIDE wide wide_inverse_cbrt(wide a)
{
    wide root = wide_from_bits(wide_fms(wide_bits(a), wide_of(1.0F / 3), wide_of(0x54A21D00)));
    wide third = a * (1.0F / 3);
    root = root * wide_fms(third * root, root * root, wide_of(4.0F / 3));
    return root * wide_fms(third * root, root * root, wide_of(4.0F / 3));
}

#endif
