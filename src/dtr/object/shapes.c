#include "dtr/object/shapes.h"

#include "util/columns.h"
#include "util/words.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_ROWS 4096

static const char *const shape_names[] = {"none", "crater", "pothole", "trench", "mines", NULL};

typedef struct reading {
    dt_shape_table *table;
    dt_shape_row row;
    const char *name;
} reading;

static dt_status parse_type(void *context, char *value, dt_error *error)
{
    dt_dis_prefix *prefix = context;
    if (!isdigit((unsigned char)*value) || dt_dis_prefix_parse(value, prefix, NULL) != DT_OK ||
        prefix->length > 4 || prefix->type.country > UINT8_MAX)
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not an object's type; write one to four numbers up to 255, as in "
                       "1.1.3",
                       value);
    return DT_OK;
}

static dt_status check_row(const dt_shape_row *row, dt_error *error)
{
    if (row->shape == DT_DIGS_NOTHING)
        return DT_OK;
    bool trench = row->shape == DT_DIGS_TRENCH, point = row->form == DT_OBJECT_POINT;
    bool suits = row->shape == DT_LAYS_MINES ? row->form == DT_OBJECT_AREAL
                                             : point || (trench && row->form == DT_OBJECT_LINEAR);
    if (!suits)
        return dt_fail(error, DT_INVALID,
                       "a %s object cannot be %s; mines are areal, a trench is linear or a point, "
                       "and the rest are points",
                       dt_object_form_names[row->form], shape_names[row->shape]);
    if (row->width_m == 0 || (trench && (row->depth_m == 0 || (point && row->length_m == 0))))
        return dt_fail(error, DT_INVALID, "this shape needs %s above 0",
                       !trench ? "a width_m"
                       : point ? "a length_m, a width_m and a depth_m"
                               : "a width_m and a depth_m");
    return DT_OK;
}

static dt_status take_row(void *context, dt_error *error)
{
    const reading *r = context;
    dt_shape_table *table = r->table;
    DT_TRY(check_row(&r->row, error));
    for (const dt_shape_row *row = table->rows; row < table->rows + table->count; row++)
        if (row->form == r->row.form && row->type.length == r->row.type.length &&
            dt_dis_prefix_matches(row->type, r->row.type.type))
            return dt_fail(error, DT_INVALID, "this form and type have a row already; keep one");
    if (table->count == MAX_ROWS)
        return dt_fail(error, DT_FULL, "the table may have at most %d rows", MAX_ROWS);
    table->rows[table->count++] = r->row;
    return DT_OK;
}

dt_status dt_shape_table_load(const char *path, const dt_observer *observer, dt_shape_table *table,
                              dt_error *error)
{
    *table = (dt_shape_table){.rows = malloc(MAX_ROWS * sizeof *table->rows)};
    if (!table->rows)
        return dt_fail_memory(error);
    reading r = {.table = table};
    const dt_field columns[] = {
        {"form", .integer = &r.row.form, .choices = dt_object_form_names, .required = true},
        {"type", .parse = parse_type, .context = &r.row.type, .required = true},
        {"shape", .integer = &r.row.shape, .choices = shape_names, .required = true},
        {"length_m", .real = &r.row.length_m, .max = 1000},
        {"width_m", .real = &r.row.width_m, .max = 1000},
        {"depth_m", .real = &r.row.depth_m, .max = 100},
        {"name", .text = &r.name},
        {0},
    };
    return dt_columns_read(&(dt_columns){path, "objects.txt", columns, take_row, &r, observer},
                           error);
}

void dt_shape_table_free(dt_shape_table *table)
{
    free(table->rows);
    *table = (dt_shape_table){0};
}

const dt_shape_row *dt_shape_row_of(const dt_shape_table *table, const dt_object *object)
{
    dt_object_type t = object->type;
    const dt_dis_type type = {t.domain, t.kind, t.category, .category = t.subcategory};
    const dt_shape_row *best = NULL;
    for (const dt_shape_row *row = table->rows; row < table->rows + table->count; row++)
        if (row->form == (int)object->form && dt_dis_prefix_matches(row->type, type) &&
            (!best || row->type.length > best->type.length))
            best = row;
    return best;
}
