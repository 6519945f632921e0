/* Which programs a site should run, and which it does. Both are kept in its run/ folder:
 *
 *   run/NAME       a symbolic link to the program, while the site should run it
 *   run/NAME.lock  locked by that process for as long as it lives
 *
 * The kernel says who holds a lock, so no process id is ever stored, and none can go stale. Locks
 * stay with a folder that is moved, and do not go with a copy. */
#ifndef DTCTL_ROSTER_H
#define DTCTL_ROSTER_H

#include "util/file.h"

#include <sys/types.h>

#define SUPERVISOR "supervisor" /* has a lock and a log, as the programs do */
#define MAX_PROGRAMS 64
#define PROGRAM_NAME_BYTES 64

typedef struct roster_entry {
    char name[PROGRAM_NAME_BYTES];
    bool wanted;
    pid_t pid; /* 0 if it is not running */
} roster_entry;

typedef struct roster {
    roster_entry entries[MAX_PROGRAMS];
    size_t count;
} roster;

/* Those that are wanted or running, but for the supervisor: services first, and then by name. */
roster roster_read(const char *site);

/* Whether a program may go by that name. */
dt_status roster_check_name(const char *name, dt_error *error);

/* Gives the program that is wanted under that name, or returns false. */
bool roster_wanted(const char *site, const char *name, char path[DT_PATH_BYTES]);

/* Wants the program no more, and ends it. */
dt_status roster_dismiss(const char *site, const char *name, dt_error *error);

/* With a NULL path, the program is wanted no more. */
dt_status roster_want(const char *site, const char *name, const char *path, dt_error *error);

/* Takes the lock for the rest of this process's life, across exec too. Returns DT_CONFLICT if
 * another process has it. */
dt_status roster_enlist(const char *site, const char *name, dt_error *error);

/* Waits for any other `up` or `down` of the site, and keeps them out until the turn ends. */
dt_status roster_take_turn(const char *site, dt_error *error);
void roster_end_turn(const char *site);

/* The process that holds the lock, or 0. Never ask about a lock that you hold: that drops it. */
pid_t roster_pid(const char *site, const char *name);

/* Ends one process, by force if asking does not. */
dt_status roster_stop(const char *site, const char *name, dt_error *error);

/* Ends the DTRs and then the services, and removes the IPC objects of any that did not. */
dt_status roster_stop_all(const char *site, dt_error *error);

#endif
