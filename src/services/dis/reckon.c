#include "services/dis/reckon.h"

#include <dt/dis.h>

enum trait {
    MOVES = 1,
    ACCELERATES = 2,
    ROTATES = 4,
    BODY_AXES = 8
};

static unsigned traits_of(unsigned algorithm)
{
    static const unsigned char traits[] = {
        [DT_RECKON_FPW] = MOVES,
        [DT_RECKON_RPW] = MOVES | ROTATES,
        [DT_RECKON_RVW] = MOVES | ACCELERATES | ROTATES,
        [DT_RECKON_FVW] = MOVES | ACCELERATES,
        [DT_RECKON_FPB] = BODY_AXES | MOVES,
        [DT_RECKON_RPB] = BODY_AXES | MOVES | ROTATES,
        [DT_RECKON_RVB] = BODY_AXES | MOVES | ACCELERATES | ROTATES,
        [DT_RECKON_FVB] = BODY_AXES | MOVES | ACCELERATES,
    };
    return algorithm < sizeof traits ? traits[algorithm] : 0;
}

dt_body dt_body_of(const dt_motion *m)
{
    return (dt_body){m->position, m->velocity, m->acceleration, dt_rotation_of_angles(m->angles),
                     m->angular_velocity};
}

dt_motion dt_body_motion(const dt_body *b)
{
    dt_axes axes = dt_rotation_axes(b->attitude);
    return (dt_motion){b->position, b->velocity, b->acceleration, dt_angles_of_axes(&axes),
                       b->spin};
}

/* Rates as a body that spins sees them. */
typedef struct body_rates {
    dt_vector velocity, gain;
} body_rates;

static body_rates rates_in_body(const dt_body *body)
{
    dt_rotation back = dt_rotation_inverse(body->attitude);
    dt_vector velocity = dt_rotate(back, body->velocity);
    return (body_rates){velocity, dt_difference(dt_rotate(back, body->acceleration),
                                                dt_cross(body->spin, velocity))};
}

static void set_world_rates(dt_body *body, dt_rotation attitude, body_rates rates)
{
    body->velocity = dt_rotate(attitude, rates.velocity);
    body->acceleration =
        dt_rotate(attitude, dt_sum(rates.gain, dt_cross(body->spin, rates.velocity)));
}

dt_body dt_body_from_pdu(const dt_motion *sent, unsigned algorithm)
{
    dt_body body = dt_body_of(sent);
    if (traits_of(algorithm) & BODY_AXES)
        set_world_rates(&body, body.attitude, (body_rates){sent->velocity, sent->acceleration});
    return body;
}

dt_motion dt_body_to_pdu(const dt_motion *geocentric, unsigned algorithm)
{
    dt_motion sent = *geocentric;
    if (traits_of(algorithm) & BODY_AXES) {
        dt_body body = dt_body_of(geocentric);
        body_rates rates = rates_in_body(&body);
        sent.velocity = rates.velocity;
        sent.acceleration = rates.gain;
    }
    return sent;
}

/* How far a body goes, in the axes that it started with, while it turns through `turn`.
 *
 * With q = |turn| and S the cross product by `turn`, the rotation so far is, by Rodrigues,
 * I + (sin q / q) S + ((1 - cos q) / q^2) S^2. Integrating it against a velocity V + A t gives
 *     t (I + c2 S + c3 S^2) V  +  t^2 (I / 2 + (c2 - c3) S + (c3 - c4) S^2) A
 * where c2 = (1 - cos q) / q^2, c3 = (q - sin q) / q^3 and c4 = (1 / 2 - c2) / q^2. */
static dt_vector curved_path(body_rates rates, dt_vector turn, double t)
{
    double q2 = dt_dot(turn, turn), c2, c3, c4;
    if (q2 < 0.01) { /* the closed forms cancel to nothing */
        c4 = 1. / 24 - q2 * (1. / 720 - q2 * (1. / 40320));
        c3 = 1. / 6 - q2 * (1. / 120 - q2 * (1. / 5040 - q2 * (1. / 362880)));
        c2 = 1. / 2 - q2 * c4;
    } else {
        double q = sqrt(q2);
        dt_turn whole = dt_turn_of(q);
        c2 = (1 - whole.cos) / q2;
        c3 = (q - whole.sin) / (q2 * q);
        c4 = (1. / 2 - c2) / q2;
    }
    dt_vector v = dt_scaled(rates.velocity, t), a = dt_scaled(rates.gain, t * t);
    dt_vector under_s2 = dt_plus(dt_scaled(v, c3), c3 - c4, a);
    dt_vector under_s = dt_sum(dt_plus(dt_scaled(v, c2), c2 - c3, a), dt_cross(turn, under_s2));
    return dt_sum(dt_plus(v, 0.5, a), dt_cross(turn, under_s));
}

void dt_reckon(const dt_body *body, unsigned algorithm, double t, dt_body *restrict later)
{
    unsigned traits = traits_of(algorithm);
    *later = *body;
    dt_vector turn = dt_scaled(body->spin, t);
    dt_rotation turned = body->attitude;
    if (traits & (ROTATES | BODY_AXES))
        turned = dt_rotation_then(body->attitude, dt_rotation_about(turn));
    if (traits & ROTATES)
        later->attitude = turned;

    if (traits & BODY_AXES) {
        body_rates rates = rates_in_body(body);
        if (!(traits & ACCELERATES))
            rates.gain = (dt_vector){0};
        later->position =
            dt_sum(body->position, dt_rotate(body->attitude, curved_path(rates, turn, t)));
        rates.velocity = dt_plus(rates.velocity, t, rates.gain);
        set_world_rates(later, turned, rates);
    } else if (traits & ACCELERATES) {
        later->position =
            dt_plus(body->position, t, dt_plus(body->velocity, t / 2, body->acceleration));
        later->velocity = dt_plus(body->velocity, t, body->acceleration);
    } else if (traits & MOVES) {
        later->position = dt_plus(body->position, t, body->velocity);
    }
}
