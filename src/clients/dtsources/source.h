/* What the commands of dtsources share: the log-ons, the common options, and the pace. */
#ifndef DTSOURCES_SOURCE_H
#define DTSOURCES_SOURCE_H

#include "util/key_options.h"
#include "util/options.h"

#include <dt/entity.h>
#include <dt/terrain.h>

typedef struct source {
    const char *site;
    int32_t entity_key, terrain_key;
    dt_entities *entities;
    dt_terrain *terrain; /* NULL if that service is not running */
    dt_error error;
} source;

/* The entries that open each command's table of options. */
#define SOURCE_OPTIONS(s)                                                                          \
    {"site", .argument = "DIR", .text = &(s)->site, .help = "the site whose services to use"},     \
        DT_ENTITY_KEY_OPTION(&(s)->entity_key), DT_TERRAIN_KEY_OPTION(&(s)->terrain_key)

/* X,Y or X,Y,Z on the terrain. */
typedef struct place {
    dt_vector at;
    bool given, has_z;
} place;

/* A dt_field's `parse` for a place. */
dt_status parse_place(void *context, char *text, dt_error *error);

/* Logs on to the entity service alone. */
dt_status source_log_on(source *s);

/* Logs on to both, and takes the terrain's frame. `where` becomes the terrain's centre unless it
 * was given. */
dt_status source_open(source *s, place *where);

/* Logs off, reports a failure, and returns the exit status. */
int source_close(source *s, dt_status status);

/* 0 outside the terrain, or without its service. */
double source_ground(const source *s, double x, double y);

/* Returns false if SIGINT or SIGTERM came first. */
bool source_sleep_until(int64_t deadline_ns);

int circle_main(int argc, char **argv);
int detonate_main(int argc, char **argv);
int fire_main(int argc, char **argv);
int replay_main(int argc, char **argv);

#endif
