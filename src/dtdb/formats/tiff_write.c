/* Writing a GeoTIFF that the simplest reader can take: plain strips of little-endian floats, or
 * of bytes for classes that fit them. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/tiff.h"

#include <math.h>
#include <stdlib.h>

enum {
    HEADER_BYTES = 8,
    STRIP_BYTES = 65536
};

/* The file is its header, the samples, the tags' longer values, and the directory. */
typedef struct directory {
    dt_buffer entries, values;
    uint64_t values_at;
    uint32_t sample_bytes;
} directory;

/* Takes the values, and empties their buffer. Tags must come in rising order. */
static void add_tag(directory *to, unsigned tag, unsigned type, dt_buffer *values)
{
    size_t each = type == TYPE_DOUBLE ? 8 : type == TYPE_LONG ? 4 : type == TYPE_SHORT ? 2 : 1;
    dt_put_le(&to->entries, tag, 2);
    dt_put_le(&to->entries, type, 2);
    dt_put_le(&to->entries, values->size / each, 4);
    bool fits = values->size <= 4;
    if (!fits)
        dt_put_le(&to->entries, to->values_at + to->values.size, 4);
    dt_buffer *holder = fits ? &to->entries : &to->values;
    dt_put(holder, values->data, values->size);
    dt_put_le(holder, 0, (4 - values->size % 4) % 4);
    to->values.failed |= values->failed;
    dt_buffer_free(values);
}

static void add_number(directory *to, unsigned tag, unsigned type, uint32_t value)
{
    dt_buffer values = {0};
    dt_put_le(&values, value, type == TYPE_LONG ? 4 : 2);
    add_tag(to, tag, type, &values);
}

static void add_doubles(directory *to, unsigned tag, const double *numbers, size_t count)
{
    dt_buffer values = {0};
    for (size_t i = 0; i < count; i++)
        dt_put_le(&values, dt_double_bits(numbers[i]), 8);
    add_tag(to, tag, TYPE_DOUBLE, &values);
}

typedef struct key_list {
    dt_buffer keys;
    double doubles[8];
    size_t double_count;
} key_list;

static void add_key(key_list *list, unsigned name, unsigned tag, unsigned value)
{
    dt_put_le(&list->keys, name | tag << 16, 4);
    dt_put_le(&list->keys, 1 | value << 16, 4);
}

static void add_double_key(key_list *list, unsigned name, double value)
{
    add_key(list, name, TAG_KEY_DOUBLES, (unsigned)list->double_count);
    list->doubles[list->double_count++] = value;
}

static unsigned unit_code(double unit_m)
{
    return unit_m == 1              ? UNIT_METRE
           : unit_m == DT_FOOT_M    ? UNIT_FOOT
           : unit_m == DT_US_FOOT_M ? UNIT_US_FOOT
                                    : USER_DEFINED;
}

static void list_plane_keys(const dtdb_raster *raster, unsigned code, key_list *list)
{
    const dt_placement *placement = &raster->placement;
    bool spelled = !code && dt_placement_is_set(placement);
    double unit_m = raster->xy_unit_m > 0 ? raster->xy_unit_m : 1;
    if (spelled)
        add_key(list, KEY_GEOGRAPHIC, 0, DT_EPSG_WGS84);
    if (code || spelled)
        add_key(list, KEY_PROJECTED, 0, code ? code : USER_DEFINED);
    if (spelled) {
        add_key(list, KEY_PROJECTION, 0, USER_DEFINED);
        add_key(list, KEY_METHOD, 0, METHOD_TRANSVERSE_MERCATOR);
    }
    add_key(list, KEY_UNIT, 0, unit_code(unit_m));
    if (unit_code(unit_m) == USER_DEFINED)
        add_double_key(list, KEY_UNIT_SIZE, unit_m);
    if (spelled) {
        add_double_key(list, KEY_ORIGIN_LON, placement->origin.lon);
        add_double_key(list, KEY_ORIGIN_LAT, placement->origin.lat);
        add_double_key(list, KEY_FALSE_EASTING, placement->at.x / unit_m);
        add_double_key(list, KEY_FALSE_NORTHING, placement->at.y / unit_m);
        add_double_key(list, KEY_SCALE, placement->scale);
    }
}

static void add_place(directory *to, const dtdb_raster *raster)
{
    dt_point corner = dtdb_raster_corner(raster);
    add_doubles(to, TAG_PIXEL_SCALE, (double[]){raster->spacing_x, raster->spacing_y, 0}, 3);
    add_doubles(to, TAG_TIE_POINTS, (double[]){0, 0, 0, corner.x, corner.y, 0}, 6);

    unsigned code = (unsigned)dtdb_crs_code(raster);
    code = code < USER_DEFINED ? code : 0;
    key_list list = {0};
    add_key(&list, 1, 1, 0); /* the header: version 1.1.0, with the count in its last place */
    if (code || dt_placement_is_set(&raster->placement))
        add_key(&list, KEY_MODEL, 0,
                raster->axes == DTDB_DEGREES ? MODEL_GEOGRAPHIC : MODEL_PROJECTED);
    add_key(&list, KEY_RASTER_TYPE, 0, PIXEL_IS_AREA);
    if (raster->axes == DTDB_DEGREES)
        add_key(&list, KEY_GEOGRAPHIC, 0, code);
    else
        list_plane_keys(raster, code, &list);
    if (raster->z_unit_m > 0 && (raster->z_unit_m != 1 || raster->xy_unit_m != 1))
        add_key(&list, KEY_VERTICAL_UNIT, 0, unit_code(raster->z_unit_m));
    if (!list.keys.failed)
        dt_store_le(list.keys.data + 4, (list.keys.size / 8 - 1) << 16, 4);
    add_tag(to, TAG_KEYS, TYPE_SHORT, &list.keys);
    if (list.double_count > 0)
        add_doubles(to, TAG_KEY_DOUBLES, list.doubles, list.double_count);
}

static void describe(directory *to, const dtdb_raster *raster)
{
    uint32_t row_bytes = raster->columns * to->sample_bytes,
             strip_rows = 1 + STRIP_BYTES / row_bytes;
    strip_rows = strip_rows < raster->rows ? strip_rows : raster->rows;
    dt_buffer offsets = {0}, sizes = {0};
    for (uint64_t row = 0; row < raster->rows; row += strip_rows) {
        dt_put_le(&offsets, HEADER_BYTES + row * row_bytes, 4);
        dt_put_le(&sizes,
                  (raster->rows - row < strip_rows ? raster->rows - row : strip_rows) * row_bytes,
                  4);
    }
    add_number(to, TAG_WIDTH, TYPE_LONG, raster->columns);
    add_number(to, TAG_HEIGHT, TYPE_LONG, raster->rows);
    add_number(to, TAG_BITS, TYPE_SHORT, 8 * to->sample_bytes);
    add_number(to, TAG_COMPRESSION, TYPE_SHORT, 1);
    add_number(to, TAG_PHOTOMETRIC, TYPE_SHORT, 1);
    add_tag(to, TAG_STRIP_OFFSETS, TYPE_LONG, &offsets);
    add_number(to, TAG_SAMPLES, TYPE_SHORT, 1);
    add_number(to, TAG_STRIP_ROWS, TYPE_LONG, strip_rows);
    add_tag(to, TAG_STRIP_BYTES, TYPE_LONG, &sizes);
    add_number(to, TAG_PLANAR, TYPE_SHORT, 1);
    add_number(to, TAG_SAMPLE_FORMAT, TYPE_SHORT, to->sample_bytes == 1 ? 1 : 3);
    if (raster->axes != DTDB_PIXELS)
        add_place(to, raster);
    if (to->sample_bytes > 1 && dtdb_raster_voids(raster) > 0) {
        dt_buffer marker = {0};
        dt_put(&marker, "nan", 4);
        add_tag(to, TAG_GDAL_NODATA, TYPE_TEXT, &marker);
    }
}

/* Adding 2^23 to a whole number leaves it in the low bits. Returns 0 if they all fitted. */
static inline uint32_t run_to_bytes(const float *restrict posts, size_t count,
                                    uint8_t *restrict bytes)
{
    uint32_t misfits = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t byte = (int32_t)(dt_float_bits(posts[i] + 0x1p23f) & 0xFF);
        misfits |= (float)byte != posts[i];
        bytes[i] = (uint8_t)byte;
    }
    return misfits;
}

static bool to_bytes(const float *posts, size_t count, uint8_t *bytes)
{
    const size_t run = 64; /* a loop of known length becomes vector code */
    uint32_t misfits = 0;
    size_t i = 0;
    for (; i + run <= count; i += run)
        misfits |= run_to_bytes(posts + i, run, bytes + i);
    return !(misfits | run_to_bytes(posts + i, count - i, bytes + i));
}

static uint32_t choose_sample_bytes(const dtdb_sink *sink, uint8_t *row)
{
    bool fits = row && sink->options->content == DTDB_CLASSES;
    for (uint32_t i = 0; fits && i < sink->raster->rows; i++)
        fits = to_bytes(dtdb_raster_row(sink->raster, i), sink->raster->columns, row);
    return fits ? 1 : sizeof(float);
}

static dt_status write_parts(const dtdb_sink *sink, const directory *tags, uint8_t *row,
                             dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    uint64_t directory_at = tags->values_at + tags->values.size;
    if (!row || tags->entries.failed || tags->values.failed)
        return dt_fail_memory(error);
    if (directory_at + tags->entries.size + 6 > UINT32_MAX)
        return dt_fail(error, DT_FULL,
                       "a GeoTIFF is written up to 4 GB; take a part, or write .dtg");

    uint8_t header[HEADER_BYTES] = {'I', 'I', 42, 0}, count[2];
    dt_store_le(header + 4, directory_at, 4);
    fwrite(header, 1, sizeof header, sink->stream);
    for (uint32_t i = 0; i < raster->rows; i++) {
        const float *posts = dtdb_raster_row_from_north(raster, i);
        if (tags->sample_bytes == 1)
            to_bytes(posts, raster->columns, row);
        else
            dtdb_samples_encode(posts, raster->columns, row);
        fwrite(row, tags->sample_bytes, raster->columns, sink->stream);
        dt_progress(sink->observer, "writing", (double)i / raster->rows);
    }
    fwrite("", 1, dtdb_raster_count(raster) * tags->sample_bytes % 2, sink->stream);
    if (tags->values.size > 0)
        fwrite(tags->values.data, 1, tags->values.size, sink->stream);
    dt_store_le(count, tags->entries.size / 12, sizeof count);
    fwrite(count, 1, sizeof count, sink->stream);
    fwrite(tags->entries.data, 1, tags->entries.size, sink->stream);
    fwrite("\0\0\0", 1, 4, sink->stream); /* there is no next directory */
    return DT_OK;
}

dt_status dtdb_write_tiff(const dtdb_sink *sink, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    void *row = malloc(raster->columns * sizeof(float));
    directory tags = {.sample_bytes = choose_sample_bytes(sink, row)};
    tags.values_at = HEADER_BYTES + (uint64_t)dtdb_raster_count(raster) * tags.sample_bytes;
    tags.values_at += tags.values_at % 2; /* offsets must be even */
    describe(&tags, raster);
    dt_status status = write_parts(sink, &tags, row, error);
    free(row);
    dt_buffer_free(&tags.entries);
    dt_buffer_free(&tags.values);
    return status;
}
