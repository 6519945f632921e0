#include "dtr/water/kernel.h"

#ifdef KERNELS_FOR_X86
#define WIDE_LANES 16
#define KERNEL dt_kernel_avx512
#include "dtr/water/kernel_body.h"
#endif
