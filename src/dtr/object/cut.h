/* A cut: a ditch or a breached lane, as it was last found in the ground. */
#ifndef DT_OBJECT_CUT_H
#define DT_OBJECT_CUT_H

#include "dtr/object/records.h"
#include "dtr/object/strip.h"

#define DT_CUT_MAX_SPAN_M 6000 /* of its box, either way */

typedef struct dt_cut {
    uint64_t key;
    dt_thing_kind kind; /* DT_THING_DITCH or DT_THING_LANE */
    dt_rect box;
    dt_point anchor; /* a place that is part of it */
    size_t strip_count;
    dt_strip strips[DT_MAX_STRIPS];
} dt_cut;

/* It keeps places to 10 cm, and widths and depths to 5 cm. */
dtdb_record dt_cut_record(const dt_cut *cut);
bool dt_cut_read(const dtdb_record *record, dt_cut *cut);

#endif
