/* A rectangle of sides a and b has the variances a^2 / 12 and b^2 / 12. So the moments of a set of
 * soundings give the rectangle that it most resembles, and the more that rectangle's area exceeds
 * the set's own, the worse the likeness. The worst set is cut in two, until all are good. */
#include "dtr/object/strip.h"

#include <stdlib.h>

#define TOLERANCE 0.12 /* of a set's area, by which its rectangle may exceed it */

typedef struct moments {
    double count, x, y, xx, xy, yy, depth;
} moments;

static void add(moments *m, dt_point origin, const dt_sounding *sounding, double sign)
{
    double x = sounding->at.x - origin.x, y = sounding->at.y - origin.y;
    *m = (moments){m->count + sign,
                   m->x + sign * x,
                   m->y + sign * y,
                   m->xx + sign * x * x,
                   m->xy + sign * x * y,
                   m->yy + sign * y * y,
                   m->depth + sign * sounding->depth_m};
}

typedef struct spread {
    double xx, xy, yy;
} spread;

/* Each sounding stands for a square, which has a variance of its own. */
static spread spread_of(const moments *m, double step_m)
{
    double x = m->x / m->count, y = m->y / m->count, own = step_m * step_m / 12;
    return (spread){m->xx / m->count - x * x + own, m->xy / m->count - x * y,
                    m->yy / m->count - y * y + own};
}

static double excess_m2(const moments *m, double step_m)
{
    spread s = spread_of(m, step_m);
    return 12 * sqrt(fmax(0, s.xx * s.yy - s.xy * s.xy)) - m->count * step_m * step_m;
}

static double long_axis(spread s)
{
    return atan2(2 * s.xy, s.xx - s.yy) / 2;
}

typedef struct set {
    dt_sounding *soundings;
    size_t count;
    dt_point origin;
    moments sums;
} set;

static set set_of(dt_sounding *soundings, size_t count)
{
    set made = {soundings, count, soundings->at};
    for (size_t i = 0; i < count; i++)
        add(&made.sums, made.origin, &soundings[i], 1);
    return made;
}

static int by_order(const void *left, const void *right)
{
    const dt_sounding *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_along(const set *s, double angle)
{
    dt_turn direction = dt_turn_of(angle);
    for (size_t i = 0; i < s->count; i++)
        s->soundings[i].order = dt_seen_from(s->origin, direction, s->soundings[i].at).x;
    qsort(s->soundings, s->count, sizeof *s->soundings, by_order);
}

/* Tries every straight cut across four directions. Leaves the soundings in the best one's order,
 * and returns how many come before it. */
static size_t best_cut(const set *s, double step_m)
{
    double axis = long_axis(spread_of(&s->sums, step_m)), least_m2 = INFINITY, best_angle = axis;
    size_t best = 1;
    for (int quarter = 0; quarter < 4; quarter++) {
        double angle = axis + quarter * DT_PI / 4;
        sort_along(s, angle);
        moments before = {0}, after = s->sums;
        for (size_t i = 1; i < s->count; i++) {
            add(&before, s->origin, &s->soundings[i - 1], 1);
            add(&after, s->origin, &s->soundings[i - 1], -1);
            double both_m2 = excess_m2(&before, step_m) + excess_m2(&after, step_m);
            if (both_m2 < least_m2) {
                least_m2 = both_m2;
                best_angle = angle;
                best = i;
            }
        }
    }
    sort_along(s, best_angle);
    return best;
}

static dt_strip strip_of(const set *s, double step_m)
{
    const moments *m = &s->sums;
    spread v = spread_of(m, step_m);
    double length_m = sqrt(12 * ((v.xx + v.yy) / 2 + hypot((v.xx - v.yy) / 2, v.xy)));
    dt_point centre = {s->origin.x + m->x / m->count, s->origin.y + m->y / m->count};
    /* Not quite at north, where rounding would turn a ditch end for end. */
    double axis = long_axis(v);
    dt_turn direction = dt_turn_of(axis < -1.1 ? axis + DT_PI : axis);
    return (dt_strip){dt_point_along(centre, direction, -length_m / 2),
                      dt_point_along(centre, direction, length_m / 2),
                      m->count * step_m * step_m / length_m, m->depth / m->count};
}

/* `count` if all are good. */
static size_t worst_of(const set *sets, size_t count, double step_m)
{
    size_t worst = count;
    double most_m2 = 4 * step_m * step_m;
    for (size_t i = 0; i < count; i++) {
        const set *s = &sets[i];
        double over_m2 = excess_m2(&s->sums, step_m) - TOLERANCE * s->sums.count * step_m * step_m;
        if (over_m2 > most_m2) {
            most_m2 = over_m2;
            worst = i;
        }
    }
    return worst;
}

size_t dt_strips_fit(dt_sounding *soundings, size_t count, double step_m,
                     dt_strip strips[DT_MAX_STRIPS])
{
    if (count == 0)
        return 0;
    /* Into one order, along a line on which no two tie, so that the sums always round alike. */
    sort_along(&(set){soundings, .count = count}, 1);
    set sets[DT_MAX_STRIPS];
    sets[0] = set_of(soundings, count);
    size_t made = 1;
    for (size_t i; made < DT_MAX_STRIPS && (i = worst_of(sets, made, step_m)) < made;) {
        set *worst = &sets[i];
        size_t cut = best_cut(worst, step_m);
        sets[made++] = set_of(worst->soundings + cut, worst->count - cut);
        *worst = set_of(worst->soundings, cut);
    }
    for (size_t i = 0; i < made; i++)
        strips[i] = strip_of(&sets[i], step_m);
    return made;
}
