/* The training range: three linked sites, and the map that they share. */
#ifndef SOAK_RANGE_H
#define SOAK_RANGE_H

#include "support/site.h"

#define SITES 3
#define LOSS 0.1 /* of every datagram between two sites, and of every PDU to one */

/* The map, in metres. It is level but for the valley. */
#define PLAIN ((dt_rect){0, 0, 1000, 1000})         /* vehicles drive here */
#define MINEFIELD ((dt_rect){0, 0, 1000, 500})      /* the plain's southern half */
#define IMPACT_AREA ((dt_rect){900, 20, 1380, 620}) /* from the plain to beyond the valley */
#define VALLEY ((dt_rect){1100, 100, 1300, 300})    /* a bowl, which floods */
#define VILLAGE ((dt_rect){1100, 400, 1300, 600})   /* walls */
#define TARGETS ((dt_rect){1100, 700, 1260, 860})   /* rock, which only a shell loosens */
#define LEDGER_PAGES                                                                               \
    ((dt_rect){1100, 900, 1260, 920}) /* rock too, which the clerks alone change                   \
                                       */

#define HISTORY_BYTES (32 << 20) /* both small, so that a run passes them many times */
#define HISTORY_ENTRIES 20000

extern const char *const site_names[SITES];

/* Makes the sites and their lossy links, and starts every program. Each has a DIS port of its own.
 */
void range_open(int dis_ports[SITES]);

/* Logs on to a service of each site, once all of their programs run. */
void range_log_on(dt_terrain *(*log_on)(const char *dir), dt_terrain *services[SITES]);
void range_log_off(dt_terrain *services[SITES]);

/* Waits until the sites have had one digest of the layer for a while, and gives that. It is a fault
 * if they have not by the deadline. */
uint64_t range_await_agreement(dt_terrain *const services[SITES], dtdb_layer_id layer,
                               int64_t deadline_ns);

#endif
