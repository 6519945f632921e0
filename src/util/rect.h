/* Small sums on rectangles. */
#ifndef DT_UTIL_RECT_H
#define DT_UTIL_RECT_H

#include <dt/place.h>

#include <math.h>

/* Holds nothing, and adds nothing to a union. */
#define DT_NO_RECT ((dt_rect){INFINITY, INFINITY, -INFINITY, -INFINITY})

#define DT_EVERYWHERE ((dt_rect){-INFINITY, -INFINITY, INFINITY, INFINITY})

static inline bool dt_rect_is_empty(dt_rect rect)
{
    return !(rect.x0 <= rect.x1 && rect.y0 <= rect.y1);
}

static inline bool dt_rect_holds(dt_rect rect, dt_point point)
{
    return point.x >= rect.x0 && point.x <= rect.x1 && point.y >= rect.y0 && point.y <= rect.y1;
}

/* The point itself, if the rectangle holds it. */
static inline dt_point dt_rect_nearest(dt_rect rect, dt_point point)
{
    return (dt_point){fmax(rect.x0, fmin(point.x, rect.x1)), fmax(rect.y0, fmin(point.y, rect.y1))};
}

static inline dt_rect dt_rect_union(dt_rect a, dt_rect b)
{
    return (dt_rect){fmin(a.x0, b.x0), fmin(a.y0, b.y0), fmax(a.x1, b.x1), fmax(a.y1, b.y1)};
}

static inline dt_rect dt_rect_intersection(dt_rect a, dt_rect b)
{
    return (dt_rect){fmax(a.x0, b.x0), fmax(a.y0, b.y0), fmin(a.x1, b.x1), fmin(a.y1, b.y1)};
}

static inline dt_rect dt_rect_grown(dt_rect rect, double margin)
{
    return (dt_rect){rect.x0 - margin, rect.y0 - margin, rect.x1 + margin, rect.y1 + margin};
}

static inline dt_rect dt_rect_around(dt_point point, double radius)
{
    return dt_rect_grown((dt_rect){point.x, point.y, point.x, point.y}, radius);
}

static inline dt_point dt_rect_centre(dt_rect rect)
{
    return (dt_point){(rect.x0 + rect.x1) / 2, (rect.y0 + rect.y1) / 2};
}

static inline bool dt_rects_meet(dt_rect a, dt_rect b)
{
    return !dt_rect_is_empty(dt_rect_intersection(a, b));
}

#endif
