#include "services/dis/fields.h"

#include "util/clock.h"

static void put_header(dt_buffer *out, unsigned version, enum dt_pdu_type type, size_t size,
                       dt_descriptor_kind descriptor)
{
    uint8_t header[DT_HEADER_BYTES] = {version, 0, type,
                                       type == DT_PDU_STATE ? DT_FAMILY_ENTITY : DT_FAMILY_WARFARE};
    dt_store_be16(header + DT_AT_LENGTH, (uint16_t)size);
    header[10] = (uint8_t)(descriptor << 4);
    dt_put(out, header, sizeof header);
}

static void put_parts(dt_buffer *out, const dt_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dt_put_u8(out, parts[i].attached);
        dt_put_u8(out, parts[i].changes);
        dt_put_u16(out, parts[i].parent);
        dt_put_u32(out, parts[i].parameter);
        if (parts[i].attached) {
            dt_put_type(out, parts[i].type);
        } else {
            dt_put_f32(out, parts[i].value);
            dt_put_zeros(out, 4);
        }
    }
}

static void put_marking(dt_buffer *out, const char marking[12])
{
    enum {
        ASCII = 1,
        LETTERS = 11
    };
    size_t length = strnlen(marking, LETTERS);
    uint8_t field[1 + LETTERS] = {ASCII};
    memcpy(field + 1, marking, length);
    dt_put(out, field, sizeof field);
}

void dt_pdu_put_state(dt_buffer *out, unsigned version, const dt_entity *entity)
{
    const dt_motion *motion = &entity->motion;
    put_header(out, version, DT_PDU_STATE,
               DT_STATE_BYTES + (size_t)DT_PART_BYTES * entity->part_count, 0);
    dt_put_id(out, entity->id);
    dt_put_u8(out, entity->force);
    dt_put_u8(out, (uint8_t)entity->part_count);
    dt_put_type(out, entity->type);
    dt_put_type(out, entity->alternative_type);
    dt_put_vector(out, motion->velocity);
    dt_put_position(out, motion->position);
    dt_put_angles(out, motion->angles);
    dt_put_u32(out, entity->appearance);
    dt_put_u8(out, entity->algorithm);
    dt_put_zeros(out, 15);
    dt_put_vector(out, motion->acceleration);
    dt_put_vector(out, motion->angular_velocity);
    put_marking(out, entity->marking);
    dt_put_u32(out, entity->capabilities);
    put_parts(out, entity->parts, entity->part_count);
}

/* Before version 7 everything goes out as a munition. */
static dt_descriptor_kind kind_in(unsigned version, const dt_descriptor *descriptor)
{
    return version >= 7 ? descriptor->kind : DT_DESCRIBES_MUNITION;
}

static void put_descriptor(dt_buffer *out, const dt_descriptor *descriptor, dt_descriptor_kind kind)
{
    dt_put_type(out, descriptor->type);
    if (kind == DT_DESCRIBES_MUNITION) {
        dt_put_u16(out, descriptor->warhead);
        dt_put_u16(out, descriptor->fuse);
        dt_put_u16(out, descriptor->quantity);
        dt_put_u16(out, descriptor->rate);
    } else if (kind == DT_DESCRIBES_EXPLOSION) {
        dt_put_u16(out, descriptor->material);
        dt_put_zeros(out, 2);
        dt_put_f32(out, descriptor->force_kg);
    } else {
        dt_put_zeros(out, 8);
    }
}

void dt_pdu_put_fire(dt_buffer *out, unsigned version, const dt_fire *fire)
{
    dt_descriptor_kind kind = kind_in(version, &fire->descriptor);
    put_header(out, version, DT_PDU_FIRE, DT_FIRE_BYTES, kind);
    dt_put_id(out, fire->shooter);
    dt_put_id(out, fire->target);
    dt_put_id(out, fire->munition);
    dt_put_id(out, fire->event);
    dt_put_u32(out, fire->mission);
    dt_put_position(out, fire->position);
    put_descriptor(out, &fire->descriptor, kind);
    dt_put_vector(out, fire->velocity);
    dt_put_f32(out, fire->range_m);
}

void dt_pdu_put_detonation(dt_buffer *out, unsigned version, const dt_detonation *detonation)
{
    dt_descriptor_kind kind = kind_in(version, &detonation->descriptor);
    put_header(out, version, DT_PDU_DETONATION,
               DT_DETONATION_BYTES + (size_t)DT_PART_BYTES * detonation->part_count, kind);
    dt_put_id(out, detonation->shooter);
    dt_put_id(out, detonation->target);
    dt_put_id(out, detonation->munition);
    dt_put_id(out, detonation->event);
    dt_put_vector(out, detonation->velocity);
    dt_put_position(out, detonation->position);
    put_descriptor(out, &detonation->descriptor, kind);
    dt_put_vector(out, detonation->on_target);
    dt_put_u8(out, detonation->result);
    dt_put_u8(out, (uint8_t)detonation->part_count);
    dt_put_zeros(out, 2);
    put_parts(out, detonation->parts, detonation->part_count);
}
