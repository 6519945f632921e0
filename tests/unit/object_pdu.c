/* The codecs of objects and minefields, against PDUs laid out by hand. */
#include "support/fuzz.h"
#include "support/objects.h"

#include "util/bytes.h"
#include "util/hash.h"
#include "util/placement.h"

#include <stdlib.h>

static const test_segment bend[] = {{10, 20, 90, 30, 4, 2}, {40, 20, 30, 12, 3, 1}};
static const dt_point triangle[] = {{10, 10}, {50, 10}, {10, 40}};

static dt_object object;

static dt_status read_object(test_pdu pdu)
{
    return dt_object_read(pdu.bytes, pdu.size, flat_frame(), &object);
}

TEST(each_form_of_object_is_read_from_the_standards_offsets)
{
    CHECK_OK(read_object(point_pdu((test_object){5, 9, {1, 2, 1, 4}, 0x832, 0x1234}, 30, 40, 60)));
    CHECK(object.form == DT_OBJECT_POINT && object.id.number == 5 && object.update == 9);
    CHECK(object.type.kind == 2 && object.type.subcategory == 4 && !object.astray);
    CHECK(object.parts->general == 0x832 && object.parts->specific == 0x1234);
    CHECK_VECTOR(object.parts->position, 30, 40, 0, 0.001);
    CHECK_NEAR(object.parts->angles.heading, 60, 0.001);

    for (uint8_t version = 6; version <= 7; version++) {
        test_pdu pdu = linear_pdu((test_object){.version = version}, bend, 2);
        pdu.bytes[0] = 7; /* some senders keep the old layout */
        CHECK_OK(read_object(pdu));
        const dt_object_part *second = &object.parts[1];
        CHECK(object.form == DT_OBJECT_LINEAR && object.part_count == 2);
        CHECK(second->length_m == 12 && second->width_m == 3 && second->depth_m == 1);
        CHECK_VECTOR(second->position, 40, 20, 0, 0.001);
        CHECK_NEAR(second->angles.heading, 30, 0.001);
    }

    CHECK_OK(read_object(areal_pdu((test_object){.specific = 70 << 16}, triangle, 3)));
    CHECK(object.form == DT_OBJECT_AREAL && object.part_count == 3);
    CHECK_EQ(object.parts->specific >> 16, 70);
    CHECK_VECTOR(object.parts[2].position, 10, 40, 0, 0.001);
}

/* Places and angles come back with rounding, so they are compared as numbers. */
static void check_rewritten(test_pdu given, size_t first_pose, size_t stride, bool has_angles)
{
    test_pdu made;
    CHECK_OK(read_object(given));
    made.size = dt_object_write(&object, flat_frame(), given.bytes[0], made.bytes);
    CHECK_EQ(made.size, given.size);
    made.bytes[1] = 1;
    for (size_t at = first_pose; at + 24 <= given.size; at += stride) {
        dt_vector place = load_place(given.bytes + at);
        CHECK_VECTOR(load_place(made.bytes + at), place.x, place.y, place.z, 1e-5);
        for (size_t k = at + 24; has_angles && k < at + 36; k += 4)
            CHECK_NEAR(load_float(made.bytes + k), load_float(given.bytes + k), 1e-5);
        memcpy(made.bytes + at, given.bytes + at, has_angles ? 36 : 24);
    }
    CHECK(memcmp(made.bytes, given.bytes, given.size) == 0);
}

TEST(each_form_of_object_is_written_to_the_standards_offsets)
{
    check_rewritten(point_pdu((test_object){5, 1, {1, 2, 1, 4}, 0x832, 0x1234}, 30, 40, 60), 32, 88,
                    true);
    check_rewritten(linear_pdu((test_object){1, .general = 100, .version = 6}, bend, 2), 48, 56,
                    true);
    check_rewritten(linear_pdu((test_object){1, .general = 100}, bend, 2), 48, 64, true);
    check_rewritten(areal_pdu((test_object){1, .specific = 70 << 16}, triangle, 3), 48, 24, false);

    uint8_t pdu[DT_PDU_BYTES];
    object = (dt_object){DT_OBJECT_LINEAR, .part_count = 1, .parts = {{.depth_m = 0.3}}};
    CHECK_EQ(dt_object_write(&object, flat_frame(), 6, pdu), 96);
    CHECK_EQ(dt_load_be16(pdu + 40 + 50), 1);
    object.part_count = 200;
    CHECK_EQ(dt_object_write(&object, flat_frame(), 7, pdu), 0);
}

TEST(a_minefields_mines_lie_along_its_own_axes)
{
    test_pdu pdu = minefield_state_pdu((test_object){3, .update = 4}, (dt_point){50, 60}, true);
    dt_minefield_state state;
    CHECK_OK(dt_minefield_state_read(pdu.bytes, pdu.size, &state));
    CHECK(state.sequence == 4 && state.on_request && state.corner_count == 4);
    CHECK(state.mine_type_count == 1 && state.mine_types[0].country == 222);
    uint8_t again[DT_PDU_BYTES];
    CHECK_EQ(dt_minefield_state_write(&state, again), pdu.size);
    CHECK(memcmp(again + 2, pdu.bytes + 2, pdu.size - 2) == 0);

    pdu = minefield_data_pdu((test_object){3}, 2, 5, (dt_point[]){{1, 2}, {-3, 4}, {5, 6}}, 3);
    dt_minefield_data data;
    CHECK_OK(dt_minefield_data_read(pdu.bytes, pdu.size, &data));
    CHECK(data.pdu_number == 2 && data.pdu_count == 5 && data.mine_count == 3);
    const dt_minefield_mine *mine = &data.mines[1];
    CHECK(mine->number == 101 && mine->burial_m == 0.25 && mine->fusing == DT_FUSING_PRESSURE);
    CHECK_VECTOR(dt_minefield_to_frame(&state.axes, flat_frame(), mine->offset), 47, 56, 0, 0.001);

    pdu = minefield_query_pdu((dt_dis_id){1, 2, 3}, 77, 0x101, 225, triangle, 3);
    dt_minefield_query query;
    CHECK_OK(dt_minefield_query_read(pdu.bytes, pdu.size, &query));
    CHECK(query.request.number == 77 && query.filter == 0x101 && query.corners[1].x == 50);
    CHECK_EQ(dt_minefield_query_write(&query, again), pdu.size);
    CHECK(memcmp(again + 2, pdu.bytes + 2, pdu.size - 2) == 0);
}

/* From memory of the PDU's own size, so that a sanitizer sees any read past it. */
static dt_status read_any(const uint8_t *bytes, size_t size)
{
    static dt_minefield_state state;
    static dt_minefield_data data;
    static dt_minefield_query query;
    static dt_minefield_nack nack;
    uint8_t *pdu = malloc(size ? size : 1);
    CHECK(pdu);
    memcpy(pdu, bytes, size);
    const dt_status outcomes[] = {
        dt_object_read(pdu, size, flat_frame(), &object),
        dt_minefield_state_read(pdu, size, &state), dt_minefield_data_read(pdu, size, &data),
        dt_minefield_query_read(pdu, size, &query), dt_minefield_nack_read(pdu, size, &nack)};
    free(pdu);
    for (size_t i = 0; outcomes[0] == DT_OK && i < object.part_count; i++) {
        const dt_object_part *p = &object.parts[i];
        CHECK(isfinite(p->position.x + p->position.y + p->angles.heading + p->length_m));
    }
    for (size_t i = 0; outcomes[2] == DT_OK && i < data.mine_count; i++)
        CHECK(isfinite(data.mines[i].offset.x + data.mines[i].offset.y));
    for (size_t i = 0; i < DT_COUNT(outcomes); i++)
        if (outcomes[i] != DT_UNSUPPORTED)
            return outcomes[i];
    return DT_UNSUPPORTED;
}

enum {
    KINDS = 7
};

static void make_samples(test_pdu made[KINDS])
{
    const test_object o = {1, .version = 6};
    const test_pdu samples[KINDS] = {
        point_pdu(o, 1, 2, 3),
        linear_pdu(o, bend, 2),
        areal_pdu(o, triangle, 3),
        minefield_state_pdu(o, (dt_point){5, 5}, false),
        minefield_data_pdu(o, 1, 1, triangle, 3),
        minefield_query_pdu((dt_dis_id){1, 2, 3}, 1, 0, 0, triangle, 3),
        minefield_nack_pdu((dt_dis_id){1, 2, 3}, 1, 2)};
    memcpy(made, samples, sizeof samples);
}

TEST(cut_and_mutated_object_pdus_are_refused_or_give_finite_numbers)
{
    test_pdu samples[KINDS];
    make_samples(samples);
    uint64_t random = test_seed();
    for (const test_pdu *good = samples; good < samples + DT_COUNT(samples); good++) {
        test_context("type %d", good->bytes[2]);
        CHECK_OK(read_any(good->bytes, good->size));
        for (size_t size = 0; size < good->size; size++)
            CHECK_STATUS(read_any(good->bytes, size), size < 12 ? DT_UNSUPPORTED : DT_DAMAGED);
        for (int round = 0; round < 3000; round++) {
            uint8_t bytes[256];
            memcpy(bytes, good->bytes, sizeof bytes);
            for (uint32_t n = 1 + dt_random_below(&random, 6); n > 0; n--)
                bytes[dt_random_below(&random, (uint32_t)good->size)] = (uint8_t)dt_random(&random);
            read_any(bytes, good->size);
        }
    }

    test_pdu pdu = samples[0];
    dt_store_be64(pdu.bytes + 40, dt_double_bits(NAN));
    CHECK_STATUS(read_object(pdu), DT_DAMAGED);
    static const dt_point many[300];
    CHECK_STATUS(read_object(areal_pdu((test_object){1, .version = 6}, many, 300)), DT_FULL);
}

static void seed_objects(void)
{
    test_pdu samples[KINDS];
    make_samples(samples);
    for (size_t i = 0; i < KINDS; i++)
        fuzz_seed(samples[i].bytes, samples[i].size);
}

static bool try_object(const uint8_t *bytes, size_t size)
{
    return read_any(bytes, size) == DT_OK;
}

FUZZ(dis_objects, seed_objects, try_object)
