/* The packets of CIGI 3.3 that concern the terrain, in either byte order. */
#ifndef DTCIGI_PACKETS_H
#define DTCIGI_PACKETS_H

#include "util/bytes.h"

#include <dt/frame.h>

#define CIGI_HEADER_BYTES 24 /* of IG Control, and of Start of Frame */
#define CIGI_LARGEST_ANSWER 56

typedef enum cigi_id {
    CIGI_IG_CONTROL = 1,
    CIGI_ENTITY_CONTROL = 2,
    CIGI_HEIGHT_REQUEST = 24,
    CIGI_SEGMENT_REQUEST = 25,
    CIGI_VECTOR_REQUEST = 26,
    CIGI_START_OF_FRAME = 101,
    CIGI_HEIGHT_RESPONSE = 102,
    CIGI_HEIGHT_EXTENDED_RESPONSE = 103,
    CIGI_SIGHT_RESPONSE = 104,
    CIGI_SIGHT_EXTENDED_RESPONSE = 105
} cigi_id;

typedef enum cigi_mode {
    CIGI_STANDBY = 0,
    CIGI_OPERATE = 1,
    CIGI_DEBUG = 2
} cigi_mode;

/* On the globe, x is the longitude, y the latitude and z the height above the ellipsoid, as in
 * DT_FRAME_GEODETIC. On an entity they are metres forward, right and down. */
typedef struct cigi_place {
    bool on_entity;
    uint16_t entity;
    dt_vector at;
} cigi_place;

/* ---- From the host ---- */

typedef enum cigi_clamp {
    CIGI_UNCLAMPED = 0,
    CIGI_CLAMPED = 1,  /* its height counts from the ground */
    CIGI_CONFORMAL = 2 /* and its pitch and roll from the slope */
} cigi_clamp;

typedef struct cigi_entity {
    uint16_t id;
    bool exists;
    cigi_clamp clamp;
    cigi_place place;
    dt_angles angles;
} cigi_entity;

typedef struct cigi_request {
    cigi_id kind;
    uint16_t id;
    uint8_t period; /* in frames; 0 is once */
    bool extended;
    bool of_terrain; /* a plain height is the terrain's own, and not that of `from` above it */
    cigi_place from, to;
    double azimuth_deg, elevation_deg, min_range_m, max_range_m; /* of a vector */
} cigi_request;

/* One datagram, after its IG Control. */
typedef struct cigi_message {
    bool little_endian;
    cigi_mode mode;
    uint32_t frame;
    dt_reader rest;
} cigi_message;

typedef struct cigi_packet {
    uint8_t id; /* of the two members below, it says which is filled in, if either */
    union {
        cigi_entity entity;
        cigi_request request;
    };
} cigi_packet;

/* Returns DT_UNSUPPORTED for another version of CIGI, and DT_DAMAGED for anything else. */
dt_status cigi_message_open(const uint8_t *bytes, size_t size, cigi_message *message,
                            dt_error *error);

/* Returns DT_END after the last packet, and DT_DAMAGED at one whose size is wrong. */
dt_status cigi_message_next(cigi_message *message, cigi_packet *packet, dt_error *error);

/* ---- To the host ---- */

typedef struct cigi_frame {
    bool little_endian;
    cigi_mode mode;
    uint32_t number, host_number;
    int64_t time_ns;
} cigi_frame;

typedef struct cigi_answer {
    bool valid; /* there is terrain there; or the line could be followed, and a vector hit */
    bool visible;
    double above_m, range_m;
    dt_vector at; /* on the globe: the terrain, the hit, or the end of a clear segment */
    uint32_t material;
    double normal_azimuth_deg, normal_elevation_deg;
} cigi_answer;

void cigi_put_start_of_frame(dt_buffer *out, const cigi_frame *frame);
void cigi_put_answer(dt_buffer *out, const cigi_frame *frame, const cigi_request *request,
                     const cigi_answer *answer);

#endif
