/* How much arithmetic one core can do. */
#ifndef BENCH_PEAK_H
#define BENCH_PEAK_H

#include <stdint.h>

/* Operations on floats in a second, in vectors of that many lanes, with a fused multiply-add as
 * one; or 0 if this build has no such vectors. The caller knows that the processor does. */
double bench_peak_operations(uint32_t lanes);

#endif
