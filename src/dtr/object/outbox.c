/* A letter is a 16-bit size and a PDU; or 0 and a dt_entity. */
#include "dtr/object/words.h"

void dt_outbox_put_pdu(dt_outbox *outbox, const uint8_t *pdu, size_t size)
{
    if (size == 0 || !dt_buffer_reserve(&outbox->letters, 2 + size))
        return;
    dt_put_u16(&outbox->letters, (uint16_t)size);
    dt_put(&outbox->letters, pdu, size);
}

void dt_outbox_put_entity(dt_outbox *outbox, const dt_entity *entity)
{
    if (!dt_buffer_reserve(&outbox->letters, 2 + sizeof *entity))
        return;
    dt_put_u16(&outbox->letters, 0);
    dt_put(&outbox->letters, entity, sizeof *entity);
}

dt_status dt_outbox_send(dt_outbox *outbox, dt_entities *entities, dt_error *error)
{
    uint8_t *letter = outbox->letters.data + outbox->next;
    size_t size = dt_load_be16(letter);
    dt_status status;
    if (size > 0) {
        status = dt_entities_write_pdu(entities, letter + 2, size, error);
    } else {
        dt_entity entity;
        size = sizeof entity;
        memcpy(&entity, letter + 2, size);
        status = dt_entities_send_state(entities, &entity, error);
    }
    outbox->next += 2 + size;
    size_t left = dt_outbox_bytes(outbox);
    if (left < outbox->next) {
        memmove(outbox->letters.data, outbox->letters.data + outbox->next, left);
        outbox->letters.size = left;
        outbox->next = 0;
    }
    return status;
}
