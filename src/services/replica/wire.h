/* Terrain PDUs: a DIS header, our own header, messages, and a checksum. */
#ifndef DT_REPLICA_WIRE_H
#define DT_REPLICA_WIRE_H

#include "services/dis/timestamp.h"
#include "services/replica/state_file.h"

#define DT_PROTOCOL 1
#define DT_WIRE_MAX_BYTES 1400

/* An item that fits no message travels in parts of this size. */
#define DT_ITEM_PART_BYTES 1320

typedef enum dt_message_type {
    DT_SAY_SUMMARY = 1,
    DT_SAY_ITEM = 2,
    DT_SAY_PART = 3,
    DT_SAY_ASK = 4,    /* what lies under this prefix? */
    DT_SAY_BRANCH = 5, /* these sums, one digit further */
    DT_SAY_LEAVES = 6, /* these few items */
    DT_SAY_WANT = 7,
    DT_SAY_ABSENT = 8,
    DT_SAY_ANSWER = 9 /* to a forwarded update */
} dt_message_type;

typedef struct dt_wire_header {
    uint32_t timestamp; /* the sender's, in DIS units */
    uint8_t protocol, service, mode;
    bool is_reply; /* to asks and wants; anything else is news */
    uint64_t writer;
    dt_epoch epoch;
    uint32_t terrain; /* a hash of all that two sites must have in common */
    /* In a reply, the question's timestamp. With a request, the low half of the addressee's writer.
     */
    uint32_t echo;
} dt_wire_header;

/* Checks the length, checksum and framing. Of another protocol it fills `protocol` alone. */
bool dt_wire_open(const uint8_t *datagram, size_t size, dt_wire_header *header,
                  dt_reader *messages);

bool dt_message_next(dt_reader *messages, dt_message_type *type, dt_reader *body);

/* Packs messages into PDUs, and hands each to `send` as it fills. */
typedef struct dt_packer {
    dt_wire_header header;
    void (*send)(struct dt_packer *packer, const uint8_t *datagram, size_t size);
    void *context;
    const dt_address *to;
    size_t to_count;
    size_t sent_pdus, sent_bytes;
    dt_reader hashed; /* the last item sent in parts, and its hash */
    uint64_t hash;
    size_t size; /* of the PDU in hand; 0 for none */
    uint8_t bytes[DT_WIRE_MAX_BYTES];
} dt_packer;

/* The most that one message holds. */
#define DT_MESSAGE_BYTES 1349
#define DT_WIRE_OVERHEAD_BYTES (DT_WIRE_MAX_BYTES - DT_MESSAGE_BYTES)

void dt_packer_put(dt_packer *packer, dt_message_type type, const dt_buffer *body);
void dt_packer_flush(dt_packer *packer);

typedef struct dt_item_part {
    uint64_t key;
    uint64_t hash; /* of the whole item's bytes; tells the parts of one state from another's */
    uint32_t item_bytes;
    uint16_t index;
    dt_reader bytes;
} dt_item_part;

/* 1 for an item that travels whole. */
size_t dt_part_count(size_t item_bytes);

/* Puts `count` parts from `first` on, as far as there are any; or the item, if it travels whole. */
void dt_packer_put_item(dt_packer *packer, dt_reader item, size_t first, size_t count);

bool dt_part_get(dt_reader body, dt_item_part *part);

#endif
