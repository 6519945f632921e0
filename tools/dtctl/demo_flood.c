/* The demo's flood: a lake behind the road's bank, which the bombs at the crossing breach. */
#include "demo_shelling.h"

#include "util/clock.h"
#include "util/error.h"
#include "util/wake.h"

#include <math.h>
#include <stdio.h>

#define FLOODING_NS (30 * DT_SECOND)
#define ENOUGH_M3 60

/* South of the road, where nothing but the flood can put water. */
static dt_status measure_valley(const dtdb *water, double *volume_m3, double *fastest_m_s,
                                dt_error *error)
{
    enum {
        COLUMNS = DEMO_WIDTH_M + 1,
        ROWS = 30
    };
    float depth_m[COLUMNS * ROWS], east_m_s[COLUMNS * ROWS], north_m_s[COLUMNS * ROWS];
    const dtdb_window valley = {0, 0, COLUMNS, ROWS};
    const dtdb_window_output outputs[] = {{DT_WATER_DEPTH, DTDB_VALUE, valley, depth_m},
                                          {DT_WATER_U, DTDB_VALUE, valley, east_m_s},
                                          {DT_WATER_V, DTDB_VALUE, valley, north_m_s}};
    DT_TRY(dtdb_window_read(water, outputs, DT_COUNT(outputs), NULL, error));
    *volume_m3 = *fastest_m_s = 0;
    for (size_t i = 0; i < DT_COUNT(depth_m); i++) {
        *volume_m3 += depth_m[i];
        if (depth_m[i] > 0.02)
            *fastest_m_s = fmax(*fastest_m_s, hypotf(east_m_s[i], north_m_s[i]));
    }
    return DT_OK;
}

dt_status demo_flood_await(const dtdb *water, dt_error *error)
{
    double volume_m3, fastest_m_s;
    for (int64_t deadline_ns = dt_clock_ns() + FLOODING_NS;; dt_clock_sleep(50 * DT_MS)) {
        DT_TRY(measure_valley(water, &volume_m3, &fastest_m_s, error));
        if (volume_m3 >= ENOUGH_M3 || dt_clock_ns() > deadline_ns || dt_stop_requested())
            break;
    }
    if (volume_m3 == 0)
        return dt_fail(error, DT_TIMEOUT, "no water came through the breach");
    printf("The bombs breached the road: %.0f cubic metres have run into the valley, at up to %.1f "
           "m/s.\n",
           volume_m3, fastest_m_s);
    return DT_OK;
}
