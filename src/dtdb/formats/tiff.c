#include "dtdb/formats/tiff.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    REDUCED = 1, /* bits of the subfile type */
    MASK = 4,
    MOST_DIRECTORIES = 64
};

bool dtdb_is_tiff(const dtdb_source *source)
{
    uint32_t magic = dt_load_be32(source->head);
    return magic == 0x49492A00 || magic == 0x49492B00 || magic == 0x4D4D002A || magic == 0x4D4D002B;
}

static uint64_t load(const dtdb_tiff *tiff, const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | at[tiff->big_endian ? i : size - 1 - i];
    return value;
}

/* Of a count or an offset. */
static size_t word_bytes(const dtdb_tiff *tiff)
{
    return tiff->big_tiff ? 8 : 4;
}

static size_t entry_bytes(const dtdb_tiff *tiff)
{
    return 4 + 2 * word_bytes(tiff);
}

typedef struct field {
    unsigned type;
    uint64_t count;
    size_t value_bytes;
    const uint8_t *word; /* the values if they fit, and otherwise their offset */
} field;

static field find(const dtdb_tiff *tiff, unsigned tag)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 0, 1, 1, 2, 4, 0, 4, 8, 4, 0, 0, 8, 8, 8};
    for (size_t i = 0; i < tiff->tag_count; i++) {
        const uint8_t *entry = tiff->entries + i * entry_bytes(tiff);
        unsigned type = (unsigned)load(tiff, entry + 2, 2);
        if (load(tiff, entry, 2) == tag && type < DT_COUNT(sizes) && sizes[type] > 0)
            return (field){type, load(tiff, entry + 4, word_bytes(tiff)), sizes[type],
                           entry + 4 + word_bytes(tiff)};
    }
    return (field){0};
}

static bool fetch(dtdb_tiff *tiff, field from, uint64_t first, size_t count, void *bytes)
{
    if (from.count == 0 || first + count > from.count || tiff->status != DT_OK)
        return false;
    if (from.count <= word_bytes(tiff) / from.value_bytes) {
        memcpy(bytes, from.word + first * from.value_bytes, count * from.value_bytes);
        return true;
    }
    uint64_t at = load(tiff, from.word, word_bytes(tiff)) + first * from.value_bytes;
    tiff->status = dtdb_source_read(tiff->source, at, bytes, count * from.value_bytes, tiff->error);
    return tiff->status == DT_OK;
}

uint64_t dtdb_tiff_count(dtdb_tiff *tiff, unsigned tag)
{
    return find(tiff, tag).count;
}

bool dtdb_tiff_numbers(dtdb_tiff *tiff, unsigned tag, uint64_t first, size_t count, double *values)
{
    enum {
        TYPE_FLOAT = 11
    };
    field from = find(tiff, tag);
    if (!fetch(tiff, from, first, count, values))
        return false;
    /* They widen in place, so the last goes first. */
    for (size_t i = count; i-- > 0;) {
        uint64_t bits = load(tiff, (uint8_t *)values + i * from.value_bytes, from.value_bytes);
        values[i] = from.type == TYPE_DOUBLE  ? dt_bits_double(bits)
                    : from.type == TYPE_FLOAT ? dt_bits_float((uint32_t)bits)
                                              : (double)bits;
    }
    return true;
}

double dtdb_tiff_number(dtdb_tiff *tiff, unsigned tag, double otherwise)
{
    double value;
    return dtdb_tiff_numbers(tiff, tag, 0, 1, &value) ? value : otherwise;
}

char *dtdb_tiff_text(dtdb_tiff *tiff, unsigned tag)
{
    field from = find(tiff, tag);
    size_t size = from.count < 65536 ? from.count : 65536;
    char *text = from.value_bytes == 1 ? calloc(size + 1, 1) : NULL;
    if (from.value_bytes == 1 && !text)
        tiff->status = dt_fail_memory(tiff->error);
    if (text && fetch(tiff, from, 0, size, text))
        return text;
    free(text);
    return NULL;
}

static dt_status open_directory(dtdb_tiff *tiff, uint64_t at, dt_error *error)
{
    uint8_t bytes[8];
    size_t count_bytes = tiff->big_tiff ? 8 : 2;
    DT_TRY(dtdb_source_read(tiff->source, at, bytes, count_bytes, error));
    uint64_t count = load(tiff, bytes, count_bytes);
    if (at == 0 || count == 0 || count > DTDB_TIFF_MOST_TAGS)
        return dt_fail(error, DT_DAMAGED, "its directory of tags is damaged");
    tiff->tag_count = count;
    size_t size = count * entry_bytes(tiff);
    DT_TRY(dtdb_source_read(tiff->source, at + count_bytes, tiff->entries, size + word_bytes(tiff),
                            error));
    tiff->next = load(tiff, tiff->entries + size, word_bytes(tiff));
    return DT_OK;
}

static dt_status open_first(dtdb_tiff *tiff, dtdb_source *source, dt_error *error)
{
    *tiff = (dtdb_tiff){.source = source, .big_endian = source->head[0] == 'M', .error = error};
    tiff->big_tiff = load(tiff, source->head + 2, 2) == 43;
    return open_directory(tiff, load(tiff, source->head + word_bytes(tiff), word_bytes(tiff)),
                          error);
}

static unsigned subfile_type(dtdb_tiff *tiff)
{
    double type = dtdb_tiff_number(tiff, TAG_SUBFILE_TYPE, 0);
    return type >= 0 && type < 8 ? (unsigned)type & (REDUCED | MASK) : REDUCED;
}

static dt_status read_image(dtdb_tiff *tiff, dtdb_raster *raster, dt_error *error)
{
    enum {
        RGB = 2,
        PALETTE = 3
    };
    dtdb_source *source = tiff->source;
    double photometric = dtdb_tiff_number(tiff, TAG_PHOTOMETRIC, 1);
    if (photometric >= RGB && !(photometric == PALETTE && source->import->content == DTDB_CLASSES))
        return dtdb_refuse_colours(source, photometric == PALETTE, error);
    DT_TRY(dtdb_tiff_read_place(tiff, raster, error));
    DT_TRY(dtdb_tiff_read_band(tiff, 0, raster, error));

    double bands = dtdb_tiff_number(tiff, TAG_SAMPLES, 1);
    if (bands == 2 && dtdb_tiff_number(tiff, TAG_EXTRA_SAMPLES, 0) != 0)
        return dtdb_tiff_read_band(tiff, 1, raster, error); /* alpha */
    if (bands > 1)
        dtdb_warn_of_bands(source, bands);
    return DT_OK;
}

/* After the image come its overviews, which are passed over, and perhaps its mask. */
static dt_status read_rest(dtdb_tiff *tiff, dtdb_raster *raster, dt_error *error)
{
    for (int i = 0; i < MOST_DIRECTORIES && tiff->next != 0; i++) {
        DT_TRY(open_directory(tiff, tiff->next, error));
        if (subfile_type(tiff) == MASK)
            return dtdb_tiff_read_band(tiff, 0, raster, error);
        if (subfile_type(tiff) == 0) {
            dt_warn(tiff->source->observer, "%s: it holds several images; the first is read",
                    tiff->source->path);
            break;
        }
    }
    return tiff->status;
}

/* GDAL may keep the mask in a TIFF of its own. */
static dt_status read_mask_file(const char *image_path, dtdb_raster *raster, dt_error *error)
{
    char path[DT_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s.msk", image_path) >= (int)sizeof path ||
        access(path, F_OK) != 0)
        return DT_OK;
    dtdb_source source;
    dtdb_tiff tiff;
    DT_TRY(dtdb_source_open(&source, path, error));
    dt_status status = open_first(&tiff, &source, error);
    if (status == DT_OK)
        status = dtdb_tiff_read_band(&tiff, 0, raster, error);
    dtdb_source_close(&source);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", path);
    return status;
}

dt_status dtdb_read_tiff(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    dtdb_tiff tiff;
    DT_TRY(open_first(&tiff, source, error));
    for (int i = 0; i < MOST_DIRECTORIES && subfile_type(&tiff) != 0 && tiff.next != 0; i++)
        DT_TRY(open_directory(&tiff, tiff.next, error));
    DT_TRY(read_image(&tiff, raster, error));
    DT_TRY(read_rest(&tiff, raster, error));
    return read_mask_file(source->path, raster, error);
}
