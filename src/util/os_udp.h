/* UDP over IPv4. Nothing here blocks, except the look-up of a host name. */
#ifndef DT_UTIL_OS_UDP_H
#define DT_UTIL_OS_UDP_H

#include "util/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both in the machine's own byte order: 127.0.0.1 is 0x7f000001. */
typedef struct dt_address {
    uint32_t host;
    uint16_t port;
} dt_address;

#define DT_HOST_ANY UINT32_C(0)
#define DT_HOST_LOOPBACK UINT32_C(0x7F000001)
#define DT_HOST_LOOPBACK_BROADCAST UINT32_C(0x7FFFFFFF)
#define DT_HOST_BROADCAST UINT32_C(0xFFFFFFFF)

#define DT_HOST_BYTES 16
#define DT_ADDRESS_BYTES 22
#define DT_UDP_MAX_BYTES 65507

static inline bool dt_address_equal(dt_address a, dt_address b)
{
    return a.host == b.host && a.port == b.port;
}

static inline bool dt_host_is_loopback(uint32_t host)
{
    return host >> 24 == 127;
}

static inline bool dt_host_is_multicast(uint32_t host)
{
    return host >> 28 == 14;
}

/* Four numbers parted by dots, and nothing else. */
bool dt_host_parse(const char *text, uint32_t *host);

/* The same, or a host's name. Returns DT_NOT_FOUND for a name that does not resolve. */
dt_status dt_host_resolve(const char *text, uint32_t *host, dt_error *error);

/* The same as a dt_field's `parse`. Stores a uint32_t. */
dt_status dt_field_parse_host(void *host, char *text, dt_error *error);

/* "HOST:PORT", "HOST" or "PORT". The part that is not given is left as it was. */
dt_status dt_address_resolve(const char *text, dt_address *address, dt_error *error);

/* Each returns `text`. */
char *dt_host_format(char text[DT_HOST_BYTES], uint32_t host);
char *dt_address_format(char text[DT_ADDRESS_BYTES], dt_address address);

/* One of this machine's networks, and the machine's own address on it. */
typedef struct dt_network {
    uint32_t host, netmask;
} dt_network;

/* Whether `host` is the broadcast address of a local network, loopback's included. For
 * 255.255.255.255 the network is all zero. `network` may be NULL. */
bool dt_host_is_broadcast(uint32_t host, dt_network *network);

/* The broadcast address of the network on which this machine is `own`; or 255.255.255.255. */
uint32_t dt_host_broadcast_of(uint32_t own);

/* The address of this machine from which a datagram to `host` would leave. It sends nothing. */
dt_status dt_host_route(uint32_t host, uint32_t *from, dt_error *error);

typedef struct dt_udp_options {
    dt_address local;     /* to bind; port 0 takes a free one. A multicast group is also joined */
    bool shared;          /* other sockets may bind it too, before or after */
    bool broadcast;       /* it may send to a broadcast address */
    uint32_t interface;   /* the address of the card for multicast, both ways; 0 lets routes say */
    int multicast_hops;   /* 0 means 1: the local network */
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
