/* The table that a soak ends with: a row for each promise, and what was measured. */
#ifndef SOAK_TABLE_H
#define SOAK_TABLE_H

#include "util/error.h"

#include <stdbool.h>

/* A row that follows a fault fails the soak, and the later ones are still checked. */
void table_row(const char *promise, const char *format, ...) DT_PRINTF(2, 3);

/* Says what breaks the next row's promise. Only the first few are shown. */
void table_fault(const char *format, ...) DT_PRINTF(1, 2);

bool table_is_clean(void);

#endif
