/* Tables whose rows are found by DIS type. */
#ifndef DT_COMMON_TYPES_H
#define DT_COMMON_TYPES_H

#include "util/bytes.h"

#include <dt/dis.h>

/* The types that a row stands for: a prefix, whose country may be *. */
typedef struct dt_type_pattern {
    dt_dis_prefix prefix;
    bool any_country; /* the prefix then has country 0 */
} dt_type_pattern;

/* A `parse` for a dt_field. Stores a dt_type_pattern. */
dt_status dt_type_pattern_parse(void *pattern, char *value, dt_error *error);

bool dt_type_pattern_matches(dt_type_pattern pattern, dt_dis_type type);
bool dt_type_pattern_equal(dt_type_pattern a, dt_type_pattern b);

/* Of two that match, the higher counts: the longer, or else the one that names its country. */
int dt_type_pattern_rank(dt_type_pattern pattern);

/* Each row begins with its dt_type_pattern. Start from all zero but `row_bytes`, and free `rows`.
 */
typedef struct dt_type_table {
    size_t row_bytes;
    dt_buffer rows;
} dt_type_table;

/* Copies the row in. The message says what is wrong with it, and not where it stands. */
dt_status dt_type_table_add(dt_type_table *table, const void *row, dt_error *error);

/* The matching row of the highest rank; or NULL. */
const void *dt_type_table_find(const dt_type_table *table, dt_dis_type type);

#endif
