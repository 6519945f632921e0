/* The report's DTDB_DATA_FILE: a header, a '%', then z alone or x, y and z for each post.
 * The slow index s runs from p1 towards p4, and the fast index t from p1 towards p2. */
#include "dtdb/formats/text_grid.h"

#include <math.h>

bool dtdb_is_data_file(const dtdb_source *source)
{
    char word[32];
    dtdb_text_first_word(source, word);
    return dt_name_equal(word, "DTDB_DATA_FILE") || dt_name_equal(word, "DTDDB_DATA_FILE");
}

dt_status dtdb_corners_extent(const dt_point corners[4], dt_rect *extent, dt_error *error)
{
    dt_point a = corners[0], b = corners[1], c = corners[2], d = corners[3];
    bool along_y = a.x == b.x && b.y == c.y && c.x == d.x && d.y == a.y;
    bool along_x = a.y == b.y && b.x == c.x && c.y == d.y && d.x == a.x;
    if (!along_x && !along_y)
        return dt_fail(error, DT_UNSUPPORTED,
                       "p1 to p4 must go round an upright rectangle, as in (0, 0), (0, 100), "
                       "(100, 100), (100, 0); these are rotated, skewed or out of order");
    if (a.x == c.x || a.y == c.y)
        return dt_fail(error, DT_INVALID, "p1 to p4 enclose no area");
    *extent = (dt_rect){fmin(a.x, c.x), fmin(a.y, c.y), fmax(a.x, c.x), fmax(a.y, c.y)};
    return DT_OK;
}

/* How the file walks over the raster. */
typedef struct post_order {
    dtdb_raster *raster;
    bool t_is_y, from_east, from_north;
    size_t numbers; /* for each post: 1 or 3 */
} post_order;

static dt_status read_header(dtdb_text *text, post_order *walk, dt_error *error)
{
    static const char *const headings[] = {
        "p1_x", "p1_y", "p2_x",         "p2_y",         "p3_x",           "p3_y",
        "p4_x", "p4_y", "num_points_s", "num_points_t", "DTDB_DATA_FILE", "DTDDB_DATA_FILE",
        NULL};
    dtdb_labels labels;
    DT_TRY(dtdb_labels_read(text, &labels, error));
    DT_TRY(dtdb_labels_allow(&labels, headings, error));
    text->at += *text->at == '%';

    dt_point p[4];
    double s, t;
    for (size_t i = 0; i < 4; i++) {
        DT_TRY(dtdb_label_needed(&labels, headings[2 * i], &p[i].x, error));
        DT_TRY(dtdb_label_needed(&labels, headings[2 * i + 1], &p[i].y, error));
    }
    DT_TRY(dtdb_label_needed(&labels, "num_points_s", &s, error));
    DT_TRY(dtdb_label_needed(&labels, "num_points_t", &t, error));
    if (s < 2 || t < 2)
        return dt_fail(error, DT_DAMAGED, "num_points_s and num_points_t must each be 2 or more");

    dt_rect extent;
    DT_TRY(dtdb_corners_extent(p, &extent, error));
    walk->t_is_y = p[0].x == p[1].x;
    walk->from_east = p[0].x > extent.x0;
    walk->from_north = p[0].y > extent.y0;
    dtdb_raster *raster = walk->raster;
    DT_TRY(dtdb_source_claim(text->source, walk->t_is_y ? s : t, walk->t_is_y ? t : s, 2, raster,
                             error));
    raster->south_west = (dt_point){extent.x0, extent.y0};
    raster->spacing_x = (extent.x1 - extent.x0) / (raster->columns - 1);
    raster->spacing_y = (extent.y1 - extent.y0) / (raster->rows - 1);
    return DT_OK;
}

/* Files of this kind were written from floats, to a few decimals. */
static bool lies_at(float given, double expected, double spacing)
{
    return fabs(given - expected) <= 0.05 * spacing + 0x1p-22 * fabs(expected);
}

static dt_status store(dtdb_text *text, const post_order *walk, size_t index, const float *numbers,
                       dt_error *error)
{
    dtdb_raster *raster = walk->raster;
    size_t column = walk->t_is_y ? index / raster->rows : index % raster->columns;
    size_t row = walk->t_is_y ? index % raster->rows : index / raster->columns;
    column = walk->from_east ? raster->columns - 1 - column : column;
    row = walk->from_north ? raster->rows - 1 - row : row;
    dtdb_raster_row(raster, row)[column] = numbers[walk->numbers - 1];

    double x = raster->south_west.x + (double)column * raster->spacing_x;
    double y = raster->south_west.y + (double)row * raster->spacing_y;
    if (walk->numbers == 1 ||
        (lies_at(numbers[0], x, raster->spacing_x) && lies_at(numbers[1], y, raster->spacing_y)))
        return DT_OK;
    text->source->line = text->line;
    return dt_fail(error, DT_DAMAGED,
                   "the post at %.9g, %.9g belongs at %.9g, %.9g; t runs fastest, from p1 to p2",
                   numbers[0], numbers[1], x, y);
}

/* Only their count tells z alone from x, y and z. So the numbers are read as z, and if there turn
 * out to be three for each post, this says so and is called again. */
static dt_status read_text(dtdb_text *text, void *context, dt_error *error)
{
    post_order *walk = context;
    dtdb_raster_free(walk->raster);
    DT_TRY(read_header(text, walk, error));

    size_t count = dtdb_raster_count(walk->raster), total = 0;
    for (size_t index = 0, got = walk->numbers; got == walk->numbers; index++, total += got) {
        float numbers[3];
        DT_TRY(dtdb_text_values(text, numbers, walk->numbers, &got, error));
        if (got == walk->numbers && index < count)
            DT_TRY(store(text, walk, index, numbers, error));
    }
    if (total != count && total != 3 * count)
        return dt_fail(error, DT_DAMAGED,
                       "%sit has %zu numbers; its header calls for %zu, or %zu with x and y",
                       total < count ? "cut short: " : "", total, count, 3 * count);
    walk->numbers = total == count ? 1 : 3;
    return DT_OK;
}

dt_status dtdb_read_data_file(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    post_order walk = {.raster = raster, .numbers = 1};
    DT_TRY(dtdb_text_read(source, read_text, &walk, error));
    if (walk.numbers == 3)
        DT_TRY(dtdb_text_read(source, read_text, &walk, error));
    source->is_in_metres = true;
    return DT_OK;
}

dt_status dtdb_write_data(const dtdb_sink *sink, bool z_only, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    if (raster->columns < 2 || raster->rows < 2)
        return dt_fail(error, DT_INVALID, "a DTDB data file needs 2 posts each way");
    dt_rect extent = dtdb_raster_extent(raster);
    char x[DT_NUMBER_BYTES], y[DT_NUMBER_BYTES];
    fprintf(sink->stream, "DTDB_DATA_FILE\nnum_points_s %u\nnum_points_t %u\n", raster->columns,
            raster->rows);
    for (int p = 1; p <= 4; p++)
        fprintf(sink->stream, "p%d_x %s\np%d_y %s\n", p,
                dt_format_real(x, p <= 2 ? extent.x0 : extent.x1), p,
                dt_format_real(y, p == 1 || p == 4 ? extent.y0 : extent.y1));
    fputs("%\n", sink->stream);

    for (uint32_t column = 0; column < raster->columns; column++) {
        dtdb_text_coordinate(x, extent.x0 + column * raster->spacing_x);
        for (uint32_t row = 0; row < raster->rows; row++) {
            if (!z_only)
                fprintf(sink->stream, "%s %s ", x,
                        dtdb_text_coordinate(y, extent.y0 + row * raster->spacing_y));
            dtdb_text_write(sink->stream, dtdb_raster_row(raster, row)[column],
                            z_only && row + 1 < raster->rows ? ' ' : '\n');
        }
        dt_progress(sink->observer, "writing", (double)column / raster->columns);
    }
    return DT_OK;
}

dt_status dtdb_write_data_file(const dtdb_sink *sink, dt_error *error)
{
    return dtdb_write_data(sink, true, error);
}
