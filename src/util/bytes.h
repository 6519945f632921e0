/* Writing and reading big-endian fields. Failure is sticky, so a run of calls needs one check. */
#ifndef DT_UTIL_BYTES_H
#define DT_UTIL_BYTES_H

#include "util/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t dt_load_be16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t dt_load_be32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint64_t dt_load_be64(const uint8_t *at)
{
    return (uint64_t)dt_load_be32(at) << 32 | dt_load_be32(at + 4);
}

static inline void dt_store_be16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void dt_store_be32(uint8_t *at, uint32_t value)
{
    dt_store_be16(at, (uint16_t)(value >> 16));
    dt_store_be16(at + 2, (uint16_t)value);
}

static inline void dt_store_be64(uint8_t *at, uint64_t value)
{
    dt_store_be32(at, (uint32_t)(value >> 32));
    dt_store_be32(at + 4, (uint32_t)value);
}

static inline uint32_t dt_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float dt_bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t dt_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double dt_bits_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Bytes being written. All zero is an empty buffer that grows on the heap. */
typedef struct dt_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool fixed;  /* over the caller's memory; it never grows */
    bool failed; /* something did not fit */
} dt_buffer;

static inline dt_buffer dt_buffer_over(void *memory, size_t capacity)
{
    return (dt_buffer){.data = memory, .capacity = capacity, .fixed = true};
}

void dt_buffer_free(dt_buffer *buffer);

/* Empties it and keeps its memory. */
static inline void dt_buffer_clear(dt_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

/* Makes room for `more` bytes after those that it holds. */
bool dt_buffer_reserve(dt_buffer *buffer, size_t more);

/* Adds `size` bytes for the caller to fill, or returns NULL. */
static inline void *dt_buffer_extend(dt_buffer *buffer, size_t size)
{
    if ((size > buffer->capacity - buffer->size || !buffer->data) &&
        !dt_buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void dt_put(dt_buffer *buffer, const void *bytes, size_t size)
{
    void *at = size ? dt_buffer_extend(buffer, size) : NULL;
    if (at)
        memcpy(at, bytes, size);
}

static inline void dt_put_u8(dt_buffer *buffer, uint8_t value)
{
    dt_put(buffer, &value, 1);
}

static inline void dt_put_u16(dt_buffer *buffer, uint16_t value)
{
    uint8_t bytes[2];
    dt_store_be16(bytes, value);
    dt_put(buffer, bytes, sizeof bytes);
}

static inline void dt_put_u32(dt_buffer *buffer, uint32_t value)
{
    uint8_t bytes[4];
    dt_store_be32(bytes, value);
    dt_put(buffer, bytes, sizeof bytes);
}

static inline void dt_put_u64(dt_buffer *buffer, uint64_t value)
{
    uint8_t bytes[8];
    dt_store_be64(bytes, value);
    dt_put(buffer, bytes, sizeof bytes);
}

static inline void dt_put_f32(dt_buffer *buffer, float value)
{
    dt_put_u32(buffer, dt_float_bits(value));
}

static inline void dt_put_f64(dt_buffer *buffer, double value)
{
    dt_put_u64(buffer, dt_double_bits(value));
}

/* Seven bits a byte, lowest first; the top bit says that more follow. */
void dt_put_varint(dt_buffer *buffer, uint64_t value);

/* A varint length, then the bytes. */
void dt_put_string(dt_buffer *buffer, const char *text);

/* Adds text, and leaves a terminator after it that `size` does not count. */
void dt_put_format(dt_buffer *buffer, const char *format, ...) DT_PRINTF(2, 3);

/* Bytes being read. Past the end every field reads 0 and `failed` is set. */
typedef struct dt_reader {
    const uint8_t *at;
    size_t left;
    bool failed;
} dt_reader;

static inline dt_reader dt_reader_over(const void *bytes, size_t size)
{
    return (dt_reader){.at = bytes, .left = size};
}

/* The next `size` bytes in place, or NULL. */
static inline const uint8_t *dt_get(dt_reader *reader, size_t size)
{
    if (size > reader->left) {
        reader->left = 0;
        reader->failed = true;
        return NULL;
    }
    const uint8_t *at = reader->at;
    if (size > 0) {
        reader->at += size;
        reader->left -= size;
    }
    return at;
}

static inline uint8_t dt_get_u8(dt_reader *reader)
{
    const uint8_t *at = dt_get(reader, 1);
    return at ? *at : 0;
}

static inline uint16_t dt_get_u16(dt_reader *reader)
{
    const uint8_t *at = dt_get(reader, 2);
    return at ? dt_load_be16(at) : 0;
}

static inline uint32_t dt_get_u32(dt_reader *reader)
{
    const uint8_t *at = dt_get(reader, 4);
    return at ? dt_load_be32(at) : 0;
}

static inline uint64_t dt_get_u64(dt_reader *reader)
{
    const uint8_t *at = dt_get(reader, 8);
    return at ? dt_load_be64(at) : 0;
}

static inline float dt_get_f32(dt_reader *reader)
{
    return dt_bits_float(dt_get_u32(reader));
}

static inline double dt_get_f64(dt_reader *reader)
{
    return dt_bits_double(dt_get_u64(reader));
}

uint64_t dt_get_varint(dt_reader *reader);

/* Fails on a string that does not fit or holds a zero byte. */
void dt_get_string(dt_reader *reader, char *text, size_t size);

/* Whether everything was read, and no more. */
static inline bool dt_reader_done(const dt_reader *reader)
{
    return !reader->failed && reader->left == 0;
}

/* Makes room in a heap array for `count` elements. Returns the array, which may have moved; or
 * NULL, with the old one untouched. */
void *dt_array_grow(void *array, size_t *capacity, size_t count, size_t element_size);

#endif
