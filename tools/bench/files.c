/* Reading terrain files, beside GDAL's library in this same process, so that neither side pays for
 * starting a program. Then the memory and the growth of whole conversions. */
#include "support/bench.h"

#include "util/hash.h"

#include <dt/raster.h>

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 4096,
    TENTH_SIDE = 1295,
    GDAL_FLOAT32 = 6
};

static struct {
    void (*register_all)(void);
    void (*set_option)(const char *name, const char *value);
    void *(*open)(const char *path, int access);
    void *(*band)(void *dataset, int number);
    int (*raster_io)(void *band, int write, int x, int y, int width, int height, void *values,
                     int columns, int rows, int type, int pixel_step, int row_step);
    void (*close)(void *dataset);
} gdal;

static bool find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load_gdal(void)
{
    void *library = NULL;
    for (int version = 45; !library && version >= 26; version--) {
        char name[32];
        snprintf(name, sizeof name, "libgdal.so.%d", version);
        library = dlopen(name, RTLD_LAZY);
    }
    return library && find(library, "GDALAllRegister", &gdal.register_all) &&
           find(library, "CPLSetConfigOption", &gdal.set_option) &&
           find(library, "GDALOpen", &gdal.open) &&
           find(library, "GDALGetRasterBand", &gdal.band) &&
           find(library, "GDALRasterIO", &gdal.raster_io) &&
           find(library, "GDALClose", &gdal.close);
}

/* Hills with the roughness of lidar, and a few lakes of voids. */
static void make_terrain(uint32_t side, const char *path)
{
    dtdb_raster raster;
    bench_must(dtdb_raster_create((dt_rect){5e5, 5e6, 5e5 + side - 1, 5e6 + side - 1}, side, side,
                                  &raster, &bench_error));
    raster.placement = dt_placement_utm(33, false);
    uint64_t random = 1;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            double hills = sin(x / 310.0 + sin(y / 470.0)) * cos(y / 260.0);
            double z = 400 + 120 * hills + 9 * sin(x / 37.0) * sin(y / 29.0) +
                       dt_random_between(&random, -0.05, 0.05);
            raster.posts[(size_t)y * side + x] = hills < -0.95 ? -9999 : (float)z;
        }
    }
    bench_must(dtdb_raster_write(&raster, path, NULL, NULL, &bench_error));
    dtdb_raster_free(&raster);
}

static void read_with_ours(void *path)
{
    dtdb_raster raster;
    bench_must(dtdb_raster_read(path, NULL, &raster, &bench_error));
    dtdb_raster_free(&raster);
}

static void read_with_gdal(void *path)
{
    float *values = malloc(sizeof(float) * SIDE * SIDE);
    void *dataset = gdal.open(path, 0);
    if (!values || !dataset ||
        gdal.raster_io(gdal.band(dataset, 1), 0, 0, 0, SIDE, SIDE, values, SIDE, SIDE, GDAL_FLOAT32,
                       0, 0) != 0)
        bench_must(dt_fail(&bench_error, DT_SYSTEM, "GDAL cannot read %s", (char *)path));
    gdal.close(dataset);
    free(values);
}

/* GDAL can use every core for a GeoTIFF, as we do, and its better time counts. */
static void race(const char *what, char *path, const char *options, double target)
{
    bench_run("gdal_translate -q -a_nodata -9999 %s big.tif %s", options, path);
    bool tiff = strstr(path, ".tif");
    double ours_s, gdal_s, ours_again_s = 0, threaded_s = INFINITY;
    gdal.set_option("GDAL_NUM_THREADS", NULL);
    bench_pair(read_with_ours, read_with_gdal, path, tiff ? 5 : 3, &ours_s, &gdal_s);
    gdal.set_option("GDAL_NUM_THREADS", "ALL_CPUS");
    if (tiff)
        bench_pair(read_with_ours, read_with_gdal, path, 5, &ours_again_s, &threaded_s);
    bench_ratio(what, 1e3 * (threaded_s < gdal_s ? ours_again_s : ours_s),
                1e3 * fmin(gdal_s, threaded_s), "ms", target);
}

static void weigh(const char *what, const char *arguments)
{
    bench_cost cost = bench_weigh("dtdb convert %s 2>/dev/null", arguments);
    bench_ratio(what, cost.peak_mb, sizeof(float) * SIDE * SIDE / 1e6, "MB", 2);
}

static void convert(const char *size, const char *kind)
{
    char path[64];
    snprintf(path, sizeof path, "%s_%s", size, kind);
    bench_run("dtdb convert %s nowhere.dtg 2>/dev/null", path);
}

static void convert_big(void *kind)
{
    convert("big", kind);
}

static void convert_tenth(void *kind)
{
    convert("tenth", kind);
}

static void grow(const char *what, char *kind)
{
    double big_s, tenth_s;
    bench_pair(convert_big, convert_tenth, kind, 5, &big_s, &tenth_s);
    bench_ratio(what, 1e3 * big_s, 1e3 * tenth_s, "ms", 12);
}

static void make_inputs(const char *size, uint32_t side)
{
    char path[32];
    snprintf(path, sizeof path, "%s.tif", size);
    make_terrain(side, path);
    double span = side / 3600.0;
    bench_run("gdal_translate -q -a_nodata -9999 -co COMPRESS=LZW -co TILED=YES %s %s_metres.tif",
              path, size);
    bench_run(
        "gdal_translate -q -a_nodata -9999 -a_srs EPSG:4326 -a_ullr 13 %f %f 45 %s %s_degrees.tif",
        45 + span, 13 + span, path, size);
    bench_run("dtdb convert %s %s_text.asc --keep-voids 2>/dev/null", path, size);
}

int main(void)
{
    bench_begin("Terrain files of 4096 by 4096 posts");
    if (!bench_succeeds("command -v gdal_translate")) {
        puts("  GDAL is absent; install gdal-bin");
        return 0;
    }
    make_inputs("big", SIDE);
    make_inputs("tenth", TENTH_SIDE);
    bench_run("ln -s /dev/null nowhere.dtg");

    bench_run("gdal_translate -q -a_nodata -9999 -co COMPRESS=DEFLATE -co BLOCKYSIZE=%d big.tif "
              "strip.tif",
              SIDE);
    bench_run("gdal_translate -q -srcwin 0 0 2048 4096 big.tif west.tif && gdal_translate -q "
              "-srcwin 2048 0 2048 4096 big.tif east.tif");
    weigh("memory: LZW GeoTIFF to relief, beside the grid", "big_metres.tif out.png");
    weigh("memory: one Deflate strip to a height map", "strip.tif out.png --height-map");
    weigh("memory: that height map to GeoTIFF", "out.png out.tif");
    weigh("memory: ESRI ASCII to GeoTIFF", "big_text.asc out.tif");
    weigh("memory: degrees into UTM", "big_degrees.tif out.tif");
    weigh("memory: two tiles joined and resampled", "west.tif east.tif out.tif --spacing 1.01");
    grow("ten times the posts: LZW GeoTIFF, voids filled", "metres.tif");
    grow("ten times the posts: ESRI ASCII", "text.asc");
    grow("ten times the posts: degrees into UTM", "degrees.tif");
    bench_run("rm big_* tenth* out.* strip.tif west.tif east.tif");

    if (!load_gdal()) {
        puts("  GDAL's library is absent; install libgdal");
        return 0;
    }
    gdal.register_all();
    race("read Deflate floats in strips, beside GDAL", "a.tif", "-co COMPRESS=DEFLATE", 1);
    race("read Deflate floats in tiles, predictor 3", "a.tif",
         "-co COMPRESS=DEFLATE -co TILED=YES -co PREDICTOR=3", 1);
    race("read Deflate integers in tiles, predictor 2", "a.tif",
         "-co COMPRESS=DEFLATE -co TILED=YES -co PREDICTOR=2 -ot Int16", 1);
    race("read LZW floats in strips", "a.tif", "-co COMPRESS=LZW", 1);
    race("read LZW floats in tiles, predictor 3", "a.tif",
         "-co COMPRESS=LZW -co TILED=YES -co PREDICTOR=3", 1);
    race("read LZW integers in tiles", "a.tif", "-co COMPRESS=LZW -co TILED=YES -ot Int16", 1);
    race("read ESRI ASCII with GDAL's own 20 digits", "a.asc", "-of AAIGrid", 1 / 3.0);
    race("read ESRI ASCII with 2 decimals", "a.asc", "-of AAIGrid -co DECIMAL_PRECISION=2",
         1 / 3.0);
    return 0;
}
