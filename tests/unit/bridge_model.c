/* Spans and ribbons, on databases of the test's own. */
#include "support/ground.h"

#include "dtr/bridge/ribbon.h"
#include "dtr/bridge/span.h"
#include "dtr/minefield/fuse.h"

static dtdb *ditch(double from_x, double to_x, float depth_m)
{
    dtdb *ground = ground_flat(100);
    ground_edit(ground, (dt_rect){from_x, 0, to_x, 100}, DTDB_ADD, -depth_m);
    return ground;
}

static dt_bridge eastward(dt_bridge_type type, double from_x, double to_x)
{
    return (dt_bridge){7, type, .ends = {{from_x, 50}, {to_x, 50}}};
}

static dt_status try_span(const dtdb *ground, const dtdb *water, double from_x, double to_x)
{
    dt_bridge span = eastward(DT_BRIDGE_SPAN, from_x, to_x);
    return dt_bridge_fit(ground, water, &span, &test_error);
}

static double standing(const dtdb *ground, double x, double y)
{
    double z;
    CHECK_OK(dt_standing_surface(ground, (dt_point){x, y}, INFINITY, &z, NULL));
    return z;
}

TEST(a_span_is_stood_on_from_bank_to_bank_on_any_heading)
{
    for (int degrees = 0; degrees < 360; degrees += 35) {
        test_context("heading %d", degrees);
        dtdb *ground = ground_flat(100);
        ground_edit(ground, (dt_rect){45, 45, 55, 55}, DTDB_ADD, -3);
        dt_point way = {sin(degrees * DT_DEGREE), cos(degrees * DT_DEGREE)}, middle = {50, 50};
        dt_bridge span = {7, .ends = {dt_point_plus(middle, -9.6, way),
                                      dt_point_plus(middle, 9.6, way)}},
                  read;
        CHECK_OK(ground_bridge(ground, NULL, &span));
        double last_z = 0;
        for (int i = -110; i <= 110; i++) {
            double z = standing(ground, 50 + 0.1 * i * way.x, 50 + 0.1 * i * way.y);
            CHECK(z >= 0 && fabs(z - last_z) < 0.08);
            last_z = z;
        }
        CHECK_NEAR(standing(ground, 50 + 1.9 * way.y, 50 - 1.9 * way.x), 0.9, 1e-4);
        CHECK_NEAR(standing(ground, 50 + 2.1 * way.y, 50 - 2.1 * way.x), -3, 1e-4);
        CHECK_OK(dt_bridge_get(ground, 7, &read));
        CHECK(read.ends[1].x == span.ends[1].x && read.sections == 3 && read.width_m == 4);
        dtdb_close(ground);
    }
}

TEST(a_span_needs_banks_within_its_length_and_a_refusal_says_why)
{
    dtdb *ground = ditch(41.25, 58, 2), *water = ground_water(ground);
    CHECK_OK(try_span(ground, NULL, 40, 59.2));
    CHECK_REFUSED(try_span(ground, NULL, 36, 55.2), DT_INVALID, "no far bank within the span");
    CHECK_REFUSED(try_span(ground, NULL, 44, 63.2), DT_INVALID, "no near bank within the span");
    CHECK_REFUSED(try_span(ground, NULL, 39.4, 58.6), DT_INVALID, "far end needs 0.9 m of even");
    CHECK_REFUSED(try_span(ground, NULL, 38, 62), DT_INVALID, "24.0 m apart");
    CHECK_REFUSED(try_span(ground, NULL, 10, 10), DT_INVALID, "0.0 m apart");
    CHECK_REFUSED(try_span(ground, NULL, 90, 101), DT_INVALID, "outside the terrain");
    CHECK_REFUSED(try_span(ground, NULL, NAN, 10), DT_INVALID, "outside the terrain");
    ground_flood(water, ground, (dt_rect){0, 0, 100, 100}, -0.5);
    CHECK_REFUSED(try_span(ground, water, 43, 55), DT_INVALID, "1.5 m of water");

    ground_edit(ground, (dt_rect){58.25, 0, 70, 100}, DTDB_ADD, 3);
    CHECK_REFUSED(try_span(ground, NULL, 40, 59.2), DT_INVALID, "differ in height by 3.0 m");
    ground_edit(ground, (dt_rect){19, 0, 21, 100}, DTDB_ADD, 2);
    CHECK_REFUSED(try_span(ground, NULL, 10, 29.2), DT_INVALID, "1.1 m above the deck");
    CHECK_OK(try_span(ground, NULL, 75, 94));
    dtdb_close(water);
    dtdb_close(ground);
}

TEST(a_span_outlasts_a_dent_in_its_bank_and_not_the_loss_of_it)
{
    dtdb *ground = ditch(45, 55, 2);
    dt_bridge span = eastward(DT_BRIDGE_SPAN, 40.4, 59.6);
    int lost;
    CHECK_OK(ground_bridge(ground, NULL, &span));
    ground_edit(ground, (dt_rect){58, 50.75, 62, 55}, DTDB_ADD, -2);
    ground_edit(ground, (dt_rect){38, 45, 45, 55}, DTDB_ADD, -0.3F);
    ground_edit(ground, (dt_rect){46, 45, 57, 55}, DTDB_ADD, -5);
    CHECK_OK(dt_span_inspect(ground, &span, &lost));
    CHECK_EQ(lost, -1);
    ground_edit(ground, (dt_rect){58, 49, 62, 51}, DTDB_ADD, -2);
    CHECK_OK(dt_span_inspect(ground, &span, &lost));
    CHECK_EQ(lost, 1);
    dtdb_close(ground);
}

TEST(a_bridge_carries_a_vehicle_past_mines_unless_that_drives_beneath_it)
{
    dtdb *ground = ditch(45, 55, 6);
    dt_bridge span = eastward(DT_BRIDGE_SPAN, 40.4, 59.6);
    CHECK_OK(ground_bridge(ground, NULL, &span));
    const dt_pose arriving = {{38, 50}, DT_PI / 2}, crossing = {{48, 50}, DT_PI / 2};
    CHECK(dt_mine_is_bridged(ground, &(dt_mine){.at = {42, 50}}, arriving, 0));
    CHECK(!dt_mine_is_bridged(ground, &(dt_mine){.at = {40, 50}}, arriving, 0));
    CHECK(dt_mine_is_bridged(ground, &(dt_mine){.at = {51, 52.2}}, crossing, 0.9));
    CHECK(!dt_mine_is_bridged(ground, &(dt_mine){.at = {50, 50}}, (dt_pose){{50, 47}, 0}, -6));
    CHECK(dt_bridge_carries(ground, (dt_point){42, 50}, -30)); /* on another's terrain */
    dtdb_close(ground);
}

/* ---- Ribbons ---- */

typedef struct river {
    dtdb *ground, *water;
    dt_bridge ribbon;
    dt_deck deck;
} river;

/* 14 sections of 6.7 m, over 84 m of water whose level is 0.5 m beneath the banks. */
static void open_river(river *r, float bed_m)
{
    r->ground = ditch(8, 92, bed_m);
    r->water = ground_water(r->ground);
    ground_flood(r->water, r->ground, (dt_rect){0, 0, 100, 100}, -0.5);
    r->ribbon = eastward(DT_BRIDGE_RIBBON, 3.1, 96.9);
    CHECK_OK(ground_bridge(r->ground, r->water, &r->ribbon));
    CHECK_EQ(r->ribbon.sections, 14);
}

static void load_river(river *r, dt_load load)
{
    CHECK_OK(dt_ribbon_float(r->ground, r->water, &r->ribbon, &load, 1, &r->deck));
}

static void close_river(river *r)
{
    dtdb_close(r->water);
    dtdb_close(r->ground);
}

TEST(a_ribbon_bridge_sinks_around_its_load_until_it_displaces_that_weight_of_water)
{
    river r;
    open_river(&r, 4);
    CHECK_NEAR(standing(r.ground, 50, 53.9), -0.5 - 0.2 + 1.1, 1e-4);
    load_river(&r, (dt_load){{50, 50}, 58000});
    double displaced_kg = 0;
    for (int i = 1; i < 14; i++) {
        displaced_kg += 1000 * 8.1 * 6.7 * r.deck.joints[i].sunk_m;
        CHECK((r.deck.joints[i].sunk_m > r.deck.joints[i - 1].sunk_m) == (i <= 7));
    }
    CHECK_NEAR(displaced_kg, 58000, 0.03 * 58000); /* the shores bear the rest */
    /* An endless chain's own solution: m / (rho b l) / sqrt(1 + 4 (10 / l)^2). */
    CHECK_NEAR(r.deck.joints[7].sunk_m, 0.3395, 0.001);
    load_river(&r, (dt_load){{50, 55}, 58000});
    CHECK(r.deck.joints[7].sunk_m == 0);
    close_river(&r);
}

TEST(a_ribbon_bridge_grounds_in_the_shallows_and_rises_with_a_flood)
{
    river r;
    open_river(&r, 0.8F);
    load_river(&r, (dt_load){{50, 50}, 58000});
    CHECK_NEAR(r.deck.joints[7].rest_z - r.deck.joints[7].sunk_m, -0.8 + 1.1, 1e-4);
    ground_flood(r.water, r.ground, (dt_rect){0, 0, 100, 100}, 1);
    load_river(&r, (dt_load){.mass_kg = 0});
    CHECK_NEAR(r.deck.joints[7].rest_z, 1 + 0.9, 1e-4);
    ground_flood(r.water, r.ground, (dt_rect){0, 0, 100, 100}, -5);
    load_river(&r, (dt_load){.mass_kg = 0});
    CHECK_NEAR(r.deck.joints[7].rest_z, -0.8 + 1.1, 1e-4);
    close_river(&r);
}

TEST(a_ribbon_bridge_needs_water_and_two_low_shores_and_rests_on_their_edges)
{
    dtdb *ground = ditch(30, 70, 8), *water = ground_water(ground);
    dt_bridge ribbon = eastward(DT_BRIDGE_RIBBON, 25, 75);
    dt_bridge short_one = eastward(DT_BRIDGE_RIBBON, 25, 60);
    CHECK_REFUSED(ground_bridge(ground, NULL, &ribbon), DT_INVALID, "none so deep");
    CHECK_REFUSED(ground_bridge(ground, water, &ribbon), DT_INVALID, "none so deep");
    ground_flood(water, ground, (dt_rect){0, 0, 100, 100}, -6);
    CHECK_REFUSED(ground_bridge(ground, water, &ribbon), DT_INVALID, "is too high");
    ground_flood(water, ground, (dt_rect){0, 0, 100, 100}, -2);
    CHECK_REFUSED(ground_bridge(ground, water, &short_one), DT_INVALID, "take it to the shore");
    CHECK_OK(ground_bridge(ground, water, &ribbon));
    for (int i = 240; i < 760; i++)
        CHECK_NEAR(standing(ground, 0.1 * i, 50), standing(ground, 0.1 * (i + 1), 50), 0.1);
    dtdb_close(water);
    dtdb_close(ground);
}
