/* 16-bit height maps, as game engines take them: PNG, or raw and little-endian; north row first.
 * Neither can hold its scale, so that goes beside it: in JSON for people and scripts, and in the
 * file that GDAL and this library look for. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/png.h"
#include "dtdb/formats/sidecars.h"
#include "util/json_writer.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

#define TOP 65535

typedef struct height_map {
    const dtdb_raster *raster;
    dtdb_scaling scaling;
    bool big_endian;
} height_map;

/* Where there are voids, they take the number 0 and the heights start at 1. */
static height_map plan(const dtdb_sink *sink, bool big_endian)
{
    dtdb_statistics found = dtdb_raster_statistics(sink->raster);
    double low = isnan(found.min) ? 0 : found.min, high = found.max > low ? found.max : low + 1;
    if (sink->options->low < sink->options->high) {
        low = sink->options->low;
        high = sink->options->high;
    }
    if (found.min < (float)low || found.max > (float)high)
        dt_warn(sink->observer,
                "%s: the values run from %.7g to %.7g, and are clipped to the range", sink->path,
                found.min, found.max);
    int first = found.voids > 0;
    double scale = (high - low) / (TOP - first);
    if (sink->options->content == DTDB_CLASSES && found.min >= first && found.max <= TOP)
        return (height_map){sink->raster, {1, 0, first - 1}, big_endian};
    return (height_map){sink->raster, {scale, low - first * scale, first - 1}, big_endian};
}

static void fill_row(void *context, uint32_t row, uint8_t *pixels)
{
    const height_map *map = context;
    const float *posts = dtdb_raster_row_from_north(map->raster, row);
    double least = map->scaling.nodata + 1;
    for (size_t i = 0; i < map->raster->columns; i++) {
        double number = (posts[i] - map->scaling.offset) / map->scaling.scale + 0.5;
        uint16_t whole = (uint16_t)(isnan(number)    ? 0
                                    : number < least ? least
                                    : number > TOP   ? TOP
                                                     : number);
        if (map->big_endian)
            dt_store_be16(pixels + 2 * i, whole);
        else
            dt_store_le(pixels + 2 * i, whole, 2);
    }
}

static dt_status write_json(const dtdb_sink *sink, const dtdb_scaling *scaling, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    int32_t code = dtdb_crs_code(raster);
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_count(&json, "columns", raster->columns);
    dt_json_put_count(&json, "rows", raster->rows);
    dt_json_put_real(&json, "spacing_x", raster->spacing_x);
    dt_json_put_real(&json, "spacing_y", raster->spacing_y);
    dt_json_put_real(&json, "x0", raster->south_west.x);
    dt_json_put_real(&json, "y0", raster->south_west.y);
    dt_json_put_real(&json, "epsg", code ? (double)code : NAN);
    dt_json_put_real(&json, "offset", scaling->offset);
    dt_json_put_real(&json, "scale", scaling->scale);
    dt_json_put_real(&json, "min", scaling->offset);
    dt_json_put_real(&json, "max", scaling->offset + TOP * scaling->scale);
    dt_json_put_real(&json, "void", scaling->nodata < 0 ? NAN : (double)scaling->nodata);
    dt_json_end_object(&json);
    dt_put_u8(&json.text, '\n');
    return dtdb_sidecar_write(sink, ".json", &json.text, error);
}

static dt_status write_envi_header(const dtdb_sink *sink, const dtdb_scaling *scaling,
                                   dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    dt_point corner = dtdb_raster_corner(raster);
    char n[4][DT_NUMBER_BYTES];
    dt_buffer text = {0};
    dt_put_format(&text,
                  "ENVI\nsamples = %u\nlines = %u\nbands = 1\nheader offset = 0\n"
                  "file type = ENVI Standard\ndata type = 12\ninterleave = bsq\nbyte order = 0\n",
                  raster->columns, raster->rows);
    dt_put_format(&text, "map info = {Arbitrary, 1, 1, %s, %s, %s, %s}\n",
                  dt_format_real(n[0], corner.x), dt_format_real(n[1], corner.y),
                  dt_format_real(n[2], raster->spacing_x), dt_format_real(n[3], raster->spacing_y));
    dt_put_format(&text, "coordinate system string = {");
    dtdb_crs_put_text(raster, &text);
    dt_put_format(&text, "}\ndata gain values = {%s}\ndata offset values = {%s}\n",
                  dt_format_real(n[0], scaling->scale), dt_format_real(n[1], scaling->offset));
    if (scaling->nodata >= 0)
        dt_put_format(&text, "data ignore value = %d\n", scaling->nodata);
    return dtdb_sidecar_write(sink, ".hdr", &text, error);
}

dt_status dtdb_write_png_heights(const dtdb_sink *sink, dt_error *error)
{
    height_map map = plan(sink, true);
    return dtdb_png_write(sink, DTDB_PNG_GREY_16, sink->raster->columns, sink->raster->rows,
                          fill_row, &map, error);
}

dt_status dtdb_write_raw_heights(const dtdb_sink *sink, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    height_map map = plan(sink, false);
    uint8_t *pixels = calloc(raster->columns, 2);
    if (!pixels)
        return dt_fail_memory(error);
    for (uint32_t row = 0; row < raster->rows; row++) {
        fill_row(&map, row, pixels);
        fwrite(pixels, 2, raster->columns, sink->stream);
        dt_progress(sink->observer, "writing", (double)row / raster->rows);
    }
    free(pixels);
    return DT_OK;
}

static dtdb_scaling scaling_of(const dtdb_sink *sink)
{
    dtdb_sink quiet = *sink;
    quiet.observer = NULL;
    return plan(&quiet, false).scaling;
}

dt_status dtdb_describe_png_heights(const dtdb_sink *sink, dt_error *error)
{
    dtdb_scaling scaling = scaling_of(sink);
    DT_TRY(dtdb_sidecar_write_aux(sink, &scaling, error));
    return write_json(sink, &scaling, error);
}

dt_status dtdb_describe_raw_heights(const dtdb_sink *sink, dt_error *error)
{
    dtdb_scaling scaling = scaling_of(sink);
    DT_TRY(write_envi_header(sink, &scaling, error));
    return write_json(sink, &scaling, error);
}
