/* Numbers, names and JSON as text. */
#include "support/check.h"

#include "util/hash.h"
#include "util/json_writer.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

TEST(numbers_read_as_strtod_reads_them)
{
    uint64_t random = test_seed();
    for (int i = 0; i < 100000; i++) {
        char text[400];
        double value =
            i % 2 ? dt_bits_double(dt_random(&random)) : dt_random_between(&random, -9000, 9000);
        int digits = (int)dt_random_below(&random, 22);
        snprintf(text, sizeof text, i % 3 ? "%.*e" : "%.*f", digits, value);
        double expected = strtod(text, NULL), got = 0;
        test_context("%s", text);
        CHECK_EQ(dt_parse_real(text, &got), isfinite(expected) != 0);
        CHECK(!isfinite(expected) || got == expected);
    }
}

TEST(what_is_not_a_number_is_refused)
{
    static const char *const wrong[] = {"", "-", ".", "1e", "1.2.3", "nan", "1e999", "1,5", "4 m"};
    double values[2];
    for (size_t i = 0; i < DT_COUNT(wrong); i++)
        CHECK(!dt_parse_real(wrong[i], values));
    CHECK(!dt_parse_reals("1-2", values, 2));
    CHECK(dt_parse_reals("1 , -2", values, 2) && values[1] == -2);
    int64_t whole;
    CHECK(!dt_parse_integer("1.5", &whole) && !dt_parse_integer("0x", &whole));
    CHECK(dt_parse_integer("0x1F", &whole) && whole == 31);
}

TEST(numbers_print_with_the_digits_that_they_need)
{
    char text[DT_NUMBER_BYTES];
    CHECK_TEXT(dt_format_real(text, 0.1), "0.1");
    CHECK_TEXT(dt_format_real(text, 0.1 + 0.2), "0.30000000000000004");
    CHECK_TEXT(dt_format_float(text, 305.73F), "305.73");
    CHECK_TEXT(dt_format_float(text, 16777215.0F), "16777215");
}

TEST(outside_text_stays_text_in_logs_and_json)
{
    const char *hostile = "a\"\\\n\033[2J\xFF\xC3\xA9";
    char printable[64];
    dt_text_printable(printable, sizeof printable, hostile);
    CHECK_TEXT(printable, "a\"\\\\x0a\\x1b[2J\\xff\xC3\xA9");

    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "name", hostile);
    dt_json_begin_array(&json, "list");
    dt_json_put_real(&json, NULL, NAN);
    dt_json_put_count(&json, NULL, 2);
    dt_json_end_array(&json);
    dt_json_end_object(&json);
    CHECK_TEXT((char *)json.text.data,
               "{\"name\":\"a\\\"\\\\\\u000a\\u001b[2J\\u00ff\xC3\xA9\",\"list\":[null,2]}");
    dt_buffer_free(&json.text);
}

TEST(text_is_cut_between_characters)
{
    char text[4];
    CHECK(!dt_text_copy(text, sizeof text, "ab\xC3\xA9"));
    CHECK_TEXT(text, "ab");
}
