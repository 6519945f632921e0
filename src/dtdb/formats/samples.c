/* Numbers as binary files hold them. */
#include "dtdb/formats/formats.h"

#include <math.h>
#include <stdlib.h>

bool dtdb_sample_type_is_known(dtdb_sample_type type)
{
    if (type.kind == DTDB_FLOATING)
        return type.bits == 16 || type.bits == 32 || type.bits == 64;
    return (type.bits >= 1 && type.bits <= 32) || type.bits == 64;
}

/* IEEE 754 binary16. */
static float from_half(uint64_t bits)
{
    int exponent = bits >> 10 & 31;
    float fraction = (float)(bits & 1023);
    float size = exponent == 31  ? NAN
                 : exponent == 0 ? ldexpf(fraction, -24)
                                 : ldexpf(fraction + 1024, exponent - 25);
    return bits & 0x8000 ? -size : size;
}

static uint64_t load_bits(dtdb_sample_type type, const uint8_t *bytes, size_t index)
{
    uint64_t bits = 0, first = (uint64_t)index * type.bits;
    if (type.bits % 8 == 0) {
        for (unsigned i = 0, size = type.bits / 8; i < size; i++)
            bits = bits << 8 | bytes[first / 8 + (type.big_endian ? i : size - 1 - i)];
        return bits;
    }
    uint64_t last = first + type.bits - 1;
    for (uint64_t i = first / 8; i <= last / 8; i++)
        bits = bits << 8 | bytes[i];
    return bits >> (7 - last % 8) & ((UINT64_C(1) << type.bits) - 1);
}

static float decode_any(dtdb_sample_type type, const uint8_t *bytes, size_t index)
{
    uint64_t bits = load_bits(type, bytes, index), sign = UINT64_C(1) << (type.bits - 1);
    if (type.kind == DTDB_UNSIGNED)
        return (float)bits;
    if (type.kind == DTDB_SIGNED)
        return (float)(int64_t)((bits ^ sign) - sign);
    return type.bits == 16   ? from_half(bits)
           : type.bits == 32 ? dt_bits_float((uint32_t)bits)
                             : (float)dt_bits_double(bits);
}

/* The kinds that terrain comes in have loops of their own. */
void dtdb_samples_decode(dtdb_sample_type type, const uint8_t *bytes, size_t first, size_t stride,
                         size_t count, float *values)
{
    const uint8_t *at = bytes + first * (type.bits / 8);
    size_t step = stride * (type.bits / 8);
    bool floating = type.kind == DTDB_FLOATING;
    if (floating && type.bits == 32 && stride == 1 && type.big_endian == DT_BIG_ENDIAN) {
        memmove(values, at, count * sizeof *values);
    } else if (floating && type.bits == 32 && type.big_endian) {
        for (size_t i = 0; i < count; i++, at += step)
            values[i] = dt_bits_float(dt_load_be32(at));
    } else if (floating && type.bits == 64 && !type.big_endian) {
        for (size_t i = 0; i < count; i++, at += step)
            values[i] = (float)dt_bits_double(dt_load_le64(at));
    } else if (!floating && type.bits == 16) {
        int sign = type.kind == DTDB_SIGNED ? 0x8000 : 0;
        if (type.big_endian)
            for (size_t i = 0; i < count; i++, at += step)
                values[i] = (float)((dt_load_be16(at) ^ sign) - sign);
        else
            for (size_t i = 0; i < count; i++, at += step)
                values[i] = (float)((dt_load_le16(at) ^ sign) - sign);
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = decode_any(type, bytes, first + i * stride);
    }
}

void dtdb_samples_encode(const float *values, size_t count, uint8_t *bytes)
{
    memcpy(bytes, values, count * sizeof *values);
    for (size_t i = 0; DT_BIG_ENDIAN && i < count; i++)
        dt_store_le(bytes + 4 * i, dt_float_bits(values[i]), 4);
}

dt_status dtdb_read_raw(const dtdb_source *source, const dtdb_raw_layout *layout, double columns,
                        double rows, dtdb_raster *raster, dt_error *error)
{
    DT_TRY(dtdb_source_claim(source, columns, rows, layout->stride * (layout->type.bits / 8.0),
                             raster, error));
    size_t size =
        (((raster->columns - 1) * (size_t)layout->stride + 1) * layout->type.bits + 7) / 8;
    uint8_t *bytes = malloc(size);
    dt_status status = bytes ? DT_OK : dt_fail_memory(error);
    for (uint32_t row = 0; status == DT_OK && row < raster->rows; row++) {
        status =
            dtdb_source_read(source, layout->start + row * layout->row_bytes, bytes, size, error);
        if (status == DT_OK)
            dtdb_samples_decode(layout->type, bytes, 0, layout->stride, raster->columns,
                                dtdb_raster_row_from_north(raster, row));
        dt_progress(source->observer, "reading", (double)row / raster->rows);
    }
    free(bytes);
    return status;
}
