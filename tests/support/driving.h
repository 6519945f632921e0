/* Vehicles of another simulator, on a flat site that was given no origin. */
#ifndef TESTS_DRIVING_H
#define TESTS_DRIVING_H

#include "support/site.h"

/* An Entity State PDU of a vehicle that faces east. What is left 0 gives M1A1 7:8:1, under
 * dead reckoning by its velocity. */
typedef struct driven {
    double x, y, east_mps;
    uint16_t application, number;
    dt_dis_type type;
    uint8_t algorithm;
    bool gone;
    uint32_t capabilities;
    dt_part part; /* articulated; a parameter of 0 is none */
} driven;

void drive_report(int port, driven vehicle);

/* Drives east in real time, with a PDU every `pause_s`, and stops at `to_x`. `meanwhile`, which may
 * be NULL, is called with each x that is reported. */
void drive_east(int port, driven vehicle, double to_x, double pause_s, void (*meanwhile)(double x));

/* Sites a, b and c, each linked to the other two, made and brought up with these options. They
 * share one exercise, whose port is returned. */
int drive_three_sites(const char *init_options, const char *up_options);

/* The one of those that holds the role; or NULL. */
const char *drive_holder(const char *role);

/* Whether the three have one digest. */
bool drive_sites_agree(void);

#endif
