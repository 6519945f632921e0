/* soilDTR's configuration file, and the table that it names. */
#ifndef DT_SOIL_SETTINGS_H
#define DT_SOIL_SETTINGS_H

#include <dt/soil.h>

#include <stdbool.h>

typedef struct dt_slump_settings {
    double speed, steps_hz;
    bool in_radians; /* the friction layer */
    dt_soils *soils;
} dt_slump_settings;

/* With a NULL path it gives the defaults. Free `soils` whatever it returns. */
dt_status dt_slump_settings_load(const char *path, const dt_observer *observer,
                                 dt_slump_settings *settings, dt_error *error);

#endif
