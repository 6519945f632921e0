/* Files, commands and processes for tests. Commands are printf formats, run by sh. */
#ifndef TESTS_SHELL_H
#define TESTS_SHELL_H

#include "support/check.h"

#include <sys/types.h>

typedef struct shell_result {
    int status; /* the exit status, or 128 plus the signal */
    const char *out, *err;
} shell_result;

/* Runs a command to its end. The result lasts until the next call. */
const shell_result *shell(const char *format, ...) DT_PRINTF(1, 2);

/* Runs a command that must succeed, and gives its standard output. */
#define RUN(...) check_command(__FILE__, __LINE__, shell(__VA_ARGS__), 0, "")

/* Runs a command that must end with this status, and these words on standard error. */
#define RUN_FAILS(status, words, ...)                                                              \
    check_command(__FILE__, __LINE__, shell(__VA_ARGS__), status, words)

const char *check_command(const char *file, int line, const shell_result *result, int status,
                          const char *words);

/* Starts one program in the background, and gives that program's own id. */
pid_t spawn(const char *format, ...) DT_PRINTF(1, 2);

/* Sends a signal (or none, with 0), waits for the end, and gives the status as shell does. */
int stop(pid_t pid, int signal_number);

/* A command to run in the test's folder once it is over, passed or failed. By then the processes
 * that it spawned have been killed. */
void afterwards(const char *format, ...) DT_PRINTF(1, 2);

/* Has a daemon's IPC objects removed afterwards. */
void clean_afterwards(const char *program, const char *config);

void write_text(const char *path, const char *format, ...) DT_PRINTF(2, 3);

/* The file's text. It lasts until the next call. */
const char *read_text(const char *path);

bool file_exists(const char *path);

/* A UDP port that was free on loopback a moment ago, and that no other running test is given.
 * The port after it is kept clear too. */
int free_port(void);

#endif
