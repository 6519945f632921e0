#include "util/entries.h"

#include "util/hash.h"

static uint32_t size_check(uint32_t size)
{
    return (uint32_t)dt_hash_add(0, size);
}

/* Four hashes side by side keep up with the memory, where one waits on its own multiplications. */
static uint32_t contents_check(const uint8_t *at, size_t size)
{
    uint64_t a = 0, b = 0, c = 0, d = 0;
    for (; size >= 32; size -= 32, at += 32) {
        a = dt_hash_add(a, dt_load_be64(at));
        b = dt_hash_add(b, dt_load_be64(at + 8));
        c = dt_hash_add(c, dt_load_be64(at + 16));
        d = dt_hash_add(d, dt_load_be64(at + 24));
    }
    uint64_t lanes = dt_hash_add(dt_hash_add(dt_hash_add(dt_hash_add(0, a), b), c), d);
    return (uint32_t)dt_hash_bytes(lanes, at, size);
}

size_t dt_entry_begin(dt_buffer *file)
{
    dt_buffer_extend(file, DT_ENTRY_FRAME_BYTES);
    return file->size;
}

void dt_entry_end(dt_buffer *file, size_t begun)
{
    file->failed |= file->size - begun > UINT32_MAX;
    if (file->failed)
        return;
    uint8_t *frame = file->data + begun - DT_ENTRY_FRAME_BYTES;
    uint32_t size = (uint32_t)(file->size - begun);
    dt_store_be32(frame, size);
    dt_store_be32(frame + 4, size_check(size));
    dt_store_be32(frame + 8, contents_check(frame + DT_ENTRY_FRAME_BYTES, size));
}

dt_status dt_entry_open(const uint8_t *bytes, size_t size, dt_reader *contents)
{
    if (size < DT_ENTRY_FRAME_BYTES)
        return DT_END;
    uint32_t length = dt_load_be32(bytes);
    if (dt_load_be32(bytes + 4) != size_check(length))
        return DT_DAMAGED;
    if (length > size - DT_ENTRY_FRAME_BYTES)
        return DT_END;
    *contents = dt_reader_over(bytes + DT_ENTRY_FRAME_BYTES, length);
    return dt_load_be32(bytes + 8) == contents_check(contents->at, length) ? DT_OK : DT_DAMAGED;
}
