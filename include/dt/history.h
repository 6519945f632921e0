/* A site's history: what changed, and the ground as it was at any time. It is in libdtclient, but
 * reads a file and never asks the service, so it holds no one up and works while the site is down.
 *
 * Caveats:
 * - A history is one site's. A change counts from when that site got it, by that site's clock.
 * - Layers that fade have no past: they read their base. Water has none either.
 * - A history and its pasts belong to one thread at a time. Any thread may read a past's ground.
 * - Times are microseconds since 1970.
 */
#ifndef DT_HISTORY_H
#define DT_HISTORY_H

#include <dt/dis.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dt_history dt_history;

/* `path` is a site's folder, or a file that dt_history_save or a reset made.
 * Returns DT_NOT_FOUND if the site keeps no history, or has never been up. */
dt_status dt_history_open(const char *path, dt_history **history, dt_error *error);

/* Close its pasts first. */
void dt_history_close(dt_history *history);

/* Takes in what the site has done since. It costs little, unless the site has folded its oldest
 * part or been reset: then the span has a new start, and the entries have new numbers. */
dt_status dt_history_refresh(dt_history *history, dt_error *error);

typedef struct dt_history_span {
    int64_t start_us, end_us; /* of the starting state, and of the last change */
    size_t entry_count;
    bool folded;            /* earlier changes have become part of the starting state */
    dt_placement placement; /* of its terrain */
} dt_history_span;

dt_history_span dt_history_span_now(const dt_history *history);

/* Writes it, as of the last refresh, to a file that stands alone. */
dt_status dt_history_save(dt_history *history, const char *path, dt_error *error);

/* ---- Entries: one for each update, numbered from 0 in order of time ---- */

#define DT_CAUSE_BYTES 64

/* For dt_write.cause: "WHAT by 1:3001:4", with `what` cut so that the shooter fits; or `what` alone
 * if the id is all zero. Returns `text`. */
char *dt_cause_format(char text[DT_CAUSE_BYTES], const char *what, dt_dis_id shooter);

typedef struct dt_history_entry {
    int64_t time_us; /* when this site got it */
    int64_t made_us; /* when it was made, by the clock of the site that made it */
    bool remote;     /* it came from another site */
    dt_rect area;    /* x0 > x1 if it moved nothing */
    char program[64], cause[DT_CAUSE_BYTES];
    char shooter[20]; /* "1:3001:4", from a cause that ends with " by 1:3001:4"; or empty */
    uint64_t reserved[4];
} dt_history_entry;

/* Returns DT_END past the last. */
dt_status dt_history_entry_get(const dt_history *history, size_t number, dt_history_entry *entry);

/* How many entries there are up to and at that time. */
size_t dt_history_count_until(const dt_history *history, int64_t time_us);

/* ---- The ground at a past time ---- */

typedef struct dt_past dt_past;

/* `base` is the site's terrain, from dtdb_describe or dtdb_spec_load; it is copied. The past reads
 * as the bare base until it is first moved. Returns DT_INVALID if the history is of other terrain.
 */
dt_status dt_past_open(dt_history *history, const dtdb_spec *base, dt_past **past, dt_error *error);
void dt_past_close(dt_past *past);

/* For any of libdtdb's reads, until the close. It is the same database after each move. */
const dtdb *dt_past_ground(const dt_past *past);

/* Makes the ground what it was at that time, or at the nearer end of the span. The cost goes with
 * the ground that differs, not with the time between. `changed`, which may be NULL, hears of each
 * area and record that differs, as a subscriber would, once it can be read. */
dt_status dt_past_move(dt_past *past, int64_t time_us,
                       void (*changed)(void *context, const dt_hey_you *change), void *context,
                       dt_error *error);

/* Moves, and makes the same change to a live site of the same terrain: offsets are added, and other
 * layers and records are set. A large change goes as several updates. `cause` may be NULL. */
dt_status dt_past_replay(dt_past *past, int64_t time_us, dt_terrain *terrain, const char *cause,
                         dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
