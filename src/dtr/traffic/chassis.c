#include "dtr/traffic/chassis.h"

#include "dtr/common/types.h"
#include "util/columns.h"

#include <math.h>
#include <stdlib.h>

#define KN_PER_KG 9.80665e-3
#define BERM_PER_TREAD 0.6 /* in width; for appearance */

typedef struct row {
    dt_type_pattern types;
    dt_chassis chassis;
} row;

struct dt_chassis_table {
    dt_type_table by_type;
};

typedef struct reading {
    dt_chassis_table *table;
    row row;
    int gear;
    const char *name;
} reading;

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    r->row.chassis.gear = (dt_gear)r->gear;
    if (r->gear == DT_GEAR_WHEELS && r->row.chassis.axles == 0)
        return dt_fail(error, DT_INVALID, "axles: a vehicle on wheels needs at least 1");
    return dt_type_table_add(&r->table->by_type, &r->row, error);
}

dt_status dt_chassis_table_load(const char *path, const dt_observer *observer,
                                dt_chassis_table **table, dt_error *error)
{
    static const char *const gears[] = {"tracks", "wheels", "feet", NULL};
    *table = NULL;
    reading r = {.table = calloc(1, sizeof *r.table)};
    if (!r.table)
        return dt_fail_memory(error);
    r.table->by_type.row_bytes = sizeof(row);
    dt_chassis *c = &r.row.chassis;
    const dt_field fields[] = {
        {"type", .parse = dt_type_pattern_parse, .context = &r.row.types, .required = true},
        {"gear", .integer = &r.gear, .choices = gears, .required = true},
        {"mass_kg", .real = &c->mass_kg, .min = 1, .max = 1e7, .required = true},
        {"length_m", .real = &c->length_m, .min = 0.1, .max = 100, .required = true},
        {"width_m", .real = &c->width_m, .min = 0.1, .max = 50, .required = true},
        {"gauge_m", .real = &c->gauge_m, .max = 50, .required = true},
        {"tread_m", .real = &c->tread_m, .min = 0.01, .max = 5, .required = true},
        {"contact_m", .real = &c->contact_m, .min = 0.1, .max = 100, .required = true},
        {"axles", .integer = &c->axles, .max = 32, .required = true},
        {"clear_m", .real = &c->clear_m, .max = 5, .required = true},
        {"heat_k", .real = &c->heat_k, .max = 1000},
        {"name", .text = &r.name},
        {0},
    };
    dt_status status =
        dt_columns_read(&(dt_columns){path, "vehicles.txt", fields, take_row, &r, observer}, error);
    if (status == DT_OK)
        *table = r.table;
    else
        dt_chassis_table_free(r.table);
    return status;
}

void dt_chassis_table_free(dt_chassis_table *table)
{
    if (table)
        dt_buffer_free(&table->by_type.rows);
    free(table);
}

const dt_chassis *dt_chassis_of(const dt_chassis_table *table, dt_dis_type type)
{
    const row *found = dt_type_table_find(&table->by_type, type);
    return found ? &found->chassis : NULL;
}

/* A track is a plate under the mean ground pressure. Each wheel of a side is one more pass. */
static double sinkage_of(const dt_chassis *c, const dt_soil *soil)
{
    double side_kn = c->mass_kg * KN_PER_KG / 2;
    switch (c->gear) {
    case DT_GEAR_TRACKS:
        return dt_plate_sinkage_m(soil, c->tread_m, side_kn / (c->tread_m * c->contact_m));
    case DT_GEAR_WHEELS:
        return dt_wheel_sinkage_m(soil, c->tread_m, c->contact_m, side_kn / c->axles) *
               pow(c->axles, 1 / soil->passes);
    default:
        return 0;
    }
}

dt_rut dt_chassis_rut(const dt_chassis *chassis, const dt_soil *soil)
{
    return (dt_rut){.width_m = chassis->tread_m,
                    .berm_width_m = BERM_PER_TREAD * chassis->tread_m,
                    .depth_m = fmin(sinkage_of(chassis, soil), chassis->clear_m),
                    .deepest_m = chassis->clear_m,
                    .packs = soil->packs,
                    .passes = soil->passes};
}
