#include "services/replica/wire.h"

#include "util/clock.h"
#include "util/hash.h"

#include <assert.h>

enum {
    DIS_VERSION = 7,
    DIS_EXERCISE = 1,
    DIS_TYPE = 222, /* IEEE 1278.1 leaves 129 to 255 for experiments */
    DIS_FAMILY = 129,
    PROTOCOL_AT = 12,
    HEADER_BYTES = 44,
    CHECK_BYTES = 4,
    FRAME_BYTES = 3 /* a message's type and size */
};
static_assert(HEADER_BYTES + FRAME_BYTES + DT_MESSAGE_BYTES + CHECK_BYTES == DT_WIRE_MAX_BYTES,
              "one message fills a PDU");

bool dt_message_next(dt_reader *messages, dt_message_type *type, dt_reader *body)
{
    if (messages->left == 0)
        return false;
    *type = dt_get_u8(messages);
    size_t size = dt_get_u16(messages);
    *body = dt_reader_over(dt_get(messages, size), size);
    return !messages->failed;
}

bool dt_wire_open(const uint8_t *datagram, size_t size, dt_wire_header *header, dt_reader *messages)
{
    if (size < PROTOCOL_AT + 1 + CHECK_BYTES || size > DT_WIRE_MAX_BYTES ||
        datagram[2] != DIS_TYPE || datagram[3] != DIS_FAMILY || dt_load_be16(datagram + 8) != size)
        return false;
    size -= CHECK_BYTES;
    if (dt_load_be32(datagram + size) != (uint32_t)dt_hash_bytes(0, datagram, size))
        return false;

    dt_reader in = dt_reader_over(datagram + PROTOCOL_AT, size - PROTOCOL_AT);
    *header = (dt_wire_header){.timestamp = dt_load_be32(datagram + 4), .protocol = dt_get_u8(&in)};
    if (header->protocol != DT_PROTOCOL)
        return true;
    header->service = dt_get_u8(&in);
    header->mode = dt_get_u8(&in);
    header->is_reply = dt_get_u8(&in) & 1;
    header->writer = dt_get_u64(&in);
    header->epoch.number = dt_get_u32(&in);
    header->epoch.writer = dt_get_u64(&in);
    header->terrain = dt_get_u32(&in);
    header->echo = dt_get_u32(&in);

    *messages = in;
    dt_message_type type;
    for (dt_reader body; dt_message_next(&in, &type, &body);)
        continue;
    return !in.failed && header->mode <= DT_RELAY && header->writer != 0;
}

void dt_packer_flush(dt_packer *packer)
{
    if (packer->size == 0)
        return;
    const dt_wire_header *header = &packer->header;
    size_t size = packer->size + CHECK_BYTES;
    dt_buffer out = dt_buffer_over(packer->bytes, HEADER_BYTES);
    dt_put(&out, (const uint8_t[]){DIS_VERSION, DIS_EXERCISE, DIS_TYPE, DIS_FAMILY}, 4);
    dt_put_u32(&out, header->timestamp);
    dt_put_u16(&out, (uint16_t)size);
    dt_put_u16(&out, 0);
    dt_put(&out,
           (const uint8_t[]){header->protocol, header->service, header->mode, header->is_reply}, 4);
    dt_put_u64(&out, header->writer);
    dt_put_u32(&out, header->epoch.number);
    dt_put_u64(&out, header->epoch.writer);
    dt_put_u32(&out, header->terrain);
    dt_put_u32(&out, header->echo);
    dt_store_be32(packer->bytes + packer->size,
                  (uint32_t)dt_hash_bytes(0, packer->bytes, packer->size));

    packer->send(packer, packer->bytes, size);
    packer->sent_pdus++;
    packer->sent_bytes += size;
    packer->size = 0;
}

static void put_message(dt_packer *packer, dt_message_type type, const uint8_t *body, size_t size)
{
    assert(size <= DT_MESSAGE_BYTES);
    if (packer->size + FRAME_BYTES + size + CHECK_BYTES > DT_WIRE_MAX_BYTES)
        dt_packer_flush(packer);
    if (packer->size == 0)
        packer->size = HEADER_BYTES;
    uint8_t *frame = packer->bytes + packer->size;
    frame[0] = (uint8_t)type;
    dt_store_be16(frame + 1, (uint16_t)size);
    memcpy(frame + FRAME_BYTES, body, size);
    packer->size += FRAME_BYTES + size;
}

void dt_packer_put(dt_packer *packer, dt_message_type type, const dt_buffer *body)
{
    assert(!body->failed);
    put_message(packer, type, body->data, body->size);
}

size_t dt_part_count(size_t item_bytes)
{
    return item_bytes <= DT_MESSAGE_BYTES
               ? 1
               : (item_bytes + DT_ITEM_PART_BYTES - 1) / DT_ITEM_PART_BYTES;
}

static size_t part_size(size_t item_bytes, size_t index)
{
    size_t left = item_bytes - index * DT_ITEM_PART_BYTES;
    return left < DT_ITEM_PART_BYTES ? left : DT_ITEM_PART_BYTES;
}

void dt_packer_put_item(dt_packer *packer, dt_reader item, size_t first, size_t count)
{
    size_t parts = dt_part_count(item.left);
    if (parts == 1) {
        put_message(packer, DT_SAY_ITEM, item.at, item.left);
        return;
    }
    dt_reader start = item;
    dt_head head = dt_head_get(&start);
    if (packer->hashed.at != item.at || packer->hashed.left != item.left) {
        packer->hashed = item;
        packer->hash = dt_hash_bytes(0, item.at, item.left);
    }
    for (size_t index = first; index < parts && index - first < count; index++) {
        uint8_t bytes[DT_MESSAGE_BYTES];
        dt_buffer body = dt_buffer_over(bytes, sizeof bytes);
        dt_put_u64(&body, dt_head_key(&head));
        dt_put_u64(&body, packer->hash);
        dt_put_u32(&body, (uint32_t)item.left);
        dt_put_u16(&body, (uint16_t)index);
        dt_put(&body, item.at + index * DT_ITEM_PART_BYTES, part_size(item.left, index));
        dt_packer_put(packer, DT_SAY_PART, &body);
    }
}

bool dt_part_get(dt_reader body, dt_item_part *part)
{
    part->key = dt_get_u64(&body);
    part->hash = dt_get_u64(&body);
    part->item_bytes = dt_get_u32(&body);
    part->index = dt_get_u16(&body);
    part->bytes = body;
    return !body.failed && part->item_bytes > DT_MESSAGE_BYTES &&
           part->item_bytes <= DT_MAX_ITEM_BYTES && part->index < dt_part_count(part->item_bytes) &&
           body.left == part_size(part->item_bytes, part->index);
}
