#include "services/dis/pdu.h"

#include "util/hash.h"
#include "util/placement.h"

/* What must be checked in a type that we read. */
typedef struct layout {
    uint8_t bytes;         /* without parts */
    uint8_t part_count_at; /* 0: it has none */
    uint8_t position_at;
    struct {
        uint8_t at, count;
    } floats[3];
} layout;

static const layout layouts[] = {
    [DT_PDU_STATE] = {DT_STATE_BYTES, 19, 48, {{36, 3}, {72, 3}, {104, 6}}},
    [DT_PDU_FIRE] = {DT_FIRE_BYTES, 0, 40, {{80, 4}}},
    [DT_PDU_DETONATION] = {DT_DETONATION_BYTES, 101, 48, {{36, 3}, {88, 3}}},
    [DT_PDU_COLLISION] = {60, 0, 0, {{32, 7}}},
    [DT_PDU_RESUME] = {.bytes = 44},
    [DT_PDU_FREEZE] = {.bytes = 40},
    [DT_PDU_RESUME_RELIABLY] = {.bytes = 48},
    [DT_PDU_FREEZE_RELIABLY] = {.bytes = 40},
    [DT_PDU_UPDATE] = {DT_UPDATE_BYTES, 19, 32, {{20, 3}, {56, 3}}},
};

static const layout *layout_of(unsigned type)
{
    return type < DT_COUNT(layouts) && layouts[type].bytes ? &layouts[type] : NULL;
}

bool dt_pdu_type_is_read(unsigned type)
{
    return layout_of(type) != NULL;
}

/* Whether each is below 2^33 in size. The first byte holds enough of a float's exponent to tell. */
static inline bool floats_are_sane(const uint8_t *at, size_t count)
{
    bool sane = true;
    for (size_t i = 0; i < count; i++)
        sane &= (at[4 * i] & 0x7F) < 0x50;
    return sane;
}

static inline bool position_is_sane(const uint8_t *at)
{
    bool sane = true;
    for (size_t i = 0; i < 3; i++)
        sane &= at[8 * i] % 0x80 < 0x42;
    return sane;
}

static dt_descriptor_kind descriptor_kind(const uint8_t *pdu)
{
    unsigned mask = pdu[DT_AT_TYPE] == DT_PDU_FIRE ? 1 : 3;
    unsigned kind = pdu[DT_AT_VERSION] >= 7 ? pdu[10] >> 4 & mask : 0;
    return kind <= DT_DESCRIBES_EXPLOSION ? (dt_descriptor_kind)kind : DT_DESCRIBES_MUNITION;
}

static inline bool numbers_are_sane(const uint8_t *pdu, const layout *shape)
{
    bool sane = !shape->position_at || position_is_sane(pdu + shape->position_at);
    for (size_t i = 0; i < DT_COUNT(shape->floats); i++)
        sane &= floats_are_sane(pdu + shape->floats[i].at, shape->floats[i].count);
    if (shape == &layouts[DT_PDU_DETONATION] && descriptor_kind(pdu) == DT_DESCRIBES_EXPLOSION)
        sane &= floats_are_sane(pdu + 84, 1);
    return sane;
}

/* The bytes that a PDU of this layout needs, as far as the `size` that is there can tell. */
static size_t needed_bytes(const uint8_t *pdu, size_t size, const layout *shape)
{
    if (size < shape->bytes || !shape->part_count_at)
        return shape->bytes;
    return shape->bytes + (size_t)DT_PART_BYTES * pdu[shape->part_count_at];
}

dt_pdu_verdict dt_pdu_next(dt_pdu *rest, dt_pdu *pdu)
{
    const uint8_t *at = rest->bytes;
    size_t left = rest->size;
    *pdu = *rest;
    rest->size = 0;
    if (left == 0)
        return DT_PDU_NO_MORE;
    if (left < DT_HEADER_BYTES || at[DT_AT_VERSION] == 0 || at[DT_AT_VERSION] > 8)
        return DT_PDU_MALFORMED;
    if (at[DT_AT_VERSION] < 5 || at[DT_AT_VERSION] > 7)
        return DT_PDU_OTHER_VERSION;

    const layout *shape = layout_of(at[DT_AT_TYPE]);
    size_t needed = shape ? needed_bytes(at, left, shape) : DT_HEADER_BYTES;
    size_t size = dt_load_be16(at + DT_AT_LENGTH);
    if (size == 0) /* some libraries leave it to a caller who forgets */
        size = shape ? needed : left;
    if (size < needed || size > left)
        return DT_PDU_MALFORMED;

    /* Zeros may pad a PDU to a boundary, or fill the sender's whole buffer. */
    size_t next = size;
    while (next < left && at[next] == 0)
        next++;
    *rest = (dt_pdu){at + next, left - next};
    pdu->size = size;

    /* The commonest type is named, so that the compiler unrolls its checks. */
    bool sane = shape == &layouts[DT_PDU_STATE] ? numbers_are_sane(at, &layouts[DT_PDU_STATE])
                                                : !shape || numbers_are_sane(at, shape);
    return sane ? DT_PDU_GOOD : DT_PDU_MALFORMED;
}

dt_vector dt_pdu_position(dt_pdu pdu)
{
    return dt_load_position(pdu.bytes + layouts[pdu.bytes[DT_AT_TYPE]].position_at);
}

static float load_float(const uint8_t *at)
{
    return dt_bits_float(dt_load_be32(at));
}

static dt_vector load_vector(const uint8_t *at)
{
    return (dt_vector){load_float(at), load_float(at + 4), load_float(at + 8)};
}

uint32_t dt_pdu_get_parts(const uint8_t *records, size_t count, dt_part *parts)
{
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *at = records + i * DT_PART_BYTES;
        if (at[0] > 1)
            continue;
        dt_part part = {.attached = at[0] == 1,
                        .changes = at[1],
                        .parent = dt_load_be16(at + 2),
                        .parameter = dt_load_be32(at + 4)};
        if (part.attached)
            part.type = dt_load_type(at + 8);
        else if (floats_are_sane(at + 8, 1))
            part.value = load_float(at + 8);
        parts[found++] = part;
    }
    return found;
}

void dt_pdu_get_state(const uint8_t *pdu, dt_entity *entity)
{
    dt_vector euler = load_vector(pdu + 72);
    *entity = (dt_entity){
        .id = dt_load_id(pdu + DT_AT_ID),
        .force = pdu[DT_AT_FORCE],
        .algorithm = pdu[DT_AT_ALGORITHM],
        .type = dt_load_type(pdu + DT_AT_ENTITY_TYPE),
        .alternative_type = dt_load_type(pdu + DT_AT_ALTERNATIVE_TYPE),
        .appearance = dt_load_be32(pdu + DT_AT_APPEARANCE),
        .capabilities = dt_load_be32(pdu + DT_AT_CAPABILITIES),
        .motion = {.position = dt_load_position(pdu + DT_AT_POSITION),
                   .velocity = load_vector(pdu + DT_AT_VELOCITY),
                   .acceleration = load_vector(pdu + 104),
                   .angles = {euler.x / DT_DEGREE, euler.y / DT_DEGREE, euler.z / DT_DEGREE},
                   .angular_velocity = load_vector(pdu + 116)}};
    dt_load_marking(pdu + DT_AT_MARKING, entity->marking);
}

void dt_pdu_apply_update(uint8_t *state, const uint8_t *update)
{
    /* Velocity, position, orientation and appearance lie together in both. */
    memcpy(state + DT_AT_VELOCITY, update + 20, DT_AT_ALGORITHM - DT_AT_VELOCITY);
}

static dt_descriptor load_descriptor(const uint8_t *pdu, size_t offset)
{
    const uint8_t *at = pdu + offset;
    dt_descriptor descriptor = {.kind = descriptor_kind(pdu), .type = dt_load_type(at)};
    if (descriptor.kind == DT_DESCRIBES_MUNITION) {
        descriptor.warhead = dt_load_be16(at + 8);
        descriptor.fuse = dt_load_be16(at + 10);
        descriptor.quantity = dt_load_be16(at + 12);
        descriptor.rate = dt_load_be16(at + 14);
    } else if (descriptor.kind == DT_DESCRIBES_EXPLOSION) {
        descriptor.material = dt_load_be16(at + 8);
        descriptor.force_kg = load_float(at + 12);
    }
    return descriptor;
}

void dt_pdu_get_fire(dt_pdu pdu, dt_fire *fire)
{
    const uint8_t *at = pdu.bytes;
    *fire = (dt_fire){.shooter = dt_load_id(at + DT_AT_ID),
                      .target = dt_load_id(at + 18),
                      .munition = dt_load_id(at + 24),
                      .event = dt_load_id(at + DT_AT_EVENT),
                      .mission = dt_load_be32(at + 36),
                      .position = dt_load_position(at + 40),
                      .descriptor = load_descriptor(at, 64),
                      .velocity = load_vector(at + 80),
                      .range_m = load_float(at + 92)};
}

void dt_pdu_get_detonation(dt_pdu pdu, dt_detonation *detonation,
                           dt_part parts[DT_ENTITY_MAX_PARTS])
{
    const uint8_t *at = pdu.bytes;
    *detonation =
        (dt_detonation){.shooter = dt_load_id(at + DT_AT_ID),
                        .target = dt_load_id(at + 18),
                        .munition = dt_load_id(at + 24),
                        .event = dt_load_id(at + DT_AT_EVENT),
                        .velocity = load_vector(at + DT_AT_VELOCITY),
                        .position = dt_load_position(at + DT_AT_POSITION),
                        .descriptor = load_descriptor(at, 72),
                        .on_target = load_vector(at + 88),
                        .result = at[100],
                        .parts = parts,
                        .part_count = dt_pdu_get_parts(at + DT_DETONATION_BYTES, at[101], parts),
                        .event_key = dt_pdu_event_key(pdu)};
}

void dt_pdu_get_collision(dt_pdu pdu, dt_collision *collision)
{
    const uint8_t *at = pdu.bytes;
    *collision = (dt_collision){.issuer = dt_load_id(at + DT_AT_ID),
                                .other = dt_load_id(at + 18),
                                .event = dt_load_id(at + 24),
                                .elastic = at[30] == 1,
                                .velocity = load_vector(at + 32),
                                .mass_kg = load_float(at + 44),
                                .contact = load_vector(at + 48)};
}

uint64_t dt_pdu_event_key(dt_pdu pdu)
{
    uint64_t key = dt_hash_bytes(0, pdu.bytes, pdu.size);
    return key ? key : 1;
}

dt_status dt_dis_datums(const uint8_t *pdu, size_t size,
                        bool (*visit)(void *context, const dt_dis_datum *datum), void *context)
{
    unsigned type = size > DT_AT_TYPE ? pdu[DT_AT_TYPE] : 0;
    if (type != DT_PDU_SET_DATA && type != DT_PDU_DATA && type != DT_PDU_COMMENT)
        return DT_UNSUPPORTED;
    dt_reader in = dt_reader_over(pdu, size);
    dt_get(&in, type == DT_PDU_COMMENT ? 24 : 32);
    uint64_t fixed = dt_get_u32(&in), all = fixed + dt_get_u32(&in);
    for (uint64_t i = 0; i < all && !in.failed; i++) {
        dt_dis_datum datum = {.id = dt_get_u32(&in)};
        datum.bits = i < fixed ? 32 : dt_get_u32(&in);
        size_t bytes = datum.bits / 8 + (datum.bits % 8 != 0), padding = i < fixed ? 0 : -bytes % 8;
        datum.value = dt_get(&in, bytes);
        if (in.failed || !visit(context, &datum))
            break;
        dt_get(&in, padding < in.left ? padding : in.left); /* the last is often left off */
    }
    return in.failed ? DT_DAMAGED : DT_OK;
}
