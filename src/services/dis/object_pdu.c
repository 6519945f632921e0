/* Point, Linear and Areal Object State. */
#include <dt/object.h>

#include "services/dis/fields.h"
#include "services/dis/globe.h"

#define WIDE_SEGMENT_BYTES 64 /* DIS 7's, whose sizes are floats; before it they are 16 bits */
#define PARTIES_BYTES 8       /* the requester and the receiver, which we leave 0 */

_Static_assert(DT_PDU_BYTES == DT_PDU_MAX_BYTES, "a writer's room is the largest PDU");

/* ---- Reading ---- */

static dt_object_type get_object_type(dt_reader *in)
{
    const uint8_t *at = dt_get(in, 4);
    return at ? (dt_object_type){at[0], at[1], at[2], at[3]} : (dt_object_type){0};
}

static void get_point(dt_reader *in, dt_object *object)
{
    dt_object_part *part = object->parts;
    dt_get_u8(in); /* what has changed */
    object->type = get_object_type(in);
    object->part_count = 1;
    part->position = dt_get_position(in);
    part->angles = dt_get_angles(in);
    part->specific = dt_get_u32(in);
    part->general = dt_get_u16(in);
    dt_get(in, 2 + PARTIES_BYTES + 4);
}

static void get_segment(dt_reader *in, bool wide, dt_object_part *part)
{
    dt_get(in, 2); /* its number, and what has changed */
    part->general = dt_get_u16(in);
    part->specific = dt_get_u32(in);
    part->position = dt_get_position(in);
    part->angles = dt_get_angles(in);
    double *sizes[] = {&part->length_m, &part->width_m, &part->height_m, &part->depth_m};
    for (size_t i = 0; i < DT_COUNT(sizes); i++)
        *sizes[i] = wide ? dt_get_real(in) : dt_get_u16(in);
    dt_get(in, 4);
}

static void get_linear(dt_reader *in, dt_object *object)
{
    object->part_count = dt_get_u8(in);
    dt_get(in, PARTIES_BYTES);
    object->type = get_object_type(in);
    bool wide = in->left >= WIDE_SEGMENT_BYTES * object->part_count;
    for (size_t i = 0; i < object->part_count; i++)
        get_segment(in, wide, &object->parts[i]);
}

static void get_areal(dt_reader *in, dt_object *object)
{
    dt_get_u8(in);
    object->type = get_object_type(in);
    uint32_t specific = dt_get_u32(in);
    uint16_t general = dt_get_u16(in);
    object->part_count = dt_get_u16(in);
    dt_get(in, PARTIES_BYTES);
    for (size_t i = 0; i < object->part_count && i < DT_PDU_MAX_LIST; i++)
        object->parts[i] = (dt_object_part){.position = dt_get_position(in)};
    object->parts[0].specific = specific;
    object->parts[0].general = general;
}

dt_status dt_object_read(const uint8_t *pdu, size_t size, const dt_frame *frame, dt_object *object)
{
    static void (*const get[])(dt_reader *, dt_object *) = {get_point, get_linear, get_areal};
    unsigned form = dt_pdu_type_of(pdu, size) - DT_PDU_POINT_OBJECT;
    if (form >= DT_COUNT(get))
        return DT_UNSUPPORTED;
    dt_reader in = dt_pdu_body(pdu, size);
    object->form = (dt_object_form)form;
    object->id = dt_get_id(&in);
    dt_get_id(&in); /* the object that it refers to */
    object->update = dt_get_u16(&in);
    object->force = dt_get_u8(&in);
    object->parts[0] = (dt_object_part){0};
    get[form](&in, object);
    if (in.failed || object->part_count > DT_PDU_MAX_LIST)
        return in.failed ? DT_DAMAGED : DT_FULL;

    object->astray = false;
    for (dt_object_part *part = object->parts; part < object->parts + object->part_count; part++) {
        dt_motion motion = {.position = part->position, .angles = part->angles};
        object->astray |= dt_globe_is_astray(part->position);
        motion = dt_frame_motion_from_dis(frame, &motion);
        part->position = motion.position;
        part->angles = form == DT_OBJECT_AREAL ? (dt_angles){0} : motion.angles;
    }
    return DT_OK;
}

/* ---- Writing ---- */

enum changes {
    MOVED = 1,
    TURNED = 2
};

/* A late joiner hears only a repeat, so every state of an object past its first says "changed". */
static uint8_t changes_of(const dt_object *object, uint8_t all)
{
    return object->update > 1 ? all : 0;
}

static void put_object_type(dt_buffer *out, dt_object_type type)
{
    dt_put(out, (uint8_t[]){type.domain, type.kind, type.category, type.subcategory}, 4);
}

static void put_pose(dt_buffer *out, const dt_object_part *part, const dt_frame *frame)
{
    dt_motion motion = {.position = part->position, .angles = part->angles};
    motion = dt_frame_motion_to_dis(frame, &motion);
    dt_put_position(out, motion.position);
    dt_put_angles(out, motion.angles);
}

static void put_point(dt_buffer *out, const dt_object *object, const dt_frame *frame)
{
    dt_put_u8(out, changes_of(object, MOVED | TURNED));
    put_object_type(out, object->type);
    put_pose(out, object->parts, frame);
    dt_put_u32(out, object->parts[0].specific);
    dt_put_u16(out, object->parts[0].general);
    dt_put_zeros(out, 2 + PARTIES_BYTES + 4);
}

/* Rounding must not make something into nothing. */
static uint16_t whole_metres(double size_m)
{
    return size_m > 0 ? (uint16_t)fmin(fmax(1, round(size_m)), UINT16_MAX) : 0;
}

static void put_linear(dt_buffer *out, const dt_object *object, const dt_frame *frame, bool wide)
{
    dt_put_u8(out, (uint8_t)object->part_count);
    dt_put_zeros(out, PARTIES_BYTES);
    put_object_type(out, object->type);
    for (size_t i = 0; i < object->part_count; i++) {
        const dt_object_part *part = &object->parts[i];
        dt_put_u8(out, (uint8_t)(i + 1));
        dt_put_u8(out, changes_of(object, MOVED | TURNED));
        dt_put_u16(out, part->general);
        dt_put_u32(out, part->specific);
        put_pose(out, part, frame);
        const double sizes[] = {part->length_m, part->width_m, part->height_m, part->depth_m};
        for (size_t k = 0; k < DT_COUNT(sizes); k++)
            wide ? dt_put_narrowed(out, sizes[k]) : dt_put_u16(out, whole_metres(sizes[k]));
        dt_put_zeros(out, 4);
    }
}

static void put_areal(dt_buffer *out, const dt_object *object, const dt_frame *frame)
{
    dt_put_u8(out, changes_of(object, MOVED));
    put_object_type(out, object->type);
    dt_put_u32(out, object->parts[0].specific);
    dt_put_u16(out, object->parts[0].general);
    dt_put_u16(out, (uint16_t)object->part_count);
    dt_put_zeros(out, PARTIES_BYTES);
    for (size_t i = 0; i < object->part_count; i++)
        dt_put_position(out, dt_frame_position_to_dis(frame, object->parts[i].position));
}

size_t dt_object_write(const dt_object *object, const dt_frame *frame, unsigned dis_version,
                       uint8_t pdu[DT_PDU_BYTES])
{
    if ((unsigned)object->form > DT_OBJECT_AREAL || object->part_count > DT_PDU_MAX_LIST)
        return 0;
    dt_buffer out =
        dt_pdu_begin(pdu, dis_version, DT_PDU_POINT_OBJECT + object->form, DT_FAMILY_ENVIRONMENT);
    dt_put_id(&out, object->id);
    dt_put_id(&out, (dt_dis_id){0});
    dt_put_u16(&out, object->update);
    dt_put_u8(&out, object->force);
    if (object->form == DT_OBJECT_POINT)
        put_point(&out, object, frame);
    else if (object->form == DT_OBJECT_LINEAR)
        put_linear(&out, object, frame, dis_version >= 7);
    else
        put_areal(&out, object, frame);
    return dt_pdu_finish(&out);
}
