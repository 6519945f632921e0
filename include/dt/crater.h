/* libdtmodel: the shape of a crater on a square grid. docs/models/craters.md has the equations. */
#ifndef DT_CRATER_H
#define DT_CRATER_H

#include <dt/place.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dt_crater_profile {
    DT_CRATER_BOWL = 0,  /* a paraboloid, whose rim holds what left it */
    DT_CRATER_REPORT = 1 /* the report's flat floor and sloping rim, which make soil */
} dt_crater_profile;

/* Every number is finite. */
typedef struct dt_crater {
    dt_crater_profile profile;
    dt_point centre;
    double radius_m; /* at the old ground level; above 0 */
    double depth_m;
    double heat_k;                 /* over the ambient, at the centre */
    double rim_width_m, rim_slope; /* of DT_CRATER_REPORT, whose rim is twice `depth_m` high */
    uint64_t reserved[4];
} dt_crater;

/* The crater of a charge that bursts on a soil with that dt_soil.crater_k. */
dt_crater dt_crater_from_charge(dt_point centre, double tnt_kg, double crater_k);

/* The report's one crater, with the numbers that it gives. */
dt_crater dt_crater_from_report(dt_point centre);

/* What the crater can touch on a grid of that spacing. */
dt_rect dt_crater_reach(const dt_crater *crater, double spacing_m);

/* `grid` holds the posts within reach, or those of them that the terrain has.
 * Fills in an offset for each post's elevation and loose soil, in multiples of DTDB_UNIT. Either
 * array may be NULL. A bowl's offsets of elevation add up to exactly 0, on any grid.
 * Returns the cubic metres dug. */
double dt_crater_dig(const dt_crater *crater, const dt_grid *grid, float *elevation_m,
                     float *loose_m);

/* Fills in each post's heat over the ambient, in whole kelvins. */
void dt_crater_heat(const dt_crater *crater, const dt_grid *grid, float *excess_k);

#ifdef __cplusplus
}
#endif
#endif
