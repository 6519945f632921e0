/* What a browser would do with dtvis, written from docs/formats/viewer.md. The viewer's benchmark
 * uses it too, so a failure is returned and not raised. */
#ifndef TESTS_BROWSER_H
#define TESTS_BROWSER_H

#include "util/bytes.h"

#define BROWSER_POSTS 67

typedef struct browser_address {
    int port;
    char token[33];
} browser_address;

/* From the line that dtvis prints. */
bool browser_address_parse(const char *line, browser_address *address);

/* A blocking connection to that port of 127.0.0.1, or -1. */
int browser_dial(int port);

bool browser_write(int socket, const void *bytes, size_t size);

/* Reads until the other end closes, and closes. The text lasts until the next call. */
const char *browser_read_all(int socket);

typedef struct browser_patch {
    bool ready;
    int32_t steps[BROWSER_POSTS][BROWSER_POSTS]; /* by row and column */
} browser_patch;

typedef struct browser {
    int socket;
    dt_buffer in;
    size_t bytes;       /* all that have come */
    dt_buffer said;     /* the text messages, a line each; clear it at will */
    dt_buffer roster;   /* the last such message */
    dt_buffer poses;    /* the same */
    size_t frames;      /* of poses */
    char farewell[128]; /* the reason that came with a close */
    bool closed;
    browser_patch *patches; /* by id; 0 is not used */
    size_t patch_count, ready_count, patch_capacity;
} browser;

/* Opens the WebSocket. Close the browser whatever this returns. */
bool browser_open(browser *b, const browser_address *address);
void browser_close(browser *b);

/* Adds one masked frame. `first` is its first byte: 0x81 for a whole text. */
void browser_put_frame(dt_buffer *out, uint8_t first, const void *payload, size_t size);

/* Single quotes in the message are sent as double ones. */
bool browser_say(browser *b, const char *format, ...) DT_PRINTF(2, 3);

/* Asks for a patch, and returns its id. */
size_t browser_want(browser *b, int field, int level, int column, int row);

/* Takes in what comes within that time, or at once if something has. Returns whether any did. */
bool browser_listen(browser *b, int timeout_ms);

/* Listens for up to 30 s for a text message with these words, in which single quotes stand for
 * double ones. Returns it, until the next call, and forgets it; or returns "". */
const char *browser_await(browser *b, const char *words);

/* Adds one rectangle of a posts message to a patch. Returns false if it is not sound. */
bool browser_read_posts(dt_reader *in, browser_patch *patch);

#endif
