/* Which vehicles carry which blades, and how their articulated parts move them: data/blades.txt. */
#ifndef DT_BLADE_FITTINGS_H
#define DT_BLADE_FITTINGS_H

#include <dt/blade.h>
#include <dt/entity.h>

typedef struct dt_fittings dt_fittings;

/* A vehicle's blade, as it holds it now. */
typedef struct dt_held_blade {
    const dt_blade *blade;
    dt_digger *digger;
    double ahead_m;
    double lift_m; /* of the edge, over the ground that the vehicle stands on */
    double slew_deg, tilt_deg;
} dt_held_blade;

/* A path that is NULL or empty stands for the built-in table. The soils must outlast it. */
dt_status dt_fittings_load(const char *path, const dt_soils *soils, const dt_observer *observer,
                           dt_fittings **fittings, dt_error *error);
void dt_fittings_free(dt_fittings *fittings);

/* False if no row matches the entity's type and one of its parts. */
bool dt_fittings_find(const dt_fittings *fittings, const dt_entity *entity, dt_held_blade *held);

#endif
