#include "util/pcap_frames.h"

#include "util/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC_MICROSECONDS UINT32_C(0xA1B2C3D4)
#define MAGIC_NANOSECONDS UINT32_C(0xA1B23C4D)
#define MAGIC_BYTE_ORDER UINT32_C(0x1A2B3C4D)
#define MAX_BLOCK_BYTES ((size_t)16 << 20)

enum block_type {
    INTERFACE_BLOCK = 1,
    SIMPLE_PACKET_BLOCK = 3,
    PACKET_BLOCK = 6,
    SECTION_BLOCK = 0x0A0D0D0A
};

typedef struct capture {
    FILE *file;
    dt_status (*visit)(void *context, const dt_packet *packet);
    void *context;
    dt_pcap_counts *counts;
    dt_error *error;
    const char *path;

    bool little_endian;
    struct interface {
        unsigned link_type;
        double tick_ns;
    } interfaces[256];
    size_t interface_count;
    int64_t time_ns;
    dt_buffer block;
    dt_fragments fragments;
} capture;

static uint32_t load32(const capture *in, const uint8_t *at)
{
    return in->little_endian ? __builtin_bswap32(dt_load_be32(at)) : dt_load_be32(at);
}

static unsigned load16(const capture *in, const uint8_t *at)
{
    return in->little_endian ? (unsigned)(at[1] << 8 | at[0]) : dt_load_be16(at);
}

static dt_status damaged(const capture *in, const char *how)
{
    uint64_t whole = in->counts->frames;
    if (whole == 0)
        return dt_fail(in->error, DT_DAMAGED, "%s is %s before its first packet", in->path, how);
    return dt_fail(in->error, DT_DAMAGED,
                   "%s is %s after packet %" PRIu64 "; `editcap -r IN OUT 1-%" PRIu64
                   "` keeps the good part",
                   in->path, how, whole, whole);
}

static dt_status take(capture *in, void *bytes, size_t size)
{
    if (size == 0 || fread(bytes, size, 1, in->file) == 1)
        return DT_OK;
    return ferror(in->file) ? dt_fail_errno(in->error, "cannot read %s", in->path)
                            : damaged(in, "cut short");
}

static dt_status take_block(capture *in, size_t size)
{
    if (size > MAX_BLOCK_BYTES)
        return damaged(in, "damaged");
    dt_buffer_clear(&in->block);
    if (!dt_buffer_extend(&in->block, size + 1))
        return dt_fail_memory(in->error);
    return take(in, in->block.data, size);
}

static bool at_end(capture *in)
{
    int next = getc(in->file);
    return next == EOF ? !ferror(in->file) : ungetc(next, in->file) == EOF;
}

static dt_status take_frame(capture *in, unsigned link_type, const uint8_t *bytes, size_t size)
{
    dt_packet packet = {.time_ns = in->time_ns};
    dt_frame_content content =
        dt_pcap_unwrap(link_type, dt_reader_over(bytes, size), &in->fragments, &packet);
    in->counts->frames++;
    in->counts->cut += content == DT_HOLDS_CUT_DATAGRAM;
    in->counts->unknown_link += content == DT_HOLDS_UNKNOWN_LINK;
    return content == DT_HOLDS_DATAGRAM ? in->visit(in->context, &packet) : DT_OK;
}

static dt_status read_pcap(capture *in, int64_t tick_ns)
{
    uint8_t header[20], record[16];
    DT_TRY(take(in, header, sizeof header));
    unsigned link_type = load32(in, header + 16) & 0xFFFF;
    while (!at_end(in)) {
        DT_TRY(take(in, record, sizeof record));
        size_t size = load32(in, record + 8);
        DT_TRY(take_block(in, size));
        in->time_ns = load32(in, record) * DT_SECOND + load32(in, record + 4) * tick_ns;
        DT_TRY(take_frame(in, link_type, in->block.data, size));
    }
    return DT_OK;
}

static dt_status take_interface(capture *in, const uint8_t *body, size_t size)
{
    enum {
        RESOLUTION_OPTION = 9
    };
    if (size < 8 || in->interface_count == DT_COUNT(in->interfaces))
        return damaged(in, "damaged");
    struct interface *interface = &in->interfaces[in->interface_count++];
    *interface = (struct interface){load16(in, body), 1e3};
    for (size_t at = 8; at + 4 < size; at += 4 + (load16(in, body + at + 2) + 3) / 4 * 4)
        if (load16(in, body + at) == RESOLUTION_OPTION)
            interface->tick_ns = 1e9 / pow(body[at + 4] & 0x80 ? 2 : 10, body[at + 4] & 0x7F);
    return DT_OK;
}

static dt_status take_packet(capture *in, const uint8_t *body, size_t size)
{
    if (size < 20 || load32(in, body) >= in->interface_count || load32(in, body + 12) > size - 20)
        return damaged(in, "damaged");
    const struct interface *interface = &in->interfaces[load32(in, body)];
    double ticks = 0x1p32 * load32(in, body + 4) + load32(in, body + 8);
    in->time_ns = (int64_t)fmin(ticks * interface->tick_ns, 9e18);
    return take_frame(in, interface->link_type, body + 20, load32(in, body + 12));
}

/* The block's type has been read. */
static dt_status read_block(capture *in, uint32_t type)
{
    uint8_t head[8];
    size_t head_size = type == SECTION_BLOCK ? 8 : 4;
    DT_TRY(take(in, head, head_size));
    if (type == SECTION_BLOCK) {
        in->little_endian = dt_load_be32(head + 4) != MAGIC_BYTE_ORDER;
        in->interface_count = 0;
    }
    size_t total = load32(in, head), size = total - head_size - 8;
    if (total < head_size + 8)
        return damaged(in, "damaged");
    DT_TRY(take_block(in, size + 4));
    const uint8_t *body = in->block.data;
    if (load32(in, body + size) != total)
        return damaged(in, "damaged");

    if (type == INTERFACE_BLOCK)
        return take_interface(in, body, size);
    if (type == PACKET_BLOCK)
        return take_packet(in, body, size);
    if (type == SIMPLE_PACKET_BLOCK && size >= 4 && in->interface_count > 0)
        return take_frame(in, in->interfaces[0].link_type, body + 4, size - 4);
    return DT_OK;
}

static dt_status read_pcapng(capture *in)
{
    DT_TRY(read_block(in, SECTION_BLOCK));
    while (!at_end(in)) {
        uint8_t type[4];
        DT_TRY(take(in, type, sizeof type));
        DT_TRY(read_block(in, load32(in, type)));
    }
    return DT_OK;
}

static dt_status read_either(capture *in)
{
    uint8_t start[4];
    DT_TRY(take(in, start, sizeof start));
    in->little_endian = start[0] != 0xA1;
    switch (load32(in, start)) {
    case MAGIC_MICROSECONDS:
        return read_pcap(in, DT_US);
    case MAGIC_NANOSECONDS:
        return read_pcap(in, 1);
    case SECTION_BLOCK:
        return read_pcapng(in);
    default:
        return dt_fail(in->error, DT_UNSUPPORTED, "%s is %s", in->path,
                       dt_load_be16(start) == 0x1F8B
                           ? "compressed; gunzip it first"
                           : "not a pcap or pcapng file; Wireshark can save it as one");
    }
}

dt_status dt_pcap_read(const char *path, dt_status (*visit)(void *context, const dt_packet *packet),
                       void *context, dt_pcap_counts *counts, dt_error *error)
{
    *counts = (dt_pcap_counts){0};
    capture *in = calloc(1, sizeof *in);
    if (!in)
        return dt_fail_memory(error);
    in->visit = visit;
    in->context = context;
    in->counts = counts;
    in->error = error;
    in->path = path;
    in->file = fopen(path, "rb");
    dt_status status = in->file ? read_either(in) : dt_fail_errno(error, "cannot open %s", path);
    if (in->file)
        fclose(in->file);
    dt_buffer_free(&in->block);
    free(in);
    return status;
}

void dt_pcap_put_header(dt_buffer *out)
{
    const uint32_t version = 2 << 16 | 4, snap_length = 65535;
    const uint32_t words[] = {MAGIC_MICROSECONDS, version, 0, 0, snap_length, DT_LINK_RAW_IP};
    for (size_t i = 0; i < DT_COUNT(words); i++)
        dt_put_u32(out, words[i]);
}

void dt_pcap_put_packet(dt_buffer *out, const dt_packet *packet)
{
    uint8_t headers[28] = {0x45, [8] = 64, 17}; /* IPv4 without options, and UDP */
    uint32_t total = (uint32_t)(sizeof headers + packet->size), sum = 0;
    dt_store_be16(headers + 2, (uint16_t)total);
    dt_store_be32(headers + 12, packet->from.host);
    dt_store_be32(headers + 16, packet->to.host);
    for (size_t i = 0; i < 20; i += 2)
        sum += dt_load_be16(headers + i);
    dt_store_be16(headers + 10, (uint16_t)(0xFFFF - sum % 0xFFFF));
    dt_store_be16(headers + 20, packet->from.port);
    dt_store_be16(headers + 22, packet->to.port);
    dt_store_be16(headers + 24, (uint16_t)(total - 20));

    dt_put_u32(out, (uint32_t)(packet->time_ns / DT_SECOND));
    dt_put_u32(out, (uint32_t)(packet->time_ns % DT_SECOND / DT_US));
    dt_put_u32(out, total);
    dt_put_u32(out, total);
    dt_put(out, headers, sizeof headers);
    dt_put(out, packet->bytes, packet->size);
}
