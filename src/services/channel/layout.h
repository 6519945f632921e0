/* What a daemon and its clients share. README.md has the rules. */
#ifndef DT_CHANNEL_LAYOUT_H
#define DT_CHANNEL_LAYOUT_H

#include "services/channel/ring.h"
#include "services/channel/segment.h"

#include <assert.h>

#define DT_MAX_CLIENTS 256
#define DT_NAME_BYTES 64

/* ---- The semaphore set, under controlShmkey ---- */

enum {
    DT_SEM_DAEMON_TOKEN,
    DT_SEM_MAGIC,
    DT_SEM_DAEMON_BELL,
    DT_SEM_SLOTS, /* then three for each slot */
    DT_SEM_COUNT = DT_SEM_SLOTS + 3 * DT_MAX_CLIENTS
};
#define DT_SEM_MAGIC_VALUE 0x4454
#define DT_SEM_SLOT_TOKEN(slot) (DT_SEM_SLOTS + 3 * (slot))
#define DT_SEM_ANSWER_BELL(slot) (DT_SEM_SLOT_TOKEN(slot) + 1)
#define DT_SEM_NEWS_BELL(slot) (DT_SEM_SLOT_TOKEN(slot) + 2)

/* ---- The control segment, under controlShmkey ---- */

typedef struct dt_slot {
    /* Written by the holder of the slot's token. A new ticket asks to log on, and 0 to log off. */
    _Atomic uint64_t ticket;
    uint64_t channel_bytes;
    int32_t pid;
    _Atomic uint32_t asleep; /* on the answer bell; the daemon clears it as it rings */
    char name[DT_NAME_BYTES];

    /* Written by the daemon, `answered` last. */
    _Atomic uint64_t answered; /* the ticket */
    uint32_t status;
    int32_t channel_id;
    char refusal[280];
} dt_slot;

/* Written by the daemon, but for `pending` and the slots. */
typedef struct dt_control {
    /* These three never move, so that any later version can clear up after this one. */
    dt_stamp stamp;
    int32_t next_key, delta_key;

    _Atomic uint32_t ready; /* set last at the start, and cleared first at the end */
    int32_t pid, semaphores_id;
    int32_t shared_id; /* of the read-only segment, or -1 */
    uint32_t max_clients;
    _Atomic uint32_t asleep;
    char program[32];

    _Atomic uint64_t pending[DT_MAX_CLIENTS / 64]; /* clients set their bit; the daemon clears */
    uint64_t folder; /* the dt_folder_number of its configuration's folder */
    uint8_t unused[24];
    dt_slot slots[DT_MAX_CLIENTS];
} dt_control;

/* ---- A client's channel segment ---- */

typedef enum dt_channel {
    DT_CONTROL,
    DT_QUERY,
    DT_UPDATE,
    DT_CHANNELS
} dt_channel;

#define DT_CONTROL_BYTES ((size_t)2 << 20)
#define DT_MIN_CHANNEL_BYTES ((size_t)64 << 10)
#define DT_MAX_CHANNEL_BYTES ((size_t)1 << 30)

/* Requests that the skeleton answers. Each service numbers its own from DT_ASK_SERVICE. */
enum {
    DT_ASK_STATUS = 1, /* nothing; answers with JSON */
    DT_ASK_COUNT = 2,  /* a string and a u64 */
    DT_ASK_SERVICE = 16
};

/* The body holds a request, and then its answer. */
typedef struct dt_mailbox {
    _Atomic uint64_t asked;    /* the client adds 1 once the request is whole */
    _Atomic uint64_t answered; /* the daemon copies `asked` once the answer is whole */
    uint64_t offset, capacity; /* of the body; written once, by the daemon */
    uint64_t size;             /* these by the mailbox's owner of the moment */
    uint32_t type, status;
    uint8_t unused[16];
    dt_error error;
} dt_mailbox;

typedef struct dt_channels {
    dt_stamp stamp;
    dt_mailbox mailboxes[DT_CHANNELS];
    dt_ring_state news;
    uint64_t news_offset, news_capacity; /* written once, by the daemon */
} dt_channels;

static_assert(ATOMIC_LLONG_LOCK_FREE == 2 && ATOMIC_INT_LOCK_FREE == 2, "atomics across processes");
static_assert(sizeof(dt_slot) == 384, "a new layout needs a new DT_CHANNEL_FORMAT");
static_assert(offsetof(dt_control, slots) == 192, "a new layout needs a new DT_CHANNEL_FORMAT");
static_assert(sizeof(dt_channels) == 3472, "a new layout needs a new DT_CHANNEL_FORMAT");

#endif
