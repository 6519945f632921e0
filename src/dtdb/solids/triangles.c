/* A solid's surface. It is cut into upright strips at its breaks, and each span of a strip is a
 * prism on a trapezium. Where a strip has what its neighbour lacks, that side shows. */
#include "dtdb/solids/slab.h"

#include "util/rotation.h"

#define CIRCLE_SIDES 24
#define MIN_AREA_M2 1e-9

typedef struct facets {
    const dt_holed_solid *holed;
    bool (*visit)(void *context, const dt_solid_triangle *triangle);
    void *context;
    bool stopped;
} facets;

/* On the centre plane. */
typedef struct spot {
    double along_m, z;
} spot;

typedef struct slice {
    size_t count;
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
} slice;

/* `sides` are 1 for the left face and -1 for the right. */
static void put_triangle(facets *f, const spot spots[3], const int sides[3])
{
    const dt_solid *solid = &f->holed->solid;
    dt_vector c[3];
    for (int i = 0; i < 3; i++) {
        dt_point at =
            dt_solid_from_local(solid, (dt_point){spots[i].along_m, sides[i] * solid->width_m / 2});
        c[i] = (dt_vector){at.x, at.y, spots[i].z};
    }
    dt_vector n = dt_cross(dt_difference(c[1], c[0]), dt_difference(c[2], c[0]));
    if (dt_length(n) < 2 * MIN_AREA_M2 || f->stopped)
        return;
    const dt_solid_triangle t = {{c[0], c[1], c[2]}, dt_scaled(n, 1 / dt_length(n))};
    f->stopped = !f->visit(f->context, &t);
}

/* The face across the width, from `a` to `b`. Seen from the right, the solid is on its left. */
static void put_rim(facets *f, spot a, spot b)
{
    put_triangle(f, (spot[]){a, a, b}, (int[]){-1, 1, 1});
    put_triangle(f, (spot[]){a, b, b}, (int[]){-1, 1, -1});
}

/* The corners go anticlockwise as seen from the right, from the start of the bottom. */
static void put_prism(facets *f, const spot c[4])
{
    for (int i = 1; i <= 2; i++) {
        put_triangle(f, (spot[]){c[0], c[i], c[i + 1]}, (int[]){-1, -1, -1});
        put_triangle(f, (spot[]){c[0], c[i + 1], c[i]}, (int[]){1, 1, 1});
    }
    put_rim(f, c[0], c[1]);
    put_rim(f, c[2], c[3]);
}

/* What `ours` has and `theirs` lacks. It faces forwards along the solid, or else back. */
static void put_sides(facets *f, double along_m, const slice *ours, const slice *theirs,
                      bool forwards)
{
    const double seam_m = 1e-4;
    for (const dt_span *span = ours->spans; span < ours->spans + ours->count; span++) {
        double z = span->bottom_z;
        for (size_t i = 0; i <= theirs->count && z < span->top_z; i++) {
            dt_span cover = i < theirs->count ? theirs->spans[i] : (dt_span){INFINITY, INFINITY};
            spot low = {along_m, z}, high = {along_m, fmin(cover.bottom_z, span->top_z)};
            if (high.z > low.z + seam_m)
                put_rim(f, forwards ? low : high, forwards ? high : low);
            z = fmax(z, cover.top_z);
        }
    }
}

/* Leaves the strip's two sides in `sides`. */
static void put_strip(facets *f, const double at[2], slice sides[2])
{
    dtdb_edge_pair pairs[DT_SOLID_MAX_HOLES + 1];
    size_t count = dtdb_span_edges(f->holed, (at[0] + at[1]) / 2, pairs);
    sides[0].count = sides[1].count = count;
    for (size_t i = 0; i < count; i++) {
        for (int end = 0; end < 2; end++)
            sides[end].spans[i] = (dt_span){dtdb_edge_z(&f->holed->solid, pairs[i].bottom, at[end]),
                                            dtdb_edge_z(&f->holed->solid, pairs[i].top, at[end])};
        dt_span a = sides[0].spans[i], b = sides[1].spans[i];
        put_prism(
            f,
            (spot[]){{at[0], a.bottom_z}, {at[1], b.bottom_z}, {at[1], b.top_z}, {at[0], a.top_z}});
    }
}

bool dt_solid_triangles(const dt_holed_solid *holed,
                        bool (*visit)(void *context, const dt_solid_triangle *triangle),
                        void *context)
{
    facets f = {holed, visit, context, false};
    double length_m = dt_solid_length_m(&holed->solid), at[2] = {0, 0};
    slice before = {0}, sides[2];
    while (at[1] < length_m && !f.stopped) {
        at[0] = at[1];
        at[1] = dtdb_next_break(holed, at[0], CIRCLE_SIDES);
        put_strip(&f, at, sides);
        put_sides(&f, at[0], &before, &sides[0], true);
        put_sides(&f, at[0], &sides[0], &before, false);
        before = sides[1];
    }
    put_sides(&f, length_m, &before, &(slice){0}, true);
    return !f.stopped;
}
