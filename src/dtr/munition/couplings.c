#include "dtr/munition/couplings.h"

#include "util/columns.h"
#include "util/text.h"

#include <math.h>

typedef struct reading {
    dt_couplings *couplings;
    int result;
    dt_coupling row;
    const char *name;
    bool seen[UINT8_MAX + 1];
} reading;

static dt_status parse_height(void *height_m, char *value, dt_error *error)
{
    if (dt_name_equal(value, "any"))
        *(double *)height_m = INFINITY;
    else if (!dt_parse_real(value, height_m))
        return dt_fail(error, DT_INVALID, "\"%s\" is neither a number nor \"any\"", value);
    return DT_OK;
}

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    if (r->seen[r->result])
        return dt_fail(error, DT_INVALID, "%d has a row already; keep one of them", r->result);
    r->seen[r->result] = true;
    r->couplings->by_result[r->result] = r->row;
    return DT_OK;
}

dt_status dt_couplings_load(const char *path, const dt_observer *observer, dt_couplings *couplings,
                            dt_error *error)
{
    *couplings = (dt_couplings){0};
    reading r = {couplings, .row.height_m = INFINITY};
    const dt_field columns[] = {
        {"result", .integer = &r.result, .max = UINT8_MAX, .required = true},
        {"share", .real = &r.row.share, .max = 1, .required = true},
        {"height_m", .parse = parse_height, .context = &r.row.height_m},
        {"name", .text = &r.name},
        {0},
    };
    return dt_columns_read(&(dt_columns){path, "detonations.txt", columns, take_row, &r, observer},
                           error);
}
