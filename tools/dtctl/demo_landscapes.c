/* The ground that the demo makes for itself. */
#include "demo.h"

#include "util/hash.h"

#include <math.h>

#define SPACING_M 0.2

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

static double valley_at(double x, double y)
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

static double plain_at(double x, double y)
{
    double hilly = smooth_step((fabs(y - 38) - 17) / 22);
    return 100 + 0.004 * x + 3 * hilly + hummocks(x, y, 6) * mix(0.06, 0.9, hilly);
}

static dt_status make(double (*height_at)(double x, double y), dtdb_raster *raster, dt_error *error)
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

dt_status demo_valley(dtdb_raster *raster, dt_error *error)
{
    return make(valley_at, raster, error);
}

dt_status demo_plain(dtdb_raster *raster, dt_error *error)
{
    return make(plain_at, raster, error);
}
