/* The one reader of configuration files: a heading, then a setting and its value on each line.
 * See lines.h for encodings and comments, and field.h for spellings and values. */
#ifndef DT_UTIL_CONFIG_H
#define DT_UTIL_CONFIG_H

#include "util/field.h"

typedef struct dt_config {
    const char *path;
    const char *heading;    /* the first line, such as "TSERV_CONFIG_FILE"; NULL for none */
    const dt_field *fields; /* ends with {0} */
    const dt_observer *observer;
    bool heading_optional;
    bool skip_unknown; /* for a look at another program's file */
    bool built_in;     /* `path` is the name of a file in data/ */

    /* Kept up by the reader, for `parse` functions and later checks. */
    unsigned line;
    unsigned faults;
    dt_error first_fault;
} dt_config;

/* Reads the whole file, whatever faults it has, and tells the observer of each. A value with
 * `count` numbers may run on over the following lines. Returns dt_config_verdict. */
dt_status dt_config_read(dt_config *config, dt_error *error);

/* Notes a fault that the table cannot express, at a line or (with 0) of the whole file. */
void dt_config_fault(dt_config *config, unsigned line, const char *format, ...) DT_PRINTF(3, 4);

/* DT_OK, or DT_INVALID with the first fault and how many more there are. */
dt_status dt_config_verdict(const dt_config *config, dt_error *error);

/* Parts "name value", "name = value" or "name: value" in place. Returns the value. */
char *dt_config_cut_name(char *line);

/* A `parse` for a System V key, as C writes numbers: 0x5000, 050000, 20480. Stores an int32_t. */
dt_status dt_config_parse_key(void *key, char *value, dt_error *error);

#endif
