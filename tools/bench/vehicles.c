/* Many vehicles on whole sites: what their ruts cost, and what watching mines costs. */
#include "support/bench.h"
#include "support/sites.h"

#include "util/hash.h"
#include "util/placement.h"

#include <dt/entity.h>
#include <dt/terrain.h>

#include <math.h>
#include <stdlib.h>

#define SPEED_MPS 10.0
#define WARM_UP_S 3.0
#define MEASURED_S 8.0
#define MAX_PROGRAMS 8

static pid_t pid_of(const char *site, const char *program)
{
    char path[64];
    snprintf(path, sizeof path, "processes/%s/pid", program);
    return (pid_t)bench_site_status(site, path);
}

/* ---- Traffic ---- */

/* Tanks spread over a square, each going straight on a heading of its own. They are written to a
 * site of their own, so that the one that is measured hears them as DIS from another simulator. */
typedef struct traffic {
    dt_entities *entities;
    dt_entity *tanks;
    size_t count;
    int64_t moved_ns;
} traffic;

static traffic start_traffic(int dis_port, double side_m, size_t count)
{
    bench_run("rm -rf sim && dtctl init sim --flat %.0fx%.0f --dis 127.255.255.255:%d >/dev/null",
              side_m, side_m, dis_port);
    bench_site_up("sim", "none");
    traffic t = {.tanks = calloc(count, sizeof *t.tanks), .count = count};
    if (!t.tanks)
        abort();
    dt_logon logon = bench_logon("sim");
    bench_must(dt_entities_log_on(&logon, &t.entities, &bench_error));
    uint64_t random = 1;
    for (dt_entity *tank = t.tanks; tank < t.tanks + count; tank++) {
        double heading = dt_random_between(&random, -DT_PI, DT_PI);
        *tank = (dt_entity){.algorithm = DT_RECKON_FPW, .type = {1, 1, 225, 1, 1, 2, 0}};
        tank->motion.position.x = dt_random_between(&random, 200, side_m - 200);
        tank->motion.position.y = dt_random_between(&random, 200, side_m - 200);
        tank->motion.velocity = (dt_vector){SPEED_MPS * sin(heading), SPEED_MPS * cos(heading), 0};
        tank->motion.angles.heading = heading / DT_DEGREE;
    }
    t.moved_ns = dt_clock_ns();
    return t;
}

static void drive(traffic *t, double seconds)
{
    for (int64_t end_ns = dt_clock_ns() + (int64_t)(seconds * 1e9); dt_clock_ns() < end_ns;) {
        int64_t now_ns = dt_clock_ns();
        double step_s = (double)(now_ns - t->moved_ns) / 1e9;
        t->moved_ns = now_ns;
        for (dt_entity *tank = t->tanks; tank < t->tanks + t->count; tank++) {
            tank->motion.position.x += step_s * tank->motion.velocity.x;
            tank->motion.position.y += step_s * tank->motion.velocity.y;
        }
        bench_must(dt_entities_write_states(t->entities, t->tanks, t->count, &bench_error));
        dt_clock_sleep(dt_earlier(500 * DT_MS, end_ns - now_ns));
    }
}

static void stop_traffic(traffic *t)
{
    dt_entities_log_off(t->entities);
    free(t->tanks);
    bench_run("dtctl down sim");
}

/* Drives on, and prints the share of a core that these programs take meanwhile. */
static void measure_cores(traffic *t, const char *site, const char *const *names, size_t count,
                          const char *what, double target)
{
    pid_t pids[MAX_PROGRAMS];
    double used[MAX_PROGRAMS], all = 0;
    for (size_t i = 0; i < count; i++)
        pids[i] = pid_of(site, names[i]);
    int64_t start_ns = dt_clock_ns();
    for (size_t i = 0; i < count; i++)
        used[i] = bench_cpu_seconds(pids[i]);
    drive(t, MEASURED_S);
    double seconds = bench_seconds_since(start_ns);
    for (size_t i = 0; i < count; i++) {
        used[i] = 100 * (bench_cpu_seconds(pids[i]) - used[i]) / seconds;
        all += used[i];
    }
    bench_figure(what, all, "% of a core", target);
    for (size_t i = 0; i < count; i++) {
        char part[64];
        snprintf(part, sizeof part, "    %s", names[i]);
        bench_figure(part, used[i], "% of a core", 0);
    }
}

/* ---- The cases ---- */

static void ruts(void)
{
    enum {
        TANKS = 500,
        SIDE_M = 5000
    };
    int dis = bench_pair_init("ruts", "peer", "--flat 5000x5000 --detail 0.25");
    bench_site_up("ruts", "track");
    bench_site_up("peer", "none");
    pid_t service = pid_of("ruts", "terrainServ");
    double empty_mb = bench_megabytes(service, "status", "VmRSS");

    traffic t = start_traffic(dis, SIDE_M, TANKS);
    int64_t start_ns = t.moved_ns;
    drive(&t, WARM_UP_S);
    const char *const names[] = {"trackDTR", "terrainServ", "entityServ"};
    measure_cores(&t, "ruts", names, DT_COUNT(names), "500 tanks rut at 10 m/s, with a linked site",
                  50);
    double driven_km = TANKS * SPEED_MPS * bench_seconds_since(start_ns) / 1e3;
    stop_traffic(&t);
    dt_clock_sleep(DT_SECOND);

    double km = bench_site_status("ruts", "terrain/clients/trackDTR/counters/metres driven") / 1e3;
    bench_figure("of their paths, left without ruts", fmax(0, 100 * (1 - km / driven_km)), "%", 3);
    bench_figure("a kilometre of both ruts: tiles, of three layers",
                 bench_site_status("ruts", "terrain/ground/tiles") / km, "", 0);
    bench_figure("    in terrainServ's memory, shared and its own",
                 1e3 * (bench_megabytes(service, "status", "VmRSS") - empty_mb) / km, "kB", 0);
    bench_figure("    on the wire, to one linked site",
                 bench_site_status("ruts", "terrain/replication/bytes_sent") / km / 1e3, "kB", 0);
    bench_run("dtctl down ruts && dtctl down peer");
}

/* soilDTR looks at each rut, and thermalDTR cools it. */
static void ruts_among_all(void)
{
    int dis = bench_site_init("all", "--flat 5000x5000");
    bench_site_up("all", NULL);
    traffic t = start_traffic(dis, 5000, 500);
    drive(&t, WARM_UP_S);
    const char *const names[] = {"trackDTR",     "soilDTR",     "thermalDTR",
                                 "minefieldDTR", "terrainServ", "entityServ"};
    measure_cores(&t, "all", names, DT_COUNT(names), "the same on a lone site with every DTR", 0);
    stop_traffic(&t);
    bench_run("dtctl down all");
}

static void mines(void)
{
    enum {
        TANKS = 5000,
        SIDE_M = 20000,
        FIELDS = 20
    };
    int dis = bench_site_init("mines", "--flat %dx%d", SIDE_M, SIDE_M);
    bench_site_up("mines", "minefield");
    for (int field = 0; field < FIELDS; field++)
        bench_run("dtctl mines mines scatter --rect 0,%d,%d,%d --count 5000 --seed %d >/dev/null",
                  1000 * field + 400, SIDE_M, 1000 * field + 600, field);

    traffic t = start_traffic(dis, SIDE_M, TANKS);
    drive(&t, WARM_UP_S);
    const char *const names[] = {"minefieldDTR", "terrainServ", "entityServ"};
    measure_cores(&t, "mines", names, DT_COUNT(names), "100,000 mines against 5,000 tanks", 5);
    stop_traffic(&t);
    bench_figure("mines that went off in all",
                 bench_site_status("mines", "terrain/clients/minefieldDTR/counters/mines set off"),
                 "", 0);
    bench_run("dtctl down mines");
}

int main(void)
{
    bench_begin("Vehicles");
    ruts();
    ruts_among_all();
    mines();
    return 0;
}
