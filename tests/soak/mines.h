/* A minefield in the convoys' way. */
#ifndef SOAK_MINES_H
#define SOAK_MINES_H

#include "soak/range.h"

void mines_lay(dt_terrain *terrain);

/* A mine that has gone has left one crater, and one that is live has left none. */
void mines_check(const dtdb *ground);

#endif
