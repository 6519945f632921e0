/* The exercise's network. Each site hears a PDU or loses it by itself, so no two hear the same. */
#ifndef SOAK_ETHER_H
#define SOAK_ETHER_H

#include "soak/range.h"
#include "support/pdus.h"

void ether_open(const int dis_ports[SITES]);

void ether_send(const test_pdu *pdu);

/* Passes what each site has said to the other two. */
void ether_relay(void);

/* From now on nothing is lost. */
void ether_clear_up(void);

/* Near latitude 0, longitude 0 the geocentric axes are up, east and north. */
static inline dt_vector ether_place(dt_point at)
{
    return (dt_vector){EQUATOR_M, at.x, at.y};
}

#endif
