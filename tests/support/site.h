/* Real sites for tests, each on a DIS port of its own. They are taken down after the test. */
#ifndef TESTS_SITE_H
#define TESTS_SITE_H

#include "support/shell.h"

#include "util/json_reader.h"

#include <dt/entity.h>
#include <dt/fluid.h>
#include <dt/terrain.h>

/* Runs `dtctl init DIR OPTIONS`, and returns the site's DIS port, on 127.255.255.255. To put
 * several sites in one exercise, give "--dis 127.255.255.255:PORT" among the later ones' options.
 */
int site_init(const char *dir, const char *options, ...) DT_PRINTF(2, 3);

/* The same, and then `dtctl up DIR --dtr crater`: only edits and craters move its ground. */
int site_up(const char *dir, const char *options, ...) DT_PRINTF(2, 3);

/* Each waits for a service that is starting. */
dt_terrain *site_terrain(const char *dir);
dt_terrain *site_fluid(const char *dir);
dt_entities *site_entities(const char *dir);

/* What `dtctl query` prints. */
double site_query(const char *dir, const char *layer, double x, double y);

/* A value in `dtctl status --json`, by a path such as "entities/heard/datagrams"; or NULL. In an
 * array, a step is an index or the element's "name". It lasts until the next call. */
const dt_json *site_status(const char *dir, const char *path, ...) DT_PRINTF(2, 3);

/* Of "supervisor", "terrainServ", "craterDTR" and so on; 0 if it is not running. */
pid_t site_pid(const char *dir, const char *program);

/* A counter that a client keeps at the Terrain Service; 0 if there is none. */
double site_counter(const char *dir, const char *client, const char *counter);

/* How many of the objects in `ipcs` lie under the keys of the site's services. */
int site_ipc_objects(const char *dir);

/* A Detonation PDU, as another simulator would send it. It is meant for a flat site that was given
 * no origin, and so lies at latitude 0, longitude 0. All zero but the place is a 155 mm M107's
 * ground impact, in DIS 6 and exercise 1. */
typedef struct shot {
    double x, y, z;
    uint16_t event;
    dt_dis_type munition;
    uint8_t result, exercise;
    float explosion_kg; /* above 0: DIS 7's explosion descriptor */
    bool in_degrees;    /* x, y and z go into the geocentric fields as they are */
} shot;

void site_shoot(int port, shot fired);
void site_send(int port, const void *bytes, size_t size);

#endif
