#include "dtr/soil/settings.h"

#include "dtr/common/checklist.h"
#include "util/config.h"

dt_status dt_slump_settings_load(const char *path, const dt_observer *observer,
                                 dt_slump_settings *settings, dt_error *error)
{
    static const char *const units[] = {"degrees", "radians", NULL};
    *settings = (dt_slump_settings){.speed = 1, .steps_hz = 10};
    char table[DT_PATH_BYTES] = "";
    int unit = 0;
    const dt_field fields[] = {
        {"speed", .real = &settings->speed, .min = 0.01, .max = 1000},
        {"Hz", .real = &settings->steps_hz, .min = 0.1, .max = 200},
        {"soils", .path = table},
        {"friction_unit", .integer = &unit, .choices = units},
        {0},
    };
    dt_config config = {path, "SOIL_CONFIG_FILE", fields, .observer = observer};
    dt_checklist list = {observer, error};
    if (path)
        dt_checklist_note(&list, dt_config_read(&config, &list.fault));
    dt_checklist_note(&list, dt_soils_load(table, observer, &settings->soils, &list.fault));
    settings->in_radians = unit == 1;
    return list.status;
}
