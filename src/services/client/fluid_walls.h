/* Walls as a part of the water's bed. */
#ifndef DT_CLIENT_FLUID_WALLS_H
#define DT_CLIENT_FLUID_WALLS_H

#include <dt/dtdb.h>

/* Raises each of the water's `cells` that a wall stands in, to where water would pass it. */
dt_status dt_fluid_raise_walls(const dtdb *water, const dtdb *ground, dtdb_window cells,
                               float *bed_m, dt_error *error);

#endif
