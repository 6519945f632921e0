/* Time, in nanoseconds. */
#ifndef DT_UTIL_CLOCK_H
#define DT_UTIL_CLOCK_H

#include <stdint.h>

#define DT_US INT64_C(1000)
#define DT_MS INT64_C(1000000)
#define DT_SECOND INT64_C(1000000000)
#define DT_NEVER INT64_MAX

/* Monotonic, and the same in every process of the machine. Deadlines are in this time. */
int64_t dt_clock_ns(void);

/* Since 1970, by a clock that may be wrong and may step. */
int64_t dt_clock_wall_ns(void);

/* The milliseconds left, rounded up, for poll. */
int dt_clock_ms_until(int64_t deadline_ns);

/* A caught signal ends it early. */
void dt_clock_sleep(int64_t duration_ns);

static inline int64_t dt_earlier(int64_t a_ns, int64_t b_ns)
{
    return a_ns < b_ns ? a_ns : b_ns;
}

#endif
