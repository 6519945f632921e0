/* The PDUs of IEEE 1278.1, versions 5, 6 and 7: finding them in a datagram, checking them, and
 * converting them from and to the public structs. Those are geocentric here, and an entity's motion
 * is as the PDU has it (see dt_body_from_pdu). */
#ifndef DT_DIS_PDU_H
#define DT_DIS_PDU_H

#include "services/dis/timestamp.h"

#include "util/bytes.h"

#include <dt/entity.h>

enum dt_pdu_type {
    DT_PDU_STATE = 1,
    DT_PDU_FIRE = 2,
    DT_PDU_DETONATION = 3,
    DT_PDU_COLLISION = 4,
    DT_PDU_RESUME = 13,
    DT_PDU_FREEZE = 14,
    DT_PDU_SET_DATA = 19,
    DT_PDU_DATA = 20,
    DT_PDU_COMMENT = 22,
    DT_PDU_MINEFIELD_STATE = 37,
    DT_PDU_MINEFIELD_QUERY = 38,
    DT_PDU_MINEFIELD_DATA = 39,
    DT_PDU_MINEFIELD_NACK = 40,
    DT_PDU_POINT_OBJECT = 43, /* then the linear and the areal */
    DT_PDU_RESUME_RELIABLY = 53,
    DT_PDU_FREEZE_RELIABLY = 54,
    DT_PDU_UPDATE = 67
};

enum dt_pdu_family {
    DT_FAMILY_ENTITY = 1,
    DT_FAMILY_WARFARE = 2,
    DT_FAMILY_MINEFIELD = 8,
    DT_FAMILY_ENVIRONMENT = 9
};

enum dt_pdu_size {
    DT_HEADER_BYTES = 12,
    DT_STATE_BYTES = 144, /* each without its parts */
    DT_UPDATE_BYTES = 72,
    DT_FIRE_BYTES = 96,
    DT_DETONATION_BYTES = 104,
    DT_PART_BYTES = 16,
    DT_PDU_MAX_BYTES = 8192 /* that we send */
};

/* The fields that are read in place. */
enum dt_pdu_offset {
    DT_AT_VERSION = 0,
    DT_AT_EXERCISE = 1,
    DT_AT_TYPE = 2,
    DT_AT_STAMP = 4,
    DT_AT_LENGTH = 8,
    DT_AT_ID = 12,       /* of the entity, the shooter or the sender */
    DT_AT_RECEIVER = 18, /* of a freeze or a resume */
    DT_AT_WHEN = 24,
    DT_AT_EVENT = 30, /* of a fire or a detonation */
    DT_AT_FORCE = 18, /* of a state, like the rest */
    DT_AT_PART_COUNT = 19,
    DT_AT_ENTITY_TYPE = 20,
    DT_AT_ALTERNATIVE_TYPE = 28,
    DT_AT_VELOCITY = 36,
    DT_AT_POSITION = 48, /* in a detonation too */
    DT_AT_APPEARANCE = 84,
    DT_AT_ALGORITHM = 88,
    DT_AT_MARKING = 128,
    DT_AT_CAPABILITIES = 140
};

typedef struct dt_pdu {
    const uint8_t *bytes;
    size_t size;
} dt_pdu;

typedef enum dt_pdu_verdict {
    DT_PDU_GOOD,
    DT_PDU_NO_MORE,
    DT_PDU_OTHER_VERSION,
    DT_PDU_MALFORMED
} dt_pdu_verdict;

/* Takes the next PDU of a datagram, which starts as `rest`. A good one of a type that we read is
 * long enough for its parts, and its numbers are finite and within reason. After a bad one, `rest`
 * holds what can still be trusted, so call until DT_PDU_NO_MORE. */
dt_pdu_verdict dt_pdu_next(dt_pdu *rest, dt_pdu *pdu);

bool dt_pdu_type_is_read(unsigned type);

static inline dt_dis_id dt_load_id(const uint8_t *at)
{
    return (dt_dis_id){dt_load_be16(at), dt_load_be16(at + 2), dt_load_be16(at + 4)};
}

static inline void dt_store_id(uint8_t *at, dt_dis_id id)
{
    dt_store_be16(at, id.site);
    dt_store_be16(at + 2, id.application);
    dt_store_be16(at + 4, id.number);
}

static inline dt_dis_type dt_load_type(const uint8_t *at)
{
    return (dt_dis_type){at[0], at[1], dt_load_be16(at + 2), at[4], at[5], at[6], at[7]};
}

static inline void dt_store_type(uint8_t *at, dt_dis_type t)
{
    memcpy(at, (uint8_t[]){t.kind, t.domain, 0, 0, t.category, t.subcategory, t.specific, t.extra},
           8);
    dt_store_be16(at + 2, t.country);
}

static inline dt_vector dt_load_position(const uint8_t *at)
{
    return (dt_vector){dt_bits_double(dt_load_be64(at)), dt_bits_double(dt_load_be64(at + 8)),
                       dt_bits_double(dt_load_be64(at + 16))};
}

static inline void dt_load_marking(const uint8_t *at, char marking[12])
{
    memcpy(marking, at + 1, 11);
    marking[11] = '\0';
}

/* Where a good state, update, fire or detonation is. */
dt_vector dt_pdu_position(dt_pdu pdu);

/* Each takes a good PDU of its type. A state's parts are left to dt_pdu_get_parts. */
void dt_pdu_get_state(const uint8_t *pdu, dt_entity *entity);
void dt_pdu_get_fire(dt_pdu pdu, dt_fire *fire);
void dt_pdu_get_detonation(dt_pdu pdu, dt_detonation *detonation,
                           dt_part parts[DT_ENTITY_MAX_PARTS]);
void dt_pdu_get_collision(dt_pdu pdu, dt_collision *collision);

/* Reads the articulated and attached parts among `count` records, and returns how many. */
uint32_t dt_pdu_get_parts(const uint8_t *records, size_t count, dt_part *parts);

/* Writes the fields of an Entity State Update over those of an Entity State. */
void dt_pdu_apply_update(uint8_t *state, const uint8_t *update);

/* Each adds a PDU, with exercise and timestamp left 0. There are at most DT_ENTITY_MAX_PARTS parts.
 * A number too large for its field is written as infinity, which dt_pdu_next refuses. */
void dt_pdu_put_state(dt_buffer *out, unsigned version, const dt_entity *entity);
void dt_pdu_put_fire(dt_buffer *out, unsigned version, const dt_fire *fire);
void dt_pdu_put_detonation(dt_buffer *out, unsigned version, const dt_detonation *detonation);

uint64_t dt_pdu_event_key(dt_pdu pdu);

#endif
