/* The handlers of a service that keeps a ground: a database in shared memory, replicated.
 * terrainServ is this and a name. */
#ifndef DT_GROUND_H
#define DT_GROUND_H

#include "services/skeleton/service.h"

/* Fills in the handlers and settings of `kind`, and runs it as dt_service_main does.
 * `wire_service` tells its PDUs from those of other services. */
int dt_ground_main(dt_service_kind kind, uint8_t wire_service, int argc, char **argv);

#endif
