#include <dt/soil.h>

#include "util/columns.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_NUMBER 3

struct dt_soils {
    dt_soil classes[DT_SOIL_MAX_NUMBER + 1]; /* by number; one that is absent has number 0 */
};

typedef struct reading {
    dt_soils *soils;
    dt_soil row;
    const char *name, *description;
    bool seen[DT_SOIL_MAX_NUMBER + 1];
} reading;

/* A row starts from what its class had, so a table may leave columns out. */
static dt_status start_row(void *context, char *value, dt_error *error)
{
    reading *r = context;
    int number = 0;
    const dt_field field = {.integer = &number, .min = 1, .max = DT_SOIL_MAX_NUMBER};
    DT_TRY(dt_field_store(&field, value, error));
    if (r->seen[number])
        return dt_fail(error, DT_INVALID, "%d has a row already; keep one of them", number);
    r->seen[number] = true;
    r->row = *dt_soils_get(r->soils, (float)number);
    r->row.number = number;
    return DT_OK;
}

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    if (!dt_text_copy(r->row.name, sizeof r->row.name, r->name))
        return dt_fail(error, DT_INVALID, "a class's name has at most %zu bytes",
                       sizeof r->row.name - 1);
    const dt_soil *other;
    if (dt_soils_find(r->soils, r->name, &other, NULL) == DT_OK && other->number != r->row.number)
        return dt_fail(error, DT_INVALID, "%s is number %d, and a class keeps its number",
                       other->name, other->number);
    r->soils->classes[r->row.number] = r->row;
    return DT_OK;
}

static dt_status read_table(dt_soils *soils, const char *path, const dt_observer *observer,
                            dt_error *error)
{
    reading r = {.soils = soils};
    const dt_field fields[] = {
        {"number", .parse = start_row, .context = &r, .required = true},
        {"class", .text = &r.name, .required = true},
        {"crater_k", .real = &r.row.crater_k, .min = 0, .max = 5},
        {"n", .real = &r.row.bekker_n, .min = 0.05, .max = 2.5},
        {"kc", .real = &r.row.bekker_kc, .max = 1e6},
        {"kphi", .real = &r.row.bekker_kphi, .max = 1e9},
        {"packs", .real = &r.row.packs, .min = 0.05, .max = 1},
        {"passes", .real = &r.row.passes, .min = 1, .max = 10},
        {"cohesion", .real = &r.row.cohesion_kpa, .max = 1e6},
        {"friction", .real = &r.row.friction_deg, .max = 80},
        {"weight", .real = &r.row.weight_kn_m3, .min = 0.1, .max = 100},
        {"repose", .real = &r.row.repose_deg, .min = 1, .max = 80},
        {"conducts", .real = &r.row.conductivity_w_m_k, .min = 0.01, .max = 500},
        {"stores", .real = &r.row.heat_capacity_mj_m3_k, .min = 0.01, .max = 10},
        {"manning", .real = &r.row.manning_n, .max = 1},
        {"soaks", .real = &r.row.infiltration_mm_h, .max = 1e6},
        {"cone", .real = &r.row.cone_psi, .max = 1e4},
        {"description", .text = &r.description},
        {0},
    };
    return dt_columns_read(&(dt_columns){path, "soils.txt", fields, take_row, &r, observer}, error);
}

dt_status dt_soils_load(const char *path, const dt_observer *observer, dt_soils **soils,
                        dt_error *error)
{
    *soils = calloc(1, sizeof **soils);
    if (!*soils)
        return dt_fail_memory(error);
    dt_status status = read_table(*soils, NULL, observer, error);
    if (status == DT_OK && path && *path)
        status = read_table(*soils, path, observer, error);
    if (status != DT_OK) {
        free(*soils);
        *soils = NULL;
    }
    return status;
}

void dt_soils_free(dt_soils *soils)
{
    free(soils);
}

const dt_soil *dt_soils_get(const dt_soils *soils, float value)
{
    long number = value >= 0 && value <= DT_SOIL_MAX_NUMBER ? lroundf(value) : 0;
    return &soils->classes[soils->classes[number].number ? number : DEFAULT_NUMBER];
}

dt_status dt_soils_find(const dt_soils *soils, const char *name, const dt_soil **soil,
                        dt_error *error)
{
    char known[768] = "";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    for (size_t i = 0; i < DT_COUNT(soils->classes); i++) {
        const dt_soil *each = &soils->classes[i];
        if (each->number == 0)
            continue;
        if (dt_name_equal(each->name, name)) {
            *soil = each;
            return DT_OK;
        }
        dt_put_format(&list, "%s%s", list.size ? ", " : "", each->name);
    }
    return dt_fail(error, DT_NOT_FOUND, "\"%.40s\" is not a class of soil; there are %s", name,
                   known);
}
