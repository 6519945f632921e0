/* The files of data/, which the Makefile builds in. */
#ifndef DT_UTIL_TABLES_H
#define DT_UTIL_TABLES_H

typedef struct dt_table {
    const char *name; /* as in data/, without the folder */
    const char *text;
} dt_table;

/* Ends with a NULL name. */
extern const dt_table dt_tables[];

#endif
