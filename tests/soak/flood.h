/* A spring in the valley, which runs for most of the exercise. */
#ifndef SOAK_FLOOD_H
#define SOAK_FLOOD_H

#include "soak/range.h"

void flood_start(double run_s);

/* Whether the spring has run its time. The water is late if it has slowed. */
bool flood_is_over(dt_terrain *const fluids[SITES]);

/* Every site has the water that the spring should have given. */
void flood_check(dt_terrain *const fluids[SITES]);

#endif
