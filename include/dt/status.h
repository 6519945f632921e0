/* What all of Dynamic Terrain's libraries have in common.
 *
 * - They never print or exit. A function that can fail returns a dt_status.
 * - A struct's `reserved` member is where later releases add to it, so it must be zero. Start such
 *   a struct from its default function, or from an initializer.
 * - Later releases may add values to an enumeration. Expect ones that you do not know.
 */
#ifndef DT_STATUS_H
#define DT_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_VERSION "0.1.0"

/* The numbers are fixed: they cross shared memory and the network. */
typedef enum dt_status {
    DT_OK = 0,
    DT_OUTSIDE = 1,     /* done, but some or all of the place lies outside the extent */
    DT_END = 2,         /* nothing more to read, for now */
    DT_INVALID = 3,     /* a wrong argument, setting or request */
    DT_NOT_FOUND = 4,   /* no such file, layer or record */
    DT_UNSUPPORTED = 5, /* well formed, but of a kind or version that this release cannot use */
    DT_DAMAGED = 6,     /* cut short or corrupt */
    DT_FULL = 7,        /* past a limit, which the message names */
    DT_CONFLICT = 8,    /* someone else got there first */
    DT_TIMEOUT = 9,     /* the time ran out; the outcome is unknown */
    DT_GONE = 10,       /* the service is not running, or has stopped since the log-on */
    DT_NO_MEMORY = 11,
    DT_SYSTEM = 12 /* the operating system refused */
} dt_status;

/* A function that fails fills the dt_error that it was handed, which may be NULL, with a sentence
 * for the user: where, why, and what to do. Success leaves it untouched. */
typedef struct dt_error {
    char message[1024];
} dt_error;

/* Hears from work that reads files or takes long. The observer, and each member, may be NULL. */
typedef struct dt_observer {
    /* Something that the user should know, though the work goes on. */
    void (*warning)(void *context, const char *message);
    /* One of the faults in a configuration file. The dt_error holds only the first. */
    void (*fault)(void *context, const char *message);
    /* `done` rises from 0 to 1 for each task. */
    void (*progress)(void *context, const char *task, double done);
    void *context;
    uint64_t reserved[4];
} dt_observer;

/* A few words for a status, such as "service gone". */
const char *dt_status_text(dt_status status);

#ifdef __cplusplus
}
#endif
#endif
