/* The report smooths by fitting a line or a Hermite spline from the state that is shown to a goal
 * on the new track. Here the same curve is fitted to the difference between the two, and added to
 * the new track. That is the same path for an entity that goes straight, and follows the bend for
 * one that does not. */
#include "services/entity/track.h"

#include <stdlib.h>

/* An entity that is this far from its ghost has been moved, and did not travel. */
#define JUMP_M 500.0

#define METRIC(parameter) ((parameter) % 32)

static bool is_angle(const dt_part *part)
{
    unsigned metric = METRIC(part->parameter);
    return metric == DT_METRIC_AZIMUTH || metric == DT_METRIC_ELEVATION ||
           metric == DT_METRIC_ROTATION;
}

static float part_difference(const dt_part *a, const dt_part *b)
{
    float difference = a->value - b->value;
    return is_angle(a) ? remainderf(difference, (float)(2 * DT_PI)) : difference;
}

/* The articulated part with this parameter. It is usually at `guess`. */
static const dt_part *find_part(const dt_part *parts, size_t count, uint32_t parameter,
                                size_t guess)
{
    for (size_t tried = 0, i = guess; tried < count; tried++, i++) {
        if (i >= count)
            i = 0;
        if (parts[i].parameter == parameter && !parts[i].attached)
            return &parts[i];
    }
    return NULL;
}

static void take_parts(dt_track *track, dt_state state)
{
    dt_part parts[DT_ENTITY_MAX_PARTS];
    uint32_t count = dt_pdu_get_parts(state.records, state.fixed[DT_AT_PART_COUNT], parts);
    if (count != track->part_count) {
        free(track->parts);
        track->parts = count ? malloc(count * sizeof *track->parts) : NULL;
        track->part_count = track->parts ? (uint8_t)count : 0;
    }
    for (size_t i = 0; i < track->part_count; i++) {
        bool may_have_rate = !parts[i].attached && parts[i].parameter % 2 == 1;
        const dt_part *rate =
            may_have_rate ? find_part(parts, count, parts[i].parameter + 1, i + 1) : NULL;
        track->parts[i] = (dt_track_part){parts[i], .rate = rate ? rate->value : 0};
    }
}

static void snap(dt_track *track, dt_state state, double now_s)
{
    dt_entity sent;
    dt_pdu_get_state(state.fixed, &sent);
    track->start_s = now_s;
    track->blend_s = 0;
    track->algorithm = sent.algorithm;
    track->held = sent.appearance & DT_APPEARANCE_FROZEN;
    track->body = dt_body_from_pdu(&sent.motion, sent.algorithm);
    take_parts(track, state);
}

/* How fast the track is seen to move, whatever velocity it reports. */
static dt_vector seen_velocity(const dt_track *track, double now_s, dt_vector position)
{
    const double step_s = 1e-4;
    dt_body next;
    dt_track_at(track, now_s + step_s, true, &next, NULL);
    return dt_scaled(dt_difference(next.position, position), 1 / step_s);
}

void dt_track_follow(dt_track *track, dt_state state, double now_s, dt_smoothing smoothing,
                     double blend_s)
{
    if (smoothing == DT_SNAPPING) {
        snap(track, state, now_s);
        return;
    }
    dt_part old_parts[DT_ENTITY_MAX_PARTS];
    size_t old_count = track->part_count;
    dt_body old;
    dt_track_at(track, now_s, true, &old, old_parts);
    dt_vector old_velocity = seen_velocity(track, now_s, old.position);

    snap(track, state, now_s);
    track->position_error = dt_difference(old.position, track->body.position);
    if (dt_length(track->position_error) > JUMP_M)
        return;
    track->velocity_error =
        dt_difference(old_velocity, seen_velocity(track, now_s, track->body.position));
    track->attitude_error = dt_rotation_vector(
        dt_rotation_then(dt_rotation_inverse(track->body.attitude), old.attitude));
    for (size_t i = 0; i < track->part_count; i++) {
        const dt_part *part = &track->parts[i].part;
        const dt_part *before = find_part(old_parts, old_count, part->parameter, i);
        if (before && !part->attached)
            track->parts[i].error = part_difference(before, part);
    }
    track->smoothing = (uint8_t)smoothing;
    track->blend_s = (float)blend_s;
}

void dt_track_free(dt_track *track)
{
    free(track->parts);
    *track = (dt_track){0};
}

void dt_track_at(const dt_track *track, double now_s, bool smoothed, dt_body *body, dt_part *parts)
{
    double since_s = now_s > track->start_s ? now_s - track->start_s : 0;
    double moving_s = track->held ? 0 : since_s, left = 0;
    dt_reckon(&track->body, track->algorithm, moving_s, body);

    if (smoothed && since_s < track->blend_s) {
        double done = since_s / track->blend_s;
        left = 1 - done;
        if (track->smoothing == DT_HERMITE) {
            body->position = dt_plus(body->position, since_s * left * left, track->velocity_error);
            left *= left * (1 + 2 * done);
        }
        body->position = dt_plus(body->position, left, track->position_error);
        body->attitude = dt_rotation_then(
            body->attitude, dt_rotation_about(dt_scaled(track->attitude_error, left)));
    }
    for (size_t i = 0; parts && i < track->part_count; i++) {
        const dt_track_part *from = &track->parts[i];
        parts[i] = from->part;
        parts[i].value = from->part.value + (float)(moving_s * from->rate + left * from->error);
    }
}

static bool parts_differ(const dt_part *a, const dt_part *b, double distance_m, double angle_rad)
{
    if (a->attached != b->attached || a->parameter != b->parameter || a->parent != b->parent)
        return true;
    if (a->attached)
        return a->changes != b->changes || memcmp(&a->type, &b->type, sizeof a->type) != 0;
    bool is_rate = a->parameter % 2 == 0; /* it shows in its value soon enough */
    return !is_rate && fabsf(part_difference(a, b)) > (is_angle(a) ? angle_rad : distance_m / 20);
}

bool dt_tracks_differ(const dt_track *a, const dt_track *b, double now_s, double distance_m,
                      double angle_deg)
{
    dt_part a_parts[DT_ENTITY_MAX_PARTS], b_parts[DT_ENTITY_MAX_PARTS];
    dt_body at_a, at_b;
    dt_track_at(a, now_s, false, &at_a, a_parts);
    dt_track_at(b, now_s, false, &at_b, b_parts);
    dt_rotation between = dt_rotation_then(dt_rotation_inverse(at_a.attitude), at_b.attitude);
    if (a->part_count != b->part_count ||
        dt_length(dt_difference(at_a.position, at_b.position)) > distance_m ||
        dt_length(dt_rotation_vector(between)) > angle_deg * DT_DEGREE)
        return true;
    for (size_t i = 0; i < a->part_count; i++)
        if (parts_differ(&a_parts[i], &b_parts[i], distance_m, angle_deg * DT_DEGREE))
            return true;
    return false;
}
