/* The UDP datagrams in a capture file. It reads pcap and pcapng, and writes pcap. */
#ifndef DT_UTIL_PCAP_H
#define DT_UTIL_PCAP_H

#include "util/bytes.h"
#include "util/os_udp.h"

typedef struct dt_packet {
    int64_t time_ns;     /* since 1970 */
    dt_address from, to; /* over IPv6 the hosts are 0 */
    const uint8_t *bytes;
    size_t size;
} dt_packet;

typedef struct dt_pcap_counts {
    uint64_t frames;
    uint64_t cut;          /* UDP, but not captured whole */
    uint64_t unknown_link; /* of a link type that is not read */
} dt_pcap_counts;

/* Calls `visit` with each whole datagram, in the file's order, until it returns anything but DT_OK;
 * that is then the result. Fragments of IPv4 are put together. */
dt_status dt_pcap_read(const char *path, dt_status (*visit)(void *context, const dt_packet *packet),
                       void *context, dt_pcap_counts *counts, dt_error *error);

void dt_pcap_put_header(dt_buffer *out);
void dt_pcap_put_packet(dt_buffer *out, const dt_packet *packet);

#endif
