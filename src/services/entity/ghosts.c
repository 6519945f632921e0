/* A ghost's life: heard, looked at, and gone. */
#include "services/entity/ghosts.h"

#include <stdlib.h>

/* No network holds a datagram back for longer. An older timestamp after that is a new clock. */
#define REORDER_S 5.0
#define STALE_RUN 3

static void notice(dt_ghosts *ghosts, const dt_ghost *ghost, dt_event_kind kind, bool timed_out)
{
    dt_presence entity = {.id = dt_load_id(ghost->pdu + DT_AT_ID),
                          .type = dt_load_type(ghost->pdu + DT_AT_ENTITY_TYPE),
                          .force = ghost->pdu[DT_AT_FORCE],
                          .timed_out = timed_out};
    if (ghosts->notice)
        ghosts->notice(ghosts->context, kind, &entity);
}

static void go(dt_ghosts *ghosts, dt_ghost *ghost, bool timed_out)
{
    if (ghost->gone)
        return;
    ghost->gone = true;
    ghosts->present--;
    ghosts->timed_out += timed_out;
    ghosts->deactivated += !timed_out;
    notice(ghosts, ghost, DT_EVENT_WENT, timed_out);
}

void dt_ghosts_deactivate(dt_ghosts *ghosts, dt_ghost *ghost)
{
    go(ghosts, ghost, false);
}

static bool make_record_room(dt_ghost *ghost, size_t count)
{
    if (count <= ghost->record_room)
        return true;
    uint8_t *records = realloc(ghost->records, count * DT_PART_BYTES);
    if (!records)
        return false;
    ghost->records = records;
    ghost->record_room = (uint8_t)count;
    return true;
}

/* What follows from the bytes that were just filed. */
static inline void take_note(dt_ghosts *ghosts, dt_ghost *ghost, double now_s)
{
    float interval_s = (float)(now_s - ghost->heard_s);
    ghost->interval_s += ((interval_s < 2 ? interval_s : 2) - ghost->interval_s) / 16;
    ghost->heard_s = now_s;
    ghost->unread += ghost->unread < UINT8_MAX;
    if (dt_load_be32(ghost->pdu + DT_AT_APPEARANCE) & DT_APPEARANCE_DEACTIVATED) {
        go(ghosts, ghost, false);
    } else if (ghost->gone) {
        ghost->gone = false;
        ghost->snaps = true;
        ghost->interval_s = 1;
        ghosts->present++;
        notice(ghosts, ghost, DT_EVENT_CAME, false);
    }
}

bool dt_ghosts_file(dt_ghosts *ghosts, dt_ghost *ghost, dt_pdu pdu, double now_s)
{
    size_t count = pdu.bytes[DT_AT_PART_COUNT];
    if (!make_record_room(ghost, count))
        return false;
    memcpy(ghost->pdu, pdu.bytes, DT_STATE_BYTES);
    if (count > 0)
        memcpy(ghost->records, pdu.bytes + DT_STATE_BYTES, count * DT_PART_BYTES);
    take_note(ghosts, ghost, now_s);
    return true;
}

/* An update may hold only the parts that changed, so the others are kept. */
static void merge_record(dt_ghost *ghost, const uint8_t *record)
{
    size_t count = ghost->pdu[DT_AT_PART_COUNT], i = 0;
    for (; i < count; i++) {
        const uint8_t *known = ghost->records + i * DT_PART_BYTES;
        if (known[0] == record[0] && memcmp(known + 4, record + 4, 4) == 0)
            break;
    }
    if (i == DT_ENTITY_MAX_PARTS || !make_record_room(ghost, i + 1))
        return;
    memcpy(ghost->records + i * DT_PART_BYTES, record, DT_PART_BYTES);
    ghost->pdu[DT_AT_PART_COUNT] += i == count;
}

static void file_update(dt_ghosts *ghosts, dt_ghost *ghost, dt_pdu pdu, double now_s)
{
    dt_pdu_apply_update(ghost->pdu, pdu.bytes);
    for (size_t i = 0; i < pdu.bytes[DT_AT_PART_COUNT]; i++)
        merge_record(ghost, pdu.bytes + DT_UPDATE_BYTES + i * DT_PART_BYTES);
    take_note(ghosts, ghost, now_s);
}

static bool is_late(dt_ghost *ghost, uint32_t stamp, double now_s)
{
    double step_s = dt_timestamp_seconds(ghost->stamp, stamp);
    bool same_clock = stamp != 0 && ghost->stamp != 0 && (stamp ^ ghost->stamp) % 2 == 0;
    if (step_s >= 0 || !same_clock || now_s - ghost->heard_s > REORDER_S)
        return false;
    /* A run of very old ones is a sender that has started again. */
    return step_s > -REORDER_S || ++ghost->stale_run < STALE_RUN;
}

dt_hearing dt_ghosts_hear(dt_ghosts *ghosts, dt_pdu pdu, dt_exercise_time now)
{
    bool whole = pdu.bytes[DT_AT_TYPE] == DT_PDU_STATE;
    dt_dis_id id = dt_load_id(pdu.bytes + DT_AT_ID);
    uint32_t stamp = dt_load_be32(pdu.bytes + DT_AT_STAMP);
    dt_ghost *ghost = dt_ghosts_find(ghosts, id);
    if (!whole && (!ghost || ghost->gone))
        return DT_HEARD_UNKNOWN;
    if (!ghost)
        ghost = dt_ghosts_add(ghosts, id);
    if (!ghost)
        return DT_HEARD_NO_ROOM;
    if (ghost->owned)
        return DT_HEARD_OURS;
    if (is_late(ghost, stamp, now.seconds))
        return DT_HEARD_LATE;

    ghost->stamp = stamp;
    ghost->stale_run = 0;
    ghost->snaps |= now.frozen; /* a blend would never end */
    if (whole)
        return dt_ghosts_file(ghosts, ghost, pdu, now.seconds) ? DT_HEARD : DT_HEARD_NO_ROOM;
    file_update(ghosts, ghost, pdu, now.seconds);
    return DT_HEARD;
}

/* Under DIS 7 an entity that stands still may keep silent for much longer. */
static bool may_rest(const dt_ghost *ghost)
{
    uint32_t moving = 0;
    for (size_t i = 0; i < 3; i++)
        moving |= dt_load_be32(ghost->pdu + DT_AT_VELOCITY + 4 * i) << 1; /* -0 is 0 too */
    return ghost->pdu[DT_AT_VERSION] >= 7 && !moving;
}

/* When it will be removed, if nothing more is heard of it. */
static double expiry_of(const dt_ghost_rules *rules, const dt_ghost *ghost)
{
    if (ghost->owned)
        return INFINITY;
    if (ghost->gone)
        return ghost->heard_s + REORDER_S;
    bool rests = may_rest(ghost) && rules->stationary_timeout_s > rules->timeout_s;
    return ghost->heard_s + (rests ? rules->stationary_timeout_s : rules->timeout_s);
}

double dt_ghosts_expire(dt_ghosts *ghosts, double now_s)
{
    double next_s = now_s + fmin(ghosts->rules.timeout_s, REORDER_S); /* for PDUs still to come */
    for (size_t i = ghosts->count; i-- > 0;) {
        double expiry_s = expiry_of(&ghosts->rules, &ghosts->all[i]);
        if (expiry_s < now_s) {
            go(ghosts, &ghosts->all[i], true);
            dt_ghosts_remove(ghosts, i);
        } else if (expiry_s < next_s) {
            next_s = expiry_s;
        }
    }
    return next_s;
}

const dt_track *dt_ghosts_track(const dt_ghosts *ghosts, dt_ghost *ghost)
{
    if (ghost->unread == 0)
        return &ghost->track;
    /* With PDUs in between that nobody saw, the old track is no place to start from. */
    bool watched = ghost->unread == 1 || ghost->heard_s - ghost->shown_s < 0.1;
    bool blends = watched && !ghost->snaps && !ghost->owned;
    dt_track_follow(&ghost->track, (dt_state){ghost->pdu, ghost->records}, ghost->heard_s,
                    blends ? (dt_smoothing)ghosts->rules.smoothing : DT_SNAPPING,
                    ghost->interval_s / 2);
    ghost->unread = 0;
    ghost->snaps = false;
    return &ghost->track;
}

static bool among(uint32_t wanted, unsigned value)
{
    return wanted == 0 || (value < 32 && wanted >> value & 1);
}

static bool is_asked_for(const dt_entity_question *question, const dt_ghost *ghost)
{
    const uint8_t *pdu = ghost->pdu;
    dt_dis_id id = dt_load_id(pdu + DT_AT_ID), asked = question->id;
    return !ghost->gone && among(question->kinds, pdu[DT_AT_ENTITY_TYPE]) &&
           among(question->domains, pdu[DT_AT_ENTITY_TYPE + 1]) &&
           among(question->forces, pdu[DT_AT_FORCE]) && (!asked.site || asked.site == id.site) &&
           (!asked.application || asked.application == id.application) &&
           (!asked.number || asked.number == id.number);
}

static void sight(dt_ghosts *ghosts, dt_ghost *ghost, const dt_entity_question *question,
                  double now_s, dt_buffer *out)
{
    if (!is_asked_for(question, ghost))
        return;
    const dt_track *track = dt_ghosts_track(ghosts, ghost);
    size_t bytes = dt_sighting_bytes(track->part_count);
    dt_sighting *seen = dt_buffer_extend(out, bytes);
    if (!seen)
        return;
    ghost->shown_s = now_s;
    dt_track_at(track, now_s, !question->unsmoothed, &seen->body, (dt_part *)(seen + 1));
    dt_vector position = seen->body.position;
    if (question->cosine > 0 &&
        dt_dot(position, question->axis) < question->cosine * dt_length(position)) {
        out->size -= bytes;
        return;
    }
    const uint8_t *pdu = ghost->pdu;
    seen->id = dt_load_id(pdu + DT_AT_ID);
    seen->force = pdu[DT_AT_FORCE];
    seen->algorithm = pdu[DT_AT_ALGORITHM];
    seen->type = dt_load_type(pdu + DT_AT_ENTITY_TYPE);
    seen->alternative_type = dt_load_type(pdu + DT_AT_ALTERNATIVE_TYPE);
    seen->appearance = dt_load_be32(pdu + DT_AT_APPEARANCE);
    seen->capabilities = dt_load_be32(pdu + DT_AT_CAPABILITIES);
    dt_load_marking(pdu + DT_AT_MARKING, seen->marking);
    seen->age_s = (float)(now_s - ghost->heard_s);
    seen->part_count = track->part_count;
    seen->local = ghost->owned != NULL;
}

void dt_ghosts_answer(dt_ghosts *ghosts, const dt_entity_question *question, double now_s,
                      dt_buffer *out)
{
    dt_dis_id id = question->id;
    if (id.site && id.application && id.number) {
        dt_ghost *ghost = dt_ghosts_find(ghosts, id);
        if (ghost)
            sight(ghosts, ghost, question, now_s, out);
        return;
    }
    for (size_t i = 0; i < ghosts->count && !out->failed; i++) {
        const size_t ahead = 8;
        if (i + ahead < ghosts->count)
            __builtin_prefetch(ghosts->all[i + ahead].track.parts);
        sight(ghosts, &ghosts->all[i], question, now_s, out);
    }
}
