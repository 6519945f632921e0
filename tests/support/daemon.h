/* A terrainServ started by hand, on keys of its own, for tests of the service itself.
 * Its terrain is flat: 256 m square, with detail posts a metre apart, and the layers of a site. */
#ifndef TESTS_DAEMON_H
#define TESTS_DAEMON_H

#include "support/shell.h"

#include <dt/terrain.h>

enum {
    LAYER_SOIL = 1,
    LAYER_LOOSE = 2,
    LAYER_TEMPERATURE = 3
};

typedef struct test_daemon {
    const char *folder;
    int32_t key; /* its other keys follow within 0x800 */
    pid_t pid;
} test_daemon;

/* Writes FOLDER/tserv.cfg, with these lines added, and FOLDER/dtdb.cfg. */
test_daemon daemon_configure(const char *folder, const char *settings, ...) DT_PRINTF(2, 3);

/* Starts it, with its messages going to FOLDER/log, and does not wait. */
void daemon_start(test_daemon *d);

/* Waits for it to be ready. */
dt_terrain *daemon_log_on(const test_daemon *d, const char *name);

/* Its status, which lasts until the next call. */
const char *daemon_status(dt_terrain *terrain);

/* How many segments and semaphore sets lie under its keys. */
int daemon_ipc_objects(const test_daemon *d);

/* Adds one number to the elevation of a square of posts. */
dt_status add_to_square(dt_terrain *terrain, int x, int y, uint32_t side, float offset_m,
                        dt_write *write);

float elevation_at(const dt_terrain *terrain, double x, double y);
uint64_t digest_of(const dt_terrain *terrain);

#endif
