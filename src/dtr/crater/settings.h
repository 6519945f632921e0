/* craterDTR's configuration file, and the tables that it names. */
#ifndef DT_CRATER_SETTINGS_H
#define DT_CRATER_SETTINGS_H

#include "dtr/munition/couplings.h"

#include <dt/crater.h>
#include <dt/munition.h>
#include <dt/soil.h>

typedef struct dt_crater_settings {
    bool debug, do_heat;
    double default_tnt_kg;
    dt_crater_profile profile;
    dt_crater fixed; /* the one crater of DT_CRATER_REPORT */
    dt_munitions *munitions;
    dt_couplings couplings;
    dt_soils *soils;
} dt_crater_settings;

/* With a NULL path it gives the defaults. Free the settings whatever it returns. */
dt_status dt_crater_settings_load(const char *path, const dt_observer *observer,
                                  dt_crater_settings *settings, dt_error *error);
void dt_crater_settings_free(dt_crater_settings *settings);

#endif
