/* A ring of messages in shared memory, from one writer to one reader. Neither waits for the other,
 * and whatever one does to the memory, the other stays within it. */
#ifndef DT_CHANNEL_RING_H
#define DT_CHANNEL_RING_H

#include <dt/status.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dt_ring_state {
    _Atomic uint64_t written; /* bytes ever; by the writer, after the message */
    _Atomic uint32_t starved; /* set by the writer, which wants a bell when there is room */
    uint8_t writers_line[52];
    _Atomic uint64_t taken;  /* bytes ever; by the reader */
    _Atomic uint32_t asleep; /* set by the reader, which wants a bell when there is news */
    uint8_t readers_line[52];
} dt_ring_state;

/* One side's private view. */
typedef struct dt_ring {
    dt_ring_state *state;
    uint8_t *bytes;
    size_t capacity;   /* a power of two */
    uint64_t position; /* this side's own count */
} dt_ring;

/* The largest message that would fit now. */
size_t dt_ring_room(const dt_ring *ring);

/* False if it does not fit. */
bool dt_ring_put(dt_ring *ring, uint32_t type, const void *message, size_t size);

/* `*size` is the room at `message`, and then the message's size. Returns DT_END if there is none,
 * and DT_DAMAGED if it does not fit. */
dt_status dt_ring_take(dt_ring *ring, uint32_t *type, void *message, size_t *size);

bool dt_ring_has_news(const dt_ring *ring);

#endif
