/* The shallow-water model against exact solutions, as the SWASHES collection states them
 * (Delestre and others, 2013). Each error is added to the file that DT_FIGURES names, if it is set.
 */
#include "support/basin.h"

#include <stdio.h>
#include <stdlib.h>

#define G 9.81

static void check_figure(const char *what, double value, double limit)
{
    const char *path = getenv("DT_FIGURES");
    FILE *figures = path ? fopen(path, "a") : NULL;
    if (figures) {
        fprintf(figures, "%-44s %.3g (at most %g)\n", what, value, limit);
        fclose(figures);
    }
    if (!(value <= limit))
        FAIL("%s is %g, over %g", what, value, limit);
}

static double square(double value)
{
    return value * value;
}

/* ---- Dam breaks: 5 mm of water behind a dam at 5 m, after 6 s ---- */

static double downstream_m;

static double dammed(double x, double y)
{
    (void)y;
    return x < 5 ? 0.005 : downstream_m;
}

static double ritter(double x, double y)
{
    (void)y;
    double c = sqrt(G * 0.005), s = (x - 5) / 6;
    return s <= -c ? 0.005 : s < 2 * c ? square(2 * c - s) / (9 * G) : 0;
}

static double stoker(double x, double y)
{
    const double plateau_m = 0.002539357, shock_m_s = 0.2099634;
    return (x - 5) / 6 > shock_m_s ? 0.001 : fmax(ritter(x, y), plateau_m);
}

static double dam_break_error(uint32_t cells, basin_field *exact)
{
    downstream_m = exact(10, 0);
    basin b = {cells, 1, 10.0 / cells, .depth = dammed};
    basin_open(&b);
    basin_run(&b, 6);
    double error = basin_error(&b, exact);
    basin_close(&b);
    return error;
}

TEST(a_dam_breaks_onto_a_dry_bed_as_ritter_found)
{
    check_figure("Ritter, 400 cells, %", 100 * dam_break_error(400, ritter), 0.25);
}

TEST(a_dam_breaks_onto_a_wet_bed_as_stoker_found)
{
    check_figure("Stoker, 400 cells, %", 100 * dam_break_error(400, stoker), 0.25);
}

static double dammed_northward(double x, double y)
{
    return dammed(y, x);
}

static double ritter_northward(double x, double y)
{
    return ritter(y, x);
}

TEST(a_dam_breaks_northward_on_oblong_cells_alike)
{
    basin b = {3, 400, 0.1, .depth = dammed_northward, .options.spacing_y_m = 0.025};
    basin_open(&b);
    basin_run(&b, 6);
    check_figure("Ritter, oblong cells, %", 100 * basin_error(&b, ritter_northward), 0.25);
    basin_close(&b);
}

/* ---- Thacker's bowls, which are back where they began after each period ---- */

static double bowl(double x, double y)
{
    return 0.1 * (square(x - 2) + square(y - 2) - 1);
}

static double tilted(double x, double y)
{
    return 0.05 * (2 * (x - 2) - 0.5) - bowl(x, y);
}

static double swirl(double x, double y)
{
    (void)x, (void)y;
    return 0.5 * sqrt(2 * G * 0.1);
}

static double heaped(double x, double y)
{
    double a = (1 - 0.64) / (1 + 0.64), r2 = square(x - 2) + square(y - 2);
    return 0.1 * (sqrt(1 - a * a) / (1 - a) - 1 - r2 * ((1 - a * a) / square(1 - a) - 1)) -
           bowl(x, y);
}

static void check_bowl(const char *what, basin_field *depth, basin_field *north, double period_s)
{
    basin b = {100, 100, 0.04, bowl, depth, .north = north};
    basin_open(&b);
    basin_run(&b, 2.5 * period_s);
    CHECK(basin_error(&b, depth) > 0.2);
    basin_run(&b, 0.5 * period_s);
    check_figure(what, 100 * basin_error(&b, depth), 3.5);
    basin_close(&b);
}

TEST(a_plane_surface_circles_thackers_bowl_three_times)
{
    check_bowl("Thacker, planar, %", tilted, swirl, 2 * M_PI / sqrt(2 * G * 0.1));
}

TEST(a_curved_surface_heaves_in_thackers_bowl_three_times)
{
    check_bowl("Thacker, paraboloid, %", heaped, NULL, 2 * M_PI / sqrt(8 * G * 0.1));
}

/* ---- MacDonald's steady rivers: the bed is the one under which the depth is exact ---- */

#define CRITICAL_M cbrt(4 / G)

typedef struct river {
    const char *name;
    basin_field *depth;
    double length_m, inflow_m2_s, manning_n;
    bool fast_in, free_out, starts_dry;
    double settle_s;
} river;

static const river *flowing;

static double subcritical(double x, double y)
{
    (void)y;
    return CRITICAL_M * (1 + exp(-16 * square(x / 1000 - 0.5)) / 2);
}

static double supercritical(double x, double y)
{
    (void)y;
    return CRITICAL_M * (1 - exp(-36 * square(x / 1000 - 0.5)) / 5);
}

static double transcritical(double x, double y)
{
    (void)y;
    double p = x / 1000 - 0.5;
    return CRITICAL_M * (p <= 0 ? 1 - tanh(3 * p) / 3 : 1 - tanh(6 * p) / 6);
}

static double undulating(double x, double y)
{
    (void)y;
    return 9.0 / 8 + sin(M_PI * x / 500) / 4;
}

static double jumping(double x, double y)
{
    (void)y;
    double b = x / 100 - 2.0 / 3;
    if (b <= 0)
        return CRITICAL_M * (4.0 / 3 - x / 100) - 9 * x * b / 1000;
    return CRITICAL_M * ((((0.674202 * b + 0.674202) * b - 21.7112) * b + 14.492) * b + 1.4305);
}

/* z' = (q^2 / (g h^3) - 1) h' - n^2 q^2 / h^(10/3), from z = 0 at the outlet. */
static double river_bed(double x, double y)
{
    const int pieces = 1000;
    double q = flowing->inflow_m2_s, dx = (flowing->length_m - x) / pieces, z = 0;
    for (int i = 0; i < pieces; i++) {
        double upper = flowing->depth(x + i * dx, y), lower = flowing->depth(x + (i + 1) * dx, y);
        double h = (upper + lower) / 2;
        if (lower - upper > 0.1) /* the jump, where the bed is whole */
            continue;
        z += (1 - q * q / (G * h * h * h)) * (lower - upper) +
             square(flowing->manning_n * q) / (h * h * h * cbrt(h)) * dx;
    }
    return z;
}

static double pooled(double x, double y)
{
    return flowing->depth(flowing->length_m, y) - river_bed(x, y);
}

static void run_river(const river *r, uint32_t cells, basin *b)
{
    flowing = r;
    *b = (basin){cells,
                 1,
                 r->length_m / cells,
                 river_bed,
                 r->starts_dry ? NULL : pooled,
                 .manning_n = r->manning_n};
    b->options.edges[DT_WATER_WEST] =
        (dt_water_edge){DT_WATER_INFLOW, .inflow_m2_s = r->inflow_m2_s,
                        .inflow_depth_m = r->fast_in ? r->depth(0, 0) : 0};
    b->options.edges[DT_WATER_EAST] = (dt_water_edge){r->free_out ? DT_WATER_OPEN : DT_WATER_LEVEL,
                                                      .level_m = r->depth(r->length_m, 0)};
    basin_open(b);
    basin_run(b, r->settle_s);
}

TEST(smooth_rivers_settle_to_macdonalds_depths)
{
    static const river rivers[] = {
        {"MacDonald, subcritical, %", subcritical, 1000, 2, 0.033, false, false, true, 1500},
        {"MacDonald, supercritical, %", supercritical, 1000, 2.5, 0.04, true, true, true, 800},
        {"MacDonald, transcritical, %", transcritical, 1000, 2, 0.0218, false, true, true, 1500},
        {"MacDonald, undulating, %", undulating, 5000, 2, 0.03, false, false, false, 8000},
    };
    for (size_t i = 0; i < DT_COUNT(rivers); i++) {
        basin b;
        run_river(&rivers[i], 400, &b);
        check_figure(rivers[i].name, 100 * basin_error(&b, rivers[i].depth), 1);
        basin_close(&b);
    }
}

TEST(a_hydraulic_jump_stands_where_macdonald_put_it)
{
    static const river r = {"", jumping, 100, 2, 0.0328, .settle_s = 600};
    basin b;
    run_river(&r, 100, &b);
    double error_m = 0;
    for (size_t i = 0; i < 100; i++)
        error_m += fabs(b.depths[i] - jumping(basin_centre(&b, i).x, 0)) / 100;
    check_figure("MacDonald, jump, mean mm", 1000 * error_m, 13);
    basin_close(&b);
}

/* ---- Still water ---- */

static double flooded_hills(double x, double y)
{
    return 0.7 - rough_hills(x, y);
}

TEST(a_lake_among_rough_hills_lies_still_at_any_altitude)
{
    for (int altitude_m = 0; altitude_m <= 3000; altitude_m += 3000) {
        basin b = {48,
                   40,
                   1,
                   rough_hills,
                   flooded_hills,
                   .altitude_m = altitude_m,
                   .options.never_skip = true};
        basin_open(&b);
        basin_run(&b, 120);
        check_figure("a lake at rest, top speed in mm/s", 1000 * basin_top_speed(&b), 0.1);
        CHECK(basin_error(&b, flooded_hills) < 1e-6);
        basin_close(&b);
    }
}

/* ---- Viscosity: a shear layer spreads as erf(x / sqrt(4 nu t)) ---- */

static double one_metre(double x, double y)
{
    (void)x, (void)y;
    return 1;
}

static double sheared(double x, double y)
{
    (void)y;
    return x < 24 ? -0.01 : 0.01;
}

TEST(viscosity_spreads_a_shear_layer_as_stokes_found)
{
    basin b = {48, 96, .depth = one_metre, .north = sheared, .options.viscosity_m2_s = 2};
    basin_open(&b);
    basin_run(&b, 5);
    for (size_t cell = (size_t)48 * 48; cell < (size_t)49 * 48; cell++)
        CHECK_NEAR(b.norths[cell], 0.01 * erf((basin_centre(&b, cell).x - 24) / sqrt(4 * 2 * 5)),
                   1e-4);
    basin_close(&b);
}
