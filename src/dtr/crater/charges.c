#include "dtr/crater/charges.h"

#include "util/columns.h"
#include "util/text.h"

#include <dt/munition.h>

#include <math.h>
#include <stdlib.h>

#define MAX_MUNITIONS 20000
#define ANTI_PERSONNEL 8 /* a munition's domain */
#define BALLISTIC 2      /* its category */

typedef struct munition {
    dt_dis_prefix prefix;
    double tnt_kg;
    char name[DT_MUNITION_NAME_BYTES];
} munition;

struct dt_charges {
    munition *munitions;
    size_t count, capacity;
    dt_coupling by_result[UINT8_MAX + 1];
};

typedef struct reading {
    dt_charges *charges;
    int result;
    dt_coupling coupling;
    bool seen[UINT8_MAX + 1];
    const char *name;
} reading;

static dt_status take_munition(void *context, const dt_munition *row, dt_error *error)
{
    dt_charges *charges = context;
    for (size_t i = 0; i < charges->count; i++) {
        dt_dis_prefix other = charges->munitions[i].prefix;
        if (other.length == row->prefix.length && dt_dis_prefix_matches(other, row->prefix.type))
            return dt_fail(error, DT_INVALID, "this type has a row already; keep one of them");
    }
    if (charges->count == MAX_MUNITIONS)
        return dt_fail(error, DT_FULL, "the table may have at most %d rows", MAX_MUNITIONS);
    munition *grown =
        dt_array_grow(charges->munitions, &charges->capacity, charges->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    charges->munitions = grown;
    munition *kept = &grown[charges->count++];
    *kept = (munition){.prefix = row->prefix, .tnt_kg = row->tnt_kg};
    dt_text_copy(kept->name, sizeof kept->name, row->name);
    return DT_OK;
}

static dt_status parse_height(void *height_m, char *value, dt_error *error)
{
    if (dt_name_equal(value, "any"))
        *(double *)height_m = INFINITY;
    else if (!dt_parse_real(value, height_m))
        return dt_fail(error, DT_INVALID, "\"%s\" is neither a number nor \"any\"", value);
    return DT_OK;
}

static dt_status take_result(void *context, dt_error *error)
{
    reading *r = context;
    if (r->seen[r->result])
        return dt_fail(error, DT_INVALID, "%d has a row already; keep one of them", r->result);
    r->seen[r->result] = true;
    r->charges->by_result[r->result] = r->coupling;
    return DT_OK;
}

dt_status dt_charges_load(const char *munitions_path, const char *detonations_path,
                          const dt_observer *observer, dt_charges **charges, dt_error *error)
{
    *charges = NULL;
    reading r = {.charges = calloc(1, sizeof *r.charges), .coupling.height_m = INFINITY};
    if (!r.charges)
        return dt_fail_memory(error);
    const dt_field result_columns[] = {
        {"result", .integer = &r.result, .max = UINT8_MAX, .required = true},
        {"share", .real = &r.coupling.share, .max = 1, .required = true},
        {"height_m", .parse = parse_height, .context = &r.coupling.height_m},
        {"name", .text = &r.name},
        {0},
    };
    const dt_columns results = {
        detonations_path, "detonations.txt", result_columns, take_result, &r, observer};
    dt_status status = dt_munitions_read(munitions_path, observer, take_munition, r.charges, error);
    dt_status second = dt_columns_read(&results, status == DT_OK ? error : NULL);
    if (status == DT_OK)
        status = second;
    if (status == DT_OK)
        *charges = r.charges;
    else
        dt_charges_free(r.charges);
    return status;
}

void dt_charges_free(dt_charges *charges)
{
    if (charges)
        free(charges->munitions);
    free(charges);
}

/* By thousands, warheads 2 to 5 are smoke, illumination, practice and kinetic, and 8 and 9 are
 * chemical and biological. They share their types with high-explosive rounds. */
static bool is_inert(uint16_t warhead)
{
    return (warhead >= 2000 && warhead < 6000) || (warhead >= 8000 && warhead < 10000);
}

static const munition *row_of(const dt_charges *charges, dt_dis_type type)
{
    const munition *longest = NULL;
    for (size_t i = 0; i < charges->count; i++) {
        const munition *row = &charges->munitions[i];
        if ((!longest || row->prefix.length > longest->prefix.length) &&
            dt_dis_prefix_matches(row->prefix, type))
            longest = row;
    }
    return longest;
}

bool dt_charge_of(const dt_charges *charges, const dt_descriptor *descriptor, double *tnt_kg)
{
    *tnt_kg = 0;
    if (descriptor->kind == DT_DESCRIBES_EXPLOSION) {
        /* Its type is that of what blew up, such as a fuel truck. */
        bool told = descriptor->force_kg > 0 && isfinite(descriptor->force_kg);
        *tnt_kg = told ? descriptor->force_kg : 0;
        return told;
    }
    if (descriptor->kind == DT_DESCRIBES_EXPENDABLE || is_inert(descriptor->warhead))
        return true;

    dt_dis_type type = descriptor->type;
    const munition *row = row_of(charges, type);
    if (row)
        *tnt_kg = row->tnt_kg;
    return row || (type.kind == DT_KIND_MUNITION && type.domain == ANTI_PERSONNEL &&
                   type.category == BALLISTIC);
}

const char *dt_munition_name(const dt_charges *charges, dt_dis_type type)
{
    const munition *row = row_of(charges, type);
    return row ? row->name : "";
}

dt_coupling dt_coupling_of(const dt_charges *charges, uint8_t result)
{
    return charges->by_result[result];
}
