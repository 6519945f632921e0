/* The Entity Service's client interface: the entities and events of a DIS exercise, read and
 * written in the frame of your choice. The caveats of client.h apply. */
#ifndef DT_ENTITY_H
#define DT_ENTITY_H

#include <dt/client.h>
#include <dt/dis.h>
#include <dt/frame.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_ENTITY_KEY 0x4000

typedef struct dt_entities dt_entities;

/* Returns DT_GONE if the service is not running, and DT_FULL if it has maxClients already.
 * The log-on starts in the frame of the service's terrain, and with no events. */
dt_status dt_entities_log_on(const dt_logon *logon, dt_entities **entities, dt_error *error);
void dt_entities_log_off(dt_entities *entities);

dt_client *dt_entities_client(dt_entities *entities);

/* ---- The exercise ---- */

typedef struct dt_exercise {
    uint8_t number, dis_version;
    uint16_t site, application;      /* the service's DIS identity */
    char address[16], interface[16]; /* where it sends, and from where; as "127.0.0.1" */
    uint16_t port;
    bool has_terrain; /* its configuration names one; otherwise the two below are all zero */
    dt_rect extent;
    dt_placement placement; /* as the terrain gives it, so perhaps not set */
} dt_exercise;

/* It lasts until the log-off. Later releases may add members at the end. */
const dt_exercise *dt_entities_exercise(const dt_entities *entities);

typedef struct dt_exercise_time {
    double seconds; /* since the service started, less the time spent frozen */
    bool frozen;    /* between a Stop/Freeze PDU and a Start/Resume */
} dt_exercise_time;

/* It never runs backwards. It asks nothing of the service, so it costs only a read of the clock. */
dt_exercise_time dt_entities_time(dt_entities *entities);

/* ---- The frame ---- */

/* A frame of this kind on the service's terrain, with the site's folder (or the current one) as the
 * home of its CC file. A client of the Terrain Service should put in the extent and placement of
 * the ground that it reads, which the Entity Service may not know. */
dt_frame_spec dt_entities_frame_spec(const dt_entities *entities, dt_frame_kind kind);

/* Everything that is read or written from now on is in this frame. It ends any query. */
dt_status dt_entities_set_frame(dt_entities *entities, const dt_frame_spec *spec, dt_error *error);

/* It lasts until the next dt_entities_set_frame, or the log-off. */
const dt_frame *dt_entities_frame(const dt_entities *entities);

/* ---- Entities ---- */

#define DT_ENTITY_MAX_PARTS 255

typedef struct dt_part {
    bool attached;      /* a store, such as a missile; otherwise it is articulated */
    uint8_t changes;    /* articulated: rises when the value changes. Attached: 1 once detached */
    uint16_t parent;    /* the part that carries it, counting from 1; 0 is the body */
    uint32_t parameter; /* articulated: class plus metric. Attached: the station */
    float value;        /* articulated */
    dt_dis_type type;   /* attached */
} dt_part;

typedef struct dt_entity {
    dt_dis_id id;
    uint8_t force;
    uint8_t algorithm; /* of dead reckoning. Whichever it is, `motion` is in the frame's axes */
    dt_dis_type type, alternative_type;
    uint32_t appearance, capabilities;
    char marking[12]; /* terminated, but any bytes that the sender chose */
    dt_motion motion;
    const dt_part *parts; /* when read, they last until the next read */
    uint32_t part_count;

    /* Set when it is read; ignored when it is written. */
    float age_s; /* since its last PDU or write, in exercise time */
    bool local;  /* a client of this service writes it */
    bool astray; /* over 100 km from the Earth's surface: in space, or its sender's mistake */
    uint64_t reserved[2];
} dt_entity;

/* All zero lets every entity through. */
typedef struct dt_entity_filter {
    uint32_t kinds, domains, forces; /* 1 << n for each that is wanted; 0 for all */
    dt_dis_id id;                    /* a field of 0 matches any */
    bool within;                     /* only those in `area`, and not astray */
    dt_rect area;                    /* of the frame's x and y */
    bool unsmoothed;                 /* dead reckoning alone, so that a jump shows as a jump */
    uint64_t reserved[4];
} dt_entity_filter;

/* The query channel: assert, do other work, wait, then read until DT_END. The entities are
 * dead-reckoned and smoothed to one moment, and come in no order. `filter` may be NULL. */
dt_status dt_entities_query_assert(dt_entities *entities, const dt_entity_filter *filter,
                                   dt_error *error);
dt_status dt_entities_query_wait(dt_entities *entities, dt_error *error);
dt_status dt_entities_query_read(dt_entities *entities, dt_entity *entity, dt_error *error);

/* Asserts and waits. */
dt_status dt_entities_query(dt_entities *entities, const dt_entity_filter *filter, dt_error *error);

/* Says how your entities are now, as often as you like; the service sends a PDU when dead reckoning
 * has strayed, something else has changed, or a heartbeat is due. An id of all zero is given a new
 * one, which is left in `states` for the next time. An entity is yours until you write it with
 * DT_APPEARANCE_DEACTIVATED, log off or die.
 * Returns DT_CONFLICT if an id is someone else's, DT_INVALID for a number that is not finite, and
 * DT_FULL at maxEntities; the states before the one at fault have been taken. */
dt_status dt_entities_write_states(dt_entities *entities, dt_entity *states, size_t count,
                                   dt_error *error);

/* Sends one Entity State now, under the id that it has, and leaves the rest to you: the service
 * keeps no heartbeat for it, and takes it for another simulator's. So it can outlast you, and
 * another site can carry on with it. */
dt_status dt_entities_send_state(dt_entities *entities, const dt_entity *state, dt_error *error);

/* ---- Events ---- */

typedef enum dt_descriptor_kind {
    DT_DESCRIBES_MUNITION = 0,
    DT_DESCRIBES_EXPENDABLE = 1, /* a flare or chaff; DIS 7 */
    DT_DESCRIBES_EXPLOSION = 2   /* something that is no munition blew up; DIS 7, detonations */
} dt_descriptor_kind;

/* What was fired, or what went off. */
typedef struct dt_descriptor {
    dt_descriptor_kind kind;
    dt_dis_type type;
    uint16_t warhead, fuse, quantity, rate; /* of a munition. Many senders leave them 0 */
    uint16_t material;                      /* of an explosion */
    float force_kg;                         /* of an explosion, in TNT */
} dt_descriptor;

typedef struct dt_fire {
    dt_dis_id shooter, target, munition, event;
    uint32_t mission;
    dt_descriptor descriptor;
    dt_vector position, velocity;
    float range_m;
    bool astray; /* as in dt_entity */
} dt_fire;

typedef struct dt_detonation {
    dt_dis_id shooter, target, munition, event;
    dt_descriptor descriptor;
    uint8_t result;
    dt_vector position, velocity;
    dt_vector on_target;  /* in the target's body axes */
    const dt_part *parts; /* of the target; when read, they last until the next event */
    uint32_t part_count;
    bool astray; /* as in dt_entity: it should change no ground */
    /* For dt_write: a hash of the PDU, never 0, and the same wherever it is heard. */
    uint64_t event_key;
} dt_detonation;

typedef struct dt_collision {
    dt_dis_id issuer, other, event;
    bool elastic;
    float mass_kg;
    dt_vector velocity; /* along the frame's axes where the issuer is, or at the terrain's centre */
    dt_vector contact;  /* in the body axes of `other` */
} dt_collision;

/* An entity that came or went. */
typedef struct dt_presence {
    dt_dis_id id;
    dt_dis_type type;
    uint8_t force;
    bool timed_out; /* it went without saying so */
} dt_presence;

/* A PDU as it was on the network. */
typedef struct dt_raw_pdu {
    const uint8_t *bytes; /* they last until the next event */
    size_t size;
    uint32_t sender_address; /* 127.0.0.1 is 0x7f000001 */
    uint16_t sender_port;
} dt_raw_pdu;

/* Each is one bit, so that they add up to a subscription. */
typedef enum dt_event_kind {
    DT_EVENT_FIRE = 1,
    DT_EVENT_DETONATION = 2,
    DT_EVENT_COLLISION = 4,
    DT_EVENT_CAME = 8,
    DT_EVENT_WENT = 16,
    DT_EVENT_FREEZE = 32,
    DT_EVENT_RESUME = 64,
    DT_EVENT_PDU = 128,       /* one of the types that the service reads, raw as well */
    DT_EVENT_OTHER_PDU = 256, /* any other type */
    DT_EVENT_DROPPED = 512    /* you read too slowly. It needs no subscription */
} dt_event_kind;

typedef struct dt_event {
    dt_event_kind kind;
    double seconds; /* the exercise time at which it was heard */
    bool own;       /* this client wrote it */
    union {
        dt_fire fire;
        dt_detonation detonation;
        dt_collision collision;
        dt_presence presence; /* DT_EVENT_CAME, DT_EVENT_WENT */
        dt_raw_pdu pdu;       /* DT_EVENT_PDU, DT_EVENT_OTHER_PDU */
        uint64_t dropped;     /* how many events were lost */
        uint64_t reserved[32];
    };
} dt_event;

/* Chooses the kinds of event to hear from now on. Entities that are there already do not "come":
 * subscribe, then query. For a slow reader the other kinds are dropped long before detonations. */
dt_status dt_entities_subscribe(dt_entities *entities, uint32_t kinds, dt_error *error);

/* Takes the next event, or returns DT_END. dt_client_wait sleeps until there is one. */
dt_status dt_entities_event(dt_entities *entities, dt_event *event, dt_error *error);

/* Each sends a PDU, which this service's clients hear too, the writer among them. An `event` of all
 * zero is given a new id. That, and a detonation's `event_key`, are left in the struct. */
dt_status dt_entities_write_fire(dt_entities *entities, dt_fire *fire, dt_error *error);
dt_status dt_entities_write_detonation(dt_entities *entities, dt_detonation *detonation,
                                       dt_error *error);

/* The same for a whole PDU of any type, up to 8,192 bytes. The service fills in the header's
 * version, exercise, timestamp and length. */
dt_status dt_entities_write_pdu(dt_entities *entities, const void *bytes, size_t size,
                                dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
