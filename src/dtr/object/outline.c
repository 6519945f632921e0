#include "dtr/object/outline.h"

#include "util/rect.h"

#include <stdlib.h>

/* Twice the triangle's area; above 0 if its corners run anticlockwise. */
static double turn(dt_point a, dt_point b, dt_point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

dt_rect dt_outline_box(const dt_point *corners, size_t count)
{
    dt_rect box = DT_NO_RECT;
    for (size_t i = 0; i < count; i++)
        box = dt_rect_union(box, dt_rect_around(corners[i], 0));
    return box;
}

double dt_outline_area_m2(const dt_point *corners, size_t count)
{
    double twice = 0;
    for (size_t i = 2; i < count; i++)
        twice += turn(corners[0], corners[i - 1], corners[i]);
    return fabs(twice) / 2;
}

bool dt_outline_holds(const dt_point *corners, size_t count, dt_point point)
{
    bool inside = false;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        dt_point a = corners[before], b = corners[i];
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= (turn(a, b, point) > 0) == (b.y > a.y);
    }
    return inside;
}

static int from_west_to_east(const void *left, const void *right)
{
    const dt_point *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* Adds a point to the chain that starts at hull[first], dropping what it makes concave. */
static size_t extend(dt_point *hull, size_t first, size_t size, dt_point point)
{
    while (size >= first + 2 && turn(hull[size - 2], hull[size - 1], point) <= 0)
        size--;
    hull[size] = point;
    return size + 1;
}

/* Andrew's monotone chain. Only the points above the chord can be on the way back, which also keeps
 * the chain within its room. */
size_t dt_outline_around(dt_point *points, size_t count, dt_point *hull)
{
    if (count == 0)
        return 0;
    qsort(points, count, sizeof *points, from_west_to_east);
    dt_point west = points[0], east = points[count - 1];
    size_t size = extend(hull, 0, 0, west);
    if (count == 1)
        return size;
    for (size_t i = 1; i < count - 1; i++)
        if (turn(west, east, points[i]) < 0)
            size = extend(hull, 0, size, points[i]);
    size = extend(hull, 0, size, east);
    size_t first = size - 1;
    for (size_t i = count - 2; i > 0; i--)
        if (turn(west, east, points[i]) > 0)
            size = extend(hull, first, size, points[i]);
    return extend(hull, first, size, west) - 1;
}
