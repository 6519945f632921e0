/* The process that `dtctl up` leaves behind, to start whatever the roster wants and is not running.
 * SIGHUP has it read the roster again. SIGTERM and SIGINT have it stop the site, and end. */
#ifndef DTCTL_SUPERVISOR_H
#define DTCTL_SUPERVISOR_H

#include <dt/status.h>

/* Returns once it holds its lock. The caller must have no other thread. */
dt_status supervisor_start(const char *site, dt_error *error);

/* What its log says, after a program's name, when that program has ended by itself. */
#define SUPERVISOR_SAW_AN_END ", so it will be started again"

#endif
