/* One viewer's log-ons to the three services, any of which may come and go. */
#ifndef DTVIS_LOGONS_H
#define DTVIS_LOGONS_H

#include "settings.h"

#include <dt/entity.h>
#include <dt/fluid.h>

typedef enum service {
    TERRAIN,
    FLUID,
    ENTITY,
    SERVICES
} service;

/* Start from all zero. Each is NULL while its service is away. */
typedef struct logons {
    dt_terrain *terrain, *fluid;
    dt_entities *entities; /* in the frame of `terrain`, and so never without it */
    int64_t retry_ns;
} logons;

/* Whether the Terrain Service could be reached just now. */
dt_status logons_try(const settings *chosen, dt_error *error);

/* NULL while that service is away. */
dt_client *logons_client(const logons *l, service which);

/* The same as a failure, with words for the user. */
dt_status logons_need(const logons *l, service which, dt_error *error);

/* When logons_renew next has something to try. */
int64_t logons_due_ns(const logons *l);

/* Logs on, and subscribes, to those that are away. Returns whether any has come. */
bool logons_renew(logons *l, const settings *chosen);

void logons_drop_entities(logons *l);
void logons_drop_ground(logons *l, dt_terrain **terrain_or_fluid);

#endif
