/* A pseudo-terminal, with the test in the place of the person at it. */
#ifndef TESTS_TERMINAL_H
#define TESTS_TERMINAL_H

#include "support/check.h"

typedef struct test_terminal {
    int outside, inside; /* the person's end, and the program's */
    size_t used;
    char drawn[1 << 16];
} test_terminal;

test_terminal terminal_make(void);

/* Whether the words have been drawn since the last that were found. `drawn` holds what was, until
 * the next call. */
bool terminal_shows(test_terminal *terminal, const char *words);

void terminal_type(const test_terminal *terminal, const char *keys);

#endif
