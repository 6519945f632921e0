/* PDUs laid out byte by byte from the standard's offsets, apart from the code under test. */
#ifndef TESTS_PDUS_H
#define TESTS_PDUS_H

#include "support/check.h"

#include <dt/dis.h>
#include <dt/frame.h>

/* At latitude 0, longitude 0: up is x, east is y and north is z. */
#define EQUATOR_M 6378137.0

typedef struct test_pdu {
    size_t size;
    uint8_t bytes[8192];
} test_pdu;

/* Entity 7:8:number. What is left 0 gives a friendly tank under DIS 6 in exercise 1. */
typedef struct test_state {
    uint16_t number;
    uint8_t version, force, kind, algorithm;
    uint32_t stamp, appearance;
    dt_vector position, velocity, acceleration, euler, spin;
    const char *marking;
} test_state;

/* A header, and then zeros. */
test_pdu blank_pdu(int version, int type, size_t size);

test_pdu state_pdu(test_state state);
test_pdu update_pdu(test_state state);

/* An M107's ground impact, as event 7:8:number. */
test_pdu detonation_pdu(uint16_t number, dt_vector position);

/* A Stop/Freeze or a Start/Resume, for now. */
test_pdu order_pdu(bool freeze, dt_dis_id receiver);

/* Adds an articulated part to a state or an update. */
void add_part(test_pdu *pdu, uint32_t parameter, float value);

/* Puts another PDU after it in the datagram. */
void bundle(test_pdu *datagram, const test_pdu *next);

void store_id(uint8_t *at, dt_dis_id id);
void store_floats(uint8_t *at, dt_vector v);
void store_doubles(uint8_t *at, dt_vector v);

#define CHECK_VECTOR(actual, X, Y, Z, tolerance)                                                   \
    (CHECK_NEAR((actual).x, X, tolerance), CHECK_NEAR((actual).y, Y, tolerance),                   \
     CHECK_NEAR((actual).z, Z, tolerance))

#endif
