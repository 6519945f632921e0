/* A dt_field's `parse` for each of the names of dt/dis.h. They are inline, since util is linked
 * after libdtclient. */
#ifndef DT_UTIL_DIS_FIELDS_H
#define DT_UTIL_DIS_FIELDS_H

#include <dt/dis.h>

static inline dt_status dt_field_parse_type(void *type, char *text, dt_error *error)
{
    return dt_dis_type_parse(text, type, error);
}

static inline dt_status dt_field_parse_prefix(void *prefix, char *text, dt_error *error)
{
    return dt_dis_prefix_parse(text, prefix, error);
}

static inline dt_status dt_field_parse_id(void *id, char *text, dt_error *error)
{
    return dt_dis_id_parse(text, id, error);
}

#endif
