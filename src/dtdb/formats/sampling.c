/* From a raster to a database, and back. */
#include "dtdb/formats/formats.h"

#include "util/rect.h"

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
    return dtdb_raster_lay_out(raster, on, rect, 1, error);
}

static dt_status query_rows(const dtdb *db, const dtdb_sampling *sampling,
                            const dt_observer *observer, dtdb_raster *raster, dt_error *error)
{
    dt_rect all = dtdb_describe(db)->extent, rect = dtdb_raster_extent(raster);
    uint32_t band = 1 + (1U << 20) / raster->columns;
    for (uint32_t row = 0; row < raster->rows; row += band) {
        uint32_t rows = raster->rows - row < band ? raster->rows - row : band;
        /* Rounding must not push an outer post off the terrain. */
        dt_rect part = {fmin(fmax(rect.x0, all.x0), all.x1),
                        fmin(fmax(rect.y0 + row * raster->spacing_y, all.y0), all.y1),
                        fmin(rect.x1, all.x1),
                        fmin(rect.y0 + (row + rows - 1) * raster->spacing_y, all.y1)};
        dtdb_area area = dtdb_area_upright(part, raster->columns, rows);
        dtdb_output output = {
            .layer = sampling->layer, .part = sampling->part, .z = dtdb_raster_row(raster, row)};
        DT_TRY(dtdb_query(db, &area, &output, 1, error));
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
    if (status == DT_OK)
        status = query_rows(db, sampling, observer, raster, error);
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
