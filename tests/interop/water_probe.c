/* Runs the shallow-water model on real data, for the scripts beside it.
 *
 * water_probe lake TERRAIN SHORE_M
 *     Floods a terrain for 10 minutes, shifted so that the shore is at that height. Prints the top
 *     speed in mm/s, and the number of wet cells.
 * water_probe flume FOLDER CELL_M VISCOSITY
 *     Prints the time and the depth at each gauge, every 0.1 s. */
#include <dt/raster.h>
#include <dt/water.h>

#include "util/lines.h"
#include "util/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static dt_error error;

static void must(dt_status status)
{
    if (status != DT_OK)
        exit(dt_log_failure(&error));
}

static dtdb_raster bed;
static float manning;
static double viscosity_m2_s;

static void give_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    (void)context, (void)infiltration_m_s;
    for (size_t y = 0, i = 0; y < window.rows; y++)
        for (size_t x = 0; x < window.columns; x++, i++) {
            bed_m[i] = bed.posts[(window.row + y) * bed.columns + window.column + x];
            manning_n[i] = manning;
        }
}

static dt_water *flood(const float *depths)
{
    const dt_water_options options = {
        DT_WATER_SHALLOW,  bed.south_west, bed.spacing_x, bed.spacing_y,
        bed.columns,       bed.rows,       give_ground,   .viscosity_m2_s = viscosity_m2_s,
        .never_skip = true};
    dt_water *water;
    must(dt_water_create(&options, &water, &error));
    must(dt_water_write(water, (dtdb_window){0, 0, bed.columns, bed.rows}, depths, NULL, NULL,
                        &error));
    return water;
}

static float *new_grid(void)
{
    float *grid = calloc((size_t)bed.columns * bed.rows, sizeof *grid);
    must(grid ? DT_OK : dt_fail_memory(&error));
    return grid;
}

/* ---- The lake, with no friction to hide a current ---- */

#define LAKE_DEPTH_M 6

static void lake(const char *path, double shore_m)
{
    must(dtdb_raster_import(&path, 1, NULL, NULL, &bed, &error));
    size_t cells = (size_t)bed.columns * bed.rows, wet = 0;
    double shift_m = shore_m - LAKE_DEPTH_M - dtdb_raster_statistics(&bed).min;
    float *east = new_grid(), *north = new_grid(), *depths = new_grid(), top = 0;
    for (size_t i = 0; i < cells; i++) {
        bed.posts[i] = (float)(bed.posts[i] + shift_m);
        depths[i] = (float)fmax(0, shore_m - bed.posts[i]);
        wet += depths[i] > 0;
    }
    dt_water *water = flood(depths);
    for (int seconds = 0; seconds < 600; seconds += 10) {
        dt_water_advance(water, 10, 0);
        dt_water_read(water, (dtdb_window){0, 0, bed.columns, bed.rows}, NULL, east, north);
        for (size_t i = 0; i < cells; i++)
            top = fmaxf(top, hypotf(east[i], north[i]));
    }
    printf("%.6f %zu\n", 1000 * top, wet);
    dt_water_free(water);
    free(east);
    free(north);
    free(depths);
}

/* ---- The flume of Soares-Frazao and Zech (2007) ---- */

#define FLUME_LENGTH_M 35.8
#define FLUME_WIDTH_M 3.6
#define GATE_M 6.75

typedef struct points {
    dt_point at[8];
    int count;
} points;

static points read_points(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    dt_lines lines;
    must(dt_lines_open(&lines, path, &error));
    points read = {0};
    for (char *line, *end; (line = dt_lines_next(&lines)) && read.count < 8;) {
        double x = strtod(line, &end);
        if (end > line && strchr(end, ','))
            read.at[read.count++] = (dt_point){x, strtod(strchr(end, ',') + 1, NULL)};
    }
    dt_lines_close(&lines);
    return read;
}

static bool is_inside(const points *outline, double x, double y)
{
    bool inside = false;
    for (int i = 0; i < outline->count; i++) {
        dt_point a = outline->at[i], b = outline->at[(i + 1) % outline->count];
        inside ^= (a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return inside;
}

static dt_water *build_flume(const char *folder, double cell_m)
{
    const points solids[] = {read_points(folder, "dam_1.csv"), read_points(folder, "dam_2.csv"),
                             read_points(folder, "building.csv")};
    dt_rect centres = {cell_m / 2, cell_m / 2, FLUME_LENGTH_M - cell_m / 2,
                       FLUME_WIDTH_M - cell_m / 2};
    must(dtdb_raster_create(centres, (uint32_t)lround(FLUME_LENGTH_M / cell_m),
                            (uint32_t)lround(FLUME_WIDTH_M / cell_m), &bed, &error));
    float *depths = new_grid();
    for (size_t row = 0, i = 0; row < bed.rows; row++)
        for (size_t column = 0; column < bed.columns; column++, i++) {
            double x = (column + 0.5) * bed.spacing_x, y = (row + 0.5) * bed.spacing_y;
            bed.posts[i] = (float)(0.155 * fmax(0, 1 - fmin(y, FLUME_WIDTH_M - y) / 0.34));
            for (size_t solid = 0; solid < DT_COUNT(solids); solid++)
                if (is_inside(&solids[solid], x, y))
                    bed.posts[i] = 1;
            depths[i] = fmaxf(0, (x < GATE_M ? 0.4F : 0.02F) - bed.posts[i]);
        }
    manning = 0.01F;
    dt_water *water = flood(depths);
    free(depths);
    return water;
}

static double gauge_depth(const dt_water *water, dt_point gauge)
{
    double x = gauge.x / bed.spacing_x - 0.5, y = gauge.y / bed.spacing_y - 0.5;
    double s = x - floor(x), t = y - floor(y);
    float h[4];
    dt_water_read(water, (dtdb_window){(int32_t)x, (int32_t)y, 2, 2}, h, NULL, NULL);
    return (1 - t) * ((1 - s) * h[0] + s * h[1]) + t * ((1 - s) * h[2] + s * h[3]);
}

static void flume(const char *folder, double cell_m, double viscosity)
{
    viscosity_m2_s = viscosity;
    points gauges = read_points(folder, "point_gauges.csv");
    dt_water *water = build_flume(folder, cell_m);
    for (int tick = 1; tick <= 300; tick++) {
        dt_water_advance(water, 0.1, 0);
        printf("%.1f", tick / 10.0);
        for (int i = 0; i < gauges.count; i++)
            printf(" %.5f", gauge_depth(water, gauges.at[i]));
        putchar('\n');
    }
    dt_water_free(water);
}

int main(int argc, char **argv)
{
    dt_log_open("water_probe");
    if (argc == 4 && strcmp(argv[1], "lake") == 0)
        lake(argv[2], strtod(argv[3], NULL));
    else if (argc == 5 && strcmp(argv[1], "flume") == 0)
        flume(argv[2], strtod(argv[3], NULL), strtod(argv[4], NULL));
    else
        must(dt_fail(&error, DT_INVALID, "give lake TERRAIN SHORE_M, or flume FOLDER CELL_M NU"));
    dtdb_raster_free(&bed);
    return 0;
}
