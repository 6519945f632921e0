#include "support/objects.h"

#include "util/bytes.h"
#include "util/placement.h"

static void store_place(uint8_t *at, double x, double y)
{
    store_doubles(at, (dt_vector){EQUATOR_M, x, y});
}

static void store_heading(uint8_t *at, double heading)
{
    store_floats(at, (dt_vector){DT_PI / 2, (heading - 90) * DT_DEGREE, -DT_PI / 2});
}

static void store_float(uint8_t *at, double value)
{
    dt_store_be32(at, dt_float_bits((float)value));
}

static void store_corners(uint8_t *at, const dt_point *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        store_float(at + 8 * i, corners[i].x);
        store_float(at + 8 * i + 4, corners[i].y);
    }
}

static test_pdu begin(test_object o, int type, size_t size, size_t update_at)
{
    test_pdu pdu = blank_pdu(o.version ? o.version : 7, type, size);
    pdu.bytes[3] = type < 43 ? 8 : 9;
    store_id(pdu.bytes + 12, (dt_dis_id){7, 8, o.number});
    dt_store_be16(pdu.bytes + update_at, o.update ? o.update : 1);
    return pdu;
}

static void store_type(uint8_t *at, test_object o, const uint8_t usual[4])
{
    memcpy(at, o.type[1] ? o.type : usual, 4);
}

test_pdu point_pdu(test_object o, double x, double y, double heading)
{
    test_pdu pdu = begin(o, 43, 88, 24);
    store_type(pdu.bytes + 28, o, (uint8_t[]){1, 1, 3, 0});
    store_place(pdu.bytes + 32, x, y);
    store_heading(pdu.bytes + 56, heading);
    dt_store_be32(pdu.bytes + 68, o.specific);
    dt_store_be16(pdu.bytes + 72, o.general);
    return pdu;
}

test_pdu linear_pdu(test_object o, const test_segment *segments, size_t count)
{
    size_t bytes = o.version == 6 ? 56 : 64;
    test_pdu pdu = begin(o, 44, 40 + bytes * count, 24);
    pdu.bytes[27] = (uint8_t)count;
    store_type(pdu.bytes + 36, o, (uint8_t[]){1, 1, 1, 0});
    for (size_t i = 0; i < count; i++) {
        const test_segment *s = &segments[i];
        uint8_t *at = pdu.bytes + 40 + bytes * i;
        at[0] = (uint8_t)(i + 1);
        dt_store_be16(at + 2, o.general);
        store_place(at + 8, s->x, s->y);
        store_heading(at + 32, s->heading);
        const double sizes[] = {s->length, s->width, 0, s->depth};
        for (size_t k = 0; k < 4; k++)
            o.version == 6 ? dt_store_be16(at + 44 + 2 * k, (uint16_t)sizes[k])
                           : store_float(at + 44 + 4 * k, sizes[k]);
    }
    return pdu;
}

test_pdu areal_pdu(test_object o, const dt_point *corners, size_t count)
{
    test_pdu pdu = begin(o, 45, 48 + 24 * count, 24);
    store_type(pdu.bytes + 28, o, (uint8_t[]){0, 1, 1, 2});
    dt_store_be32(pdu.bytes + 32, o.specific);
    dt_store_be16(pdu.bytes + 36, o.general);
    dt_store_be16(pdu.bytes + 38, (uint16_t)count);
    for (size_t i = 0; i < count; i++)
        store_place(pdu.bytes + 48 + 24 * i, corners[i].x, corners[i].y);
    return pdu;
}

static const uint8_t tm62[] = {2, 2, 0, 222, 3, 7, 0, 0};

test_pdu minefield_state_pdu(test_object o, dt_point middle, bool on_request)
{
    test_pdu pdu = begin(o, 37, 72 + 4 * 8 + 8, 18);
    pdu.bytes[21] = 4;
    dt_store_be16(pdu.bytes + 30, 1);
    store_place(pdu.bytes + 32, middle.x, middle.y);
    store_heading(pdu.bytes + 56, 90);
    dt_store_be16(pdu.bytes + 68, o.general);
    dt_store_be16(pdu.bytes + 70, on_request);
    store_corners(pdu.bytes + 72, (dt_point[]){{-10, -10}, {10, -10}, {10, 10}, {-10, 10}}, 4);
    memcpy(pdu.bytes + 104, tm62, sizeof tm62);
    return pdu;
}

test_pdu minefield_data_pdu(test_object o, int pdu_number, int pdu_count, const dt_point *offsets,
                            size_t count)
{
    test_pdu pdu = begin(o, 39, 48 + (12 + 4 + 12 + 2 + 2) * count, 24);
    memcpy(pdu.bytes + 27, (uint8_t[]){pdu_number, pdu_count, count, 1}, 4);
    dt_store_be32(pdu.bytes + 32, 1 << 0 | 1 << 3 | 1 << 8);
    memcpy(pdu.bytes + 36, tm62, sizeof tm62);
    uint8_t *arrays = pdu.bytes + 48;
    for (size_t i = 0; i < count; i++) {
        store_floats(arrays + 12 * i, (dt_vector){offsets[i].x, offsets[i].y, 0});
        store_float(arrays + 12 * count + 4 * i, 0.25);
        dt_store_be16(arrays + 28 * count + 2 * i, (uint16_t)(100 + i));
        dt_store_be16(arrays + 30 * count + 2 * i, 2);
    }
    return pdu;
}

static test_pdu request_pdu(int type, size_t size, dt_dis_id field, uint8_t request, size_t count)
{
    test_pdu pdu = blank_pdu(7, type, size);
    pdu.bytes[3] = 8;
    store_id(pdu.bytes + 12, field);
    store_id(pdu.bytes + 18, (dt_dis_id){7, 8, 9});
    pdu.bytes[24] = request;
    pdu.bytes[25] = (uint8_t)count;
    return pdu;
}

test_pdu minefield_query_pdu(dt_dis_id field, uint8_t request, uint32_t filter, uint16_t country,
                             const dt_point *corners, size_t count)
{
    test_pdu pdu = request_pdu(38, 40 + 8 * count, field, request, count);
    dt_store_be32(pdu.bytes + 28, filter);
    dt_store_be16(pdu.bytes + 34, country);
    store_corners(pdu.bytes + 40, corners, count);
    return pdu;
}

test_pdu minefield_nack_pdu(dt_dis_id field, uint8_t request, uint8_t missing)
{
    test_pdu pdu = request_pdu(40, 27, field, request, 1);
    pdu.bytes[26] = missing;
    return pdu;
}

double load_float(const uint8_t *at)
{
    return dt_bits_float(dt_load_be32(at));
}

double load_double(const uint8_t *at)
{
    return dt_bits_double(dt_load_be64(at));
}

dt_dis_id load_id(const uint8_t *at)
{
    return (dt_dis_id){dt_load_be16(at), dt_load_be16(at + 2), dt_load_be16(at + 4)};
}

dt_vector load_place(const uint8_t *at)
{
    return (dt_vector){load_double(at + 8), load_double(at + 16), load_double(at) - EQUATOR_M};
}

dt_frame *flat_frame(void)
{
    static dt_frame *frame;
    if (!frame)
        CHECK_OK(dt_frame_open(&(dt_frame_spec){.extent = {0, 0, 200, 200}}, &frame, &test_error));
    return frame;
}
