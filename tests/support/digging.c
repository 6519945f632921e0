#include "support/digging.h"

#include <stdlib.h>

tally ground_tally(const char *site)
{
    dt_terrain *terrain = site_terrain(site);
    const dtdb *ground = dt_terrain_ground(terrain);
    const dtdb_spec *spec = dtdb_describe(ground);
    dtdb_window all = dtdb_window_within(ground, DTDB_ELEVATION, spec->extent);
    size_t posts = (size_t)all.columns * all.rows;
    float *change_m = malloc(posts * sizeof *change_m);
    CHECK(change_m);
    CHECK_OK(dtdb_window_read(ground,
                              &(dtdb_window_output){DTDB_ELEVATION, DTDB_CHANGE, all, change_m}, 1,
                              NULL, &test_error));
    double spacing_m = spec->layers[DTDB_ELEVATION].detail_spacing_m;
    tally sum = {0};
    for (size_t i = 0; i < posts; i++) {
        sum.net_units += llround(change_m[i] / DTDB_UNIT);
        sum.cut_m3 -= fminf(change_m[i], 0) * spacing_m * spacing_m;
    }
    free(change_m);
    dt_terrain_log_off(terrain);
    return sum;
}
