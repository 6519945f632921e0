/* A configuration file as text: to look at its settings, and to change one and nothing else. */
#ifndef DTCTL_SETTINGS_H
#define DTCTL_SETTINGS_H

#include "util/lines.h"

typedef struct setting {
    const char *name, *value; /* as written, without the comment */
    unsigned line;
    size_t name_at, value_at, end_at; /* within the file's text */
} setting;

typedef struct settings {
    const char *heading; /* the first line; "" in an empty file */
    setting *each;
    size_t count, capacity;
    dt_buffer text; /* the file as it was read; in UTF-8 if it was in UTF-16 */
    dt_lines lines;
} settings;

dt_status settings_open(settings *file, const char *path, dt_error *error);
void settings_close(settings *file);

/* The next after `previous`, which may be NULL, that has this name in any letter case; or NULL. */
const setting *settings_find(const settings *file, const char *name, const setting *previous);

/* Appends the file's text to `changed`, with a new value for `old`; or, if `old` is NULL, with a
 * new line. A NULL value turns the line into a comment. */
void settings_change(const settings *file, const setting *old, const char *name, const char *value,
                     dt_buffer *changed);

/* Changes the first setting of that name in a file, or adds it. */
dt_status settings_set(const char *path, const char *name, const char *value, dt_error *error);

#endif
