/* The lines of a file that a person typed: a configuration or a table.
 * It may be UTF-8 or UTF-16, with a byte-order mark, and end its lines in any of the three ways.
 * A '#' that starts a word, outside double quotes, starts a comment. Blank lines are skipped. */
#ifndef DT_UTIL_LINES_H
#define DT_UTIL_LINES_H

#include "util/file.h"

typedef struct dt_lines {
    const char *path; /* for messages */
    unsigned number;  /* of the line last returned */
    dt_buffer text;
    size_t next;
} dt_lines;

dt_status dt_lines_open(dt_lines *lines, const char *path, dt_error *error);

/* One of the tables of data/, by its name there. */
dt_status dt_lines_open_table(dt_lines *lines, const char *name, dt_error *error);

void dt_lines_close(dt_lines *lines);

/* The next line, without its comment and outer spaces; or NULL. The caller may change it. */
char *dt_lines_next(dt_lines *lines);

/* Puts "path:line: " before the message, and returns `status`. */
dt_status dt_lines_blame(const dt_lines *lines, dt_status status, dt_error *error);

/* Cuts the next word from `*rest`, or returns NULL. Double quotes hold a word with spaces. */
char *dt_next_word(char **rest);

/* The same for a route, whose words are parted by spaces or semicolons. "10, 20" is one word. */
char *dt_next_route_word(char **rest);

#endif
