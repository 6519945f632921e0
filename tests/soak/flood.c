#include "soak/flood.h"

#include "soak/havoc.h"
#include "soak/table.h"
#include "util/rect.h"

#include <stdlib.h>

#define RATE_M3_S 10
#define SHARE_OF_RUN 0.6
#define SLIP_S 1 /* of the spring, that a takeover may repeat or skip */

static double spring_s;

void flood_start(double run_s)
{
    dt_point at = {VALLEY.x0 + 20, dt_rect_centre(VALLEY).y};
    spring_s = SHARE_OF_RUN * run_s;
    RUN("dtctl water a --at %g,%g --rate %d --seconds %g", at.x, at.y, RATE_M3_S, spring_s);
}

bool flood_is_over(dt_terrain *const fluids[SITES])
{
    size_t count = 0;
    for (int i = 0; i < SITES && count == 0; i++) {
        dt_fluid_source *sources;
        CHECK_OK(dt_fluid_sources(dt_terrain_ground(fluids[i]), &sources, &count, &test_error));
        free(sources);
    }
    return count == 0;
}

static double volume_of(const dtdb *water)
{
    dtdb_window all = dtdb_window_within(water, DT_WATER_DEPTH, dtdb_describe(water)->extent);
    size_t count = (size_t)all.columns * all.rows;
    const dtdb_window_output depths = {DT_WATER_DEPTH, DTDB_VALUE, all,
                                       malloc(count * sizeof(float))};
    CHECK(depths.values);
    CHECK_OK(dtdb_window_read(water, &depths, 1, NULL, &test_error));
    double sum_m = 0, cell_m = dtdb_describe(water)->layers[DT_WATER_DEPTH].detail_spacing_m;
    for (size_t i = 0; i < count; i++)
        sum_m += depths.values[i];
    free(depths.values);
    return sum_m * cell_m * cell_m;
}

void flood_check(dt_terrain *const fluids[SITES])
{
    double due_m3 = RATE_M3_S * spring_s, held_m3 = 0;
    double slack_m3 = 0.01 * due_m3 + RATE_M3_S * SLIP_S * havoc_blows("fluid");
    for (int i = 0; i < SITES; i++) {
        held_m3 = volume_of(dt_terrain_ground(fluids[i]));
        if (fabs(held_m3 - due_m3) > slack_m3)
            table_fault("site %s holds %.1f cubic metres", site_names[i], held_m3);
    }
    table_row("flood", "%.1f cubic metres, of the spring's %.0f", held_m3, due_m3);
}
