#include "models.h"

#include "util/bytes.h"
#include "util/text.h"

static const vehicle_model tracked_model = {"tracked", dt_vehicle_place, dt_vehicle_step};

static const vehicle_model *const models[] = {&tracked_model, &simple_model};

dt_status model_find(const char *name, const vehicle_model **model, dt_error *error)
{
    char known[256] = "";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    for (size_t i = 0; i < DT_COUNT(models); i++) {
        *model = models[i];
        if (dt_name_equal(name, models[i]->name))
            return DT_OK;
        dt_put_format(&list, "%s%s", i ? ", " : "", models[i]->name);
    }
    return dt_fail(error, DT_NOT_FOUND, "there is no model \"%s\"; choose from %s", name, known);
}
