/* objectDTR's configuration file, and the table that it names. */
#ifndef DT_OBJECT_SETTINGS_H
#define DT_OBJECT_SETTINGS_H

#include "dtr/object/shapes.h"

#define DT_AGAINST_PEOPLE 8 /* an anti-personnel munition's domain */

typedef enum dt_object_output {
    DT_OUTPUT_OFF,
    DT_OUTPUT_OBJECTS,
    DT_OUTPUT_ENTITIES
} dt_object_output;

/* The things that we tell of. */
typedef enum dt_thing_kind {
    DT_THING_MINEFIELD,
    DT_THING_DITCH,
    DT_THING_LANE,
    DT_THING_RUBBLE,
    DT_THING_CRATER,
    DT_THING_BREACH, /* these two are never objects or entities */
    DT_THING_DING,
    DT_THING_KINDS
} dt_thing_kind;

/* The datum IDs of ARL's Set Data PDUs, to which its report gives names and no numbers. */
typedef struct dt_datum_ids {
    int subtract, texture, polygon_number, polygon, ding;
} dt_datum_ids;

typedef struct dt_object_settings {
    int output;
    dt_dis_id speak_as; /* its number is unused. All zero: as the Entity Service */
    int force, max_objects;
    double pdus_per_second, heartbeat_s;
    double ditch_depth_m, lane_depth_m;
    bool mines_on_request, set_data;
    dt_dis_type entity_types[DT_THING_BREACH];
    dt_datum_ids datums;

    bool input, fill_deactivated;
    double same_crater_m, max_length_m, max_width_m, max_depth_m;
    int max_mines;
    dt_dis_type mine;
    dt_shape_table shapes;
} dt_object_settings;

/* With a NULL path it gives the defaults. Free the settings whatever it returns. */
dt_status dt_object_settings_load(const char *path, const dt_observer *observer,
                                  dt_object_settings *settings, dt_error *error);
void dt_object_settings_free(dt_object_settings *settings);

#endif
