#include "services/channel/planes.h"

#include "services/channel/block.h"

#include <math.h>

/* What the words of a packed plane are. Multiples of DTDB_UNIT compress far better as integers. */
typedef enum form {
    FLOAT_BITS = 0,
    UNITS = 1,
    MASK = 2
} form;

static size_t count_of(dt_plane plane)
{
    return (size_t)plane.columns * plane.rows;
}

/* SIZE_MAX, which nothing can hold, if it would overflow. */
static size_t float_bytes(dt_plane plane)
{
    return count_of(plane) <= SIZE_MAX / 4 ? 4 * count_of(plane) : SIZE_MAX;
}

static size_t blocks_along(uint32_t posts)
{
    return ((size_t)posts + DTDB_TILE_SIDE - 1) / DTDB_TILE_SIDE;
}

static size_t block_count(dt_plane plane)
{
    return blocks_along(plane.columns) * blocks_along(plane.rows);
}

/* The place in the plane of a block's post; false if it lies past the plane's edge. */
static bool locate(dt_plane plane, size_t block, size_t post, size_t *index)
{
    size_t column = block % blocks_along(plane.columns) * DTDB_TILE_SIDE + post % DTDB_TILE_SIDE;
    size_t row = block / blocks_along(plane.columns) * DTDB_TILE_SIDE + post / DTDB_TILE_SIDE;
    *index = row * plane.columns + column;
    return column < plane.columns && row < plane.rows;
}

static uint32_t word_at(const void *values, size_t index, form as)
{
    if (as == MASK)
        return ((const uint8_t *)values)[index] != 0;
    float value = ((const float *)values)[index];
    return as == UNITS ? (uint32_t)(int32_t)(value / DTDB_UNIT) : dt_float_bits(value);
}

static void put_blocks(dt_buffer *out, dt_plane plane, const void *values, form as)
{
    dt_put_u8(out, as);
    for (size_t block = 0; block < block_count(plane) && !out->failed; block++) {
        uint32_t words[DTDB_TILE_POSTS] = {0};
        for (size_t post = 0, index; post < DTDB_TILE_POSTS; post++)
            if (locate(plane, block, post, &index))
                words[post] = word_at(values, as == MASK ? index : index * plane.stride, as);
        dt_block_put(out, words, 0);
    }
}

static void get_blocks(dt_reader *in, dt_plane plane, void *values, bool is_mask)
{
    form as = dt_get_u8(in);
    in->failed |= is_mask ? as != MASK : as != FLOAT_BITS && as != UNITS;
    for (size_t block = 0; block < block_count(plane) && !in->failed; block++) {
        uint32_t words[DTDB_TILE_POSTS];
        dt_block_get(in, words, 0);
        for (size_t post = 0, index; post < DTDB_TILE_POSTS; post++) {
            if (!locate(plane, block, post, &index))
                continue;
            if (is_mask)
                ((uint8_t *)values)[index] = words[post] != 0;
            else
                ((float *)values)[index] = as == UNITS ? (float)((int32_t)words[post] * DTDB_UNIT)
                                                       : dt_bits_float(words[post]);
        }
    }
}

static bool is_in_units(dt_plane plane, const float *values)
{
    for (size_t i = 0; i < count_of(plane); i++) {
        double units = values[i * plane.stride] / DTDB_UNIT;
        if (!(fabs(units) < 0x1p31) || units != trunc(units))
            return false;
    }
    return true;
}

void dt_plane_put_floats(dt_buffer *out, dt_plane plane, const float *values)
{
    if (values && plane.packed) {
        put_blocks(out, plane, values, is_in_units(plane, values) ? UNITS : FLOAT_BITS);
    } else if (values) {
        uint8_t *at = dt_buffer_extend(out, float_bytes(plane));
        for (size_t i = 0; at && i < count_of(plane); i++)
            dt_store_be32(at + 4 * i, dt_float_bits(values[i * plane.stride]));
    }
}

void dt_plane_put_mask(dt_buffer *out, dt_plane plane, const uint8_t *mask)
{
    if (mask && plane.packed)
        put_blocks(out, plane, mask, MASK);
    else if (mask)
        dt_put(out, mask, count_of(plane));
}

const float *dt_plane_get_floats(dt_reader *in, dt_plane plane, dt_buffer *room)
{
    float *values = dt_buffer_extend(room, float_bytes(plane));
    in->failed |= !values;
    if (values && plane.packed) {
        get_blocks(in, plane, values, false);
    } else if (values) {
        const uint8_t *at = dt_get(in, float_bytes(plane));
        for (size_t i = 0; at && i < count_of(plane); i++)
            values[i] = dt_bits_float(dt_load_be32(at + 4 * i));
    }
    return values;
}

const uint8_t *dt_plane_get_mask(dt_reader *in, dt_plane plane, dt_buffer *room)
{
    if (!plane.packed)
        return dt_get(in, count_of(plane));
    /* Rounded up, so that the floats after it stay aligned. */
    uint8_t *mask = dt_buffer_extend(room, (count_of(plane) + 3) / 4 * 4);
    in->failed |= !mask;
    if (mask)
        get_blocks(in, plane, mask, true);
    return mask;
}
