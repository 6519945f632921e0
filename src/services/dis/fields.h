/* The records that many PDUs share, written to a dt_buffer and read from a dt_reader. */
#ifndef DT_DIS_FIELDS_H
#define DT_DIS_FIELDS_H

#include "services/dis/pdu.h"
#include "util/placement.h"

#include <float.h>

static inline void dt_put_zeros(dt_buffer *out, size_t count)
{
    void *at = dt_buffer_extend(out, count);
    if (at)
        memset(at, 0, count);
}

static inline void dt_put_id(dt_buffer *out, dt_dis_id id)
{
    uint8_t bytes[6];
    dt_store_id(bytes, id);
    dt_put(out, bytes, sizeof bytes);
}

static inline void dt_put_type(dt_buffer *out, dt_dis_type t)
{
    uint8_t bytes[8];
    dt_store_type(bytes, t);
    dt_put(out, bytes, sizeof bytes);
}

static inline void dt_put_narrowed(dt_buffer *out, double value)
{
    dt_put_f32(out, fabs(value) <= FLT_MAX ? (float)value : INFINITY);
}

static inline void dt_put_vector(dt_buffer *out, dt_vector v)
{
    dt_put_narrowed(out, v.x);
    dt_put_narrowed(out, v.y);
    dt_put_narrowed(out, v.z);
}

static inline void dt_put_position(dt_buffer *out, dt_vector p)
{
    dt_put_f64(out, p.x);
    dt_put_f64(out, p.y);
    dt_put_f64(out, p.z);
}

static inline void dt_put_angles(dt_buffer *out, dt_angles a)
{
    dt_put_vector(out, (dt_vector){a.heading * DT_DEGREE, a.pitch * DT_DEGREE, a.roll * DT_DEGREE});
}

/* Starts a PDU in `memory`, of DT_PDU_MAX_BYTES. */
static inline dt_buffer dt_pdu_begin(uint8_t *memory, unsigned version, enum dt_pdu_type type,
                                     enum dt_pdu_family family)
{
    dt_buffer out = dt_buffer_over(memory, DT_PDU_MAX_BYTES);
    dt_put(&out, (uint8_t[DT_HEADER_BYTES]){version, 0, type, family}, DT_HEADER_BYTES);
    return out;
}

/* Returns its size, or 0 if it did not fit. */
static inline size_t dt_pdu_finish(dt_buffer *out)
{
    dt_store_be16(out->data + DT_AT_LENGTH, (uint16_t)out->size);
    return out->failed ? 0 : out->size;
}

/* 0, which no PDU has, if it is too short to tell. */
static inline unsigned dt_pdu_type_of(const uint8_t *pdu, size_t size)
{
    return size >= DT_HEADER_BYTES ? pdu[DT_AT_TYPE] : 0;
}

static inline dt_reader dt_pdu_body(const uint8_t *pdu, size_t size)
{
    return dt_reader_over(pdu + DT_HEADER_BYTES, size - DT_HEADER_BYTES);
}

static inline dt_dis_id dt_get_id(dt_reader *in)
{
    const uint8_t *at = dt_get(in, 6);
    return at ? dt_load_id(at) : (dt_dis_id){0};
}

static inline dt_dis_type dt_get_type(dt_reader *in)
{
    const uint8_t *at = dt_get(in, 8);
    return at ? dt_load_type(at) : (dt_dis_type){0};
}

/* A number that is not finite, or is absurdly large, fails the reader and reads 0. */
static inline double dt_sane(dt_reader *in, double value)
{
    bool sane = fabs(value) < 0x1p33;
    in->failed |= !sane;
    return sane ? value : 0;
}

static inline double dt_get_real(dt_reader *in)
{
    return dt_sane(in, dt_get_f32(in));
}

static inline dt_vector dt_get_vector(dt_reader *in)
{
    double x = dt_get_real(in), y = dt_get_real(in);
    return (dt_vector){x, y, dt_get_real(in)};
}

static inline dt_vector dt_get_position(dt_reader *in)
{
    double x = dt_sane(in, dt_get_f64(in)), y = dt_sane(in, dt_get_f64(in));
    return (dt_vector){x, y, dt_sane(in, dt_get_f64(in))};
}

static inline dt_angles dt_get_angles(dt_reader *in)
{
    dt_vector radians = dt_get_vector(in);
    return (dt_angles){radians.x / DT_DEGREE, radians.y / DT_DEGREE, radians.z / DT_DEGREE};
}

#endif
