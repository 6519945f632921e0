/* What dtvis was told: its options, and the report's vis.cfg. It never changes after the start. */
#ifndef DTVIS_SETTINGS_H
#define DTVIS_SETTINGS_H

#include "util/file.h"

#include <dt/dis.h>
#include <dt/dtdb.h>
#include <dt/munition.h>
#include <dt/vehicle.h>

#define TITLE_BYTES 64
#define MAX_VEHICLES 16

/* How to draw a layer. */
typedef struct attribute_style {
    dtdb_layer_id layer;
    double ends[2][4]; /* the lower and the higher: a value, and its red, green and blue */
    char title[TITLE_BYTES];
} attribute_style;

typedef struct type_style {
    dt_dis_prefix prefix;
    char symbol[TITLE_BYTES], name[TITLE_BYTES];
} type_style;

typedef struct settings {
    const char *site; /* or NULL, to go by the keys */
    int32_t terrain_key, fluid_key, entity_key;
    const char *page_folder;
    bool read_only;
    double first_seconds; /* the moment at which a page opens, since 1970; or NAN */

    char site_name[TITLE_BYTES]; /* its folder's own */
    double frame_hz;
    double eye[3], rotation_deg[3];
    bool has_eye;
    dt_rect area; /* may be empty */
    attribute_style *attributes;
    size_t attribute_count, attribute_capacity;
    type_style *types;
    size_t type_count, type_capacity;
    dt_soils *soils;
    dt_munitions *munitions;
    dt_vehicle_spec *vehicles[MAX_VEHICLES]; /* whose mobility can be shown */
    size_t vehicle_count;
} settings;

/* Fills in all but the options. With no `path`, it reads the site's vis.cfg if there is one.
 * Free the settings whatever this returns. */
dt_status settings_load(settings *s, const char *path, const dt_observer *observer,
                        dt_error *error);
void settings_free(settings *s);

/* A `parse` for --vehicle: a built-in one's name, or a file. Its context is the settings. */
dt_status settings_add_vehicle(void *context, char *name, dt_error *error);

/* Each returns NULL if vis.cfg has none. */
const attribute_style *settings_attribute(const settings *s, dtdb_layer_id layer);
const type_style *settings_type(const settings *s, dt_dis_type type);

#endif
