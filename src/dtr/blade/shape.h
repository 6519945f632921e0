/* A blade as the soil meets it: a cutting edge, with a face behind each point of it.
 * In its own axes x is to the right, y ahead and z up. */
#ifndef DT_BLADE_SHAPE_H
#define DT_BLADE_SHAPE_H

#include <dt/blade.h>

#define DT_BLADE_STATIONS 129 /* odd, so that one lies on the point of a V */

typedef struct dt_station {
    double y, z; /* of the edge, from the blade's origin */
    double rake_deg;
} dt_station;

struct dt_blade {
    dt_vector size;
    double swell;                           /* the share by which firm soil grows when it is cut */
    dt_station stations[DT_BLADE_STATIONS]; /* evenly from the left end to the right */
};

typedef struct dt_facet {
    dt_vector corners[3];
} dt_facet;

/* Finds the edge, and fills in all but the swell. The message says what is wrong with the shape. */
dt_status dt_blade_shape(dt_blade *blade, const dt_facet *facets, size_t count, dt_error *error);

/* Whether dt_blade_load takes the name for one of its own, and not for a path. */
bool dt_blade_is_built_in(const char *name);

/* Beyond an end it is that end. */
static inline dt_station dt_blade_station(const dt_blade *blade, double x)
{
    const int last = DT_BLADE_STATIONS - 1;
    double place = (x / blade->size.x + 0.5) * last;
    if (place <= 0 || place >= last)
        return blade->stations[place <= 0 ? 0 : last];
    const dt_station *s = &blade->stations[(int)place];
    double share = place - (int)place;
    return (dt_station){s->y + share * (s[1].y - s->y), s->z + share * (s[1].z - s->z),
                        s[share > 0.5].rake_deg};
}

#endif
