/* A real entityServ on a key and a port of the test's own, with the test's folder as its site, and
 * a socket that stands for the other simulators. */
#ifndef TESTS_EXERCISE_H
#define TESTS_EXERCISE_H

#include "support/pdus.h"
#include "support/shell.h"
#include "util/os_udp.h"

#include <dt/entity.h>

typedef struct exercise {
    pid_t service;
    int32_t key;
    dt_address address;
    dt_udp mouth, ear; /* the ear opens at exercise_listen */
    dt_udp_inbox *inbox;
    dt_entities *entities; /* the test's own log-on, in the terrain's frame */
} exercise;

/* Writes eserv.cfg with these further lines, and opens the mouth. Nothing is started. */
exercise *exercise_prepare(const char *settings);

/* Starts the service, with its messages in eserv.log, and logs on. */
void exercise_join(exercise *e);

/* Both of the above. */
exercise *exercise_start(const char *settings);

/* Writes dtdb.cfg and tserv.cfg: a plane 400 m square, 100 m high in the west and rising 1 in 10 to
 * the east, with its south-west post at latitude 36, longitude -123. */
void exercise_add_terrain(const exercise *e);

dt_entities *exercise_log_on(void);

void exercise_send(const exercise *e, test_pdu datagram);

void exercise_listen(exercise *e);

/* The next datagram of this PDU type at the ear, within five seconds. */
test_pdu exercise_hear(exercise *e, int type);

/* The next event, within five seconds. */
dt_event next_event(dt_entities *entities);

/* How many entities pass the filter; the last is left in `last`, which may be NULL. */
size_t count_entities(dt_entities *entities, const dt_entity_filter *filter, dt_entity *last);

/* A number in the service's status, as in "heard.malformed" or "off_terrain_places.lat"; within
 * an array, the first element's. */
double exercise_status(const exercise *e, const char *path);

#endif
