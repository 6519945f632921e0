/* The entities that a row of a table stands for: a prefix of a DIS type, whose country may be *. */
#ifndef DT_COMMON_TYPES_H
#define DT_COMMON_TYPES_H

#include <dt/dis.h>

typedef struct dt_type_pattern {
    dt_dis_prefix prefix;
    bool any_country; /* the prefix then has country 0 */
} dt_type_pattern;

/* A `parse` for a dt_field. Stores a dt_type_pattern. */
dt_status dt_type_pattern_parse(void *pattern, char *value, dt_error *error);

bool dt_type_pattern_matches(dt_type_pattern pattern, dt_dis_type type);

#endif
