/* Surfaces, queries and sight lines, against values worked out on paper. */
#include "support/ground.h"
#include "util/hash.h"

#include <stdio.h>
#include <stdlib.h>

/* Posts 10 m apart from (0, 0). */
static dtdb *grid_of(dtdb_surface surface, uint32_t columns, uint32_t rows, const float *posts)
{
    dtdb_layer layer = {"elevation", surface, .detail_spacing_m = 0.25, columns, rows, posts};
    return ground_create(
        ground_spec((dt_rect){0, 0, 10.0 * (columns - 1), 10.0 * (rows - 1)}, &layer, 1));
}

static void check_normal(const dtdb *db, double x, double y, double east, double north)
{
    float normal[1][3];
    dtdb_area area = dtdb_area_upright((dt_rect){x, y, x, y}, 1, 1);
    dtdb_output output = dtdb_output_interlaced(DTDB_ELEVATION, NULL, normal, NULL);
    CHECK_OK(dtdb_query(db, &area, &output, 1, &test_error));
    double length = sqrt(1 + east * east + north * north);
    CHECK_NEAR(normal[0][0], -east / length, 1e-6);
    CHECK_NEAR(normal[0][1], -north / length, 1e-6);
    CHECK_NEAR(normal[0][2], 1 / length, 1e-6);
}

static const float saddle[] = {0, 8, 4, 20};

TEST(a_bilinear_surface_blends_its_four_posts)
{
    dtdb *db = grid_of(DTDB_BILINEAR, 2, 2, saddle);
    CHECK(ground_at(db, 0, 5, 5) == 8);
    CHECK(ground_at(db, 0, 7.5, 2.5) == 8.5);
    CHECK(ground_at(db, 0, 10, 10) == 20);
    check_normal(db, 5, 5, 1.2, 0.8);
    check_normal(db, 10, 10, 1.6, 1.2);
    dtdb_close(db);
}

TEST(triangles_split_each_cell_from_south_west_to_north_east)
{
    dtdb *db = grid_of(DTDB_TRIANGLES, 2, 2, saddle);
    CHECK(ground_at(db, 0, 5, 5) == 10);
    CHECK(ground_at(db, 0, 7.5, 2.5) == 9);
    CHECK(ground_at(db, 0, 2.5, 7.5) == 7);
    check_normal(db, 7.5, 2.5, 0.8, 1.2);
    check_normal(db, 2.5, 7.5, 1.6, 0.4);
    dtdb_close(db);
}

TEST(a_bitmap_reads_the_post_to_the_south_west)
{
    dtdb *db = grid_of(DTDB_BITMAP, 2, 2, saddle);
    CHECK(ground_at(db, 0, 9.999, 9.999) == 0);
    CHECK(ground_at(db, 0, 10, 3) == 8);
    CHECK(ground_at(db, 0, 3, 10) == 4);
    check_normal(db, 5, 5, 0, 0);
    dtdb_close(db);
}

TEST(a_bicubic_b_spline_weighs_a_lone_post_by_its_basis)
{
    float posts[7 * 7] = {[3 * 7 + 3] = 36};
    dtdb *db = grid_of(DTDB_BICUBIC, 7, 7, posts);
    CHECK_NEAR(ground_at(db, 0, 30, 30), 16, 1e-5);   /* 4/6 each way */
    CHECK_NEAR(ground_at(db, 0, 40, 30), 4, 1e-5);    /* 1/6 and 4/6 */
    CHECK_NEAR(ground_at(db, 0, 35, 30), 11.5, 1e-5); /* 23/48 and 4/6 */
    CHECK_NEAR(ground_at(db, 0, 50, 30), 0, 1e-5);
    check_normal(db, 40, 30, -1.2, 0);
    dtdb_close(db);
}

TEST(every_smooth_surface_keeps_a_plane_right_up_to_its_edges)
{
    float posts[3][4];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 4; i++)
            posts[j][i] = (float)(5 + 2 * i - 3 * j);
    for (dtdb_surface surface = DTDB_BILINEAR; surface <= DTDB_TRIANGLES; surface++) {
        dtdb *db = grid_of(surface, 4, 3, posts[0]);
        for (int j = 0; j <= 8; j++)
            for (int i = 0; i <= 12; i++) {
                CHECK_NEAR(ground_at(db, 0, 2.5 * i, 2.5 * j), 5 + 0.5 * i - 0.75 * j, 1e-5);
                check_normal(db, 2.5 * i, 2.5 * j, 0.2, -0.3);
            }
        dtdb_close(db);
    }
}

TEST(posts_read_exactly_where_their_coordinates_round)
{
    float posts[2][301];
    for (int i = 0; i <= 300; i++)
        posts[0][i] = posts[1][i] = (float)(i % 2 * i) * 1.1f;
    for (dtdb_surface surface = DTDB_BILINEAR; surface <= DTDB_BITMAP; surface += 3) {
        dtdb_layer layer = {"elevation", surface, .columns = 301, .rows = 2, .posts = posts[0]};
        dtdb *db = ground_create(
            ground_spec((dt_rect){564425.1, 5146425.7, 564515.1, 5146426}, &layer, 1));
        for (int i = 0; i <= 300; i++)
            CHECK(ground_at(db, 0, 564425.1 + i * 0.3, 5146425.7 + 0.3) == posts[1][i]);
        dtdb_close(db);
    }
}

TEST(normals_follow_the_change_and_stay_level_at_the_edge_of_raised_ground)
{
    dtdb *db = ground_flat(8);
    ground_edit(db, (dt_rect){4, 0, 8, 8}, DTDB_ADD, 1);
    check_normal(db, 3.9, 2, 4, 0);
    check_normal(db, 8, 8, 0, 0);
    dtdb_close(db);
}

TEST(rows_run_from_the_first_corner_to_the_second_and_advance_to_the_fourth)
{
    dtdb_layer layer = {"elevation", .columns = 2, .rows = 2, .posts = saddle};
    dtdb_spec spec = ground_spec((dt_rect){0, 0, 10, 10}, &layer, 1);
    spec.texture_scale_s = 4;
    dtdb *db = ground_create(spec);
    dtdb_area clockwise = {{{0, 0}, {0, 10}, {10, 10}, {10, 0}}, .rows = 2, .columns = 3};
    float x[6], y[6], z[6], u[6], v[6];
    dtdb_output planes = {.x = x, .y = y, .z = z, .u = u, .v = v};
    CHECK_OK(dtdb_query(db, &clockwise, &planes, 1, &test_error));
    static const float expected[6][5] = {{0, 0, 0, 0, 0},      {0, 5, 2, 0, 0.5f},
                                         {0, 10, 4, 0, 1},     {10, 0, 8, 4, 0},
                                         {10, 5, 14, 4, 0.5f}, {10, 10, 20, 4, 1}};
    for (int i = 0; i < 6; i++) {
        const float *e = expected[i];
        CHECK(x[i] == e[0] && y[i] == e[1] && z[i] == e[2] && u[i] == e[3] && v[i] == e[4]);
    }
    dtdb_close(db);
}

TEST(one_query_reads_layers_of_different_resolutions_and_each_part)
{
    static const float classes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    dtdb_layer layers[] = {{"elevation", .detail_spacing_m = 1, 2, 2, saddle},
                           {"soil", DTDB_BITMAP, DTDB_LATEST, .columns = 3, 3, classes}};
    dtdb *db = ground_create(ground_spec((dt_rect){0, 0, 10, 10}, layers, 2));
    ground_edit(db, (dt_rect){5, 5, 5, 5}, DTDB_ADD, -2);
    float value[5], base[5], change[5], soil[5];
    dtdb_output outputs[] = {{0, DTDB_VALUE, .z = value},
                             {0, DTDB_BASE, .z = base},
                             {0, DTDB_CHANGE, .z = change},
                             {1, DTDB_VALUE, .z = soil}};
    dtdb_area line = dtdb_area_upright((dt_rect){0, 5, 10, 5}, 5, 1);
    CHECK_OK(dtdb_query(db, &line, outputs, 4, &test_error));
    for (int i = 0; i < 5; i++) {
        CHECK(base[i] == 2 + 3 * i && change[i] == (i == 2 ? -2 : 0));
        CHECK(value[i] == base[i] + change[i] && soil[i] == (i < 2 ? 4 : i < 4 ? 5 : 6));
    }
    dtdb_layer_id id;
    CHECK_OK(dtdb_layer_find(db, "Soil", &id, &test_error));
    CHECK_EQ(id, 1);
    CHECK_REFUSED(dtdb_layer_find(db, "mud", &id, &test_error), DT_NOT_FOUND, "elevation, soil");
    dtdb_close(db);
}

TEST(outside_the_extent_the_value_is_zero_and_the_normal_points_down)
{
    dtdb *db = grid_of(DTDB_BILINEAR, 2, 2, saddle);
    float value = 1, vertices[2][3], normals[2][3];
    CHECK_STATUS(dtdb_point(db, 0, -1e-9, 5, &value), DT_OUTSIDE);
    CHECK(value == 0);
    CHECK_STATUS(dtdb_point(db, 0, 5, 1e300, &value), DT_OUTSIDE);
    dtdb_area area = dtdb_area_upright((dt_rect){10, 5, 11, 5}, 2, 1);
    dtdb_output output = dtdb_output_interlaced(0, vertices, normals, NULL);
    CHECK_REFUSED(dtdb_query(db, &area, &output, 1, &test_error), DT_OUTSIDE, "(0, 0) to (10, 10)");
    CHECK(vertices[0][2] == 14 && vertices[1][0] == 11 && vertices[1][2] == 0);
    CHECK(normals[1][0] == 0 && normals[1][1] == 0 && normals[1][2] == -1);

    float posts[4];
    dtdb_window_output window = {0, DTDB_VALUE, {40, 40, 2, 2}, posts};
    CHECK_OK(dtdb_window_read(db, &window, 1, NULL, &test_error));
    CHECK(posts[0] == 20 && posts[1] == 0 && posts[2] == 0 && posts[3] == 0);
    dtdb_close(db);
}

TEST(reads_refuse_nan_infinity_absurd_sizes_and_unknown_layers)
{
    dtdb *db = ground_flat(8);
    float value;
    CHECK_STATUS(dtdb_point(db, 0, NAN, 1, &value), DT_INVALID);
    CHECK_STATUS(dtdb_point(db, 0, 1, -INFINITY, &value), DT_INVALID);
    CHECK_STATUS(dtdb_point(db, 1, 1, 1, &value), DT_NOT_FOUND);
    dtdb_output output = {.z = &value};
    dtdb_area areas[] = {dtdb_area_upright((dt_rect){0, 0, NAN, 1}, 1, 1),
                         dtdb_area_upright((dt_rect){0, 0, 1, 1}, 0, 1),
                         dtdb_area_upright((dt_rect){0, 0, 1, 1}, UINT32_MAX, UINT32_MAX)};
    for (size_t i = 0; i < DT_COUNT(areas); i++)
        CHECK_STATUS(dtdb_query(db, &areas[i], &output, 1, &test_error), DT_INVALID);
    dtdb_window_output window = {0, DTDB_VALUE, {INT32_MIN, 0, UINT32_MAX, 2}, &value};
    CHECK_REFUSED(dtdb_window_read(db, &window, 1, NULL, &test_error), DT_INVALID, "2^30");
    CHECK_EQ(dtdb_window_within(db, 0, (dt_rect){NAN, 0, 1, 1}).columns, 0);
    dtdb_sight_result seen;
    CHECK_STATUS(dtdb_sight(db, &(dtdb_sight_line){{0, 0}, {1, 1}, NAN, 0}, &seen, &test_error),
                 DT_INVALID);
    dtdb_close(db);
}

static dtdb_sight_result look(const dtdb *db, dtdb_sight_line line)
{
    dtdb_sight_result seen;
    CHECK_OK(dtdb_sight(db, &line, &seen, &test_error));
    return seen;
}

TEST(a_berm_one_post_thick_blocks_a_line_of_a_hundred_kilometres)
{
    dtdb *db = ground_flat(100000);
    dtdb_sight_line line = {{0, 500}, {100000, 500}, 1.5, 1.5};
    CHECK(!look(db, line).blocked);
    ground_edit(db, (dt_rect){61234.25, 490, 61234.25, 510}, DTDB_ADD, 2);
    dtdb_sight_result seen = look(db, line);
    CHECK(seen.blocked);
    CHECK_NEAR(seen.at.x, 61234.1875, 1e-3);
    CHECK_NEAR(seen.distance_m, 61234.1875, 1e-3);
    CHECK_NEAR(seen.z, 1.5, 1e-6);
    CHECK(look(db, (dtdb_sight_line){{100000, 495}, {0, 508}, 1.99, 1.99}).blocked);
    CHECK(!look(db, (dtdb_sight_line){{100000, 495}, {0, 508}, 2.01, 2.01}).blocked);
    CHECK(!look(db, (dtdb_sight_line){{0, 0}, {100000, 100}, 0, 0}).blocked);
    dtdb_close(db);
}

TEST(a_sight_line_meets_the_hump_in_the_middle_of_a_cell)
{
    /* From (0, 0) to (10, 10) the ground is 8 t (1 - t), which reaches 1.5 at t = 1/4. */
    dtdb *db = grid_of(DTDB_BILINEAR, 2, 2, (float[]){0, 4, 4, 0});
    CHECK_NEAR(look(db, (dtdb_sight_line){{0, 0}, {10, 10}, 1.5, 1.5}).at.x, 2.5, 1e-3);
    CHECK(look(db, (dtdb_sight_line){{0, 0}, {10, 10}, 0.4, 3.9}).blocked);
    CHECK(!look(db, (dtdb_sight_line){{0, 0}, {10, 10}, 2.01, 2.01}).blocked);

    dtdb_sight_result seen;
    CHECK_STATUS(dtdb_sight(db, &(dtdb_sight_line){{20, 0}, {-10, 0}, 3, 3}, &seen, &test_error),
                 DT_OUTSIDE);
    CHECK(seen.blocked);
    CHECK_NEAR(seen.at.x, 10, 1e-3);
    dtdb_close(db);
}

TEST(sight_lines_over_each_surface_agree_with_point_reads)
{
    uint64_t random = test_seed();
    float posts[8 * 8];
    for (size_t i = 0; i < DT_COUNT(posts); i++)
        posts[i] = (float)dt_random_between(&random, 0, 6);
    for (dtdb_surface surface = DTDB_BILINEAR; surface <= DTDB_BITMAP; surface++) {
        dtdb *db = grid_of(surface, 8, 8, posts);
        ground_edit(db, (dt_rect){30, 20, 33, 50}, DTDB_ADD, 1);
        for (int round = 0; round < 100; round++) {
            double at[4];
            for (int i = 0; i < 4; i++)
                at[i] = dt_random_between(&random, 0, 70);
            double z0 = ground_at(db, 0, at[0], at[1]) + 2, z1 = ground_at(db, 0, at[2], at[3]) + 2;
            double least = INFINITY;
            for (int i = 0; i <= 3000; i++) {
                double t = i / 3000.0;
                least = fmin(least, z0 + t * (z1 - z0) -
                                        ground_at(db, 0, at[0] + t * (at[2] - at[0]),
                                                  at[1] + t * (at[3] - at[1])));
            }
            test_context("surface %d, round %d, clearance %g", surface, round, least);
            dtdb_sight_result seen =
                look(db, (dtdb_sight_line){{at[0], at[1]}, {at[2], at[3]}, 2, 2});
            CHECK(seen.blocked || least > -0.002);
            CHECK(!seen.blocked || least < 0.1 || surface == DTDB_BITMAP); /* a clipped corner */
        }
        dtdb_close(db);
    }
}

TEST(the_dump_describes_the_extent_and_each_layer)
{
    dtdb *db = grid_of(DTDB_TRIANGLES, 2, 2, saddle);
    ground_edit(db, (dt_rect){4, 4, 5, 5}, DTDB_ADD, 1);
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    dtdb_dump(db, out);
    fclose(out);
    CHECK_CONTAINS(text, "(0, 0) to (10, 10)");
    CHECK_CONTAINS(text,
                   "elevation: 2 by 2 posts, triangles, additive, detail 0.25 m, changed tiles 1");
    free(text);
    dtdb_close(db);
}
