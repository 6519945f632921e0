/* Keeps the ground in step with other simulators' minefields. */
#ifndef DT_OBJECT_MINING_H
#define DT_OBJECT_MINING_H

#include "dtr/object/records.h"

#include <dt/mine.h>

/* The Minefield Data PDUs that together list one field, as far as they have come. */
typedef struct dt_mine_listing {
    uint64_t owner;
    uint16_t sequence;
    uint8_t request;
    bool heard[UINT8_MAX + 1]; /* by a PDU's number */
    size_t heard_count;
    dt_buffer keys, types;
} dt_mine_listing;

/* Start from all zero but the first two. */
typedef struct dt_mining {
    dt_dtr *dtr;
    const dt_object_settings *settings;
    dt_mine_listing listings[16];
    size_t listings_begun;
    uint8_t last_request;
    dt_buffer mines, keys;
} dt_mining;

void dt_mining_free(dt_mining *mining);

/* Like a file's mines, they stay gone once they have gone off. A file's fields count from 1. */
static inline bool dt_mine_is_foreign(const dt_mine *mine)
{
    return mine->from_file && mine->field == 0;
}

dt_status dt_mining_take_area(dt_mining *mining, const dt_object *object, const dt_shape_row *row,
                              dt_error *error);
dt_status dt_mining_take_state(dt_mining *mining, const dt_minefield_state *state, dt_error *error);
dt_status dt_mining_take_data(dt_mining *mining, const dt_minefield_data *data, dt_error *error);

/* Lifts the fields that turn out to be our own, or to be known better by their Minefield Data. */
dt_status dt_mining_review(dt_mining *mining, dt_rect area, dt_error *error);

#endif
