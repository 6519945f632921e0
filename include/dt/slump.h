/* libdtmodel: soil that slumps. Loose soil runs to its angle of repose, and a bank that is too high
 * for its cohesion comes loose. docs/models/soil.md gives the rules.
 *
 * Heights are whole numbers of DTDB_UNIT, so their sum is kept exactly. Soil only ever moves
 * downhill, and none leaves the grid. Rows run south to north. */
#ifndef DT_SLUMP_H
#define DT_SLUMP_H

#include <dt/dtdb.h>
#include <dt/soil.h>

#ifdef __cplusplus
extern "C" {
#endif

/* No height or depth may lie farther from 0, which is 8,192 m. The datum is yours to choose. */
#define DT_SLUMP_MAX_UNITS (1 << 29)

typedef struct dt_strength {
    float cohesion_kpa, weight_kn_m3; /* only their ratio counts; the weight is above 0 */
    float tan_friction, tan_repose;
} dt_strength;

dt_strength dt_strength_from_soil(const dt_soil *soil);

typedef struct dt_slump_grid {
    uint32_t columns, rows;
    double spacing_x_m, spacing_y_m;
    int32_t *heights;
    int32_t *loose;      /* the depth of loose soil, from 0 up; NULL: all of the ground is loose */
    const int32_t *base; /* the heights before anything disturbed them; NULL: 0 */
    const dt_strength *soils;
    bool soil_varies; /* `soils` has one for each post, and not one for all */
    /* For a piece of a larger ground: posts outside this take soil, and give none. Leave two posts
     * around it. All zero is the whole grid. */
    dtdb_window inner;
    uint64_t reserved[4];
} dt_slump_grid;

/* Lets the soil move for that long; INFINITY lets it come to rest.
 *
 * `stirring` comes in as the posts that have changed since the step before, and the feet of any
 * banks to test. It goes out holding the posts that this step changed, to hand to the next. With no
 * columns, the soil is at rest.
 *
 * Returns DT_INVALID for a negative time, or a spacing outside 0.1 mm to 10 km. */
dt_status dt_slump_step(const dt_slump_grid *grid, double seconds, dtdb_window *stirring,
                        dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
