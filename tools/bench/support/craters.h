/* A crater as craterDTR writes it, for benchmarks that must choose its size or do without DIS. */
#ifndef BENCH_CRATERS_H
#define BENCH_CRATERS_H

#include <dt/terrain.h>

/* The update of a crater 5 m across: elevation, loose soil and heat. It lasts until the next call.
 */
const dtdb_update *bench_crater(const dtdb *db, dt_point at);

/* Writes one at a random place in the area, under an event key, and returns the place. */
dt_point bench_dig(dt_terrain *terrain, dt_rect area, uint64_t *random);

#endif
