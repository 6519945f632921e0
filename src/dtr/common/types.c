#include "dtr/common/types.h"

#include "util/error.h"

#include <string.h>

#define MAX_ROWS 20000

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

bool dt_type_pattern_equal(dt_type_pattern a, dt_type_pattern b)
{
    return dt_type_pattern_rank(a) == dt_type_pattern_rank(b) &&
           dt_dis_prefix_matches(a.prefix, b.prefix.type);
}

int dt_type_pattern_rank(dt_type_pattern pattern)
{
    return 2 * pattern.prefix.length + !pattern.any_country;
}

static const dt_type_pattern *row_at(const dt_type_table *table, size_t byte)
{
    return (const void *)(table->rows.data + byte);
}

dt_status dt_type_table_add(dt_type_table *table, const void *row, dt_error *error)
{
    for (size_t at = 0; at < table->rows.size; at += table->row_bytes)
        if (dt_type_pattern_equal(*row_at(table, at), *(const dt_type_pattern *)row))
            return dt_fail(error, DT_INVALID, "this type has a row already; keep one of them");
    if (table->rows.size == MAX_ROWS * table->row_bytes)
        return dt_fail(error, DT_FULL, "the table may have at most %d rows", MAX_ROWS);
    dt_put(&table->rows, row, table->row_bytes);
    return table->rows.failed ? dt_fail_memory(error) : DT_OK;
}

const void *dt_type_table_find(const dt_type_table *table, dt_dis_type type)
{
    const dt_type_pattern *best = NULL;
    for (size_t at = 0; at < table->rows.size; at += table->row_bytes) {
        const dt_type_pattern *row = row_at(table, at);
        if ((!best || dt_type_pattern_rank(*row) > dt_type_pattern_rank(*best)) &&
            dt_type_pattern_matches(*row, type))
            best = row;
    }
    return best;
}
