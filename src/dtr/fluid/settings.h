/* fluid.cfg and fluidModel.cfg, and the files that they name. docs/settings.md describes them. */
#ifndef DT_FLUID_SETTINGS_H
#define DT_FLUID_SETTINGS_H

#include "dtr/munition/couplings.h"
#include "util/bytes.h"

#include <dt/fluid.h>
#include <dt/munition.h>
#include <dt/raster.h>
#include <dt/soil.h>
#include <dt/water.h>

/* A source of the configuration. Its id is a hash of its line, so linked sites agree on it. */
typedef struct dt_fluid_fixture {
    dt_fluid_source source;
    bool in_cells; /* the report's fluid_source: its place counts posts of the model's grid */
} dt_fluid_fixture;

typedef struct dt_fluid_settings {
    dt_water_options options; /* but for the grid and the ground */
    dt_rect extent;           /* of fluidModel.cfg; empty for the whole terrain */
    dt_point spacing_m;       /* likewise; 0 for the service's */
    double period_s, cpu_share, visible_m;
    int cycles_per_update;
    double manning_n; /* negative: by soil */
    bool infiltration, wakes;
    double hull_m[3]; /* length, beam, draught */

    dt_buffer fixtures;
    dtdb_raster depths; /* of depth_file; no posts if there is none */
    uint64_t depths_id;
    dt_soils *soils;
    double default_tnt_kg;
    dt_munitions *munitions;
    dt_couplings couplings;
} dt_fluid_settings;

/* With a NULL path, the defaults. Free the settings whatever this returns. */
dt_status dt_fluid_settings_load(const char *path, const dt_observer *observer,
                                 dt_fluid_settings *settings, dt_error *error);
void dt_fluid_settings_free(dt_fluid_settings *settings);

#endif
