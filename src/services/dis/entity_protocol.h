/* What entityServ and its clients say to each other. Events and writes cross as PDUs, so one codec
 * serves the network and the channels. A change of layout needs a new DT_ENTITY_FORMAT. */
#ifndef DT_DIS_ENTITY_PROTOCOL_H
#define DT_DIS_ENTITY_PROTOCOL_H

#include "services/channel/layout.h"
#include "services/dis/reckon.h"
#include "util/clock.h"

#include <dt/entity.h>

#define DT_ENTITY_FORMAT 1

/* The read-only segment. The daemon writes all of it, and only `clock` after the start. */
typedef struct dt_entity_board {
    uint64_t format;
    /* While the exercise runs, the moment at which its time was 0. While it is frozen, the
     * complement of its time, which is negative. One word, so that it is read whole. */
    _Atomic int64_t clock;
    dt_exercise exercise;
} dt_entity_board;

static inline dt_exercise_time dt_board_time(const dt_entity_board *board, int64_t now_ns)
{
    int64_t clock = board->clock, time_ns = clock < 0 ? ~clock : now_ns - clock;
    return (dt_exercise_time){(double)time_ns / (double)DT_SECOND, clock < 0};
}

enum {
    DT_ASK_EVENTS = DT_ASK_SERVICE, /* a u32 of event kinds */
    DT_ASK_ENTITIES,                /* a dt_entity_question; answers with sightings */
    DT_ASK_WRITE_STATES,            /* Entity State PDUs; answers with the id of each it took */
    DT_ASK_SEND                     /* any PDU; answers with it as it was sent */
};

/* A filter, with its area loosened to a cone from the Earth's centre. The client trims the rest. */
typedef struct dt_entity_question {
    dt_vector axis; /* a unit vector */
    double cosine;  /* of the cone's half angle; 0 for no cone */
    uint32_t kinds, domains, forces;
    dt_dis_id id;
    uint16_t unsmoothed;
} dt_entity_question;

/* One entity in an answer. Its parts follow it. */
typedef struct dt_sighting {
    dt_body body;
    dt_dis_id id;
    uint8_t force, algorithm;
    dt_dis_type type, alternative_type;
    uint32_t appearance, capabilities;
    char marking[12];
    float age_s;
    uint32_t part_count, local;
} dt_sighting;

static inline size_t dt_sighting_bytes(size_t part_count)
{
    return sizeof(dt_sighting) + (part_count * sizeof(dt_part) + 7) / 8 * 8;
}

/* The type of a news is its dt_event_kind. After this comes a PDU, a dt_presence, a 64-bit count of
 * dropped events, or nothing. */
typedef struct dt_news_head {
    double seconds;
    dt_vector near; /* where a collision's issuer is, if that is known; otherwise 0 */
    uint32_t sender_address;
    uint16_t sender_port, own;
} dt_news_head;

typedef struct dt_news {
    dt_news_head head;
    uint8_t body[UINT16_MAX + 1];
} dt_news;

static_assert(sizeof(dt_entity_board) == 144, "a new layout needs a new DT_ENTITY_FORMAT");
static_assert(sizeof(dt_entity_question) == 56, "a new layout needs a new DT_ENTITY_FORMAT");
static_assert(sizeof(dt_sighting) == 184, "a new layout needs a new DT_ENTITY_FORMAT");
static_assert(sizeof(dt_part) == 20, "a new layout needs a new DT_ENTITY_FORMAT");
static_assert(sizeof(dt_news_head) == 40, "a new layout needs a new DT_ENTITY_FORMAT");

#endif
