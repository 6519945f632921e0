/* Deals a whole number of units out by weight. It rounds the running total and not each share, so
 * that the shares add up to exactly the whole. */
#ifndef DT_COMMON_DEALER_H
#define DT_COMMON_DEALER_H

#include <stdint.h>

typedef struct dt_dealer {
    double units_per_weight, weight;
    int64_t dealt;
} dt_dealer;

static inline dt_dealer dt_dealer_of(double units, double total_weight)
{
    return (dt_dealer){.units_per_weight = units > 0 ? units / total_weight : 0};
}

static inline int64_t dt_deal(dt_dealer *d, double weight)
{
    int64_t before = d->dealt;
    d->weight += weight;
    d->dealt = (int64_t)(d->weight * d->units_per_weight + 0.5);
    return d->dealt - before;
}

#endif
