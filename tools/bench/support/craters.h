/* A crater as craterDTR writes it, for benchmarks that must choose its size or do without DIS. */
#ifndef BENCH_CRATERS_H
#define BENCH_CRATERS_H

#include <dt/dtdb.h>

/* The update of a crater 5 m across: elevation, loose soil and heat. It lasts until the next call.
 */
const dtdb_update *bench_crater(const dtdb *db, dt_point at);

#endif
