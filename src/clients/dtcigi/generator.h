/* The image generator that a CIGI host takes us for: its mode, its frames and the requests that
 * stand. It has no socket or clock: it is handed datagrams and the time. */
#ifndef DTCIGI_GENERATOR_H
#define DTCIGI_GENERATOR_H

#include "scene.h"

#define MAX_STANDING_REQUESTS 4096
#define MAX_MESSAGE_BYTES 32768

typedef enum tally {
    TALLY_ANSWERS,
    TALLY_INVALID_ANSWERS,
    TALLY_IN_STANDBY,
    TALLY_NOT_KEPT,
    TALLY_OTHER_PACKETS,
    TALLY_BAD_DATAGRAMS,
    TALLY_STRANGERS,
    TALLY_COUNT
} tally;

typedef struct standing_request {
    cigi_request request;
    uint32_t due_frame;
} standing_request;

/* Set the first three members, and leave the rest zero. */
typedef struct generator {
    scene *scene;
    void (*send)(void *context, const uint8_t *bytes, size_t size);
    void *context;

    uint64_t tallies[TALLY_COUNT];
    cigi_frame frame; /* the one that goes out next */
    standing_request standing[MAX_STANDING_REQUESTS];
    size_t standing_count;
    uint8_t message[MAX_MESSAGE_BYTES];
    size_t answer_bytes; /* in it so far, after the room for Start of Frame */
    bool has_news;       /* answers, or a change of mode */
} generator;

/* Obeys a datagram of the host's, up to any fault in it. The answers go with the next frame. */
dt_status generator_hear(generator *g, const uint8_t *bytes, size_t size, int64_t now_ns,
                         dt_error *error);

/* Sends Start of Frame, and each answer that is due. */
void generator_send_frame(generator *g, int64_t now_ns);

#endif
