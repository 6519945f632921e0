/* What the files of this folder share about one solid. */
#ifndef DTDB_SOLIDS_SLAB_H
#define DTDB_SOLIDS_SLAB_H

#include <dt/solid.h>

#include <math.h>

/* Checks all but the key. */
dt_status dtdb_solid_check(const dt_solid *solid, dt_error *error);

/* Fills in the holes of holed->solid, in an order that depends on their shapes alone. */
dt_status dtdb_holes_read(const dtdb *db, dt_holed_solid *holed);

/* Calls `visit` with each solid that is a record and whose box meets `rect`, with no holes read. */
typedef bool dtdb_solid_visitor(void *context, const dt_solid *solid);
dt_status dtdb_laid_solids(const dtdb *db, dt_rect rect, dtdb_solid_visitor *visit, void *context);

/* An upright slice is cut where it meets an edge: the solid's bottom or top, or a hole's. */
typedef struct dtdb_edge {
    const dt_hole *hole; /* NULL: the solid's own */
    bool upper;
} dtdb_edge;

typedef struct dtdb_edge_pair {
    dtdb_edge bottom, top;
} dtdb_edge_pair;

double dtdb_edge_z(const dt_solid *solid, dtdb_edge edge, double along_m);

/* dt_solid_spans, as the edges that bound each span. */
size_t dtdb_span_edges(const dt_holed_solid *holed, double along_m,
                       dtdb_edge_pair pairs[DT_SOLID_MAX_HOLES + 1]);

/* The next place after `along_m` where an edge begins, ends or crosses another, or where a circle
 * is cut into `sides` equal arcs; or else the solid's length. Between two such places the same
 * edges bound the spans. */
double dtdb_next_break(const dt_holed_solid *holed, double along_m, int sides);

/* The part of a line, in shares of its length, that is within some limits. */
typedef struct dtdb_stretch {
    double enter, leave;
} dtdb_stretch;

/* Keeps the part where `value + t * rate` is 0 or less. Returns whether `enter` moved. */
static inline bool dtdb_stretch_clip(dtdb_stretch *stretch, double value, double rate)
{
    if (rate == 0) {
        stretch->leave = value > 0 ? -INFINITY : stretch->leave;
        return false;
    }
    double t = -value / rate;
    if (rate > 0 && t < stretch->leave)
        stretch->leave = t;
    if (rate > 0 || t <= stretch->enter)
        return false;
    stretch->enter = t;
    return true;
}

#endif
