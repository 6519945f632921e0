/* The Attach PDU. Later releases may add bytes at the end without a new format. */
#include <dt/attach.h>

#include "services/dis/fields.h"
#include "util/rotation.h"

#define FAMILY 129 /* experimental, as the terrain's own PDUs are */
#define FORMAT 1
#define FURTHEST_M 1e9

static bool is_sound(const dt_attach *attach)
{
    return (unsigned)attach->action <= DT_ATTACH_FALL &&
           (unsigned)attach->outcome <= DT_ATTACH_REFUSED && dt_length(attach->from) < FURTHEST_M &&
           dt_length(attach->to) < FURTHEST_M;
}

dt_status dt_attach_send(dt_entities *entities, const dt_attach *attach, dt_error *error)
{
    if (!is_sound(attach))
        return dt_fail(error, DT_INVALID,
                       "an attach event needs an action, an outcome and two finite ends");
    const dt_frame *frame = dt_entities_frame(entities);
    size_t length = strnlen(attach->reason, sizeof attach->reason - 1);
    uint8_t pdu[DT_PDU_MAX_BYTES];
    dt_buffer out = dt_pdu_begin(pdu, 0, (enum dt_pdu_type)DT_ATTACH_PDU_TYPE, FAMILY);
    dt_put_id(&out, attach->launcher);
    dt_put(&out, (uint8_t[]){FORMAT, attach->action, attach->outcome, (uint8_t)length}, 4);
    dt_put_u16(&out, attach->number);
    dt_put_u64(&out, attach->bridge);
    dt_put_position(&out, dt_frame_position_to_dis(frame, attach->from));
    dt_put_position(&out, dt_frame_position_to_dis(frame, attach->to));
    dt_put(&out, attach->reason, length);
    dt_put_zeros(&out, -length % 8);
    return dt_entities_write_pdu(entities, pdu, dt_pdu_finish(&out), error);
}

dt_status dt_attach_read(const dt_event *event, const dt_frame *frame, dt_attach *attach)
{
    const dt_raw_pdu *pdu = &event->pdu;
    if (event->kind != DT_EVENT_OTHER_PDU ||
        dt_pdu_type_of(pdu->bytes, pdu->size) != DT_ATTACH_PDU_TYPE ||
        pdu->bytes[DT_AT_TYPE + 1] != FAMILY)
        return DT_NOT_FOUND;
    dt_reader in = dt_pdu_body(pdu->bytes, pdu->size);
    *attach = (dt_attach){.launcher = dt_get_id(&in)};
    if (dt_get_u8(&in) != FORMAT)
        return in.failed ? DT_DAMAGED : DT_UNSUPPORTED;
    attach->action = (dt_attach_action)dt_get_u8(&in);
    attach->outcome = (dt_attach_outcome)dt_get_u8(&in);
    size_t length = dt_get_u8(&in);
    attach->number = dt_get_u16(&in);
    attach->bridge = dt_get_u64(&in);
    attach->from = dt_frame_position_from_dis(frame, dt_get_position(&in));
    attach->to = dt_frame_position_from_dis(frame, dt_get_position(&in));
    const uint8_t *reason = dt_get(&in, length);
    if (in.failed || length >= sizeof attach->reason || !is_sound(attach))
        return DT_DAMAGED;
    memcpy(attach->reason, reason, length);
    return DT_OK;
}
