/* libdtmodel: the temperature of the ground's surface. It is the ambient, which may follow the day,
 * plus the excess that the `temperature` layer holds. docs/models/heat.md gives the equations. */
#ifndef DT_HEAT_H
#define DT_HEAT_H

#include <dt/dtdb.h>
#include <dt/soil.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The soil ---- */

/* The time in which an excess falls to 1 / e, if it lies in the top `depth_m` of the soil. */
double dt_heat_time_constant_s(const dt_soil *soil, double depth_m);

/* Force-restore: the surface's temperature once `flux_w_m2` has gone into it for that long, over
 * ground that stays at `deep_c`. */
double dt_heat_restore_c(const dt_soil *soil, double surface_c, double deep_c, double flux_w_m2,
                         double seconds);

/* ---- The ambient ---- */

#define DT_AMBIENT_KIND 20 /* of record; there is one, under the key 0 */

typedef struct dt_ambient {
    double mean_c;   /* over a day */
    double sun_w_m2; /* absorbed at noon; with 0 the ambient is constant */
    double hour;     /* by the sun, from 0 to 24 */
    uint64_t reserved[4];
} dt_ambient;

/* What thermalDTR has told every site; or, if nothing, a constant 15 degrees. */
dt_ambient dt_ambient_get(const dtdb *ground);

/* The surface of that soil, where nothing has warmed it. Work it out once for each class. */
double dt_ambient_surface_c(dt_ambient ambient, const dt_soil *soil);

#ifdef __cplusplus
}
#endif
#endif
