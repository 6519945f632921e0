/* mines.dat, which is minefieldDTR's configuration file too. */
#ifndef DT_MINEFIELD_SETTINGS_H
#define DT_MINEFIELD_SETTINGS_H

#include "dtr/traffic/chassis.h"

#include <dt/mine.h>

typedef struct dt_minefield_settings {
    dt_mine *mines; /* each under a key that follows from its place */
    size_t count, capacity;
    dt_chassis_table *vehicles;
} dt_minefield_settings;

/* With a NULL path there are no mines. Free the settings whatever it returns. */
dt_status dt_minefield_settings_load(const char *path, const dt_observer *observer,
                                     dt_minefield_settings *settings, dt_error *error);
void dt_minefield_settings_free(dt_minefield_settings *settings);

#endif
