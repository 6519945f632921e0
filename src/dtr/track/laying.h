/* Turns trails into ruts, and writes them in few updates, while the tile store has room. */
#ifndef DT_TRACK_LAYING_H
#define DT_TRACK_LAYING_H

#include "dtr/track/canvas.h"
#include "dtr/track/settings.h"
#include "dtr/traffic/trail.h"

#include <dt/dtr.h>

/* Start from all zero, with the settings loaded and the canvas bound. */
typedef struct dt_laying {
    dt_rut_settings settings;
    dt_canvas canvas;
    bool stopped;              /* for want of room */
    double laid_m, not_laid_m; /* of vehicles' paths, and not yet counted */
} dt_laying;

/* Whether this vehicle leaves ruts at all. */
bool dt_laying_wants(const dt_laying *laying, const dt_mover *mover);

/* Lays the rest of the mover's trail. It may write a batch that has grown large. */
dt_status dt_laying_add(dt_laying *laying, dt_dtr *dtr, const dt_mover *mover, dt_error *error);

/* Writes what has been laid. */
dt_status dt_laying_write(dt_laying *laying, dt_dtr *dtr, dt_error *error);

#endif
