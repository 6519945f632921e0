/* What each type of land vehicle stands on, by data/vehicles.txt. */
#ifndef DT_TRAFFIC_CHASSIS_H
#define DT_TRAFFIC_CHASSIS_H

#include <dt/dis.h>
#include <dt/rut.h>

typedef enum dt_gear {
    DT_GEAR_TRACKS,
    DT_GEAR_WHEELS,
    DT_GEAR_FEET
} dt_gear;

/* The table explains each. */
typedef struct dt_chassis {
    dt_gear gear;
    int axles;
    double mass_kg, length_m, width_m, gauge_m, tread_m, contact_m, clear_m, heat_k;
} dt_chassis;

typedef struct dt_chassis_table dt_chassis_table;

/* A path that is NULL or empty stands for the built-in table. */
dt_status dt_chassis_table_load(const char *path, const dt_observer *observer,
                                dt_chassis_table **table, dt_error *error);
void dt_chassis_table_free(dt_chassis_table *table);

/* NULL if no row matches. */
const dt_chassis *dt_chassis_of(const dt_chassis_table *table, dt_dis_type type);

/* The rut under one side of it. */
dt_rut dt_chassis_rut(const dt_chassis *chassis, const dt_soil *soil);

#endif
