#include "demo_shelling.h"

#include "util/hash.h"

#include <math.h>

#define SPACING_M 0.2

const demo_salvo demo_salvos[] = {
    {"a stick of Mk 82 bombs", "2.9.225.2.73", DT_RESULT_GROUND_IMPACT, 7, {12, 14}, {58, 58}, 1.2},
    {"Mk 84 bombs at the crossing",
     "2.9.225.2.75",
     DT_RESULT_GROUND_IMPACT,
     3,
     {66.2, 39.4},
     {67.8, 35},
     0.3},
    {"155 mm shells", "2.9.225.2.14.20", DT_RESULT_GROUND_IMPACT, 24, {84, 24}, {108, 52}, 9},
    {"120 mm mortar bombs", "2.9.225.2.11.1", DT_RESULT_GROUND_IMPACT, 12, {14, 52}, {28, 58}, 7},
    {"air bursts", "2.9.225.2.14.2", DT_RESULT_AIR_BURST, 3, {40, 10}, {50, 10}, 2},
    {"a dud", "2.9.225.2.73", DT_RESULT_DUD, 1, {100, 64}, {100, 64}, 0},
    {"rifle fire", "2.8.225.2.1", DT_RESULT_GROUND_IMPACT, 10, {5, 30}, {15, 30}, 2},
    {0},
};

static double smooth_step(double t)
{
    t = fmax(0, fmin(1, t));
    return t * t * t * (10 + t * (6 * t - 15));
}

static double mix(double a, double b, double share)
{
    return a + (b - a) * share;
}

/* The height at (dx, dy) of a slope that faces at random from the lattice point (i, j). */
static double facet(double i, double j, double dx, double dy)
{
    uint64_t random = dt_hash_add((uint64_t)(int64_t)i, (uint64_t)(int64_t)j);
    double east = dt_random_between(&random, -1, 1);
    return east * dx + dt_random_between(&random, -1, 1) * dy;
}

/* Perlin's gradient noise, with a wavelength of about 2. */
static double noise(double x, double y)
{
    double i = floor(x), j = floor(y), dx = x - i, dy = y - j, across = smooth_step(dx);
    return mix(mix(facet(i, j, dx, dy), facet(i + 1, j, dx - 1, dy), across),
               mix(facet(i, j + 1, dx, dy - 1), facet(i + 1, j + 1, dx - 1, dy - 1), across),
               smooth_step(dy));
}

/* Each octave is turned against the last, to hide the lattice. */
static double hummocks(double x, double y, int octaves)
{
    double height_m = 0, amplitude_m = 4.5;
    x /= 45;
    y /= 45;
    for (int octave = 0; octave < octaves; octave++) {
        height_m += amplitude_m * noise(x, y);
        amplitude_m *= 0.4;
        double turned = 1.6 * x + 1.2 * y + 7;
        y = 1.6 * y - 1.2 * x;
        x = turned;
    }
    return height_m;
}

static double height_at(double x, double y)
{
    double from_stream_m = fabs(x - (72 - 0.3 * (y - 36) + 5 * sin(y / 8) + 2 * sin(y / 3.7 + 1)));
    double valley_m = 4 * smooth_step(from_stream_m / 50) + 0.01 * y;
    double land_m = valley_m + hummocks(x, y, 6) * mix(0.45, 1, smooth_step(from_stream_m / 25)) -
                    0.8 * (1 - smooth_step(from_stream_m / 3.5));

    double road_y = 36 + 0.12 * (x - 60) + 4 * sin(x / 22), from_road_m = fabs(y - road_y);
    double road_m = 1.9 + 2.2 * smooth_step(fabs(x - 68) / 55) + 0.7 * hummocks(x, road_y, 1) -
                    0.01 * from_road_m * from_road_m;
    return 100 + mix(road_m, land_m, smooth_step((from_road_m - 1.5) / 3));
}

dt_status demo_valley(dtdb_raster *raster, dt_error *error)
{
    uint32_t columns = (uint32_t)lround(DEMO_WIDTH_M / SPACING_M) + 1;
    uint32_t rows = (uint32_t)lround(DEMO_HEIGHT_M / SPACING_M) + 1;
    dt_status status = dtdb_raster_create((dt_rect){0, 0, DEMO_WIDTH_M, DEMO_HEIGHT_M}, columns,
                                          rows, raster, error);
    for (uint32_t row = 0; status == DT_OK && row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            raster->posts[(size_t)row * columns + column] =
                (float)height_at(column * SPACING_M, row * SPACING_M);
    return status;
}
