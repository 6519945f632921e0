/* A real dtvis for tests, and browsers on it. */
#ifndef TESTS_VIEWING_H
#define TESTS_VIEWING_H

#include "support/browser.h"
#include "support/site.h"

/* The fields of a site that `dtctl init` made, and the steps in a metre of height. */
enum {
    VIEW_ELEVATION = 0,
    VIEW_SOIL = 1,
    VIEW_TEMPERATURE = 4,
    VIEW_CHANGE = 5,
    VIEW_WATER = 6,
    VIEW_MOBILITY = 9,
    VIEW_STEPS = 1024
};

typedef struct viewing {
    pid_t pid;
    browser_address address;
} viewing;

/* Runs `dtvis OPTIONS`, with its messages going to dtvis.log, and waits for its address. */
viewing viewing_start(const char *options);

/* It must stop cleanly when asked. */
void viewing_stop(const viewing *v);

/* Opens a browser, and waits until it has been told of the ground. */
void viewing_open(const viewing *v, browser *b);

/* Listens for a moment, and gives a post of a patch in steps; posts count from -1 to 65. */
int32_t viewing_post(browser *b, size_t patch, int column, int row);

/* Sends a tool's request, given as its members, and gives the answer. */
const char *viewing_ask(browser *b, const char *members);

#define CHECK_TOLD(b, words) CHECK(*browser_await((b), (words)))

#endif
