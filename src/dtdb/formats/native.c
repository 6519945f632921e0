/* Our own grid, .dtg: a raster exactly as it is in memory. docs/formats/files.md has the layout. */
#include "dtdb/formats/formats.h"

#include "util/checksum.h"

#include <stdlib.h>

#define MAGIC                                                                                      \
    "\x89"                                                                                         \
    "DTG\r\n\x1A\n" /* as PNG's, it shows a transfer in text mode */

enum {
    MAGIC_BYTES = 8,
    VERSION = 1,
    HEADER_BYTES = 128,
    CHECKSUM_BYTES = 4,
    REAL_COUNT = 12
};

static void list_reals(dtdb_raster *raster, double *reals[REAL_COUNT])
{
    dt_placement *place = &raster->placement;
    double *in_order[REAL_COUNT] = {
        &raster->south_west.x, &raster->south_west.y, &raster->spacing_x, &raster->spacing_y,
        &raster->xy_unit_m,    &raster->z_unit_m,     &place->origin.lat, &place->origin.lon,
        &place->at.x,          &place->at.y,          &place->scale,      &place->geoid_offset_m};
    memcpy(reals, in_order, sizeof in_order);
}

bool dtdb_is_native(const dtdb_source *source)
{
    return memcmp(source->head, MAGIC, MAGIC_BYTES) == 0;
}

static dt_status read_header(const dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    uint8_t header[HEADER_BYTES];
    DT_TRY(dtdb_source_read(source, 0, header, sizeof header, error));
    dt_reader reader = dt_reader_over(header + MAGIC_BYTES, sizeof header - MAGIC_BYTES);
    DT_TRY(dt_format_check(dt_get_u32(&reader), VERSION, error));

    uint32_t columns = dt_get_u32(&reader), rows = dt_get_u32(&reader), axes = dt_get_u32(&reader);
    raster->epsg = (int32_t)dt_get_u32(&reader);
    double *reals[REAL_COUNT];
    list_reals(raster, reals);
    for (size_t i = 0; i < REAL_COUNT; i++)
        *reals[i] = dt_get_f64(&reader);
    if (dt_get_u32(&reader) != dt_crc32(0, header, HEADER_BYTES - CHECKSUM_BYTES) ||
        axes > DTDB_PIXELS)
        return dt_fail(error, DT_DAMAGED,
                       "the header's checksum is wrong; import the terrain again");
    raster->axes = (dtdb_axes)axes;
    return dtdb_source_claim(source, columns, rows, sizeof(float), raster, error);
}

dt_status dtdb_read_native(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(read_header(source, raster, error));
    size_t row_bytes = raster->columns * sizeof(float);
    uint64_t at = HEADER_BYTES;
    uint32_t crc = 0;
    for (uint32_t row = 0; row < raster->rows; row++, at += row_bytes) {
        float *posts = dtdb_raster_row(raster, row);
        DT_TRY(dtdb_source_read(source, at, posts, row_bytes, error));
        crc = dt_crc32(crc, posts, row_bytes);
        dtdb_samples_decode((dtdb_sample_type){DTDB_FLOATING, 32, false}, (uint8_t *)posts, 0, 1,
                            raster->columns, posts);
        dt_progress(source->observer, "reading", (double)row / raster->rows);
    }
    uint8_t stored[CHECKSUM_BYTES];
    DT_TRY(dtdb_source_read(source, at, stored, sizeof stored, error));
    if (dt_load_be32(stored) != crc || at + sizeof stored != source->size)
        return dt_fail(error, DT_DAMAGED, "the posts' checksum is wrong; import the terrain again");
    return DT_OK;
}

dt_status dtdb_write_native(const dtdb_sink *sink, dt_error *error)
{
    dtdb_raster raster = *sink->raster;
    uint8_t bytes[HEADER_BYTES];
    dt_buffer header = dt_buffer_over(bytes, sizeof bytes);
    dt_put(&header, MAGIC, MAGIC_BYTES);
    dt_put_u32(&header, VERSION);
    dt_put_u32(&header, raster.columns);
    dt_put_u32(&header, raster.rows);
    dt_put_u32(&header, raster.axes);
    dt_put_u32(&header, (uint32_t)raster.epsg);
    double *reals[REAL_COUNT];
    list_reals(&raster, reals);
    for (size_t i = 0; i < REAL_COUNT; i++)
        dt_put_f64(&header, *reals[i]);
    dt_put_u32(&header, dt_crc32(0, bytes, header.size));
    fwrite(bytes, 1, sizeof bytes, sink->stream);

    size_t row_bytes = raster.columns * sizeof(float);
    uint8_t *encoded = malloc(row_bytes);
    if (!encoded)
        return dt_fail_memory(error);
    uint32_t crc = 0;
    for (uint32_t row = 0; row < raster.rows; row++) {
        dtdb_samples_encode(dtdb_raster_row(&raster, row), raster.columns, encoded);
        crc = dt_crc32(crc, encoded, row_bytes);
        fwrite(encoded, 1, row_bytes, sink->stream);
        dt_progress(sink->observer, "writing", (double)row / raster.rows);
    }
    free(encoded);
    dt_store_be32(bytes, crc);
    fwrite(bytes, 1, CHECKSUM_BYTES, sink->stream);
    return DT_OK;
}
