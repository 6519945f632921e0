/* The timestamp of a DIS header: 2^31 steps an hour, above a bit that is set for absolute time. */
#ifndef DT_DIS_TIMESTAMP_H
#define DT_DIS_TIMESTAMP_H

#include "util/clock.h"

#define DT_HOUR (3600 * DT_SECOND)

/* A relative one, by the sender's own clock. */
static inline uint32_t dt_timestamp(int64_t time_ns)
{
    return (uint32_t)((double)(time_ns % DT_HOUR) * (0x1p31 / (double)DT_HOUR)) << 1;
}

/* How long ago a timestamp of ours was made, give or take 2 microseconds, within the hour. */
static inline int64_t dt_timestamp_age_ns(uint32_t timestamp, int64_t now_ns)
{
    uint32_t steps = (dt_timestamp(now_ns) - timestamp) >> 1;
    return (int64_t)(steps * ((double)DT_HOUR / 0x1p31));
}

/* From one timestamp to another, by the shorter way round the hour. */
static inline double dt_timestamp_seconds(uint32_t from, uint32_t to)
{
    uint32_t steps = (to & ~1U) - (from & ~1U);
    return (steps < 0x80000000U ? (double)steps : (double)steps - 0x1p32) * (3600 / 0x1p32);
}

#endif
