#include "services/dis/frame.h"
#include "support/pdus.h"
#include "support/shell.h"
#include "util/hash.h"
#include "util/placement.h"
#include "util/words.h"

/* A VR-Forces vehicle in Denmark, heading west, as two other programs decode it. */
static const dt_motion in_denmark = {
    .position = {3529294.875798, 555520.439216, 5265906.383888},
    .angles = {-1.41481042 / DT_DEGREE, 0.00020149 / DT_DEGREE, 2.54764843 / DT_DEGREE}};

static dt_frame *opened(dt_frame_spec spec)
{
    dt_frame *frame;
    CHECK_OK(dt_frame_open(&spec, &frame, &test_error));
    return frame;
}

static dt_motion seen_in(dt_frame_spec spec, const dt_motion *geocentric)
{
    dt_frame *frame = opened(spec);
    dt_motion motion = dt_frame_motion_from_dis(frame, geocentric);
    dt_frame_close(frame);
    return motion;
}

static dt_vector as_vector(dt_angles angles)
{
    return (dt_vector){angles.heading, angles.pitch, angles.roll};
}

TEST(the_geodetic_frame_places_a_real_vehicle)
{
    dt_motion seen = seen_in((dt_frame_spec){.kind = DT_FRAME_GEODETIC}, &in_denmark);
    CHECK_NEAR(seen.position.x, 8.94511700, 1e-8);
    CHECK_NEAR(seen.position.y, 56.02295155, 1e-8);
    CHECK_NEAR(seen.position.z, 42.893, 1e-3);
    CHECK_VECTOR(as_vector(seen.angles), -90.000, -0.014, -0.053, 1e-3);
}

TEST(the_geodetic_frame_has_both_poles)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        dt_motion pole = {.position = {0, 0, sign * 6356752.3142}};
        dt_motion seen = seen_in((dt_frame_spec){.kind = DT_FRAME_GEODETIC}, &pole);
        CHECK_VECTOR(seen.position, 0, sign * 90, 0, 1e-4);
    }
}

TEST(in_a_grid_frame_heading_and_velocity_point_where_the_position_goes)
{
    /* Zone 31 is six degrees away, so its north is five degrees from true. */
    dt_frame *frame = opened((dt_frame_spec){.kind = DT_FRAME_UTM, .utm_zone = 31});
    double psi = -1.41481042, theta = 0.00020149;
    dt_motion now = in_denmark;
    now.velocity = (dt_vector){cos(theta) * cos(psi), cos(theta) * sin(psi), -sin(theta)};
    dt_motion seen = dt_frame_motion_from_dis(frame, &now);
    dt_vector next = dt_frame_position_from_dis(
        frame, (dt_vector){now.position.x + now.velocity.x, now.position.y + now.velocity.y,
                           now.position.z + now.velocity.z});
    double course = atan2(next.x - seen.position.x, next.y - seen.position.y) / DT_DEGREE;
    CHECK_NEAR(course, -94.9, 0.1);
    CHECK_NEAR(seen.angles.heading, course, 1e-4);
    CHECK_NEAR(atan2(seen.velocity.x, seen.velocity.y) / DT_DEGREE, course, 1e-4);
    dt_frame_close(frame);
}

TEST(each_flat_frame_has_its_own_heading_and_body_axes)
{
    /* At latitude 0, longitude 0: level, facing east, and turning right. */
    dt_motion east = {.position = {EQUATOR_M + 3, 10, 20},
                      .velocity = {1, 2, 3},
                      .angles = {90, 0, -90},
                      .angular_velocity = {0.1, 0.2, 0.3}};
    const struct {
        dt_frame_kind kind;
        double heading;
        dt_vector spin;
    } frames[] = {{DT_FRAME_TERRAIN, 90, {0.1, 0.2, 0.3}},
                  {DT_FRAME_FLAT_EARTH, 90, {0.1, 0.2, 0.3}},
                  {DT_FRAME_PERFORMER, -90, {0.2, 0.1, -0.3}},
                  {DT_FRAME_ESIG, 90, {0.2, 0.1, -0.3}}};
    for (size_t i = 0; i < DT_COUNT(frames); i++) {
        test_context("%s", dt_frame_names[frames[i].kind]);
        dt_motion seen = seen_in((dt_frame_spec){frames[i].kind, .extent = {0, 0, 20, 40}}, &east);
        CHECK_VECTOR(seen.position, 10, 20, 3, 1e-3);
        CHECK_VECTOR(seen.velocity, 2, 3, 1, 1e-4);
        CHECK_VECTOR(as_vector(seen.angles), frames[i].heading, 0, 0, 1e-3);
        CHECK_VECTOR(seen.angular_velocity, frames[i].spin.x, frames[i].spin.y, frames[i].spin.z,
                     0);
    }
}

TEST(the_terrain_frame_takes_off_the_geoid_offset)
{
    dt_frame_spec spec = {.placement = dt_placement_utm(32, false)};
    spec.placement.geoid_offset_m = 40;
    CHECK_NEAR(seen_in(spec, &in_denmark).position.z, 2.893, 1e-3);
    spec.kind = DT_FRAME_UTM;
    CHECK_NEAR(seen_in(spec, &in_denmark).position.z, 42.893, 1e-3);
}

TEST(the_frame_of_a_terrain_with_no_placement_lies_at_latitude_and_longitude_zero)
{
    dt_motion null_island = {.position = {EQUATOR_M, 0, 0}};
    dt_motion near = seen_in((dt_frame_spec){.extent = {-500, -500, 500, 500}}, &null_island);
    CHECK_VECTOR(near.position, 0, 0, 0, 1e-6);
    dt_motion far = seen_in((dt_frame_spec){.extent = {32.5e6, 5e6, 32.6e6, 5.1e6}}, &null_island);
    CHECK_VECTOR(far.position, 32.5e6, 5e6, 0, 1e-6);
}

TEST(every_frame_converts_both_ways)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 700; round++) {
        double v[12];
        for (size_t i = 0; i < DT_COUNT(v); i++)
            v[i] = dt_random_between(&random, -1, 1);
        dt_frame_spec spec = {.extent = {0, 0, 1e4, 1e4},
                              .placement = dt_placement_origin((dt_lat_lon){90 * v[0], 180 * v[1]},
                                                               (dt_point){0, 0})};
        dt_frame *terrain = opened(spec);
        spec.kind = (dt_frame_kind)(round % 7);
        dt_frame *frame = opened(spec);
        dt_motion start = {
            dt_frame_position_to_dis(terrain, (dt_vector){2e5 * v[2], 2e5 * v[3], 1e4 * v[4]}),
            {v[5], v[6], v[7]},
            {v[7], v[5], v[6]},
            {179 * v[8], 89 * v[9], 179 * v[10]},
            {v[11], v[10], v[9]}};
        test_context("round %d, %s", round, dt_frame_names[spec.kind]);
        dt_motion there = dt_frame_motion_from_dis(frame, &start);
        dt_motion back = dt_frame_motion_to_dis(frame, &there);
        CHECK_VECTOR(back.position, start.position.x, start.position.y, start.position.z, 1e-5);
        CHECK_VECTOR(back.velocity, v[5], v[6], v[7], 1e-8);
        CHECK_VECTOR(back.acceleration, v[7], v[5], v[6], 1e-8);
        CHECK_VECTOR(as_vector(back.angles), 179 * v[8], 89 * v[9], 179 * v[10], 1e-5);
        CHECK_VECTOR(back.angular_velocity, v[11], v[10], v[9], 0);
        dt_frame_close(terrain);
        dt_frame_close(frame);
    }
}

TEST(a_place_anywhere_on_the_globe_comes_back_from_the_terrain_frame)
{
    dt_frame *terrain = opened((dt_frame_spec){0});
    dt_frame *geodetic = opened((dt_frame_spec){.kind = DT_FRAME_GEODETIC});
    for (int lat = -90; lat <= 90; lat += 5)
        for (int lon = -180; lon <= 180; lon++) {
            test_context("latitude %d, longitude %d", lat, lon);
            dt_vector start = dt_frame_position_to_dis(geodetic, (dt_vector){lon, lat, 100});
            dt_vector back =
                dt_frame_position_to_dis(terrain, dt_frame_position_from_dis(terrain, start));
            CHECK_VECTOR(back, start.x, start.y, start.z, 1e-3);
        }
    dt_frame_close(terrain);
    dt_frame_close(geodetic);
}

TEST(the_geocentric_frame_gives_back_every_angle)
{
    for (int step = -719; step < 720; step++) {
        dt_motion sent = {.angles = {step / 4.0, step / 8.1, -step / 4.0}};
        dt_angles seen = seen_in((dt_frame_spec){.kind = DT_FRAME_GEOCENTRIC}, &sent).angles;
        CHECK_VECTOR(as_vector(seen), step / 4.0, step / 8.1, -step / 4.0, 1e-8);
    }
}

TEST(a_frame_keeps_the_attitude_of_a_body_that_points_straight_up)
{
    dt_frame *frame = opened((dt_frame_spec){0});
    dt_motion rocket = {.angles = {30, 90, 0}}, geocentric = dt_frame_motion_to_dis(frame, &rocket);
    CHECK_VECTOR(as_vector(dt_frame_motion_from_dis(frame, &geocentric).angles), 30, 90, 0, 1e-6);
    dt_frame_close(frame);
}

TEST(every_frame_gives_finite_numbers_for_places_that_make_no_sense)
{
    const dt_vector places[] = {{0, 0, 0},          {36, -122, 10},   {0, EQUATOR_M, 0},
                                {-EQUATOR_M, 0, 0}, {4e9, -4e9, 4e9}, {1e-300, 0, 1e-300}};
    for (size_t i = 0; i < 7 * DT_COUNT(places); i++) {
        dt_frame *frame = opened((dt_frame_spec){.kind = (dt_frame_kind)(i % 7)});
        dt_motion odd = {.position = places[i / 7], .velocity = {1, 2, 3}};
        dt_motion both[] = {dt_frame_motion_from_dis(frame, &odd),
                            dt_frame_motion_to_dis(frame, &odd)};
        test_context("place %zu, %s", i / 7, dt_frame_names[i % 7]);
        for (size_t k = 0; k < DT_COUNT(both); k++)
            CHECK(isfinite(both[k].position.x + both[k].position.y + both[k].position.z +
                           both[k].velocity.x + both[k].angles.heading + both[k].angles.roll));
        dt_frame_close(frame);
    }
}

TEST(a_cc_file_places_its_frame)
{
    /* At latitude 0, longitude 90 east. */
    write_text("CC.performer.cfg", "geocentricOffset 0 6378137 0\n"
                                   "toDIS\n -1 0 0\n 0 0 1\n 0 1 0\n"
                                   "toFlatEarth\n -1 0 0\n 0 0 1\n 0 1 0\n");
    dt_motion there = {.position = {-5, EQUATOR_M + 7, 6}};
    dt_frame_spec spec = {DT_FRAME_PERFORMER, .folder = "."};
    CHECK_VECTOR(seen_in(spec, &there).position, 5, 6, 7, 1e-9);

    write_text("CC.performer.cfg", "geocentricOffset 6378137 0 0\ntoDIS 0 0 1  1 0 0  0 1 0\n");
    there.position = (dt_vector){EQUATOR_M + 7, 5, 6};
    CHECK_VECTOR(seen_in(spec, &there).position, 5, 6, 7, 1e-9);
}

TEST(a_cc_file_that_is_not_a_frame_is_refused_with_the_cause)
{
    const char *cases[][2] = {
        {"toFlatEarth 1 0 0 0 1 0 0 0 1", "geocentricOffset is missing"},
        {"geocentricOffset 1 2 3", "toFlatEarth is missing"},
        {"geocentricOffset 1 2 3\ntoFlatEarth 1 0 0 0 1 0 0 0 -1", "not a rotation"},
        {"geocentricOffset 1 2 3\ntoFlatEarth 1 0 0 0 1 0", "CC.esig.cfg:2"},
        {"geocentricOffset 1 2 3\ntoDIS 0 0 1 1 0 0 0 1 0\ntoFlatEarth 0 0 1 1 0 0 0 1 0",
         "transpose"}};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        dt_frame *frame;
        write_text("CC.esig.cfg", "%s\n", cases[i][0]);
        CHECK_REFUSED(
            dt_frame_open(&(dt_frame_spec){DT_FRAME_ESIG, .folder = "."}, &frame, &test_error),
            DT_INVALID, cases[i][1]);
    }
}

/* Near the terrain, anywhere on the globe, in space, on a pole, or pointing straight up. */
static dt_body any_body(const dt_frame *frame, uint64_t *random)
{
    double numbers[9];
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        numbers[i] = dt_random_between(random, -1, 1);
    dt_vector v = {numbers[0], numbers[1], numbers[2]}, w = {numbers[3], numbers[4], numbers[5]};
    const dt_vector places[] = {dt_plus(frame->centre, 1e4, v),
                                dt_scaled(v, DT_WGS84_A / dt_length(v)),
                                dt_scaled(v, 1e8),
                                {0, 0, 6356752},
                                {0}};
    dt_vector place = places[dt_random_below(random, DT_COUNT(places))];
    double pitch = dt_random_below(random, 4) == 0 ? 90 : 90 * numbers[7];
    dt_motion seen = {dt_frame_position_from_dis(frame, place),
                      v,
                      w,
                      {180 * numbers[6], pitch, 180 * numbers[8]},
                      dt_cross(v, w)};
    dt_motion geocentric = dt_frame_motion_to_dis(frame, &seen);
    geocentric.position = place;
    return dt_body_of(&geocentric);
}

TEST(a_block_of_bodies_converts_to_the_bits_that_each_does_alone)
{
    uint64_t random = 1;
    for (dt_frame_kind kind = 0; dt_frame_names[kind]; kind++) {
        dt_frame *frame =
            opened((dt_frame_spec){kind, {5e5, 5e6, 5.1e5, 5.01e6}, dt_placement_utm(33, false)});
        for (size_t count = 1; count <= DT_BLOCK; count++) {
            dt_body bodies[DT_BLOCK];
            const dt_body *each[DT_BLOCK];
            dt_motion together[DT_BLOCK];
            for (size_t i = 0; i < count; i++) {
                bodies[i] = any_body(frame, &random);
                each[i] = &bodies[i];
            }
            dt_frame_motions_of_bodies(frame, each, count, together);
            for (size_t i = 0; i < count; i++) {
                dt_motion alone = dt_frame_motion_of_body(frame, &bodies[i]);
                CHECK_EQ(dt_hash_bytes(0, &together[i], sizeof alone),
                         dt_hash_bytes(0, &alone, sizeof alone));
            }
        }
        dt_frame_close(frame);
    }
}
