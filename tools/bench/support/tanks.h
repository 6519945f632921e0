/* The Entity State PDUs of many tanks, sent as another simulator would send them. */
#ifndef BENCH_TANKS_H
#define BENCH_TANKS_H

#include "util/os_udp.h"

#include <dt/entity.h>

#define BENCH_TANKS 50000

/* Each drives round a bend under algorithm 4, within 400 m of the frame's origin. */
void bench_tanks_make(const dt_frame *terrain);

void bench_tank_send(dt_address to, int number);

/* Sends a PDU of each of the first `count`, no faster than the service hears them. */
void bench_tanks_send(dt_entities *entities, int count);

/* Queries and reads every entity, of which there must be `count`. */
void bench_tanks_read(dt_entities *entities, int count);

#endif
