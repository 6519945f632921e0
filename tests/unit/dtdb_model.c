/* Random updates, against a model that keeps every detail post in a plain array. */
#include "support/check.h"
#include "util/bytes.h"
#include "util/hash.h"

#include <dt/dtdb.h>

#include <stdlib.h>

enum {
    COLUMNS = 81, /* of detail posts: 20 by 12 m at 0.25 m */
    ROWS = 49,
    POSTS = COLUMNS * ROWS,
    BASE_COLUMNS = 6,
    BASE_ROWS = 5,
    LAYERS = 3
};
static const dt_rect extent = {564425.25, 5146425.5, 564445.25, 5146437.5};

typedef struct model {
    dtdb *db;
    uint64_t random;
    float base[BASE_COLUMNS * BASE_ROWS];
    double change[LAYERS][POSTS];
    bool written[LAYERS][POSTS];
} model;

static double blend(const double corners[4], double east, double north)
{
    return (corners[0] * (1 - east) + corners[1] * east) * (1 - north) +
           (corners[2] * (1 - east) + corners[3] * east) * north;
}

/* x and y are from the south-west corner. Layer 2 is the constant 7. */
static double base_at(const model *m, dtdb_layer_id layer, double x, double y)
{
    if (layer == 2)
        return 7;
    int i = (int)fmin(x / 4, BASE_COLUMNS - 2), j = (int)fmin(y / 3, BASE_ROWS - 2);
    const float *at = &m->base[j * BASE_COLUMNS + i];
    return blend((double[]){at[0], at[1], at[BASE_COLUMNS], at[BASE_COLUMNS + 1]}, x / 4 - i,
                 y / 3 - j);
}

static double value_at(const model *m, dtdb_layer_id layer, double x, double y)
{
    if (layer == 2)
        return 7 + m->change[2][(int)(y * 4) * COLUMNS + (int)(x * 4)];
    int i = (int)fmin(x * 4, COLUMNS - 2), j = (int)fmin(y * 4, ROWS - 2);
    const double *at = &m->change[layer][j * COLUMNS + i];
    return base_at(m, layer, x, y) +
           blend((double[]){at[0], at[1], at[COLUMNS], at[COLUMNS + 1]}, x * 4 - i, y * 4 - j);
}

static model *model_make(void)
{
    model *m = calloc(1, sizeof *m);
    CHECK(m);
    m->random = test_seed();
    for (size_t i = 0; i < DT_COUNT(m->base); i++)
        m->base[i] = (float)dt_random_between(&m->random, -5, 5);
    dtdb_layer layers[LAYERS] = {
        {"elevation", DTDB_BILINEAR, DTDB_ADDITIVE, false, 0.25, BASE_COLUMNS, BASE_ROWS, m->base,
         0},
        {"moisture", DTDB_BILINEAR, DTDB_LATEST, false, 0.25, BASE_COLUMNS, BASE_ROWS, m->base, 0},
        {"soil", DTDB_BITMAP, DTDB_LATEST, .constant = 7}};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = extent;
    spec.layers = layers;
    spec.layer_count = LAYERS;
    spec.max_tiles = 6 * 4 * LAYERS;
    spec.max_records = 0;
    CHECK_OK(dtdb_create(&spec, NULL, 0, &m->db, &test_error));
    return m;
}

static void model_free(model *m)
{
    dtdb_close(m->db);
    free(m);
}

static void model_edit(model *m, dtdb_layer_id layer, dtdb_operation operation, int column, int row,
                       double number)
{
    if (column < 0 || column >= COLUMNS || row < 0 || row >= ROWS)
        return;
    double *change = &m->change[layer][row * COLUMNS + column];
    if (operation == DTDB_SET)
        *change = number - base_at(m, layer, column / 4.0, row / 4.0);
    else
        *change = operation == DTDB_ADD ? *change + number : 0;
    m->written[layer][row * COLUMNS + column] = operation != DTDB_REVERT;
}

static void update_at_random(model *m)
{
    static float values[3][40 * 40];
    static uint8_t masks[3][40 * 40];
    dtdb_patch patches[3];
    size_t count = 1 + dt_random_below(&m->random, 3);
    for (size_t p = 0; p < count; p++) {
        dtdb_window w = {(int32_t)dt_random_below(&m->random, COLUMNS + 10) - 15,
                         (int32_t)dt_random_below(&m->random, ROWS + 10) - 15,
                         1 + dt_random_below(&m->random, 40), 1 + dt_random_below(&m->random, 40)};
        patches[p] = (dtdb_patch){.layer = dt_random_below(&m->random, LAYERS),
                                  .operation = (dtdb_operation)dt_random_below(&m->random, 3),
                                  .window = w,
                                  .values = values[p],
                                  .mask = dt_random_below(&m->random, 3) ? NULL : masks[p]};
        for (uint32_t i = 0; i < w.columns * w.rows; i++) {
            values[p][i] = (float)(1 + dt_random_below(&m->random, 256)) / 64;
            masks[p][i] = dt_random_below(&m->random, 50) == 0;
            if (!patches[p].mask || masks[p][i])
                model_edit(m, patches[p].layer, patches[p].operation,
                           w.column + (int)(i % w.columns), w.row + (int)(i / w.columns),
                           values[p][i]);
        }
    }
    dt_status status =
        dtdb_apply(m->db, &(dtdb_update){patches, .patch_count = count}, &test_error);
    CHECK_OK(status == DT_OUTSIDE ? DT_OK : status);
}

static float point(const model *m, dtdb_layer_id layer, double x, double y)
{
    float value;
    CHECK_OK(dtdb_point(m->db, layer, extent.x0 + x, extent.y0 + y, &value));
    return value;
}

TEST(points_and_windows_follow_the_model_through_random_updates)
{
    model *m = model_make();
    static float posts[POSTS];
    for (int round = 0; round < 150; round++) {
        update_at_random(m);
        for (dtdb_layer_id layer = 0; layer < LAYERS; layer++) {
            test_context("round %d, layer %u", round, layer);
            dtdb_window_output out = {layer, DTDB_VALUE, {0, 0, COLUMNS, ROWS}, posts};
            CHECK_OK(dtdb_window_read(m->db, &out, 1, NULL, &test_error));
            for (int i = 0; i < POSTS; i++) {
                div_t at = div(i, COLUMNS);
                CHECK_NEAR(posts[i], value_at(m, layer, at.rem / 4.0, at.quot / 4.0), 1e-4);
                CHECK(posts[i] == point(m, layer, at.rem / 4.0, at.quot / 4.0));
            }
            for (int i = 0; i < 1000; i++) {
                double x = dt_random_below(&m->random, 20 * 256 + 1) / 256.0;
                double y = dt_random_below(&m->random, 12 * 256 + 1) / 256.0;
                CHECK_NEAR(point(m, layer, x, y), value_at(m, layer, x, y), 1e-4);
            }
        }
    }
    model_free(m);
}

/* Corners on a grid of 1 m and 33 samples a side keep every sample's place exact. */
static dtdb_area random_area(model *m, int shape)
{
    dtdb_area area = {.rows = 33, .columns = 33};
    dt_point *c = area.corners;
    for (int i = 0; i < 4; i++)
        c[i] = (dt_point){extent.x0 - 2 + dt_random_below(&m->random, 25),
                          extent.y0 - 2 + dt_random_below(&m->random, 17)};
    if (shape > 0) { /* upright, with its rows along x or along y */
        c[shape == 1 ? 1 : 3] = (dt_point){c[2].x, c[0].y};
        c[shape == 1 ? 3 : 1] = (dt_point){c[0].x, c[2].y};
    }
    return area;
}

TEST(every_form_of_query_gives_the_bits_of_a_point_read)
{
    model *m = model_make();
    static float plain[33 * 33], spaced[33 * 33][3], vertices[33 * 33][3], normals[33 * 33][3];
    for (int round = 0; round < 300; round++) {
        update_at_random(m);
        dtdb_layer_id layer = dt_random_below(&m->random, LAYERS);
        dtdb_area area = random_area(m, round % 3);
        dtdb_output outputs[] = {{.layer = layer, .z = plain},
                                 dtdb_output_interlaced(layer, spaced, NULL, NULL),
                                 dtdb_output_interlaced(layer, vertices, normals, NULL)};
        outputs[2].origin = (dt_point){extent.x0, extent.y0};
        dt_status status = dtdb_query(m->db, &area, outputs, 3, &test_error), expected = DT_OK;
        for (int i = 0; i < 33 * 33; i++) {
            test_context("round %d, sample %d", round, i);
            const dt_point *c = area.corners;
            div_t at = div(i, 33);
            double s = at.rem / 32.0, t = at.quot / 32.0;
            double x = blend((double[]){c[0].x, c[1].x, c[3].x, c[2].x}, s, t);
            double y = blend((double[]){c[0].y, c[1].y, c[3].y, c[2].y}, s, t);
            float value;
            if (dtdb_point(m->db, layer, x, y, &value) == DT_OUTSIDE)
                expected = DT_OUTSIDE;
            CHECK(vertices[i][0] == x - extent.x0 && vertices[i][1] == y - extent.y0);
            CHECK_EQ(dt_float_bits(plain[i]), dt_float_bits(value));
            CHECK_EQ(dt_float_bits(spaced[i][2]), dt_float_bits(value));
            CHECK_EQ(dt_float_bits(vertices[i][2]), dt_float_bits(value));
        }
        CHECK_STATUS(status, expected);
    }
    model_free(m);
}

TEST(normals_follow_the_slope_of_the_model)
{
    model *m = model_make();
    for (int round = 0; round < 3000; round++) {
        if (round % 30 == 0)
            update_at_random(m);
        const double step =
            1.0 / 512; /* within the cell, where the model is straight along an axis */
        double x = dt_random_below(&m->random, 20 * 256) / 256.0;
        double y = dt_random_below(&m->random, 12 * 256) / 256.0;
        dtdb_layer_id layer = dt_random_below(&m->random, 2);
        dt_point at = {extent.x0 + x, extent.y0 + y};
        float normal[1][3];
        dtdb_output output = dtdb_output_interlaced(layer, NULL, normal, NULL);
        CHECK_OK(dtdb_query(m->db, &(dtdb_area){{at, at, at, at}, 1, 1}, &output, 1, &test_error));
        double z = value_at(m, layer, x, y);
        CHECK_NEAR(-normal[0][0] / normal[0][2], (value_at(m, layer, x + step, y) - z) / step,
                   1e-3);
        CHECK_NEAR(-normal[0][1] / normal[0][2], (value_at(m, layer, x, y + step) - z) / step,
                   1e-3);
    }
    model_free(m);
}

static bool mark_tile(void *listed, dtdb_window tile)
{
    ((int *)listed)[tile.row / 16 * 6 + tile.column / 16]++;
    return true;
}

TEST(the_listed_tiles_are_those_with_a_changed_post_and_reverting_frees_them_all)
{
    model *m = model_make();
    uint64_t before, after;
    CHECK_OK(dtdb_digest(m->db, DTDB_WHOLE_GROUND, &before, &test_error));
    for (int round = 0; round < 300; round++) {
        update_at_random(m);
        for (dtdb_layer_id layer = 0; layer < LAYERS; layer++) {
            int listed[6 * 4] = {0}, expected[6 * 4] = {0};
            CHECK_OK(dtdb_tiles(m->db, layer, mark_tile, listed));
            for (int i = 0; i < POSTS; i++)
                expected[i / COLUMNS / 16 * 6 + i % COLUMNS / 16] |= m->written[layer][i];
            CHECK(memcmp(listed, expected, sizeof listed) == 0);
        }
    }
    for (dtdb_layer_id layer = 0; layer < LAYERS; layer++) {
        dtdb_patch all = {layer, DTDB_REVERT, .window = dtdb_window_within(m->db, layer, extent)};
        CHECK_OK(dtdb_apply(m->db, &(dtdb_update){&all, .patch_count = 1}, &test_error));
    }
    CHECK_EQ(dtdb_usage_now(m->db).tiles, 0);
    CHECK_OK(dtdb_digest(m->db, DTDB_WHOLE_GROUND, &after, &test_error));
    CHECK(before == after);
    model_free(m);
}

TEST(sight_lines_agree_with_a_fine_march_over_the_model)
{
    model *m = model_make();
    int blocked = 0, clear = 0;
    for (int round = 0; round < 400; round++) {
        if (round % 40 == 39)
            update_at_random(m);
        double x0 = dt_random_between(&m->random, 0, 20), y0 = dt_random_between(&m->random, 0, 12);
        double x1 = dt_random_between(&m->random, 0, 20), y1 = dt_random_between(&m->random, 0, 12);
        double z0 = value_at(m, 0, x0, y0) + 2, z1 = value_at(m, 0, x1, y1) + 1.5;
        dtdb_sight_line line = {
            {extent.x0 + x0, extent.y0 + y0}, {extent.x0 + x1, extent.y0 + y1}, 2, 1.5};
        dtdb_sight_result seen;
        CHECK_OK(dtdb_sight(m->db, &line, &seen, &test_error));
        test_context("round %d", round);

        /* It is above the ground up to where it stops, and stops only on the ground. */
        double reached = seen.distance_m / hypot(hypot(x1 - x0, y1 - y0), z1 - z0);
        for (int i = 0; i <= 4000; i++) {
            double t = reached * i / 4000;
            CHECK(z0 + t * (z1 - z0) >
                  value_at(m, 0, x0 + t * (x1 - x0), y0 + t * (y1 - y0)) - 1e-3);
        }
        if (seen.blocked)
            CHECK_NEAR(seen.z, value_at(m, 0, seen.at.x - extent.x0, seen.at.y - extent.y0), 1e-3);
        else
            CHECK_NEAR(reached, 1, 1e-4);
        ++*(seen.blocked ? &blocked : &clear);
    }
    CHECK(blocked > 20 && clear > 20);
    model_free(m);
}
