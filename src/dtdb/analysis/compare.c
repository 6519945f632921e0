/* Terrain correlation: the post comparison of IST-TR-92-14, section 6.2, and sight lines. */
#include "dtdb/edits.h"
#include "dtdb/formats/formats.h"
#include "util/hash.h"
#include "util/rect.h"

#include <dt/analysis.h>

#include <stdlib.h>

typedef struct comparing {
    const dtdb *a, *b;
    const dtdb_compare_options *options;
    const dt_observer *observer;
    dt_rect rect;
    dtdb_comparison *result;
    dt_error *error;

    const dtdb *listed; /* the one whose tiles are being visited */
    dt_status status;
} comparing;

dtdb_compare_options dtdb_compare_options_default(void)
{
    return (dtdb_compare_options){.sight_lines = 10000, .eye_height_m = 2, .seed = 1};
}

/* ---- The posts ---- */

static double cell_area(const dtdb *db)
{
    const dtdb_spec *spec = dtdb_describe(db);
    const dtdb_layer *base = &spec->layers[DTDB_ELEVATION];
    double area = (spec->extent.x1 - spec->extent.x0) * (spec->extent.y1 - spec->extent.y0);
    return base->posts ? area / (base->columns - 1) / (base->rows - 1) : INFINITY;
}

static dt_status read_area(const dtdb *db, const dtdb_area *area, float *values, dt_error *error)
{
    return dtdb_query(db, area, &(dtdb_output){.layer = DTDB_ELEVATION, .z = values}, 1, error);
}

/* Turns one terrain's heights into the differences. */
static dt_status take_differences(const comparing *c, bool from_a, float *other)
{
    dtdb_raster *raster = &c->result->differences;
    dt_rect all = dt_rect_intersection(dtdb_raster_extent(raster), c->rect);
    for (uint32_t row = 0; row < raster->rows; row++) {
        double y = fmin(all.y0 + row * raster->spacing_y, all.y1);
        dtdb_area line =
            dtdb_area_upright((dt_rect){fmin(all.x0, all.x1), y, all.x1, y}, raster->columns, 1);
        DT_TRY(read_area(from_a ? c->b : c->a, &line, other, c->error));
        float *posts = dtdb_raster_row(raster, row);
        for (uint32_t i = 0; i < raster->columns; i++)
            posts[i] = from_a ? other[i] - posts[i] : posts[i] - other[i];
        dt_progress(c->observer, "comparing", (row + 1.0) / raster->rows);
    }
    return DT_OK;
}

static dt_status compare_posts(const comparing *c)
{
    bool from_a = cell_area(c->a) <= 1.001 * cell_area(c->b);
    dtdb_sampling sampling = {.rect = c->rect, .spacing_m = c->options->spacing_m};
    dtdb_raster *raster = &c->result->differences;
    DT_TRY(dtdb_raster_sample(from_a ? c->a : c->b, &sampling, c->observer, raster, c->error));
    float *other = malloc(raster->columns * sizeof *other);
    dt_status status = other ? take_differences(c, from_a, other) : dt_fail_memory(c->error);
    free(other);
    return status;
}

/* ---- Their statistics ---- */

static uint32_t size_bits(float difference)
{
    return dt_float_bits(fabsf(difference));
}

/* The least size that this share of the differences do not exceed. Sizes sort as their bits do, so
 * it is found by counting, 11 bits at a time, with no copy to sort. */
static double percentile(const dtdb_raster *raster, double share)
{
    size_t count = dtdb_raster_count(raster), rank = (size_t)ceil(share * (double)count) - 1;
    uint64_t found = 0;
    for (int shift = 22; shift >= 0; shift -= 11) {
        size_t tally[2048] = {0}, digit = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = size_bits(raster->posts[i]) >> shift;
            if (bits >> 11 == found)
                tally[bits & 2047]++;
        }
        for (; digit < 2047 && rank >= tally[digit]; digit++)
            rank -= tally[digit];
        found = found << 11 | digit;
    }
    return dt_bits_float((uint32_t)found);
}

static void summarise(dtdb_comparison *result)
{
    const dtdb_raster *raster = &result->differences;
    size_t count = dtdb_raster_count(raster), worst = 0;
    dtdb_statistics plain = dtdb_raster_statistics(raster);
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += (raster->posts[i] - plain.mean) * (raster->posts[i] - plain.mean);
        worst = fabsf(raster->posts[i]) > fabsf(raster->posts[worst]) ? i : worst;
    }
    size_t column = worst % raster->columns, row = worst / raster->columns;
    result->mean = plain.mean;
    result->min = plain.min;
    result->max = plain.max;
    result->deviation = sqrt(squares / (double)count);
    result->rms = hypot(result->mean, result->deviation);
    result->largest = raster->posts[worst];
    result->largest_at = (dt_point){raster->south_west.x + (double)column * raster->spacing_x,
                                    raster->south_west.y + (double)row * raster->spacing_y};
    result->size_50 = percentile(raster, 0.5);
    result->size_95 = percentile(raster, 0.95);
    result->size_99 = percentile(raster, 0.99);
}

/* The bins are 1, 2 or 5 times a power of ten, and span 99% of the differences. */
static void make_histogram(dtdb_comparison *result)
{
    const int half = DTDB_HISTOGRAM_BINS / 2;
    double span = result->size_99 > 0 ? result->size_99 : fabs(result->largest);
    double least = fmax(span / (half - 0.5), 1e-5), power = pow(10, floor(log10(least)));
    result->bin_m = power * (least <= power       ? 1
                             : least <= 2 * power ? 2
                             : least <= 5 * power ? 5
                                                  : 10);
    for (size_t i = 0, count = dtdb_raster_count(&result->differences); i < count; i++) {
        double bin = result->differences.posts[i] / result->bin_m + half + 0.5;
        result->bins[bin < 0 ? 0 : bin >= 2 * half ? 2 * half : (int)bin]++;
    }
}

/* ---- The changed tiles ---- */

static bool compare_tile(void *context, dtdb_window tile)
{
    comparing *c = context;
    dt_rect rect = dt_rect_intersection(dtdb_window_rect(c->listed, DTDB_ELEVATION, tile), c->rect);
    dtdb_window posts = dtdb_window_within(c->listed, DTDB_ELEVATION, rect);
    if (posts.columns == 0 || posts.columns > DTDB_TILE_SIDE || posts.rows > DTDB_TILE_SIDE)
        return true;
    rect = dt_rect_intersection(dtdb_window_rect(c->listed, DTDB_ELEVATION, posts), c->rect);
    dtdb_area area = dtdb_area_upright(rect, posts.columns, posts.rows);
    float a[DTDB_TILE_POSTS], b[DTDB_TILE_POSTS], x[DTDB_TILE_POSTS], y[DTDB_TILE_POSTS];
    dtdb_output output = {.x = x, .y = y, .z = a, .origin = {rect.x0, rect.y0}};
    c->status = dtdb_query(c->a, &area, &output, 1, c->error);
    if (c->status == DT_OK)
        c->status = read_area(c->b, &area, b, c->error);
    if (c->status != DT_OK)
        return false;

    dtdb_comparison *result = c->result;
    result->changed_tiles++;
    for (uint32_t i = 0; i < posts.columns * posts.rows; i++)
        if (fabsf(b[i] - a[i]) > fabs(result->detail_largest)) {
            result->detail_largest = b[i] - a[i];
            result->detail_largest_at = (dt_point){rect.x0 + x[i], rect.y0 + y[i]};
        }
    return true;
}

static dt_status compare_tiles(comparing *c, const dtdb *listed)
{
    c->listed = listed;
    dt_status status = dtdb_tiles(listed, DTDB_ELEVATION, compare_tile, c);
    if (status != DT_OK)
        return dt_fail_to_read(c->error, status, "the ground");
    return c->status;
}

/* ---- Sight lines ---- */

static dt_point random_point(uint64_t *random, dt_rect rect)
{
    double x = dt_random_between(random, rect.x0, rect.x1);
    return (dt_point){x, dt_random_between(random, rect.y0, rect.y1)};
}

static dtdb_sight_line random_line(const comparing *c, uint64_t *random)
{
    double range_m = c->options->sight_range_m > 0 ? c->options->sight_range_m : INFINITY;
    dt_point from = random_point(random, c->rect), to;
    dt_rect near = dt_rect_around(from, range_m);
    do
        to = random_point(random, dt_rect_intersection(near, c->rect));
    while (hypot(to.x - from.x, to.y - from.y) > range_m);
    return (dtdb_sight_line){from, to, c->options->eye_height_m, c->options->eye_height_m};
}

static dt_status compare_sight(const comparing *c)
{
    dtdb_comparison *result = c->result;
    uint32_t *tallies[2][2] = {{&result->clear_in_both, &result->clear_in_a_only},
                               {&result->clear_in_b_only, &result->blocked_in_both}};
    uint64_t random = c->options->seed;
    for (uint32_t i = 0; i < c->options->sight_lines; i++) {
        dtdb_sight_line line = random_line(c, &random);
        dtdb_sight_result in_a, in_b;
        DT_TRY(dtdb_sight(c->a, &line, &in_a, c->error));
        DT_TRY(dtdb_sight(c->b, &line, &in_b, c->error));
        ++*tallies[in_a.blocked][in_b.blocked];
        dt_progress(c->observer, "following sight lines", (i + 1.0) / c->options->sight_lines);
    }
    return DT_OK;
}

/* ---- The whole ---- */

static void warn_if_placed_apart(const comparing *c)
{
    const dt_placement *a = &dtdb_describe(c->a)->placement, *b = &dtdb_describe(c->b)->placement;
    if (!dt_placement_is_set(a) || !dt_placement_is_set(b))
        return;
    dt_point at = {c->rect.x0, c->rect.y0};
    dt_point moved = dt_placement_project(b, dt_placement_unproject(a, at));
    if (!(hypot(moved.x - at.x, moved.y - at.y) < 0.01))
        dt_warn(c->observer, "the two are tied to the globe differently; they are compared at "
                             "equal x and y, not at equal latitude and longitude");
}

static dt_status find_overlap(comparing *c)
{
    dt_rect a = dtdb_describe(c->a)->extent, b = dtdb_describe(c->b)->extent;
    c->rect = dt_rect_intersection(a, b);
    if (dt_rect_is_empty(c->rect))
        return dt_fail(c->error, DT_INVALID,
                       "the two do not overlap: one covers %.10g,%.10g,%.10g,%.10g and the other "
                       "%.10g,%.10g,%.10g,%.10g",
                       a.x0, a.y0, a.x1, a.y1, b.x0, b.y0, b.x1, b.y1);
    a = c->rect;
    if (dtdb_rect_is_given(c->options->rect))
        c->rect = dt_rect_intersection(a, c->options->rect);
    if (dt_rect_is_empty(c->rect))
        return dt_fail(c->error, DT_INVALID,
                       "the rectangle lies outside what both cover, %.10g,%.10g,%.10g,%.10g", a.x0,
                       a.y0, a.x1, a.y1);
    return DT_OK;
}

static dt_status compare(comparing *c)
{
    DT_TRY(find_overlap(c));
    warn_if_placed_apart(c);
    DT_TRY(compare_posts(c));
    summarise(c->result);
    make_histogram(c->result);
    DT_TRY(compare_tiles(c, c->a));
    DT_TRY(compare_tiles(c, c->b));
    return compare_sight(c);
}

dt_status dtdb_compare(const dtdb *a, const dtdb *b, const dtdb_compare_options *options,
                       const dt_observer *observer, dtdb_comparison *comparison, dt_error *error)
{
    *comparison = (dtdb_comparison){0};
    comparing c = {a, b, options, observer, .result = comparison, .error = error};
    dt_status status = compare(&c);
    if (status != DT_OK)
        dtdb_raster_free(&comparison->differences);
    return status;
}
