#include "util/pcap_frames.h"

enum {
    UDP = 17,
    IPV4_BYTES = 20,
    IPV6_BYTES = 40,
    UDP_BYTES = 8
};

/* Steps over VLAN tags, and says whether IP follows. */
static bool reach_ip(dt_reader *frame, unsigned ether_type)
{
    while (ether_type == 0x8100 || ether_type == 0x88A8) {
        dt_get_u16(frame);
        ether_type = dt_get_u16(frame);
    }
    return ether_type == 0x0800 || ether_type == 0x86DD;
}

static dt_frame_content skip_link_header(unsigned link_type, dt_reader *frame)
{
    unsigned ether_type = 0x0800;
    switch (link_type) {
    case 0:   /* BSD's and Windows's loopback */
    case 108: /* OpenBSD's */
        dt_get(frame, 4);
        break;
    case 1: /* Ethernet */
        dt_get(frame, 12);
        ether_type = dt_get_u16(frame);
        break;
    case 113: /* Linux's "any" */
        dt_get(frame, 14);
        ether_type = dt_get_u16(frame);
        break;
    case 276: /* its second version */
        ether_type = dt_get_u16(frame);
        dt_get(frame, 18);
        break;
    case 12: /* no link header, under five numbers */
    case 14:
    case DT_LINK_RAW_IP:
    case 228:
    case 229:
        break;
    default:
        return DT_HOLDS_UNKNOWN_LINK;
    }
    return reach_ip(frame, ether_type) ? DT_HOLDS_DATAGRAM : DT_HOLDS_OTHER;
}

static dt_frame_content unwrap_udp(dt_reader udp, dt_packet *packet)
{
    packet->from.port = dt_get_u16(&udp);
    packet->to.port = dt_get_u16(&udp);
    size_t size = dt_get_u16(&udp);
    dt_get_u16(&udp);
    if (udp.failed || size < UDP_BYTES || size - UDP_BYTES > udp.left ||
        size - UDP_BYTES > DT_UDP_MAX_BYTES)
        return DT_HOLDS_CUT_DATAGRAM;
    packet->bytes = udp.at;
    packet->size = size - UDP_BYTES;
    return DT_HOLDS_DATAGRAM;
}

static struct dt_fragmented *assembly_for(dt_fragments *fragments, const uint8_t *ip)
{
    uint64_t hosts = dt_load_be64(ip + 12);
    uint16_t id = dt_load_be16(ip + 4);
    struct dt_fragmented *all = fragments->assemblies;
    for (size_t i = 0; i < DT_COUNT(fragments->assemblies); i++)
        if (all[i].in_use && all[i].hosts == hosts && all[i].id == id)
            return &all[i];
    struct dt_fragmented *fresh = &all[fragments->next++ % DT_COUNT(fragments->assemblies)];
    fresh->hosts = hosts;
    fresh->id = id;
    fresh->in_use = true;
    fresh->size = 0;
    memset(fresh->filled, 0, sizeof fresh->filled);
    return fresh;
}

static dt_frame_content add_fragment(dt_fragments *fragments, const uint8_t *ip, dt_reader piece,
                                     dt_packet *packet)
{
    size_t block = dt_load_be16(ip + 6) & 0x1FFF, end = 8 * block + piece.left;
    struct dt_fragmented *assembly = assembly_for(fragments, ip);
    if (end > sizeof assembly->bytes)
        return DT_HOLDS_OTHER;
    memcpy(assembly->bytes + 8 * block, piece.at, piece.left);
    memset(assembly->filled + block, 1, (piece.left + 7) / 8);
    if (!(ip[6] & 0x20))
        assembly->size = end;
    if (assembly->size == 0 || memchr(assembly->filled, 0, (assembly->size + 7) / 8))
        return DT_HOLDS_OTHER;
    assembly->in_use = false;
    return unwrap_udp(dt_reader_over(assembly->bytes, assembly->size), packet);
}

static dt_frame_content unwrap_ipv4(dt_reader frame, dt_fragments *fragments, dt_packet *packet)
{
    const uint8_t *ip = frame.at;
    size_t header = (size_t)(ip[0] & 15) * 4, total = dt_load_be16(ip + 2);
    if (ip[9] != UDP || header < IPV4_BYTES || total < header)
        return DT_HOLDS_OTHER;
    if (total > frame.left)
        return DT_HOLDS_CUT_DATAGRAM;
    packet->from.host = dt_load_be32(ip + 12);
    packet->to.host = dt_load_be32(ip + 16);
    dt_reader payload = dt_reader_over(ip + header, total - header);
    bool is_fragment = dt_load_be16(ip + 6) & 0x3FFF;
    return is_fragment ? add_fragment(fragments, ip, payload, packet) : unwrap_udp(payload, packet);
}

dt_frame_content dt_pcap_unwrap(unsigned link_type, dt_reader frame, dt_fragments *fragments,
                                dt_packet *packet)
{
    dt_frame_content content = skip_link_header(link_type, &frame);
    if (content != DT_HOLDS_DATAGRAM)
        return content;
    if (frame.left >= IPV4_BYTES && frame.at[0] >> 4 == 4)
        return unwrap_ipv4(frame, fragments, packet);
    const uint8_t *ip = dt_get(&frame, IPV6_BYTES);
    if (!ip || ip[0] >> 4 != 6 || ip[6] != UDP)
        return DT_HOLDS_OTHER;
    packet->from.host = packet->to.host = 0;
    return unwrap_udp(frame, packet);
}
