/* Water on a small grid, for the tests of its model. */
#ifndef TESTS_BASIN_H
#define TESTS_BASIN_H

#include "support/check.h"

#include <dt/water.h>

typedef double basin_field(double x, double y);

/* Fill in the first part, and open it. The grid's corner is (0, 0), so cell (0, 0) is centred half
 * a cell from there. */
typedef struct basin {
    uint32_t columns, rows;
    double spacing_m;                  /* 0: 1 m */
    basin_field *bed;                  /* NULL: level */
    basin_field *depth, *east, *north; /* at the start; NULL: 0 */
    double altitude_m, manning_n, infiltration_m_s;
    dt_water_options options; /* for the rest */

    dt_water *water;
    float *depths, *easts, *norths; /* as of the last basin_run or basin_read */
} basin;

void basin_open(basin *self);
void basin_close(basin *self);

/* Makes the water alone, with no arrays: for a grid too large to read whole. */
void basin_open_sparse(basin *self);

/* Reads every cell. Checks that none is negative or NaN, and that the balance adds up. */
void basin_read(basin *self);

/* Advances, then reads. */
void basin_run(basin *self, double seconds);

dtdb_window basin_window(const basin *self);
size_t basin_cells(const basin *self);
dt_point basin_centre(const basin *self, size_t cell);
double basin_depth_at(const basin *self, double x, double y);

/* Of the cells as they were read. */
double basin_volume(const basin *self);
double basin_top_speed(const basin *self);

/* The sum of |depth - exact|, over the sum of exact. */
double basin_error(const basin *self, basin_field *exact);

/* The greatest difference in depth. */
double basin_difference(const basin *a, const basin *b);

/* Hills a few metres high, with bumps and steps at the scale of a cell. */
double rough_hills(double x, double y);

#endif
