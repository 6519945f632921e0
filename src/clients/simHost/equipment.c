#include "equipment.h"

#include "rig.h"
#include "util/bytes.h"
#include "util/text.h"

static const equipment_kind *const kinds[] = {
    &dozer_blade,
    &breacher_plough,
    &launcher_equipment,
    NULL,
};

dt_status equipment_find(const char *name, const equipment_kind **kind, dt_error *error)
{
    char names[256] = "none";
    for (size_t i = 0; kinds[i]; i++) {
        *kind = kinds[i];
        if (dt_name_equal(name, kinds[i]->name))
            return DT_OK;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, ", %s", kinds[i]->name);
    }
    *kind = NULL;
    return dt_fail(error, DT_NOT_FOUND, "there is no equipment \"%s\"; choose from %s", name,
                   names);
}
