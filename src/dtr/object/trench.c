/* A trench of width w and depth d leaves w d / 2 of spoil on each side. A ridge of base b and slope
 * s holds s b^2 / 4, so b = sqrt(2 w d / s). Each post stands for a square of the grid, and is cut
 * by the share of it that the trench covers. */
#include "dtr/object/trench.h"

#include "dtr/common/dealer.h"

#include <dt/dtdb.h>

#define SLOPE 0.5       /* of the spoil: 27 degrees, at which every soil rests */
#define LEDGE_M 0.5     /* between the wall and the spoil */
#define MOST_CROWDING 4 /* how much higher a ridge may grow where the rest has no room */

static double ridge_base_m(const dt_strip *strip, double spacing_m)
{
    return fmax(sqrt(2 * strip->width_m * strip->depth_m / SLOPE), 2 * spacing_m);
}

static double ridge_foot_m(const dt_strip *strip, double spacing_m)
{
    return strip->width_m / 2 + fmax(LEDGE_M, spacing_m / 2);
}

double dt_trench_reach_m(const dt_strip *strip, double spacing_m)
{
    return ridge_foot_m(strip, spacing_m) + ridge_base_m(strip, spacing_m) + spacing_m;
}

/* A strip, made ready for many posts. */
typedef struct lie {
    dt_strip strip;
    dt_turn direction;
    double length_m, spacing_m;
} lie;

static lie lie_of(dt_strip strip, double spacing_m)
{
    return (lie){strip, dt_strip_direction(&strip), dt_strip_length_m(&strip), spacing_m};
}

static double share_within(double at, double low, double high, double spacing_m)
{
    return fmax(0, fmin(at + spacing_m / 2, high) - fmax(at - spacing_m / 2, low)) / spacing_m;
}

static double cut_m(const lie *l, dt_point post)
{
    dt_point p = dt_seen_from(l->strip.from, l->direction, post);
    double half_m = l->strip.width_m / 2;
    return l->strip.depth_m * share_within(p.x, 0, l->length_m, l->spacing_m) *
           share_within(p.y, -half_m, half_m, l->spacing_m);
}

static double ridge_m(const lie *l, dt_point post)
{
    dt_point p = dt_seen_from(l->strip.from, l->direction, post);
    double base_m = ridge_base_m(&l->strip, l->spacing_m);
    double across = (fabs(p.y) - ridge_foot_m(&l->strip, l->spacing_m)) / base_m;
    return l->strip.width_m * l->strip.depth_m / base_m * fmax(0, 1 - fabs(2 * across - 1)) *
           share_within(p.x, 0, l->length_m, l->spacing_m);
}

/* Leaves each post's weights in the arrays. */
static void weigh(const dt_trench *trench, const dt_grid *grid, float *cuts, float *ridges)
{
    double spacing_m = grid->spacing_m;
    lie own = lie_of(trench->strip, spacing_m), before = lie_of(trench->before, spacing_m);
    lie after = lie_of(trench->after, spacing_m);
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++) {
            dt_point post = {grid->south_west.x + column * spacing_m,
                             grid->south_west.y + row * spacing_m};
            double dug_m = cut_m(&before, post);
            *cuts++ = (float)fmax(0, cut_m(&own, post) - dug_m);
            *ridges++ = dug_m > 0 || cut_m(&after, post) > 0 ? 0 : (float)ridge_m(&own, post);
        }
    }
}

double dt_trench_dig(const dt_trench *trench, const dt_grid *grid, float *elevation_m,
                     float *loose_m)
{
    size_t posts = (size_t)grid->columns * grid->rows;
    weigh(trench, grid, elevation_m, loose_m);
    double cut = 0, ridge = 0;
    for (size_t i = 0; i < posts; i++) {
        cut += elevation_m[i];
        ridge += loose_m[i];
    }
    double units = round(fmin(cut, MOST_CROWDING * ridge) / DTDB_UNIT);
    dt_dealer floor = dt_dealer_of(units, cut), spoil = dt_dealer_of(units, ridge);
    for (size_t i = 0; i < posts; i++) {
        int64_t dug = dt_deal(&floor, elevation_m[i]), thrown = dt_deal(&spoil, loose_m[i]);
        elevation_m[i] = (float)((double)(thrown - dug) * DTDB_UNIT);
        loose_m[i] = (float)((double)thrown * DTDB_UNIT);
    }
    return units * DTDB_UNIT * grid->spacing_m * grid->spacing_m;
}
