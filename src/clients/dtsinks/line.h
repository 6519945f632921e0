/* Each thing is described once, as named fields. JSON has them all, to the last digit; text has
 * those that a person wants at a glance, rounded. */
#ifndef DTSINKS_LINE_H
#define DTSINKS_LINE_H

#include "show.h"

/* For a field's `decimals`: leave it out of text. */
#define JSON_ONLY (-1)

void begin_line(printer *out, const char *kind, double seconds);
void end_line(printer *out);

void put_text(printer *out, const char *name, const char *text, bool in_text);
void put_number(printer *out, const char *name, double value, int decimals);
void put_flag(printer *out, const char *name, bool value);
void put_triple(printer *out, const char *name, dt_vector v); /* in JSON alone */
void put_id(printer *out, const char *name, dt_dis_id id);
void put_type(printer *out, dt_dis_type type);
void put_heading(printer *out, double degrees, int decimals);

/* Returns the motion in the geodetic frame. */
dt_motion put_place(printer *out, const dt_motion *motion, bool astray);

#endif
