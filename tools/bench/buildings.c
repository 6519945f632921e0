/* Sight lines of 1 km among 10,000 buildings, beside the same lines on bare ground. Only lines that
 * get to their ends are timed, since one that is blocked early is cheaper than on bare ground. */
#include "support/bench.h"

#include "util/hash.h"
#include "util/placement.h"

#include <dt/analysis.h>
#include <dt/solid.h>

#include <stdio.h>
#include <stdlib.h>

#define BLOCKS 100 /* along each side of the town */
#define BLOCK_M 40.0
#define TOWN_M (BLOCKS * BLOCK_M)
#define LINES 4000

typedef struct scene {
    dtdb *town, *bare;
    dtdb_sight_line lines[LINES];
} scene;

/* From 10 to 24 m a side and from 4 to 15 m high, turned any way. */
static void put_building(FILE *file, int column, int row, uint64_t *random)
{
    double half_x = dt_random_between(random, 5, 12), half_y = dt_random_between(random, 5, 12);
    dt_turn turn = dt_turn_of(dt_random_between(random, 0, DT_PI));
    fprintf(file,
            "%s{\"type\":\"Feature\",\"properties\":{\"height\":%.1f},"
            "\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[",
            column + row > 0 ? ",\n" : "", dt_random_between(random, 4, 15));
    for (int i = 0; i <= 4; i++) {
        double x = i % 4 < 2 ? -half_x : half_x, y = (i + 1) % 4 < 2 ? -half_y : half_y;
        fprintf(file, "%s[%.2f,%.2f]", i ? "," : "",
                (column + 0.5) * BLOCK_M + x * turn.cos - y * turn.sin,
                (row + 0.5) * BLOCK_M + x * turn.sin + y * turn.cos);
    }
    fputs("]]}}", file);
}

static void build(scene *s, uint64_t *random)
{
    FILE *file = fopen("town.geojson", "w");
    if (!file)
        bench_must(dt_fail_errno(&bench_error, "cannot write town.geojson"));
    fputs("{\"type\":\"FeatureCollection\",\"features\":[", file);
    for (int i = 0; i < BLOCKS * BLOCKS; i++)
        put_building(file, i % BLOCKS, i / BLOCKS, random);
    fputs("]}", file);
    fclose(file);

    /* Posts 30 m apart: the coarser the ground, the cheaper the baseline. */
    dtdb_raster ground;
    const dtdb_fractal gentle = {.levels = 4, .sigma_m = 1, .hurst = 0.9, .seed = 1};
    bench_must(dtdb_fractal_create((dt_rect){0, 0, TOWN_M, TOWN_M}, 134, 134, &gentle, NULL,
                                   &ground, &bench_error));
    const dtdb_layer elevation = {"elevation", .detail_spacing_m = 0.25, .columns = 134,
                                  .rows = 134, .posts = ground.posts};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = (dt_rect){0, 0, TOWN_M, TOWN_M};
    spec.layers = &elevation;
    spec.layer_count = 1;
    bench_must(dtdb_create(&spec, NULL, 0, &s->bare, &bench_error));

    int64_t start_ns = dt_clock_ns();
    dt_solid *walls;
    bench_must(dt_walls_read("town.geojson", &spec, NULL, &walls, &spec.wall_count, &bench_error));
    spec.walls = walls;
    bench_must(dtdb_create(&spec, NULL, 0, &s->town, &bench_error));
    bench_figure("reading and indexing them", (double)(dt_clock_ns() - start_ns) / 1e6, "ms", 0);
    free(walls);
    dtdb_raster_free(&ground);
}

static dtdb_sight_line any_way(uint64_t *random, double from_height_m, double to_height_m)
{
    dt_point from = {dt_random_between(random, 1000, 3000), 0};
    from.y = dt_random_between(random, 1000, 3000);
    dt_turn way = dt_turn_of(dt_random_between(random, 0, 2 * DT_PI));
    return (dtdb_sight_line){
        from, {from.x + 1000 * way.cos, from.y + 1000 * way.sin}, from_height_m, to_height_m};
}

static dtdb_sight_line over_roofs(uint64_t *random)
{
    return any_way(random, 16, 16);
}

static dtdb_sight_line from_a_tower(uint64_t *random)
{
    return any_way(random, 50, 2);
}

static dtdb_sight_line down_a_street(uint64_t *random)
{
    dtdb_sight_line line = any_way(random, 2, 2);
    double street_m = round(line.from.x / BLOCK_M) * BLOCK_M, start_m = line.from.y;
    line.from = (dt_point){street_m + dt_random_between(random, -6, 6), start_m};
    line.to = (dt_point){street_m + dt_random_between(random, -6, 6), start_m + 1000};
    if (dt_random(random) % 2)
        return line;
    return (dtdb_sight_line){{line.from.y, line.from.x}, {line.to.y, line.to.x}, 2, 2};
}

static bool is_blocked(const dtdb *db, const dtdb_sight_line *line)
{
    dtdb_sight_result result;
    bench_must(dtdb_sight(db, line, &result, &bench_error));
    return result.blocked;
}

static void look_along(const dtdb *db, const scene *s)
{
    for (size_t i = 0; i < LINES; i++)
        if (is_blocked(db, &s->lines[i]))
            bench_must(dt_fail(&bench_error, DT_DAMAGED, "a clear line is blocked"));
}

static void in_town(void *context)
{
    const scene *s = context;
    look_along(s->town, s);
}

static void on_bare_ground(void *context)
{
    const scene *s = context;
    look_along(s->bare, s);
}

static void compare(scene *s, const char *what, dtdb_sight_line (*draw)(uint64_t *),
                    uint64_t *random)
{
    for (size_t i = 0; i < LINES; i += !is_blocked(s->town, &s->lines[i]))
        s->lines[i] = draw(random);
    double town_s, bare_s;
    bench_pair(in_town, on_bare_ground, s, 31, &town_s, &bare_s);
    bench_ratio(what, 1e6 * town_s / LINES, 1e6 * bare_s / LINES, "us", 2);
}

int main(void)
{
    static scene s;
    uint64_t random = 1;
    bench_begin("A clear sight line of 1 km among 10,000 buildings, against bare ground");
    build(&s, &random);
    compare(&s, "just over the roofs", over_roofs, &random);
    compare(&s, "from a tower 50 m high to the street", from_a_tower, &random);
    compare(&s, "down a street, 2 m up", down_a_street, &random);
    dtdb_close(s.town);
    dtdb_close(s.bare);
    return 0;
}
