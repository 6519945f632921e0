/* Mines that a vehicle has struck, on their way to going off once across all sites.
 *
 * Every site notes each strike that it sees. The one that acts for the victim's simulator claims a
 * role named after the mine, since another simulator's vehicle may have struck it too. Holding
 * that, it removes the mine and then sends the Detonation PDU. The others keep the strike in mind
 * until the mine is gone, in case it falls to them. */
#ifndef DT_MINEFIELD_STRIKES_H
#define DT_MINEFIELD_STRIKES_H

#include "dtr/traffic/watch.h"

#include <dt/mine.h>

/* Start from all zero. */
typedef struct dt_strikes {
    struct dt_strike *list;
    size_t count, capacity;
} dt_strikes;

/* The first to strike a mine is its victim. Returns false if there is no memory. */
bool dt_strikes_note(dt_strikes *strikes, const dt_mine *mine, const dt_mover *victim,
                     dt_point under, double now_s);

/* Takes each strike as far as it can go for now. */
dt_status dt_strikes_settle(dt_strikes *strikes, dt_dtr *dtr, const dt_watch *watch,
                            dt_error *error);

void dt_strikes_free(dt_strikes *strikes);

#endif
