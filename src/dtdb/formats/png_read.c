/* A PNG of numbers: grey, or in a form for colours as long as every pixel is grey. */
#include "dtdb/formats/png.h"

#include "util/checksum.h"
#include "util/compress.h"

#include <math.h>
#include <stdlib.h>

enum {
    GREY = 0,
    RGB = 2,
    PALETTE = 3,
    GREY_ALPHA = 4,
    RGB_ALPHA = 6
};

typedef struct png_image {
    dtdb_source *source;
    uint32_t width, height;
    unsigned bits, form, channels;
    bool interlaced;
    uint8_t palette[256][3];
    bool clear[256]; /* the palette's transparent entries */
    dt_buffer packed, chunk;
} png_image;

bool dtdb_is_png(const dtdb_source *source)
{
    return memcmp(source->head, DTDB_PNG_SIGNATURE, 8) == 0;
}

static dt_status read_header(png_image *png, const uint8_t *data, size_t size, dt_error *error)
{
    static const unsigned channels[8] = {
        [GREY] = 1, [RGB] = 3, [PALETTE] = 1, [GREY_ALPHA] = 2, [RGB_ALPHA] = 4};
    dt_reader reader = dt_reader_over(data, size);
    png->width = dt_get_u32(&reader);
    png->height = dt_get_u32(&reader);
    unsigned bits = png->bits = dt_get_u8(&reader);
    png->form = dt_get_u8(&reader);
    png->channels = png->form < 8 ? channels[png->form] : 0;
    unsigned methods = dt_get_u16(&reader), interlace = dt_get_u8(&reader);
    png->interlaced = interlace == 1;
    if (!dt_reader_done(&reader) || png->channels == 0 || bits == 0 || (bits & (bits - 1)) ||
        bits > (png->form == PALETTE ? 8 : 16) || methods != 0 || interlace > 1)
        return dt_fail(error, DT_DAMAGED, "its header is damaged");
    return dtdb_source_check(png->source, png->width, png->height,
                             png->channels * bits / 8.0 / DT_INFLATE_MOST, error);
}

static void read_transparency(png_image *png, const uint8_t *data, size_t size)
{
    for (size_t i = 0; png->form == PALETTE && i < size && i < 256; i++)
        png->clear[i] = data[i] == 0;
    if (png->form != PALETTE && size >= 2)
        png->source->nodata = dt_load_be16(data);
}

/* Gathers the compressed pixels. */
static dt_status read_chunks(png_image *png, dt_error *error)
{
    for (uint64_t at = 8;;) {
        uint8_t head[8], crc[4];
        DT_TRY(dtdb_source_read(png->source, at, head, sizeof head, error));
        size_t size = dt_load_be32(head);
        const uint8_t *name = head + 4;
        DT_TRY(dtdb_source_read(png->source, at + sizeof head + size, crc, sizeof crc, error));
        dt_buffer_clear(&png->chunk);
        uint8_t *data =
            dt_buffer_extend(memcmp(name, "IDAT", 4) == 0 ? &png->packed : &png->chunk, size);
        if (!data)
            return dt_fail_memory(error);
        DT_TRY(dtdb_source_read(png->source, at + sizeof head, data, size, error));
        if (dt_crc32(dt_crc32(0, name, 4), data, size) != dt_load_be32(crc) ||
            (at == 8) != (memcmp(name, "IHDR", 4) == 0))
            return dt_fail(error, DT_DAMAGED, "the chunk at byte %llu is damaged",
                           (unsigned long long)at);

        if (at == 8)
            DT_TRY(read_header(png, data, size, error));
        else if (memcmp(name, "PLTE", 4) == 0 && size <= sizeof png->palette)
            memcpy(png->palette, data, size);
        else if (memcmp(name, "tRNS", 4) == 0)
            read_transparency(png, data, size);
        else if (memcmp(name, "IEND", 4) == 0)
            return DT_OK;
        at += sizeof head + size + sizeof crc;
    }
}

/* The pixels of one of the seven passes of an interlaced image; or all of a plain one. */
typedef struct png_pass {
    size_t x, y, step_x, step_y, columns, rows, row_bytes;
} png_pass;

static png_pass pass_of(const png_image *png, unsigned index)
{
    static const uint8_t passes[8][4] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                         {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}, {0, 0, 1, 1}};
    const uint8_t *of = passes[png->interlaced ? index : 7];
    png_pass pass = {.x = of[0], .y = of[1], .step_x = of[2], .step_y = of[3]};
    pass.columns = (png->width + pass.step_x - 1 - pass.x) / pass.step_x;
    pass.rows = pass.columns == 0 ? 0 : (png->height + pass.step_y - 1 - pass.y) / pass.step_y;
    pass.row_bytes = (pass.columns * png->channels * png->bits + 7) / 8;
    return pass;
}

/* The byte before the row names its filter. `above` is NULL for the first row. */
static bool unfilter(uint8_t *row, const uint8_t *above, size_t size, size_t pixel)
{
    unsigned filter = row[-1];
    for (size_t i = 0; filter != 0 && i < size; i++) {
        int left = i >= pixel ? row[i - pixel] : 0, up = above ? above[i] : 0;
        row[i] += filter == 1   ? left
                  : filter == 2 ? up
                  : filter == 3
                      ? (left + up) / 2
                      : dtdb_png_paeth(left, up, above && i >= pixel ? above[i - pixel] : 0);
    }
    return filter <= 4;
}

/* Returns false for a pixel with colour. */
static bool to_post(const png_image *png, const float *samples, float *post)
{
    *post = samples[0];
    if (png->form == PALETTE) {
        const uint8_t *rgb = png->palette[(size_t)samples[0]];
        bool indexes = png->source->import->content == DTDB_CLASSES;
        *post = png->clear[(size_t)samples[0]] ? NAN : indexes ? samples[0] : (float)rgb[0];
        return indexes || isnan(*post) || (rgb[0] == rgb[1] && rgb[1] == rgb[2]);
    }
    if (png->channels % 2 == 0 && samples[png->channels - 1] == 0)
        *post = NAN;
    return png->channels < 3 || (samples[0] == samples[1] && samples[1] == samples[2]);
}

static dt_status store_pass(const png_image *png, png_pass pass, uint8_t *bytes, float *samples,
                            dtdb_raster *raster, dt_error *error)
{
    dtdb_sample_type type = {DTDB_UNSIGNED, png->bits, true};
    for (size_t y = 0; y < pass.rows; y++) {
        uint8_t *row = bytes + y * (pass.row_bytes + 1) + 1;
        if (!unfilter(row, y > 0 ? row - pass.row_bytes - 1 : NULL, pass.row_bytes,
                      (png->channels * png->bits + 7) / 8))
            return dt_fail(error, DT_DAMAGED, "a row has an unknown filter");
        dtdb_samples_decode(type, row, 0, 1, pass.columns * png->channels, samples);
        float *posts = dtdb_raster_row_from_north(raster, pass.y + y * pass.step_y) + pass.x;
        for (size_t x = 0; x < pass.columns; x++)
            if (!to_post(png, samples + x * png->channels, posts + x * pass.step_x))
                return dtdb_refuse_colours(png->source, png->form == PALETTE, error);
        dt_progress(png->source->observer, "reading", (double)y / (double)pass.rows);
    }
    return DT_OK;
}

static dt_status read_pixels(png_image *png, dtdb_raster *raster, dt_error *error)
{
    unsigned passes = png->interlaced ? 7 : 1;
    size_t size = 0;
    for (unsigned i = 0; i < passes; i++)
        size += pass_of(png, i).rows * (pass_of(png, i).row_bytes + 1);
    if (size / DT_INFLATE_MOST > png->packed.size || png->packed.size == 0)
        return dt_fail(error, DT_DAMAGED, "its header claims more pixels than it holds");

    dt_buffer_clear(&png->chunk);
    uint8_t *bytes = dt_buffer_extend(&png->chunk, size);
    if (!bytes)
        return dt_fail_memory(error);
    dt_buffer out = dt_buffer_over(bytes, size);
    DT_TRY(dt_inflate(png->packed.data, png->packed.size, &out, error));
    if (out.size < size)
        return dt_fail(error, DT_DAMAGED,
                       "cut short: it holds fewer pixels than its header claims");
    dt_buffer_free(&png->packed);

    DT_TRY(dtdb_raster_allocate(raster, png->width, png->height, error));
    float *samples = calloc((size_t)raster->columns * 4, sizeof *samples);
    dt_status status = samples ? DT_OK : dt_fail_memory(error);
    for (unsigned i = 0; i < passes && status == DT_OK; i++) {
        png_pass pass = pass_of(png, i);
        status = store_pass(png, pass, bytes, samples, raster, error);
        bytes += pass.rows * (pass.row_bytes + 1);
    }
    free(samples);
    return status;
}

dt_status dtdb_read_png(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    png_image png = {.source = source};
    dt_status status = read_chunks(&png, error);
    if (status == DT_OK)
        status = read_pixels(&png, raster, error);
    dt_buffer_free(&png.packed);
    dt_buffer_free(&png.chunk);
    return status;
}
