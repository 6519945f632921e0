#include <dt/munition.h>

#include "dtr/common/types.h"
#include "dtr/munition/file.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

#define NAME_BYTES 48
#define ANTI_PERSONNEL 8 /* a munition's domain */
#define BALLISTIC 2      /* its category */

typedef struct row {
    dt_type_pattern types;
    dt_munition munition;
    char name[NAME_BYTES];
} row;

struct dt_munitions {
    dt_type_table by_type;
};

static dt_status take_munition(void *context, const dt_munition *munition, dt_error *error)
{
    dt_munitions *munitions = context;
    row added = {{munition->prefix}, *munition};
    dt_text_copy(added.name, sizeof added.name, munition->name);
    return dt_type_table_add(&munitions->by_type, &added, error);
}

/* NULL past the last. */
static row *row_at(const dt_munitions *munitions, size_t index)
{
    const dt_buffer *rows = &munitions->by_type.rows;
    return index < rows->size / sizeof(row) ? (row *)(void *)rows->data + index : NULL;
}

dt_status dt_munitions_load(const char *path, const dt_observer *observer, dt_munitions **munitions,
                            dt_error *error)
{
    *munitions = calloc(1, sizeof **munitions);
    if (!*munitions)
        return dt_fail_memory(error);
    (*munitions)->by_type.row_bytes = sizeof(row);
    dt_status status = dt_munitions_read(path, observer, take_munition, *munitions, error);
    if (status != DT_OK) {
        dt_munitions_free(*munitions);
        *munitions = NULL;
        return status;
    }
    row *each; /* the rows have stopped moving, so each can point to its name */
    for (size_t i = 0; (each = row_at(*munitions, i)); i++)
        each->munition.name = each->name;
    return DT_OK;
}

void dt_munitions_free(dt_munitions *munitions)
{
    if (munitions)
        dt_buffer_free(&munitions->by_type.rows);
    free(munitions);
}

/* By thousands, warheads 2 to 5 are smoke, illumination, practice and kinetic, and 8 and 9 are
 * chemical and biological. They share their types with high-explosive rounds. */
static bool is_inert(uint16_t warhead)
{
    return (warhead >= 2000 && warhead < 6000) || (warhead >= 8000 && warhead < 10000);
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
    const row *found = dt_type_table_find(&munitions->by_type, type);
    if (found)
        *tnt_kg = found->munition.tnt_kg;
    return found || (type.kind == DT_KIND_MUNITION && type.domain == ANTI_PERSONNEL &&
                     type.category == BALLISTIC);
}

const char *dt_munitions_name(const dt_munitions *munitions, dt_dis_type type)
{
    const row *found = dt_type_table_find(&munitions->by_type, type);
    return found ? found->name : "";
}

const dt_munition *dt_munitions_get(const dt_munitions *munitions, size_t index)
{
    const row *found = row_at(munitions, index);
    return found ? &found->munition : NULL;
}
