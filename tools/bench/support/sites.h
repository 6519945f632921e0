/* Real sites for benchmarks. */
#ifndef BENCH_SITES_H
#define BENCH_SITES_H

#include "util/error.h"

#include <dt/terrain.h>

#include <sys/types.h>

/* A loopback UDP port that was free a moment ago, and the one after it too. */
int bench_free_port(void);

/* `dtctl init` with these options, on a DIS port of its own, which it returns. */
int bench_site_init(const char *folder, const char *options, ...) DT_PRINTF(2, 3);

/* Makes two sites that are linked. The second is like the first. Returns the first's DIS port. */
int bench_pair_init(const char *first, const char *second, const char *options);

#define BENCH_MAX_PIDS 32

typedef struct bench_site {
    const char *folder;
    pid_t pids[BENCH_MAX_PIDS]; /* of its processes, the supervisor among them */
    size_t pid_count;
} bench_site;

/* Starts a site, to be stopped at the exit. `dtrs` is as for `dtctl up --dtr`, or NULL for all. */
bench_site bench_site_up(const char *folder, const char *dtrs);
void bench_site_down(const bench_site *site);

/* Sums over its processes. `file` and `label` are as for bench_megabytes. */
double bench_site_cpu_seconds(const bench_site *site);
double bench_site_megabytes(const bench_site *site, const char *file, const char *label);

dt_logon bench_logon(const char *folder);
dt_terrain *bench_log_on(const char *folder);

/* Starts a site with no DTR, and logs on. */
dt_terrain *bench_terrain_up(const char *folder);

pid_t bench_service_pid(dt_terrain *terrain);

/* Sleeps until there are hey-yous, and reads them all. */
void bench_await_news(dt_terrain *terrain);

uint64_t bench_digest(const dtdb *ground);

/* A number in `dtctl status --json`, or in one service's status, by a path such as
 * "processes/terrainServ/pid". An array's element goes by its name. What is absent is 0. */
double bench_site_status(const char *folder, const char *path);
double bench_status(dt_client *client, const char *path);

#endif
