#include "bench.h"

#include "util/bytes.h"
#include "util/file.h"
#include "util/log.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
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

void bench_require(bool holds, const char *complaint)
{
    if (!holds) {
        dt_log("%s", complaint);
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

static double seconds_in(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* A process of its own runs the command, so that its children are that command's alone. */
bench_cost bench_weigh(const char *format, ...)
{
    char command[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);

    struct rusage used;
    int ends[2];
    bench_require(pipe(ends) == 0, "cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        bench_run("%s", command);
        getrusage(RUSAGE_CHILDREN, &used);
        _exit(write(ends[1], &used, sizeof used) != sizeof used);
    }
    close(ends[1]);
    bench_require(read(ends[0], &used, sizeof used) == sizeof used, "the command was not weighed");
    close(ends[0]);
    waitpid(child, NULL, 0);
    return (bench_cost){seconds_in(used.ru_utime) + seconds_in(used.ru_stime),
                        (double)used.ru_maxrss * 1024 / 1e6};
}

bool bench_succeeds(const char *command)
{
    char quiet[4096];
    snprintf(quiet, sizeof quiet, "(%s) >/dev/null 2>&1", command);
    return system(quiet) == 0;
}

void bench_afterwards(const char *format, ...)
{
    char command[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    dt_buffer earlier = cleanup;
    cleanup = (dt_buffer){0};
    dt_put_format(&cleanup, "%s\n%s", command, earlier.data ? (const char *)earlier.data : "");
    dt_buffer_free(&earlier);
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

double bench_seconds_since(int64_t start_ns)
{
    return (double)(dt_clock_ns() - start_ns) / DT_SECOND;
}

static double seconds_of(void (*work)(void *), void *context, size_t untimed)
{
    for (size_t i = 0; i < untimed; i++)
        work(context);
    int64_t start_ns = dt_clock_ns();
    work(context);
    return bench_seconds_since(start_ns);
}

void bench_pair(void (*ours)(void *), void (*baseline)(void *), void *context, size_t rounds,
                double *ours_s, double *baseline_s)
{
    bench_pair_warmed(ours, baseline, context, 0, rounds, ours_s, baseline_s);
}

void bench_pair_warmed(void (*ours)(void *), void (*baseline)(void *), void *context,
                       size_t untimed, size_t rounds, double *ours_s, double *baseline_s)
{
    double *samples = calloc(2 * rounds, sizeof *samples);
    if (!samples)
        abort();
    for (size_t i = 0; i < rounds; i++) {
        samples[rounds + i] = seconds_of(baseline, context, untimed);
        samples[i] = seconds_of(ours, context, untimed);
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

void bench_confine(pid_t pid)
{
    bench_run("taskset -apc \"$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')\" %ld >/dev/null",
              (long)pid);
}

double bench_megabytes(pid_t pid, const char *file, const char *label)
{
    char path[64], start[32];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)pid, file);
    snprintf(start, sizeof start, "\n%s:", label);
    dt_buffer text = {0};
    bench_must(dt_file_read(path, SIZE_MAX, &text, &bench_error));
    const char *line = strstr((char *)text.data, start);
    bench_require(line, "/proc lacks a figure of memory");
    double kibibytes = strtod(line + strlen(start), NULL);
    dt_buffer_free(&text);
    return kibibytes * 1024 / 1e6;
}

static void print_verdict(double value, double target)
{
    if (target > 0)
        printf("  (at most %.4g: %s)", target, value <= target ? "met" : "MISSED");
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

void bench_at_least(const char *what, double value, const char *unit, double target)
{
    printf("  %-52s %9.4g %s  (at least %.4g: %s)\n", what, value, unit, target,
           value >= target ? "met" : "MISSED");
}
