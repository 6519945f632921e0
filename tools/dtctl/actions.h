/* For commands of the form `dtctl NOUN DIR ACTION`, whose actions share one table of options. */
#ifndef DTCTL_ACTIONS_H
#define DTCTL_ACTIONS_H

#include "util/options.h"

typedef struct action {
    const char *name;
    dt_status (*run)(void *order, dt_error *error);
    unsigned needs, takes; /* options, a bit for each place in their table */
} action;

/* Of a table that ends with {0}. Every option has its `given`. A wrong call ends the program. */
const action *action_named(const dt_usage *usage, const action *actions, const char *name);

#endif
