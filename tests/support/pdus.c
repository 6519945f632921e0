#include "support/pdus.h"

#include "util/bytes.h"

void store_id(uint8_t *at, dt_dis_id id)
{
    const uint16_t fields[] = {id.site, id.application, id.number};
    for (size_t i = 0; i < 3; i++)
        dt_store_be16(at + 2 * i, fields[i]);
}

void store_floats(uint8_t *at, dt_vector v)
{
    const double parts[] = {v.x, v.y, v.z};
    for (size_t i = 0; i < 3; i++)
        dt_store_be32(at + 4 * i, dt_float_bits((float)parts[i]));
}

void store_doubles(uint8_t *at, dt_vector v)
{
    const double parts[] = {v.x, v.y, v.z};
    for (size_t i = 0; i < 3; i++)
        dt_store_be64(at + 8 * i, dt_double_bits(parts[i]));
}

test_pdu blank_pdu(int version, int type, size_t size)
{
    int family = type == 2 || type == 3 ? 2 : type >= 11 && type <= 22 ? 5 : 1;
    test_pdu pdu = {size, {version ? version : 6, 1, type, family}};
    dt_store_be16(pdu.bytes + 8, (uint16_t)size);
    return pdu;
}

test_pdu state_pdu(test_state s)
{
    test_pdu pdu = blank_pdu(s.version, 1, 144);
    uint8_t *at = pdu.bytes;
    dt_store_be32(at + 4, s.stamp);
    store_id(at + 12, (dt_dis_id){7, 8, s.number});
    at[18] = s.force ? s.force : 1;
    memcpy(at + 20, (uint8_t[]){s.kind ? s.kind : 1, 1, 0, 225, 1, 1, 2, 0}, 8);
    store_floats(at + 36, s.velocity);
    store_doubles(at + 48, s.position);
    store_floats(at + 72, s.euler);
    dt_store_be32(at + 84, s.appearance);
    at[88] = s.algorithm;
    store_floats(at + 104, s.acceleration);
    store_floats(at + 116, s.spin);
    at[128] = 1;
    for (size_t i = 0; s.marking && s.marking[i] && i < 11; i++)
        at[129 + i] = (uint8_t)s.marking[i];
    return pdu;
}

test_pdu update_pdu(test_state s)
{
    test_pdu pdu = blank_pdu(s.version, 67, 72);
    dt_store_be32(pdu.bytes + 4, s.stamp);
    store_id(pdu.bytes + 12, (dt_dis_id){7, 8, s.number});
    store_floats(pdu.bytes + 20, s.velocity);
    store_doubles(pdu.bytes + 32, s.position);
    store_floats(pdu.bytes + 56, s.euler);
    dt_store_be32(pdu.bytes + 68, s.appearance);
    return pdu;
}

test_pdu detonation_pdu(uint16_t number, dt_vector position)
{
    test_pdu pdu = blank_pdu(6, 3, 104);
    store_id(pdu.bytes + 30, (dt_dis_id){7, 8, number});
    store_doubles(pdu.bytes + 48, position);
    memcpy(pdu.bytes + 72, (uint8_t[]){2, 9, 0, 225, 2, 14, 2, 0}, 8);
    pdu.bytes[100] = 3;
    return pdu;
}

test_pdu order_pdu(bool freeze, dt_dis_id receiver)
{
    test_pdu pdu = freeze ? blank_pdu(6, 14, 40) : blank_pdu(6, 13, 44);
    store_id(pdu.bytes + 18, receiver);
    return pdu;
}

void add_part(test_pdu *pdu, uint32_t parameter, float value)
{
    dt_store_be32(pdu->bytes + pdu->size + 4, parameter);
    dt_store_be32(pdu->bytes + pdu->size + 8, dt_float_bits(value));
    pdu->size += 16;
    pdu->bytes[19]++;
    dt_store_be16(pdu->bytes + 8, (uint16_t)pdu->size);
}

void bundle(test_pdu *datagram, const test_pdu *next)
{
    CHECK(datagram->size + next->size <= sizeof datagram->bytes);
    memcpy(datagram->bytes + datagram->size, next->bytes, next->size);
    datagram->size += next->size;
}
