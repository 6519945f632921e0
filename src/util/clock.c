#include "util/clock.h"

#include <limits.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * DT_SECOND + now.tv_nsec;
}

int64_t dt_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t dt_clock_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int dt_clock_ms_until(int64_t deadline_ns)
{
    int64_t now_ns = dt_clock_ns();
    if (deadline_ns <= now_ns)
        return 0;
    int64_t left_ms = (deadline_ns - now_ns - 1) / DT_MS + 1;
    return left_ms < INT_MAX ? (int)left_ms : INT_MAX;
}

void dt_clock_sleep(int64_t duration_ns)
{
    if (duration_ns > 0)
        nanosleep(&(struct timespec){duration_ns / DT_SECOND, duration_ns % DT_SECOND}, NULL);
}
