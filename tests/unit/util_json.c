#include "support/check.h"

#include "util/hash.h"
#include "util/json_reader.h"
#include "util/json_writer.h"

#include <stdlib.h>

static dt_status parse(dt_json_document *document, const char *text)
{
    return dt_json_parse(document, text, strlen(text), "a.json", &test_error);
}

static const char sample[] = "\xEF\xBB\xBF{\"a\": [1, -2.5e2, [], {\"b\": null}, true],\r\n"
                             " \"t\": \"\\\"\\n\\u00e9\\uD83D\\ude00\xC3\xA9\",\n"
                             " \"\": false}\n";

TEST(json_values_come_with_their_names_and_lines)
{
    dt_json_document document;
    CHECK_OK(parse(&document, sample));
    const dt_json *array = dt_json_member(document.root, "a");
    const dt_json_kind kinds[] = {DT_JSON_NUMBER, DT_JSON_NUMBER, DT_JSON_ARRAY, DT_JSON_OBJECT,
                                  DT_JSON_BOOL};
    size_t count = 0;
    DT_JSON_EACH (item, array)
        CHECK(count < 5 && item->kind == kinds[count++]);
    CHECK_EQ(count, 5);
    CHECK_EQ(array->count, 5);
    CHECK_NEAR(dt_json_number(dt_json_first(array)->next, 0), -250, 0);
    CHECK_TEXT(dt_json_text(dt_json_member(document.root, "t"), ""),
               "\"\n\xC3\xA9\xF0\x9F\x98\x80\xC3\xA9");
    CHECK_EQ(dt_json_member(document.root, "")->line, 3);
    CHECK_NEAR(dt_json_number(dt_json_member(document.root, ""), 7), 0, 0);
    CHECK_NEAR(dt_json_number(dt_json_member(dt_json_member(array, "b"), "c"), 7), 7, 0);
    dt_json_free(&document);
}

TEST(what_is_not_json_is_refused_with_its_line)
{
    static const char *const wrong[] = {
        "\n",          "\n[1,]",      "{\"a\":1,\n}",  "\n01",     "\n1.",     "\n.5",
        "\n+1",        "\n1e",        "\n1e999",       "\nNaN",    "\n'a'",    "\n\"a\tb\"",
        "\n\"\\x41\"", "\n\"\\u12\"", "\n\"\\uD800\"", "[1\n2]",   "{}\n{}",   "\n\"\\u0000\"",
        "\n\"\xE9\"",  "\n{a:1}",     "{\"a\"\n1}",    "\n// x\n", "[\n[1,2]", "\n\"abc"};
    for (size_t i = 0; i < DT_COUNT(wrong); i++) {
        test_context("%s", wrong[i]);
        dt_json_document document;
        CHECK_REFUSED(parse(&document, wrong[i]), DT_DAMAGED, "a.json:2: ");
    }
}

TEST(json_may_nest_to_its_limit_and_no_deeper)
{
    for (size_t depth = 64; depth <= 65; depth++) {
        char text[200] = "";
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        dt_json_document document;
        CHECK_STATUS(parse(&document, text), depth == 64 ? DT_OK : DT_FULL);
        dt_json_free(&document);
    }
}

TEST(json_that_is_cut_or_mutated_is_never_read_past_its_end)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + dt_random_below(&random, sizeof sample - 3);
        char *text = malloc(size);
        CHECK(text);
        memcpy(text, sample, size);
        if (round % 2)
            text[dt_random_below(&random, (uint32_t)size)] = (char)dt_random(&random);
        dt_json_document document;
        dt_status status = dt_json_parse(&document, text, size, "a.json", &test_error);
        CHECK(status == DT_DAMAGED || (status == DT_OK && round % 2));
        dt_json_free(&document);
        free(text);
    }
}

TEST(any_bytes_written_as_json_text_can_be_read)
{
    uint64_t random = test_seed();
    for (int round = 0; round < 2000; round++) {
        char bytes[9] = "";
        for (size_t i = 0; i < 8; i++)
            bytes[i] = (char)(1 + dt_random_below(&random, round % 2 ? 255 : 127));
        dt_json_writer json = {0};
        dt_json_put_text(&json, NULL, bytes);
        dt_json_document document;
        CHECK_OK(parse(&document, (const char *)json.text.data));
        if (round % 2 == 0)
            CHECK_TEXT(document.root->text, bytes);
        dt_json_free(&document);
        dt_buffer_free(&json.text);
    }
}
