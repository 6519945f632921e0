#include "dtr/water/kernel.h"

#ifdef KERNELS_FOR_ARM
#define WIDE_LANES 4
#define KERNEL dt_kernel_neon
#include "dtr/water/kernel_body.h"
#endif
