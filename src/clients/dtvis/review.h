/* One viewer's look at the past. It costs a copy of the base terrain for as long as it lasts. */
#ifndef DTVIS_REVIEW_H
#define DTVIS_REVIEW_H

#include "util/json_writer.h"

#include <dt/history.h>

/* Start from all zero. */
typedef struct review {
    dt_history *history;
    dt_past *past; /* NULL while the ground is live */
    int64_t time_us;
} review;

/* The members of the answer to `history`. */
dt_status review_describe_span(review *r, const char *site, dt_json_writer *json, dt_error *error);

/* `changed` hears of what differs from the last moment shown; at first, from the bare base. */
dt_status review_go_to(review *r, const char *site, const dtdb_spec *base, double seconds,
                       void (*changed)(void *context, const dt_hey_you *change), void *context,
                       dt_error *error);

/* The members of the `time` message. */
void review_describe_moment(const review *r, dt_json_writer *json);

void review_go_live(review *r);
void review_end(review *r);

#endif
