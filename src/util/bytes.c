#include "util/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *dt_array_grow(void *array, size_t *capacity, size_t count, size_t element_size)
{
    if (array && count <= *capacity)
        return array;
    if (count > SIZE_MAX / 4 / element_size)
        return NULL;
    size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    if (wanted < 4)
        wanted = 4;
    void *grown = realloc(array, wanted * element_size);
    if (grown)
        *capacity = wanted;
    return grown;
}

void dt_buffer_free(dt_buffer *buffer)
{
    if (!buffer->fixed)
        free(buffer->data);
    *buffer = (dt_buffer){0};
}

bool dt_buffer_reserve(dt_buffer *buffer, size_t more)
{
    if (buffer->data && more <= buffer->capacity - buffer->size)
        return true;
    uint8_t *grown = NULL;
    if (!buffer->fixed && more <= SIZE_MAX - buffer->size)
        grown = dt_array_grow(buffer->data, &buffer->capacity, buffer->size + more, 1);
    if (grown)
        buffer->data = grown;
    else
        buffer->failed = true;
    return grown != NULL;
}

void dt_put_varint(dt_buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        dt_put_u8(buffer, (uint8_t)(value | 0x80));
    dt_put_u8(buffer, (uint8_t)value);
}

void dt_put_string(dt_buffer *buffer, const char *text)
{
    size_t length = strlen(text);
    dt_put_varint(buffer, length);
    dt_put(buffer, text, length);
}

void dt_put_format(dt_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    if (length < 0 || !dt_buffer_reserve(buffer, (size_t)length + 1)) {
        buffer->failed = true;
        return;
    }
    va_start(values, format);
    vsnprintf((char *)buffer->data + buffer->size, (size_t)length + 1, format, values);
    va_end(values);
    buffer->size += (size_t)length;
}

uint64_t dt_get_varint(dt_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = dt_get_u8(reader);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

void dt_get_string(dt_reader *reader, char *text, size_t size)
{
    uint64_t length = dt_get_varint(reader);
    const uint8_t *bytes = length < size ? dt_get(reader, length) : NULL;
    text[0] = '\0';
    if (!bytes || memchr(bytes, 0, length)) {
        reader->failed = true;
        return;
    }
    memcpy(text, bytes, length);
    text[length] = '\0';
}
