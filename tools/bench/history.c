/* A real site's history of 100,000 changes: what it costs to write, and to go to any moment. */
#include "support/bench.h"
#include "support/craters.h"
#include "support/sites.h"

#include "util/hash.h"
#include "util/rect.h"

#include <dt/history.h>
#include <dt/rut.h>

#include <stdlib.h>
#include <string.h>

enum {
    CHANGES = 100000,
    MOMENTS = 10, /* at which the live digest is taken */
    TURN = 500,   /* changes for one site, before the other has its turn */
    TURNS = 16,
    SIDE_M = 1000, /* the tiles of which nearly fill a default store */
    VEHICLES = 50,
    SPAN = 28, /* posts across a slump, or a vehicle's stretch of ruts */
    SPAN_POSTS = SPAN * SPAN
};

#define SPACING_M 0.25

typedef struct exercise {
    dt_terrain *terrain;
    dtdb_layer_id loose, compaction;
    uint64_t random;
    dt_point crater, vehicles[VEHICLES];
    double headings[VEHICLES];
    int changes;
} exercise;

static dt_point anywhere(exercise *e)
{
    double x = dt_random_between(&e->random, 10, SIDE_M - 10);
    return (dt_point){x, dt_random_between(&e->random, 10, SIDE_M - 10)};
}

static exercise begin_exercise(const char *folder, const char *history_bytes)
{
    bench_site_init(folder, "--flat %dx%d", SIDE_M, SIDE_M);
    bench_run("dtctl config %s/tserv.cfg historyBytes %s", folder, history_bytes);
    exercise e = {bench_terrain_up(folder), .random = 1};
    const dtdb *ground = dt_terrain_ground(e.terrain);
    bench_must(dtdb_layer_find(ground, "loose", &e.loose, &bench_error));
    bench_must(dtdb_layer_find(ground, "compaction", &e.compaction, &bench_error));
    for (int i = 0; i < VEHICLES; i++) {
        e.vehicles[i] = anywhere(&e);
        e.headings[i] = dt_random_between(&e.random, 0, 2 * M_PI);
    }
    return e;
}

static dtdb_window window_around(dt_point at)
{
    return (dtdb_window){(int32_t)(at.x / SPACING_M) - SPAN / 2,
                         (int32_t)(at.y / SPACING_M) - SPAN / 2, SPAN, SPAN};
}

static void dig(exercise *e)
{
    e->crater = bench_dig(e->terrain, (dt_rect){10, 10, SIDE_M - 10, SIDE_M - 10}, &e->random);
}

/* The last crater's wall slides, roughly, towards its floor. */
static void slump(exercise *e)
{
    float offsets[SPAN_POSTS];
    for (int row = 0; row < SPAN; row++)
        for (int column = 0; column < SPAN; column++) {
            double from_centre_m = SPACING_M * hypot(column - SPAN / 2.0, row - SPAN / 2.0);
            double rise_m = 0.03 * (2 - from_centre_m) * dt_random_between(&e->random, 0.5, 1);
            offsets[row * SPAN + column] = fabs(from_centre_m - 2) < 1.2 ? (float)rise_m : 0;
        }
    dtdb_window window = window_around(e->crater);
    const dtdb_patch patches[] = {{DTDB_ELEVATION, DTDB_ADD, window, .values = offsets},
                                  {e->loose, DTDB_ADD, window, .values = offsets}};
    bench_must(dt_terrain_write(e->terrain, &(dtdb_update){patches, DT_COUNT(patches)},
                                &(dt_write){.cause = "a slump"}, &bench_error));
}

/* A metre of a tank's two ruts, with their compaction and its bookmark. */
static void drive(exercise *e)
{
    uint32_t number = dt_random_below(&e->random, VEHICLES);
    dt_point from = e->vehicles[number];
    double heading = e->headings[number] += dt_random_between(&e->random, -0.05, 0.05);
    dt_point ahead = {cos(heading), sin(heading)}, to = {from.x + ahead.x, from.y + ahead.y};
    bool inside = dt_rect_holds((dt_rect){9, 9, SIDE_M - 9, SIDE_M - 9}, to);
    e->vehicles[number] = inside ? to : anywhere(e);

    const dt_rut rut = {DT_RUT_PRESSED, 0.63, 0.4, 0.06, 0.45, 0.6, 0.5};
    const dt_grid grid = {{0, 0}, SPACING_M, 4 * SIDE_M + 1, 4 * SIDE_M + 1};
    dtdb_window window = window_around(from);
    float offsets[SPAN_POSTS] = {0}, packed[SPAN_POSTS] = {0};
    uint8_t pressed[SPAN_POSTS] = {0};
    for (int side = -1; side <= 1; side += 2) {
        dt_point aside = {-1.4 * side * ahead.y, 1.4 * side * ahead.x};
        dt_point start = {from.x + aside.x, from.y + aside.y};
        const dt_rut_stroke stroke = {start, {to.x + aside.x, to.y + aside.y}, start};
        dt_rut_post posts[SPAN_POSTS] = {0};
        size_t count = dt_rut_cover(&rut, &stroke, &grid, posts, SPAN_POSTS);
        dt_rut_press(&rut, posts, count);
        for (size_t i = 0; i < count; i++) {
            size_t at = (posts[i].row - window.row) * SPAN + posts[i].column - window.column;
            offsets[at] += posts[i].offset_m;
            packed[at] = posts[i].packed_m;
            pressed[at] = posts[i].packed_m > 0;
        }
    }
    const dtdb_patch patches[] = {
        {DTDB_ELEVATION, DTDB_ADD, window, .values = offsets},
        {e->compaction, DTDB_SET, window, .values = packed, .mask = pressed}};
    dtdb_record bookmark = {2000, number, .box = dt_rect_around(to, 0), .size = 48};
    memcpy(bookmark.data, &to, sizeof to);
    bench_must(dt_terrain_write(e->terrain,
                                &(dtdb_update){patches, DT_COUNT(patches), &bookmark, 1},
                                &(dt_write){.cause = "ruts"}, &bench_error));
}

/* Of five changes, one is a crater 5 m across, one a slump, and three are ruts. */
static void change(exercise *e, int count)
{
    for (int i = 0; i < count; i++, e->changes++)
        (e->changes % 5 == 0 ? dig : e->changes % 5 == 1 ? slump : drive)(e);
}

static double daemon_cpu_us(const exercise *e)
{
    return 1e6 * bench_cpu_seconds(bench_service_pid(e->terrain));
}

static void measure_writing(exercise *kept)
{
    exercise bare = begin_exercise("bare", "0");
    double kept_us = -daemon_cpu_us(kept), bare_us = -daemon_cpu_us(&bare);
    for (int turn = 0; turn < TURNS; turn++) {
        change(kept, TURN);
        change(&bare, TURN);
    }
    kept_us += daemon_cpu_us(kept);
    bare_us += daemon_cpu_us(&bare);
    bench_ratio("terrainServ's CPU for a change; with no history", kept_us / (TURN * TURNS),
                bare_us / (TURN * TURNS), "us", 1.2);
    dt_terrain_log_off(bare.terrain);
    bench_run("dtctl down bare");
}

typedef struct moment {
    int64_t time_us;
    uint64_t digest;
} moment;

static double ms_since(int64_t start_ns)
{
    return 1000 * bench_seconds_since(start_ns);
}

static void count_area(void *count, const dt_hey_you *area)
{
    (void)area;
    ++*(size_t *)count;
}

static double time_move(dt_past *past, int64_t time_us)
{
    size_t areas = 0;
    int64_t start_ns = dt_clock_ns();
    bench_must(dt_past_move(past, time_us, count_area, &areas, &bench_error));
    return ms_since(start_ns);
}

static double time_visit(dt_past *past, const moment *then)
{
    double ms = time_move(past, then->time_us);
    bench_require(bench_digest(dt_past_ground(past)) == then->digest,
                  "a past ground is not what the site had");
    return ms;
}

static void measure_moves(const dtdb *ground, const moment *moments)
{
    dt_history *history;
    dt_past *past;
    int64_t start_ns = dt_clock_ns();
    bench_must(dt_history_open("kept", &history, &bench_error));
    bench_must(dt_past_open(history, dtdb_describe(ground), &past, &bench_error));
    double open_ms = ms_since(start_ns);
    dt_history_span span = dt_history_span_now(history);
    bench_require(span.entry_count == CHANGES, "the history lacks some of the changes");
    bench_figure("opening it, and going to its end", open_ms + time_visit(past, &moments[MOMENTS]),
                 "ms", 1000);
    bench_figure("  back to its start", time_visit(past, &moments[0]), "ms", 1000);

    double slowest_ms = 0, steps_ms[101];
    for (int i = 1; i <= MOMENTS; i++) /* 7 shares no factor with 11, so each is visited */
        slowest_ms = fmax(slowest_ms, time_visit(past, &moments[7 * i % (MOMENTS + 1)]));
    bench_figure("  the slowest of 10 leaps, forwards and back", slowest_ms, "ms", 1000);
    for (size_t i = 0; i < DT_COUNT(steps_ms); i++) {
        dt_history_entry entry;
        bench_must(dt_history_entry_get(history, CHANGES * 3 / 4 - 100 * i, &entry));
        steps_ms[i] = time_move(past, entry.time_us);
    }
    bench_figure("  a slider's step back, of 100 changes",
                 bench_median(steps_ms, DT_COUNT(steps_ms)), "ms", 0);
    dt_past_close(past);
    dt_history_close(history);

    start_ns = dt_clock_ns();
    bench_run("dtctl query kept 500 500 --time end >/dev/null");
    bench_figure("  the whole of `dtctl query --time end`", ms_since(start_ns), "ms", 1000);
}

int main(void)
{
    bench_begin("A history of 100,000 craters, slumps and ruts");
    exercise kept = begin_exercise("kept", "536870912");
    const dtdb *ground = dt_terrain_ground(kept.terrain);
    moment moments[MOMENTS + 1] = {{dt_clock_wall_ns() / DT_US, bench_digest(ground)}};
    measure_writing(&kept);
    for (int i = 1, first = kept.changes; i <= MOMENTS; i++) {
        change(&kept, first + (CHANGES - first) * i / MOMENTS - kept.changes);
        moments[i] = (moment){dt_clock_wall_ns() / DT_US, bench_digest(ground)};
    }
    bench_figure("its size", bench_status(dt_terrain_client(kept.terrain), "history/bytes") / 1e6,
                 "MB", 0);
    bench_figure("  the tiles of the ground at its end", dtdb_usage_now(ground).tiles / 1e3,
                 "thousand", 0);
    measure_moves(ground, moments);
    dt_terrain_log_off(kept.terrain);
    return 0;
}
