/* A client at each site that writes numbered entries, and keeps its own count of those that were
 * acknowledged. It writes each again under the same request id until it is. */
#ifndef SOAK_CLERKS_H
#define SOAK_CLERKS_H

#include "soak/range.h"

/* Each is a thread. Between entries it looks for the guns' craters. */
void clerks_start(void);

/* Each finishes the entry in hand, and logs off. */
void clerks_stop(void);

/* Every site has each entry exactly once. */
void clerks_check(dt_terrain *const services[SITES]);

#endif
