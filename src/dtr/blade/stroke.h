/* One short stroke of a blade: it takes soil (cut.c), and lays all of it down again (heap.c).
 *
 * 1. The load is always in the ground, never in the blade. So volume is exact at every moment, and
 *    a second blade, a crater or a dying program finds nothing missing.
 * 2. Soil is laid at rest: no steeper than its repose, even on the side towards the blade. soilDTR
 *    knows of no blade, and would let a steeper load run back through it, by an amount that hung on
 *    the speed of the clock and the network.
 * 3. So the blade pushes a slope of repose before it and beside it, its "ramp". Loose soil
 *    above the ramp is taken along with what the edge cuts. */
#ifndef DT_BLADE_STROKE_H
#define DT_BLADE_STROKE_H

#include "dtr/blade/lane.h"
#include "dtr/common/box.h"
#include "util/bytes.h"

#define DT_STROKE_M 0.25 /* at most; or the spacing, if that is more */

enum dt_heap_place {
    DT_LEFT,
    DT_RIGHT,
    DT_FRONT
};

typedef struct dt_stroke_post {
    uint32_t index; /* in the grid */
    float x, ahead_m;
    float floor_m; /* from the grid's datum */
    float room_m;  /* heap.c's own */
} dt_stroke_post;

/* Where a windrow's inner slope starts. */
typedef struct dt_verge {
    double out_m, height_m; /* from the middle of the lane, and from the datum */
    double wall_m;          /* its height over the blade's end */
    double sweep;           /* how far this half of the edge trails, for each metre across */
} dt_verge;

typedef struct dt_blade_stroke {
    const dt_blade_grid *grid;
    dt_lane from, to;
    double slope;      /* of the ramp and the heaps */
    double squareness; /* turns a distance ahead into one from the edge */
    dt_verge verges[2];
    dt_stroke_post *posts; /* all within reach */
    size_t count;

    int64_t taken[3];  /* units of soil, by the dt_heap_place that they make for */
    int64_t fresh;     /* of those, the firm soil that joins the load */
    double load_top_m; /* over the edge, as the stroke found it */
    double crest_m[3]; /* how far from the blade each heap's crest came to lie; 0 for no heap */
    dt_blade_work work;
    dt_box changed;
} dt_blade_stroke;

static inline double dt_units_m(int64_t units)
{
    return (double)units * DTDB_UNIT;
}

/* Of heaps and the ramp. */
double dt_heap_slope(const dt_blade *blade, const dt_soil *soil, double spacing_m);

/* How far from the edge a heap can lie: ahead, and to a side or behind. */
dt_point dt_heap_reach(const dt_blade *blade, double slope, double spacing_m);

/* Changes a post, whose `loose` goes up or down with it. */
void dt_stroke_move(dt_blade_stroke *stroke, uint32_t index, int64_t units);

void dt_stroke_cut(dt_blade_stroke *stroke);
void dt_stroke_heap(dt_blade_stroke *stroke);

/* Of the edge below the firm ground, on average. */
double dt_stroke_depth_m(const dt_blade_stroke *stroke);

/* Fills in the work's load and draught. */
void dt_stroke_weigh(dt_blade_stroke *stroke);

#endif
