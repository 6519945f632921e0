/* What simHost is asked to run: which vehicles, where they start, and what each is to do. */
#ifndef SIMHOST_MISSION_H
#define SIMHOST_MISSION_H

#include "equipment.h"
#include "models.h"
#include "util/field.h"

#define MAX_VEHICLES 1000
#define SIGNAL_BYTES 32
#define DEEPEST_M 10
#define LAST_ENTITY_NUMBER 65532

typedef enum action_kind {
    GO_TO,
    BACK_TO,
    TRY_TO, /* being stuck on the way is no failure */
    FACE,
    SET_SPEED,
    SET_BLADE,
    STOW_BLADE,
    WAIT,
    GIVE_ORDER,
    SIGNAL,
    AWAIT
} action_kind;

typedef struct action {
    action_kind kind;
    unsigned line; /* of the script; 0 in a route */
    dt_point place;
    double amount; /* degrees, m/s, metres or seconds */
    dt_order order;
    char signal[SIGNAL_BYTES];
} action;

static inline bool action_is_leg(const action *a)
{
    return a->kind == GO_TO || a->kind == BACK_TO || a->kind == TRY_TO;
}

typedef struct plan {
    dt_vehicle_spec *spec;
    const vehicle_model *model;
    const equipment_kind *equipment; /* or NULL */
    char *equipment_path;            /* that the spec points to, in place of its own; or NULL */
    dt_entity entity; /* all but its motion and parts. An id of 0:0:N is the site's */
    unsigned line;    /* of the script, where it begins */

    bool has_start, has_heading;
    dt_point start;
    double heading_deg;
    action *actions;
    size_t count, capacity;
} plan;

typedef struct mission {
    const char *script; /* its path, or NULL */
    plan *plans;
    size_t count, capacity;
} mission;

/* Adds a vehicle, by its name or its file. The functions below work on the last that was added. */
dt_status mission_add_vehicle(mission *m, const char *name, dt_error *error);

/* One line of a script, such as "to" and "10,20". `value` may be "". */
dt_status mission_command(mission *m, const char *name, char *value, unsigned line,
                          dt_error *error);

/* The words of --route: "X,Y", or a command as NAME or NAME=VALUE. The first place is the start,
 * unless there is one. */
dt_status mission_read_route(mission *m, const char *route, dt_error *error);

dt_status mission_read_script(mission *m, const char *path, dt_error *error);

/* Whether every awaited signal is given by someone. */
dt_status mission_check_signals(const mission *m, dt_error *error);

/* Whether every place lies on the terrain. */
dt_status mission_check_places(const mission *m, const dt_vehicle_world *world, dt_error *error);

void mission_free(mission *m);

#endif
