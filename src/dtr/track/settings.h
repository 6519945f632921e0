/* trackDTR's configuration file, and the tables that it names. */
#ifndef DT_TRACK_SETTINGS_H
#define DT_TRACK_SETTINGS_H

#include "dtr/traffic/chassis.h"

#define DT_MAX_DATA_SETS 32
#define DT_MAX_SET_TYPES 32
#define DT_MAX_TRACK_POINTS 8

/* One of the report's data sets: a fixed profile, and the vehicles that leave it. */
typedef struct dt_data_set {
    dt_dis_prefix types[DT_MAX_SET_TYPES];
    dt_point points[DT_MAX_TRACK_POINTS]; /* x to the right of the vehicle's middle, y ahead */
    size_t type_count, point_count;
    dt_rut rut;
} dt_data_set;

typedef struct dt_rut_settings {
    bool do_heat;
    bool use_table; /* for the vehicles that no data set names */
    double batch_s, store_share;
    dt_data_set sets[DT_MAX_DATA_SETS];
    size_t set_count;
    dt_chassis_table *vehicles;
    dt_soils *soils;
} dt_rut_settings;

/* With a NULL path it gives the defaults. Free the settings whatever it returns. */
dt_status dt_rut_settings_load(const char *path, const dt_observer *observer,
                               dt_rut_settings *settings, dt_error *error);
void dt_rut_settings_free(dt_rut_settings *settings);

/* The set with the longest prefix that matches; or NULL. */
const dt_data_set *dt_data_set_of(const dt_rut_settings *settings, dt_dis_type type);

#endif
