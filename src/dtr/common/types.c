#include "dtr/common/types.h"

#include "util/error.h"

#include <string.h>

dt_status dt_type_pattern_parse(void *pattern, char *value, dt_error *error)
{
    dt_type_pattern *made = pattern;
    char *star = strchr(value, '*');
    int fields_before = 0;
    for (const char *at = value; star && at < star; at++)
        fields_before += *at == '.' || *at == ':';
    if (star && (fields_before != 2 || !strchr(".:", star[-1]) || !strchr(".:", star[1])))
        return dt_fail(error, DT_INVALID, "* stands only for the country, as in 1.1.*.1");
    made->any_country = star != NULL;
    if (star)
        *star = '0';
    return dt_dis_prefix_parse(value, &made->prefix, error);
}

bool dt_type_pattern_matches(dt_type_pattern pattern, dt_dis_type type)
{
    if (pattern.any_country)
        type.country = 0;
    return dt_dis_prefix_matches(pattern.prefix, type);
}
