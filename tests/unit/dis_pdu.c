#include "services/dis/pdu.h"
#include "support/pdus.h"
#include "util/lines.h"

static const dt_vector somewhere = {EQUATOR_M, 1, 2};

/* One letter for each verdict: Good, other Version, Malformed. */
static const char *verdicts(const test_pdu *datagram)
{
    static char letters[64];
    dt_pdu rest = {datagram->bytes, datagram->size}, pdu;
    size_t count = 0;
    for (dt_pdu_verdict verdict; (verdict = dt_pdu_next(&rest, &pdu)) != DT_PDU_NO_MORE;) {
        CHECK(count + 1 < sizeof letters);
        letters[count++] = "G-VM"[verdict];
    }
    letters[count] = '\0';
    return letters;
}

TEST(a_pdu_whose_length_field_is_zero_is_read_once)
{
    test_pdu pdu = state_pdu((test_state){1, .position = somewhere});
    pdu.bytes[8] = pdu.bytes[9] = 0;
    CHECK_TEXT(verdicts(&pdu), "G");
    pdu.size = 8192;
    CHECK_TEXT(verdicts(&pdu), "G");
}

TEST(zeros_after_a_pdu_are_not_more_pdus)
{
    test_pdu pdu = state_pdu((test_state){1, .position = somewhere});
    pdu.size = 8192;
    CHECK_TEXT(verdicts(&pdu), "G");
}

TEST(bundled_pdus_are_read_with_or_without_padding)
{
    test_pdu state = state_pdu((test_state){1, .position = somewhere});
    for (size_t padding = 0; padding <= 4; padding += 4) {
        test_pdu datagram = blank_pdu(7, 4, 60), unknown = blank_pdu(7, 72, 24);
        datagram.size += padding;
        bundle(&datagram, &state);
        bundle(&datagram, &unknown);
        CHECK_TEXT(verdicts(&datagram), "GGG");
        datagram.size--;
        CHECK_TEXT(verdicts(&datagram), "GGM");
    }
}

TEST(a_pdu_cut_at_any_byte_is_malformed)
{
    test_pdu pdu = state_pdu((test_state){1, .position = somewhere});
    add_part(&pdu, 4107, 1);
    while (--pdu.size > 0) {
        test_context("%zu bytes", pdu.size);
        CHECK_TEXT(verdicts(&pdu), "M");
    }
}

TEST(a_pdu_with_more_parts_than_its_length_holds_is_malformed)
{
    test_pdu pdu = state_pdu((test_state){1, .position = somewhere});
    pdu.bytes[19] = 1;
    pdu.size = 8192;
    CHECK_TEXT(verdicts(&pdu), "M");
}

TEST(a_pdu_with_a_wild_number_is_dropped_and_the_next_in_its_bundle_is_read)
{
    const test_state wild[] = {{1, .position = {NAN, 0, 0}},      {1, .position = {0, 0, -1e300}},
                               {1, .velocity = {0, INFINITY, 0}}, {1, .acceleration = {0, 0, 1e30}},
                               {1, .euler = {NAN, 0, 0}},         {1, .spin = {0, 0, -INFINITY}}};
    test_pdu good = detonation_pdu(1, somewhere);
    for (size_t i = 0; i < DT_COUNT(wild); i++) {
        test_pdu datagram = state_pdu(wild[i]);
        bundle(&datagram, &good);
        CHECK_TEXT(verdicts(&datagram), "MG");
    }
}

TEST(pdus_of_versions_five_to_seven_are_read)
{
    const char *expected[] = {[4] = "V", "G", "G", "G", "V", "M"};
    for (uint8_t version = 4; version <= 9; version++) {
        test_pdu pdu = state_pdu((test_state){1, version, .position = somewhere});
        CHECK_TEXT(verdicts(&pdu), expected[version]);
    }
}

TEST(a_parts_value_is_a_float_in_the_first_half_of_its_field)
{
    const uint8_t records[] = {0, 9, 0, 1, 0, 0, 0x10, 0x0B, 0x3F, 0x40, 0, 0,   0, 0, 0, 0,
                               3, 0, 0, 0, 0, 0, 0,    0,    0,    0,    0, 0,   0, 0, 0, 0,
                               1, 0, 0, 0, 0, 0, 3,    0x80, 2,    2,    0, 225, 1, 1, 0, 0};
    dt_part parts[3];
    char type[DT_DIS_TEXT_BYTES];
    CHECK_EQ(dt_pdu_get_parts(records, 3, parts), 2);
    CHECK(!parts[0].attached && parts[0].changes == 9 && parts[0].parent == 1);
    CHECK_EQ(parts[0].parameter, DT_CLASS_TURRET + DT_METRIC_AZIMUTH);
    CHECK_NEAR(parts[0].value, 0.75, 0);
    CHECK(parts[1].attached && parts[1].parameter == 896);
    CHECK_TEXT(dt_dis_type_format(type, parts[1].type), "2.2.225.1.1.0.0");
}

TEST(a_timestamp_that_wraps_steps_forward)
{
    CHECK_NEAR(dt_timestamp_seconds(0xFFFFFFFE, 0x00000002), 2 * 3600 / 0x1p31, 1e-12);
    CHECK_NEAR(dt_timestamp_seconds(0x00000002, 0xFFFFFFFE), -2 * 3600 / 0x1p31, 1e-12);
    CHECK_EQ(dt_timestamp(5400 * DT_SECOND), 0x80000000);
}

TEST(a_version_seven_pdu_with_status_0x20_describes_an_explosion)
{
    test_pdu pdu = detonation_pdu(1, somewhere);
    memcpy(pdu.bytes + 80, (uint8_t[]){0x01, 0xC4, 0, 0, 0x41, 0x48, 0, 0}, 8);
    pdu.bytes[10] = 0x20;
    dt_detonation read;
    dt_part parts[DT_ENTITY_MAX_PARTS];
    dt_pdu_get_detonation((dt_pdu){pdu.bytes, pdu.size}, &read, parts);
    CHECK(read.descriptor.kind == DT_DESCRIBES_MUNITION && read.descriptor.warhead == 452);

    pdu.bytes[0] = 7;
    dt_pdu_get_detonation((dt_pdu){pdu.bytes, pdu.size}, &read, parts);
    CHECK(read.descriptor.kind == DT_DESCRIBES_EXPLOSION && read.descriptor.warhead == 0);
    CHECK_EQ(read.descriptor.material, 452);
    CHECK_NEAR(read.descriptor.force_kg, 12.5, 0);

    dt_buffer out = {0};
    dt_pdu_put_detonation(&out, 7, &read);
    out.data[1] = 1;
    CHECK(out.size == pdu.size && memcmp(out.data, pdu.bytes, pdu.size) == 0);
    dt_buffer_free(&out);
}

TEST(a_state_pdu_is_written_as_it_was_read)
{
    test_pdu pdu = state_pdu((test_state){513,
                                          7,
                                          2,
                                          3,
                                          8,
                                          .appearance = 0x400018,
                                          somewhere,
                                          {1, 2, 3},
                                          {4, 5, 6},
                                          {0.1, -0.2, 3},
                                          {7, 8, 9},
                                          "ELEVEN CHAR"});
    add_part(&pdu, 4107, -1.5F);
    dt_entity entity;
    dt_part part;
    dt_pdu_get_state(pdu.bytes, &entity);
    CHECK_TEXT(entity.marking, "ELEVEN CHAR");
    CHECK_VECTOR(entity.motion.acceleration, 4, 5, 6, 0);
    entity.part_count = dt_pdu_get_parts(pdu.bytes + 144, 1, &part);
    entity.parts = &part;

    dt_buffer out = {0};
    dt_pdu_put_state(&out, 7, &entity);
    out.data[1] = 1;
    CHECK(out.size == pdu.size && memcmp(out.data, pdu.bytes, pdu.size) == 0);
    dt_buffer_free(&out);
}

typedef struct datums {
    dt_dis_datum seen[4];
    size_t count;
} datums;

static bool keep_datum(void *context, const dt_dis_datum *datum)
{
    datums *found = context;
    found->seen[found->count++] = *datum;
    return true;
}

TEST(pdu_datums_are_measured_in_bits_and_padded_to_eight_bytes)
{
    test_pdu pdu = blank_pdu(6, 19, 88);
    const uint32_t words[][2] = {{32, 1},  {36, 2},  {40, 11}, {48, 22},
                                 {52, 40}, {64, 33}, {68, 72}};
    for (size_t i = 0; i < DT_COUNT(words); i++)
        dt_store_be32(pdu.bytes + words[i][0], words[i][1]);
    datums found = {0};
    CHECK_OK(dt_dis_datums(pdu.bytes, pdu.size, keep_datum, &found));
    CHECK_EQ(found.count, 3);
    CHECK(found.seen[0].id == 11 && found.seen[0].bits == 32);
    CHECK(found.seen[1].id == 22 && found.seen[1].bits == 40);
    CHECK(found.seen[2].id == 33 && found.seen[2].bits == 72);
    CHECK_EQ(found.seen[2].value - found.seen[1].value, 16);

    found.count = 0;
    CHECK_STATUS(dt_dis_datums(pdu.bytes, 80, keep_datum, &found), DT_DAMAGED);
    CHECK_EQ(found.count, 2);
}

TEST(dis_types_go_by_number_or_by_name)
{
    char text[DT_DIS_TEXT_BYTES];
    dt_dis_type type;
    CHECK_OK(dt_dis_type_parse("2:9:225:2:14", &type, &test_error));
    CHECK_TEXT(dt_dis_type_format(text, type), "2.9.225.2.14.0.0");
    CHECK_TEXT(dt_dis_type_name(text, type), "155mm");
    CHECK_OK(dt_dis_type_parse("MK-82", &type, &test_error));
    CHECK_TEXT(dt_dis_type_format(text, type), "2.9.225.2.73.0.0");
    CHECK_TEXT(dt_dis_type_name(text, (dt_dis_type){2, 9, 225, 2, 14, 2, 7}), "m107");
    CHECK_TEXT(dt_dis_type_name(text, (dt_dis_type){2, 9, 226, 2, 14, 2, 0}), "");

    CHECK_REFUSED(dt_dis_type_parse("helfire", &type, &test_error), DT_INVALID, "\"hellfire\"");
    const char *wrong[] = {"", "2.9.", "2..9", "256.1", "1.1.65536", "1.2.3.4.5.6.7.8", "-1.2"};
    for (size_t i = 0; i < DT_COUNT(wrong); i++)
        CHECK_STATUS(dt_dis_type_parse(wrong[i], &type, &test_error), DT_INVALID);
}

TEST(every_row_of_the_table_of_dis_types_is_found_by_its_name)
{
    dt_lines table;
    CHECK_OK(dt_lines_open_table(&table, "types", &test_error));
    for (char *line; (line = dt_lines_next(&table));) {
        dt_dis_prefix by_name, by_number;
        CHECK_OK(dt_dis_prefix_parse(dt_next_word(&line), &by_name, &test_error));
        CHECK_OK(dt_dis_prefix_parse(dt_next_word(&line), &by_number, &test_error));
        CHECK(memcmp(&by_name, &by_number, sizeof by_name) == 0);
    }
    dt_lines_close(&table);
}

TEST(a_dis_id_has_three_numbers)
{
    dt_dis_id id;
    char text[DT_DIS_TEXT_BYTES];
    CHECK_OK(dt_dis_id_parse("1:3001:65535", &id, &test_error));
    CHECK_TEXT(dt_dis_id_format(text, id), "1:3001:65535");
    CHECK_STATUS(dt_dis_id_parse("1:3001", &id, &test_error), DT_INVALID);
    CHECK_STATUS(dt_dis_id_parse("1:2:65536", &id, &test_error), DT_INVALID);
}
