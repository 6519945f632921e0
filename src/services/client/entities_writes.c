/* The Entity Service's client interface: writing. */
#include "services/client/entities.h"

/* States in one request. The service hears the network between two. */
#define STATES_AT_ONCE 256

static unsigned version_of(const dt_entities *entities)
{
    return entities->board->exercise.dis_version;
}

static dt_status check_parts(const dt_part *parts, uint32_t count, dt_error *error)
{
    if (count > DT_ENTITY_MAX_PARTS || (count > 0 && !parts))
        return dt_fail(error, DT_INVALID, "`parts` must hold `part_count` parts, at most %d",
                       DT_ENTITY_MAX_PARTS);
    for (uint32_t i = 0; i < count; i++)
        if (!parts[i].attached && !(fabsf(parts[i].value) < 1e9F))
            return dt_fail(error, DT_INVALID, "part %u's value is not finite, or is absurdly large",
                           (unsigned)i + 1);
    return DT_OK;
}

/* A conversion would turn some nonsense into a real place. The service checks the other numbers. */
static dt_status check_position(const dt_frame *frame, dt_vector p, dt_error *error)
{
    if (!(dt_length(p) < 1e9))
        return dt_fail(error, DT_INVALID,
                       "the position (%g, %g, %g) is not finite, or is absurdly large", p.x, p.y,
                       p.z);
    if (frame->shape == DT_SHAPE_GLOBE && fabs(p.y) > 90)
        return dt_fail(error, DT_INVALID,
                       "there is no latitude %g; in the geodetic frame x is the longitude", p.y);
    if (frame->shape == DT_SHAPE_GRID && fabs(p.y - frame->projection.equator.y) > 20.1e6)
        return dt_fail(error, DT_INVALID, "(%g, %g) is off the globe", p.x, p.y);
    return DT_OK;
}

static dt_status put_state(const dt_entities *entities, dt_entity state, dt_buffer *body,
                           dt_error *error)
{
    DT_TRY(check_position(entities->frame, state.motion.position, error));
    DT_TRY(check_parts(state.parts, state.part_count, error));
    dt_motion geocentric = dt_frame_motion_to_dis(entities->frame, &state.motion);
    state.motion = dt_body_to_pdu(&geocentric, state.algorithm);
    dt_pdu_put_state(body, version_of(entities), &state);
    return DT_OK;
}

/* Writes the first few states, and says how many were taken. */
static dt_status write_some(dt_entities *entities, dt_entity *states, size_t count, size_t *taken,
                            dt_error *error)
{
    dt_buffer body;
    DT_TRY(dt_connection_begin(entities->client, DT_UPDATE, &body, error));
    dt_status fault = DT_OK;
    for (size_t i = 0; i < count && i < STATES_AT_ONCE && fault == DT_OK &&
                       body.capacity - body.size >= DT_PDU_MAX_BYTES;
         i++)
        fault = put_state(entities, states[i], &body, error);

    dt_reader ids = {0};
    dt_status status =
        dt_connection_finish(entities->client, DT_UPDATE, DT_ASK_WRITE_STATES, &body, &ids, error);
    for (const uint8_t *id; *taken < count && (id = dt_get(&ids, sizeof(dt_dis_id)));)
        states[(*taken)++].id = dt_load_id(id);
    return status == DT_OK ? fault : status;
}

dt_status dt_entities_write_states(dt_entities *entities, dt_entity *states, size_t count,
                                   dt_error *error)
{
    for (size_t done = 0; done < count;) {
        size_t taken = 0;
        dt_status status = write_some(entities, states + done, count - done, &taken, error);
        done += taken;
        if (status == DT_INVALID && count > 1)
            dt_error_prefix(error, "state %zu of %zu: ", done + 1, count);
        DT_TRY(status);
    }
    return DT_OK;
}

dt_status dt_entities_send_state(dt_entities *entities, const dt_entity *state, dt_error *error)
{
    uint8_t pdu[DT_PDU_MAX_BYTES];
    dt_buffer out = dt_buffer_over(pdu, sizeof pdu);
    DT_TRY(put_state(entities, *state, &out, error));
    return dt_entities_write_pdu(entities, pdu, out.size, error);
}

static dt_status globalise(const dt_frame *frame, dt_vector *position, dt_vector *velocity,
                           dt_error *error)
{
    DT_TRY(check_position(frame, *position, error));
    *position = dt_frame_position_to_dis(frame, *position);
    dt_axes axes = dt_frame_axes(frame, *position);
    *velocity = dt_compose(&axes, *velocity);
    return DT_OK;
}

static dt_status check_descriptor(const dt_descriptor *descriptor, dt_descriptor_kind last,
                                  dt_error *error)
{
    if ((unsigned)descriptor->kind > last)
        return dt_fail(error, DT_INVALID, "this event cannot have a descriptor of kind %d",
                       (int)descriptor->kind);
    return DT_OK;
}

/* Has the service send the fire or detonation in `body`, and gives it as it was sent. */
static dt_status send_event(dt_entities *entities, const dt_buffer *body, dt_pdu *sent,
                            dt_error *error)
{
    dt_reader reply;
    DT_TRY(dt_connection_finish(entities->client, DT_UPDATE, DT_ASK_SEND, body, &reply, error));
    *sent = (dt_pdu){reply.at, reply.left};
    return DT_OK;
}

dt_status dt_entities_write_fire(dt_entities *entities, dt_fire *fire, dt_error *error)
{
    dt_fire geocentric = *fire;
    DT_TRY(check_descriptor(&fire->descriptor, DT_DESCRIBES_EXPENDABLE, error));
    DT_TRY(globalise(entities->frame, &geocentric.position, &geocentric.velocity, error));

    dt_buffer body;
    dt_pdu sent;
    DT_TRY(dt_connection_begin(entities->client, DT_UPDATE, &body, error));
    dt_pdu_put_fire(&body, version_of(entities), &geocentric);
    DT_TRY(send_event(entities, &body, &sent, error));
    fire->event = dt_load_id(sent.bytes + DT_AT_EVENT);
    return DT_OK;
}

dt_status dt_entities_write_detonation(dt_entities *entities, dt_detonation *detonation,
                                       dt_error *error)
{
    dt_detonation geocentric = *detonation;
    DT_TRY(check_descriptor(&detonation->descriptor, DT_DESCRIBES_EXPLOSION, error));
    DT_TRY(check_parts(detonation->parts, detonation->part_count, error));
    DT_TRY(globalise(entities->frame, &geocentric.position, &geocentric.velocity, error));
    geocentric.on_target = dt_frame_swap_body_axes(entities->frame, geocentric.on_target);

    dt_buffer body;
    dt_pdu sent;
    DT_TRY(dt_connection_begin(entities->client, DT_UPDATE, &body, error));
    dt_pdu_put_detonation(&body, version_of(entities), &geocentric);
    DT_TRY(send_event(entities, &body, &sent, error));
    detonation->event = dt_load_id(sent.bytes + DT_AT_EVENT);
    detonation->event_key = dt_pdu_event_key(sent);
    return DT_OK;
}

dt_status dt_entities_write_pdu(dt_entities *entities, const void *bytes, size_t size,
                                dt_error *error)
{
    return dt_connection_call(entities->client, DT_UPDATE, DT_ASK_SEND, bytes, size, NULL, error);
}
