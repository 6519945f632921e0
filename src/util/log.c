#include "util/log.h"

#include "util/clock.h"
#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_PAUSE_NS (250 * DT_MS)

static const char *program_name = "dt";
static bool stamped;
static bool progress_shown;
static int64_t progress_due_ns;

void dt_log_open(const char *program)
{
    program_name = program;
}

void dt_log_stamp_lines(void)
{
    stamped = getenv("DT_LOG_TIME") != NULL;
}

static void erase_progress(void)
{
    if (progress_shown) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
}

void dt_log(const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    char stamp[32] = "";
    time_t now = time(NULL);
    struct tm utc;
    if (stamped && gmtime_r(&now, &utc))
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ ", &utc);

    char printable[4096];
    dt_text_printable(printable, sizeof printable, message);
    erase_progress();
    fprintf(stderr, "%s%s: %s\n", stamp, program_name, printable);
}

int dt_log_failure(const dt_error *error)
{
    dt_log("%s", error->message);
    return 1;
}

static void log_warning(void *context, const char *message)
{
    (void)context;
    dt_log("warning: %s", message);
}

static void log_fault(void *context, const char *message)
{
    (void)context;
    dt_log("%s", message);
}

/* Work that ends within the first pause shows nothing. */
static void show_progress(void *context, const char *task, double done)
{
    (void)context;
    if (done >= 1) {
        erase_progress();
        progress_due_ns = 0;
        return;
    }
    int64_t now_ns = dt_clock_ns();
    if (now_ns < progress_due_ns)
        return;
    if (progress_due_ns != 0 && isatty(STDERR_FILENO)) {
        char printable[64];
        dt_text_printable(printable, sizeof printable, task);
        fprintf(stderr, "\r\033[K%s: %s %.0f%%", program_name, printable, 100 * done);
        progress_shown = true;
    }
    progress_due_ns = now_ns + PROGRESS_PAUSE_NS;
}

const dt_observer *dt_log_observer(void)
{
    static const dt_observer observer = {.warning = log_warning, .progress = show_progress};
    return &observer;
}

const dt_observer *dt_log_checker(void)
{
    static const dt_observer observer = {.warning = log_warning, .fault = log_fault};
    return &observer;
}
