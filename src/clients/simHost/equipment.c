#include "equipment.h"

#include "rig.h"
#include "util/bytes.h"
#include "util/text.h"

#include <assert.h>

static const equipment_kind *const kinds[] = {&dozer_blade, &breacher_plough, &launcher_equipment};

dt_status equipment_find(const char *name, const equipment_kind **kind, dt_error *error)
{
    char known[256] = "";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    for (size_t i = 0; i < DT_COUNT(kinds); i++) {
        *kind = kinds[i];
        if (dt_name_equal(name, kinds[i]->name))
            return DT_OK;
        dt_put_format(&list, ", %s", kinds[i]->name);
    }
    return dt_fail(error, DT_NOT_FOUND, "there is no equipment \"%s\"; choose from none%s", name,
                   known);
}

void equipment_add_part(equipment_report *report, uint16_t parent, uint32_t parameter, double value)
{
    assert(report->part_count < EQUIPMENT_MAX_PARTS);
    dt_part *part = &report->parts[report->part_count++];
    *part = (dt_part){.changes = (uint8_t)(part->changes + (part->value != (float)value)),
                      .parent = parent,
                      .parameter = parameter,
                      .value = (float)value};
}
