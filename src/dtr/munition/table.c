#include <dt/munition.h>

#include "dtr/munition/file.h"
#include "util/bytes.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_MUNITIONS 20000
#define ANTI_PERSONNEL 8 /* a munition's domain */
#define BALLISTIC 2      /* its category */

typedef struct munition {
    dt_dis_prefix prefix;
    double tnt_kg;
    char name[48];
} munition;

struct dt_munitions {
    munition *rows;
    size_t count, capacity;
};

static dt_status take_munition(void *context, const dt_munition *row, dt_error *error)
{
    dt_munitions *munitions = context;
    for (size_t i = 0; i < munitions->count; i++) {
        dt_dis_prefix other = munitions->rows[i].prefix;
        if (other.length == row->prefix.length && dt_dis_prefix_matches(other, row->prefix.type))
            return dt_fail(error, DT_INVALID, "this type has a row already; keep one of them");
    }
    if (munitions->count == MAX_MUNITIONS)
        return dt_fail(error, DT_FULL, "the table may have at most %d rows", MAX_MUNITIONS);
    munition *grown =
        dt_array_grow(munitions->rows, &munitions->capacity, munitions->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    munitions->rows = grown;
    munition *kept = &grown[munitions->count++];
    *kept = (munition){.prefix = row->prefix, .tnt_kg = row->tnt_kg};
    dt_text_copy(kept->name, sizeof kept->name, row->name);
    return DT_OK;
}

dt_status dt_munitions_load(const char *path, const dt_observer *observer, dt_munitions **munitions,
                            dt_error *error)
{
    *munitions = calloc(1, sizeof **munitions);
    if (!*munitions)
        return dt_fail_memory(error);
    dt_status status = dt_munitions_read(path, observer, take_munition, *munitions, error);
    if (status != DT_OK) {
        dt_munitions_free(*munitions);
        *munitions = NULL;
    }
    return status;
}

void dt_munitions_free(dt_munitions *munitions)
{
    if (munitions)
        free(munitions->rows);
    free(munitions);
}

/* By thousands, warheads 2 to 5 are smoke, illumination, practice and kinetic, and 8 and 9 are
 * chemical and biological. They share their types with high-explosive rounds. */
static bool is_inert(uint16_t warhead)
{
    return (warhead >= 2000 && warhead < 6000) || (warhead >= 8000 && warhead < 10000);
}

static const munition *row_of(const dt_munitions *munitions, dt_dis_type type)
{
    const munition *longest = NULL;
    for (size_t i = 0; i < munitions->count; i++) {
        const munition *row = &munitions->rows[i];
        if ((!longest || row->prefix.length > longest->prefix.length) &&
            dt_dis_prefix_matches(row->prefix, type))
            longest = row;
    }
    return longest;
}

bool dt_munitions_charge(const dt_munitions *munitions, const dt_descriptor *descriptor,
                         double *tnt_kg)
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
    const munition *row = row_of(munitions, type);
    if (row)
        *tnt_kg = row->tnt_kg;
    return row || (type.kind == DT_KIND_MUNITION && type.domain == ANTI_PERSONNEL &&
                   type.category == BALLISTIC);
}

const char *dt_munitions_name(const dt_munitions *munitions, dt_dis_type type)
{
    const munition *row = row_of(munitions, type);
    return row ? row->name : "";
}
