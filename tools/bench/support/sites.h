/* Real sites for benchmarks. */
#ifndef BENCH_SITES_H
#define BENCH_SITES_H

#include <dt/terrain.h>

#include <sys/types.h>

/* A loopback UDP port that was free a moment ago, and the one after it too. */
int bench_free_port(void);

/* Starts a site's services with no DTR, to be stopped at the exit, and logs on. */
dt_terrain *bench_site_up(const char *folder);

/* A number in the service's status, such as ("replication", "bytes_sent") or (NULL, "pid"). */
double bench_status_number(dt_terrain *terrain, const char *part, const char *name);

#define BENCH_MAX_PIDS 32

/* Lists the site's processes, its supervisor among them, and returns how many there are. */
size_t bench_site_pids(const char *folder, pid_t pids[BENCH_MAX_PIDS]);

#endif
