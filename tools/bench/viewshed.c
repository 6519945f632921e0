/* dtdb viewshed beside gdal_viewshed, from file to file. */
#include "support/bench.h"

#include <dt/analysis.h>

#define SIDE 4096
#define EYE_X 569000
#define EYE_Y 5150000
#define EYE_HEIGHT 300

static void ours(void *unused)
{
    (void)unused;
    bench_run("rm -f ours.tif; dtdb viewshed ground.tif ours.tif --at %d,%d,%d --curvature", EYE_X,
              EYE_Y, EYE_HEIGHT);
}

static void gdal(void *unused)
{
    (void)unused;
    bench_run("rm -f gdal.tif; gdal_viewshed -q -ox %d -oy %d -oz %d -cc 0.857143 -vv 1 ground.tif "
              "gdal.tif",
              EYE_X, EYE_Y, EYE_HEIGHT);
}

static void write_ground(void)
{
    dt_rect extent = {550000, 5130000, 550000 + 10 * (SIDE - 1), 5130000 + 10 * (SIDE - 1)};
    dtdb_fractal fractal = {.levels = 9, .sigma_m = 100, .hurst = 0.95, .seed = 1};
    dtdb_raster ground;
    bench_must(dtdb_fractal_create(extent, SIDE, SIDE, &fractal, NULL, &ground, &bench_error));
    ground.placement = dt_placement_utm(33, false);
    bench_must(dtdb_raster_write(&ground, "ground.tif", NULL, NULL, &bench_error));
    dtdb_raster_free(&ground);
}

static void compare_results(void)
{
    dtdb_raster a, b;
    bench_must(dtdb_raster_read("ours.tif", NULL, &a, &bench_error));
    bench_must(dtdb_raster_read("gdal.tif", NULL, &b, &bench_error));
    if (a.columns != b.columns || a.rows != b.rows)
        bench_must(dt_fail(&bench_error, DT_DAMAGED, "the two viewsheds differ in size"));
    size_t count = (size_t)a.columns * a.rows, differing = 0, seen = 0;
    for (size_t i = 0; i < count; i++) {
        differing += a.posts[i] != b.posts[i];
        seen += a.posts[i] == 1;
    }
    bench_figure("posts that are seen", 100.0 * (double)seen / (double)count, "%", 0);
    bench_figure("posts on which the two differ", 100.0 * (double)differing / (double)count, "%",
                 2);
    dtdb_raster_free(&a);
    dtdb_raster_free(&b);
}

int main(void)
{
    bench_begin("Viewshed of 4096 by 4096 posts, from GeoTIFF to GeoTIFF");
    if (!bench_succeeds("command -v gdal_viewshed")) {
        puts("  gdal_viewshed is absent; install gdal-bin");
        return 0;
    }
    write_ground();
    double ours_s, gdal_s;
    bench_pair(ours, gdal, NULL, 9, &ours_s, &gdal_s);
    bench_ratio("dtdb viewshed, against gdal_viewshed", ours_s, gdal_s, "s", 0.5);
    compare_results();
    return 0;
}
