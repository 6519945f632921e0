#include "util/json_writer.h"

#include "util/text.h"

#include <inttypes.h>
#include <math.h>

/* A byte that is not UTF-8 is taken for Latin-1. */
static void put_quoted(dt_buffer *out, const char *text)
{
    dt_put_u8(out, '"');
    while (*text) {
        unsigned char byte = (unsigned char)*text;
        size_t length = dt_utf8_length(text);
        if (byte == '"' || byte == '\\')
            dt_put_format(out, "\\%c", byte);
        else if (length == 0 || byte < 0x20 || byte == 0x7F)
            dt_put_format(out, "\\u%04x", byte);
        else
            dt_put(out, text, length);
        text += length ? length : 1;
    }
    dt_put_format(out, "\"");
}

void dt_json_put_raw(dt_json_writer *json, const char *name, const char *value)
{
    if (json->needs_comma)
        dt_put_u8(&json->text, ',');
    if (name) {
        put_quoted(&json->text, name);
        dt_put_u8(&json->text, ':');
    }
    dt_put_format(&json->text, "%s", value);
    json->needs_comma = true;
}

void dt_json_begin_object(dt_json_writer *json, const char *name)
{
    dt_json_put_raw(json, name, "{");
    json->needs_comma = false;
}

void dt_json_end_object(dt_json_writer *json)
{
    dt_put_format(&json->text, "}");
    json->needs_comma = true;
}

void dt_json_begin_array(dt_json_writer *json, const char *name)
{
    dt_json_put_raw(json, name, "[");
    json->needs_comma = false;
}

void dt_json_end_array(dt_json_writer *json)
{
    dt_put_format(&json->text, "]");
    json->needs_comma = true;
}

void dt_json_put_text(dt_json_writer *json, const char *name, const char *text)
{
    dt_json_put_raw(json, name, text ? "" : "null");
    if (text)
        put_quoted(&json->text, text);
}

void dt_json_put_real(dt_json_writer *json, const char *name, double value)
{
    char number[DT_NUMBER_BYTES];
    dt_json_put_raw(json, name, isfinite(value) ? dt_format_real(number, value) : "null");
}

void dt_json_put_count(dt_json_writer *json, const char *name, uint64_t count)
{
    dt_json_put_raw(json, name, "");
    dt_put_format(&json->text, "%" PRIu64, count);
}

void dt_json_put_bool(dt_json_writer *json, const char *name, bool value)
{
    dt_json_put_raw(json, name, value ? "true" : "false");
}

void dt_json_put_key(dt_json_writer *json, const char *name, uint64_t key)
{
    dt_json_put_raw(json, name, "");
    dt_put_format(&json->text, "\"%016" PRIx64 "\"", key);
}

dt_status dt_json_write_line(dt_json_writer *json, FILE *stream, dt_error *error)
{
    bool failed = json->text.failed;
    if (!failed)
        fprintf(stream, "%s\n", (const char *)json->text.data);
    dt_buffer_free(&json->text);
    return failed ? dt_fail_memory(error) : DT_OK;
}
