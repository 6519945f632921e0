/* The sizes are round figures for the scissors bridge of an M60 AVLB. */
#include "dtr/bridge/span.h"

#include <dt/fluid.h>

#define SHORTEST_M 4.0
#define WIDTH_M 4.0
#define DEPTH_M 0.9     /* of the girder, at full length; a shorter span is in proportion */
#define RAMP_SHARE 0.25 /* of the length, at each end */
#define SEAT_M 0.9      /* of bank under each end */
#define ROUGHEST_M 0.8  /* from a seat's lowest point to its highest */
#define STEEPEST 0.14   /* from one bank to the other */
#define WETTEST_M 0.3
#define SLACK_M 0.3 /* by which the ground may stray before it is a gap, or is in the way */
#define LOST_M 0.5  /* by which the ground must drop to bear no more */
#define PROFILE_STEP_M 0.25

enum {
    SEAT_ACROSS = 7,
    SEAT_POINTS = 3 * SEAT_ACROSS
};

double dt_span_along_m(const dt_bridge *span, uint32_t joint)
{
    static const double shares[] = {0, RAMP_SHARE, 1 - RAMP_SHARE, 1};
    return dt_bridge_length_m(span) * shares[joint < DT_COUNT(shares) ? joint : 0];
}

double dt_span_depth_m(const dt_bridge *span)
{
    return DEPTH_M * dt_bridge_length_m(span) / DT_BRIDGE_SPAN_M;
}

/* ---- Seats ---- */

static dt_status read_seat(const dtdb *ground, const dt_bridge *span, int end,
                           double heights[SEAT_POINTS])
{
    for (int i = 0; i < SEAT_POINTS; i++) {
        int row = i / SEAT_ACROSS, column = i % SEAT_ACROSS;
        double in_m = SEAT_M * row / 2, right_m = ((column + 0.5) / SEAT_ACROSS - 0.5) * WIDTH_M;
        DT_TRY(dt_bridge_ground(ground, span, right_m, end ? dt_bridge_length_m(span) - in_m : in_m,
                                &heights[i]));
    }
    return DT_OK;
}

static dt_status fit_seat(const dtdb *ground, const dtdb *water, dt_bridge *span, int end,
                          dt_error *error)
{
    const char *name = end ? "far" : "near";
    dt_point at = span->ends[end];
    double heights[SEAT_POINTS], low = INFINITY, high = -INFINITY, sum = 0;
    DT_TRY(read_seat(ground, span, end, heights));
    for (int i = 0; i < SEAT_POINTS; i++) {
        low = fmin(low, heights[i]);
        high = fmax(high, heights[i]);
        sum += heights[i];
    }
    span->bank_z[end] = sum / SEAT_POINTS;

    dt_fluid_sample wet;
    if (water && dt_fluid_point(water, ground, at.x, at.y, &wet) == DT_OK &&
        wet.depth_m > WETTEST_M)
        return dt_fail(error, DT_INVALID,
                       "there is no %s bank within the span: at %.1f, %.1f is %.1f m of water",
                       name, at.x, at.y, wet.depth_m);
    if (high - low > ROUGHEST_M)
        return dt_fail(error, DT_INVALID,
                       "the %s end needs %g m of even bank, and at %.1f, %.1f the ground drops "
                       "%.1f m beneath it",
                       name, SEAT_M, at.x, at.y, high - low);
    return DT_OK;
}

dt_status dt_span_inspect(const dtdb *ground, const dt_bridge *span, int *lost)
{
    *lost = -1;
    for (int end = 0; end < 2; end++) {
        double heights[SEAT_POINTS];
        int bearing = 0;
        DT_TRY(read_seat(ground, span, end, heights));
        for (int i = 0; i < SEAT_POINTS; i++)
            bearing += heights[i] > span->bank_z[end] - LOST_M;
        if (2 * bearing < SEAT_POINTS)
            *lost = end;
    }
    return DT_OK;
}

/* ---- The ground between them ---- */

typedef struct profile {
    double lowest_z;
    double gap_m;             /* the most that it lies beneath the line from bank to bank */
    double heap_m, heap_at_m; /* the most that it stands above the deck */
} profile;

static dt_status read_profile(const dtdb *ground, const dt_bridge *span, profile *p)
{
    double length_m = dt_bridge_length_m(span);
    int steps = (int)ceil(length_m / PROFILE_STEP_M);
    *p = (profile){.lowest_z = INFINITY};
    for (int i = 0; i <= steps; i++) {
        double share = (double)i / steps, z;
        DT_TRY(dt_bridge_ground(ground, span, 0, share * length_m, &z));
        double line_z = span->bank_z[0] + share * (span->bank_z[1] - span->bank_z[0]);
        double deck_z =
            line_z + dt_span_depth_m(span) * fmin(1, fmin(share, 1 - share) / RAMP_SHARE);
        p->lowest_z = fmin(p->lowest_z, z);
        p->gap_m = fmax(p->gap_m, line_z - z);
        if (z - deck_z > p->heap_m) {
            p->heap_m = z - deck_z;
            p->heap_at_m = share * length_m;
        }
    }
    return DT_OK;
}

/* An end is on a bank if the ground climbs out of the gap to reach it, or there is no gap. */
static dt_status check_between(const dtdb *ground, const dt_bridge *span, dt_error *error)
{
    profile p;
    DT_TRY(read_profile(ground, span, &p));
    int lower = span->bank_z[1] < span->bank_z[0];
    double length_m = dt_bridge_length_m(span), rise_m = fabs(span->bank_z[1] - span->bank_z[0]);
    dt_point foot = span->ends[lower], heap = dt_bridge_place(span, 0, p.heap_at_m);
    if (rise_m > 2 * SLACK_M && fmax(p.gap_m, p.heap_m) > SLACK_M &&
        span->bank_z[lower] - p.lowest_z < SLACK_M)
        return dt_fail(error, DT_INVALID,
                       "there is no %s bank within the span of %.1f m: the end at %.1f, %.1f would "
                       "lie in the gap, %.1f m beneath the other",
                       lower ? "far" : "near", length_m - 2 * SEAT_M, foot.x, foot.y, rise_m);
    if (rise_m > STEEPEST * length_m)
        return dt_fail(error, DT_INVALID,
                       "the banks differ in height by %.1f m, and this span allows %.1f m", rise_m,
                       STEEPEST * length_m);
    if (p.heap_m > SLACK_M)
        return dt_fail(error, DT_INVALID,
                       "at %.1f, %.1f the ground stands %.1f m above the deck; doze it down, or "
                       "rest an end on it",
                       heap.x, heap.y, p.heap_m);
    return DT_OK;
}

dt_status dt_span_fit(const dtdb *ground, const dtdb *water, dt_bridge *span, dt_deck *deck,
                      dt_error *error)
{
    double length_m = dt_bridge_length_m(span);
    if (length_m < SHORTEST_M || length_m > DT_BRIDGE_SPAN_M + 0.05)
        return dt_fail(error, DT_INVALID,
                       "the ends are %.1f m apart, and a span is from %g to %g m long", length_m,
                       SHORTEST_M, DT_BRIDGE_SPAN_M);
    span->width_m = WIDTH_M;
    span->sections = 3;
    DT_TRY(fit_seat(ground, water, span, 0, error));
    DT_TRY(fit_seat(ground, water, span, 1, error));
    DT_TRY(check_between(ground, span, error));
    for (uint32_t i = 0; i <= span->sections; i++) {
        double share = dt_span_along_m(span, i) / length_m;
        deck->joints[i] = (dt_joint){span->bank_z[0] + share * (span->bank_z[1] - span->bank_z[0]) +
                                     dt_joint_depth_m(span, i)};
    }
    return DT_OK;
}
