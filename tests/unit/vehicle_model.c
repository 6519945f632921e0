/* The tracked vehicle, driven over small grounds. The M1A1's figures are its published ones:
 * 67 km/h, 32 km/h in 7 s, a 60% climb, a 2.7 m trench and a 1.1 m step. */
#include "support/ground.h"
#include "support/shell.h"

#include "dtr/traffic/chassis.h"
#include "dtr/vehicle/trial.h"
#include "util/hash.h"
#include "util/placement.h"

#include <dt/fluid.h>
#include <dt/solid.h>
#include <dt/vehicle.h>

enum {
    SOIL = 1,
    LOOSE,
    COMPACTION
};

static const dt_vehicle_controls flat_out = {.throttle = 1, .range = DT_RANGE_DRIVE};

/* A field 40 m wide, that runs north. */
static struct {
    dt_vehicle_spec *spec;
    dt_soils *soils;
    dtdb *ground;
    dt_vehicle_world world;
    dt_vehicle vehicle;
    double seconds;
} field;

static void open_field(const char *vehicle, const char *soil_name, double length_m,
                       double east_grade, double north_grade)
{
    dt_vehicle_spec_free(field.spec);
    CHECK_OK(dt_vehicle_spec_load(vehicle, NULL, &field.spec, &test_error));
    if (!field.soils)
        CHECK_OK(dt_soils_load(NULL, NULL, &field.soils, &test_error));
    const dt_soil *soil;
    CHECK_OK(dt_soils_find(field.soils, soil_name, &soil, &test_error));
    float east = (float)(40 * east_grade), north = (float)(length_m * north_grade);
    const float corners[] = {0, east, north, east + north};
    const dtdb_layer layers[] = {
        {"elevation", .detail_spacing_m = 0.1, .columns = 2, .rows = 2, .posts = corners},
        {"soil", DTDB_BITMAP, DTDB_LATEST, .constant = (float)soil->number},
        {"loose", .merge = DTDB_ADDITIVE},
        {"compaction", .merge = DTDB_LATEST},
    };
    if (field.ground)
        dtdb_close(field.ground);
    field.ground = ground_create(ground_spec((dt_rect){0, 0, 40, length_m}, layers, 4));
    field.world = dt_vehicle_world_default(field.ground, NULL, field.soils);
}

static void open_level(const char *vehicle, const char *soil)
{
    open_field(vehicle, soil, 100, 0, 0);
}

static void set_band(dtdb_layer_id layer, double y0, double y1, double value)
{
    dt_rect band = {16, y0 - 0.001, 24, y1 + 0.001};
    CHECK_OK(ground_patch(field.ground, (dtdb_patch){layer, DTDB_SET,
                                                     dtdb_window_within(field.ground, layer, band),
                                                     .constant = (float)value}));
}

static void place(double y, double heading_deg)
{
    CHECK_OK(dt_vehicle_place(field.spec, &field.world, (dt_point){20, y}, heading_deg,
                              &field.vehicle, &test_error));
}

static void drive(dt_vehicle_controls controls, double drag_n, double seconds)
{
    CHECK_OK(dt_vehicle_step(field.spec, &field.world, &controls,
                             &(dt_vehicle_burden){.drag_n = drag_n}, seconds, &field.vehicle,
                             &test_error));
}

static dt_hindrance follow(const dt_point *points, size_t count, double speed_m_s)
{
    CHECK_OK(dt_vehicle_try_route(field.spec, &field.world, points, count, speed_m_s,
                                  &field.vehicle, &field.seconds, &test_error));
    return field.vehicle.hindrance;
}

static dt_hindrance cross(double speed_m_s)
{
    return follow((dt_point[]){{20, 30}, {20, 65}}, 2, speed_m_s);
}

/* The greatest size of an obstacle that it passes. */
static double limit_of(bool (*passes)(double size), double easy, double hard)
{
    CHECK(passes(easy) && !passes(hard));
    while (hard - easy > 0.02)
        *(passes((easy + hard) / 2) ? &easy : &hard) = (easy + hard) / 2;
    return easy;
}

static void check_figure(const char *what, double actual, double published)
{
    test_context("%s", what);
    CHECK_NEAR(actual, published, 0.15 * published);
}

static const char *const firm_soils[] = {"ROCK", "SM"};
static const char *trial_soil;
static double trial_m_s;

TEST(an_m1a1_has_its_published_top_speed_and_acceleration)
{
    for (size_t i = 0; i < DT_COUNT(firm_soils); i++) {
        open_field("m1a1", firm_soils[i], 2000, 0, 0);
        place(10, 0);
        int steps = 0;
        for (; field.vehicle.speed_m_s < 32 / 3.6 && steps < 1000; steps++)
            drive(flat_out, 0, DT_VEHICLE_STEP_S);
        check_figure("seconds to 32 km/h", steps * DT_VEHICLE_STEP_S, 7);
        drive(flat_out, 0, 90);
        check_figure("km/h", field.vehicle.speed_m_s * 3.6, 67);
        CHECK_EQ(field.vehicle.gear, 4);
    }
}

static bool climbs(double grade)
{
    open_field("m1a1", trial_soil, 100, 0, grade);
    return follow((dt_point[]){{20, 30}, {20, 40}}, 2, 0) == DT_UNHINDERED;
}

TEST(an_m1a1_climbs_its_published_grade_and_stalls_on_a_steeper)
{
    for (size_t i = 0; i < DT_COUNT(firm_soils); i++) {
        trial_soil = firm_soils[i];
        double steepest = limit_of(climbs, 0.3, 0.9);
        check_figure("grade", steepest, 0.6);
        CHECK_NEAR(dt_vehicle_steepest_grade(field.spec, &field.vehicle.going), steepest, 0.04);
        CHECK(!climbs(0.7));
        CHECK_EQ(field.vehicle.hindrance, DT_HINDERED_BY_GRADE);
    }
}

/* The width is that at half the depth. */
static bool spans(double width_m)
{
    open_level("m1a1", "SM");
    set_band(DTDB_ELEVATION, 50, 49.9 + width_m, -2);
    return cross(trial_m_s) == DT_UNHINDERED;
}

TEST(an_m1a1_spans_its_published_trench_and_falls_into_a_wider)
{
    for (int fast = 0; fast < 2; fast++) {
        trial_m_s = fast ? 0 : 2;
        check_figure("trench", floor(10 * limit_of(spans, 2, 4)) / 10, 2.7);
        for (int width_m = 4; width_m <= 6; width_m++) {
            CHECK(!spans(width_m));
            CHECK_EQ(field.vehicle.hindrance, DT_HINDERED_BY_TRENCH);
            CHECK(field.vehicle.motion.angles.pitch < -10);
        }
    }
}

static bool mounts(double height_m)
{
    open_level("m1a1", "SM");
    set_band(DTDB_ELEVATION, 50, 60, height_m);
    return cross(2) == DT_UNHINDERED;
}

TEST(an_m1a1_mounts_its_published_step_and_backs_away_from_a_higher)
{
    check_figure("step", limit_of(mounts, 0.5, 1.6), 1.1);
    CHECK(!mounts(1.5));
    CHECK_EQ(field.vehicle.hindrance, DT_HINDERED_BY_STEP);
    CHECK_NEAR(field.vehicle.motion.position.y, 50 - 7.9 / 2, 0.3);
    drive((dt_vehicle_controls){.throttle = 1, .range = DT_RANGE_REVERSE}, 0, 3);
    CHECK(field.vehicle.motion.position.y < 44 && field.vehicle.gear < 0);
}

TEST(a_vehicle_rests_on_a_slope_in_height_pitch_and_roll)
{
    open_field("m1a1", "ROCK", 100, 0.2, 0.1);
    for (int heading = -180; heading < 180; heading += 35) {
        test_context("heading %d", heading);
        place(50, heading);
        for (int corner = 0; corner < 4; corner++) {
            dt_vector at =
                dt_vehicle_point(&field.vehicle, corner & 1 ? 2 : -2, corner & 2 ? 1 : -1, 0);
            CHECK_NEAR(at.z, 0.2 * at.x + 0.1 * at.y, 0.001);
        }
    }
    place(50, 0);
    CHECK(field.vehicle.motion.angles.pitch > 5 && field.vehicle.motion.angles.roll < -10);
}

TEST(a_vehicle_that_stands_follows_the_ground_down)
{
    open_level("dozer", "ROCK");
    place(50, 0);
    set_band(DTDB_ELEVATION, 40, 60, -1);
    drive((dt_vehicle_controls){.parking_brake = true}, 0, 2);
    CHECK_NEAR(field.vehicle.motion.position.z, -1, 0.001);
}

TEST(a_vehicle_lies_as_deep_before_its_rut_is_laid_as_after)
{
    open_level("m1a1", "CL");
    place(50, 0);
    CHECK_NEAR(field.vehicle.motion.position.z, -0.232, 0.002); /* docs/models/tracks.md */
    set_band(DTDB_ELEVATION, 30, 50, -0.232);
    set_band(COMPACTION, 30, 50, 0.4 * 0.232);
    place(50, 0);
    CHECK_NEAR(field.vehicle.motion.angles.pitch, 0, 3);
    place(40, 0);
    CHECK_NEAR(field.vehicle.motion.position.z, -0.232, 0.002);
}

TEST(a_vehicle_refuses_a_side_slope_that_would_overturn_it)
{
    open_field("m1a1", "SM", 100, 0.35, 0);
    CHECK_EQ(cross(0), DT_UNHINDERED);
    open_field("m1a1", "SM", 100, 0.5, 0);
    CHECK_EQ(follow((dt_point[]){{10, 30}, {20, 30}, {20, 60}}, 3, 0), DT_HINDERED_BY_SIDE_GRADE);
}

TEST(peat_bogs_a_tank_and_bears_a_dozer)
{
    open_level("m1a1", "PT");
    CHECK_EQ(cross(0), DT_HINDERED_BY_SOIL);
    CHECK(field.vehicle.slip > 0.99);
    open_level("dozer", "PT");
    CHECK_EQ(cross(0), DT_UNHINDERED);
}

TEST(earlier_traffic_or_ploughing_bogs_a_vehicle_where_the_first_got_through)
{
    open_level("m1a1", "OH");
    CHECK_EQ(cross(0), DT_UNHINDERED);
    set_band(COMPACTION, 40, 60, 0.5 * 0.48);
    set_band(DTDB_ELEVATION, 40, 60, -0.48);
    CHECK_EQ(cross(0), DT_HINDERED_BY_SOIL);
    open_level("m1a1", "OH");
    set_band(LOOSE, 40, 60, 0.3);
    CHECK_EQ(cross(0), DT_HINDERED_BY_SOIL);
}

TEST(a_vehicle_needs_its_fifty_pass_cone_index_for_the_fiftieth_pass)
{
    open_level("m1a1", "SM");
    dt_footing footing = {.soil = dt_soils_get(field.soils, 3)};
    dt_going first = dt_vehicle_going(field.spec, &footing);
    CHECK_NEAR(first.needed_psi, 25, 0);
    footing.compaction_m = 0.6 * first.sinkage_m * cbrt(49);
    dt_going fiftieth = dt_vehicle_going(field.spec, &footing);
    CHECK_NEAR(fiftieth.needed_psi, 58, 0.01);
    CHECK(fiftieth.pull < first.pull && fiftieth.resistance > first.resistance);
}

TEST(a_load_slows_a_vehicle_makes_it_slip_and_at_last_stalls_it)
{
    open_level("dozer", "SM");
    double speed = INFINITY, slip = 0;
    for (int kn = 0; kn <= 150; kn += 50) {
        place(10, 0);
        drive(flat_out, 1000 * kn, 10);
        dt_vehicle *v = &field.vehicle;
        CHECK(v->speed_m_s > 0 && v->speed_m_s < speed && v->slip > slip);
        CHECK(v->tractive_n * v->speed_m_s / (1 - v->slip) < 150e3); /* the engine's power */
        speed = v->speed_m_s, slip = v->slip;
    }
    drive(flat_out, 200e3, 10); /* its weight */
    CHECK_NEAR(field.vehicle.speed_m_s, 0, 0);
    CHECK_EQ(field.vehicle.hindrance, DT_HINDERED_BY_LOAD);
}

TEST(a_vehicle_pivots_on_the_spot_and_loses_speed_in_a_turn)
{
    open_field("m1a1", "SM", 400, 0, 0);
    place(50, 0);
    drive((dt_vehicle_controls){.steer = 1, .range = DT_RANGE_DRIVE}, 0, 2);
    CHECK_NEAR(field.vehicle.motion.angles.heading, 0, 0);
    drive((dt_vehicle_controls){.steer = 1, .range = DT_RANGE_PIVOT}, 0, 2.75);
    CHECK_NEAR(field.vehicle.motion.angles.heading, 90, 3);
    CHECK_NEAR(field.vehicle.motion.position.y, 50, 0);

    place(50, 0);
    drive(flat_out, 0, 6);
    dt_vehicle before = field.vehicle;
    drive(flat_out, 0, 2);
    double straight_m_s = field.vehicle.speed_m_s;
    field.vehicle = before;
    drive((dt_vehicle_controls){1, .steer = -1, .range = DT_RANGE_DRIVE}, 0, 2);
    CHECK(field.vehicle.motion.position.x < 17);
    /* On a radius of some 20 m, mu W L / 4R is 8 kN. */
    CHECK_NEAR(straight_m_s - field.vehicle.speed_m_s, 8e3 * 2 / 58000, 0.15);
}

TEST(a_vehicle_rolls_down_a_hill_until_it_is_braked_or_meets_the_edge)
{
    open_field("m1a1", "ROCK", 100, 0, 0.3);
    place(50, 0);
    drive((dt_vehicle_controls){.parking_brake = true}, 0, 5);
    CHECK_NEAR(field.vehicle.motion.position.y, 50, 0);
    drive((dt_vehicle_controls){0}, 0, 3);
    CHECK(field.vehicle.speed_m_s < -4);
    drive((dt_vehicle_controls){.brake = 1}, 0, 4);
    CHECK_NEAR(field.vehicle.speed_m_s, 0, 0);
    drive((dt_vehicle_controls){0}, 0, 20);
    CHECK_EQ(field.vehicle.hindrance, DT_HINDERED_BY_EDGE);
}

static dt_hindrance ford(float depth_m)
{
    open_level("m1a1", "GW");
    const dtdb_layer layers[] = {{"water_depth", .detail_spacing_m = 1, .constant = depth_m},
                                 {.name = "water_u"},
                                 {.name = "water_v"}};
    dtdb *water = ground_create(ground_spec((dt_rect){0, 0, 40, 100}, layers, 3));
    field.world.water = water;
    dt_hindrance hindrance = cross(0);
    dtdb_close(water);
    return hindrance;
}

TEST(a_vehicle_wades_to_its_fording_depth_and_drowns_past_it)
{
    CHECK_EQ(ford(0), DT_UNHINDERED);
    double dry_s = field.seconds;
    CHECK_EQ(ford(1.1F), DT_UNHINDERED);
    CHECK(field.seconds > dry_s);
    CHECK_EQ(ford(1.3F), DT_HINDERED_BY_WATER);
    CHECK(field.vehicle.drowned && field.vehicle.engine_rpm == 0);
}

static void put_solid(const dt_solid *solid, const dt_hole *hole)
{
    dtdb_record records[2];
    CHECK_OK(dt_solid_to_record(solid, &records[0], &test_error));
    if (hole)
        CHECK_OK(dt_hole_to_record(solid, hole, 1, &records[1], &test_error));
    CHECK_OK(dtdb_apply(field.ground,
                        &(dtdb_update){.records = records, .record_count = hole ? 2 : 1},
                        &test_error));
}

TEST(a_vehicle_crosses_a_wide_ditch_on_a_deck)
{
    open_level("m1a1", "SM");
    set_band(DTDB_ELEVATION, 45, 55, -3);
    CHECK(cross(0) != DT_UNHINDERED);
    put_solid(
        &(dt_solid){1ULL << 32, {{{20, 42}, 0, 0.4}, {{20, 58}, 0, 0.4}}, 4, .use = DT_SOLID_DECK},
        NULL);
    CHECK_EQ(cross(0), DT_UNHINDERED);
    CHECK_EQ(follow((dt_point[]){{20, 30}, {20, 50}}, 2, 0), DT_UNHINDERED);
    CHECK(field.vehicle.on_deck);
    CHECK_NEAR(field.vehicle.motion.position.z, 0.4, 0.01);
}

TEST(a_wall_stops_a_vehicle_unless_its_hole_is_large_enough)
{
    const dt_solid wall = {1ULL << 32, {{{0, 50}, -1, 5}, {{40, 50}, -1, 5}}, .width_m = 0.4};
    open_level("m1a1", "SM");
    put_solid(&wall, &(dt_hole){20, 1.5, 3, .height_m = 4});
    CHECK_EQ(cross(0), DT_HINDERED_BY_WALL);
    CHECK_NEAR(field.vehicle.motion.position.y, 49.8 - 7.9 / 2, 0.1);
    drive((dt_vehicle_controls){.steer = 1, .range = DT_RANGE_PIVOT}, 0, 2);
    CHECK_NEAR(field.vehicle.motion.angles.heading, 0, 5);
    put_solid(&wall, &(dt_hole){20, 1.5, 4.2, .height_m = 4});
    CHECK_EQ(cross(0), DT_UNHINDERED);
}

TEST(blast_harms_a_vehicle_by_its_charge_and_distance)
{
    open_level("m1a1", "ROCK");
    place(50, 90);
    const struct {
        dt_vector at;
        double tnt_kg;
        dt_damage damage;
    } cases[] = {
        {{20, 51, 0}, 6.5, DT_DAMAGE_IMMOBILE}, /* an anti-tank mine */
        {{20, 51, 0}, 0.03, DT_DAMAGE_SLIGHT},  {{25, 50, 0}, 430, DT_DAMAGE_DESTROYED},
        {{20, 55, 0}, 430, DT_DAMAGE_IMMOBILE}, {{20, 70, 0}, 7, DT_DAMAGE_NONE},
        {{20, 50, 30}, 7, DT_DAMAGE_NONE},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        CHECK_EQ(dt_vehicle_blast_damage(field.spec, &field.vehicle, cases[i].at, cases[i].tnt_kg),
                 cases[i].damage);
    }
}

static const char *const built_in[] = {"m1a1", "dozer", "breacher", "avlb"};

TEST(the_driver_brings_each_vehicle_to_the_end_of_any_route)
{
    uint64_t random = test_seed();
    for (int i = 0; i < 24; i++) {
        test_context("route %d", i);
        open_field(built_in[i % 4], "SM", 100, 0.1, -0.15);
        dt_point points[4];
        for (size_t k = 0; k < DT_COUNT(points); k++) {
            points[k].x = dt_random_between(&random, 5, 35);
            points[k].y = dt_random_between(&random, 30, 70);
        }
        CHECK_EQ(follow(points, DT_COUNT(points), i % 3 * 1.5), DT_UNHINDERED);
        dt_vector end = field.vehicle.motion.position;
        CHECK_NEAR(hypot(end.x - points[3].x, end.y - points[3].y), 0, 0.25);
    }
}

TEST(a_vehicle_follows_a_route_round_the_very_edge_with_a_point_given_twice)
{
    open_field("m1a1", "SM", 40, 0.1, 0);
    const dt_point corners[] = {{40, 0}, {0, 0}, {0, 0}, {0, 40}, {40, 40}, {40, 0}};
    CHECK_EQ(follow(corners, DT_COUNT(corners), 0), DT_UNHINDERED);
    CHECK_NEAR(field.vehicle.odometer_m, 160, 2);
}

TEST(the_driver_keeps_a_vehicle_to_the_speed_asked)
{
    for (size_t i = 0; i < DT_COUNT(built_in); i++) {
        open_level(built_in[i], "SM");
        CHECK_EQ(cross(1), DT_UNHINDERED);
        CHECK_NEAR(field.seconds, 35, 1);
    }
}

TEST(each_built_in_vehicle_has_the_chassis_that_trackdtr_gives_it)
{
    dt_chassis_table *table;
    CHECK_OK(dt_chassis_table_load(NULL, NULL, &table, &test_error));
    for (size_t i = 0; i < DT_COUNT(built_in); i++) {
        test_context("%s", built_in[i]);
        dt_vehicle_spec *s;
        CHECK_OK(dt_vehicle_spec_load(built_in[i], NULL, &s, &test_error));
        const dt_chassis *c = dt_chassis_of(table, s->type);
        CHECK(c && c->gear == DT_GEAR_TRACKS && c->mass_kg == s->mass_kg);
        CHECK(c->length_m == s->length_m && c->width_m == s->width_m && c->gauge_m == s->gauge_m);
        CHECK(c->tread_m == s->tread_m && c->contact_m == s->contact_m && c->clear_m == s->clear_m);
        dt_vehicle_spec_free(s);
    }
    dt_chassis_table_free(table);
}

TEST(a_vehicle_file_changes_a_built_in_one_and_its_faults_are_named)
{
    dt_vehicle_spec *spec;
    write_text("my.vehicle", "VEHICLE_FILE\ntop_km_h 36\nlike M1A1\n");
    CHECK_OK(dt_vehicle_spec_load("my.vehicle", NULL, &spec, &test_error));
    CHECK(spec->top_m_s == 10 && spec->mass_kg == 58000 && spec->forward.count == 4);
    dt_vehicle_spec_free(spec);

    static const char *const faults[][2] = {
        {"like t99", "my.vehicle:2: like: unknown vehicle \"t99\""},
        {"name mine", "my.vehicle: type is missing"},
        {"like m1a1\nmas_kg 3", ":3: unknown setting \"mas_kg\"; did you mean \"mass_kg\""},
        {"like m1a1\nforward 1 2", ":3: forward: list the ratios from the greatest"},
        {"like m1a1\ntrench_m 5", "trench_m must lie between"},
        {"like m1a1\npower_kw 3000", "torque_nm must be at least the 9550"},
    };
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        write_text("my.vehicle", "VEHICLE_FILE\n%s\n", faults[i][0]);
        CHECK_REFUSED(dt_vehicle_spec_load("my.vehicle", NULL, &spec, &test_error), DT_INVALID,
                      faults[i][1]);
    }
    CHECK_REFUSED(dt_vehicle_spec_load("t99", NULL, &spec, &test_error), DT_NOT_FOUND,
                  "choose from avlb, breacher, dozer, m1a1");
}
