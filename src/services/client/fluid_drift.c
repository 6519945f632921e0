/* A floating thing rests on the water at its four ends, and drag brings it to their mean velocity
 * and spin. It displaces no water. */
#include <dt/fluid.h>

#include "util/error.h"
#include "util/placement.h"
#include "util/rect.h"

#define STEP_S 0.1
#define MOST_SECONDS 3600
#define CATCH_UP_S 1.5 /* in which it loses all but 1/e of its speed through the water */

enum {
    BOW,
    STARBOARD,
    STERN,
    PORT,
    ENDS
};

typedef struct support {
    double bottom_m[ENDS];
    dt_point current_m_s;
    double spin_rad_s; /* clockwise */
} support;

/* An end that is over a bank rests on it, and one off the extent is as the middle. */
static dt_status feel(const dtdb *water, const dtdb *ground, dt_fluid_float *thing, support *under)
{
    dt_vector at = thing->motion.position;
    dt_fluid_sample middle, end;
    DT_TRY(dt_fluid_point(water, ground, at.x, at.y, &middle));
    thing->aground = middle.depth_m <= thing->draught_m;
    *under = (support){.spin_rad_s = 0};
    for (int i = 0; i < ENDS; i++) {
        double bearing = (thing->motion.angles.heading + 90 * i) * DT_DEGREE;
        double reach_m = (i % 2 ? thing->beam_m : thing->length_m) / 2;
        if (dt_fluid_point(water, ground, at.x + reach_m * sin(bearing),
                           at.y + reach_m * cos(bearing), &end) != DT_OK)
            end = middle;
        under->bottom_m[i] = end.surface_m - fmin(end.depth_m, thing->draught_m);
        under->current_m_s.x += end.east_m_s / ENDS;
        under->current_m_s.y += end.north_m_s / ENDS;
        under->spin_rad_s +=
            (end.east_m_s * cos(bearing) - end.north_m_s * sin(bearing)) / reach_m / ENDS;
    }
    return DT_OK;
}

static void move(dt_fluid_float *thing, const support *under, dt_rect extent, double seconds)
{
    dt_motion *m = &thing->motion;
    double share = 1 - exp(-seconds / CATCH_UP_S);
    m->velocity.x += share * (under->current_m_s.x - m->velocity.x);
    m->velocity.y += share * (under->current_m_s.y - m->velocity.y);
    m->angular_velocity.z += share * (under->spin_rad_s - m->angular_velocity.z);
    dt_point next = {m->position.x + m->velocity.x * seconds,
                     m->position.y + m->velocity.y * seconds};
    if (thing->aground || !dt_rect_holds(extent, next)) {
        m->velocity = m->angular_velocity = (dt_vector){0};
        return;
    }
    m->position.x = next.x;
    m->position.y = next.y;
    m->angles.heading =
        remainder(m->angles.heading + m->angular_velocity.z * seconds / DT_DEGREE, 360);
}

dt_status dt_fluid_drift(const dtdb *water, const dtdb *ground, dt_fluid_float *thing,
                         double seconds)
{
    dt_motion *m = &thing->motion;
    if (!(thing->length_m > 0 && thing->beam_m > 0 && thing->draught_m >= 0 && seconds >= 0) ||
        !isfinite(thing->length_m + thing->beam_m + thing->draught_m + m->angles.heading))
        return DT_INVALID;
    support under;
    DT_TRY(feel(water, ground, thing, &under));
    seconds = fmin(seconds, MOST_SECONDS);
    for (int steps = (int)ceil(seconds / STEP_S), i = 0; i < steps; i++) {
        move(thing, &under, dtdb_describe(water)->extent, seconds / steps);
        DT_TRY(feel(water, ground, thing, &under));
    }
    const double *bottom_m = under.bottom_m;
    m->position.z = (bottom_m[BOW] + bottom_m[STARBOARD] + bottom_m[STERN] + bottom_m[PORT]) / ENDS;
    m->angles.pitch = atan2(bottom_m[BOW] - bottom_m[STERN], thing->length_m) / DT_DEGREE;
    m->angles.roll = atan2(bottom_m[PORT] - bottom_m[STARBOARD], thing->beam_m) / DT_DEGREE;
    return DT_OK;
}
