/* The one reader of tables such as those in data/: a line that names the columns, in any order,
 * and then a row on each line. Cells are parted by spaces or tabs; the last takes the rest of its
 * line. See lines.h for encodings and comments, and field.h for values. */
#ifndef DT_UTIL_COLUMNS_H
#define DT_UTIL_COLUMNS_H

#include "util/config.h"

typedef struct dt_columns {
    const char *path;     /* NULL or empty for the built-in table */
    const char *built_in; /* its name in data/ */
    /* Ends with {0}. The cells of a row are stored in this order; a `text` lasts for that row. */
    const dt_field *fields;
    /* Takes the row that was just stored, or says what is wrong with it. */
    dt_status (*row)(void *context, dt_error *error);
    void *context;
    const dt_observer *observer;
} dt_columns;

/* Reads the whole table, whatever faults it has, and ends as dt_config_read does. */
dt_status dt_columns_read(const dt_columns *table, dt_error *error);

#endif
