/* A service that keeps a ground: a database in shared memory, replicated.
 * terrainServ and fluidServ are each this and a few lines. */
#ifndef DT_GROUND_H
#define DT_GROUND_H

#include "services/replica/replica.h"
#include "services/skeleton/service.h"

typedef struct dt_ground_kind {
    dt_service_kind service; /* its names and keys, and any settings of its own */
    uint8_t wire_service;    /* tells its PDUs from those of other services */
    const char *state_folder;
    const char *pace_setting; /* what its file calls repair_bytes_per_second */
    double bytes_per_second;  /* and the default */
    bool keeps_history;
    const char *writing_role; /* which a client must hold to write the layers; NULL for none */

    /* Turns the terrain's spec into that of this service's database; NULL keeps it. */
    void (*shape)(void *context, dtdb_spec *spec, dt_replica_options *options);
    void *context;
} dt_ground_kind;

/* Runs it, as dt_service_main does. */
int dt_ground_main(const dt_ground_kind *kind, int argc, char **argv);

#endif
