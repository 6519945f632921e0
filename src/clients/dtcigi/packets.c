/* The numbers in brackets and after `p` are a field's offset within its packet. */
#include "packets.h"

#include "util/endian.h"

#define MAGIC 0x8000
#define MAJOR_VERSION 3
#define MINOR_VERSION 3
#define OLDEST_MINOR_VERSION 2 /* before it, the header and the requests had other layouts */
#define TICK_NS 10000

/* ---- Reading ---- */

typedef struct incoming {
    const uint8_t *bytes;
    bool little_endian;
} incoming;

static bool flag(incoming p, int bit)
{
    return p.bytes[4] >> bit & 1;
}

static uint16_t u16(incoming p, size_t at)
{
    return p.little_endian ? dt_load_le16(p.bytes + at) : dt_load_be16(p.bytes + at);
}

static uint32_t u32(incoming p, size_t at)
{
    return p.little_endian ? dt_load_le32(p.bytes + at) : dt_load_be32(p.bytes + at);
}

static double f32(incoming p, size_t at)
{
    return dt_bits_float(u32(p, at));
}

static double f64(incoming p, size_t at)
{
    return dt_bits_double(p.little_endian ? dt_load_le64(p.bytes + at)
                                          : dt_load_be64(p.bytes + at));
}

static cigi_place place(incoming p, size_t at, bool on_entity, uint16_t entity)
{
    double first = f64(p, at), second = f64(p, at + 8), z = f64(p, at + 16);
    return (cigi_place){on_entity, entity,
                        on_entity ? (dt_vector){first, second, z} : (dt_vector){second, first, z}};
}

static cigi_entity entity_control(incoming p)
{
    int clamp = p.bytes[4] >> 5 & 3;
    return (cigi_entity){
        .id = u16(p, 2),
        .exists = (p.bytes[4] & 3) < 2,
        .clamp = clamp <= CIGI_CONFORMAL ? (cigi_clamp)clamp : CIGI_UNCLAMPED,
        .place = place(p, 24, flag(p, 2), u16(p, 10)),
        .angles = {.roll = f32(p, 12), .pitch = f32(p, 16), .heading = f32(p, 20)}};
}

static cigi_request height_request(incoming p)
{
    return (cigi_request){.kind = CIGI_HEIGHT_REQUEST,
                          .id = u16(p, 2),
                          .period = p.bytes[5],
                          .extended = flag(p, 1),
                          .of_terrain = flag(p, 0),
                          .from = place(p, 8, flag(p, 2), u16(p, 6))};
}

static cigi_request segment_request(incoming p)
{
    return (cigi_request){.kind = CIGI_SEGMENT_REQUEST,
                          .id = u16(p, 2),
                          .period = p.bytes[60],
                          .extended = flag(p, 0),
                          .from = place(p, 8, flag(p, 1), u16(p, 6)),
                          .to = place(p, 32, flag(p, 2), u16(p, flag(p, 4) ? 62 : 6))};
}

static cigi_request vector_request(incoming p)
{
    return (cigi_request){.kind = CIGI_VECTOR_REQUEST,
                          .id = u16(p, 2),
                          .period = p.bytes[52],
                          .extended = flag(p, 0),
                          .from = place(p, 24, flag(p, 1), u16(p, 6)),
                          .azimuth_deg = f32(p, 8),
                          .elevation_deg = f32(p, 12),
                          .min_range_m = f32(p, 16),
                          .max_range_m = f32(p, 20)};
}

dt_status cigi_message_open(const uint8_t *bytes, size_t size, cigi_message *message,
                            dt_error *error)
{
    if (size < 16 || bytes[0] != CIGI_IG_CONTROL)
        return dt_fail(error, DT_DAMAGED, "it does not begin with CIGI 3's IG Control packet");
    int major = bytes[2], minor = major == MAJOR_VERSION ? bytes[4] >> 4 : 0;
    if (major != MAJOR_VERSION || minor < OLDEST_MINOR_VERSION)
        return dt_fail(error, DT_UNSUPPORTED, "it is CIGI %d.%d; set the host to 3.3", major,
                       minor);
    incoming p = {bytes, dt_load_le16(bytes + 6) == MAGIC};
    if (size < CIGI_HEADER_BYTES || bytes[1] != CIGI_HEADER_BYTES || u16(p, 6) != MAGIC ||
        (bytes[4] & 3) > CIGI_DEBUG)
        return dt_fail(error, DT_DAMAGED,
                       "its IG Control packet has a wrong size, mode or byte-order mark");
    *message =
        (cigi_message){.little_endian = p.little_endian,
                       .mode = (cigi_mode)(bytes[4] & 3),
                       .frame = u32(p, 8),
                       .rest = dt_reader_over(bytes + CIGI_HEADER_BYTES, size - CIGI_HEADER_BYTES)};
    return DT_OK;
}

/* 0 for a packet that we pass over. */
static size_t size_of(uint8_t id)
{
    static const uint8_t sizes[] = {[CIGI_ENTITY_CONTROL] = 48,
                                    [CIGI_HEIGHT_REQUEST] = 32,
                                    [CIGI_SEGMENT_REQUEST] = 64,
                                    [CIGI_VECTOR_REQUEST] = 56};
    return id < DT_COUNT(sizes) ? sizes[id] : 0;
}

dt_status cigi_message_next(cigi_message *message, cigi_packet *packet, dt_error *error)
{
    if (message->rest.left == 0)
        return DT_END;
    uint8_t id = message->rest.at[0];
    size_t size = message->rest.left >= 2 ? message->rest.at[1] : 0;
    incoming p = {dt_get(&message->rest, size), message->little_endian};
    if (!p.bytes || size < 2 || (size_of(id) && size != size_of(id)))
        return dt_fail(error, DT_DAMAGED, "its packet %u is cut short, or has a wrong size (%zu)",
                       id, size);
    packet->id = id;
    if (id == CIGI_ENTITY_CONTROL)
        packet->entity = entity_control(p);
    else if (id == CIGI_HEIGHT_REQUEST)
        packet->request = height_request(p);
    else if (id == CIGI_SEGMENT_REQUEST)
        packet->request = segment_request(p);
    else if (id == CIGI_VECTOR_REQUEST)
        packet->request = vector_request(p);
    return DT_OK;
}

/* ---- Writing ---- */

typedef struct outgoing {
    uint8_t bytes[CIGI_LARGEST_ANSWER];
    bool little_endian;
} outgoing;

static void store(outgoing *p, size_t at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        p->bytes[at + (p->little_endian ? i : size - 1 - i)] = (uint8_t)(value >> 8 * i);
}

static void store_f64(outgoing *p, size_t at, double value)
{
    store(p, at, dt_double_bits(value), 8);
}

static void store_surface(outgoing *p, size_t at, const cigi_answer *answer)
{
    store(p, at, answer->material, 4);
    store(p, at + 4, dt_float_bits((float)answer->normal_azimuth_deg), 4);
    store(p, at + 8, dt_float_bits((float)answer->normal_elevation_deg), 4);
}

static void put(dt_buffer *out, outgoing *p, cigi_id id, uint8_t size)
{
    p->bytes[0] = (uint8_t)id;
    p->bytes[1] = size;
    dt_put(out, p->bytes, size);
}

void cigi_put_start_of_frame(dt_buffer *out, const cigi_frame *frame)
{
    const uint8_t time_is_valid = 1 << 2;
    outgoing p = {{[2] = MAJOR_VERSION, [5] = MINOR_VERSION << 4 | time_is_valid | frame->mode},
                  frame->little_endian};
    store(&p, 6, MAGIC, 2);
    store(&p, 8, frame->number, 4);
    store(&p, 12, (uint64_t)(frame->time_ns / TICK_NS), 4);
    store(&p, 16, frame->host_number, 4);
    put(out, &p, CIGI_START_OF_FRAME, CIGI_HEADER_BYTES);
}

static void put_height(dt_buffer *out, outgoing *p, const cigi_request *request,
                       const cigi_answer *answer)
{
    if (request->extended) {
        store_f64(p, 8, answer->above_m);
        store_f64(p, 16, answer->at.z);
        store_surface(p, 24, answer);
        put(out, p, CIGI_HEIGHT_EXTENDED_RESPONSE, 40);
    } else {
        p->bytes[4] |= request->of_terrain << 1;
        store_f64(p, 8, request->of_terrain ? answer->at.z : answer->above_m);
        put(out, p, CIGI_HEIGHT_RESPONSE, 16);
    }
}

static void put_sight(dt_buffer *out, outgoing *p, const cigi_request *request,
                      const cigi_answer *answer)
{
    p->bytes[5] = 1; /* the count of answers: only the nearest hit is given */
    store_f64(p, 8, answer->range_m);
    if (request->extended) {
        bool range_is_valid = answer->valid && request->kind == CIGI_VECTOR_REQUEST;
        p->bytes[4] |= range_is_valid << 2 | answer->visible << 3;
        store_f64(p, 16, answer->at.y);
        store_f64(p, 24, answer->at.x);
        store_f64(p, 32, answer->at.z);
        p->bytes[43] = answer->material ? UINT8_MAX : 0; /* alpha: what was hit is opaque */
        store_surface(p, 44, answer);
        put(out, p, CIGI_SIGHT_EXTENDED_RESPONSE, 56);
    } else {
        p->bytes[4] |= answer->visible << 2;
        put(out, p, CIGI_SIGHT_RESPONSE, 16);
    }
}

void cigi_put_answer(dt_buffer *out, const cigi_frame *frame, const cigi_request *request,
                     const cigi_answer *answer)
{
    outgoing p = {{[4] = (uint8_t)(frame->host_number << 4 | answer->valid)}, frame->little_endian};
    store(&p, 2, request->id, 2);
    (request->kind == CIGI_HEIGHT_REQUEST ? put_height : put_sight)(out, &p, request, answer);
}
