/* The host: the clock, and the portals to the three services. It steps its vehicles, publishes
 * them, and tells them of detonations and remote controls. */
#ifndef SIMHOST_HOST_H
#define SIMHOST_HOST_H

#include "unit.h"

#include <dt/dtr.h>

typedef struct host_settings {
    const char *site;
    int32_t terrain_key, entity_key, fluid_key;
    int exercise; /* that a configuration file expects; or 0 */
    double time_scale;
    bool remote; /* vehicles with nothing else to do obey remote controls */
    bool stay;   /* it does not end when the routes do */
} host_settings;

/* A person at the controls of the first vehicle. */
typedef struct host_console {
    /* Called often, once the vehicle is placed. `note` is what keeps the simulation waiting, or
     * NULL. Returns false to end the run. */
    bool (*attend)(void *context, unit *u, const char *note);
    void *context;
    const dt_observer *observer;
} host_console;

/* Runs until the routes end, or a signal or the console ends it. `console` may be NULL.
 * `*arrived` tells whether every route was driven to its end. A process runs one host. */
dt_status host_run(const host_settings *settings, const mission *m, const host_console *console,
                   bool *arrived, dt_error *error);

#endif
