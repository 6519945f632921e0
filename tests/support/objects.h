/* Another simulator's objects and minefields, laid out byte by byte from the standard's offsets.
 * Places are those of a flat site that was given no origin. Ids are 7:8:number. */
#ifndef TESTS_OBJECTS_H
#define TESTS_OBJECTS_H

#include "support/pdus.h"

#include <dt/object.h>

/* What is left 0 gives the first state of a crater, or of a tank ditch, or of a minefield. */
typedef struct test_object {
    uint16_t number, update;
    uint8_t type[4];
    uint16_t general;
    uint32_t specific;
    uint8_t version;
} test_object;

/* A heading runs from 0 to 180. */
typedef struct test_segment {
    double x, y, heading, length, width, depth;
} test_segment;

test_pdu point_pdu(test_object object, double x, double y, double heading);
test_pdu linear_pdu(test_object object, const test_segment *segments, size_t count);
test_pdu areal_pdu(test_object object, const dt_point *corners, size_t count);

/* A field 20 m square, of one type of mine, whose own x runs east from its middle. */
test_pdu minefield_state_pdu(test_object object, dt_point middle, bool on_request);

/* TM-62s with pressure fuses, at these offsets: east, and south. It also has their burial, their
 * orientation, and one sensor type. */
test_pdu minefield_data_pdu(test_object object, int pdu_number, int pdu_count,
                            const dt_point *offsets, size_t count);

/* From 7:8:9. */
test_pdu minefield_query_pdu(dt_dis_id field, uint8_t request, uint32_t filter, uint16_t country,
                             const dt_point *corners, size_t count);
test_pdu minefield_nack_pdu(dt_dis_id field, uint8_t request, uint8_t missing);

double load_float(const uint8_t *at);
double load_double(const uint8_t *at);
dt_dis_id load_id(const uint8_t *at);

/* A geocentric place, as such a site's x, y and z. */
dt_vector load_place(const uint8_t *at);

/* That of such a site. */
dt_frame *flat_frame(void);

#endif
