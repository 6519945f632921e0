/* The programs that each site runs, and their processes. */
#ifndef SOAK_PROGRAMS_H
#define SOAK_PROGRAMS_H

#include <stddef.h>
#include <sys/types.h>

#define MOST_PROGRAMS 32
#define SERVICES 3

/* The supervisor, the services, and then the DTRs. */
extern const char *program_names[MOST_PROGRAMS];
extern size_t program_count;

/* Lists those of a site that is running. */
void programs_list(const char *site);

/* 0 if it is not running. It asks no service, so a paused one does not hold it up. */
pid_t program_pid(const char *site, size_t program);

#endif
