#include "soak/range.h"

#include "soak/programs.h"
#include "soak/table.h"
#include "support/lossy_link.h"
#include "util/rect.h"

#include <inttypes.h>

#define BASE_SPACING_M 10
#define COLUMNS 141
#define ROWS 101
#define VALLEY_DEPTH_M 3
#define HOUSES_A_SIDE 8
#define STILL_NS (2 * DT_SECOND)

const char *const site_names[SITES] = {"a", "b", "c"};

static double base_height(double x, double y)
{
    dt_point centre = dt_rect_centre(VALLEY);
    double out = hypot(x - centre.x, y - centre.y) / (VALLEY.x1 - centre.x);
    return out < 1 ? VALLEY_DEPTH_M * (out * out - 1) : 0;
}

static void write_base(const char *path)
{
    FILE *file = fopen(path, "w");
    CHECK(file);
    fprintf(file, "ncols %d\nnrows %d\nxllcenter 0\nyllcenter 0\ncellsize %d\n", COLUMNS, ROWS,
            BASE_SPACING_M);
    for (int row = ROWS - 1; row >= 0; row--)
        for (int column = 0; column < COLUMNS; column++)
            fprintf(file, "%g\n", base_height(column * BASE_SPACING_M, row * BASE_SPACING_M));
    CHECK(fclose(file) == 0);
}

static void write_village(const char *path)
{
    FILE *file = fopen(path, "w");
    CHECK(file);
    double lot_m = (VILLAGE.x1 - VILLAGE.x0) / HOUSES_A_SIDE;
    fputs("{\"type\": \"MultiPolygon\", \"coordinates\": [", file);
    for (int row = 0; row < HOUSES_A_SIDE; row++) {
        for (int column = 0; column < HOUSES_A_SIDE; column++) {
            double x = VILLAGE.x0 + column * lot_m, y = VILLAGE.y0 + row * lot_m;
            fprintf(file, "%s[[[%g,%g],[%g,%g],[%g,%g],[%g,%g],[%g,%g]]]\n",
                    row + column ? "," : "", x, y, x + 12, y, x + 12, y + 8, x, y + 8, x, y);
        }
    }
    fputs("]}\n", file);
    CHECK(fclose(file) == 0);
}

static void turn_to_rock(dt_rect area)
{
    area = dt_rect_grown(area, 4);
    RUN("dtctl edit a --layer soil --set ROCK --rect %g,%g,%g,%g", area.x0, area.y0, area.x1,
        area.y1);
}

/* Site i listens on ports[i][i], and finds site j at ports[i][j]. The water uses the next ports. */
static void lay_links(int ports[SITES][SITES])
{
    for (int i = 0; i < SITES; i++)
        for (int j = 0; j < SITES; j++)
            ports[i][j] = free_port();
    for (int i = 0; i < SITES; i++)
        for (int j = i + 1; j < SITES; j++)
            for (int water = 0; water < 2; water++)
                lossy_link(ports[i][i] + water, ports[i][j] + water, ports[j][j] + water,
                           ports[j][i] + water, LOSS);
}

void range_open(int dis_ports[SITES])
{
    int ports[SITES][SITES];
    lay_links(ports);
    write_base("base.asc");
    write_village("village.geojson");
    for (int i = 0; i < SITES; i++) {
        const char *site = site_names[i];
        dis_ports[i] = site_init(
            site, "%s --dis-out objects --listen %d --link 127.0.0.1:%d --link 127.0.0.1:%d",
            i == 0 ? "--terrain base.asc --structures village.geojson" : "--like a", ports[i][i],
            ports[i][(i + 1) % SITES], ports[i][(i + 2) % SITES]);
        RUN("dtctl config %s/tserv.cfg historyBytes %d", site, HISTORY_BYTES);
        RUN("dtctl config %s/tserv.cfg historyEntries %d", site, HISTORY_ENTRIES);
        RUN("dtctl up %s", site);
    }
    programs_list(site_names[0]);
    turn_to_rock(TARGETS);
    turn_to_rock(LEDGER_PAGES);
}

static bool is_all_running(const char *site)
{
    for (size_t i = 0; i < program_count; i++)
        if (!program_pid(site, i))
            return false;
    return true;
}

void range_log_on(dt_terrain *(*log_on)(const char *dir), dt_terrain *services[SITES])
{
    for (int i = 0; i < SITES; i++) {
        EVENTUALLY(60, is_all_running(site_names[i]));
        services[i] = log_on(site_names[i]);
    }
}

void range_log_off(dt_terrain *services[SITES])
{
    for (int i = 0; i < SITES; i++)
        dt_terrain_log_off(services[i]);
}

/* False if they differ, or a site changes too fast to have one. */
static bool take_digests(dt_terrain *const services[SITES], dtdb_layer_id layer,
                         uint64_t digests[SITES])
{
    bool alike = true;
    for (int i = 0; i < SITES; i++)
        alike &= dtdb_digest(dt_terrain_ground(services[i]), layer, &digests[i], NULL) == DT_OK &&
                 digests[i] == digests[0];
    return alike;
}

uint64_t range_await_agreement(dt_terrain *const services[SITES], dtdb_layer_id layer,
                               int64_t deadline_ns)
{
    uint64_t digests[SITES] = {0}, agreed = 0;
    for (int64_t since_ns = DT_NEVER;; dt_clock_sleep(STILL_NS / 4)) {
        bool alike = take_digests(services, layer, digests);
        int64_t now_ns = dt_clock_ns();
        if (!alike || digests[0] != agreed)
            since_ns = now_ns;
        agreed = alike ? digests[0] : 0;
        if (now_ns - since_ns >= STILL_NS)
            return agreed;
        if (now_ns > deadline_ns)
            break;
    }
    table_fault("they %s: %016" PRIx64 ", %016" PRIx64 " and %016" PRIx64,
                agreed ? "never come to rest" : "differ", digests[0], digests[1], digests[2]);
    return 0;
}
