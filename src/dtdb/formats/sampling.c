/* From a raster to a database, and back. */
#include "dtdb/formats/formats.h"

#include "util/rect.h"

#include <stdlib.h>

dt_status dtdb_raster_database(const dtdb_raster *raster, dtdb_surface surface, dtdb **db,
                               dt_error *error)
{
    dtdb_layer layer = {.name = "elevation",
                        .surface = surface,
                        .columns = raster->columns,
                        .rows = raster->rows,
                        .posts = raster->posts};
    dtdb_spec spec = dtdb_spec_default();
    spec.extent = dtdb_raster_extent(raster);
    spec.placement = raster->placement;
    spec.epsg = raster->epsg;
    spec.layers = &layer;
    spec.layer_count = 1;
    return dtdb_create(&spec, NULL, 0, db, error);
}

dtdb_content dtdb_sampling_content(const dtdb *db, const dtdb_sampling *sampling)
{
    const dtdb_spec *spec = dtdb_describe(db);
    if (sampling->part == DTDB_CHANGE)
        return DTDB_DIFFERENCES;
    if (sampling->layer == DTDB_ELEVATION || sampling->layer >= spec->layer_count)
        return DTDB_HEIGHTS;
    return spec->layers[sampling->layer].surface == DTDB_BITMAP ? DTDB_CLASSES : DTDB_QUANTITIES;
}

/* A constant has no posts, so it borrows the elevation's; or else every detail post, or every
 * second, fourth... until there are few enough. */
static dt_point base_spacing(const dtdb_spec *spec, dtdb_layer_id id, dt_rect rect)
{
    const dtdb_layer *layer = &spec->layers[spec->layers[id].posts ? id : DTDB_ELEVATION];
    if (layer->posts)
        return (dt_point){(spec->extent.x1 - spec->extent.x0) / (layer->columns - 1),
                          (spec->extent.y1 - spec->extent.y0) / (layer->rows - 1)};
    double spacing = spec->layers[id].detail_spacing_m;
    while (fmax(rect.x1 - rect.x0, rect.y1 - rect.y0) > 2048 * spacing)
        spacing *= 2;
    return (dt_point){spacing, spacing};
}

static dt_status lay_out(const dtdb_spec *spec, const dtdb_sampling *sampling, dtdb_raster *raster,
                         dt_error *error)
{
    dt_rect all = spec->extent, asked = dtdb_rect_is_given(sampling->rect) ? sampling->rect : all;
    dt_rect rect = dt_rect_intersection(asked, all);
    if (dt_rect_is_empty(asked) || dt_rect_is_empty(rect))
        return dt_fail(
            error, DT_INVALID,
            "the rectangle lies outside the terrain, which covers %.10g,%.10g,%.10g,%.10g", all.x0,
            all.y0, all.x1, all.y1);

    dtdb_lattice on = {{rect.x0, rect.y0}, {sampling->spacing_m, sampling->spacing_m}};
    if (sampling->spacing_m == 0)
        on = (dtdb_lattice){{all.x0, all.y0}, base_spacing(spec, sampling->layer, rect)};
    raster->xy_unit_m = raster->z_unit_m = 1;
    raster->placement = spec->placement;
    raster->epsg = spec->epsg;
    return dtdb_raster_lay_out(raster, on, rect, 1, error);
}

/* ---- Rounding off the creases ---- */

#define CHANGED_M 0.03 /* a change as large as this is shown exactly as it is */

/* The four posts about a place along one axis, and their weights in a Catmull-Rom spline. */
typedef struct spline_span {
    size_t posts[4];
    double weights[4];
} spline_span;

static spline_span span_at(double share, uint32_t count)
{
    double at = fmin(fmax(share, 0), 1) * (count - 1);
    size_t cell = (size_t)fmin(at, count - 2);
    double t = at - (double)cell, u = 1 - t;
    spline_span span = {
        {cell - (cell > 0), cell, cell + 1, cell + 1 + (cell + 2 < count)},
        {-t * u * u / 2, u + t * u * (1 - 1.5 * t), t + t * u * (1 - 1.5 * u), -t * t * u / 2}};
    /* Past an edge, the post that is missing would continue the line of the last two. */
    for (int end = 0, inner = 1; end < 4; end += 3, inner++) {
        if (span.posts[end] == span.posts[inner]) {
            span.weights[inner] += span.weights[end];
            span.weights[3 - inner] -= span.weights[end];
        }
    }
    return span;
}

static void round_row(const dtdb_spec *spec, const dtdb_layer *base, const float *changes,
                      dtdb_raster *raster, uint32_t row)
{
    dt_rect all = spec->extent;
    float *posts = dtdb_raster_row(raster, row);
    spline_span y = span_at(
        (raster->south_west.y + row * raster->spacing_y - all.y0) / (all.y1 - all.y0), base->rows);
    for (uint32_t column = 0; column < raster->columns; column++) {
        spline_span x = span_at((raster->south_west.x + column * raster->spacing_x - all.x0) /
                                    (all.x1 - all.x0),
                                base->columns);
        double curved = changes[column];
        for (int j = 0; j < 4; j++)
            for (int i = 0; i < 4; i++)
                curved += y.weights[j] * x.weights[i] *
                          base->posts[y.posts[j] * base->columns + x.posts[i]];
        double change = fabsf(changes[column]);
        if (change < CHANGED_M)
            posts[column] = (float)(curved + (posts[column] - curved) * change / CHANGED_M);
    }
}

static bool is_creased(const dtdb_spec *spec, const dtdb_sampling *sampling)
{
    const dtdb_layer *layer = &spec->layers[sampling->layer];
    return sampling->part == DTDB_VALUE && layer->posts && sampling->spacing_m > 0 &&
           (layer->surface == DTDB_BILINEAR || layer->surface == DTDB_TRIANGLES) &&
           sampling->spacing_m < 0.6 * base_spacing(spec, sampling->layer, spec->extent).x;
}

/* ---- Sampling ---- */

/* With room for a row of `changes`, it rounds. */
static dt_status query_rows(float *changes, const dtdb *db, const dtdb_sampling *sampling,
                            const dt_observer *observer, dtdb_raster *raster, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(db);
    dt_rect all = spec->extent, rect = dtdb_raster_extent(raster);
    uint32_t band = changes ? 1 : 1 + (1U << 20) / raster->columns;
    for (uint32_t row = 0; row < raster->rows; row += band) {
        uint32_t rows = raster->rows - row < band ? raster->rows - row : band;
        /* Rounding must not push an outer post off the terrain. */
        dt_rect part = {fmin(fmax(rect.x0, all.x0), all.x1),
                        fmin(fmax(rect.y0 + row * raster->spacing_y, all.y0), all.y1),
                        fmin(rect.x1, all.x1),
                        fmin(rect.y0 + (row + rows - 1) * raster->spacing_y, all.y1)};
        dtdb_area area = dtdb_area_upright(part, raster->columns, rows);
        dtdb_output outputs[] = {
            {.layer = sampling->layer, .part = sampling->part, .z = dtdb_raster_row(raster, row)},
            {.layer = sampling->layer, .part = DTDB_CHANGE, .z = changes}};
        DT_TRY(dtdb_query(db, &area, outputs, changes ? 2 : 1, error));
        if (changes)
            round_row(spec, &spec->layers[sampling->layer], changes, raster, row);
        dt_progress(observer, "sampling", (double)(row + rows) / raster->rows);
    }
    return DT_OK;
}

dt_status dtdb_raster_sample(const dtdb *db, const dtdb_sampling *sampling,
                             const dt_observer *observer, dtdb_raster *raster, dt_error *error)
{
    *raster = (dtdb_raster){0};
    const dtdb_spec *spec = dtdb_describe(db);
    if (sampling->layer >= spec->layer_count)
        return dt_fail(error, DT_NOT_FOUND, "there is no layer %u; they run from 0 to %u",
                       sampling->layer, spec->layer_count - 1);
    if (!(sampling->spacing_m >= 0) || isinf(sampling->spacing_m))
        return dt_fail(error, DT_INVALID, "the spacing must be above 0");
    dt_status status = lay_out(spec, sampling, raster, error);
    float *changes = NULL;
    if (status == DT_OK && sampling->rounded && is_creased(spec, sampling)) {
        changes = calloc(raster->columns, sizeof *changes);
        status = changes ? DT_OK : dt_fail_memory(error);
    }
    if (status == DT_OK)
        status = query_rows(changes, db, sampling, observer, raster, error);
    free(changes);
    if (status != DT_OK)
        dtdb_raster_free(raster);
    return status;
}

/* A B-spline does not pass through its posts, so a sample of it, once loaded, would be a smoother
 * ground. The file gets the base's own posts and the change. */
static dt_status sample_posts(const dtdb *db, dtdb_layer_id id, dtdb_raster *raster,
                              dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(db);
    const dtdb_layer *layer = id < spec->layer_count ? &spec->layers[id] : NULL;
    bool spline = layer && layer->posts && layer->surface == DTDB_BICUBIC;
    dtdb_sampling sampling = {.layer = id, .part = spline ? DTDB_CHANGE : DTDB_VALUE};
    DT_TRY(dtdb_raster_sample(db, &sampling, NULL, raster, error));
    for (size_t i = 0; spline && i < dtdb_raster_count(raster); i++)
        raster->posts[i] += layer->posts[i];
    return DT_OK;
}

dt_status dtdb_write(const dtdb *db, dtdb_layer_id layer, const char *path, bool z_only,
                     dt_error *error)
{
    dtdb_raster raster;
    DT_TRY(sample_posts(db, layer, &raster, error));
    dt_outfile file;
    dt_status status = dt_outfile_open(&file, path, error);
    if (status == DT_OK) {
        dtdb_sink sink = {.raster = &raster, .path = path, .stream = file.stream};
        status = dt_outfile_close(&file, dtdb_write_data(&sink, z_only, error), error);
    }
    dtdb_raster_free(&raster);
    return status;
}
