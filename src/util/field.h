/* A named value and where it goes. A table of these, ended by {0}, describes a program's options
 * (options.h) or a configuration file's settings (config.h). */
#ifndef DT_UTIL_FIELD_H
#define DT_UTIL_FIELD_H

#include "util/file.h"

typedef struct dt_field {
    const char *name;
    const char *also;     /* other spellings, parted by spaces; for an option, "c" gives -c */
    const char *argument; /* how the value is written, such as "X,Y" */
    const char *help;

    /* Where the value goes. One of these is set; or none, for a value that is passed over. */
    bool *flag;        /* an option takes no value; a setting takes 1, 0, yes, no, on, off... */
    int *integer;      /* with `choices`, the index of the one named */
    double *real;      /* `count` of them if that is set */
    const char **text; /* points into argv; not for settings */
    char *path;        /* DT_PATH_BYTES; in a configuration, relative to that file */
    /* Says what is wrong with the value; the caller says where it stands. */
    dt_status (*parse)(void *context, char *value, dt_error *error);
    void *context;

    double min, max;            /* the range of a number, unless both are 0 */
    size_t count;               /* of reals */
    const char *const *choices; /* ends with NULL */
    bool *given;                /* set if the field appears */
    bool required;
    bool may_be_missing; /* the file at a setting's path is not always read */
    bool repeats;        /* a setting may appear more than once; any option may */
} dt_field;

#define DT_MAX_FIELDS 96 /* in one table */

/* Adds `more`, which may be NULL, to the end of a table that has room for DT_MAX_FIELDS. */
void dt_fields_append(dt_field *fields, const dt_field *more);

/* The field that goes by `name`, in any letter case and with or without '_' and '-'; or NULL. */
const dt_field *dt_field_find(const dt_field *fields, const char *name);

/* The name that was probably meant; or NULL. */
const char *dt_field_guess(const dt_field *fields, const char *name);

/* Stores the value. The message says what is wrong with it, and not which field it is. */
dt_status dt_field_store(const dt_field *field, char *value, dt_error *error);

#endif
