/* What `dtctl up` is starting, shared by up.c, which starts it, and up_wait.c, which waits for it.
 */
#ifndef DTCTL_UP_H
#define DTCTL_UP_H

#include "roster.h"
#include "site.h"

#include "util/file.h"

typedef struct choice {
    char name[PROGRAM_NAME_BYTES];
    char path[DT_PATH_BYTES];
    off_t log_size; /* before this start */
    bool is_new;    /* the site did not run it before */
} choice;

typedef struct launch {
    const char *site;
    choice chosen[MAX_PROGRAMS];
    size_t count;
    off_t supervisor_log_size;
    bool overtaken; /* the site that runs now is another `up`'s */
    dt_terrain *terrain, *fluid;
    dt_entities *entities;
    report terrain_report, fluid_report, entity_report;
} launch;

bool launch_is_chosen(const launch *l, const char *name);

/* The size of a program's log now, from which its words at this start will be read. */
off_t launch_log_size(const char *site, const char *name, char path[DT_PATH_BYTES]);

/* If a program fails to start, it shows what that program logged. */
dt_status launch_wait_until_ready(launch *l, dt_error *error);

/* By the services' last answers. */
bool launch_is_ready(const launch *l, const char *name);

#endif
