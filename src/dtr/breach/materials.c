#include "dtr/breach/materials.h"

#include "util/columns.h"

typedef struct reading {
    dt_masonry *materials;
    int material;
    dt_masonry row;
    bool seen[DT_MATERIAL_COUNT];
} reading;

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    if (r->seen[r->material])
        return dt_fail(error, DT_INVALID, "%s has a row already; keep one of them",
                       dt_material_names[r->material]);
    r->seen[r->material] = true;
    r->materials[r->material] = r->row;
    return DT_OK;
}

static dt_status read_table(const char *path, const dt_observer *observer, dt_masonry *materials,
                            dt_error *error)
{
    reading r = {materials};
    const dt_field columns[] = {
        {"material", .integer = &r.material, .choices = dt_material_names, .required = true},
        {"factor", .real = &r.row.factor, .max = 10, .required = true},
        {"span_m", .real = &r.row.span_m, .max = 1000, .required = true},
        {0},
    };
    return dt_columns_read(&(dt_columns){path, "materials.txt", columns, take_row, &r, observer},
                           error);
}

dt_status dt_materials_load(const char *path, const dt_observer *observer,
                            dt_masonry materials[DT_MATERIAL_COUNT], dt_error *error)
{
    DT_TRY(read_table(NULL, observer, materials, error));
    return path && *path ? read_table(path, observer, materials, error) : DT_OK;
}
