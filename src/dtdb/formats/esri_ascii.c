/* The ESRI ASCII grid: a header, then the values, north row first. */
#include "dtdb/formats/text_grid.h"

#include <float.h>
#include <math.h>

static const char *const headings[] = {"ncols",     "nrows",        "xllcorner", "yllcorner",
                                       "xllcenter", "yllcenter",    "xllcentre", "yllcentre",
                                       "cellsize",  "dx",           "dy",        "xdim",
                                       "ydim",      "nodata_value", "nodata",    NULL};

bool dtdb_is_esri_ascii(const dtdb_source *source)
{
    char word[32];
    dtdb_text_first_word(source, word);
    for (const char *const *heading = headings; *heading; heading++)
        if (dt_name_equal(word, *heading))
            return true;
    return false;
}

/* The spacing and the first post along the axis 'x' or 'y'. */
static dt_status read_axis(const dtdb_labels *labels, char axis, double *spacing, double *first,
                           dt_error *error)
{
    char step[] = "d?", dim[] = "?dim", corner[] = "?llcorner";
    char center[] = "?llcenter", centre[] = "?llcentre";
    step[1] = dim[0] = corner[0] = center[0] = centre[0] = axis;

    const char *size = dtdb_label(labels, step) ? step : dtdb_label(labels, dim) ? dim : "cellsize";
    DT_TRY(dtdb_label_needed(labels, size, spacing, error));
    if (*spacing <= 0)
        return dt_fail(error, DT_DAMAGED, "%s is %g, and must be above 0", size, *spacing);

    const char *edge = dtdb_label(labels, center)   ? center
                       : dtdb_label(labels, centre) ? centre
                                                    : corner;
    DT_TRY(dtdb_label_needed(labels, edge, first, error));
    *first += edge == corner ? *spacing / 2 : 0;
    return DT_OK;
}

dt_status dtdb_esri_position(const dtdb_labels *labels, dtdb_source *source, dtdb_raster *raster,
                             dt_error *error)
{
    DT_TRY(dtdb_label_number(labels, "nodata", &source->nodata, error));
    DT_TRY(dtdb_label_number(labels, "nodata_value", &source->nodata, error));
    DT_TRY(read_axis(labels, 'x', &raster->spacing_x, &raster->south_west.x, error));
    return read_axis(labels, 'y', &raster->spacing_y, &raster->south_west.y, error);
}

static dt_status read_text(dtdb_text *text, void *raster, dt_error *error)
{
    dtdb_labels labels;
    double columns, rows;
    DT_TRY(dtdb_labels_read(text, &labels, error));
    DT_TRY(dtdb_labels_allow(&labels, headings, error));
    DT_TRY(dtdb_label_needed(&labels, "ncols", &columns, error));
    DT_TRY(dtdb_label_needed(&labels, "nrows", &rows, error));
    DT_TRY(dtdb_esri_position(&labels, text->source, raster, error));
    DT_TRY(dtdb_source_claim(text->source, columns, rows, 2, raster, error));
    return dtdb_text_rows(text, raster, error);
}

dt_status dtdb_read_esri_ascii(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    return dtdb_text_read(source, read_text, raster, error);
}

static void write_label(FILE *stream, const char *name, double value)
{
    char number[DT_NUMBER_BYTES];
    fprintf(stream, "%-12s %s\n", name, dt_format_real(number, value));
}

dt_status dtdb_write_esri_ascii(const dtdb_sink *sink, dt_error *error)
{
    (void)error;
    const dtdb_raster *raster = sink->raster;
    float nodata = dtdb_raster_statistics(raster).min <= -9999 ? -FLT_MAX : -9999;
    bool square = fabs(raster->spacing_x - raster->spacing_y) < 1e-12 * raster->spacing_x;
    write_label(sink->stream, "ncols", raster->columns);
    write_label(sink->stream, "nrows", raster->rows);
    write_label(sink->stream, "xllcorner", raster->south_west.x - raster->spacing_x / 2);
    write_label(sink->stream, "yllcorner", raster->south_west.y - raster->spacing_y / 2);
    write_label(sink->stream, square ? "cellsize" : "dx", raster->spacing_x);
    if (!square)
        write_label(sink->stream, "dy", raster->spacing_y);
    write_label(sink->stream, "NODATA_value", nodata);

    for (uint32_t row = 0; row < raster->rows; row++) {
        const float *posts = dtdb_raster_row_from_north(raster, row);
        for (uint32_t column = 0; column < raster->columns; column++)
            dtdb_text_write(sink->stream, isnan(posts[column]) ? nodata : posts[column],
                            column + 1 < raster->columns ? ' ' : '\n');
        dt_progress(sink->observer, "writing", (double)row / raster->rows);
    }
    return DT_OK;
}
