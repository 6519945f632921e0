/* UDP over IPv4. Nothing here blocks, except dt_udp_send_by. */
#ifndef DT_UTIL_OS_UDP_H
#define DT_UTIL_OS_UDP_H

#include "util/os_address.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DT_UDP_MAX_BYTES 65507

/* The address of this machine from which a datagram to `host` would leave. It sends nothing. */
dt_status dt_host_route(uint32_t host, uint32_t *from, dt_error *error);

typedef struct dt_udp_options {
    dt_address local;     /* to bind; port 0 takes a free one. A multicast group is also joined */
    bool shared;          /* other sockets may bind it too, before or after */
    bool broadcast;       /* it may send to a broadcast address */
    uint32_t interface;   /* the address of the card for multicast, both ways; 0 lets routes say */
    int multicast_hops;   /* to send to a group: 1 is the local network. 0: it sends to none */
    size_t receive_bytes; /* of buffer to ask the kernel for; 0 for its default */
} dt_udp_options;

typedef struct dt_udp {
    int fd;               /* for poll; -1 when closed */
    dt_address local;     /* as bound */
    size_t receive_bytes; /* as granted, which may be much less than was asked for */
} dt_udp;

/* Returns DT_CONFLICT if the port is taken, and DT_INVALID if the address is not this machine's. */
dt_status dt_udp_open(dt_udp *udp, const dt_udp_options *options, dt_error *error);
void dt_udp_close(dt_udp *udp);

/* Returns DT_FULL if the kernel has no room just now. */
dt_status dt_udp_send(const dt_udp *udp, dt_address to, const void *bytes, size_t size,
                      dt_error *error);

/* The same, but it waits for room until the deadline. */
dt_status dt_udp_send_by(const dt_udp *udp, dt_address to, const void *bytes, size_t size,
                         int64_t deadline_ns, dt_error *error);

typedef struct dt_datagram {
    const uint8_t *bytes;
    size_t size;
    dt_address from;
    bool cut; /* it was longer than the inbox allows, and the rest is lost */
} dt_datagram;

/* Room for a batch of datagrams. One inbox can serve several sockets in turn. */
typedef struct dt_udp_inbox dt_udp_inbox;

/* Returns NULL when out of memory. Only the pages that datagrams reach take memory. */
dt_udp_inbox *dt_udp_inbox_create(size_t datagrams, size_t bytes_each);
void dt_udp_inbox_free(dt_udp_inbox *inbox);

/* Takes what is waiting, up to a batch, and returns how many. They last until the inbox is next
 * used. */
size_t dt_udp_receive(const dt_udp *udp, dt_udp_inbox *inbox, const dt_datagram **datagrams);

/* How many datagrams the kernel has dropped for want of buffer; 0 where it does not tell. */
uint64_t dt_udp_overflows(const dt_udp *udp);

#endif
