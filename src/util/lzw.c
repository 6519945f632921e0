/* TIFF's LZW and PackBits (TIFF 6.0, sections 13 and 9). */
#include "util/compress.h"

enum {
    CLEAR = 256,
    STOP = 257,
    FIRST_FREE = 258,
    CODES = 4096,
    CHUNK = 16 /* bytes copied at a time */
};

/* Each string is one that was written before and the byte after it, so it stands whole in the
 * output already. The table only says where. */
typedef struct dictionary {
    const uint8_t *starts[CODES + 1];
    uint16_t lengths[CODES + 1];
    uint8_t bytes[CLEAR + CHUNK]; /* the strings of one byte */
} dictionary;

/* The code that starts `at` bits in. */
static inline unsigned code_at(const uint8_t *in, size_t size, size_t at, unsigned width)
{
    uint8_t tail[4] = {0};
    const uint8_t *first = in + at / 8;
    if (at / 8 + sizeof tail > size)
        first = memcpy(tail, first, size - at / 8);
    return dt_load_be32(first) << at % 8 >> (32 - width);
}

dt_status dt_expand_lzw(const uint8_t *in, size_t size, dt_buffer *out, dt_error *error)
{
    dictionary table;
    for (unsigned i = 0; i < sizeof table.bytes; i++) {
        table.bytes[i] = (uint8_t)i;
        table.starts[i] = table.bytes + i;
        table.lengths[i] = 1;
    }
    uint8_t *to = out->data, *const end = to + out->capacity;
    unsigned width = 9, known = FIRST_FREE; /* the codes below `known` have strings */
    for (size_t at = 0; at + width <= 8 * size && to < end;) {
        unsigned code = code_at(in, size, at, width);
        at += width;
        if (code - CLEAR < 2) {
            if (code == STOP)
                break;
            width = 9;
            known = FIRST_FREE;
            continue;
        }
        if (code >= known || table.lengths[code] > end - to)
            return dt_fail(error, DT_DAMAGED, "its LZW data is damaged");

        const uint8_t *from = table.starts[code];
        size_t length = table.lengths[code];
        if (length + CHUNK > (size_t)(end - to)) {
            for (size_t i = 0; i < length; i++)
                to[i] = from[i];
        } else {
            memmove(to, from, CHUNK);
            for (size_t i = CHUNK; i < length; i += CHUNK)
                memmove(to + i, from + i, CHUNK);
            if (from + length == to + 1) /* the newest string ends with its own first byte */
                to[length - 1] = *to;
        }
        table.starts[known] = to;
        table.lengths[known] = (uint16_t)(length + 1);
        to += length;
        known += known < CODES;
        width += known == 1U << width && known < CODES;
    }
    out->size = (size_t)(to - out->data);
    return DT_OK;
}

dt_status dt_expand_packbits(const uint8_t *in, size_t size, dt_buffer *out, dt_error *error)
{
    dt_reader reader = dt_reader_over(in, size);
    dt_buffer_clear(out);
    while (reader.left > 0 && out->size < out->capacity) {
        unsigned header = dt_get_u8(&reader);
        if (header == 128)
            continue;
        size_t count = header < 128 ? header + 1 : 257 - header;
        const uint8_t *from = dt_get(&reader, header < 128 ? count : 1);
        uint8_t *to = dt_buffer_extend(out, count);
        if (!from || !to)
            return dt_fail(error, DT_DAMAGED, "its PackBits data is damaged");
        if (header < 128)
            memcpy(to, from, count);
        else
            memset(to, *from, count);
    }
    return DT_OK;
}
