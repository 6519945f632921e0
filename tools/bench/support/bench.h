/* What the benchmarks share: timing, and one way to print a result beside its target. */
#ifndef BENCH_H
#define BENCH_H

#include "util/clock.h"
#include "util/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

/* Ends the benchmark unless the call gives DT_OK. Hand it &bench_error. */
extern dt_error bench_error;
void bench_must(dt_status status);

/* Ends it with the complaint, unless something holds. */
void bench_require(bool holds, const char *complaint);

/* Moves into an empty folder, which is removed at the exit, and prints the title. */
void bench_begin(const char *title);

/* Runs a shell command that must succeed. */
void bench_run(const char *format, ...) DT_PRINTF(1, 2);

/* The same, with what its processes took: the sum of their times, and the highest of their peaks.
 */
typedef struct bench_cost {
    double cpu_s, peak_mb;
} bench_cost;
bench_cost bench_weigh(const char *format, ...) DT_PRINTF(1, 2);

/* Whether a shell command succeeds. Its output is dropped. */
bool bench_succeeds(const char *command);

/* A shell command to run at the exit, before the folder goes. The last given runs first. */
void bench_afterwards(const char *format, ...) DT_PRINTF(1, 2);

/* Sorts the samples. */
double bench_median(double *samples, size_t count);

/* Times the two in turn, `rounds` times each, and gives the median seconds of each. */
void bench_pair(void (*ours)(void *), void (*baseline)(void *), void *context, size_t rounds,
                double *ours_s, double *baseline_s);

/* The same, with so many untimed runs just before each that is timed. */
void bench_pair_warmed(void (*ours)(void *), void (*baseline)(void *), void *context,
                       size_t untimed, size_t rounds, double *ours_s, double *baseline_s);

double bench_seconds_since(int64_t start_ns);

/* The CPU time that a running process has used; 0 is this one. */
double bench_cpu_seconds(pid_t pid);

/* Keeps a process, and any that it starts from now on, to one core, which is the same for all. */
void bench_confine(pid_t pid);

/* A line of a file under Linux's /proc/PID, such as "VmRSS" of "status". */
double bench_megabytes(pid_t pid, const char *file, const char *label);

/* Prints a figure beside its baseline; the target is the most that their ratio may be. */
void bench_ratio(const char *what, double ours, double baseline, const char *unit, double target);

/* Prints a figure and the most that it may be; a target of 0 is none. */
void bench_figure(const char *what, double value, const char *unit, double target);

/* Prints a figure and the least that it may be. */
void bench_at_least(const char *what, double value, const char *unit, double target);

#endif
