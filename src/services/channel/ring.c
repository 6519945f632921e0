#include "services/channel/ring.h"

#include <string.h>

typedef struct header {
    uint32_t type, size;
} header;

static void copy_in(dt_ring *ring, const void *from, size_t size)
{
    size_t at = ring->position & (ring->capacity - 1);
    size_t first = size < ring->capacity - at ? size : ring->capacity - at;
    memcpy(ring->bytes + at, from, first);
    memcpy(ring->bytes, (const uint8_t *)from + first, size - first);
    ring->position += size;
}

static void copy_out(const dt_ring *ring, uint64_t position, void *to, size_t size)
{
    size_t at = position & (ring->capacity - 1);
    size_t first = size < ring->capacity - at ? size : ring->capacity - at;
    memcpy(to, ring->bytes + at, first);
    memcpy((uint8_t *)to + first, ring->bytes, size - first);
}

static size_t free_bytes(const dt_ring *ring)
{
    uint64_t used = ring->position - ring->state->taken;
    return used < ring->capacity ? ring->capacity - used : 0;
}

size_t dt_ring_room(const dt_ring *ring)
{
    size_t room = free_bytes(ring);
    return room > sizeof(header) ? room - sizeof(header) : 0;
}

bool dt_ring_put(dt_ring *ring, uint32_t type, const void *message, size_t size)
{
    if (sizeof(header) + size > free_bytes(ring))
        return false;
    copy_in(ring, &(header){type, (uint32_t)size}, sizeof(header));
    if (size > 0)
        copy_in(ring, message, size);
    ring->state->written = ring->position;
    return true;
}

bool dt_ring_has_news(const dt_ring *ring)
{
    return ring->state->written != ring->position;
}

dt_status dt_ring_take(dt_ring *ring, uint32_t *type, void *message, size_t *size)
{
    uint64_t waiting = ring->state->written - ring->position;
    if (waiting == 0)
        return DT_END;
    header next;
    copy_out(ring, ring->position, &next, sizeof next);
    if (waiting > ring->capacity || sizeof next + next.size > waiting || next.size > *size)
        return DT_DAMAGED;
    copy_out(ring, ring->position + sizeof next, message, next.size);
    ring->position += sizeof next + next.size;
    atomic_store_explicit(&ring->state->taken, ring->position, memory_order_release);
    *type = next.type;
    *size = next.size;
    return DT_OK;
}
