/* Reaching a site's services. */
#ifndef DTCTL_SITE_H
#define DTCTL_SITE_H

#include "util/json_reader.h"
#include "util/options.h"

#include <dt/entity.h>
#include <dt/fluid.h>
#include <dt/soil.h>
#include <dt/terrain.h>

/* Whether the folder is a site, and of a format that this release can use. */
dt_status site_check(const char *site, dt_error *error);

/* The same, and it is no copy that still has its original's keys: DT_GONE if it is. */
dt_status site_check_own(const char *site, dt_error *error);

/* Whether it has an fserv.cfg. */
bool site_has_water(const char *site);

/* Stops its supervisor and its programs, and returns once their processes are gone. */
dt_status site_take_down(const char *site, dt_error *error);

/* Each waits a while for a service that the supervisor is starting again. */
dt_status site_terrain(const char *site, dt_terrain **terrain, dt_error *error);
dt_status site_fluid(const char *site, dt_terrain **fluid, dt_error *error);
dt_status site_entities(const char *site, dt_entities **entities, dt_error *error);

/* What a service says of itself. Start from all zero. */
typedef struct report {
    char *text;
    dt_json_document json;
} report;

dt_status report_ask(dt_client *client, report *answer, dt_error *error);
void report_free(report *answer);

/* The built-in classes, with the changes in the site's own table if it has one. */
dt_status site_soils(const char *site, dt_soils **soils, dt_error *error);

/* The point of the operands "X Y" or "X,Y". A wrong call ends the program. */
dt_point point_of_operands(const dt_usage *usage, char **operands, int count);

/* "x 0 to 100, y 0 to 50", for messages. Returns `text`. */
#define RECT_TEXT_BYTES 128
char *format_rect(char text[RECT_TEXT_BYTES], dt_rect rect);

#endif
