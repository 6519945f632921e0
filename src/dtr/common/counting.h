/* A DTR's counters, which `dtctl status` shows. */
#ifndef DT_COMMON_COUNTING_H
#define DT_COMMON_COUNTING_H

#include <dt/dtr.h>

#include <math.h>

/* For `return dt_count_outcome(dtr, "impacts outside")`: a piece of work ends there, and that is no
 * failure. */
static inline dt_status dt_count_outcome(dt_dtr *dtr, const char *counter)
{
    dt_dtr_count(dtr, counter, 1);
    return DT_OK;
}

/* Counts the whole part of `amount`, and leaves the fraction for next time. */
static inline void dt_count_whole(dt_dtr *dtr, const char *counter, double *amount)
{
    if (*amount >= 1)
        dt_dtr_count(dtr, counter, (uint64_t)*amount);
    *amount -= floor(*amount);
}

#endif
