/* The kernel in plain C, and the choice among all of them. */
#define WIDE_LANES 1
#define KERNEL dt_kernel_plain
#include "dtr/water/kernel_body.h"

const dt_kernel *dt_kernel_choose(uint32_t max_lanes)
{
    const struct {
        const dt_kernel *kernel;
        bool runs;
    } choices[] = {
#if defined(KERNELS_FOR_X86)
        {&dt_kernel_avx512, __builtin_cpu_supports("avx512f")},
        {&dt_kernel_avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#elif defined(KERNELS_FOR_ARM)
        {&dt_kernel_neon, true},
#endif
        {&dt_kernel_plain, true},
    };
    size_t i = 0;
    while (!choices[i].runs || (max_lanes > 0 && choices[i].kernel->lanes > max_lanes))
        i++;
    return choices[i].kernel;
}
