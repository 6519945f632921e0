/* How dtsinks prints things: one line each, as text or as JSON. */
#ifndef DTSINKS_SHOW_H
#define DTSINKS_SHOW_H

#include "util/json_writer.h"

#include <dt/attach.h>
#include <dt/entity.h>
#include <dt/terrain.h>

typedef struct printer {
    bool json;
    const dt_frame *frame;    /* that things come in */
    const dt_frame *geodetic; /* for latitude, longitude and true heading */
    dt_json_writer line;      /* its text holds a line of either form */
    dt_dis_type named_type;   /* the last whose name was looked up */
    char type_name[DT_DIS_TEXT_BYTES];
} printer;

void show_entity(printer *out, const dt_entity *entity, double seconds);
void show_event(printer *out, const dt_event *event);
void show_attach(printer *out, const dt_attach *attach, double seconds);

/* Each passes over a PDU that is not of its kind, or is malformed. */
void show_object(printer *out, const dt_raw_pdu *pdu, double seconds);
void show_minefield(printer *out, const dt_raw_pdu *pdu, double seconds);

void show_hey_you(printer *out, const dt_hey_you *hey_you, const dtdb *ground, double seconds);

#endif
