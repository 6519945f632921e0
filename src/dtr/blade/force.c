/* Reece's equation of earthmoving, with the factors of McKyes's plane wedge:
 *
 *     F  = w (gamma d^2 Ng + c d Nc + q d Nq + ca d Na)
 *     Q  = cos(alpha + delta) + sin(alpha + delta) cot(rho + phi)
 *     Ng = (cot alpha + cot rho) / 2Q           Nq = 2 Ng
 *     Nc = (1 + cot rho cot(rho + phi)) / Q     Na = (1 - cot alpha cot(rho + phi)) / Q
 *
 * in kN, m and kPa, for rake alpha and tool friction delta. The soil fails on the plane, at rho
 * from the horizontal, that needs the least force. */
#include <dt/blade.h>

#include "util/placement.h"

#include <math.h>

#define MOST_DEG 170 /* of alpha + delta + phi. At 180 the wedge locks, and Q is 0 */
#define SEARCH_STEPS 16
#define GOLDEN_SHARE 0.381966

typedef struct terms {
    double weight, cohesion, adhesion; /* each times its depths, in kN/m */
    double phi, cot_rake, cos_thrust, sin_thrust;
} terms;

static double force_per_metre(const terms *t, double rho)
{
    double cot_rho = 1 / tan(rho), cot_both = 1 / tan(rho + t->phi);
    return (t->weight * (t->cot_rake + cot_rho) + t->cohesion * (1 + cot_rho * cot_both) +
            t->adhesion * (1 - t->cot_rake * cot_both)) /
           (t->cos_thrust + t->sin_thrust * cot_both);
}

/* A golden-section search. The force is infinite at both ends, with one valley between. */
static double weakest_plane(const terms *t, double steepest)
{
    double near = 0, far = steepest, best = GOLDEN_SHARE * steepest;
    double least = force_per_metre(t, best);
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double tried = best + GOLDEN_SHARE * (far - best), force = force_per_metre(t, tried);
        if (force < least) {
            near = best;
            best = tried;
            least = force;
        } else {
            far = near;
            near = tried;
        }
    }
    return best;
}

dt_wedge_force dt_wedge_resistance(const dt_wedge *wedge, const dt_soil *soil)
{
    double d = wedge->depth_m;
    if (!(d > 0 && wedge->width_m > 0))
        return (dt_wedge_force){0};
    double thrust =
        fmin(wedge->rake_deg + wedge->friction_deg, MOST_DEG - soil->friction_deg) * DT_DEGREE;
    const terms t = {.weight = soil->weight_kn_m3 * d * d / 2 + wedge->surcharge_kpa * d,
                     .cohesion = soil->cohesion_kpa * d,
                     .adhesion = wedge->adhesion_kpa * d,
                     .phi = soil->friction_deg * DT_DEGREE,
                     .cot_rake = 1 / tan(fmax(wedge->rake_deg, 1) * DT_DEGREE),
                     .cos_thrust = cos(thrust),
                     .sin_thrust = sin(thrust)};
    double rho = weakest_plane(&t, fmin(DT_PI / 2, DT_PI - thrust - t.phi));
    double total_kn = wedge->width_m * force_per_metre(&t, rho);
    return (dt_wedge_force){total_kn, total_kn * t.sin_thrust, total_kn * t.cos_thrust,
                            rho / DT_DEGREE};
}
