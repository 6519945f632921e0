/* What the shape of the ground alone does to a vehicle, on a square grid of heights. */
#ifndef DT_MOBILITY_RELIEF_H
#define DT_MOBILITY_RELIEF_H

#include "dtr/mobility/finding.h"

#include <math.h>

typedef struct dt_relief {
    uint32_t columns, rows;
    double spacing_m;
    const float *z;
    float *spanned; /* out: the heights, with the gaps that it spans filled in */
    float *spare;
    dt_mobility_post *found; /* out: steps and gaps */
} dt_relief;

/* So many samples along each edge get no true answer. */
uint32_t dt_relief_margin(const dt_vehicle_spec *spec, double spacing_m);

void dt_relief_examine(const dt_vehicle_spec *spec, dt_relief *relief);

/* The steepest grade of a hull that stands on that sample. */
static inline float dt_relief_grade(const dt_relief *relief, size_t i, size_t arm)
{
    const float *z = relief->spanned + i;
    float east = z[arm] - *(z - arm),
          north = z[arm * relief->columns] - *(z - arm * relief->columns);
    return sqrtf(east * east + north * north) / (float)(2.0 * (double)arm * relief->spacing_m);
}

#endif
