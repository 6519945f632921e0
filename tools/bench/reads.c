/* A client's direct reads of a site, beside plain bilinear reads of a private array at the same
 * places. */
#include "support/bench.h"
#include "support/sites.h"

#include "util/hash.h"
#include "util/rect.h"

#include <dt/raster.h>
#include <dt/terrain.h>

#include <math.h>
#include <stdlib.h>

/* 4 km of 1 m posts, as lidar gives, with 0.25 m detail. One 500 m square is changed all over. */
enum {
    POSTS = 4097,
    CHANGED_POSTS = 2001,
    BAND = 64, /* of its rows, in one update */
    POINTS = 1 << 17,
    SIDE = 257,
    ROUNDS = 101
};
static const dt_rect extent = {564000, 146000, 568096, 150096};
static const dt_rect changed = {564100, 146100, 564600, 146600};
static const dt_rect unchanged = {564700, 146000, 568096, 150096};

/* The baseline's ground: the base, or the changed square at its detail spacing. */
typedef struct array {
    float *posts;
    int columns, rows;
    double x0, y0, per_metre;
} array;

typedef struct trial {
    const dtdb *db;
    array plain;
    dt_point points[POINTS];
    dtdb_area area;
    size_t warming_passes;
    float ours[POINTS], theirs[POINTS];
} trial;

static inline float bilinear(const array *a, double x, double y)
{
    double u = (x - a->x0) * a->per_metre, v = (y - a->y0) * a->per_metre;
    if (!(u >= 0 && u < a->columns - 1 && v >= 0 && v < a->rows - 1))
        return 0;
    int i = (int)u, j = (int)v;
    float east = (float)(u - i), north = (float)(v - j);
    const float *at = a->posts + (size_t)j * a->columns + i, *above = at + a->columns;
    float left = at[0] + north * (above[0] - at[0]), right = at[1] + north * (above[1] - at[1]);
    return left + east * (right - left);
}

static void our_points(void *context)
{
    trial *t = context;
    const dtdb *db = t->db;
    for (size_t i = 0; i < POINTS; i++)
        dtdb_point(db, DTDB_ELEVATION, t->points[i].x, t->points[i].y, &t->ours[i]);
}

static void plain_points(void *context)
{
    trial *t = context;
    array plain = t->plain;
    for (size_t i = 0; i < POINTS; i++)
        t->theirs[i] = bilinear(&plain, t->points[i].x, t->points[i].y);
}

static void our_area(void *context)
{
    trial *t = context;
    bench_must(dtdb_query(t->db, &t->area, &(dtdb_output){.z = t->ours}, 1, &bench_error));
}

static dt_point between(dt_point a, dt_point b, double t)
{
    return (dt_point){a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)};
}

static void plain_area(void *context)
{
    trial *t = context;
    array plain = t->plain;
    const dt_point *c = t->area.corners;
    for (int row = 0; row < SIDE; row++) {
        dt_point from = between(c[0], c[3], row / (SIDE - 1.0));
        dt_point to = between(c[1], c[2], row / (SIDE - 1.0));
        dt_point step = {(to.x - from.x) / (SIDE - 1), (to.y - from.y) / (SIDE - 1)};
        for (int i = 0; i < SIDE; i++, from.x += step.x, from.y += step.y)
            t->theirs[row * SIDE + i] = bilinear(&plain, from.x, from.y);
    }
}

static void race(trial *t, const char *what, void (*ours)(void *), void (*plain)(void *),
                 size_t count, double target)
{
    double ours_s, plain_s;
    bench_pair_warmed(ours, plain, t, t->warming_passes, ROUNDS, &ours_s, &plain_s);
    for (size_t i = 0; i < count; i++)
        if (fabsf(t->ours[i] - t->theirs[i]) > 1e-3f)
            bench_must(dt_fail(&bench_error, DT_DAMAGED, "%s: sample %zu is %g, not %g", what, i,
                               t->ours[i], t->theirs[i]));
    bench_ratio(what, ours_s * 1e9 / (double)count, plain_s * 1e9 / (double)count, "ns", target);
}

static void race_at_random(trial *t, const char *what, dt_rect rect, double target)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < POINTS; i++) {
        t->points[i].x = dt_random_between(&seed, rect.x0, rect.x1);
        t->points[i].y = dt_random_between(&seed, rect.y0, rect.y1);
    }
    race(t, what, our_points, plain_points, POINTS, target);
}

/* In some of these the plain array fits a cache that the base and the tiles together do not. That
 * shows most when each side has the cache to itself, so the time is of a third pass in a row. */
static void race_within(trial *t, int side_m)
{
    char what[64];
    snprintf(what, sizeof what, "changed ground, at random within %d m, warm", side_m);
    t->warming_passes = 2;
    race_at_random(t, what, dt_rect_grown(changed, (side_m - (changed.x1 - changed.x0)) / 2), 3);
    t->warming_passes = 0;
}

static void race_points(trial *t, const char *path, const char *random, dt_rect rect, double target)
{
    /* A vehicle's wanderings, 0.2 m at a step. */
    for (size_t i = 0; i < POINTS; i++)
        t->points[i] = (dt_point){rect.x0 + 250 + 240 * sin((double)i * 7.1e-4),
                                  rect.y0 + 250 + 240 * sin((double)i * 9.3e-4 + 1)};
    race(t, path, our_points, plain_points, POINTS, target);
    race_at_random(t, random, rect, target);
}

static void race_areas(trial *t, const char *upright, const char *any, double width_m)
{
    double x = changed.x0 + 1.3, y = changed.y0 + 2.1, w = width_m;
    t->area = dtdb_area_upright((dt_rect){x, y, x + w, y + w}, SIDE, SIDE);
    race(t, upright, our_area, plain_area, (size_t)SIDE * SIDE, 1.5);
    t->area = (dtdb_area){
        {{x + 0.3 * w, y}, {x + w, y + 0.2 * w}, {x + 0.8 * w, y + w}, {x, y + 0.7 * w}},
        SIDE,
        SIDE};
    race(t, any, our_area, plain_area, (size_t)SIDE * SIDE, 4);
}

static dtdb_raster make_ground(dt_rect rect, uint32_t posts, double relief_m)
{
    dtdb_raster ground;
    bench_must(dtdb_raster_create(rect, posts, posts, &ground, &bench_error));
    for (size_t j = 0; j < posts; j++)
        for (size_t i = 0; i < posts; i++)
            ground.posts[j * posts + i] =
                (float)(relief_m * (3 + sin((double)i * 0.013) + cos((double)j * 0.017)));
    return ground;
}

static array array_of(const dtdb_raster *ground)
{
    return (array){ground->posts,        (int)ground->columns, (int)ground->rows,
                   ground->south_west.x, ground->south_west.y, 1 / ground->spacing_x};
}

static dt_terrain *open_site(const dtdb_raster *base)
{
    bench_must(dtdb_raster_write(base, "base.dtg", NULL, NULL, &bench_error));
    bench_site_init("site", "--terrain base.dtg --origin 46,15");
    return bench_terrain_up("site");
}

/* Adds the offsets to the changed square, and replaces them with the heights that result. */
static void change_square(dt_terrain *terrain, dtdb_raster *square)
{
    const dtdb *db = dt_terrain_ground(terrain);
    dtdb_window all = dtdb_window_within(db, DTDB_ELEVATION, changed);
    for (uint32_t row = 0; row < all.rows; row += BAND) {
        dtdb_window band = {all.column, all.row + (int32_t)row, all.columns,
                            all.rows - row < BAND ? all.rows - row : BAND};
        dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD, band,
                            .values = square->posts + (size_t)row * all.columns};
        bench_must(dt_terrain_write(terrain, &(dtdb_update){&patch, .patch_count = 1}, NULL,
                                    &bench_error));
    }
    dtdb_window_output now = {DTDB_ELEVATION, DTDB_VALUE, all, square->posts};
    bench_must(dtdb_window_read(db, &now, 1, NULL, &bench_error));
}

int main(void)
{
    bench_begin("A client's direct reads, for each point or sample");
    dtdb_raster base = make_ground(extent, POSTS, 50);
    dtdb_raster square = make_ground(changed, CHANGED_POSTS, 0.2);
    dt_terrain *terrain = open_site(&base);
    change_square(terrain, &square);

    static trial t;
    t.db = dt_terrain_ground(terrain);
    t.plain = array_of(&base);
    race_points(&t, "unchanged ground, along a path", "unchanged ground, at random", unchanged, 2);
    t.plain = array_of(&square);
    race_points(&t, "changed ground, along a path", "changed ground, at random", changed, 3);
    race_at_random(&t, "changed ground, at random within 300 m", dt_rect_grown(changed, -100), 3);
    for (int side_m = 180; side_m <= 420; side_m += 60)
        race_within(&t, side_m);
    race_areas(&t, "257 by 257 over 64 m, upright", "257 by 257 over 64 m, any quadrilateral", 64);
    race_areas(&t, "257 by 257 over 490 m, upright", "257 by 257 over 490 m, any quadrilateral",
               490);

    dt_terrain_log_off(terrain);
    dtdb_raster_free(&base);
    dtdb_raster_free(&square);
    return 0;
}
