/* The programs that a site runs, and how to find and run one. */
#ifndef DTCTL_PROGRAMS_H
#define DTCTL_PROGRAMS_H

#include "util/file.h"

#include <sys/types.h>

typedef struct program {
    const char *name;
    const char *config;  /* its file within a site */
    const char *heading; /* that file's first line */
    bool is_service;     /* otherwise it is a DTR */
} program;

/* Services first. Ends with {0}. */
extern const program known_programs[];

/* NULL for any other name, such as that of a user's DTR. */
const program *program_named(const char *name);

bool program_is_service(const char *name);

/* All do, but for those of water at a site without it. */
bool program_suits(const program *known, const char *site);

void programs_remember_own_path(const char *argv0);

/* "crater" stands for craterDTR; a path, or a name with DTR in it, for itself. Returns `name`. */
char *program_of_dtr(const char *word, char name[DT_PATH_BYTES]);

/* Puts dtctl's own folder first on the PATH, so that a site's DTRs can call it. */
void programs_share_own_path(void);

/* Looks beside dtctl and then on the PATH, unless the name has a slash. The path is absolute. */
dt_status program_find(const char *name, char path[DT_PATH_BYTES], dt_error *error);

/* Finds the program arguments[0], and runs it to its end. Its standard error goes to `messages`,
 * or with NULL to ours. Returns DT_INVALID if it ended with a failure, which it has explained. */
dt_status program_run(const char *const *arguments, dt_buffer *messages, dt_error *error);

/* The same in two steps. What it writes to `stream` goes to the descriptor `to`, unless that is -1.
 */
dt_status program_start(const char *const *arguments, int stream, int to, pid_t *pid,
                        dt_error *error);
dt_status program_await(const char *name, pid_t pid, dt_error *error);

/* Such as "ended with status 1", for what waitpid gave. */
void program_describe_end(int wait_status, char *text, size_t size);

#endif
