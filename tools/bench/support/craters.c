#include "craters.h"

#include "bench.h"

#include "util/hash.h"

#include <dt/crater.h>

#include <assert.h>

#define MAX_POSTS (96 * 96)
#define TNT_KG 244.14 /* 0.8 times its cube root is 5 */

const dtdb_update *bench_crater(const dtdb *db, dt_point at)
{
    static float elevation[MAX_POSTS], loose[MAX_POSTS], heat[MAX_POSTS];
    static uint8_t warm[MAX_POSTS];
    static dtdb_patch patches[3];
    static const dtdb_update update = {.patches = patches, .patch_count = DT_COUNT(patches)};

    double spacing_m = dtdb_describe(db)->layers[DTDB_ELEVATION].detail_spacing_m;
    dt_crater crater = dt_crater_from_charge(at, TNT_KG, 0.8);
    dtdb_window window =
        dtdb_window_within(db, DTDB_ELEVATION, dt_crater_reach(&crater, spacing_m));
    dt_rect posts = dtdb_window_rect(db, DTDB_ELEVATION, window);
    dt_grid grid = {{posts.x0, posts.y0}, spacing_m, window.columns, window.rows};
    assert(window.columns * window.rows <= MAX_POSTS);
    dt_crater_dig(&crater, &grid, elevation, loose);
    dt_crater_heat(&crater, &grid, heat);
    for (size_t post = 0; post < (size_t)window.columns * window.rows; post++)
        warm[post] = heat[post] != 0;

    patches[0] = (dtdb_patch){DTDB_ELEVATION, DTDB_ADD, window, .values = elevation};
    patches[1] = (dtdb_patch){0, DTDB_ADD, window, .values = loose};
    patches[2] = (dtdb_patch){0, DTDB_ADD, window, .values = heat, .mask = warm};
    bench_must(dtdb_layer_find(db, "loose", &patches[1].layer, &bench_error));
    bench_must(dtdb_layer_find(db, "temperature", &patches[2].layer, &bench_error));
    return &update;
}

dt_point bench_dig(dt_terrain *terrain, dt_rect area, uint64_t *random)
{
    double x = dt_random_between(random, area.x0, area.x1);
    dt_point at = {x, dt_random_between(random, area.y0, area.y1)};
    dt_write write = {dt_random(random), .cause = "Mk 82 (2.9.225.2.73.0.0) by 1:3001:70"};
    bench_must(dt_terrain_write(terrain, bench_crater(dt_terrain_ground(terrain), at), &write,
                                &bench_error));
    return at;
}
