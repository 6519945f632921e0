/* The sockets on which DIS is heard and sent. */
#ifndef DT_ENTITY_NETWORK_H
#define DT_ENTITY_NETWORK_H

#include "util/os_udp.h"

#define DT_MAX_LISTENS 8

typedef struct dt_dis_addresses {
    uint32_t address, interface; /* the interface is 0 to let the routes choose */
    int port, multicast_hops, receive_bytes;
    uint32_t listens[DT_MAX_LISTENS];
    size_t listen_count;
} dt_dis_addresses;

/* All zero is closed. */
typedef struct dt_dis_network {
    dt_address to;
    const char *delivery; /* "broadcast", "multicast" or "unicast" */
    dt_udp out; /* on a port of its own, by which our own broadcasts are known when they return */
    bool open;
    dt_udp ears[DT_MAX_LISTENS + 2];
    size_t ear_count;
} dt_dis_network;

/* Close it even if this fails. */
dt_status dt_dis_network_open(dt_dis_network *network, const dt_dis_addresses *addresses,
                              dt_error *error);
void dt_dis_network_close(dt_dis_network *network);

#endif
