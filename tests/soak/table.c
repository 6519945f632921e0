#include "soak/table.h"

#include <stdarg.h>
#include <stdio.h>

#define FAULTS_SHOWN 8

static unsigned faults, failed_rows;

static void end_line(const char *format, va_list values) DT_PRINTF(1, 0);
static void end_line(const char *format, va_list values)
{
    vprintf(format, values);
    putchar('\n');
}

void table_row(const char *promise, const char *format, ...)
{
    printf("%-7s%-14s", faults ? "FAILED" : "ok", promise);
    failed_rows += faults > 0;
    faults = 0;
    va_list values;
    va_start(values, format);
    end_line(format, values);
    va_end(values);
}

void table_fault(const char *format, ...)
{
    if (faults++ >= FAULTS_SHOWN)
        return;
    printf("%7s", "!  ");
    va_list values;
    va_start(values, format);
    end_line(format, values);
    va_end(values);
}

bool table_is_clean(void)
{
    return failed_rows == 0;
}
