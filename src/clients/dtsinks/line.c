#include "line.h"

#include "util/text.h"

#include <math.h>

void put_text(printer *out, const char *name, const char *text, bool in_text)
{
    char printable[256];
    if (out->json) {
        dt_json_put_text(&out->line, name, text);
    } else if (in_text) {
        dt_text_printable(printable, sizeof printable, text);
        bool quoted = !*text || strchr(text, ' ');
        dt_put_format(&out->line.text, quoted ? " %s=\"%s\"" : " %s=%s", name, printable);
    }
}

void put_number(printer *out, const char *name, double value, int decimals)
{
    if (out->json)
        dt_json_put_real(&out->line, name, value);
    else if (decimals != JSON_ONLY)
        dt_put_format(&out->line.text, " %s=%.*f", name, decimals,
                      fabs(value) < 0.5 * pow(10, -decimals) ? 0 : value);
}

void put_flag(printer *out, const char *name, bool value)
{
    if (out->json)
        dt_json_put_bool(&out->line, name, value);
    else if (value)
        dt_put_format(&out->line.text, " %s", name);
}

void put_triple(printer *out, const char *name, dt_vector v)
{
    if (!out->json)
        return;
    dt_json_begin_array(&out->line, name);
    dt_json_put_real(&out->line, NULL, v.x);
    dt_json_put_real(&out->line, NULL, v.y);
    dt_json_put_real(&out->line, NULL, v.z);
    dt_json_end_array(&out->line);
}

void put_id(printer *out, const char *name, dt_dis_id id)
{
    char text[DT_DIS_TEXT_BYTES];
    put_text(out, name, dt_dis_id_format(text, id), dt_dis_id_key(id) != 0);
}

void put_type(printer *out, dt_dis_type type)
{
    char text[DT_DIS_TEXT_BYTES];
    if (memcmp(&type, &out->named_type, sizeof type) != 0)
        dt_dis_type_name(out->type_name, type);
    out->named_type = type;
    put_text(out, "type", dt_dis_type_format(text, type), true);
    put_text(out, "name", out->type_name, out->type_name[0] != '\0');
}

void begin_line(printer *out, const char *kind, double seconds)
{
    dt_buffer_clear(&out->line.text);
    out->line.needs_comma = false;
    if (!out->json) {
        dt_put_format(&out->line.text, "%9.3f %-10s", seconds, kind);
        return;
    }
    dt_json_begin_object(&out->line, NULL);
    put_text(out, "kind", kind, true);
    put_number(out, "time", seconds, 3);
}

void end_line(printer *out)
{
    if (out->json)
        dt_json_end_object(&out->line);
    if (!out->line.text.failed)
        puts((const char *)out->line.text.data);
}

dt_motion put_place(printer *out, const dt_motion *motion, bool astray)
{
    dt_motion geocentric = dt_frame_motion_to_dis(out->frame, motion);
    dt_motion geodetic = dt_frame_motion_from_dis(out->geodetic, &geocentric);
    int decimals = dt_frame_describe(out->frame)->kind == DT_FRAME_GEODETIC ? JSON_ONLY : 2;
    put_number(out, "x", motion->position.x, decimals);
    put_number(out, "y", motion->position.y, decimals);
    put_number(out, "z", motion->position.z, 2);
    put_number(out, "lat", geodetic.position.y, 6);
    put_number(out, "lon", geodetic.position.x, 6);
    put_flag(out, "astray", astray);
    put_triple(out, "velocity", motion->velocity);
    return geodetic;
}

/* Rounding must not turn due north into 359.99999. */
void put_heading(printer *out, double degrees, int decimals)
{
    put_number(out, "heading", fmax(0, fmod(degrees + 360.0001, 360) - 0.0001), decimals);
}
