/* thermalDTR's configuration file, and the files that it names. */
#ifndef DT_THERMAL_SETTINGS_H
#define DT_THERMAL_SETTINGS_H

#include <dt/heat.h>

typedef struct dt_thermal_settings {
    dt_ambient ambient;
    double cycles_hz, visible_k;
    float rates_per_s[DT_SOIL_MAX_NUMBER + 1]; /* of cooling, by the `soil` layer's value */
    int32_t terrain_key;                       /* 0 if none is given */
} dt_thermal_settings;

/* With a NULL path it gives the defaults. */
dt_status dt_thermal_settings_load(const char *path, const dt_observer *observer,
                                   dt_thermal_settings *settings, dt_error *error);

#endif
