#include "support/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

dt_error test_error;

static char context[256];
static bool seeded;

uint64_t test_seed(void)
{
    const char *chosen = getenv("DT_SEED");
    seeded = true;
    return chosen ? strtoull(chosen, NULL, 0) : 1;
}

void test_context(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    fflush(stdout);
    fprintf(stderr, "%s:%d: ", file, line);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    if (context[0])
        fprintf(stderr, "at %s\n", context);
    if (seeded)
        fprintf(stderr, "with DT_SEED=%llu\n", (unsigned long long)test_seed());
    test_end_in_failure();
}

void check_text(const char *file, int line, const char *actual, const char *expected, bool whole)
{
    if (!actual || (whole ? strcmp(actual, expected) != 0 : !strstr(actual, expected)))
        test_fail(file, line, "got \"%s\", which %s \"%s\"", actual ? actual : "(null)",
                  whole ? "is not" : "lacks", expected);
}
