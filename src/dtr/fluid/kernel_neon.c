#include "dtr/fluid/kernel.h"

#ifdef KERNELS_FOR_ARM
#define WIDE_LANES 4
#define KERNEL dt_kernel_neon
#include "dtr/fluid/kernel_body.h"
#endif
