/* Writing the protocol's text messages. */
#ifndef DTVIS_SAY_H
#define DTVIS_SAY_H

#include "util/json_writer.h"

dt_json_writer say_begin(const char *what);

/* Ends the message, adds it to `out` and frees it. */
void say_end(dt_json_writer *json, dt_buffer *out);

/* Each rounds to thousandths, which is as much as a picture shows. */
void say_number(dt_json_writer *json, const char *name, double value);
void say_numbers(dt_json_writer *json, const char *name, const double *values, size_t count);

/* As the members x, y and z. */
void say_place(dt_json_writer *json, double x, double y, double z);

#endif
