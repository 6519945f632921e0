#include "services/dis/reckon.h"
#include "support/pdus.h"
#include "util/hash.h"

/* The reference integrates the equations of motion in small steps, with a matrix whose rows are
 * the body's axes. It shares no formula with the code under test. */
typedef struct model {
    double position[3], velocity[3], axes[3][3];
} model;

typedef struct laws {
    bool moves, accelerates, rotates, body_axes;
    double gain[3], spin[3];
} laws;

static model rate_of(const model *m, const laws *l)
{
    model rate = {0};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        rate.velocity[i] = l->accelerates ? l->gain[i] : 0;
        for (int c = 0; c < 3; c++) {
            rate.axes[i][c] = l->spin[k] * m->axes[j][c] - l->spin[j] * m->axes[k][c];
            rate.position[c] += l->moves * m->velocity[i] * (l->body_axes ? m->axes[i][c] : i == c);
        }
    }
    return rate;
}

static model stepped(model m, const model *rate, double dt)
{
    for (int i = 0; i < 3; i++) {
        m.position[i] += dt * rate->position[i];
        m.velocity[i] += dt * rate->velocity[i];
        for (int c = 0; c < 3; c++)
            m.axes[i][c] += dt * rate->axes[i][c];
    }
    return m;
}

static model integrated(model m, const laws *l, double seconds)
{
    const int steps = 500;
    double dt = seconds / steps;
    for (int i = 0; i < steps; i++) { /* Runge and Kutta's fourth order */
        model k1 = rate_of(&m, l), a = stepped(m, &k1, dt / 2);
        model k2 = rate_of(&a, l), b = stepped(m, &k2, dt / 2);
        model k3 = rate_of(&b, l), c = stepped(m, &k3, dt), k4 = rate_of(&c, l);
        m = stepped(stepped(stepped(stepped(m, &k1, dt / 6), &k2, dt / 3), &k3, dt / 3), &k4,
                    dt / 6);
    }
    return m;
}

static model model_of(const dt_motion *sent)
{
    double psi = sent->angles.heading * DT_DEGREE, theta = sent->angles.pitch * DT_DEGREE;
    double phi = sent->angles.roll * DT_DEGREE;
    double cp = cos(psi), sp = sin(psi), ct = cos(theta), st = sin(theta), cf = cos(phi),
           sf = sin(phi);
    return (model){{sent->position.x, sent->position.y, sent->position.z},
                   {sent->velocity.x, sent->velocity.y, sent->velocity.z},
                   {{ct * cp, ct * sp, -st},
                    {sf * st * cp - cf * sp, sf * st * sp + cf * cp, sf * ct},
                    {cf * st * cp + sf * sp, cf * st * sp - sf * cp, cf * ct}}};
}

static dt_vector any_vector(uint64_t *random, double size)
{
    dt_vector v;
    v.x = dt_random_between(random, -size, size);
    v.y = dt_random_between(random, -size, size);
    v.z = dt_random_between(random, -size, size);
    return v;
}

static void compare_with_integration(const dt_motion *sent, unsigned n, double seconds)
{
    dt_vector a = sent->acceleration, w = sent->angular_velocity;
    laws l = {.moves = n >= 2,
              .accelerates = n == 4 || n == 5 || n >= 8,
              .rotates = n == 3 || n == 4 || n == 7 || n == 8,
              .body_axes = n >= 6,
              {a.x, a.y, a.z},
              {w.x, w.y, w.z}};
    model start = model_of(sent), end = integrated(start, &l, seconds), rate = rate_of(&end, &l);

    dt_body body = dt_body_from_pdu(sent, n), later;
    dt_reckon(&body, n, seconds, &later);
    dt_motion motion = dt_body_motion(&later);
    CHECK_VECTOR(motion.position, end.position[0], end.position[1], end.position[2], 1e-4);
    if (l.moves)
        CHECK_VECTOR(motion.velocity, rate.position[0], rate.position[1], rate.position[2], 1e-4);
    model turned = model_of(&motion);
    for (int i = 0; i < 9; i++)
        CHECK_NEAR(turned.axes[i / 3][i % 3], (l.rotates ? end : start).axes[i / 3][i % 3], 1e-6);
}

TEST(every_dead_reckoning_algorithm_agrees_with_numerical_integration)
{
    const double spins[] = {0, 1e-9, 1e-4, 0.015, 0.03, 1};
    uint64_t random = test_seed();
    for (unsigned round = 0; round < 300; round++) {
        dt_vector euler = any_vector(&random, 180);
        dt_motion sent = {.angles = {euler.x, euler.y / 2, euler.z}};
        sent.position = any_vector(&random, 6e6);
        sent.velocity = any_vector(&random, 300);
        sent.acceleration = any_vector(&random, 30);
        sent.angular_velocity = any_vector(&random, spins[round / 10 % DT_COUNT(spins)]);
        test_context("round %u", round);
        compare_with_integration(&sent, round % 10, 5);
    }
}

TEST(dead_reckoning_in_body_axes_without_rotation_goes_straight_ahead)
{
    dt_motion sent = {.velocity = {10, 0, 0}, .angles = {90, 0, 0}};
    dt_body body = dt_body_from_pdu(&sent, 8), later;
    dt_reckon(&body, 8, 1, &later);
    CHECK_VECTOR(later.position, 0, 10, 0, 1e-12);
}

TEST(dead_reckoning_in_body_axes_is_sent_no_centripetal_acceleration)
{
    /* Along y at 10 m/s, turning right at half a radian a second. */
    dt_motion turning = {.velocity = {0, 10, 0},
                         .acceleration = {-5, 0, 0},
                         .angles = {90, 0, 0},
                         .angular_velocity = {0, 0, 0.5}};
    dt_motion sent = dt_body_to_pdu(&turning, 8);
    CHECK_VECTOR(sent.velocity, 10, 0, 0, 1e-12);
    CHECK_VECTOR(sent.acceleration, 0, 0, 0, 1e-12);
}
