/* IPv4 addresses: as text, by name, and among this machine's networks. Looking a name up may block.
 */
#ifndef DT_UTIL_OS_ADDRESS_H
#define DT_UTIL_OS_ADDRESS_H

#include "util/error.h"

#include <stdbool.h>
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

/* The same as a dt_field's `parse`. Stores a dt_address. */
dt_status dt_field_parse_address(void *address, char *text, dt_error *error);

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

#endif
