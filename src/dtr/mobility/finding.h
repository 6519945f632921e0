/* What stands in a vehicle's way at one place, and the rules that the map and the route share. */
#ifndef DT_MOBILITY_FINDING_H
#define DT_MOBILITY_FINDING_H

#include <dt/mobility.h>

/* Of a limit: what is past this share of it is taken slowly. */
#define DT_SLOW_SHARE 0.5

/* All zero is a go. */
typedef struct dt_finding {
    dt_rating rating;
    dt_rating_cause cause;
    double amount, limit; /* in the cause's own unit; the amount is 0 if it was not measured */
} dt_finding;

static inline bool dt_is_worse(dt_rating rating, dt_rating_cause cause, dt_rating than,
                               dt_rating_cause than_cause)
{
    return rating > than || (rating == than && cause > than_cause);
}

static inline dt_finding dt_finding_worse(dt_finding a, dt_finding b)
{
    return dt_is_worse(b.rating, b.cause, a.rating, a.cause) ? b : a;
}

/* A no-go past the limit, and slow past DT_SLOW_SHARE of it. */
static inline dt_finding dt_finding_of(dt_rating_cause cause, double amount, double limit)
{
    if (!(amount > DT_SLOW_SHARE * limit))
        return (dt_finding){0};
    return (dt_finding){amount > limit ? DT_RATING_NO_GO : DT_RATING_SLOW, cause, amount, limit};
}

/* Slow while the soil would not bear fifty passes. */
dt_finding dt_finding_of_soil(const dt_vehicle_spec *spec, const dt_going *going);

dt_mobility_verdict dt_finding_verdict(dt_finding finding, dt_point at, double along_m);

#endif
