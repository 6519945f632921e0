#include "say.h"

#include "websocket.h"

#include <math.h>

dt_json_writer say_begin(const char *what)
{
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "say", what);
    return json;
}

void say_end(dt_json_writer *json, dt_buffer *out)
{
    dt_json_end_object(json);
    websocket_put(out, WEBSOCKET_TEXT, &json->text);
    dt_buffer_free(&json->text);
}

void say_number(dt_json_writer *json, const char *name, double value)
{
    dt_json_put_real(json, name, round(value * 1000) / 1000 + 0.0); /* the sum turns -0 into 0 */
}

void say_numbers(dt_json_writer *json, const char *name, const double *values, size_t count)
{
    dt_json_begin_array(json, name);
    for (size_t i = 0; i < count; i++)
        say_number(json, NULL, values[i]);
    dt_json_end_array(json);
}

void say_place(dt_json_writer *json, double x, double y, double z)
{
    say_number(json, "x", x);
    say_number(json, "y", y);
    say_number(json, "z", z);
}
