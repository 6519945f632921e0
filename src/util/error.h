/* Filling in a dt_error, and telling a dt_observer. Each accepts NULL for either. */
#ifndef DT_UTIL_ERROR_H
#define DT_UTIL_ERROR_H

#include <dt/status.h>

#include <stdint.h>

#define DT_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define DT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

void dt_error_set(dt_error *error, const char *format, ...) DT_PRINTF(2, 3);

/* The same, followed by ": " and the text of errno. */
void dt_error_set_errno(dt_error *error, const char *format, ...) DT_PRINTF(2, 3);

/* Puts text, such as a file's name and line, before the message that is there. */
void dt_error_prefix(dt_error *error, const char *format, ...) DT_PRINTF(2, 3);

/* For `return dt_fail(error, DT_INVALID, "...")`. They are macros so that the compiler and the
 * analyser see which status comes back. */
#define dt_fail(error, status, ...) (dt_error_set((error), __VA_ARGS__), (status))
#define dt_fail_errno(error, ...) (dt_error_set_errno((error), __VA_ARGS__), DT_SYSTEM)
#define dt_fail_memory(error) dt_fail((error), DT_NO_MEMORY, "out of memory")

/* For a read that gives a status and no message. `what` is such as "the ground". */
#define dt_fail_to_read(error, status, what)                                                       \
    dt_fail((error), (status), "cannot read %s: %s", (what), dt_status_text(status))

/* Returns DT_UNSUPPORTED unless a stored file's format is the one that this release reads. */
dt_status dt_format_check(uint32_t found, uint32_t known, dt_error *error);

/* Returns from the calling function unless the call gives DT_OK. */
#define DT_TRY(call)                                                                               \
    do {                                                                                           \
        dt_status tried_ = (call);                                                                 \
        if (tried_ != DT_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

void dt_warn(const dt_observer *observer, const char *format, ...) DT_PRINTF(2, 3);
void dt_progress(const dt_observer *observer, const char *task, double done);

#endif
