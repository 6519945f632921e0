/* The Attach PDU. Later releases may add bytes at the end without a new format. */
#include <dt/attach.h>

#include "services/dis/pdu.h"
#include "util/rotation.h"

#define FAMILY 129 /* experimental, as the terrain's own PDUs are */
#define FORMAT 1
#define FIXED_BYTES 80
#define FURTHEST_M 1e9

const char *const dt_attach_action_names[] = {"launch", "recover", "fall", NULL};
const char *const dt_attach_outcome_names[] = {"asked", "done", "refused", NULL};

static bool is_sound(const dt_attach *attach)
{
    return (unsigned)attach->action <= DT_ATTACH_FALL &&
           (unsigned)attach->outcome <= DT_ATTACH_REFUSED && dt_length(attach->from) < FURTHEST_M &&
           dt_length(attach->to) < FURTHEST_M;
}

static void put_position(dt_buffer *out, const dt_frame *frame, dt_vector position)
{
    dt_vector geocentric = dt_frame_position_to_dis(frame, position);
    dt_put_f64(out, geocentric.x);
    dt_put_f64(out, geocentric.y);
    dt_put_f64(out, geocentric.z);
}

dt_status dt_entities_write_attach(dt_entities *entities, const dt_attach *attach, dt_error *error)
{
    if (!is_sound(attach))
        return dt_fail(error, DT_INVALID,
                       "an attach event needs an action, an outcome and two finite ends");
    uint8_t pdu[FIXED_BYTES + DT_ATTACH_REASON_BYTES] = {[DT_AT_TYPE] = DT_ATTACH_PDU_TYPE, FAMILY};
    size_t length = strnlen(attach->reason, sizeof attach->reason - 1);
    dt_store_id(pdu + DT_AT_ID, attach->launcher);

    dt_buffer out = dt_buffer_over(pdu, sizeof pdu);
    dt_buffer_extend(&out, DT_AT_ID + sizeof attach->launcher);
    dt_put(&out, (uint8_t[]){FORMAT, attach->action, attach->outcome, (uint8_t)length}, 4);
    dt_put_u16(&out, attach->number);
    dt_put_u64(&out, attach->bridge);
    put_position(&out, dt_entities_frame(entities), attach->from);
    put_position(&out, dt_entities_frame(entities), attach->to);
    dt_put(&out, attach->reason, length);
    return dt_entities_write_pdu(entities, pdu, (out.size + 7) / 8 * 8, error);
}

dt_status dt_attach_read(const dt_event *event, const dt_frame *frame, dt_attach *attach)
{
    if (event->kind != DT_EVENT_OTHER_PDU)
        return DT_NOT_FOUND;
    dt_reader in = dt_reader_over(event->pdu.bytes, event->pdu.size);
    const uint8_t *head = dt_get(&in, DT_AT_ID + sizeof attach->launcher);
    if (!head || head[DT_AT_TYPE] != DT_ATTACH_PDU_TYPE || head[DT_AT_TYPE + 1] != FAMILY)
        return DT_NOT_FOUND;
    if (dt_get_u8(&in) != FORMAT)
        return in.failed ? DT_DAMAGED : DT_UNSUPPORTED;

    *attach = (dt_attach){.launcher = dt_load_id(head + DT_AT_ID)};
    attach->action = (dt_attach_action)dt_get_u8(&in);
    attach->outcome = (dt_attach_outcome)dt_get_u8(&in);
    size_t length = dt_get_u8(&in);
    attach->number = dt_get_u16(&in);
    attach->bridge = dt_get_u64(&in);
    const uint8_t *from = dt_get(&in, 3 * sizeof(double)), *to = dt_get(&in, 3 * sizeof(double));
    const uint8_t *reason = dt_get(&in, length);
    if (in.failed || length >= sizeof attach->reason)
        return DT_DAMAGED;
    memcpy(attach->reason, reason, length);
    attach->from = dt_load_position(from);
    attach->to = dt_load_position(to);
    if (!is_sound(attach))
        return DT_DAMAGED;
    attach->from = dt_frame_position_from_dis(frame, attach->from);
    attach->to = dt_frame_position_from_dis(frame, attach->to);
    return DT_OK;
}
