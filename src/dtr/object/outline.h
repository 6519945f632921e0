/* Outlines: polygons whose last corner joins the first. */
#ifndef DT_OBJECT_OUTLINE_H
#define DT_OBJECT_OUTLINE_H

#include <dt/place.h>

#include <stddef.h>

dt_rect dt_outline_box(const dt_point *corners, size_t count);
double dt_outline_area_m2(const dt_point *corners, size_t count);

/* By the even-odd rule. */
bool dt_outline_holds(const dt_point *corners, size_t count, dt_point point);

/* The convex hull, anticlockwise, and its number of corners. It sorts `points`. `hull` has room for
 * one more than there are points. */
size_t dt_outline_around(dt_point *points, size_t count, dt_point *hull);

#endif
