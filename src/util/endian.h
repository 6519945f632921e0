/* Little-endian fields, as other people's formats have them. Ours are big-endian: see bytes.h. */
#ifndef DT_UTIL_ENDIAN_H
#define DT_UTIL_ENDIAN_H

#include "util/bytes.h"

#define DT_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) /* of this machine */

static inline uint16_t dt_load_le16(const uint8_t *at)
{
    return (uint16_t)(at[1] << 8 | at[0]);
}

static inline uint32_t dt_load_le32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return DT_BIG_ENDIAN ? __builtin_bswap32(value) : value;
}

static inline uint64_t dt_load_le64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return DT_BIG_ENDIAN ? __builtin_bswap64(value) : value;
}

/* The low `size` bytes of the value. */
static inline void dt_store_le(uint8_t *at, uint64_t value, size_t size)
{
    value = DT_BIG_ENDIAN ? __builtin_bswap64(value) : value;
    memcpy(at, &value, size);
}

static inline void dt_put_le(dt_buffer *buffer, uint64_t value, size_t size)
{
    uint8_t bytes[8];
    dt_store_le(bytes, value, sizeof bytes);
    dt_put(buffer, bytes, size);
}

#endif
