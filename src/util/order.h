/* Rising order, for qsort and bsearch. */
#ifndef DT_UTIL_ORDER_H
#define DT_UTIL_ORDER_H

#include <stdint.h>

static inline int dt_order_u64(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static inline int dt_order_double(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

#endif
