/* Dead reckoning: DIS's nine algorithms. */
#ifndef DT_DIS_RECKON_H
#define DT_DIS_RECKON_H

#include "util/rotation.h"

/* A body at one moment, in geocentric axes whatever its algorithm. */
typedef struct dt_body {
    dt_vector position, velocity, acceleration;
    dt_rotation attitude;
    dt_vector spin; /* about its own axes, in radians a second */
} dt_body;

dt_body dt_body_of(const dt_motion *m);
dt_motion dt_body_motion(const dt_body *body);

/* An Entity State PDU under algorithms 6 to 9 holds the velocity in body axes, and as acceleration
 * the rate at which those three numbers change. These convert from and to what the PDU holds. */
dt_body dt_body_from_pdu(const dt_motion *sent, unsigned algorithm);
dt_motion dt_body_to_pdu(const dt_motion *geocentric, unsigned algorithm);

/* The body `t` seconds later. Under an algorithm that is not known it stays where it is. */
void dt_reckon(const dt_body *body, unsigned algorithm, double t, dt_body *restrict later);

#endif
