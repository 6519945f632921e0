/* Times in a history, as people type and read them. */
#ifndef DT_UTIL_WHEN_H
#define DT_UTIL_WHEN_H

#include "util/field.h"

#include <dt/history.h>

typedef enum dt_when_form {
    DT_WHEN_UNSET,
    DT_WHEN_ABSOLUTE,   /* microseconds since 1970; "now" and "ago" come to this */
    DT_WHEN_FROM_START, /* of the history */
    DT_WHEN_OF_DAY,     /* since local midnight, on the day that suits the history */
    DT_WHEN_END
} dt_when_form;

typedef struct dt_when {
    dt_when_form form;
    int64_t us;
} dt_when;

#define DT_WHEN_HELP                                                                               \
    "A time T is 14:03:20 or 2031-05-17T14:03:20 (local, or with Z or +01:00), +90 or +1m30s\n"    \
    "(from the start of the history), -5m (ago), start or end."

#define DT_TIME_OPTION(time)                                                                       \
    {                                                                                              \
        "time", .argument = "T", .parse = dt_when_parse, .context = (time),                        \
                .help = "as it was at 14:03:20, +90s from the start, or -5m ago"                   \
    }

/* A `parse` that stores a dt_when. */
dt_status dt_when_parse(void *time, char *value, dt_error *error);

int64_t dt_when_resolve(dt_when time, dt_history_span span);

/* The same, for a time at which the ground is wanted: one before the history is refused. */
dt_status dt_when_within(dt_when time, dt_history_span span, int64_t *time_us, dt_error *error);

/* Each returns `text`. The first is in UTC, to the microsecond. The second is local, and rounded up
 * to the millisecond, so that the ground at the time shown holds what happened at `time_us`. */
#define DT_TIME_TEXT_BYTES 48
char *dt_format_utc(char text[DT_TIME_TEXT_BYTES], int64_t time_us);
char *dt_format_local(char text[DT_TIME_TEXT_BYTES], int64_t time_us);

#endif
