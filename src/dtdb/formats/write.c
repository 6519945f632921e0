/* Writing a raster in the format that its path's ending names. */
#include "dtdb/formats/sidecars.h"
#include "dtdb/mesh/mesh.h"

#include <math.h>
#include <strings.h>

static dt_status write_png(const dtdb_sink *sink, dt_error *error)
{
    return sink->options->height_map ? dtdb_write_png_heights(sink, error)
                                     : dtdb_write_picture(sink, error);
}

static dt_status describe_png(const dtdb_sink *sink, dt_error *error)
{
    if (sink->options->height_map)
        return dtdb_describe_png_heights(sink, error);
    bool on_map = sink->options->bare && dt_placement_is_set(&sink->raster->placement);
    return on_map ? dtdb_sidecar_write_aux(sink, NULL, error) : DT_OK;
}

static const struct format {
    const char *ending;
    dtdb_writer *write;
    dtdb_writer *describe; /* in files beside it; may be NULL */
} formats[] = {
    {".tif", dtdb_write_tiff, NULL},
    {".tiff", dtdb_write_tiff, NULL},
    {".asc", dtdb_write_esri_ascii, dtdb_sidecar_write_prj},
    {".xyz", dtdb_write_xyz, dtdb_sidecar_write_prj},
    {".data", dtdb_write_data_file, dtdb_sidecar_write_prj},
    {".dtdb", dtdb_write_data_file, dtdb_sidecar_write_prj},
    {".dtg", dtdb_write_native, NULL},
    {".png", write_png, describe_png},
    {".r16", dtdb_write_raw_heights, dtdb_describe_raw_heights},
    {".raw", dtdb_write_raw_heights, dtdb_describe_raw_heights},
    {".glb", dtdb_write_glb, NULL},
    {".gltf", dtdb_write_gltf, NULL},
    {".obj", dtdb_write_obj, dtdb_sidecar_write_prj},
};

static dt_status find_format(const char *path, const struct format **format, dt_error *error)
{
    char endings[256] = "";
    dt_buffer list = dt_buffer_over(endings, sizeof endings);
    for (*format = formats; *format < formats + DT_COUNT(formats); ++*format) {
        if (strcasecmp(dtdb_path_ending(path), (*format)->ending) == 0)
            return DT_OK;
        dt_put_format(&list, " %s", (*format)->ending);
    }
    return dt_fail(error, DT_UNSUPPORTED, "%s: its ending names no format; end it with one of%s",
                   path, endings);
}

dt_status dtdb_export_check_path(const char *path, dt_error *error)
{
    const struct format *format;
    return find_format(path, &format, error);
}

bool dtdb_export_is_picture(const char *path, const dtdb_export *options)
{
    return strcasecmp(dtdb_path_ending(path), ".png") == 0 && !(options && options->height_map);
}

static dt_status check(const dtdb_raster *raster, const dtdb_export *options, dt_error *error)
{
    dt_rect extent = dtdb_raster_extent(raster);
    if (!raster->posts || raster->columns == 0 || raster->rows == 0 ||
        !(raster->spacing_x > 0 && raster->spacing_y > 0) || !isfinite(extent.x1 + extent.y1))
        return dt_fail(error, DT_INVALID, "the raster has no posts, spacing or position");
    if ((unsigned)options->content > DTDB_DEPTHS)
        return dt_fail(error, DT_INVALID, "the kind of content is unknown");
    bool ranged = options->low != 0 || options->high != 0;
    if (ranged && !(options->low < options->high && isfinite(options->high - options->low)))
        return dt_fail(error, DT_INVALID, "a range must run from low to high");
    return DT_OK;
}

dt_status dtdb_raster_write(const dtdb_raster *raster, const char *path, const dtdb_export *options,
                            const dt_observer *observer, dt_error *error)
{
    static const dtdb_export plain;
    dtdb_sink sink = {.raster = raster,
                      .options = options ? options : &plain,
                      .observer = observer,
                      .path = path};
    const struct format *format;
    DT_TRY(find_format(path, &format, error));
    DT_TRY(check(raster, sink.options, error));

    dt_outfile file;
    DT_TRY(dt_outfile_open(&file, path, error));
    sink.stream = file.stream;
    dt_status status = format->write(&sink, error);
    dt_progress(observer, "writing", 1);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", path);
    DT_TRY(dt_outfile_close(&file, status, error));
    dtdb_sidecars_remove(path);
    return format->describe ? format->describe(&sink, error) : DT_OK;
}
