/* A track: where one Entity State PDU says that its entity will be, and the smooth way there from
 * where the PDU before it said. It is handed the time. */
#ifndef DT_ENTITY_TRACK_H
#define DT_ENTITY_TRACK_H

#include "services/dis/pdu.h"
#include "services/dis/reckon.h"

typedef enum dt_smoothing {
    DT_SNAPPING,
    DT_LINEAR,
    DT_HERMITE
} dt_smoothing;

typedef struct dt_track_part {
    dt_part part;
    float rate;  /* from the part that holds this one's rate, if there is one */
    float error; /* as below */
} dt_track_part;

/* All zero is a track that nothing has been put in. */
typedef struct dt_track {
    double start_s;
    float blend_s;     /* how long the errors take to fade */
    uint8_t smoothing; /* how they fade */
    uint8_t algorithm;
    uint8_t part_count;
    bool held; /* the entity says that it is frozen */
    dt_track_part *parts;
    dt_body body;

    /* The old track less the new one, at the start. */
    dt_vector position_error, velocity_error;
    dt_vector attitude_error; /* a turn about the body's axes */
} dt_track;

/* An Entity State PDU in two pieces. */
typedef struct dt_state {
    const uint8_t *fixed, *records;
} dt_state;

/* Starts a new track at `now_s`, which leaves the old one gradually unless `smoothing` is
 * DT_SNAPPING or the two are far apart. Without memory for its parts, it has none. */
void dt_track_follow(dt_track *track, dt_state state, double now_s, dt_smoothing smoothing,
                     double blend_s);
void dt_track_free(dt_track *track);

/* The body at `now_s`. `parts` has room for the track's, or is NULL. */
void dt_track_at(const dt_track *track, double now_s, bool smoothed, dt_body *body, dt_part *parts);

/* Whether two tracks of one entity differ by more than this at `now_s`. Parts that slide are held
 * to a twentieth of the distance. */
bool dt_tracks_differ(const dt_track *a, const dt_track *b, double now_s, double distance_m,
                      double angle_deg);

#endif
