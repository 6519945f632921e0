/* The ghosts: every entity of the exercise, as last heard. It is handed the exercise's time.
 *
 * Hearing a PDU only files its bytes. They become a track when a client asks for that entity, so
 * traffic that nobody looks at costs no trigonometry. */
#ifndef DT_ENTITY_GHOSTS_H
#define DT_ENTITY_GHOSTS_H

#include "services/dis/entity_protocol.h"
#include "services/entity/track.h"

typedef struct dt_owned dt_owned;

typedef struct dt_ghost {
    uint64_t key; /* its id */
    double heard_s;
    float interval_s; /* between PDUs, on average */
    uint32_t stamp;
    uint8_t stale_run;   /* PDUs in a row that were older than `stamp` */
    uint8_t unread;      /* PDUs since the track was made, up to 255 */
    uint8_t record_room; /* at `records` */
    bool snaps;          /* the next track does not start from the last */
    bool gone;           /* it is kept a little while, so that a late PDU does not revive it */
    double shown_s;
    dt_owned *owned; /* NULL for another simulator's; see owners.h */
    uint8_t *records;
    uint8_t pdu[DT_STATE_BYTES];
    dt_track track;
} dt_ghost;

typedef struct dt_ghost_rules {
    int smoothing; /* a dt_smoothing */
    int max_entities;
    double timeout_s, stationary_timeout_s;
} dt_ghost_rules;

/* Fill in the first three members, and leave the rest zero. Adding or removing a ghost may move
 * any other. */
typedef struct dt_ghosts {
    dt_ghost_rules rules;
    void (*notice)(void *context, dt_event_kind came_or_went, const dt_presence *entity);
    void *context;

    dt_ghost *all;
    size_t count, capacity;
    size_t present; /* those that are not gone */
    uint64_t timed_out, deactivated;

    struct dt_ghost_slot {
        uint32_t hash, index; /* the index counts from 1; 0 is an empty slot */
    } * slots;
    size_t slot_mask;
    uint64_t seed; /* so that no pattern of ids collides every time */
} dt_ghosts;

/* ---- The table ---- */

/* Adds a ghost that is gone until it is filed in; or returns NULL if there is no room. */
dt_ghost *dt_ghosts_add(dt_ghosts *ghosts, dt_dis_id id);

/* The last ghost takes its place. */
void dt_ghosts_remove(dt_ghosts *ghosts, size_t index);
void dt_ghosts_free(dt_ghosts *ghosts);

dt_ghost *dt_ghosts_find(const dt_ghosts *ghosts, dt_dis_id id);

/* Starts to fetch the ghosts of a batch of PDUs, so that their cache misses overlap. */
void dt_ghosts_prefetch(const dt_ghosts *ghosts, const dt_dis_id *ids, size_t count);

/* ---- Their lives ---- */

typedef enum dt_hearing {
    DT_HEARD,
    DT_HEARD_LATE,    /* a newer PDU came first */
    DT_HEARD_UNKNOWN, /* an update, with no full state before it */
    DT_HEARD_OURS,    /* someone else uses the id of a local entity */
    DT_HEARD_NO_ROOM,
    DT_HEARINGS
} dt_hearing;

/* Takes a good Entity State or Entity State Update from the network. */
dt_hearing dt_ghosts_hear(dt_ghosts *ghosts, dt_pdu pdu, dt_exercise_time now);

/* Files a good Entity State, whatever its timestamp. False without memory for its parts. */
bool dt_ghosts_file(dt_ghosts *ghosts, dt_ghost *ghost, dt_pdu pdu, double now_s);

void dt_ghosts_deactivate(dt_ghosts *ghosts, dt_ghost *ghost);

/* Removes the ghosts that have been silent too long, and those that went a while ago. Returns the
 * time before which it would find no more. */
double dt_ghosts_expire(dt_ghosts *ghosts, double now_s);

/* The track of the ghost's latest PDU. */
const dt_track *dt_ghosts_track(const dt_ghosts *ghosts, dt_ghost *ghost);

/* Adds a dt_sighting of each ghost that was asked for. `out` is aligned to 8 bytes. */
void dt_ghosts_answer(dt_ghosts *ghosts, const dt_entity_question *question, double now_s,
                      dt_buffer *out);

#endif
