#include "dtr/blade/shape.h"

#include "util/error.h"
#include "util/placement.h"

#include <math.h>

#define LEAST_M 0.05
#define WIDEST_M 20
#define HIGHEST_M 5
#define SAME_M 0.001
#define LAST (DT_BLADE_STATIONS - 1)

/* Where a facet meets the upright plane at x. False if it does not, or lies flat there. */
static bool section_of(const dt_facet *facet, double x, dt_station *section)
{
    dt_vector low = {.z = INFINITY}, high = {.z = -INFINITY};
    for (int i = 0; i < 3; i++) {
        dt_vector a = facet->corners[i], b = facet->corners[(i + 1) % 3];
        if ((a.x <= x) == (b.x <= x))
            continue;
        double share = (x - a.x) / (b.x - a.x);
        dt_vector at = {x, a.y + share * (b.y - a.y), a.z + share * (b.z - a.z)};
        low = at.z < low.z ? at : low;
        high = at.z > high.z ? at : high;
    }
    if (!(high.z - low.z > 1e-9))
        return false;
    *section = (dt_station){low.y, low.z, atan2(high.z - low.z, low.y - high.y) / DT_DEGREE};
    return true;
}

/* The lowest, and of those the foremost. So a solid blade digs as its front face does. */
static bool leads(dt_station a, dt_station b)
{
    if (fabs(a.z - b.z) > SAME_M)
        return a.z < b.z;
    return fabs(a.y - b.y) > SAME_M ? a.y > b.y : a.rake_deg > b.rake_deg;
}

/* In a gap, as between two tines, z is INFINITY. */
static dt_station station_at(const dt_facet *facets, size_t count, double x)
{
    dt_station best = {.z = INFINITY}, section;
    for (size_t i = 0; i < count; i++)
        if (section_of(&facets[i], x, &section) && leads(section, best))
            best = section;
    return best;
}

static void measure(const dt_facet *facets, size_t count, dt_vector *low, dt_vector *high)
{
    *low = (dt_vector){INFINITY, INFINITY, INFINITY};
    *high = (dt_vector){-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * count; i++) {
        dt_vector at = facets[i / 3].corners[i % 3];
        *low = (dt_vector){fmin(low->x, at.x), fmin(low->y, at.y), fmin(low->z, at.z)};
        *high = (dt_vector){fmax(high->x, at.x), fmax(high->y, at.y), fmax(high->z, at.z)};
    }
}

/* Moves the origin to the middle of the edge. A gap becomes edge at the height of the top. */
static dt_status centre(dt_blade *blade, double top_z, dt_error *error)
{
    double back = INFINITY, front = -INFINITY, bottom = INFINITY;
    for (const dt_station *s = blade->stations; s <= blade->stations + LAST; s++) {
        if (isfinite(s->z)) {
            back = fmin(back, s->y);
            front = fmax(front, s->y);
            bottom = fmin(bottom, s->z);
        }
    }
    if (!(top_z - bottom >= LEAST_M))
        return dt_fail(error, DT_INVALID, "no face of the blade looks ahead; check digging_plane");
    for (dt_station *s = blade->stations; s <= blade->stations + LAST; s++)
        *s = isfinite(s->z) ? (dt_station){s->y - (back + front) / 2, s->z - bottom, s->rake_deg}
                            : (dt_station){0, top_z - bottom, 90};
    blade->size.y = front - back;
    blade->size.z = top_z - bottom;
    return DT_OK;
}

dt_status dt_blade_shape(dt_blade *blade, const dt_facet *facets, size_t count, dt_error *error)
{
    dt_vector low, high;
    measure(facets, count, &low, &high);
    double width_m = high.x - low.x, length_m = high.y - low.y, height_m = high.z - low.z;
    if (!(width_m >= LEAST_M && width_m <= WIDEST_M && length_m <= WIDEST_M &&
          height_m >= LEAST_M && height_m <= HIGHEST_M))
        return dt_fail(error, DT_INVALID,
                       "the blade is %g m wide, %g m long and %g m high, and may be %g to %d m "
                       "wide, as long, and %g to %d m high; check unit_m and digging_plane",
                       width_m, length_m, height_m, LEAST_M, WIDEST_M, LEAST_M, HIGHEST_M);
    blade->size.x = width_m;
    for (int i = 0; i <= LAST; i++) {
        /* Never on a corner, where a facet's section has no length. */
        double share = ((double)i / LAST) * (1 - 3e-6) + 1e-6;
        blade->stations[i] = station_at(facets, count, low.x + share * width_m);
    }
    return centre(blade, high.z, error);
}

dt_vector dt_blade_size_m(const dt_blade *blade)
{
    return blade->size;
}
