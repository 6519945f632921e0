#include "services/entity/owners.h"

#include <stdlib.h>

/* How often an entity is compared with its last PDU while its owner is silent. One that stopped
 * without a word more would otherwise roll on, elsewhere, until the heartbeat. */
#define RECHECK_NS (100 * DT_MS)

/* PDUs in one sweep. Each comes back to our own socket, which must be emptied in between. */
#define ALLOWANCE 256

#define LAST_NUMBER 0xFFFC /* those above are reserved */

struct dt_owned {
    const void *owner;
    int64_t heartbeat_ns; /* it is sent then, whatever else */
    int64_t recheck_ns;
    dt_track sent; /* what the others believe */
};

static void let_go(dt_owners *owners, dt_ghost *ghost)
{
    dt_track_free(&ghost->owned->sent);
    free(ghost->owned);
    ghost->owned = NULL;
    ghost->stamp = 0;
    owners->count--;
}

/* The ghost as it is now, as a PDU. */
static void describe(const dt_owners *owners, dt_ghost *ghost, dt_exercise_time now, dt_buffer *out)
{
    dt_entity entity;
    dt_part parts[DT_ENTITY_MAX_PARTS];
    dt_pdu_get_state(ghost->pdu, &entity);
    const dt_track *track = dt_ghosts_track(owners->ghosts, ghost);
    dt_body body;
    dt_track_at(track, now.seconds, false, &body, parts);
    if (now.seconds > ghost->heard_s) {
        dt_motion motion = dt_body_motion(&body);
        entity.motion = dt_body_to_pdu(&motion, entity.algorithm);
    }
    entity.parts = parts;
    entity.part_count = track->part_count;
    entity.appearance |=
        (ghost->gone ? DT_APPEARANCE_DEACTIVATED : 0) | (now.frozen ? DT_APPEARANCE_FROZEN : 0);
    dt_pdu_put_state(out, ghost->pdu[DT_AT_VERSION], &entity);
}

static void send_state(dt_owners *owners, dt_ghost *ghost, dt_entity_moment now)
{
    uint8_t pdu[DT_STATE_BYTES + DT_ENTITY_MAX_PARTS * DT_PART_BYTES];
    dt_buffer out = dt_buffer_over(pdu, sizeof pdu);
    describe(owners, ghost, now.exercise, &out);
    bool sent = owners->send(owners->context, pdu, out.size);

    dt_owned *owned = ghost->owned;
    dt_track_follow(&owned->sent, (dt_state){pdu, pdu + DT_STATE_BYTES}, now.exercise.seconds,
                    DT_SNAPPING, 0);
    owned->heartbeat_ns =
        now.real_ns + (sent ? (int64_t)(owners->rules.heartbeat_s * 1e9) : RECHECK_NS);
    owned->recheck_ns = DT_NEVER;
    if (ghost->gone) /* if that was lost, the others' time-outs do the same */
        let_go(owners, ghost);
}

/* Returns whether it sent a PDU. */
static bool send_if_needed(dt_owners *owners, dt_ghost *ghost, dt_entity_moment now)
{
    dt_owned *owned = ghost->owned;
    owned->recheck_ns = now.real_ns + RECHECK_NS;
    if (now.real_ns < owned->heartbeat_ns &&
        !dt_tracks_differ(dt_ghosts_track(owners->ghosts, ghost), &owned->sent,
                          now.exercise.seconds, owners->rules.position_threshold_m,
                          owners->rules.angle_threshold_deg))
        return false;
    send_state(owners, ghost, now);
    return true;
}

static bool differ_beyond_motion(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a + DT_AT_FORCE, b + DT_AT_FORCE, DT_AT_VELOCITY - DT_AT_FORCE) != 0 ||
           memcmp(a + DT_AT_APPEARANCE, b + DT_AT_APPEARANCE, 4) != 0 ||
           a[DT_AT_ALGORITHM] != b[DT_AT_ALGORITHM] ||
           memcmp(a + DT_AT_MARKING, b + DT_AT_MARKING, DT_STATE_BYTES - DT_AT_MARKING) != 0;
}

static dt_status give_id(dt_owners *owners, uint8_t *pdu, dt_error *error)
{
    for (int tried = 0; tried < LAST_NUMBER; tried++) {
        owners->last_id.number = owners->last_id.number % LAST_NUMBER + 1;
        if (!dt_ghosts_find(owners->ghosts, owners->last_id)) {
            dt_store_id(pdu + DT_AT_ID, owners->last_id);
            return DT_OK;
        }
    }
    return dt_fail(error, DT_FULL,
                   "all %d entity numbers of application %u:%u are in use; give the entity an id "
                   "of another application",
                   LAST_NUMBER, owners->last_id.site, owners->last_id.application);
}

static dt_status claim(dt_owners *owners, const void *owner, dt_dis_id id, dt_ghost **claimed,
                       dt_error *error)
{
    char text[DT_DIS_TEXT_BYTES];
    dt_ghost *ghost = dt_ghosts_find(owners->ghosts, id);
    if (ghost && !ghost->gone && !(ghost->owned && ghost->owned->owner == owner))
        return dt_fail(error, DT_CONFLICT, "entity %s is another %s's; choose another id",
                       dt_dis_id_format(text, id), ghost->owned ? "client" : "simulator");
    if (!ghost)
        ghost = dt_ghosts_add(owners->ghosts, id);
    if (!ghost)
        return dt_fail(error, DT_FULL, "the service holds %zu entities already; raise maxEntities",
                       owners->ghosts->count);
    if (!ghost->owned) {
        ghost->owned = calloc(1, sizeof *ghost->owned);
        if (!ghost->owned)
            return dt_fail_memory(error);
        owners->count++;
    }
    ghost->owned->owner = owner;
    *claimed = ghost;
    return DT_OK;
}

dt_status dt_owners_write(dt_owners *owners, const void *owner, uint8_t *pdu, size_t size,
                          dt_entity_moment now, dt_error *error)
{
    if (dt_dis_id_key(dt_load_id(pdu + DT_AT_ID)) == 0)
        DT_TRY(give_id(owners, pdu, error));
    dt_ghost *ghost;
    DT_TRY(claim(owners, owner, dt_load_id(pdu + DT_AT_ID), &ghost, error));
    if (ghost->gone || differ_beyond_motion(ghost->pdu, pdu))
        ghost->owned->heartbeat_ns = 0;
    if (!dt_ghosts_file(owners->ghosts, ghost, (dt_pdu){pdu, size}, now.exercise.seconds)) {
        if (ghost->gone)
            let_go(owners, ghost);
        return dt_fail_memory(error);
    }
    send_if_needed(owners, ghost, now);
    return DT_OK;
}

void dt_owners_release(dt_owners *owners, const void *owner)
{
    for (size_t i = 0; owners->count > 0 && i < owners->ghosts->count; i++) {
        dt_ghost *ghost = &owners->ghosts->all[i];
        if (ghost->owned && ghost->owned->owner == owner) {
            ghost->owned->heartbeat_ns = 0;
            dt_ghosts_deactivate(owners->ghosts, ghost);
        }
    }
}

void dt_owners_resend(dt_owners *owners)
{
    for (size_t i = 0; i < owners->ghosts->count; i++)
        if (owners->ghosts->all[i].owned)
            owners->ghosts->all[i].owned->heartbeat_ns = 0;
}

static int64_t due_ns(const dt_ghost *ghost)
{
    return ghost->owned ? dt_earlier(ghost->owned->heartbeat_ns, ghost->owned->recheck_ns)
                        : DT_NEVER;
}

int64_t dt_owners_sweep(dt_owners *owners, dt_entity_moment now)
{
    int64_t next_ns = DT_NEVER;
    size_t total = owners->count > 0 ? owners->ghosts->count : 0;
    for (size_t looked = 0, sent = 0; looked < total; looked++) {
        if (sent == ALLOWANCE)
            return now.real_ns;
        owners->cursor = owners->cursor + 1 < total ? owners->cursor + 1 : 0;
        dt_ghost *ghost = &owners->ghosts->all[owners->cursor];
        if (ghost->owned && due_ns(ghost) <= now.real_ns)
            sent += send_if_needed(owners, ghost, now);
        next_ns = dt_earlier(next_ns, due_ns(ghost));
    }
    return next_ns;
}

void dt_owners_finish(dt_owners *owners, dt_entity_moment now)
{
    while (owners->count > 0)
        dt_owners_sweep(owners, now);
}
