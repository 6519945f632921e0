/* With u the distance from the centre over the radius R, the ground moves by
 *
 *     -h (1 - u^2)            for u < 1      the bowl, of volume pi R^2 h / 2
 *     a (u - 1) (2 - u)^2     for 1 < u < 2  the rim, which holds the same when a = 15 h / 7
 *
 * A grid samples neither shape exactly, so h and a are worked out from the sums over its posts. */
#include <dt/crater.h>

#include "dtr/common/dealer.h"
#include "util/placement.h"
#include "util/rect.h"

#include <dt/dtdb.h>

#define LINING 0.25     /* the broken soil that lines the bowl, as a share of the depth there */
#define MOST_CROWDING 4 /* how much higher a rim may grow where the edge cuts the rest off */

/* The report's heat: a peak out to the first distance, which falls to nothing at the second. */
#define REPORT_HOT_M 0.2
#define REPORT_WARM_M 2.2

/* D = k W^(1/3), in metres and kilograms of TNT, and a depth of D / 4: Kinney and Graham's
 * fit to surface bursts. The heat is for appearance alone. */
dt_crater dt_crater_from_charge(dt_point centre, double tnt_kg, double crater_k)
{
    double diameter_m = crater_k * cbrt(tnt_kg);
    return (dt_crater){DT_CRATER_BOWL, centre, diameter_m / 2, diameter_m / 4, .heat_k = 80};
}

dt_crater dt_crater_from_report(dt_point centre)
{
    return (dt_crater){DT_CRATER_REPORT, centre, 2, 0.5, .heat_k = 20, .rim_slope = 1};
}

/* A bowl that could fall between the posts is drawn wider and shallower, with the same volume. */
static double drawn_radius(const dt_crater *crater, double spacing_m)
{
    return fmax(crater->radius_m, spacing_m);
}

dt_rect dt_crater_reach(const dt_crater *crater, double spacing_m)
{
    dt_point centre = crater->centre;
    double reach_m = 2 * drawn_radius(crater, spacing_m);
    if (crater->profile == DT_CRATER_REPORT)
        reach_m = fmax(crater->radius_m * (1 + 1 / crater->rim_slope) + crater->rim_width_m,
                       REPORT_WARM_M);
    return dt_rect_around(centre, reach_m);
}

/* The grid as seen from the crater's centre, in some unit of length. */
typedef struct view {
    double x0, y0, step;
} view;

static view view_of(const dt_crater *crater, const dt_grid *grid, double unit_m)
{
    return (view){(grid->south_west.x - crater->centre.x) / unit_m,
                  (grid->south_west.y - crater->centre.y) / unit_m, grid->spacing_m / unit_m};
}

static double distance_squared(view v, uint32_t column, uint32_t row)
{
    double x = v.x0 + column * v.step, y = v.y0 + row * v.step;
    return x * x + y * y;
}

typedef struct weights {
    double bowl, rim;
} weights;

static weights weights_at(double u_squared)
{
    if (u_squared >= 4)
        return (weights){0, 0};
    if (u_squared < 1)
        return (weights){1 - u_squared, 0};
    double u = sqrt(u_squared);
    return (weights){0, (u - 1) * (2 - u) * (2 - u)};
}

static weights weigh(view v, uint32_t columns, uint32_t rows)
{
    weights sum = {0, 0};
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            weights here = weights_at(distance_squared(v, column, row));
            sum.bowl += here.bowl;
            sum.rim += here.rim;
        }
    }
    return sum;
}

/* The same, on a grid that has no edges. */
static weights weigh_whole(view v)
{
    v.x0 -= floor((v.x0 + 2) / v.step) * v.step;
    v.y0 -= floor((v.y0 + 2) / v.step) * v.step;
    uint32_t side = (uint32_t)(4 / v.step) + 1;
    return weigh(v, side, side);
}

static double dig_bowl(const dt_crater *crater, const dt_grid *grid, float *elevation_m,
                       float *loose_m)
{
    view v = view_of(crater, grid, drawn_radius(crater, grid->spacing_m));
    weights within = weigh(v, grid->columns, grid->rows), whole = weigh_whole(v);
    double share = fmin(within.bowl / whole.bowl, MOST_CROWDING * within.rim / whole.rim);
    double volume_m3 = share * DT_PI * crater->radius_m * crater->radius_m * crater->depth_m / 2;
    double unit_m3 = DTDB_UNIT * grid->spacing_m * grid->spacing_m;
    double units = round(volume_m3 / unit_m3);

    dt_dealer bowl = dt_dealer_of(units, within.bowl), rim = dt_dealer_of(units, within.rim);
    size_t post = 0;
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++, post++) {
            weights here = weights_at(distance_squared(v, column, row));
            int64_t dug = dt_deal(&bowl, here.bowl), thrown = dt_deal(&rim, here.rim);
            if (elevation_m)
                elevation_m[post] = (float)((double)(thrown - dug) * DTDB_UNIT);
            if (loose_m)
                loose_m[post] = (float)((double)(thrown + (int64_t)(LINING * dug)) * DTDB_UNIT);
        }
    }
    return units * unit_m3;
}

/* 1 out to `level_m`, then falling evenly to 0 over `slope_m` more. */
static double plateau(double distance_m, double level_m, double slope_m)
{
    return fmax(0, fmin(1, 1 - (distance_m - level_m) / slope_m));
}

/* Equations 57 to 61 of the report. The rim ends where equation 61 reaches 0. */
static double dig_as_report(const dt_crater *crater, const dt_grid *grid, float *elevation_m,
                            float *loose_m)
{
    view v = view_of(crater, grid, 1);
    double dug_m = 0;
    size_t post = 0;
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++, post++) {
            double distance_m = sqrt(distance_squared(v, column, row));
            double rim = plateau(distance_m, crater->radius_m + crater->rim_width_m,
                                 crater->radius_m / crater->rim_slope);
            double offset_m = crater->depth_m * (distance_m < crater->radius_m ? -1 : 2 * rim);
            offset_m = round(offset_m / DTDB_UNIT) * DTDB_UNIT;
            dug_m += fmax(0, -offset_m);
            if (elevation_m)
                elevation_m[post] = (float)offset_m;
            if (loose_m)
                loose_m[post] = (float)fmax(0, offset_m);
        }
    }
    return dug_m * grid->spacing_m * grid->spacing_m;
}

double dt_crater_dig(const dt_crater *crater, const dt_grid *grid, float *elevation_m,
                     float *loose_m)
{
    if (crater->profile == DT_CRATER_REPORT)
        return dig_as_report(crater, grid, elevation_m, loose_m);
    return dig_bowl(crater, grid, elevation_m, loose_m);
}

/* A bowl's heat falls as 1 - (u / 1.5)^2, and is thinned out where the bowl is drawn wider. */
void dt_crater_heat(const dt_crater *crater, const dt_grid *grid, float *excess_k)
{
    bool report = crater->profile == DT_CRATER_REPORT;
    double radius_m = drawn_radius(crater, grid->spacing_m);
    double thinning = crater->radius_m * crater->radius_m / (radius_m * radius_m);
    view v = view_of(crater, grid, report ? 1 : 1.5 * radius_m);
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++) {
            double squared = distance_squared(v, column, row);
            double share = report
                               ? plateau(sqrt(squared), REPORT_HOT_M, REPORT_WARM_M - REPORT_HOT_M)
                               : thinning * (1 - squared);
            *excess_k++ = share > 0 ? (float)(int32_t)(crater->heat_k * share + 0.5) : 0;
        }
    }
}
