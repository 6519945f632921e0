/* A TIFF image's samples. Strips and tiles are both blocks, which threads expand side by side. */
#include "dtdb/formats/tiff.h"

#include "util/compress.h"
#include "util/thread.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HORIZONTAL = 2, /* predictors */
    FLOATING_POINT = 3,
    MOST_THREADS = 8
};

#define SMALL_BLOCK_BYTES (64 << 20) /* a tile up to this size may be larger than its image */
#define SPARSE_BYTES (256 << 20)     /* an image up to this size may leave out any blocks */
#define LARGE_BYTES (4 << 20)        /* worth threads, or giving back early */

typedef struct tiff_image {
    const dtdb_source *source;
    dtdb_raster *raster;
    bool is_mask;
    dtdb_sample_type type;
    unsigned predictor;
    size_t first_sample, stride; /* of the band, within a row */
    dt_expander *expand;         /* NULL: not compressed */
    double most_expansion;
    size_t block_columns, block_rows, row_bytes, across, count;
    double *offsets, *sizes; /* of the blocks */

    atomic_size_t next_block;
} tiff_image;

/* ---- What the tags say ---- */

static dt_status choose_expander(dtdb_tiff *tiff, tiff_image *image, dt_error *error)
{
    static const struct {
        double code;
        const char *refused;
        dt_expander *expand;
        double most_expansion;
    } schemes[] = {{1, NULL, NULL, 1},
                   {5, NULL, dt_expand_lzw, DT_LZW_MOST},
                   {8, NULL, dt_inflate, DT_INFLATE_MOST},
                   {32946, NULL, dt_inflate, DT_INFLATE_MOST},
                   {32773, NULL, dt_expand_packbits, DT_PACKBITS_MOST},
                   {2, .refused = "CCITT"},
                   {3, .refused = "CCITT"},
                   {4, .refused = "CCITT"},
                   {6, .refused = "JPEG"},
                   {7, .refused = "JPEG"},
                   {34712, .refused = "JPEG 2000"},
                   {34887, .refused = "LERC"},
                   {34925, .refused = "LZMA"},
                   {50000, .refused = "ZSTD"},
                   {50001, .refused = "WebP"},
                   {50002, .refused = "JPEG XL"},
                   {52546, .refused = "JPEG XL"}};
    double code = dtdb_tiff_number(tiff, TAG_COMPRESSION, 1);
    char what[64];
    snprintf(what, sizeof what, "compression scheme %g", code);
    for (size_t i = 0; i < DT_COUNT(schemes); i++) {
        if (schemes[i].code == code && !schemes[i].refused) {
            image->expand = schemes[i].expand;
            image->most_expansion = schemes[i].most_expansion;
            return DT_OK;
        }
        if (schemes[i].code == code)
            snprintf(what, sizeof what, "%s compression", schemes[i].refused);
    }
    return dtdb_source_refuse(image->source, what, "", error);
}

static dt_status choose_type(dtdb_tiff *tiff, tiff_image *image, dt_error *error)
{
    double bits = dtdb_tiff_number(tiff, TAG_BITS, 1),
           format = dtdb_tiff_number(tiff, TAG_SAMPLE_FORMAT, 1);
    image->type =
        (dtdb_sample_type){format == 3   ? DTDB_FLOATING
                           : format == 2 ? DTDB_SIGNED
                                         : DTDB_UNSIGNED,
                           bits >= 1 && bits <= 64 ? (unsigned)bits : 0, tiff->big_endian};
    char what[64];
    snprintf(what, sizeof what, "%s samples of %g bits", format > 4 ? "complex" : "such", bits);
    if (format > 4 || !dtdb_sample_type_is_known(image->type))
        return dtdb_source_refuse(image->source, what, "-ot Float32", error);
    if (dtdb_tiff_number(tiff, TAG_FILL_ORDER, 1) != 1)
        return dtdb_source_refuse(image->source, "bytes with their bits reversed", "", error);

    bool predicts = image->expand && image->expand != dt_expand_packbits;
    double predictor = predicts ? dtdb_tiff_number(tiff, TAG_PREDICTOR, 1) : 1;
    bool whole = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    snprintf(what, sizeof what, "predictor %g with these samples", predictor);
    if (predictor != 1 && !(predictor == HORIZONTAL && whole) &&
        !(predictor == FLOATING_POINT && format == 3))
        return dtdb_source_refuse(image->source, what, "", error);
    image->predictor = (unsigned)predictor;
    return DT_OK;
}

static bool is_count(double number, double most)
{
    return number >= 1 && number <= most && number == floor(number);
}

static dt_status find_blocks(dtdb_tiff *tiff, unsigned band, double columns, double rows,
                             tiff_image *image, dt_error *error)
{
    bool tiled = dtdb_tiff_count(tiff, TAG_TILE_WIDTH) > 0;
    bool planar = dtdb_tiff_number(tiff, TAG_PLANAR, 1) == 2;
    double stride = planar ? 1 : dtdb_tiff_number(tiff, TAG_SAMPLES, 1);
    double width = dtdb_tiff_number(tiff, TAG_TILE_WIDTH, columns);
    double height = tiled ? dtdb_tiff_number(tiff, TAG_TILE_HEIGHT, 0)
                          : fmin(dtdb_tiff_number(tiff, TAG_STRIP_ROWS, rows), rows);
    double pixel_bytes = stride * image->type.bits / 8, row_bytes = ceil(width * pixel_bytes);
    if (!is_count(stride, 1024) || !is_count(width, 0x1p32) || !is_count(height, 0x1p32) ||
        row_bytes * height > fmax(SMALL_BLOCK_BYTES, 2 * columns * rows * pixel_bytes))
        return dt_fail(error, DT_DAMAGED, "its blocks of %g by %g pixels do not suit its image",
                       width, height);

    unsigned offsets_tag =
        dtdb_tiff_count(tiff, TAG_TILE_OFFSETS) ? TAG_TILE_OFFSETS : TAG_STRIP_OFFSETS;
    unsigned sizes_tag = offsets_tag == TAG_TILE_OFFSETS ? TAG_TILE_BYTES : TAG_STRIP_BYTES;
    double count = ceil(columns / width) * ceil(rows / height), first = planar ? band * count : 0;
    if (first + count > (double)dtdb_tiff_count(tiff, offsets_tag) ||
        2 * count > (double)image->source->size)
        return dt_fail(error, DT_DAMAGED,
                       "its header claims %.15g by %.15g posts, more than its blocks hold", columns,
                       rows);

    image->first_sample = planar ? 0 : band;
    image->stride = (size_t)stride;
    image->block_columns = (size_t)width;
    image->block_rows = (size_t)height;
    image->row_bytes = (size_t)row_bytes;
    image->across = (size_t)ceil(columns / width);
    image->count = (size_t)count;
    image->offsets = calloc(2 * image->count, sizeof *image->offsets);
    if (!image->offsets)
        return dt_fail_memory(error);
    image->sizes = image->offsets + image->count;
    if (dtdb_tiff_numbers(tiff, offsets_tag, (uint64_t)first, image->count, image->offsets) &&
        dtdb_tiff_numbers(tiff, sizes_tag, (uint64_t)first, image->count, image->sizes))
        return DT_OK;
    return tiff->status != DT_OK
               ? tiff->status
               : dt_fail(error, DT_DAMAGED, "it does not give the size of each block");
}

/* The rows of a block that are in the image. */
static size_t rows_in(const tiff_image *image, size_t block, size_t image_rows)
{
    size_t left = image_rows - block / image->across * image->block_rows;
    return left < image->block_rows ? left : image->block_rows;
}

/* Each block must lie in the file, and be large enough to give its samples. One of no size was
 * left out because it is empty. */
static dt_status check_blocks(const tiff_image *image, size_t rows, dt_error *error)
{
    double file_size = (double)image->source->size, total = 0;
    for (size_t i = 0; i < image->count; i++) {
        double offset = image->offsets[i], size = image->sizes[i];
        double needed = (double)rows_in(image, i, rows) * (double)image->row_bytes;
        if (size == 0 && offset == 0)
            continue;
        if (!(offset >= 0 && size >= 0 && offset + size <= file_size))
            return dt_fail(
                error, DT_DAMAGED,
                "cut short: it has %.0f bytes, and block %zu ends at %.0f; fetch it again",
                file_size, i, offset + size);
        total += needed;
        if (needed > size * image->most_expansion || total > file_size * image->most_expansion)
            return dt_fail(error, DT_DAMAGED,
                           "its header claims more posts than block %zu, of %.0f bytes, can hold",
                           i, size);
    }
    double all = (double)rows * (double)image->across * (double)image->row_bytes;
    if (all > fmax(SPARSE_BYTES, file_size * DT_LZW_MOST))
        return dt_fail(error, DT_FULL,
                       "it leaves out nearly all of its blocks, which would take %.0f MB; crop it "
                       "with gdal_translate -projwin",
                       all / 0x1p20);
    return DT_OK;
}

/* ---- One block ---- */

/* Makes sums of differences, in this machine's byte order. Each call has a constant `size`. */
static inline void add_up(uint8_t *row, size_t count, size_t stride, size_t size, bool big_endian)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++, row += stride * size) {
        sum += size == 1   ? *row
               : size == 2 ? (big_endian ? dt_load_be16(row) : dt_load_le16(row))
               : size == 4 ? (big_endian ? dt_load_be32(row) : dt_load_le32(row))
                           : (big_endian ? dt_load_be64(row) : dt_load_le64(row));
        dt_store_le(row, sum, size);
    }
}

static void undo_horizontal(const tiff_image *image, uint8_t *row, size_t count)
{
    size_t size = image->type.bits / 8, stride = image->stride;
    bool big_endian = image->type.big_endian;
    row += image->first_sample * size;
    if (size == 1)
        add_up(row, count, stride, 1, big_endian);
    else if (size == 2)
        add_up(row, count, stride, 2, big_endian);
    else if (size == 4)
        add_up(row, count, stride, 4, big_endian);
    else
        add_up(row, count, stride, 8, big_endian);
}

/* The row holds the differences of its samples' highest bytes, then of their next, and so on
 * (Adobe's TIFF Technical Note 3). The samples go to `plain`, little-endian. */
static void undo_floating_point(const tiff_image *image, uint8_t *restrict row,
                                uint8_t *restrict plain)
{
    size_t size = image->type.bits / 8, samples = image->row_bytes / size, stride = image->stride;
    add_up(row + image->first_sample, image->row_bytes / stride, stride, 1, false);
    if (size == 4) {
        const uint8_t *b3 = row, *b2 = b3 + samples, *b1 = b2 + samples, *b0 = b1 + samples;
        for (size_t i = 0; i < samples; i++)
            dt_store_le(plain + 4 * i, (uint32_t)b3[i] << 24 | b2[i] << 16 | b1[i] << 8 | b0[i], 4);
        return;
    }
    for (size_t byte = 0; byte < size; byte++)
        for (size_t i = 0; i < samples; i++)
            plain[i * size + byte] = row[(size - 1 - byte) * samples + i];
}

typedef struct worker {
    tiff_image *image;
    const dt_observer *observer; /* only for the calling thread */
    pthread_t thread;
    dt_buffer packed, block, plain, mask;
    size_t failed_block;
    dt_status status;
    dt_error error;
} worker;

static void *room_for(dt_buffer *buffer, size_t size)
{
    dt_buffer_clear(buffer);
    return dt_buffer_extend(buffer, size);
}

/* `row` is NULL in a block that was left out, which GDAL reads as nodata, or else as 0. */
static dt_status store_row(worker *self, uint8_t *row, float *posts, size_t count)
{
    const tiff_image *image = self->image;
    float *values = image->is_mask ? room_for(&self->mask, count * sizeof *values) : posts;
    uint8_t *plain =
        image->predictor == FLOATING_POINT ? room_for(&self->plain, image->row_bytes) : row;
    if (!values || (row && !plain))
        return dt_fail_memory(&self->error);

    dtdb_sample_type type = image->type;
    type.big_endian &= image->predictor == 1;
    if (row && image->predictor == HORIZONTAL)
        undo_horizontal(image, row, count);
    if (row && image->predictor == FLOATING_POINT)
        undo_floating_point(image, row, plain);
    if (row)
        dtdb_samples_decode(type, plain, image->first_sample, image->stride, count, values);
    for (size_t i = 0; !row && i < count; i++)
        values[i] = image->source->has_nodata && !image->is_mask ? NAN : 0;
    for (size_t i = 0; image->is_mask && i < count; i++)
        posts[i] = values[i] == 0 ? NAN : posts[i];
    return DT_OK;
}

static dt_status expand_block(worker *self, size_t index, size_t needed)
{
    const tiff_image *image = self->image;
    size_t size = (size_t)image->sizes[index], whole = image->block_rows * image->row_bytes;
    uint8_t *packed = room_for(&self->packed, size), *block = room_for(&self->block, whole);
    if (!packed || !block)
        return dt_fail_memory(&self->error);
    DT_TRY(dtdb_source_read(image->source, (uint64_t)image->offsets[index], packed, size,
                            &self->error));
    dt_buffer out = dt_buffer_over(block, whole);
    DT_TRY(image->expand(packed, size, &out, &self->error));
    if (size > LARGE_BYTES)
        dt_buffer_free(&self->packed);
    return out.size >= needed ? DT_OK
                              : dt_fail(&self->error, DT_DAMAGED,
                                        "it has too few samples, so the file is damaged");
}

/* A block may be the whole image, so the part of it that has been stored is given back. */
static void shrink(dt_buffer *block, size_t size)
{
    uint8_t *data =
        size > 0 && block->capacity - size > LARGE_BYTES ? realloc(block->data, size) : NULL;
    if (data)
        *block = (dt_buffer){.data = data, .capacity = size};
}

static dt_status read_block(worker *self, size_t index)
{
    const tiff_image *image = self->image;
    const dtdb_raster *raster = image->raster;
    size_t west = index % image->across * image->block_columns,
           north = index / image->across * image->block_rows;
    size_t columns = raster->columns - west < image->block_columns ? raster->columns - west
                                                                   : image->block_columns;
    size_t rows = rows_in(image, index, raster->rows), row_bytes = image->row_bytes;
    bool present = image->sizes[index] > 0;
    if (present && image->expand)
        DT_TRY(expand_block(self, index, rows * row_bytes));

    /* Plain samples are fetched a run of rows at a time. */
    size_t run = image->expand ? rows : 1 + (256 << 10) / row_bytes;
    for (size_t row = rows; row-- > 0;) {
        if (present && !image->expand && (row + 1 == rows || (row + 1) % run == 0)) {
            size_t first = row - row % run, size = (row + 1 - first) * row_bytes;
            if (!room_for(&self->block, size))
                return dt_fail_memory(&self->error);
            DT_TRY(dtdb_source_read(image->source,
                                    (uint64_t)image->offsets[index] + first * row_bytes,
                                    self->block.data, size, &self->error));
        }
        DT_TRY(store_row(self, present ? self->block.data + row % run * row_bytes : NULL,
                         dtdb_raster_row_from_north(raster, north + row) + west, columns));
        if (present && image->expand)
            shrink(&self->block, row * row_bytes);
    }
    return DT_OK;
}

/* ---- All of them ---- */

/* A thread takes a whole row of tiles, or several strips, so that no two touch the same pages. */
static void *work(void *context)
{
    worker *self = context;
    tiff_image *image = self->image;
    size_t share = image->across * (1 + 15 / image->block_rows);
    for (size_t first; (first = atomic_fetch_add(&image->next_block, share)) < image->count;) {
        dt_progress(self->observer, "reading", (double)first / (double)image->count);
        for (size_t i = first; i < first + share && i < image->count && self->status == DT_OK;
             i++) {
            self->status = read_block(self, i);
            self->failed_block = i;
        }
        if (self->status != DT_OK)
            atomic_store(&image->next_block, image->count);
    }
    dt_buffer_free(&self->packed);
    dt_buffer_free(&self->block);
    dt_buffer_free(&self->plain);
    dt_buffer_free(&self->mask);
    return NULL;
}

static dt_status read_blocks(tiff_image *image, dt_error *error)
{
    /* Their buffers together stay under half of the image. */
    size_t wanted =
        dtdb_raster_count(image->raster) * sizeof(float) < LARGE_BYTES ? 1 : image->count / 4;
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    worker workers[MOST_THREADS] = {{.image = image, .observer = image->source->observer}};
    size_t count = 1;
    for (; count < wanted && count < MOST_THREADS && (long)count < processors; count++) {
        workers[count].image = image;
        if (dt_thread_start(&workers[count].thread, work, &workers[count], NULL) != DT_OK)
            break;
    }
    work(&workers[0]);

    const worker *failed = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        if (workers[i].status != DT_OK &&
            (!failed || workers[i].failed_block < failed->failed_block))
            failed = &workers[i];
    }
    return failed ? dt_fail(error, failed->status, "block %zu: %s", failed->failed_block,
                            failed->error.message)
                  : DT_OK;
}

static dt_status read_band(dtdb_tiff *tiff, unsigned band, tiff_image *image, dt_error *error)
{
    dtdb_raster *raster = image->raster;
    double columns = dtdb_tiff_number(tiff, TAG_WIDTH, 0),
           rows = dtdb_tiff_number(tiff, TAG_HEIGHT, 0);
    DT_TRY(choose_expander(tiff, image, error));
    DT_TRY(choose_type(tiff, image, error));
    DT_TRY(tiff->status);
    DT_TRY(dtdb_source_check(image->source, columns, rows, 0, error));
    if (image->is_mask && (columns != raster->columns || rows != raster->rows))
        return dt_fail(error, DT_DAMAGED, "its mask is not the size of its image");
    DT_TRY(find_blocks(tiff, band, columns, rows, image, error));
    DT_TRY(check_blocks(image, (size_t)rows, error));
    if (!image->is_mask)
        DT_TRY(dtdb_raster_allocate(raster, columns, rows, error));
    return read_blocks(image, error);
}

dt_status dtdb_tiff_read_band(dtdb_tiff *tiff, unsigned band, dtdb_raster *raster, dt_error *error)
{
    tiff_image image = {.source = tiff->source, .raster = raster, .is_mask = raster->posts != NULL};
    dt_status status = read_band(tiff, band, &image, error);
    free(image.offsets);
    return status;
}
