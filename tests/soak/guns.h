/* Steady shelling. A shell counts as acknowledged once its crater has been read at some site. Until
 * then its PDU is sent again now and then, since all three may have lost it. */
#ifndef SOAK_GUNS_H
#define SOAK_GUNS_H

#include "soak/range.h"

void guns_open(double run_s);

/* Fires what is due by this time of the run, or by its end. */
void guns_fire(double now_s);

/* Looks for the craters that no one has seen yet. Any thread may. */
void guns_spot(const dtdb *ground);

bool guns_are_all_spotted(void);

/* Every site has each crater, and on the targets each has loosened one shell's soil. */
void guns_check(dt_terrain *const services[SITES]);

#endif
