/* One source, compiled a second time for processors that have AVX2 and BMI2. Both give the same
 * bits, since nothing is contracted. */
#ifndef DT_UTIL_CPU_H
#define DT_UTIL_CPU_H

#include <stdbool.h>

/* For a function that must become part of its caller: to be compiled for the caller's processor, or
 * so that the compiler can make vector code of the caller's loop. */
#define DT_INLINE __attribute__((always_inline)) static inline

#if defined(__x86_64__) && !defined(DT_PORTABLE)

#define DT_AVX2 1

/* Call a function that is marked so only if dt_cpu_has_avx2(). */
#define DT_FOR_AVX2 __attribute__((target("avx2,bmi,bmi2")))

static inline bool dt_cpu_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

#else

#define DT_AVX2 0
#define DT_FOR_AVX2

static inline bool dt_cpu_has_avx2(void)
{
    return false;
}

#endif
#endif
