/* Works a vehicle's controls so as to carry out its plan. */
#ifndef SIMHOST_ITINERARY_H
#define SIMHOST_ITINERARY_H

#include "unit.h"

typedef enum itinerary_state {
    ITINERARY_UNDER_WAY = 0,
    ITINERARY_AWAITING, /* a signal */
    ITINERARY_DONE,
    ITINERARY_FAILED
} itinerary_state;

/* Start from all zero. */
typedef struct itinerary {
    itinerary_state state;
    size_t next; /* the action in hand */
    bool begun;  /* that action */
    dt_leg leg;
    bool on_route;   /* `leg` was driven to its end, and the next starts there */
    bool fell_short; /* of the last place that it made for */
    double speed_m_s, until_s;
} itinerary;

static inline bool itinerary_is_over(const itinerary *it)
{
    return it->state >= ITINERARY_DONE;
}

/* The signals that have been given, each as often as it was. */
typedef struct signals {
    const char **names;
    size_t count, capacity;
} signals;

/* Sets the controls for the step that starts at `now_s`, and reports an end when it comes. */
dt_status itinerary_step(itinerary *it, unit *u, signals *given, double now_s, dt_error *error);

/* How far it has still to drive. */
double itinerary_left_m(const itinerary *it, const unit *u);

/* For one whose signal can no longer come. */
void itinerary_give_up(itinerary *it, unit *u, double now_s);

#endif
