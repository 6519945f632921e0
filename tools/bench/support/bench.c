#include "bench.h"

#include "util/bytes.h"
#include "util/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

dt_error bench_error;

static dt_buffer cleanup;
static char folder[256];
static pid_t owner;

void bench_must(dt_status status)
{
    if (status != DT_OK) {
        dt_log("%s: %s", dt_status_text(status), bench_error.message);
        exit(1);
    }
}

static void clean_up(void)
{
    if (getpid() != owner)
        return;
    dt_put_format(&cleanup, "cd / && rm -rf '%s'", folder);
    if (cleanup.failed || system((const char *)cleanup.data) != 0)
        dt_log("could not remove %s", folder);
}

void bench_begin(const char *title)
{
    dt_log_open("bench");
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/dt-bench-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0)
        bench_must(dt_fail_errno(&bench_error, "cannot make %s", folder));
    owner = getpid();
    atexit(clean_up);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\n%s\n", title);
}

void bench_run(const char *format, ...)
{
    char command[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    if (system(command) != 0)
        bench_must(dt_fail(&bench_error, DT_SYSTEM, "`%s` failed", command));
}

void bench_afterwards(const char *format, ...)
{
    char command[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    dt_put_format(&cleanup, "%s\n", command);
}

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    return samples[count / 2];
}

static double seconds_of(void (*work)(void *), void *context)
{
    int64_t start_ns = dt_clock_ns();
    work(context);
    return (double)(dt_clock_ns() - start_ns) / 1e9;
}

void bench_pair(void (*ours)(void *), void (*baseline)(void *), void *context, size_t rounds,
                double *ours_s, double *baseline_s)
{
    double *samples = calloc(2 * rounds, sizeof *samples);
    if (!samples)
        abort();
    for (size_t i = 0; i < rounds; i++) {
        samples[rounds + i] = seconds_of(baseline, context);
        samples[i] = seconds_of(ours, context);
    }
    *ours_s = bench_median(samples, rounds);
    *baseline_s = bench_median(samples + rounds, rounds);
    free(samples);
}

double bench_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        bench_must(dt_fail(&bench_error, DT_SYSTEM, "process %ld has no clock", (long)pid));
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void print_verdict(double value, double target)
{
    if (target > 0)
        printf("  (at most %.3g: %s)", target, value <= target ? "met" : "MISSED");
    putchar('\n');
}

void bench_ratio(const char *what, double ours, double baseline, const char *unit, double target)
{
    printf("  %-52s %9.4g %s against %.4g: %.2f times", what, ours, unit, baseline,
           ours / baseline);
    print_verdict(ours / baseline, target);
}

void bench_figure(const char *what, double value, const char *unit, double target)
{
    printf("  %-52s %9.4g %s", what, value, unit);
    print_verdict(value, target);
}
