#include "soak/soak.h"

#include "soak/clerks.h"
#include "soak/convoys.h"
#include "soak/ether.h"
#include "soak/flood.h"
#include "soak/growth.h"
#include "soak/guns.h"
#include "soak/havoc.h"
#include "soak/mines.h"
#include "soak/table.h"

#include <inttypes.h>

#define TURN_NS (20 * DT_MS)
#define PROGRESS_LINES 10

/* For each step of the calm. It takes seconds, unless the machine is starved. */
#define PATIENCE_NS (180 * DT_SECOND)

static int64_t began_ns;

static double run_time_s(void)
{
    return (double)(dt_clock_ns() - began_ns) / DT_SECOND;
}

static int64_t deadline_ns(void)
{
    return dt_clock_ns() + PATIENCE_NS;
}

static void prepare(double run_s)
{
    int dis_ports[SITES];
    range_open(dis_ports);
    ether_open(dis_ports);
    guns_open(run_s);
    dt_terrain *grounds[SITES];
    range_log_on(site_terrain, grounds);
    mines_lay(grounds[0]);
    range_await_agreement(grounds, DTDB_WHOLE_GROUND, deadline_ns());
    range_log_off(grounds);
    growth_begin();
}

static void fight(double run_s)
{
    flood_start(run_s);
    clerks_start();
    began_ns = dt_clock_ns();
    for (int lines = 0; lines < PROGRESS_LINES; dt_clock_sleep(TURN_NS)) {
        double now_s = fmin(run_time_s(), run_s);
        havoc_wreak(now_s);
        convoys_drive(now_s);
        guns_fire(now_s);
        ether_relay();
        if (now_s >= run_s * (lines + 1) / PROGRESS_LINES) {
            printf("%5.0f s: %u kills and pauses, %.0f MB of private memory\n", now_s,
                   havoc_blows(""), growth_megabytes());
            lines++;
        }
    }
}

/* The links stay as lossy as they were. */
static void cease_fire(void)
{
    havoc_cease();
    ether_clear_up();
    convoys_dismiss();
    for (int64_t until_ns = deadline_ns(); !guns_are_all_spotted() && dt_clock_ns() < until_ns;) {
        guns_fire(run_time_s());
        dt_clock_sleep(TURN_NS);
    }
    clerks_stop();
}

static void check_ground(dt_terrain *const grounds[SITES], double run_s)
{
    uint64_t digest = range_await_agreement(grounds, DTDB_WHOLE_GROUND, deadline_ns());
    dtdb_usage usage = dtdb_usage_now(dt_terrain_ground(grounds[0]));
    table_row("ground", "%016" PRIx64 " at every site, %.0f s after; %u tiles and %u records",
              digest, run_time_s() - run_s, usage.tiles, usage.records);
    clerks_check(grounds);
    guns_check(grounds);
    mines_check(dt_terrain_ground(grounds[0]));
}

/* Heat and water take many minutes to come to rest, so the exercise is frozen first. */
static void check_what_fades(dt_terrain *const grounds[SITES], dt_terrain *const fluids[SITES])
{
    for (int64_t until_ns = deadline_ns(); !flood_is_over(fluids) && dt_clock_ns() < until_ns;)
        dt_clock_sleep(TURN_NS);
    const test_pdu freeze = order_pdu(true, (dt_dis_id){0xFFFF, 0xFFFF, 0xFFFF});
    ether_send(&freeze);

    dtdb_layer_id heat;
    CHECK_OK(dtdb_layer_find(dt_terrain_ground(grounds[0]), "temperature", &heat, &test_error));
    table_row("heat", "%016" PRIx64 " at every site",
              range_await_agreement(grounds, heat, deadline_ns()));
    table_row("water", "%016" PRIx64 " at every site",
              range_await_agreement(fluids, DT_WATER_DEPTH, deadline_ns()));
    flood_check(fluids);
}

bool soak(double run_s)
{
    prepare(run_s);
    fight(run_s);
    cease_fire();

    dt_terrain *grounds[SITES], *fluids[SITES];
    range_log_on(site_terrain, grounds);
    range_log_on(site_fluid, fluids);
    check_ground(grounds, run_s);
    check_what_fades(grounds, fluids);
    range_log_off(grounds);
    range_log_off(fluids);
    growth_check();
    havoc_check();
    return table_is_clean();
}
