/* The last few seconds of a vehicle's path, and how much of that has been laid, as ruts or as a
 * cut.
 *
 * Every site keeps one, whether it acts or not. The site that acts leaves a bookmark in the ground
 * with each batch, so whoever acts next goes on from the very spot. */
#ifndef DT_TRAFFIC_TRAIL_H
#define DT_TRAFFIC_TRAIL_H

#include "dtr/traffic/fleet.h"

#include <dt/dtdb.h>

#define DT_TRAIL_STOPS 128

/* The kinds of record that are bookmarks. The key is the vehicle's id. */
#define DT_RUT_END_KIND 3
#define DT_CUT_END_KIND 60

typedef struct dt_trail_stop {
    dt_pose pose;
    bool driven; /* from the stop before */
} dt_trail_stop;

/* Start from all zero. */
typedef struct dt_trail {
    dt_trail_stop stops[DT_TRAIL_STOPS];
    size_t count;
    size_t laid;    /* the stop at which the ruts end */
    dt_pose before; /* where their last stroke began */
    dt_pose head;   /* where the path has got to, perhaps a little past the last stop */
    bool acting;
    bool inherited; /* the vehicle was there before this DTR, so its ruts may end before stop 0 */
} dt_trail;

/* Adds the mover's last step, once that is `least_m` from the last stop. */
void dt_trail_extend(dt_trail *trail, const dt_mover *mover, double least_m);

/* Of the stop that is laid. */
dtdb_record dt_trail_bookmark(const dt_trail *trail, uint32_t kind, dt_dis_id id);

/* Makes the ruts end at the bookmark, if that lies on the trail or just before it. */
void dt_trail_resume(dt_trail *trail, const dt_mover *mover, const dtdb_record *bookmark);

/* The same with the mover's own trail, and its bookmark in the ground if it has one. */
void dt_trail_catch_up(const dtdb *ground, uint32_t kind, const dt_mover *mover);

/* Gives the record that removes that bookmark, or returns false if there is none. */
bool dt_trail_unmark(const dtdb *ground, uint32_t kind, const dt_mover *mover,
                     dtdb_record *removal);

#endif
