/* Finding the UDP datagram in a captured frame. For pcap.c. */
#ifndef DT_UTIL_PCAP_FRAMES_H
#define DT_UTIL_PCAP_FRAMES_H

#include "util/pcap.h"

#define DT_LINK_RAW_IP 101

/* Datagrams whose fragments are being put together. It starts as all zero. */
typedef struct dt_fragments {
    struct dt_fragmented {
        uint64_t hosts;
        uint16_t id;
        bool in_use;
        size_t size;          /* 0 until the last fragment has come */
        uint8_t filled[8192]; /* for each eight bytes */
        uint8_t bytes[65536];
    } assemblies[8];
    size_t next; /* to be reused */
} dt_fragments;

typedef enum dt_frame_content {
    DT_HOLDS_DATAGRAM,
    DT_HOLDS_CUT_DATAGRAM,
    DT_HOLDS_OTHER,
    DT_HOLDS_UNKNOWN_LINK
} dt_frame_content;

/* Fills in all of `packet` but its time. */
dt_frame_content dt_pcap_unwrap(unsigned link_type, dt_reader frame, dt_fragments *fragments,
                                dt_packet *packet);

#endif
