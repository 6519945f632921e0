#include "dtr/traffic/fleet.h"

#include "util/bytes.h"

#include <stdlib.h>

#define SLACK_M 3.0      /* a few times the usual threshold of dead reckoning */
#define JITTER_S 1.2     /* in a PDU's delay. Some recorders keep whole seconds alone */
#define HEARTBEAT_S 6.0  /* the usual 5, and some */
#define FASTEST_MPS 40.0 /* of a sender that does not give its speed */
#define LONGEST_STEP_M 300.0

static bool is_reckoned(const dt_entity *entity)
{
    return entity->algorithm >= DT_RECKON_FPW && entity->algorithm <= DT_RECKON_FVB;
}

/* A land vehicle does not drive sideways, so a heading that says so was left unset. */
static double heading_of(const dt_entity *entity, dt_point velocity)
{
    double heading_rad = entity->motion.angles.heading * DT_DEGREE;
    double speed = dt_point_length(velocity);
    double sideways = velocity.x * cos(heading_rad) - velocity.y * sin(heading_rad);
    return speed > 1 && fabs(sideways) > speed / 2 ? atan2(velocity.x, velocity.y) : heading_rad;
}

/* One look at a mover, beside the look before. */
typedef struct step {
    dt_point way, velocity;
    double length_m;
    double looks_s, pdus_s; /* between the two looks, and between the PDUs that they went by */
} step;

/* A change of velocity at any time between the two PDUs explains a miss along that change, and a
 * PDU that is late or early explains one along the way. */
static bool follows_from_velocities(const dt_mover *mover, const step *s)
{
    dt_point miss = dt_point_plus(s->way, -s->looks_s, mover->velocity);
    dt_point change = dt_point_less(s->velocity, mover->velocity);
    double span_s = fmax(s->looks_s, s->pdus_s);
    miss = dt_point_plus(miss, -dt_point_share(miss, change, span_s), change);
    miss = dt_point_plus(miss, JITTER_S, s->velocity);
    miss = dt_point_plus(miss, -dt_point_share(miss, s->velocity, 2 * JITTER_S), s->velocity);
    return dt_point_length(miss) <= SLACK_M + 0.25 * (span_s + JITTER_S) * dt_point_length(change);
}

/* Roughly straight on, and no further than one heartbeat's drive. */
static bool is_hurried(const dt_mover *mover, const step *s)
{
    dt_point sum = dt_point_plus(mover->velocity, 1, s->velocity);
    double speed = fmax(dt_point_length(mover->velocity), dt_point_length(s->velocity));
    return s->length_m <= HEARTBEAT_S * speed &&
           dt_point_dot(s->way, sum) > 0.8 * s->length_m * dt_point_length(sum);
}

/* A replay or a simulator that runs faster than real time hurries at every PDU; a jump, once. */
static bool drove(dt_mover *mover, const dt_entity *entity, const step *s)
{
    if (s->length_m > LONGEST_STEP_M || s->looks_s < 0 || s->looks_s > HEARTBEAT_S)
        return false;
    if (!is_reckoned(entity))
        return s->length_m <= SLACK_M + FASTEST_MPS * fmin(s->pdus_s, 1.5) || is_hurried(mover, s);
    if (s->length_m <= SLACK_M || follows_from_velocities(mover, s))
        return true;
    bool before = mover->hurried;
    mover->hurried = is_hurried(mover, s);
    return before && mover->hurried;
}

static dt_mover *enlist(dt_fleet *fleet, dt_dis_id id)
{
    dt_mover *grown =
        dt_array_grow(fleet->movers, &fleet->capacity, fleet->count + 1, sizeof *grown);
    if (!grown)
        return NULL;
    fleet->movers = grown;
    if (!dt_key_index_put(&fleet->index, dt_dis_id_key(id), fleet->count))
        return NULL;
    grown[fleet->count] = (dt_mover){.id = id, .seen_s = -INFINITY};
    return &grown[fleet->count++];
}

/* The service mostly gives its entities in the same order as the last time. */
static dt_mover *mover_of(dt_fleet *fleet, dt_dis_id id)
{
    size_t place = fleet->next;
    if (place >= fleet->count || dt_dis_id_key(fleet->movers[place].id) != dt_dis_id_key(id))
        place = dt_key_index_find(&fleet->index, dt_dis_id_key(id));
    if (place == DT_NO_PLACE)
        return enlist(fleet, id);
    fleet->next = place + 1;
    return &fleet->movers[place];
}

dt_mover *dt_fleet_see(dt_fleet *fleet, const dt_entity *entity, double now_s)
{
    dt_mover *mover = mover_of(fleet, entity->id);
    if (!mover)
        return NULL;
    if (memcmp(&mover->type, &entity->type, sizeof mover->type) != 0) {
        mover->type = entity->type;
        mover->chassis = fleet->table ? dt_chassis_of(fleet->table, entity->type) : NULL;
    }

    const dt_motion *motion = &entity->motion;
    dt_point at = {motion->position.x, motion->position.y};
    step s = {.way = dt_point_less(at, mover->to.at),
              .velocity = {motion->velocity.x, motion->velocity.y},
              .looks_s = now_s - mover->seen_s,
              .pdus_s = now_s - entity->age_s - mover->heard_s};
    s.length_m = dt_point_length(s.way);
    mover->arrived = !drove(mover, entity, &s);
    mover->from = mover->to;
    mover->to = (dt_pose){at, heading_of(entity, s.velocity)};
    if (mover->arrived) {
        /* It has been on its way since the PDU that put it there. */
        bool rolls = is_reckoned(entity) && !(entity->appearance & DT_APPEARANCE_FROZEN) &&
                     dt_point_length(s.velocity) < LONGEST_STEP_M;
        mover->from = mover->to;
        mover->from.at = dt_point_plus(at, rolls ? -fmin(entity->age_s, 1) : 0, s.velocity);
    }
    mover->z = motion->position.z;
    mover->old_velocity = mover->arrived ? s.velocity : mover->velocity;
    mover->velocity = s.velocity;
    mover->seen_s = now_s;
    mover->heard_s = now_s - entity->age_s;
    mover->present = true;
    return mover;
}

void dt_fleet_thin(dt_fleet *fleet, void (*leaving)(void *context, dt_mover *mover), void *context)
{
    size_t before = fleet->count;
    for (size_t i = before; i-- > 0;) {
        dt_mover *mover = &fleet->movers[i];
        if (!mover->present) {
            if (leaving)
                leaving(context, mover);
            *mover = fleet->movers[--fleet->count];
        }
        mover->present = false;
    }
    if (fleet->count == before)
        return;
    dt_key_index_clear(&fleet->index);
    for (size_t i = 0; i < fleet->count; i++)
        dt_key_index_put(&fleet->index, dt_dis_id_key(fleet->movers[i].id), i);
}

void dt_fleet_free(dt_fleet *fleet)
{
    free(fleet->movers);
    dt_key_index_free(&fleet->index);
    *fleet = (dt_fleet){0};
}
