/* dtvis's real page in Chromium. support/viewer_page.mjs measures, and this prints. */
#include "support/bench.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *what, *unit;
    double target;
} figures[] = {
    {"first picture of 1 km at 2 m, with the page's files", "MB", 2},
    {"first picture of 100 km at 200 m, likewise", "MB", 2},
    {"  on from there to all the detail at eye level", "MB", 0},
    {"an edit starts, to its posts in an idle page", "ms", 100},
    {"  to the frame that shows them being issued", "ms", 100},
    {"  the slowest of those", "ms", 0},
    {"  the edit's process alone, from start to end", "ms", 0},
};

static bool has_browser(void)
{
    return bench_succeeds("command -v node && command -v \"${CHROMIUM:-chromium}\" && "
                          "cd \"$DT_SOURCE/tests/interop/node_modules/playwright-core\"");
}

int main(void)
{
    bench_begin("The viewer's page, in Chromium with software WebGL");
    if (!has_browser()) {
        puts("  Chromium or Playwright is absent: install chromium, and `npm ci` in tests/interop");
        return 0;
    }
    bench_run("node \"$DT_SOURCE/tools/bench/support/viewer_page.mjs\" >figures.txt");
    FILE *measured = fopen("figures.txt", "r");
    if (!measured)
        return 1;
    char line[64];
    for (size_t i = 0; i < DT_COUNT(figures) && fgets(line, sizeof line, measured); i++)
        bench_figure(figures[i].what, strtod(line, NULL), figures[i].unit, figures[i].target);
    fclose(measured);
    return 0;
}
