#include "support/viewing.h"

#include <signal.h>
#include <stdio.h>

viewing viewing_start(const char *options)
{
    write_text("address", "%s", "");
    viewing v = {spawn("dtvis %s >address 2>>dtvis.log", options)};
    EVENTUALLY(30, browser_address_parse(read_text("address"), &v.address));
    return v;
}

void viewing_stop(const viewing *v)
{
    int status = stop(v->pid, SIGTERM);
    if (status != 0)
        FAIL("dtvis ended with %d: %s", status, read_text("dtvis.log"));
}

void viewing_open(const viewing *v, browser *b)
{
    CHECK(browser_open(b, &v->address));
    CHECK_TOLD(b, "'say':'ground'");
}

int32_t viewing_post(browser *b, size_t patch, int column, int row)
{
    browser_listen(b, 1);
    EVENTUALLY(30, b->patches[patch].ready || (browser_listen(b, 100) && b->patches[patch].ready));
    return b->patches[patch].steps[row + 1][column + 1];
}

const char *viewing_ask(browser *b, const char *members)
{
    CHECK(browser_say(b, "{'ask':77,%s}", members));
    return browser_await(b, "'say':'answer','ask':77");
}
