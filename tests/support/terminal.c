#include "support/terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

test_terminal terminal_make(void)
{
    int outside = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(outside >= 0 && grantpt(outside) == 0 && unlockpt(outside) == 0);
    CHECK(fcntl(outside, F_SETFL, O_NONBLOCK) == 0);
    int inside = open(ptsname(outside), O_RDWR | O_NOCTTY);
    CHECK(inside >= 0);
    return (test_terminal){outside, inside};
}

bool terminal_shows(test_terminal *terminal, const char *words)
{
    size_t used = terminal->used > sizeof terminal->drawn / 2 ? 0 : terminal->used;
    ssize_t count =
        read(terminal->outside, terminal->drawn + used, sizeof terminal->drawn - used - 1);
    used += count > 0 ? (size_t)count : 0;
    terminal->drawn[used] = '\0';
    bool shown = strstr(terminal->drawn, words);
    terminal->used = shown ? 0 : used;
    return shown;
}

void terminal_type(const test_terminal *terminal, const char *keys)
{
    CHECK_EQ(write(terminal->outside, keys, strlen(keys)), strlen(keys));
}
