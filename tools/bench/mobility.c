/* The mobility map: its speed, and how often it agrees with the driven vehicle on real terrain. */
#include "support/bench.h"

#include "dtr/vehicle/trial.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/rect.h"

#include <dt/analysis.h>
#include <dt/mobility.h>

#include <stdio.h>
#include <stdlib.h>

#define SIDE 2048
#define CRATERS 1000
#define ROUTES 300
#define ROUTE_M 60.0

typedef struct trial {
    dt_vehicle_spec *spec;
    dt_vehicle_world world;
    dtdb *ground;
    dtdb_raster grid; /* of the map */
    dt_mobility_post *posts;
} trial;

static void open_trial(trial *t, const dtdb_raster *heights, const dt_soils *soils)
{
    const dtdb_layer layer = {"elevation", .detail_spacing_m = 0.25, .columns = heights->columns,
                              .rows = heights->rows, .posts = heights->posts};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = dtdb_raster_extent(heights);
    spec.layers = &layer;
    spec.layer_count = 1;
    bench_must(dtdb_create(&spec, NULL, 0, &t->ground, &bench_error));
    bench_must(dt_vehicle_spec_load("m1a1", NULL, &t->spec, &bench_error));
    t->world = dt_vehicle_world_default(t->ground, NULL, soils);
    t->grid = *heights;
    t->posts = calloc((size_t)heights->columns * heights->rows, sizeof *t->posts);
    bench_must(t->posts ? DT_OK : dt_fail_memory(&bench_error));
}

static void close_trial(trial *t)
{
    free(t->posts);
    dt_vehicle_spec_free(t->spec);
    dtdb_close(t->ground);
}

/* The median of its CPU seconds. */
static double time_map(const trial *t, dt_rect rect, uint32_t columns, uint32_t rows)
{
    double seconds[3];
    for (size_t i = 0; i < DT_COUNT(seconds); i++) {
        double before_s = bench_cpu_seconds(0);
        bench_must(
            dt_mobility_map(t->spec, &t->world, rect, columns, rows, t->posts, NULL, &bench_error));
        seconds[i] = bench_cpu_seconds(0) - before_s;
    }
    return bench_median(seconds, DT_COUNT(seconds));
}

static void time_maps(const dt_soils *soils)
{
    const dt_rect extent = {0, 0, SIDE - 1, SIDE - 1};
    const dtdb_fractal fractal = {.levels = 9, .sigma_m = 20, .hurst = 0.95, .seed = 1};
    dtdb_raster heights;
    trial t;
    bench_must(dtdb_fractal_create(extent, SIDE, SIDE, &fractal, NULL, &heights, &bench_error));
    open_trial(&t, &heights, soils);
    bench_figure("2048 by 2048 posts of hilly 1 m terrain", time_map(&t, extent, SIDE, SIDE), "s",
                 0);
    size_t barred = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        barred += t.posts[i].rating == DT_RATING_NO_GO;
    bench_figure("of which no-go", 100.0 * (double)barred / SIDE / SIDE, "%", 0);
    uint64_t random = 1;
    for (int i = 0; i < CRATERS; i++) {
        double x = dt_random_between(&random, 0, extent.x1);
        dt_rect pit = dt_rect_around((dt_point){x, dt_random_between(&random, 0, extent.y1)}, 2.5);
        const dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD,
                                  dtdb_window_within(t.ground, DTDB_ELEVATION, pit),
                                  .constant = -2};
        bench_must(dtdb_apply(t.ground, &(dtdb_update){.patches = &patch, .patch_count = 1},
                              &bench_error));
    }
    bench_figure("the same, with 1,000 pits at 0.25 m", time_map(&t, extent, SIDE, SIDE), "s", 0);
    bench_figure("100 by 100 m of that, at 0.25 m",
                 1e3 * time_map(&t, (dt_rect){900, 900, 1000, 1000}, 401, 401), "ms", 0);
    close_trial(&t);
    dtdb_raster_free(&heights);
}

static dt_rating rating_at(const trial *t, dt_point at)
{
    const dtdb_raster *grid = &t->grid;
    long column = lround((at.x - grid->south_west.x) / grid->spacing_x);
    return t->posts[lround((at.y - grid->south_west.y) / grid->spacing_y) * grid->columns + column]
        .rating;
}

static dt_rating worst_along(const trial *t, const dt_point route[2])
{
    dt_rating worst = DT_RATING_GO;
    for (int i = 0; i <= 300; i++) {
        dt_rating rating =
            rating_at(t, (dt_point){route[0].x + (route[1].x - route[0].x) * i / 300,
                                    route[0].y + (route[1].y - route[0].y) * i / 300});
        worst = rating > worst ? rating : worst;
    }
    return worst;
}

/* Nearly all routes would be plain go. These start on go, and meet something worse. */
static void draw_route(const trial *t, uint64_t *random, dt_point route[2])
{
    dt_rect inside = dt_rect_grown(dtdb_describe(t->ground)->extent, -ROUTE_M);
    do {
        double heading = dt_random_between(random, -M_PI, M_PI);
        route[0].x = dt_random_between(random, inside.x0, inside.x1);
        route[0].y = dt_random_between(random, inside.y0, inside.y1);
        route[1] =
            (dt_point){route[0].x + ROUTE_M * sin(heading), route[0].y + ROUTE_M * cos(heading)};
    } while (rating_at(t, route[0]) != DT_RATING_GO || worst_along(t, route) == DT_RATING_GO);
}

static void compare_on(const char *name, const dt_soils *soils)
{
    char path[DT_PATH_BYTES];
    const char *corpus = getenv("DT_CORPUS");
    snprintf(path, sizeof path, "%s/terrain/%s", corpus ? corpus : ".", name);
    dtdb_raster heights;
    if (dtdb_raster_import(&(const char *){path}, 1, NULL, NULL, &heights, NULL) != DT_OK) {
        printf("  %s is absent from DT_CORPUS\n", name);
        return;
    }
    trial t;
    open_trial(&t, &heights, soils);
    bench_must(dt_mobility_map(t.spec, &t.world, dtdb_raster_extent(&heights), heights.columns,
                               heights.rows, t.posts, NULL, &bench_error));
    int arrivals = 0, verdict_misses = 0, needless = 0, side_slopes = 0, other_misses = 0;
    uint64_t random = 1;
    for (int i = 0; i < ROUTES; i++) {
        dt_point route[2];
        dt_vehicle driven;
        dt_mobility_verdict verdict;
        draw_route(&t, &random, route);
        bench_must(
            dt_vehicle_try_route(t.spec, &t.world, route, 2, 0, &driven, NULL, &bench_error));
        bench_must(dt_mobility_judge(t.spec, &t.world, route, 2, &verdict, &bench_error));
        bool arrived = driven.hindrance == DT_UNHINDERED;
        arrivals += arrived;
        bool barred = worst_along(&t, route) == DT_RATING_NO_GO;
        needless += barred && arrived;
        if (!barred && !arrived)
            ++*(driven.hindrance == DT_HINDERED_BY_SIDE_GRADE ? &side_slopes : &other_misses);
        verdict_misses += (verdict.rating != DT_RATING_NO_GO) != arrived;
    }
    printf("  %s, %d routes that are not plain go:\n", name, ROUTES);
    bench_figure("the tank arrives", 100.0 * arrivals / ROUTES, "%", 0);
    bench_figure("the route's verdict is wrong", 100.0 * verdict_misses / ROUTES, "%", 10);
    bench_figure("the map bars it, yet it arrives", 100.0 * needless / ROUTES, "%", 0);
    bench_figure("the map allows it, yet a side slope stops it", 100.0 * side_slopes / ROUTES, "%",
                 0);
    bench_figure("or something else does", 100.0 * other_misses / ROUTES, "%", 0);
    close_trial(&t);
    dtdb_raster_free(&heights);
}

int main(void)
{
    dt_soils *soils;
    bench_begin("Mobility of an M1A1");
    bench_must(dt_soils_load(NULL, NULL, &soils, &bench_error));
    time_maps(soils);
    compare_on("carrizo_wallace_creek_2m.tif", soils);
    compare_on("slovenia_1m_TM1_564_146.tif", soils);
    dt_soils_free(soils);
    return 0;
}
