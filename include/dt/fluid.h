/* The Fluid Service's client interface.
 *
 * Water is a ground of its own, over the terrain's extent, on a grid of fluid_spacing. So a log-on
 * gives a dt_terrain, and every call of terrain.h works on it: direct reads, the query channel,
 * hey-yous, records and roles. Only the holder of DT_FLUID_ROLE may write its layers. */
#ifndef DT_FLUID_H
#define DT_FLUID_H

#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_FLUID_KEY 0x6000
#define DT_FLUID_ROLE "fluid"

/* The layers. Each post is the centre of a cell, and reads 0 where it is dry. */
enum {
    DT_WATER_DEPTH = 0, /* m */
    DT_WATER_U = 1,     /* m/s, east */
    DT_WATER_V = 2      /* m/s, north */
};

/* Log off with dt_terrain_log_off. */
dt_status dt_fluid_log_on(const dt_logon *logon, dt_terrain **fluid, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
