/* The mobility map's rules, by the M1A1's published limits: a 60% climb, a 2.7 m trench, a 1.1 m
 * step and 1.2 m of water. */
#include "support/proving_ground.h"

#include "util/hash.h"
#include "util/words.h"

#include <stdlib.h>

static proving_ground field;

static dt_mobility_verdict judge(const dt_point *points, size_t count)
{
    dt_mobility_verdict verdict;
    CHECK_OK(dt_mobility_judge(field.spec, &field.world, points, count, &verdict, &test_error));
    return verdict;
}

/* Such as "slow water". */
static const char *words_for(dt_mobility_verdict verdict)
{
    static char text[32];
    snprintf(text, sizeof text, "%s %s", dt_rating_names[verdict.rating],
             dt_rating_cause_names[verdict.cause]);
    return text;
}

static const char *at(double x, double y)
{
    return words_for(judge(&(dt_point){x, y}, 1));
}

static const char *along(double x0, double y0, double x1, double y1)
{
    return words_for(judge((dt_point[]){{x0, y0}, {x1, y1}}, 2));
}

static void raise_ground(dt_rect rect, float by_m)
{
    ground_edit(field.ground, rect, DTDB_ADD, by_m);
}

static double plane(void *grade, dt_point place)
{
    return *(double *)grade * place.x;
}

TEST(mobility_rates_a_slope_by_its_grade_and_a_route_by_the_way_that_it_crosses)
{
    proving_ground_open(&field, 40, "m1a1");
    proving_ground_shape(&field, plane, &(double){0.2});
    CHECK_TEXT(at(20, 20), "go none");
    proving_ground_shape(&field, plane, &(double){0.5});
    CHECK_TEXT(at(20, 20), "slow slope");
    CHECK_TEXT(along(10, 20, 30, 20), "slow slope");
    CHECK_TEXT(along(20, 10, 20, 30), "no-go slope");
    proving_ground_shape(&field, plane, &(double){0.7});
    CHECK_TEXT(at(20, 20), "no-go slope");
    CHECK_CONTAINS(judge(&(dt_point){20, 20}, 1).reason, "a slope of 70%");
    CHECK_TEXT(along(10, 20, 30, 20), "no-go slope");
    CHECK_TEXT(along(30, 20, 10, 20), "slow slope");
    proving_ground_close(&field);
}

TEST(mobility_tells_the_steps_and_gaps_that_stop_a_tank_from_those_that_slow_it)
{
    proving_ground_open(&field, 100, "m1a1");
    raise_ground((dt_rect){20, 0, 22, 40}, -2);
    raise_ground((dt_rect){40, 0, 44, 40}, -2);
    raise_ground((dt_rect){60, 0, 64, 40}, -0.3F);
    raise_ground((dt_rect){20, 60, 100, 100}, 0.9F);
    raise_ground((dt_rect){50, 60, 100, 100}, 1.3F);
    CHECK_TEXT(at(21, 20), "slow gap");
    for (int x = 40; x <= 44; x++)
        CHECK_TEXT(at(x, 20), "no-go gap");
    CHECK_TEXT(at(36, 20), "go none");
    CHECK_TEXT(at(62, 20), "go none");
    CHECK_TEXT(at(20, 80), "slow step");
    CHECK_TEXT(at(50, 80), "no-go step");
    CHECK_TEXT(along(10, 20, 30, 20), "slow gap");
    CHECK_TEXT(along(10, 20, 90, 20), "no-go gap");
    CHECK_TEXT(along(10, 80, 90, 80), "no-go step");
    CHECK_NEAR(judge((dt_point[]){{10, 80}, {90, 80}}, 2).at.x, 50 - 7.9 / 2, 0.4);
    proving_ground_close(&field);
}

TEST(mobility_rates_soil_and_water)
{
    proving_ground_open(&field, 100, "m1a1");
    proving_ground_soil(&field, (dt_rect){10, 10, 30, 30}, "PT", 0);
    proving_ground_soil(&field, (dt_rect){40, 10, 60, 30}, "CL", 0.3);
    raise_ground((dt_rect){0, 50, 100, 100}, -2);
    ground_flood(field.water, field.ground, (dt_rect){0, 60, 40, 100}, -1.2);
    ground_flood(field.water, field.ground, (dt_rect){60, 60, 100, 100}, -0.6);
    CHECK_TEXT(at(20, 20), "no-go soil");
    CHECK_TEXT(at(50, 20), "slow soil");
    CHECK_TEXT(at(20, 80), "slow water");
    CHECK_TEXT(judge(&(dt_point){80, 80}, 1).reason, "water 1.40 m deep; it fords 1.2 m");
    proving_ground_close(&field);
}

TEST(mobility_keeps_half_a_hull_from_mines_and_walls_and_goes_through_holes_and_over_bridges)
{
    proving_ground_open(&field, 100, "m1a1");
    dt_mine mine = dt_mine_default(DT_FUSE_PROXIMITY);
    for (int i = 0; i < 3; i++) {
        mine.at = (dt_point[]){{10, 10}, {50, 80}, {30, 10}}[i];
        mine.trigger_kg = i == 2 ? 1e5 : 150;
        proving_ground_mine(&field, mine);
    }
    CHECK_TEXT(at(10, 12.3), "no-go mine");
    CHECK_TEXT(at(10, 12.4), "go none");
    CHECK_TEXT(at(30, 10), "go none");
    CHECK_TEXT(along(14, 20, 14, 10), "go none");
    CHECK_TEXT(words_for(judge((dt_point[]){{14, 20}, {14, 10}, {14, 20}}, 3)), "no-go mine");
    proving_ground_wall(&field, (dt_point){0, 30}, (dt_point){20, 30}, 3, 3);
    proving_ground_wall(&field, (dt_point){30, 30}, (dt_point){50, 30}, 3, 5);
    proving_ground_wall(&field, (dt_point){60, 30}, (dt_point){80, 30}, 0.8, 0);
    CHECK_TEXT(at(10, 30), "no-go wall");
    CHECK_TEXT(at(40, 30), "go none");
    CHECK_TEXT(at(70, 30), "go none");
    CHECK_TEXT(along(10, 20, 10, 40), "no-go wall");
    CHECK_TEXT(along(40, 20, 40, 40), "go none");

    raise_ground((dt_rect){45, 60, 55, 100}, -2);
    CHECK_TEXT(along(30, 90, 70, 90), "no-go step");
    CHECK_OK(ground_bridge(field.ground, NULL, &(dt_bridge){7, .ends = {{40.4, 80}, {59.6, 80}}}));
    CHECK_TEXT(at(50, 80), "go bridge");
    CHECK_TEXT(at(50, 81.5), "no-go mine");
    CHECK_TEXT(along(30, 80, 70, 80), "go bridge");
    proving_ground_close(&field);
}

TEST(no_mobility_map_is_so_coarse_that_it_loses_a_ditch_a_mine_or_a_bridge)
{
    uint64_t random = test_seed();
    for (int trial = 0; trial < 12; trial++) {
        proving_ground_open(&field, 3000, "m1a1");
        uint32_t side = 2 + dt_random_below(&random, 150);
        double x = dt_random_between(&random, 200, 1000), y = dt_random_between(&random, 200, 1000);
        test_context("%u posts, %g, %g", (unsigned)side, x, y);
        raise_ground((dt_rect){x, y - 20, x + 3.5, y + 20}, -2);
        dt_mine mine = dt_mine_default(DT_FUSE_PRESSURE);
        mine.at = (dt_point){x + 1900, y};
        proving_ground_mine(&field, mine);
        dt_bridge span = {7, .ends = {{x - 5, y + 1900}, {x + 5, y + 1900}}};
        CHECK_OK(ground_bridge(field.ground, NULL, &span));

        dt_mobility_post *posts = calloc((size_t)side * side, sizeof *posts);
        CHECK(posts);
        CHECK_OK(dt_mobility_map(field.spec, &field.world, (dt_rect){0, 0, 3000, 3000}, side, side,
                                 posts, NULL, &test_error));
        double per_m = (side - 1) / 3000.0;
        long column = lround((x + 1.75) * per_m), row = lround(y * per_m);
        CHECK_EQ(posts[row * side + column].rating, DT_RATING_NO_GO);
        CHECK_EQ(posts[row * side + lround((x + 1900) * per_m)].cause, DT_RATED_BY_MINE);
        CHECK_EQ(posts[lround((y + 1900) * per_m) * side + column].cause, DT_RATED_BY_BRIDGE);
        CHECK_EQ(posts[side * side - 1].rating + posts[side * side - 1].cause, 0);
        free(posts);
        proving_ground_close(&field);
    }
}

TEST(a_mobility_map_has_no_seams_and_bars_what_lies_outside)
{
    proving_ground_open(&field, 150.1, "m1a1");
    proving_ground_soil(&field, (dt_rect){0, 0, 151, 151}, "PT", 0);
    static dt_mobility_post posts[300 * 300];
    for (uint32_t side = 7; side <= 300; side += 293) {
        CHECK_OK(dt_mobility_map(field.spec, &field.world, (dt_rect){-31, -20, 171, 182}, side,
                                 side, posts, NULL, &test_error));
        for (uint32_t i = 0; i < side * side; i++)
            CHECK_EQ(posts[i].rating, DT_RATING_NO_GO);
        CHECK(posts[0].cause == DT_RATED_BY_NOTHING && posts[side * (side / 2) + side / 2].cause);
    }
    CHECK_REFUSED(dt_mobility_map(field.spec, &field.world, (dt_rect){0, 0, NAN, 9}, 9, 9, posts,
                                  NULL, &test_error),
                  DT_INVALID, "a rectangle with an area");
    proving_ground_close(&field);
}
