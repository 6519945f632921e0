/* Writing JSON. Any bytes may be given as text: the result is always valid. */
#ifndef DT_UTIL_JSON_WRITER_H
#define DT_UTIL_JSON_WRITER_H

#include "util/bytes.h"

#include <stdio.h>

/* Start from all zero. `text` is kept terminated; free it with dt_buffer_free. */
typedef struct dt_json_writer {
    dt_buffer text;
    bool needs_comma;
} dt_json_writer;

/* `name` is the member's name within an object, and NULL elsewhere. */
void dt_json_begin_object(dt_json_writer *json, const char *name);
void dt_json_end_object(dt_json_writer *json);
void dt_json_begin_array(dt_json_writer *json, const char *name);
void dt_json_end_array(dt_json_writer *json);

/* A NULL text, and a number that is not finite, are written as null. */
void dt_json_put_text(dt_json_writer *json, const char *name, const char *text);
void dt_json_put_real(dt_json_writer *json, const char *name, double value);
void dt_json_put_count(dt_json_writer *json, const char *name, uint64_t count);
void dt_json_put_bool(dt_json_writer *json, const char *name, bool value);

/* A key or a writer, as 16 hexadecimal digits in text: a reader's numbers may not hold 64 bits. */
void dt_json_put_key(dt_json_writer *json, const char *name, uint64_t key);
/* A value that is JSON already. */
void dt_json_put_raw(dt_json_writer *json, const char *name, const char *value);

/* Writes the text as one line, and frees it. */
dt_status dt_json_write_line(dt_json_writer *json, FILE *stream, dt_error *error);

#endif
