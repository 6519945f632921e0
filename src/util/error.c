#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *dt_status_text(dt_status status)
{
    static const char *const texts[] = {
        [DT_OK] = "done",
        [DT_OUTSIDE] = "outside the terrain",
        [DT_END] = "nothing more",
        [DT_INVALID] = "not valid",
        [DT_NOT_FOUND] = "not found",
        [DT_UNSUPPORTED] = "not supported",
        [DT_DAMAGED] = "damaged",
        [DT_FULL] = "past a limit",
        [DT_CONFLICT] = "in conflict",
        [DT_TIMEOUT] = "timed out",
        [DT_GONE] = "service gone",
        [DT_NO_MEMORY] = "out of memory",
        [DT_SYSTEM] = "refused by the system",
    };
    return (unsigned)status < DT_COUNT(texts) ? texts[status] : "unknown status";
}

static void append(dt_error *error, const char *text)
{
    size_t used = strlen(error->message);
    size_t length = strnlen(text, sizeof error->message - 1 - used);
    memcpy(error->message + used, text, length);
    error->message[used + length] = '\0';
}

/* The values may point into the message that is being replaced. */
DT_PRINTF(2, 0) static void replace(dt_error *error, const char *format, va_list values)
{
    dt_error fresh;
    vsnprintf(fresh.message, sizeof fresh.message, format, values);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void dt_error_set(dt_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list values;
    va_start(values, format);
    replace(error, format, values);
    va_end(values);
}

void dt_error_set_errno(dt_error *error, const char *format, ...)
{
    if (!error)
        return;
    int number = errno;
    va_list values;
    va_start(values, format);
    replace(error, format, values);
    va_end(values);

    char cause[128];
    if (strerror_r(number, cause, sizeof cause) != 0)
        snprintf(cause, sizeof cause, "error %d", number);
    append(error, ": ");
    append(error, cause);
    errno = number;
}

void dt_error_prefix(dt_error *error, const char *format, ...)
{
    if (!error)
        return;
    dt_error old = *error;
    va_list values;
    va_start(values, format);
    replace(error, format, values);
    va_end(values);
    append(error, old.message);
}

dt_status dt_format_check(uint32_t found, uint32_t known, dt_error *error)
{
    if (found == known)
        return DT_OK;
    return dt_fail(error, DT_UNSUPPORTED, "it has format %u, and this release reads format %u%s",
                   (unsigned)found, (unsigned)known, found > known ? "; use a newer one" : "");
}

void dt_warn(const dt_observer *observer, const char *format, ...)
{
    if (!observer || !observer->warning)
        return;
    dt_error warning;
    va_list values;
    va_start(values, format);
    replace(&warning, format, values);
    va_end(values);
    observer->warning(observer->context, warning.message);
}

void dt_progress(const dt_observer *observer, const char *task, double done)
{
    if (observer && observer->progress)
        observer->progress(observer->context, task, done);
}
