/* The mobility map against the vehicle, driven over the same seeded ground with no service. */
#include "support/proving_ground.h"
#include "support/shell.h"

#include "dtr/vehicle/trial.h"
#include "util/hash.h"
#include "util/pose.h"

#include <stdio.h>
#include <stdlib.h>

#define SIDE_M 64.0
#define HALF_ROUTE_M 20.0
#define MAP_POSTS 170 /* along a side, at the most */
#define ROUTES 240

/* One obstacle across the middle of rolling ground, in its own axes: it runs along x. */
typedef struct scene {
    uint64_t random;
    proving_ground field;
    dt_pose pose;
    double width_m, height_m, side_grade; /* of a ditch, a bank or a ramp */
    bool is_ramp;
    double swell_m, phase;
} scene;

static double between(scene *s, double low, double high)
{
    return dt_random_between(&s->random, low, high);
}

static double height_at(void *context, dt_point at)
{
    const scene *s = context;
    double y = dt_pose_from_map(s->pose, at).y, tall_m = fabs(s->height_m);
    double in_m = s->is_ramp ? y + tall_m / s->side_grade / 2 : s->width_m / 2 - fabs(y);
    return copysign(fmin(tall_m, fmax(0, in_m * s->side_grade)), s->height_m) +
           s->swell_m * sin(at.x / 7 + s->phase) * cos(at.y / 9 - s->phase);
}

static void shape(scene *s, double width_m, double height_m, double side_grade)
{
    s->width_m = width_m;
    s->height_m = height_m;
    s->side_grade = side_grade;
    proving_ground_shape(&s->field, height_at, s);
}

/* ---- The obstacles. Each is drawn from a range that holds the vehicles' limits ---- */

static void make_slope(scene *s)
{
    double grade = between(s, 0.15, 1);
    s->is_ramp = true;
    shape(s, 0, 14 * grade, grade);
}

static void make_step(scene *s)
{
    s->is_ramp = true;
    shape(s, 0, between(s, 0.2, 2), 50);
}

static void make_trench(scene *s)
{
    double width_m = between(s, 0.8, 4.5);
    shape(s, width_m, -between(s, 1.2, 3), 50);
}

static void make_dozed_ditch(scene *s)
{
    double width_m = between(s, 3, 9), depth_m = between(s, 0.3, 2.5);
    shape(s, width_m, -depth_m, between(s, 0.5, 2));
}

static void make_marsh(scene *s)
{
    static const char *const classes[] = {"PT", "OH", "ML", "CH", "CL", "MH"};
    shape(s, 0, 0, 1);
    const char *name = classes[dt_random_below(&s->random, DT_COUNT(classes))];
    double loose_m = between(s, -0.2, 0.4);
    proving_ground_soil(&s->field, (dt_rect){20, 20, 44, 44}, name, fmax(0, loose_m));
}

static void make_river(scene *s)
{
    s->swell_m = 0;
    shape(s, 26, -2.5, 0.25);
    ground_flood(s->field.water, s->field.ground, (dt_rect){0, 0, SIDE_M, SIDE_M},
                 between(s, -2.3, -0.3));
}

static void make_minefield(scene *s)
{
    shape(s, 0, 0, 1);
    for (int i = 0; i < 14; i++) {
        dt_mine mine = dt_mine_default(i % 4 ? DT_FUSE_PROXIMITY : DT_FUSE_PRESSURE);
        double along_m = between(s, -28, 28);
        mine.at = dt_pose_to_map(s->pose, (dt_point){along_m, between(s, -8, 8)});
        proving_ground_mine(&s->field, mine);
    }
}

static void make_wall(scene *s)
{
    s->swell_m = 0;
    shape(s, 0, 0, 1);
    double height_m = between(s, 0.3, 4), hole_m = between(s, -2, 9);
    proving_ground_wall(&s->field, dt_pose_to_map(s->pose, (dt_point){-30, 0}),
                        dt_pose_to_map(s->pose, (dt_point){30, 0}), height_m, fmax(0, hole_m));
}

static void make_bridge(scene *s)
{
    shape(s, between(s, 6, 14), -2.5, 3);
    double aside_m = between(s, 0, 1) < 0.6 ? 0 : between(s, 5, 9);
    dt_bridge span = {7, .ends = {dt_pose_to_map(s->pose, (dt_point){aside_m, -9.6}),
                                  dt_pose_to_map(s->pose, (dt_point){aside_m, 9.6})}};
    CHECK_OK(ground_bridge(s->field.ground, NULL, &span));
}

static void make_craters(scene *s)
{
    shape(s, 0, 0, 1);
    for (int i = 0; i < 8; i++) {
        double x = between(s, 18, 46), y = between(s, 18, 46);
        proving_ground_crater(&s->field, (dt_point){x, y}, between(s, 1, 5));
    }
}

static const struct obstacle {
    const char *name;
    void (*make)(scene *s);
    double skew_deg; /* the most that a route is off square */
} obstacles[] = {
    {"slope", make_slope, 15},       {"step", make_step, 15},  {"trench", make_trench, 15},
    {"ditch", make_dozed_ditch, 15}, {"soil", make_marsh, 90}, {"water", make_river, 25},
    {"mines", make_minefield, 40},   {"wall", make_wall, 15},  {"bridge", make_bridge, 0},
    {"craters", make_craters, 90},
};

/* ---- The trial ---- */

/* The map is of the route's surroundings, at the spacing that dtctl would choose. */
static bool map_lets_through(const scene *s, const dt_point route[2])
{
    static dt_mobility_post posts[MAP_POSTS * MAP_POSTS];
    dt_rect rect = {floor(fmin(route[0].x, route[1].x)), floor(fmin(route[0].y, route[1].y)),
                    floor(fmax(route[0].x, route[1].x)) + 1,
                    floor(fmax(route[0].y, route[1].y)) + 1};
    uint32_t columns = (uint32_t)(4 * (rect.x1 - rect.x0)) + 1;
    CHECK_OK(dt_mobility_map(s->field.spec, &s->field.world, rect, columns,
                             (uint32_t)(4 * (rect.y1 - rect.y0)) + 1, posts, NULL, &test_error));
    for (int i = 0; i <= 800; i++) {
        dt_point at = dt_point_plus(route[0], i / 800.0, dt_point_less(route[1], route[0]));
        if (posts[lround(4 * (at.y - rect.y0)) * columns + lround(4 * (at.x - rect.x0))].rating ==
            DT_RATING_NO_GO)
            return false;
    }
    return true;
}

typedef struct tally {
    int routes, arrived, map_agrees, verdict_agrees;
} tally;

static void try_route(uint64_t seed, const struct obstacle *obstacle, const char *vehicle, tally *t)
{
    scene s = {.random = seed};
    s.pose = (dt_pose){{SIDE_M / 2, SIDE_M / 2}, between(&s, -DT_PI, DT_PI)};
    s.swell_m = between(&s, 0, 0.4);
    s.phase = between(&s, 0, 7);
    proving_ground_open(&s.field, SIDE_M, vehicle);
    obstacle->make(&s);
    dt_pose way = {s.pose.at,
                   s.pose.heading_rad + between(&s, -1, 1) * obstacle->skew_deg * DT_DEGREE};
    const dt_point route[] = {dt_pose_to_map(way, (dt_point){0, -HALF_ROUTE_M}),
                              dt_pose_to_map(way, (dt_point){0, HALF_ROUTE_M})};

    dt_vehicle driven;
    dt_mobility_verdict verdict;
    CHECK_OK(dt_vehicle_try_route(s.field.spec, &s.field.world, route, 2, 0, &driven, NULL,
                                  &test_error));
    CHECK_OK(dt_mobility_judge(s.field.spec, &s.field.world, route, 2, &verdict, &test_error));
    bool arrived = driven.hindrance == DT_UNHINDERED;
    t->routes++;
    t->arrived += arrived;
    t->map_agrees += map_lets_through(&s, route) == arrived;
    t->verdict_agrees += (verdict.rating != DT_RATING_NO_GO) == arrived;
    proving_ground_close(&s.field);
}

TEST(the_mobility_map_and_the_driven_vehicle_agree_on_nine_routes_in_ten)
{
    static const char *const vehicles[] = {"m1a1", "dozer", "m1a1", "avlb"};
    uint64_t random = test_seed();
    tally all = {0};
    char table[1024] = "";
    for (const struct obstacle *o = obstacles; o < obstacles + DT_COUNT(obstacles); o++) {
        tally t = {0};
        for (size_t i = 0; i < ROUTES / DT_COUNT(obstacles); i++)
            try_route(dt_random(&random), o, vehicles[i % DT_COUNT(vehicles)], &t);
        snprintf(table + strlen(table), sizeof table - strlen(table),
                 "\n%-8s %d routes, %d arrived; the map agrees on %d, the verdict on %d", o->name,
                 t.routes, t.arrived, t.map_agrees, t.verdict_agrees);
        test_context("%s", table);
        CHECK(t.arrived > 0 && t.arrived < t.routes);
        all = (tally){all.routes + t.routes, all.arrived + t.arrived, all.map_agrees + t.map_agrees,
                      all.verdict_agrees + t.verdict_agrees};
    }
    if (getenv("DT_TALLY"))
        write_text(getenv("DT_TALLY"), "%s\n", table + 1);
    CHECK(all.arrived > ROUTES / 3 && all.arrived < 2 * ROUTES / 3);
    CHECK(10 * all.map_agrees >= 9 * ROUTES);
    CHECK(10 * all.verdict_agrees >= 9 * ROUTES);
}
