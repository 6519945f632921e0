/* The shape of one solid, taken in upright slices. */
#include "dtdb/solids/slab.h"

#include "util/error.h"
#include "util/words.h"

#define MAX_PLACE_M 1e12
#define MAX_SIZE_M 1e4
#define MIN_SIZE_M 1e-3
#define HAIR_M 1e-6 /* less than this is rounding */

static bool is_size(double size_m)
{
    return size_m >= MIN_SIZE_M && size_m <= MAX_SIZE_M;
}

dt_status dtdb_solid_check(const dt_solid *solid, dt_error *error)
{
    if ((unsigned)solid->use > DT_SOLID_DECK || (unsigned)solid->material >= DT_MATERIAL_COUNT)
        return dt_fail(error, DT_INVALID, "a solid's use or material is unknown");
    for (const dt_solid_end *end = solid->ends; end < solid->ends + 2; end++)
        if (!(fabs(end->at.x) <= MAX_PLACE_M && fabs(end->at.y) <= MAX_PLACE_M &&
              fabs(end->bottom_z) <= MAX_PLACE_M && end->top_z >= end->bottom_z &&
              end->top_z - end->bottom_z <= MAX_SIZE_M))
            return dt_fail(error, DT_INVALID,
                           "a solid's end must be finite, with its top from 0 to %g m above its "
                           "bottom",
                           MAX_SIZE_M);
    if (!is_size(dt_solid_length_m(solid)) || !is_size(solid->width_m))
        return dt_fail(error, DT_INVALID,
                       "a solid's length and width are from %g to %g m, not %g and %g", MIN_SIZE_M,
                       MAX_SIZE_M, dt_solid_length_m(solid), solid->width_m);
    return DT_OK;
}

/* ---- The plan ---- */

static dt_point way_of(const dt_solid *solid)
{
    return (dt_point){solid->ends[1].at.x - solid->ends[0].at.x,
                      solid->ends[1].at.y - solid->ends[0].at.y};
}

double dt_solid_length_m(const dt_solid *solid)
{
    dt_point way = way_of(solid);
    return sqrt(way.x * way.x + way.y * way.y);
}

static dt_point axis_of(const dt_solid *solid)
{
    dt_point way = way_of(solid);
    double length_m = dt_solid_length_m(solid);
    return (dt_point){way.x / length_m, way.y / length_m};
}

dt_rect dt_solid_box(const dt_solid *solid)
{
    dt_point a = solid->ends[0].at, b = solid->ends[1].at, axis = axis_of(solid);
    double x = fabs(axis.y) * solid->width_m / 2, y = fabs(axis.x) * solid->width_m / 2;
    return (dt_rect){fmin(a.x, b.x) - x, fmin(a.y, b.y) - y, fmax(a.x, b.x) + x,
                     fmax(a.y, b.y) + y};
}

dt_point dt_solid_to_local(const dt_solid *solid, dt_point place)
{
    dt_point axis = axis_of(solid);
    double x = place.x - solid->ends[0].at.x, y = place.y - solid->ends[0].at.y;
    return (dt_point){x * axis.x + y * axis.y, y * axis.x - x * axis.y};
}

dt_point dt_solid_from_local(const dt_solid *solid, dt_point local)
{
    dt_point axis = axis_of(solid), start = solid->ends[0].at;
    return (dt_point){start.x + (local.x * axis.x - local.y * axis.y),
                      start.y + (local.x * axis.y + local.y * axis.x)};
}

/* ---- Slices ---- */

dt_solid_end dt_solid_slice(const dt_solid *solid, double along_m)
{
    const dt_solid_end *a = &solid->ends[0], *b = &solid->ends[1];
    double t = along_m / dt_solid_length_m(solid);
    return (dt_solid_end){{a->at.x + t * (b->at.x - a->at.x), a->at.y + t * (b->at.y - a->at.y)},
                          a->bottom_z + t * (b->bottom_z - a->bottom_z),
                          a->top_z + t * (b->top_z - a->top_z)};
}

double dtdb_edge_z(const dt_solid *solid, dtdb_edge edge, double along_m)
{
    const dt_hole *hole = edge.hole;
    if (!hole) {
        dt_solid_end slice = dt_solid_slice(solid, along_m);
        return edge.upper ? slice.top_z : slice.bottom_z;
    }
    double half_m = hole->height_m / 2, off_m = along_m - hole->along_m;
    if (hole->round)
        half_m = sqrt(fmax(0, half_m * half_m - off_m * off_m));
    return edge.upper ? hole->z + half_m : hole->z - half_m;
}

typedef struct cut {
    const dt_hole *hole;
    dt_span span;
} cut;

/* The holes that the slice passes through, lowest bottom first. */
static size_t cuts_of(const dt_holed_solid *holed, double along_m, cut *cuts)
{
    size_t count = 0;
    for (const dt_hole *hole = holed->holes; hole < holed->holes + holed->hole_count; hole++) {
        if (fabs(along_m - hole->along_m) > hole->width_m / 2)
            continue;
        cut it = {hole,
                  {dtdb_edge_z(&holed->solid, (dtdb_edge){hole, false}, along_m),
                   dtdb_edge_z(&holed->solid, (dtdb_edge){hole, true}, along_m)}};
        size_t at = count++;
        for (; at > 0 && cuts[at - 1].span.bottom_z > it.span.bottom_z; at--)
            cuts[at] = cuts[at - 1];
        cuts[at] = it;
    }
    return count;
}

size_t dtdb_span_edges(const dt_holed_solid *holed, double along_m,
                       dtdb_edge_pair pairs[DT_SOLID_MAX_HOLES + 1])
{
    cut cuts[DT_SOLID_MAX_HOLES];
    size_t cut_count = cuts_of(holed, along_m, cuts), count = 0;
    dt_solid_end slice = dt_solid_slice(&holed->solid, along_m);
    dtdb_edge bottom = {NULL, false};
    double z = slice.bottom_z;
    for (const cut *it = cuts; it < cuts + cut_count && it->span.bottom_z < slice.top_z; it++) {
        if (it->span.bottom_z > z + HAIR_M)
            pairs[count++] = (dtdb_edge_pair){bottom, {it->hole, false}};
        if (it->span.top_z > z) {
            z = it->span.top_z;
            bottom = (dtdb_edge){it->hole, true};
        }
    }
    if (slice.top_z > z + HAIR_M)
        pairs[count++] = (dtdb_edge_pair){bottom, {NULL, true}};
    return count;
}

size_t dt_solid_spans(const dt_holed_solid *holed, double along_m,
                      dt_span spans[DT_SOLID_MAX_HOLES + 1])
{
    dtdb_edge_pair pairs[DT_SOLID_MAX_HOLES + 1];
    size_t count = dtdb_span_edges(holed, along_m, pairs);
    for (size_t i = 0; i < count; i++)
        spans[i] = (dt_span){dtdb_edge_z(&holed->solid, pairs[i].bottom, along_m),
                             dtdb_edge_z(&holed->solid, pairs[i].top, along_m)};
    return count;
}

/* ---- Breaks ---- */

typedef struct breaks {
    double after_m, next_m;
} breaks;

static void offer(breaks *b, double along_m)
{
    if (along_m > b->after_m + HAIR_M && along_m < b->next_m - HAIR_M)
        b->next_m = along_m;
}

/* Where the hole's outline meets the line whose height is `z + slope * along`. */
static void offer_crossings(breaks *b, const dt_hole *hole, double z, double slope)
{
    double above_m = z + slope * hole->along_m - hole->z, half_m = hole->height_m / 2;
    double steep = 1 + slope * slope, square = half_m * half_m * steep - above_m * above_m;
    for (int side = -1; side <= 1; side += 2)
        if (hole->round && square > 0)
            offer(b, hole->along_m + (side * sqrt(square) - above_m * slope) / steep);
        else if (!hole->round && slope != 0)
            offer(b, hole->along_m + (side * half_m - above_m) / slope);
}

static void offer_meetings(breaks *b, const dt_hole *circle, const dt_hole *other)
{
    if (!other->round) {
        offer_crossings(b, circle, other->z - other->height_m / 2, 0);
        offer_crossings(b, circle, other->z + other->height_m / 2, 0);
        return;
    }
    double x = other->along_m - circle->along_m, z = other->z - circle->z, apart = x * x + z * z;
    double r = circle->width_m / 2, s = other->width_m / 2;
    double share = apart > 0 ? (r * r - s * s + apart) / (2 * apart) : 0;
    double square = apart > 0 ? r * r / apart - share * share : 0;
    for (int side = -1; side <= 1 && square > 0; side += 2)
        offer(b, circle->along_m + share * x + side * sqrt(square) * z);
}

double dtdb_next_break(const dt_holed_solid *holed, double along_m, int sides)
{
    const dt_solid_end *ends = holed->solid.ends;
    const dt_hole *last = holed->holes + holed->hole_count;
    double length_m = dt_solid_length_m(&holed->solid);
    breaks b = {along_m, length_m};
    for (const dt_hole *hole = holed->holes; hole < last; hole++) {
        double half_m = hole->width_m / 2;
        offer(&b, hole->along_m - half_m);
        offer(&b, hole->along_m + half_m);
        if (fabs(along_m - hole->along_m) > half_m + HAIR_M)
            continue;
        offer_crossings(&b, hole, ends[0].top_z, (ends[1].top_z - ends[0].top_z) / length_m);
        offer_crossings(&b, hole, ends[0].bottom_z,
                        (ends[1].bottom_z - ends[0].bottom_z) / length_m);
        for (int i = 1; hole->round && i < sides / 2; i++)
            offer(&b, hole->along_m + half_m * cos(2 * M_PI * i / sides));
        for (const dt_hole *other = holed->holes; hole->round && other < last; other++)
            offer_meetings(&b, hole, other);
    }
    return b.next_m;
}

/* ---- Volume ---- */

/* The integral of the edge's height above `datum_z`, from one place to another. */
static double area_under(const dt_solid *solid, dtdb_edge edge, double datum_z, const double at[2])
{
    if (!edge.hole || !edge.hole->round)
        return (dtdb_edge_z(solid, edge, (at[0] + at[1]) / 2) - datum_z) * (at[1] - at[0]);
    double r = edge.hole->width_m / 2, arc[2];
    for (int i = 0; i < 2; i++) {
        double x = fmax(-1, fmin(1, (at[i] - edge.hole->along_m) / r));
        arc[i] = r * r / 2 * (x * sqrt(1 - x * x) + asin(x));
    }
    return (edge.hole->z - datum_z) * (at[1] - at[0]) + (edge.upper ? 1 : -1) * (arc[1] - arc[0]);
}

double dt_solid_volume_m3(const dt_holed_solid *holed)
{
    const dt_solid *solid = &holed->solid;
    double length_m = dt_solid_length_m(solid), datum_z = solid->ends[0].bottom_z;
    double area_m2 = 0, at[2] = {0, 0};
    while (at[1] < length_m) {
        at[0] = at[1];
        at[1] = dtdb_next_break(holed, at[0], 4);
        dtdb_edge_pair pairs[DT_SOLID_MAX_HOLES + 1];
        size_t count = dtdb_span_edges(holed, (at[0] + at[1]) / 2, pairs);
        for (size_t i = 0; i < count; i++)
            area_m2 += area_under(solid, pairs[i].top, datum_z, at) -
                       area_under(solid, pairs[i].bottom, datum_z, at);
    }
    return area_m2 * solid->width_m;
}
